package walk

import (
	"cmp"
	"context"
	"time"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

// Walker is a member whose player follows a route.
type Walker struct {
	Session *lan.Session

	route route
	start time.Time
	bot   bool
}

func newWalker(session *lan.Session) *Walker {
	return &Walker{Session: session, route: newRoute(session.ID()), start: time.Now()}
}

// State is where the player is now.
func (w *Walker) State() protocol.State { return w.route.at(time.Since(w.start)) }

// walk sends states until the context or the session ends, and says which.
func (w *Walker) walk(ctx context.Context) error {
	// Walkers on one machine step together, so that each wakes once for the whole
	// room's states and not once for each.
	beat := w.start.Add(-time.Duration(w.start.UnixNano()) % protocol.StateInterval)
	step := time.NewTimer(protocol.StateInterval)
	defer step.Stop()
	for {
		if err := w.Session.SendState(w.State(), nil); err != nil {
			return cmp.Or(w.Session.Err(), err)
		}
		// Nobody reads a bot's events, and unread ones would overflow.
		for more := w.bot; more; {
			_, more = w.Session.Poll()
		}
		step.Reset(protocol.StateInterval - time.Since(beat)%protocol.StateInterval)
		select {
		case <-step.C:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
