package wire

import (
	"time"

	"github.com/isle-lan/isle-lan/protocol"
)

const (
	stateHeaderSize      = 8
	shortStateHeaderSize = 3
	// MaxStateBody is the largest STATE body with its extra bytes.
	MaxStateBody = protocol.StateSize + protocol.MaxExtraBytes
	// AckSpan is how many packets before the largest an ACK speaks of.
	AckSpan = 64
)

func (f Frame) wellFormed() bool {
	size := len(f.Body)
	switch f.Type {
	case FrameAck:
		return 2 <= size && size <= 2+AckSpan/8
	case FrameState:
		return stateBodyFits(size - stateHeaderSize)
	case FrameShortState:
		return stateBodyFits(size - shortStateHeaderSize)
	case FrameSteadyState:
		return stateBodyFits(size - 1 - shortStateHeaderSize)
	case FramePart, FrameMessage, FrameControl:
		return 2 < size && size <= 2+MaxSegment
	case FrameLane:
		return 3 < size && size <= 3+MaxSegment && validLaneByte(f.Body[2])
	case FrameClose, FrameNudge, FrameDue:
		return size >= 1
	case FrameForward, FrameForwarded, FramePost, FramePosted:
		return size > 4
	case FrameCarry:
		_, ok := f.Carry()
		return ok
	case FrameBundle:
		return wellFormedBundle(f.Body)
	case FrameLatest:
		return Batch(f.Body).wellFormed()
	case FrameCarriedLatest:
		return size > 4 && Batch(f.Body[4:]).wellFormed()
	case FrameReceipt:
		return 3 <= size && size <= 3+AckSpan/8
	case FrameAskTime, FrameTime:
		return size >= 2*microsSize
	default:
		return true
	}
}

func stateBodyFits(size int) bool { return protocol.StateSize <= size && size <= MaxStateBody }

// Ack says which packets have arrived.
type Ack struct {
	Largest uint16 // the low bits of the newest packet's number
	Missing uint64 // bit i is set if the packet i+1 before it has not arrived
}

// Misses reports whether a names the packet that is age before its largest as not arrived.
func (a Ack) Misses(age uint64) bool { return age > 0 && a.Missing>>(age-1)&1 != 0 }

// Ack adds an ACK.
func (b *Builder) Ack(a Ack) {
	b.begin(FrameAck, false)
	b.bytes = a.appendTo(b.bytes)
}

func (a Ack) appendTo(b []byte) []byte {
	b = le.AppendUint16(b, a.Largest)
	for missing := a.Missing; missing != 0; missing >>= 8 {
		b = append(b, byte(missing))
	}
	return b
}

// Ack reads an ACK.
func (f Frame) Ack() Ack {
	var missing [8]byte
	copy(missing[:], f.Body[2:])
	return Ack{Largest: le.Uint16(f.Body), Missing: le.Uint64(missing[:])}
}

// Millis is a sender's clock in milliseconds. It wraps.
type Millis uint32

// Stamp says which state this is and when it was sent.
type Stamp struct {
	Sequence protocol.Sequence
	Clock    Millis
}

// Near reports whether s can be sent short to a receiver that has base, or any
// state between the two.
func (s Stamp) Near(base Stamp) bool {
	return s.Sequence-base.Sequence <= 0xFF && s.Clock-base.Clock <= 0xFFFF
}

// State is a stamped STATE body with its extra bytes.
type State struct {
	Stamp
	Body []byte
}

func (s State) appendTo(b []byte) []byte {
	return append(le.AppendUint32(le.AppendUint32(b, uint32(s.Sequence)), uint32(s.Clock)), s.Body...)
}

func (r *reader) state() State {
	s := State{Stamp: Stamp{Sequence: protocol.Sequence(r.u32()), Clock: Millis(r.u32())}}
	s.Body = r.rest
	r.require(stateBodyFits(len(s.Body)))
	return s
}

