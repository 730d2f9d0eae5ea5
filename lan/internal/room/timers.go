package room

import (
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/link"
)

const never = link.Never

// Every timer of a room. None is part of the wire format.
const (
	// listenTime is how long a newcomer looks for a room before it founds one.
	listenTime = 300 * time.Millisecond
	// answerTime is how long an advertised member has to answer.
	answerTime = 3 * time.Second
	// hostWait outlasts a crashed host's time-out and the hand-over after it.
	hostWait = 8 * time.Second
	// meetTime is how long joining waits for members other than the host.
	meetTime = 250 * time.Millisecond

	// A newcomer repeats its HELLO quickly, since a player is waiting. A whole
	// room dials one newcomer, so members take longer.
	newcomerRetry = 5 * time.Millisecond
	memberRetry   = 25 * time.Millisecond
	quickDials    = 8
	slowestDial   = 500 * time.Millisecond
	// After lostDialAge a lost member is unlikely to return, and is dialled less.
	lostDialAge   = 30 * time.Second
	lostDialRetry = 2 * time.Second
	// How long a dial lasts for a lost member, and for any other.
	lostDialTime = 10 * time.Minute
	dialTime     = 5 * time.Second
	// dialDetourAfter is when a dial also goes through other members.
	dialDetourAfter = 200 * time.Millisecond
	// dialHope is how long succession waits for a link to a would-be host.
	dialHope = time.Second
	// unheardTime ends a link whose other end forgot the handshake.
	unheardTime = 2 * time.Second
	// strangerTime ends a link whose member never arrives.
	strangerTime = 15 * time.Second
	// jamTime is longer than the time-out, so that a dead link ends as that.
	jamTime = 7 * time.Second
	// lingerTime is how long an ended link still answers with CLOSE.
	lingerTime = 10 * time.Second

	// patience covers the spread between members noticing that the host is gone.
	patience = 2500 * time.Millisecond
	// deadlockTime lets a hand-over arrive before it is taken for a deadlock.
	deadlockTime = 500 * time.Millisecond
	// reserveTime is how long a seat waits for a member that has not asked for it.
	reserveTime = 2 * time.Second
	// rosterPace, for each member, folds a rush of admissions into few rosters.
	rosterPace = 500 * time.Microsecond
	// sameService is the difference below which two hosts have served equally long.
	sameService = time.Second
	// doubtTime is how long a host that one member gave up on waits to hear from another.
	doubtTime = 500 * time.Millisecond

	// An ack that is overdue starts a search for another address, then for a detour.
	searchAfter    = 300 * time.Millisecond
	detourAfter    = 600 * time.Millisecond
	searchInterval = 100 * time.Millisecond
	// returnInterval is how often the direct path is tried from a detour that works.
	returnInterval = 300 * time.Millisecond
	// challengePace limits challenges to addresses that a packet came from.
	challengePace = 20 * time.Millisecond

	// Timers are up to usualLag late on a healthy machine. What is over that is
	// remembered briefly, up to maxLag.
	usualLag    = 1500 * time.Microsecond
	maxLag      = 200 * time.Millisecond
	lagHalfLife = 500 * time.Millisecond
	// silentAfter is when a link with an overdue ack counts towards the strain.
	silentAfter = 50 * time.Millisecond

	// leaveTime keeps closing under the promised second.
	leaveTime = 900 * time.Millisecond
	// heartbeat lets even a lone member notice that it was stalled.
	heartbeat = time.Second
)

// The caps on everything that the network or the application can grow.
const (
	maxLinks         = 160 // two full rooms that merge, and newcomers
	maxEndedLinks    = 128
	maxOwnDials      = 256
	maxStrangerDials = 128
	maxSeeds         = 256
	maxAddresses     = 8 // for one member
	relaysPerTry     = 4

	// A sender must wait while a moving link has busyBacklog bytes queued. A
	// stuck link takes more, so that it slows nobody, and breaks at maxBacklog.
	busyBacklog = 2 << 20
	maxBacklog  = 16 << 20

	// closeCopies is how often a CLOSE is sent when nobody stays to repeat it.
	closeCopies = 3
)
