package gateway

import (
	"context"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/lan"
)

// noticeChannel carries what gateways tell each other. Members without it,
// such as consoles, are sent nothing.
const noticeChannel lan.Channel = 242

// noticeHung is the first byte of the notice that the sender's game hangs.
const noticeHung = 1

func isHungNotice(e *lan.Event) bool {
	return e.Channel == noticeChannel && len(e.Data) > 0 && e.Data[0] == noticeHung
}

// supervise applies each remedy when it falls due.
func (g *game) supervise(ctx context.Context) {
	for {
		var due <-chan time.Time
		if at := g.applyRemedy(); !at.IsZero() {
			due = time.After(time.Until(at))
		}
		select {
		case <-due:
		case <-g.view.asked:
		case <-ctx.Done():
			return
		}
	}
}

// applyRemedy applies one that is due. It returns when to look again, or zero
// if that can wait for the next request.
func (g *game) applyRemedy() time.Time {
	g.mu.Lock()
	s, host := g.seat, g.view.host
	remedy, at := g.takeRemedy()
	g.mu.Unlock()
	switch remedy {
	case handOver:
		g.notify(Event{Kind: HostHung})
		_ = s.Send(lan.ToAll, noticeChannel, []byte{noticeHung}) // it only explains the leave
		s.giveUp(ErrHung)
	case reportHost:
		g.notify(Event{Kind: HostSilent, Member: host})
	default:
	}
	return at
}

// takeRemedy is the part of applyRemedy that needs the lock.
func (g *game) takeRemedy() (remedy, time.Time) {
	remedy, at := g.view.debts.next(g.hung)
	switch {
	case time.Now().Before(at):
		return noRemedy, at
	case g.seat == nil, remedy == handOver && !hasAnotherGame(g.seat):
		return noRemedy, time.Time{} // a game that arrives will ask for a snapshot
	case remedy == handOver:
		g.view.debts, g.hung = debts{}, true
	case remedy == askForSnapshot:
		g.view.probe()
	case remedy == reportHost && !g.view.debts.wantsSnapshot && g.seat.Uses(g.view.host, noticeChannel):
		g.view.debts.forgiveHost() // it ignored a click, and its own gateway has found it awake
		return noRemedy, time.Time{}
	case remedy == reportHost:
		g.view.debts.reported = true
	}
	return remedy, at
}

// isHost may be ahead of what the game was told.
func isHost(s *seat) bool {
	return slices.ContainsFunc(s.Members(), func(m lan.Member) bool { return m.ID == s.ID() && m.Host })
}

func hasAnotherGame(s *seat) bool {
	return slices.ContainsFunc(s.Members(), func(m lan.Member) bool {
		return m.ID != s.ID() && !m.Guest && s.Uses(m.ID, gameChannel)
	})
}

// heard notes a message from the game, which shows that it runs.
func (g *game) heard(m message) {
	g.mu.Lock()
	g.view.sent(m)
	woke := g.hung
	g.hung = false
	g.mu.Unlock()
	if woke {
		g.notify(Event{Kind: Awake})
	}
}
