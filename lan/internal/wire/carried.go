package wire

import (
	"bytes"
	"math/bits"
	"time"

	"github.com/isle-lan/isle-lan/protocol"
)

// A carried state has only the low bits of its stamp, and in a bundle only the words that have
// changed lately. Its receiver takes the rest from the last state that it has of that sender.

// SteadyTime is how long, by its sender's clock, a word must have been the same to be left out.
const SteadyTime = 2 * time.Second

const (
	steadyMillis     = Millis(SteadyTime / time.Millisecond)
	carriedClockMask = 1<<24 - 1
	// MaxWords is the number of words in the largest body.
	MaxWords = MaxStateBody/4 + 1
)

// Words is a set of a body's words. The first has 3 bytes and the others 4, so that each float is one.
type Words uint64

func wordCount(size int) int { return size/4 + 1 }

// word cuts the given one out of a body of the given size.
func word(index, size int) (start, end int) { return max(4*index-1, 0), min(4*index+3, size) }

func maskSize(size int) int { return (wordCount(size) + 7) / 8 }

// ChangedWords are those in which two bodies differ: all, if their sizes do.
func ChangedWords(a, b []byte) (changed Words) {
	if len(a) != len(b) {
		return ^Words(0)
	}
	for i := range wordCount(len(a)) {
		if start, end := word(i, len(a)); !bytes.Equal(a[start:end], b[start:end]) {
			changed |= 1 << i
		}
	}
	return changed
}

// Carried is a state on its way through a carrier.
type Carried struct {
	Stamp Stamp // the low 16 bits of the sequence, and the low 24 of the clock
	Size  int   // of the whole body
	// Steady are the words that were the same in every state of the last SteadyTime.
	Steady Words
	// Data is the body: whole in a CARRY, and without the steady words in a BUNDLE.
	Data []byte
}

// Complete gives a carried stamp its high bits from last. The sequence may come out before last's.
func (s Stamp) Complete(last Stamp) Stamp {
	last.Sequence += protocol.Sequence(int16(s.Sequence - last.Sequence))
	last.Clock += (s.Clock - last.Clock) & carriedClockMask
	return last
}

// Complete appends the whole body to buf, unless last is too old to have the words that are left out.
func (c Carried) Complete(last State, buf []byte) (s State, ok bool) {
	s.Stamp = c.Stamp.Complete(last.Stamp)
	if len(c.Data) == c.Size {
		return State{Stamp: s.Stamp, Body: append(buf, c.Data...)}, true
	}
	if len(last.Body) != c.Size || s.Clock-last.Clock > steadyMillis {
		return s, false
	}
	for i, rest := 0, c.Data; i < wordCount(c.Size); i++ {
		start, end := word(i, c.Size)
		if c.Steady>>i&1 != 0 {
			buf = append(buf, last.Body[start:end]...)
		} else {
			buf, rest = append(buf, rest[:end-start]...), rest[end-start:]
		}
	}
	s.Body = buf
	return s, true
}

// AppendUnsteady appends the words of a whole body that are not steady.
func (c Carried) AppendUnsteady(b []byte) []byte {
	for i := range wordCount(c.Size) {
		if start, end := word(i, c.Size); c.Steady>>i&1 == 0 {
			b = append(b, c.Data[start:end]...)
		}
	}
	return b
}

// unsteadySize is how many bytes the words that are not steady have.
func (c Carried) unsteadySize() int {
	size := c.Size
	for rest := c.Steady; rest != 0; rest &= rest - 1 {
		start, end := word(bits.TrailingZeros64(uint64(rest)), c.Size)
		size -= end - start
	}
	return size
}

// encodedSize counts the stamp, the size, the steady words and the data.
func (c Carried) encodedSize() int { return 2 + 3 + 1 + maskSize(c.Size) + len(c.Data) }

func (c Carried) appendTo(b []byte) []byte {
	b = le.AppendUint16(le.AppendUint16(b, uint16(c.Stamp.Sequence)), uint16(c.Stamp.Clock))
	b = append(b, byte(c.Stamp.Clock>>16), byte(c.Size))
	for i := range maskSize(c.Size) {
		b = append(b, byte(c.Steady>>(8*i)))
	}
	return append(b, c.Data...)
}

// carriedHead reads all but the data.
func (r *reader) carriedHead() (c Carried) {
	c.Stamp.Sequence = protocol.Sequence(r.u16())
	c.Stamp.Clock = Millis(r.u16())
	c.Stamp.Clock |= Millis(r.u8()) << 16
	c.Size = int(r.u8())
	if r.require(stateBodyFits(c.Size)); r.failed {
		return Carried{}
	}
	for i, b := range r.take(maskSize(c.Size)) {
		c.Steady |= Words(b) << (8 * i)
	}
	c.Steady = c.Steady.Within(c.Size)
	return c
}

// Within leaves only the words that a body of the given size has.
func (w Words) Within(size int) Words { return w & (1<<wordCount(size) - 1) }
