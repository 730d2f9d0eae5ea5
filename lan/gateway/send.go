package gateway

import (
	"context"
	"fmt"
	"time"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

// send takes one of the game's messages to its target. It waits only past the
// caps of outbox and inbox, because the game's states come through it too.
func (g *game) send(ctx context.Context, m message) {
	if len(m) > protocol.MaxMessageBytes {
		g.dropped(fmt.Errorf("%w: the limit is %d bytes", lan.ErrTooLarge, protocol.MaxMessageBytes))
		return
	}
	if !m.passes() {
		return
	}
	g.heard(m)
	s, host := g.seatOrEcho(m)
	if s == nil {
		g.inbox.shrink(ctx, backlog.hasRoom)
		return
	}
	m.stamp(s.ID())
	switch target := m.target(); target {
	case toOthers:
		g.sendToOthers(s, m)
	case toEveryone:
		g.sendToOthers(s, m)
		s.outbox.toMember(s.ID(), m)
	case toHost:
		s.outbox.toHost(host, m)
	default:
		s.outbox.toMember(target, m)
	}
	// Waiting longer would leave the game's ping unanswered, and skipping a
	// message would make a silent gap.
	if !s.outbox.shrink(ctx, maxHeld, stallTime) {
		s.giveUp(errStalled)
	}
}

// seatOrEcho returns the game's seat and host. Without a seat the game is a
// room of one member, and this deals with m.
func (g *game) seatOrEcho(m message) (*seat, protocol.MemberID) {
	g.mu.Lock()
	defer g.mu.Unlock()
	target := m.target()
	comesBack := target == toEveryone || target == toHost || target == g.view.self
	if g.seat == nil && comesBack {
		g.view.deliver(g.view.self, m.clone())
	}
	return g.seat, g.view.host
}

func (g *game) sendToOthers(s *seat, m message) {
	if m.kind() == typeState {
		g.sendState(s, m)
	} else {
		s.outbox.toOthers(m)
	}
}

// sendState can fail only with the session, which follow deals with.
func (g *game) sendState(s *seat, m message) {
	state, extra, _ := m.state() // it has passed
	player := protocol.Player{Actor: state.Actor, Name: playerName(extra)}
	g.mu.Lock()
	changed := player != g.player && s == g.seat
	if changed {
		g.player = player
	}
	g.mu.Unlock()
	if changed && s.SetPlayer(player) == nil {
		g.notify(Event{Kind: Joined})
	}
	if s.still.due(time.Now(), m[headerSize:]) {
		_ = s.SendState(state, extra)
	}
}

// finishSending gives held messages their chance before the game leaves.
func (g *game) finishSending(ctx context.Context) {
	g.mu.Lock()
	s := g.seat
	g.mu.Unlock()
	if s != nil && !s.outbox.shrink(ctx, 0, partingTime) {
		g.dropped(fmt.Errorf("%w: the game ended before a member had taken its last messages", lan.ErrBusy))
	}
}

// dropped reports an error that concerns a message and not the session.
func (g *game) dropped(err error) {
	g.mu.Lock()
	repeated := err.Error() == g.lastDrop
	g.lastDrop = err.Error()
	g.mu.Unlock()
	if !repeated {
		g.notify(Event{Kind: Dropped, Err: err})
	}
}
