package gateway

import (
	"context"
	"errors"
	"fmt"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

// send takes one of the game's messages to its target.
func (g *game) send(ctx context.Context, m message) {
	if len(m) > protocol.MaxMessageBytes {
		g.dropped(fmt.Errorf("%w: the limit is %d bytes", lan.ErrTooLarge, protocol.MaxMessageBytes))
		return
	}
	if !m.passes() {
		return
	}
	session := g.sessionOrEcho(m)
	if session == nil {
		g.socket.wait()
		return
	}
	m.stamp(session.ID())
	switch target := m.target(); target {
	case toOthers:
		g.sendToOthers(ctx, session, m)
	case toEveryone:
		g.sendToOthers(ctx, session, m)
		g.dropped(queue(ctx, session, lan.To(session.ID()), m))
	case toHost:
		g.dropped(queue(ctx, session, lan.ToHost, m))
	default:
		g.sendToMember(ctx, session, target, m)
	}
}

// sessionOrEcho returns the game's session. Without one it is a room of one
// member, and deals with m itself.
func (g *game) sessionOrEcho(m message) *lan.Session {
	g.mu.Lock()
	defer g.mu.Unlock()
	if target := m.target(); g.session == nil && (target == toEveryone || target == toHost || target == g.view.self) {
		g.view.deliver(g.view.self, m)
	}
	return g.session
}

func (g *game) sendToOthers(ctx context.Context, session *lan.Session, m message) {
	if m.kind() == typeState {
		g.sendState(session, m)
		return
	}
	if !errors.Is(queue(ctx, session, lan.ToAll, m), lan.ErrTooLarge) {
		return
	}
	// One small member must not cost the others the message.
	for _, member := range session.Members() {
		if member.ID != session.ID() {
			g.sendToMember(ctx, session, member.ID, m)
		}
	}
}

// sendToMember, like the relay, says nothing of an id that is not a game's.
func (g *game) sendToMember(ctx context.Context, session *lan.Session, id protocol.MemberID, m message) {
	if err := queue(ctx, session, lan.To(id), m); errors.Is(err, lan.ErrTooLarge) {
		g.dropped(err)
	}
}

// sendState can fail only with the session, which the other goroutine deals with.
func (g *game) sendState(session *lan.Session, m message) {
	state, extra, _ := m.state() // it has passed
	player := protocol.Player{Actor: state.Actor, Name: playerName(extra)}
	g.mu.Lock()
	changed := player != g.player && session == g.session
	if changed {
		g.player = player
	}
	g.mu.Unlock()
	if changed && session.SetPlayer(player) == nil {
		g.notify(Event{Kind: Joined})
	}
	_ = session.SendState(state, extra)
}

// queue waits for busy links, but not for so long that the game's ping goes
// unanswered. It then leaves the room, so that the gap is not a silent one.
func queue(ctx context.Context, session *lan.Session, to lan.Recipient, m message) error {
	err := session.Send(to, gameChannel, m)
	if !errors.Is(err, lan.ErrBusy) {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, protocol.Timeout)
	defer cancel()
	if err = session.SendWait(ctx, to, gameChannel, m); errors.Is(err, context.DeadlineExceeded) {
		_ = session.Close() // the stuck link cannot confirm it
	}
	return err
}

// dropped reports the errors that concern one message and not the session.
func (g *game) dropped(err error) {
	if (errors.Is(err, lan.ErrTooLarge) || errors.Is(err, lan.ErrChannel)) && err.Error() != g.lastDrop {
		g.lastDrop = err.Error()
		g.notify(Event{Kind: Dropped, Err: err})
	}
}
