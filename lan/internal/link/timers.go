package link

import (
	"math"
	"time"
)

// Never is the deadline of a timer that is not running.
const Never = time.Duration(math.MaxInt64)

// Every timer and limit of a link. None is part of the wire format.
const (
	// resendFloor is about what an operating system's timers can keep to.
	resendFloor = 2 * time.Millisecond
	// resendCeiling bounds the wait after a blackout ends.
	resendCeiling = 100 * time.Millisecond
	// longestWait leaves several tries before the time-out, however late acks have been.
	longestWait = 1200 * time.Millisecond
	// silentShare is how many silent links may each try at that rate.
	silentShare = 8
	// SilentAfter is when a link with an overdue ack counts as silent. For each beyond
	// fewSilent, every silent link waits silentPace longer between tries.
	SilentAfter = 50 * time.Millisecond
	fewSilent   = 2
	silentPace  = 30 * time.Millisecond
	// firstResend applies until a round trip has been measured.
	firstResend = 10 * time.Millisecond
	// Silence on a clean link is more often a busy receiver than loss, so it
	// gets fewer tries before the back-off starts.
	quickTriesClean = 2
	quickTriesLossy = 8

	// lossMemory is how long one lost packet keeps STATE repair on.
	lossMemory = 20 * time.Second
	// maxRepairs bounds the resends of one state.
	maxRepairs = 6

	// A sender is steady after steadyRun gaps between states that differ from
	// their mean by no more than steadySpread.
	steadyRun    = 8
	steadySpread = 3 * time.Millisecond
	// maxNudges bounds what a steady sender costs by stopping.
	maxNudges = 10

	// settleTime is how long a keyed value waits to be replaced or confirmed in passing,
	// before it is sent again with a request for an ack.
	settleTime = 120 * time.Millisecond
	// nudgeSpan is how long after the time promised the other end will still be asking for values.
	nudgeSpan = maxNudges * resendFloor / 2
	// receiptPace is how often a packet that leaves anyway confirms values.
	receiptPace = 40 * time.Millisecond
	// leastLatestWindow bytes of values may be under way, however the round trip grows.
	leastLatestWindow = 8 << 10

	// queueDelay is how far the round trip may grow before it means congestion.
	// Bad Wi-Fi alone moves it by less.
	queueDelay = 30 * time.Millisecond
	// hopelessTrip is a round trip at which the next state beats any repair.
	hopelessTrip = 60 * time.Millisecond
	// baseTripPeriod is how often the least round trip is learnt anew.
	baseTripPeriod = 10 * time.Second

	// A member's patience grows and falls by at least patienceStep.
	patienceStep     = time.Millisecond
	maxPatience      = 200 * time.Millisecond
	patienceHalfLife = 4 * time.Second
	// airSamples round trips of the last airMemory tell how long answers wait.
	airSamples = 7
	airMemory  = 2 * time.Second
	// noticeableQueue is more than any radio's own scatter.
	noticeableQueue = 15 * time.Millisecond
	// pathSpread is how much longer than the shortest any path on one network may be.
	pathSpread = 10 * time.Millisecond
	// pollWait is how long a member that is polled once a frame may take to answer.
	pollWait = 17 * time.Millisecond
	// After an outage, what was under way gets outageGrace to arrive, and the
	// network counts as crowded for outageWake.
	outageGrace = 150 * time.Millisecond
	outageWake  = 500 * time.Millisecond

	// shortQueueDelay is the wait that a link with a short queue allows its own packets.
	shortQueueDelay = 6 * time.Millisecond
	// rateHorizon is how far back such a link looks to measure its speed.
	rateHorizon = 100 * time.Millisecond

	// ackWait is the longest that an ack on a thin link waits for a state.
	ackWait = 40 * time.Millisecond
	// askInterval is how often a state asks for an ack on a clean link.
	askInterval = 900 * time.Millisecond
	// idleInterval is a little over the gap between a still player's states.
	idleInterval = 600 * time.Millisecond
	// pingInterval keeps the round trip measured when only acks are sent.
	pingInterval = 1500 * time.Millisecond
	// pingRetry is the least wait before asking again for an ack that is owed.
	pingRetry = 25 * time.Millisecond
	// alarmAfter is when an owed ack is asked for often, however slow the link.
	alarmAfter = 2 * time.Second
	// stallTime without progress marks a stream as stuck rather than slow.
	stallTime = 250 * time.Millisecond

	// Window is how many segments a link holds out of order.
	Window = 256
	// Lanes is how many lanes a link receives on: the main one, the membership lane and 8 more.
	Lanes = 10
	// Bounds on the unacknowledged bytes, in full segments.
	minFlight   = 2
	firstFlight = 32
	maxFlight   = 64
	// In crowded air a whole room has about crowdedSegments small ones under way. With their acks they take 802.11g 60 ms.
	crowdedSegments = 100
	// maxAwaited bounds the packets remembered until their ack.
	maxAwaited = 256
	// maxPacketJump is the largest step forward that a packet number may take.
	maxPacketJump = 1 << 14
)
