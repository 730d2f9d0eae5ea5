// Package feed prints what happens in a room, as JSON or as plain lines.
package feed

import (
	"bytes"
	"context"
	"encoding/json"
	"io"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

type header struct {
	Event string            `json:"event"`
	ID    protocol.MemberID `json:"id"`
}

type readyLine struct {
	header
	Room       protocol.RoomName `json:"room"`
	Port       uint16            `json:"port"`
	MaxPlayers int               `json:"maxPlayers"`
}

type arriveLine struct {
	header
	Guest bool `json:"guest"`
}

type joinLine struct {
	header
	Name  string `json:"name"`
	Actor string `json:"actor"`
}

type stateLine struct {
	header
	Sequence protocol.Sequence `json:"seq"`
	Position protocol.Vector   `json:"position"`
	World    protocol.World    `json:"world"`
	Vehicle  protocol.Vehicle  `json:"vehicle"`
}

type leaveLine struct {
	header
	Reason string `json:"reason"`
}

// JSON writes "ready" and then each event as a line, until the context ends.
// The error is w's. While w is slow, states coalesce.
func JSON(ctx context.Context, w io.Writer, session *lan.Session) error {
	var lines bytes.Buffer
	out := json.NewEncoder(&lines)
	out.SetEscapeHTML(false)
	err := out.Encode(readyLine{header{"ready", session.ID()}, session.Room(), session.Port(), session.MaxMembers()})
	for err == nil {
		if _, err := lines.WriteTo(w); err != nil {
			return err
		}
		event, ended := session.Next(ctx)
		if ended != nil {
			<-ctx.Done() // the caller learns from the session why it ended
			break
		}
		// No line waits for another, but those that are due together share a write.
		for more := true; more && err == nil; event, more = session.Poll() {
			err = encode(out, &event)
		}
	}
	return err
}

func encode(out *json.Encoder, e *lan.Event) error {
	switch e.Kind {
	case lan.HostChanged:
		return out.Encode(header{"host", e.Member})
	case lan.Arrived:
		return out.Encode(arriveLine{header{"arrive", e.Member}, e.Guest})
	case lan.Joined:
		return out.Encode(joinLine{header{"join", e.Member}, e.Player.Name, e.Player.Actor.String()})
	case lan.State:
		return out.Encode(stateLine{header{"state", e.Member}, e.Sequence, e.State.Position, e.State.World, e.State.Vehicle})
	case lan.Left:
		return out.Encode(leaveLine{header{"leave", e.Member}, e.Reason.String()})
	default:
		return nil
	}
}
