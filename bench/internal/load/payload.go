// Package load is the workload of both benchmarks: what is sent and when, the
// check of what arrives, and the statistics. Any transport can carry it.
package load

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"sync"

	"github.com/isle-lan/isle-lan/protocol"
)

// Sizes of the payloads.
const (
	StateSize   = 68
	MessageSize = 32
	LargeSize   = protocol.MaxMessageBytes
)

// A payload's first byte tells its size, so a byte stream needs no framing.
// That of a state is its actor.
const (
	stateTag   = byte(protocol.Pepper)
	messageTag = 0xE0
	largeTag   = 0xE1
)

// SizeOf is the size of the payload that starts with first, or 0 if none does.
func SizeOf(first byte) int {
	switch first {
	case stateTag:
		return StateSize
	case messageTag:
		return MessageSize
	case largeTag:
		return LargeSize
	default:
		return 0
	}
}

// label names a payload. All its other bytes follow from that.
type label struct {
	sender PlayerID
	number uint32
}

const labelSize = 8

func readLabel(b []byte) label {
	return label{PlayerID(binary.LittleEndian.Uint32(b)), binary.LittleEndian.Uint32(b[4:])}
}

// fill appends the label, and then noise up to size.
func (l label) fill(b []byte, size int) []byte {
	b = binary.LittleEndian.AppendUint32(b, uint32(l.sender))
	b = binary.LittleEndian.AppendUint32(b, l.number)
	var noise rand.PCG
	noise.Seed(uint64(l.sender), uint64(l.number))
	for len(b) < size {
		b = append(b, byte(noise.Uint64()))
	}
	return b
}

// state is the body of a STATE and 25 extra bytes, written over buf.
func (l label) state(buf []byte) []byte {
	body, _ := protocol.State{ // always valid
		Actor: protocol.Pepper, Vehicle: protocol.OnFoot, Speed: 1,
		Position:  protocol.Vector{float32(l.sender), 0, float32(l.number) / 3},
		Direction: protocol.Vector{0, 0, 1}, Up: protocol.Vector{0, 1, 0},
	}.AppendBinary(buf[:0])
	return l.fill(body, StateSize)
}

func (l label) message(buf []byte) []byte { return l.fill(append(buf[:0], messageTag), MessageSize) }

func parseState(payload []byte) (l label, intact bool) {
	if len(payload) != StateSize {
		return l, false
	}
	l = readLabel(payload[protocol.StateSize:][:labelSize])
	return l, bytes.Equal(payload, l.state(make([]byte, StateSize)))
}

func parseMessage(payload []byte) (l label, intact bool) {
	if len(payload) != MessageSize {
		return l, false
	}
	l = readLabel(payload[1:][:labelSize])
	return l, bytes.Equal(payload, l.message(make([]byte, MessageSize)))
}

// SampleState returns a state for measurements that only need one to send.
func SampleState() []byte { return label{}.state(nil) }

// Large is the 1 MiB message. Callers share it, and must not change it.
var Large = sync.OnceValue(func() []byte { return label{}.fill([]byte{largeTag}, LargeSize) })
