package protocol

import (
	"encoding/binary"
	"fmt"
)

// MessageType is the first byte of a base message.
type MessageType uint8

// The base messages.
const (
	TypeJoin  MessageType = 1
	TypeLeave MessageType = 2
	TypeState MessageType = 3
)

const headerSize = 9

// Message is one base message, as the game's five-call transport carries it.
type Message struct {
	Type     MessageType
	Member   MemberID
	Sequence Sequence
	Player   Player // JOIN only
	State    State  // STATE only
	Extra    Extra  // STATE only
}

// AppendBinary appends m as the game lays it out: 30 bytes for a JOIN, 9 for a
// LEAVE, and 52 and the extra bytes for a STATE.
func (m Message) AppendBinary(b []byte) ([]byte, error) {
	out := append(b, byte(m.Type)) //nolint:gocritic // b is returned unchanged on an error
	out = binary.LittleEndian.AppendUint32(out, uint32(m.Member))
	out = binary.LittleEndian.AppendUint32(out, uint32(m.Sequence))
	var err error
	switch m.Type {
	case TypeJoin:
		out, err = m.Player.AppendBinary(out)
	case TypeLeave:
	case TypeState:
		out, err = m.State.AppendBinary(out)
		out = append(out, m.Extra.Bytes()...)
	default:
		err = unknownType(m.Type)
	}
	if err != nil {
		return b, err
	}
	return out, nil
}

// UnmarshalBinary reads one whole message. On an error m is unchanged.
func (m *Message) UnmarshalBinary(b []byte) error {
	if len(b) < headerSize {
		return fmt.Errorf("a message is at least %d bytes, not %d", headerSize, len(b))
	}
	read := Message{
		Type:     MessageType(b[0]),
		Member:   MemberID(binary.LittleEndian.Uint32(b[1:])),
		Sequence: Sequence(binary.LittleEndian.Uint32(b[5:])),
	}
	if err := read.unmarshalBody(b[headerSize:]); err != nil {
		return err
	}
	*m = read
	return nil
}

func (m *Message) unmarshalBody(body []byte) (err error) {
	switch m.Type {
	case TypeJoin:
		return m.Player.UnmarshalBinary(body)
	case TypeLeave:
		if len(body) > 0 {
			return fmt.Errorf("a LEAVE is %d bytes, not %d", headerSize, headerSize+len(body))
		}
		return nil
	case TypeState:
		if err := m.State.UnmarshalBinary(body[:min(len(body), StateSize)]); err != nil {
			return err
		}
		m.Extra, err = MakeExtra(body[StateSize:])
		return err
	default:
		return unknownType(m.Type)
	}
}

func unknownType(t MessageType) error {
	return fmt.Errorf("message type %d is unknown: use 1 (JOIN), 2 (LEAVE) or 3 (STATE)", t)
}
