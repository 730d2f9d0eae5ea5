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

	acked    wire.Stamp
	hasAcked bool
}

func (s *stateSender) offer(state wire.State) {
	s.newest, s.unsent, s.awaited, s.repairs = state, true, false, 0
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
	return l.cfg.Repair && now < l.lossyUntil && !l.congested() && now-l.heardAt < idleInterval
}

func (l *Link) repairAt(now time.Duration) time.Duration {
	s := &l.stateOut
	if !s.awaited || s.repairs >= maxRepairs || !l.repairing(now) {
		return Never
	}
	return s.sentAt + l.resendAfter(now, s.repairs)
}

func (l *Link) writeState(now time.Duration, b *wire.Builder, record *sentPacket) {
	s := &l.stateOut
	switch {
	case s.unsent:
	case l.repairAt(now) <= now:
		s.repairs++
		l.stats.Repairs++
	default:
		return
	}
	short := s.hasAcked && s.newest.Near(s.acked)
	// A full stamp asks for an ack so that the next can be short, and a nearly
	// spent base is renewed before it runs out.
	renew := !short || s.newest.Sequence-s.acked.Sequence > 200
	asks := l.repairing(now) || now-l.sent.askedAt >= askInterval || renew && l.sent.waitingSince == Never
	b.State(s.newest, short, asks)
	s.unsent, s.awaited, s.sentAt = false, asks, now
	record.hasState, record.stamp = asks, s.newest.Stamp
}

// stateReceiver refuses every state but the newest.
type stateReceiver struct {
	newest wire.Stamp
	packet uint64 // the index of the packet that carried it; 0 before the first
}

func (s *stateReceiver) accept(packet uint64, f wire.Frame) (state wire.State, newer bool) {
	first := s.packet == 0
	if packet <= s.packet || first && f.Type == wire.FrameShortState {
		return wire.State{}, false
	}
	state = f.State(s.newest)
	newer = first || state.Sequence != s.newest.Sequence
	s.newest, s.packet = state.Stamp, packet
	return state, newer
}
