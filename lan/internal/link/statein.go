package link

import (
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
)

// stateReceiver refuses every state but the newest, and asks for one that is overdue.
type stateReceiver struct {
	newest wire.Stamp
	packet uint64 // the index of the packet that carried it; 0 before the first
	next   promise
}

func (l *Link) onState(now time.Duration, packet uint64, f wire.Frame) (state wire.State, newest bool) {
	s := &l.stateIn
	first := s.packet == 0
	overtaken := packet <= s.packet
	lacksBase := first && f.Type != wire.FrameState // a short stamp counts on from the one before
	if overtaken || lacksBase {
		l.stats.StaleStates++
		return wire.State{}, false
	}
	state = f.State(s.newest)
	repeated := !first && state.Sequence == s.newest.Sequence
	if repeated {
		l.stats.StaleStates++
	} else {
		l.noteKept(now, s.next)
	}
	s.newest, s.packet, s.next = state.Stamp, packet, noPromise()
	if f.Type == wire.FrameSteadyState {
		s.next = l.promisedFor(now + f.NextState())
	}
	return state, !repeated
}

func (l *Link) writeNudge(now time.Duration, b *wire.Builder) {
	if s := &l.stateIn; now >= s.next.nudgeAt {
		b.Nudge(s.newest.Sequence)
		l.noteNudge(now, &s.next)
	}
}
