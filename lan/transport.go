package lan

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

var errNotConnected = errors.New("not connected: call Connect, and wait for IsConnected")

// Transport is the game's five-call transport, over the base messages of
// package protocol. It is made to be polled every frame, so no call waits. The
// zero Transport works.
type Transport struct {
	// Config is used by the next Connect.
	Config Config

	mu       sync.Mutex
	attempt  *attempt
	released chan struct{}              // closed once the last attempt has no socket
	players  map[protocol.MemberID]bool // those whose JOIN was passed on, and no LEAVE yet
}

// attempt is one Connect.
type attempt struct {
	cancel  context.CancelFunc
	player  protocol.Player // a JOIN that was sent while connecting
	session *Session
	err     error
}

// Connect leaves any room and starts to join the named one.
func (t *Transport) Connect(room string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.disconnect()
	ctx, cancel := context.WithCancel(context.Background())
	a, cfg, previous, released := &attempt{cancel: cancel}, t.Config, t.released, make(chan struct{})
	t.attempt, t.released = a, released
	go func() {
		defer close(released)
		if previous != nil {
			<-previous // it may hold the port
		}
		if session := t.join(ctx, a, room, cfg); session != nil {
			<-session.done
		}
	}()
}

func (t *Transport) join(ctx context.Context, a *attempt, room string, cfg Config) *Session {
	session, err := Join(ctx, room, cfg)
	t.mu.Lock()
	defer t.mu.Unlock()
	a.session, a.err = session, err
	switch {
	case err != nil:
	case ctx.Err() != nil:
		session.leave(wire.Left, ErrClosed)
	case a.player.Actor.Valid():
		_ = session.SetPlayer(a.player) // it is checked, and Err reports an end
	}
	return session
}

// Disconnect sends LEAVE at once. If that is lost, it is repeated in the background.
func (t *Transport) Disconnect() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.disconnect()
}

func (t *Transport) disconnect() {
	if a := t.attempt; a != nil {
		a.cancel()
		if a.session != nil {
			a.session.leave(wire.Left, ErrClosed)
		}
	}
	t.attempt, t.players = nil, nil
}

// IsConnected reports whether this member is in the room.
func (t *Transport) IsConnected() bool {
	session, _ := t.state()
	return session != nil && session.Err() == nil
}

// Err says why the last Connect failed, or why its session has ended since.
func (t *Transport) Err() error {
	session, err := t.state()
	if session != nil {
		return session.Err()
	}
	return err
}

func (t *Transport) state() (*Session, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.attempt == nil {
		return nil, nil
	}
	return t.attempt.session, t.attempt.err
}

// Send takes a JOIN, a STATE or a LEAVE, which disconnects. The id and sequence
// in it are replaced by the transport's own. A JOIN may come while connecting.
func (t *Transport) Send(message []byte) error {
	var m protocol.Message
	if err := m.UnmarshalBinary(message); err != nil {
		return err
	}
	if m.Type == protocol.TypeLeave {
		t.Disconnect()
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch a := t.attempt; {
	case a != nil && a.err != nil:
		return a.err
	case a == nil || a.session == nil && m.Type == protocol.TypeState:
		return errNotConnected
	case a.session == nil:
		a.player = m.Player
		return nil
	case m.Type == protocol.TypeJoin:
		return a.session.SetPlayer(m.Player)
	default:
		return a.session.SendState(m.State, m.Extra.Bytes())
	}
}

// Receive passes each message that has arrived to callback, and returns how
// many there were. The bytes are valid only during the call.
func (t *Transport) Receive(callback func(message []byte)) int {
	messages := t.drain()
	var buf []byte
	for _, m := range messages {
		buf, _ = m.AppendBinary(buf[:0]) // the session delivers nothing invalid
		callback(buf)
	}
	return len(messages)
}

func (t *Transport) drain() (messages []protocol.Message) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.attempt == nil || t.attempt.session == nil {
		return nil
	}
	if t.players == nil {
		t.players = map[protocol.MemberID]bool{}
	}
	leave := func(id protocol.MemberID) {
		delete(t.players, id)
		messages = append(messages, protocol.Message{Type: protocol.TypeLeave, Member: id})
	}
	session := t.attempt.session
	over := session.Err() != nil
	for e, ok := session.Poll(); ok; e, ok = session.Poll() {
		switch {
		case e.Kind == Joined:
			t.players[e.Member] = true
			messages = append(messages, protocol.Message{Type: protocol.TypeJoin, Member: e.Member, Player: e.Player})
		case e.Kind == State:
			messages = append(messages, protocol.Message{
				Type: protocol.TypeState, Member: e.Member, Sequence: e.Sequence, State: e.State, Extra: e.Extra,
			})
		case e.Kind == Left && t.players[e.Member]:
			leave(e.Member)
		}
	}
	if over {
		for _, id := range slices.Sorted(maps.Keys(t.players)) {
			leave(id)
		}
	}
	return messages
}