// State adds a STATE, with only the low bits of its stamp if short is set.
func (b *Builder) State(s State, short, wantsAck bool) {
	if !short {
		b.begin(FrameState, wantsAck)
		b.bytes = s.appendTo(b.bytes)
		return
	}
	b.begin(FrameShortState, wantsAck)
	b.bytes = s.appendShort(b.bytes)
}

func (s State) appendShort(b []byte) []byte {
	return append(le.AppendUint16(append(b, byte(s.Sequence)), uint16(s.Clock)), s.Body...)
}

// MaxNextState is the longest time that a STEADY STATE can name.
const MaxNextState = 255 * time.Millisecond

// SteadyState adds a short state, and the time until the next.
func (b *Builder) SteadyState(s State, next time.Duration, wantsAck bool) {
	b.begin(FrameSteadyState, wantsAck)
	b.bytes = s.appendShort(append(b.bytes, byte(next.Round(time.Millisecond).Milliseconds())))
}

// NextState reads the time until the next state from a STEADY STATE.
func (f Frame) NextState() time.Duration { return time.Duration(f.Body[0]) * time.Millisecond }

// Nudge adds a NUDGE from a receiver whose newest state has the given number.
func (b *Builder) Nudge(newest protocol.Sequence) {
	b.begin(FrameNudge, false)
	b.bytes = append(b.bytes, byte(newest))
}

// NudgerHas reports whether the sender of a NUDGE has the state with the given number.
func (f Frame) NudgerHas(s protocol.Sequence) bool { return f.Body[0] == byte(s) }

// IsState reports whether f is a state in any of its three forms.
func (f Frame) IsState() bool {
	return f.Type == FrameState || f.Type == FrameShortState || f.Type == FrameSteadyState
}

// State reads a state. A short or steady one counts on from previous.
func (f Frame) State(previous Stamp) State {
	r := reader{rest: f.Body}
	if f.Type == FrameState {
		return r.state()
	}
	if f.Type == FrameSteadyState {
		r.take(1)
	}
	previous.Sequence += protocol.Sequence(r.u8() - uint8(previous.Sequence))
	previous.Clock += Millis(r.u16() - uint16(previous.Clock))
	return State{Stamp: previous, Body: r.rest}
}

// Ping adds a PING, padded so that a CHALLENGE in reply is no larger.
func (b *Builder) Ping() {
	b.begin(FramePing, true)
	b.bytes = padTo(b.bytes, ChallengeSize-PacketHeaderSize)
}

// Reason says why a member left or a link ended.
type Reason uint8

// The reasons. A receiver takes any other value as Broken.
const (
	Left Reason = iota + 1
	Timeout
	Overflow
	Full
	Broken
	Replaced // by a later member with the same identity
	Removed  // by the host
)

func parseReason(b byte) Reason {
	if r := Reason(b); Left <= r && r <= Removed {
		return r
	}
	return Broken
}

// Close is the end of a link.
type Close struct {
	Reason Reason
	// Final says that the sender is leaving the room, though not cleanly, so nobody need wait for it.
	Final bool
}

// Close adds a CLOSE.
func (b *Builder) Close(c Close) {
	b.begin(FrameClose, false)
	b.bytes = append(b.bytes, byte(c.Reason))
	if c.Final {
		b.bytes = append(b.bytes, 1)
	}
}

// Close reads a CLOSE.
func (f Frame) Close() Close {
	return Close{Reason: parseReason(f.Body[0]), Final: len(f.Body) > 1 && f.Body[1] == 1}
}

// DetourOverhead is what wrapping adds to a datagram: a header, a type and an id.
const DetourOverhead = PacketHeaderSize + 1 + 4

// Detour adds a FORWARD, which asks the receiver to pass datagram on to member,
// or a FORWARDED, which passes on one that came from member. POST and POSTED have the same body.
func (b *Builder) Detour(t FrameType, member protocol.MemberID, datagram []byte) {
	b.begin(t, false)
	b.bytes = append(le.AppendUint32(b.bytes, uint32(member)), datagram...)
}

// Detour reads any of those four.
func (f Frame) Detour() (member protocol.MemberID, datagram []byte) {
	return protocol.MemberID(le.Uint32(f.Body)), f.Body[4:]
}
