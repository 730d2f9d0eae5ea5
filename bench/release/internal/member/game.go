package main

import (
	"context"
	"encoding/binary"
	"errors"
	"sync/atomic"

	"github.com/coder/websocket"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

// The game's messages: see docs/gateway.md.
const (
	senderAt, sequenceAt, headerSize, extraAt = 2, 6, 14, 57

	typeLeave, typeState, typeHostAssign, typeAssignID = 2, 3, 4, 0xff

	gameChannel lan.Channel = 240
)

// A game is the seat of a member that plays through a gateway. It answers no request.
type game struct {
	socket *websocket.Conn
	id     atomic.Uint32
	closed atomic.Bool
}

func dialGateway(address string) (*game, error) {
	socket, _, err := websocket.Dial(context.Background(), "ws://"+address+"/room/den", nil)
	if err != nil {
		return nil, err
	}
	socket.SetReadLimit(protocol.MaxMessageBytes)
	_, m, err := socket.Read(context.Background())
	if err != nil || m[0] != typeAssignID {
		return nil, errors.Join(err, errors.New("the gateway assigned no id"))
	}
	g := &game{socket: socket}
	g.id.Store(binary.LittleEndian.Uint32(m[1:]))
	return g, nil
}

func (g *game) ID() protocol.MemberID { return protocol.MemberID(g.id.Load()) }

func (g *game) Close() error {
	g.closed.Store(true)
	return g.socket.Close(websocket.StatusNormalClosure, "")
}

func (g *game) Next(ctx context.Context) (lan.Event, error) {
	_, m, err := g.socket.Read(ctx)
	if g.closed.Load() {
		return lan.Event{}, lan.ErrClosed
	} else if err != nil {
		return lan.Event{}, err
	}
	idAt := func(offset int) protocol.MemberID { return protocol.MemberID(binary.LittleEndian.Uint32(m[offset:])) }
	switch m[0] {
	case typeAssignID:
		g.id.Store(uint32(idAt(1)))
		report(line{Event: "ready", ID: g.ID()})
		return g.Next(ctx)
	case typeHostAssign:
		return lan.Event{Kind: lan.HostChanged, Member: idAt(headerSize)}, nil
	case typeLeave:
		return lan.Event{Kind: lan.Left, Member: idAt(senderAt)}, nil
	case typeState:
		e := lan.Event{Kind: lan.State, Member: idAt(senderAt), Sequence: protocol.Sequence(idAt(sequenceAt))}
		e.Extra, err = protocol.MakeExtra(m[extraAt:])
		return e, errors.Join(err, e.State.UnmarshalBinary(m[headerSize:extraAt]))
	default:
		return lan.Event{Kind: lan.Message, Member: idAt(senderAt), Channel: gameChannel, Data: m}, nil
	}
}

func (g *game) SendState(s protocol.State, extra []byte) error {
	header := [headerSize]byte{typeState}
	m, err := s.AppendBinary(header[:])
	if err != nil {
		return err
	}
	return g.socket.Write(context.Background(), websocket.MessageBinary, append(m, extra...))
}

// SendWait leaves the target to the message's header.
func (g *game) SendWait(ctx context.Context, _ lan.Recipient, _ lan.Channel, data []byte) error {
	return g.socket.Write(ctx, websocket.MessageBinary, data)
}
