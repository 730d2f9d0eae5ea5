package protocol_test

import (
	"bytes"
	"flag"
	"log"
	"math"
	"os"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/isle-lan/isle-lan/protocol"
)

// TestMain makes the properties repeatable. -rapid.seed=0 draws a fresh seed.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	os.Exit(m.Run())
}

func drawActor(t *rapid.T) protocol.Actor {
	return protocol.Actor(rapid.Uint8Range(1, 5).Draw(t, "actor"))
}

func drawState(t *rapid.T) protocol.State {
	finite := rapid.Float32Range(-math.MaxFloat32, math.MaxFloat32)
	vector := rapid.SliceOfN(finite, 3, 3)
	return protocol.State{
		Actor:     drawActor(t),
		World:     protocol.World(rapid.Int8().Draw(t, "world")),
		Vehicle:   protocol.Vehicle(rapid.Int8Range(-1, 7).Draw(t, "vehicle")),
		Position:  protocol.Vector(vector.Draw(t, "position")),
		Direction: protocol.Vector(vector.Draw(t, "direction")),
		Up:        protocol.Vector(vector.Draw(t, "up")),
		Speed:     finite.Draw(t, "speed"),
	}
}

// drawMessage also says how long the message is on the wire.
func drawMessage(t *rapid.T) (m protocol.Message, size int) {
	m.Type = protocol.MessageType(rapid.Uint8Range(1, 3).Draw(t, "type"))
	m.Member = protocol.MemberID(rapid.Uint32().Draw(t, "member"))
	m.Sequence = protocol.Sequence(rapid.Uint32().Draw(t, "sequence"))
	switch m.Type {
	case protocol.TypeJoin:
		letters := rapid.RuneFrom([]rune{' '}, unicode.L, unicode.N, unicode.P, unicode.S)
		m.Player = protocol.Player{Actor: drawActor(t), Name: rapid.StringOfN(letters, 0, 19, 19).Draw(t, "name")}
		return m, 30
	case protocol.TypeState:
		extra := rapid.SliceOfN(rapid.Byte(), 0, 200).Draw(t, "extra")
		var err error
		if m.Extra, err = protocol.MakeExtra(extra); err != nil {
			t.Fatal(err)
		}
		m.State = drawState(t)
		return m, 52 + len(extra)
	default:
		return m, 9
	}
}

func TestAnyMessageSurvivesARoundTripAfterAnyPrefix(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sent, size := drawMessage(t)
		prefix := rapid.SliceOfN(rapid.Byte(), 0, 8).Draw(t, "prefix")
		encoded, err := sent.AppendBinary(bytes.Clone(prefix))
		encoded, kept := bytes.CutPrefix(encoded, prefix)
		if err != nil || !kept || len(encoded) != size {
			t.Fatalf("got %d bytes, want %d; prefix kept: %v; error %v", len(encoded), size, kept, err)
		}
		got, _ := drawMessage(t) // nothing of an earlier message may remain
		err = got.UnmarshalBinary(encoded)
		clear(encoded) // nor may the result share the buffer
		if err != nil || got != sent {
			t.Fatalf("got %+v, want %+v; error %v", got, sent, err)
		}
	})
}

func TestALaterSequenceIsAfterAnEarlierOneAcrossTheWrap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		earlier := -protocol.Sequence(rapid.Uint32().Draw(t, "distance to the wrap"))
		later := earlier + protocol.Sequence(rapid.Uint32Range(1, math.MaxInt32).Draw(t, "step"))
		if !later.After(earlier) || earlier.After(later) || earlier.After(earlier) {
			t.Fatalf("%d and then %d are misordered", earlier, later)
		}
	})
}
