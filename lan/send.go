package lan

import (
	"cmp"
	"context"
	"errors"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// Recipient says whom a message is for: [ToAll], [ToHost] or [To] one member.
type Recipient uint64

const (
	// ToAll is every other member that has arrived and uses the channel.
	ToAll Recipient = (1 + iota) << 32
	// ToHost is the host that the program was last told of, by Join, by Host or by
	// reading a HostChanged event. It may be this member. If that one is no
	// longer host the message is discarded, and a HostChanged event follows.
	ToHost
)

// To is the member with the given id, which may be this one.
func To(id protocol.MemberID) Recipient { return Recipient(id) }

// SetPlayer sends this member's JOIN, if it is a change. Members that arrive
// later get it too.
func (s *Session) SetPlayer(player protocol.Player) error {
	if err := player.Check(); err != nil {
		return err
	}
	s.lock()
	defer s.unlock()
	return s.setPlayer(player)
}

func (s *Session) setPlayer(player protocol.Player) error {
	s.playerName = player.Name
	signal(s.restated)
	return s.room.SetPlayer(s.now, player)
}

// SendState sends a state, and up to 200 extra bytes, to every member at once.
// Call it every [protocol.StateInterval] while the player moves. A state without
// an actor gets the player's, and one with another actor sends a JOIN first.
func (s *Session) SendState(state protocol.State, extra []byte) error {
	s.lock()
	defer s.unlock()
	actor := s.room.Player().Actor
	state.Actor = cmp.Or(state.Actor, actor)
	// A state that the room will refuse must not send a JOIN.
	if state.Actor != actor && state.Check() == nil && len(extra) <= protocol.MaxExtraBytes {
		if err := s.setPlayer(protocol.Player{Actor: state.Actor, Name: s.playerName}); err != nil {
			return err
		}
	}
	return s.room.SendState(s.now, state, extra)
}

// Send queues a copy of data as a reliable message. On an error, such as
// ErrBusy, it has been sent to nobody.
func (s *Session) Send(to Recipient, channel Channel, data []byte) error {
	s.lock()
	defer s.unlock()
	return s.send(to, wire.Channel(channel), data)
}

func (s *Session) send(to Recipient, channel wire.Channel, data []byte) error {
	toSelf := to == To(s.id) || to == ToHost && s.toldHost.ID == s.id
	switch {
	case toSelf && s.inbox.halfFull() && s.room.Cause() == nil:
		return ErrBusy // as on a link, and before it overflows
	case to == ToAll:
		return s.room.SendAll(s.now, channel, data)
	case to == ToHost:
		return s.room.SendMail(s.now, s.toldHost, channel, data)
	default:
		return s.room.SendTo(s.now, protocol.MemberID(to), channel, data)
	}
}

// SendWait is Send, but where that returns ErrBusy it waits until the message
// can be queued or the context ends.
func (s *Session) SendWait(ctx context.Context, to Recipient, channel Channel, data []byte) error {
	for {
		s.lock()
		err := s.send(to, wire.Channel(channel), data)
		if !errors.Is(err, ErrBusy) {
			s.unlock()
			return err
		}
		if s.progress == nil {
			s.progress = make(chan struct{})
		}
		progress := s.progress
		s.unlock()
		select {
		case <-progress:
		case <-s.alive.Done():
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
