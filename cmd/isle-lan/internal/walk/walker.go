package walk

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/lan/players"
	"github.com/isle-lan/isle-lan/protocol"
)

// mover decides where a player goes.
type mover interface {
	move(elapsed time.Duration) protocol.State
}

// Walker is a member whose player moves.
type Walker struct {
	Session *lan.Session

	mover mover
	frame time.Duration
	bot   bool

	mu    sync.Mutex
	state protocol.State
}

func newWalker(session *lan.Session, m mover) *Walker {
	return &Walker{Session: session, mover: m, frame: protocol.StateInterval, state: m.move(0)}
}

// newLeader obeys the controls, and follows a route if there are none.
func newLeader(session *lan.Session, controls *Controls) *Walker {
	if controls == nil {
		return newWalker(session, newRoute(session.ID()))
	}
	w := newWalker(session, newSteered(session.ID(), controls))
	w.frame /= 4 // a key should take effect at once
	return w
}

// State is where the player is now.
func (w *Walker) State() protocol.State {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.state
}

func (w *Walker) move(elapsed time.Duration) protocol.State {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.state = w.mover.move(elapsed)
	return w.state
}

// walk sends states until the context or the session ends, and says which.
func (w *Walker) walk(ctx context.Context) error {
	var pacer players.Pacer
	last := time.Now()
	// Walkers on one machine step together, so that each wakes once for the whole
	// room's states and not once for each.
	beat := last.Add(-time.Duration(last.UnixNano()) % protocol.StateInterval)
	step := time.NewTimer(w.frame)
	defer step.Stop()
	for {
		now := time.Now()
		if state := w.move(now.Sub(last)); pacer.Due(now, state) {
			if err := w.Session.SendState(state, nil); err != nil {
				return cmp.Or(w.Session.Err(), err)
			}
		}
		last = now
		// Nobody reads a bot's events, and unread ones would overflow.
		for more := w.bot; more; {
			_, more = w.Session.Poll()
		}
		step.Reset(w.frame - time.Since(beat)%w.frame)
		select {
		case <-step.C:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
