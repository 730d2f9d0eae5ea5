// Package gamemodel is test support: a model of how today's game keeps its world
// in step, and a scenario that puts five such games through trouble. It runs on
// whatever carries the game's messages, in real or virtual time.
package gamemodel

import (
	"encoding/binary"
	"math"

	"github.com/isle-lan/isle-lan/protocol"
)

// Type is the first byte of a message.
type Type uint8

// The types that tests use.
const (
	Leave           Type = 2
	State           Type = 3
	HostAssign      Type = 4
	SnapshotRequest Type = 5
	Snapshot        Type = 6
	WorldEvent      Type = 7
	EventRequest    Type = 8
	Emote           Type = 9
	AnimUpdate      Type = 13
	AnimStart       Type = 14
	AssignID        Type = 0xff
)

// The targets that are not one member.
const (
	ToOthers   protocol.MemberID = 0
	ToEveryone protocol.MemberID = 0xfffffffe
	ToHost     protocol.MemberID = 0xffffffff
)

const (
	headerSize = 14
	stateSize  = 74
	positionAt = headerSize + 3
)

// Message is one message between a game and its relay.
type Message []byte

// New makes a message with sender and sequence 0.
func New(t Type, target protocol.MemberID, body ...byte) Message {
	m := make(Message, headerSize-4, headerSize+len(body))
	m[0] = byte(t)
	return append(binary.LittleEndian.AppendUint32(m, uint32(target)), body...)
}

// NewState makes the game's 74-byte STATE, for a walker on the island at x.
func NewState(player protocol.Player, x float32) Message {
	m := New(State, ToOthers, make([]byte, stateSize-headerSize)...)
	m[headerSize], m[headerSize+2] = byte(player.Actor), 0xff
	binary.LittleEndian.PutUint32(m[positionAt:], math.Float32bits(x))
	copy(m[59:66], player.Name)
	m[67] = byte(player.Actor) - 1
	return m
}

// Type is m's type.
func (m Message) Type() Type { return Type(m[0]) }

// Sender is the id in the header.
func (m Message) Sender() protocol.MemberID { return m.idAt(2) }

// Body is what follows the header.
func (m Message) Body() []byte { return m[headerSize:] }

// Assigned is the id that an AssignID or a HostAssign gives.
func (m Message) Assigned() protocol.MemberID { return m.idAt(len(m) - 4) }

// X is the first coordinate of a STATE.
func (m Message) X() float32 { return math.Float32frombits(binary.LittleEndian.Uint32(m[positionAt:])) }

// From is a copy of m with the given sender.
func (m Message) From(sender protocol.MemberID) Message {
	stamped := append(Message(nil), m...)
	binary.LittleEndian.PutUint32(stamped[2:], uint32(sender))
	return stamped
}

func (m Message) idAt(offset int) protocol.MemberID {
	return protocol.MemberID(binary.LittleEndian.Uint32(m[offset:]))
}
