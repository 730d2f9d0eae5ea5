package link

import (
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
)

// stateSender holds the one state that is worth sending: the newest.
type stateSender struct {
	newest  wire.State
	unsent  bool
	awaited bool // sent with a request for an ack, which has not come
	sentAt  time.Duration
	repairs int

	// The receiver of a steady sender knows when the next state is due, and asks
	// for one that does not come. That spares the ack for each that does.
	cadence  cadence
	nextAt   time.Duration
	promised bool // the last state sent said when the next is due
	expected bool // and the newest kept that promise
	nudged   bool

	acked    wire.Stamp
	hasAcked bool
}

func (s *stateSender) offer(state wire.State) {
	s.cadence.add(time.Duration(state.Clock-s.newest.Clock) * time.Millisecond)
	s.expected = s.promised && s.cadence.steady()
	s.newest, s.unsent, s.awaited, s.repairs = state, true, false, 0
}

func (s *stateSender) withdraw() {
	s.newest.Body, s.unsent, s.awaited, s.nudged, s.promised = nil, false, false, false, false
}

func (s *stateSender) acknowledge(stamp wire.Stamp) {
	if !s.hasAcked || stamp.Sequence.After(s.acked.Sequence) {
		s.acked, s.hasAcked = stamp, true
	}
	s.awaited = s.awaited && stamp != s.newest.Stamp
}

// repairing reports whether resending a lost state would help: the link loses
// packets, but not because it is full or dead.
func (l *Link) repairing(now time.Duration) bool {
	return l.cfg.Repair && now < l.lossyUntil && !l.congested(now) && now-l.heardAt < 2*idleInterval && !l.farAhead()
}

// farAhead holds states back in an outage, before their packet numbers run out
// of the range that the other end accepts.
func (l *Link) farAhead() bool { return l.sent.count-l.sent.answered >= maxPacketJump/2 }

func (l *Link) repairAt(now time.Duration) time.Duration {
	s := &l.stateOut
	if !s.awaited || s.repairs >= maxRepairs || !l.repairing(now) {
		return Never
	}
	return s.sentAt + l.resendAfter(now, s.repairs)
}

func (l *Link) onNudge(now time.Duration, f wire.Frame) {
	s := &l.stateOut
	crossed := now-s.sentAt < l.trip.base // the nudge left before the state could arrive
	if s.newest.Body != nil && !f.NudgerHas(s.newest.Sequence) && !crossed && s.repairs < maxRepairs && l.repairing(now) {
		s.nudged = true
		if l.cfg.RemotePolled {
			s.expected = false // its next nudge is a frame away, so this state is repaired by acks from now on
		}
	}
}

func (l *Link) writeState(now time.Duration, b *wire.Builder, record *sentPacket) {
	s := &l.stateOut
	switch {
	case l.farAhead():
		return
	case s.unsent:
		s.nextAt = now + s.cadence.gap
	case s.nudged || l.repairAt(now) <= now:
		s.repairs++
		l.stats.Repairs++
	default:
		return
	}
	short, repairing := s.hasAcked && s.newest.Near(s.acked), l.repairing(now)
	// A full stamp asks for an ack so that the next can be short, and a nearly
	// spent base is renewed before it runs out.
	renew := !short || s.newest.Sequence-s.acked.Sequence > 200
	needsBase := renew && l.sent.waitingSince == Never
	repairedByAck := repairing && !s.expected
	asks := needsBase || repairedByAck || now-l.sent.askedAt >= askInterval
	if s.promised = short && repairing && l.cfg.RemoteNudges && s.cadence.steady(); s.promised {
		b.SteadyState(s.newest, max(s.nextAt-now, 0), asks)
	} else {
		b.State(s.newest, short, asks)
	}
	s.unsent, s.nudged, s.awaited, s.sentAt = false, false, asks && !s.expected, now
	record.hasState, record.stamp = asks, s.newest.Stamp
}

// cadence learns how regularly states are offered.
type cadence struct {
	gap time.Duration
	run int
}

func (c *cadence) add(gap time.Duration) {
	if (gap - c.gap).Abs() > steadySpread {
		// One late timer does not change the pace; a second odd gap in a row does.
		if c.run == 0 {
			c.gap = gap
		}
		c.run = 0
		return
	}
	c.gap += (gap - c.gap) / steadyRun
	c.run = min(c.run+1, steadyRun)
}

func (c *cadence) steady() bool { return c.run == steadyRun && c.gap <= wire.MaxNextState }
