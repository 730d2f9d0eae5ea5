package main

import (
	"bytes"
	"encoding/binary"
	"net/netip"
	"slices"
	"sync"

	"github.com/isle-lan/isle-lan/bench/netsim"
)

// What the trace needs of isle-lan's wire format.
const (
	signalMagic  = "ISL"
	numberOffset = 3 // of the packet number's low bits
	headerSize   = 6
	frameType    = 0x3F
	frameIsLast  = 0x80
	frameAck     = 1
	frameMessage = 5
	ackSpan      = 64
)

// resendTrace reads both directions of one isle-lan link, with each packet's
// fate, to find the messages that were resent for nothing.
type resendTrace struct {
	mu    sync.Mutex
	sides [2]tracedSide
}

type tracedSide struct {
	messages map[uint16]*tracedMessage // by segment number
	unacked  []*tracedMessage
}

type tracedMessage struct {
	packet uint16 // that first carried it
	copies int
	// excused means that this packet, or the first ack to name it, was dropped.
	excused bool
}

func (t *resendTrace) observer(side int) netsim.Observer {
	return func(packet []byte, _ netip.AddrPort, fate netsim.Fate) {
		if len(packet) < headerSize || bytes.HasPrefix(packet, []byte(signalMagic)) {
			return
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		number := binary.LittleEndian.Uint16(packet[numberOffset:])
		for frames := packet[headerSize:]; len(frames) > 0; {
			var kind byte
			var body []byte
			switch kind, body, frames = cutFrame(frames); {
			case len(body) < 2:
			case kind == frameMessage:
				t.sides[side].sent(binary.LittleEndian.Uint16(body), number, fate)
			case kind == frameAck:
				t.sides[1-side].acked(body, fate)
			}
		}
	}
}

func cutFrame(b []byte) (kind byte, body, rest []byte) {
	if b[0]&frameIsLast != 0 || len(b) < 3 {
		return b[0] & frameType, b[1:], nil
	}
	end := min(3+int(binary.LittleEndian.Uint16(b[1:])), len(b))
	return b[0] & frameType, b[3:end], b[end:]
}

func (s *tracedSide) sent(segment, packet uint16, fate netsim.Fate) {
	if s.messages == nil {
		s.messages = map[uint16]*tracedMessage{}
	}
	m := s.messages[segment]
	if m == nil {
		m = &tracedMessage{packet: packet, excused: fate.Dropped()}
		s.messages[segment] = m
		if !m.excused {
			s.unacked = append(s.unacked, m)
		}
	}
	m.copies++
}

func (s *tracedSide) acked(ack []byte, fate netsim.Fate) {
	var bitmap [ackSpan / 8]byte
	copy(bitmap[:], ack[2:])
	largest, missing := binary.LittleEndian.Uint16(ack), binary.LittleEndian.Uint64(bitmap[:])
	s.unacked = slices.DeleteFunc(s.unacked, func(m *tracedMessage) bool {
		age := largest - m.packet
		named := age == 0 || age <= ackSpan && missing>>(age-1)&1 == 0
		m.excused = named && fate.Dropped()
		return named
	})
}

// count returns the messages seen, and those of them that were resent for nothing.
func (t *resendTrace) count() (messages, needless int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, side := range t.sides {
		for _, m := range side.messages {
			messages++
			if m.copies > 1 && !m.excused {
				needless++
			}
		}
	}
	return messages, needless
}
