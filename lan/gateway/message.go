package gateway

import (
	"bytes"
	"encoding/binary"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

// gameChannel carries the game's messages, and nothing else.
const gameChannel lan.Channel = 240

// message is one of the game's messages, with its header: type, a pad byte,
// sender, sequence and target.
type message []byte

const (
	senderAt   = 2
	sequenceAt = 6
	targetAt   = 10
	headerSize = 14
)

type messageType uint8

const (
	typeLeave           messageType = 2
	typeState           messageType = 3
	typeHostAssign      messageType = 4
	typeSnapshotRequest messageType = 5
	typeSnapshot        messageType = 6
	typeWorldEvent      messageType = 7
	typeClick           messageType = 8 // asks the host for a world event
	typeAnimUpdate      messageType = 13
	typeAnimStart       messageType = 14
	typeAssignID        messageType = 0xff
)

// The targets that are not one member.
const (
	toOthers   protocol.MemberID = 0
	toEveryone protocol.MemberID = 0xfffffffe
	toHost     protocol.MemberID = 0xffffffff
)

// What today's game has after the body of a STATE: two animations, the name,
// the display actor, the look and the flags.
const (
	nameAt      = 2
	nameLetters = 7
	displayAt   = 10
	lookAt      = 11
	tailSize    = 17
)

// defaultLooks are the characters as the game first dresses them: the hat, then
// sound, move and mood, then the colours of hat and hips, of the arms and of the legs.
var defaultLooks = map[protocol.Actor][5]byte{
	protocol.Pepper: {0x00, 0x00, 0x40, 0x33, 0x44},
	protocol.Mama:   {0x01, 0x00, 0x00, 0x33, 0x00},
	protocol.Papa:   {0x01, 0x00, 0x10, 0x00, 0x11},
	protocol.Nick:   {0x03, 0x00, 0x41, 0x11, 0x44},
	protocol.Laura:  {0x03, 0x00, 0x41, 0x11, 0x44},
}

func newMessage(t messageType, sender protocol.MemberID) message {
	m := make(message, headerSize, headerSize+protocol.StateSize+tailSize)
	m[0] = byte(t)
	m.stamp(sender)
	return m
}

func assignID(id protocol.MemberID) message {
	return binary.LittleEndian.AppendUint32([]byte{byte(typeAssignID)}, uint32(id))
}

func assignHost(id protocol.MemberID) message {
	return binary.LittleEndian.AppendUint32(newMessage(typeHostAssign, 0), uint32(id))
}

func snapshotRequest() message {
	m := newMessage(typeSnapshotRequest, 0)
	binary.LittleEndian.PutUint32(m[targetAt:], uint32(toHost))
	return m
}

func (m message) kind() messageType { return messageType(m[0]) }

func (m message) clone() message { return bytes.Clone(m) }

func (m message) sender() protocol.MemberID {
	return protocol.MemberID(binary.LittleEndian.Uint32(m[senderAt:]))
}

func (m message) target() protocol.MemberID {
	return protocol.MemberID(binary.LittleEndian.Uint32(m[targetAt:]))
}

func (m message) stamp(sender protocol.MemberID) {
	binary.LittleEndian.PutUint32(m[senderAt:], uint32(sender))
}

// passes reports whether m is something that one game may send to another.
func (m message) passes() bool {
	if len(m) < headerSize {
		return false
	}
	switch m.kind() {
	case typeLeave, typeHostAssign, typeAssignID:
		return false
	case typeState:
		_, _, ok := m.state()
		return ok
	default:
		return true
	}
}

// asksHost reports whether a host that runs answers m.
func (m message) asksHost() bool { return m.kind() == typeSnapshotRequest || m.kind() == typeClick }

// hostOnly reports whether the game takes m as the host's word, whoever sent it.
func (m message) hostOnly() bool {
	t := m.kind()
	return t == typeSnapshot || t == typeWorldEvent || t == typeAnimUpdate || t == typeAnimStart
}

func (m message) state() (state protocol.State, extra []byte, ok bool) {
	const extraAt = headerSize + protocol.StateSize
	if len(m) < extraAt || len(m) > extraAt+protocol.MaxExtraBytes {
		return state, nil, false
	}
	err := state.UnmarshalBinary(m[headerSize:extraAt])
	return state, m[extraAt:], err == nil
}

// stateMessage fills out a STATE that the game would ignore for being short.
func stateMessage(e *lan.Event, name string) message {
	m := newMessage(typeState, e.Member)
	binary.LittleEndian.PutUint32(m[sequenceAt:], uint32(e.Sequence))
	m, _ = e.State.AppendBinary(m) // lan delivers only valid states
	if extra := e.Extra.Bytes(); len(extra) >= tailSize {
		return append(m, extra...)
	}
	var tail [tailSize]byte
	copy(tail[nameAt:nameAt+nameLetters], asciiName([]byte(name)))
	tail[displayAt] = byte(e.State.Actor - protocol.Pepper)
	look := defaultLooks[e.State.Actor]
	copy(tail[lookAt:], look[:])
	return append(m, tail[:]...)
}

// playerName reads the name that follows the body of a game's STATE.
func playerName(extra []byte) string {
	if len(extra) < tailSize {
		return ""
	}
	name, _, _ := bytes.Cut(extra[nameAt:nameAt+nameLetters], []byte{0})
	return string(asciiName(name))
}

// asciiName writes ? for other characters, as the game does.
func asciiName(name []byte) []byte {
	return bytes.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return '?'
		}
		return r
	}, name)
}
