// Package link is the ack layer between two members: one reliable stream each
// way, newest-only states and keyed values beside it, and the measurements that pace both. It
// has no I/O and no clock: times are durations since any fixed moment.
//
// A link reads and writes frames, and its owner the packets around them. States,
// values and entries are bytes to it.
package link

import (
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// Config is what the handshake settled.
type Config struct {
	// Local is the key of what this end receives, and Remote of what it sends.
	Local, Remote wire.Key
	// RemoteWindow is how many segments the other end holds out of order.
	RemoteWindow int
	// RemoteNudges says that the other end asks for a state that is overdue.
	RemoteNudges bool
	// RemotePolled says that it answers only once a frame.
	RemotePolled bool
	// RemoteLanes is how many lanes the other end announced. One that has any obeys CREDIT.
	RemoteLanes int
	// RemoteGrants says that it sends CREDIT, which we must then obey.
	RemoteGrants bool
	// ShortQueue keeps less in flight, so that one lane's transfer hardly delays another's message.
	ShortQueue bool
	// Budget is the space for frames in one packet, in bytes: wire.MaxFrames, less
	// whatever the link's owner adds to each packet.
	Budget int
	// Overhead is what it adds, for the counters.
	Overhead int
	// Repair switches on the resending of lost states.
	Repair bool
	Strain *Strain
}

// Stats counts what a link has done.
type Stats struct {
	PacketsSent, PacketsReceived uint64
	BytesSent, BytesReceived     uint64
	Resends                      uint64 // segments sent again
	Repairs                      uint64 // states and values sent again
	StaleStates                  uint64 // refused as repeated or overtaken
}

// Link is one end of a link.
type Link struct {
	cfg   Config
	stats Stats
	trip  roundTrip

	sent      sentPackets
	received  receivedPackets
	out       sendStream
	in        receiveStream
	granter   granter
	stateOut  stateSender
	stateIn   stateReceiver
	latestOut latestSender
	latestIn  latestReceiver

	// unread is what Next has not reached of the packet with the index reading.
	unread  wire.Frames
	reading uint64
	skipped bool // packets before that one are missing

	heardAt    time.Duration // when a packet last came
	sentAt     time.Duration // when one last left
	lossyUntil time.Duration // a packet was lost lately, in either direction
	hold       time.Duration // see SetHold
	ackAt      time.Duration // when an ack is owed, or Never
	pingOwed   bool
}

// New starts a link.
func New(cfg Config, now time.Duration) *Link {
	return &Link{
		cfg:      cfg,
		sent:     sentPackets{first: cfg.Remote.FirstPacket(), askedAt: now, waitingSince: Never},
		received: receivedPackets{next: cfg.Local.FirstPacket()},
		out:      newSendStream(&cfg),
		granter:  granter{limit: wire.CreditWindow},
		in:       receiveStream{next: cfg.Local.FirstSegment()},
		stateIn:  stateReceiver{next: noPromise()},
		latestIn: latestReceiver{next: noPromise()},
		heardAt:  now,
		sentAt:   now,
		ackAt:    Never,
	}
}

// hasLanes reports whether the other end can take entries that interleave.
func (c *Config) hasLanes() bool { return c.RemoteLanes > int(wire.MembershipLane) }

// Queue appends an entry to its lane.
func (l *Link) Queue(e Entry) {
	e.Lane = l.laneFor(e.Lane)
	l.out.lanes.add(e)
	if e.Order == Last {
		l.out.credit.leaving = true
	}
}

// laneFor is the main lane in place of an independent one that the other end lacks.
func (l *Link) laneFor(lane wire.Lane) wire.Lane {
	if lane >= wire.FirstIndependentLane && int(lane) >= l.cfg.RemoteLanes {
		return wire.MainLane
	}
	return lane
}

// SetBudget changes Config.Budget. It must leave room for the segments already sent, each alone.
func (l *Link) SetBudget(budget int) { l.cfg.Budget = budget }

// SetHold says how long others may keep the packets that are written and read from now
// on, and their acks, together. While that is not 0 nothing is measured.
func (l *Link) SetHold(hold time.Duration) { l.hold = hold }

// Hold is what SetHold set.
func (l *Link) Hold() time.Duration { return l.hold }

// OwesAck reports whether a packet has asked for an ack that Poll has not written yet.
func (l *Link) OwesAck() bool { return l.ackAt != Never }

// WithdrawState forgets the state that was offered, since a newer one goes another way.
func (l *Link) WithdrawState() { l.stateOut.withdraw() }

// ExpectNoState says that the other end's states come another way, so none is overdue.
func (l *Link) ExpectNoState() { l.stateIn.next = noPromise() }

// OfferState replaces the state to send. Its body must stay as it is until the next offer.
func (l *Link) OfferState(s wire.State) { l.stateOut.offer(s) }

// Ping asks for an ack in the next packet.
func (l *Link) Ping() { l.pingOwed = true }

// Deadline is when Poll next has something to do, if nothing else happens.
func (l *Link) Deadline(now time.Duration) time.Duration {
	return min(l.pingAt(), l.repairAt(now), l.resendAt(), l.stateIn.next.nudgeAt, l.ackAt, l.latestDueAt(now), l.latestIn.next.nudgeAt)
}

// ExpiresAt is when the other end will have been silent for the given time-out, or deaf for too long.
// One that is still heard gets at least the usual time, since an ack must cross the link twice.
func (l *Link) ExpiresAt(timeout time.Duration) time.Duration {
	deafTime := max(timeout, protocol.Timeout)
	return min(l.heardAt+timeout, min(l.sent.waitingSince, Never-deafTime)+deafTime)
}

// WaitingSince is when the link began to wait for an ack, or Never.
func (l *Link) WaitingSince() time.Duration { return l.sent.waitingSince }

// AnsweredSince reports whether a packet sent at or after t has been acknowledged.
func (l *Link) AnsweredSince(t time.Duration) bool {
	return l.sent.answered > 0 && l.sent.answeredAt >= t
}

// HeardAt is when a packet last came.
func (l *Link) HeardAt() time.Duration { return l.heardAt }

// Heard reports whether any packet has arrived.
func (l *Link) Heard() bool { return l.stats.PacketsReceived > 0 }

// PathChanged forgets what was measured on the old path, and resends at once.
func (l *Link) PathChanged() {
	l.trip = roundTrip{}
	l.out.tries, l.out.quietUntil = 0, 0
	l.pingOwed = true
}

// QueueDrained forgets the part of the round trip that was spent waiting.
func (l *Link) QueueDrained() { l.trip.smoothed, l.trip.spread = l.trip.base, l.trip.base/2 }

// Release drops the buffers of a link that has ended. Close still works.
func (l *Link) Release() {
	l.out, l.in, l.sent.awaited, l.unread = sendStream{}, receiveStream{}, nil, wire.Frames{}
	l.latestOut = latestSender{}
}

// Backlog is the cost of what is queued and not yet acknowledged.
func (l *Link) Backlog() int { return l.out.lanes.backlog }

// LaneBacklog is the part of Backlog that an entry in the given lane would wait behind.
func (l *Link) LaneBacklog(lane wire.Lane) int { return l.out.lanes.all[l.laneFor(lane)].backlog }

// StuckAt is when the stream counts as stuck, unless a segment is acknowledged
// before. It is Never while none is under way.
func (l *Link) StuckAt() time.Duration {
	if len(l.out.segments) == 0 {
		return Never
	}
	return l.out.movedAt + stallTime
}

// BlockedSince is when entries began to wait for the other end's credit, or Never.
func (l *Link) BlockedSince() time.Duration { return l.out.credit.blockedSince }

// Behind reports whether the backlog is due to the other end's application: the
// link has been blocked, and has not caught up since.
func (l *Link) Behind() bool { return l.out.credit.behind }

// RoundTrip is the smoothed round trip, or 0 before the first ack.
func (l *Link) RoundTrip() time.Duration { return l.trip.smoothed }

// LeastTrip is the least recent round trip, or 0 before the first ack.
func (l *Link) LeastTrip() time.Duration { return l.trip.base }

// Loss is the share of the other end's recent packets that has not arrived.
func (l *Link) Loss() float64 { return l.received.loss() }

// Stats returns the counters.
func (l *Link) Stats() Stats { return l.stats }
