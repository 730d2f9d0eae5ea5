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
	ticker := time.NewTicker(protocol.StateInterval)
	defer ticker.Stop()
	for {
		if err := w.Session.SendState(w.State(), nil); err != nil {
			return cmp.Or(w.Session.Err(), err)
		}
		// Nobody reads a bot's events, and unread ones would overflow.
		for more := w.bot; more; {
			_, more = w.Session.Poll()
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
