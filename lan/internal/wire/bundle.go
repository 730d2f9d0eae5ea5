package wire

import (
	"math"
	"time"

	"github.com/isle-lan/isle-lan/protocol"
)

// Carry adds a CARRY, if it fits. Its data must be the whole body.
func (b *Builder) Carry(c Carried) (fitted bool) {
	if fitted = len(b.bytes)+frameOverhead+c.encodedSize() <= b.budget; fitted {
		b.begin(FrameCarry, false)
		b.bytes = c.appendTo(b.bytes)
	}
	return fitted
}

// Carry reads a CARRY.
func (f Frame) Carry() (c Carried, wellFormed bool) {
	r := reader{rest: f.Body}
	c = r.carriedHead()
	c.Data = r.rest
	return c, !r.failed && len(c.Data) == c.Size
}

// Refresh adds a REFRESH.
func (b *Builder) Refresh() { b.begin(FrameRefresh, false) }

// Bundle adds a BUNDLE with no states yet. Pace is the time in which its sender serves
// every member once, or 0 if it is ceasing to carry.
func (b *Builder) Bundle(pace time.Duration) {
	b.begin(FrameBundle, false)
	b.bytes = le.AppendUint16(b.bytes, uint16(min(pace.Milliseconds(), math.MaxUint16)))
}

// Bundled adds a state to the BUNDLE that was added last, if it fits. Its data must lack the steady words.
func (b *Builder) Bundled(from protocol.MemberID, c Carried) (fitted bool) {
	const idSize = 4
	if fitted = len(b.bytes)+idSize+c.encodedSize() <= b.budget; fitted {
		b.bytes = c.appendTo(le.AppendUint32(b.bytes, uint32(from)))
	}
	return fitted
}

// AskForAck sets that bit in the frame that was added last.
func (b *Builder) AskForAck() { b.bytes[b.last] |= frameWantsAck }

// Bundle is a BUNDLE that is being read.
type Bundle struct {
	Pace time.Duration
	r    reader
}

// Bundle reads a BUNDLE.
func (f Frame) Bundle() Bundle {
	b := Bundle{r: reader{rest: f.Body}}
	b.Pace = time.Duration(b.r.u16()) * time.Millisecond
	return b
}

// Next takes the next state off b.
func (b *Bundle) Next() (from protocol.MemberID, c Carried, ok bool) {
	if len(b.r.rest) == 0 {
		return 0, Carried{}, false
	}
	from, c = b.r.id(), b.r.carriedHead()
	c.Data = b.r.take(c.unsteadySize())
	return from, c, !b.r.failed
}

func wellFormedBundle(body []byte) bool {
	b := Frame{Body: body}.Bundle()
	for more := true; more; {
		_, _, more = b.Next()
	}
	return !b.r.failed
}

// AskAir is the index with which a PROBE asks for an AIR in place of an INFO.
const AskAir = 255

// Air says how a member finds the network.
type Air struct {
	Key     Key // the probe's
	Full    bool
	Wired   bool              // the sender is on a cable
	Carrier protocol.MemberID // 0 while states go straight
	Pace    time.Duration     // the carrier's
}

// The bits of an AIR's flags.
const (
	airFull = 1 << iota
	airWired
)

// Append appends a as a datagram.
func (a Air) Append(b []byte) []byte {
	b = append(appendSignalHeader(b, KindAir, a.Key), flag(a.Full)*airFull|flag(a.Wired)*airWired)
	return le.AppendUint16(le.AppendUint32(b, uint32(a.Carrier)), uint16(min(a.Pace.Milliseconds(), math.MaxUint16)))
}

// Air reads the body of an AIR.
func (s Signal) Air() (Air, error) {
	r := reader{rest: s.Body}
	flags := r.u8()
	a := Air{Key: s.Key, Full: flags&airFull != 0, Wired: flags&airWired != 0}
	a.Carrier, a.Pace = protocol.MemberID(r.u32()), time.Duration(r.u16())*time.Millisecond
	return a, r.err()
}
