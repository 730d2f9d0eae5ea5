package netsim

import (
	"cmp"
	"math/rand/v2"
	"time"
)

// A reordered datagram can be held for longer than the 66 ms between two
// states, or no state would ever arrive stale.
const (
	minHold = time.Millisecond
	maxHold = 100 * time.Millisecond
)

// Fate is what happened to a datagram.
type Fate uint8

// The fates of a datagram.
const (
	Delivered  Fate = iota
	Duplicated      // delivered twice
	Lost            // dropped by Loss
	Overflowed      // dropped by a full Queue
)

// Dropped reports whether the datagram never arrives.
func (f Fate) Dropped() bool { return f == Lost || f == Overflowed }

// Stats counts datagrams by their fate.
type Stats struct {
	Sent       int64 // offered, whatever their fate
	Lost       int64
	Overflowed int64
	Duplicated int64
	Bytes      int64 // of all that were offered, HeaderBytes included
}

func (s *Stats) count(size int, fate Fate) {
	s.Sent++
	s.Bytes += int64(size + HeaderBytes)
	switch fate {
	case Lost:
		s.Lost++
	case Overflowed:
		s.Overflowed++
	case Duplicated:
		s.Duplicated++
	case Delivered:
	}
}

// uplink is a sender's rate limit and its counters. Paths may share one.
type uplink struct {
	freeAt time.Duration
	stats  Stats
}

// transmit says when the datagram's last bit leaves, unless the queue is full.
func (u *uplink) transmit(imp *Impairment, now time.Duration, size int) (sent time.Duration, ok bool) {
	if imp.Bandwidth <= 0 {
		return now, true
	}
	start := max(now, u.freeAt)
	if start-now > cmp.Or(imp.Queue, defaultQueue) {
		return 0, false
	}
	bits := int64(size+HeaderBytes) * 8
	u.freeAt = start + time.Duration(bits*int64(time.Second)/int64(imp.Bandwidth))
	return u.freeAt, true
}

// Path decides the fate of datagrams that go one way. It has no clock, and is
// not safe for concurrent use.
type Path struct {
	imp    Impairment
	uplink *uplink
	// Loss has its own dice, so a seed loses the same datagrams at any delay.
	lossDice, dice *rand.Rand
	// lossChance is that of the next datagram; in bursts it depends on the last.
	lossChance  float64
	lastArrival time.Duration
	arrivals    [2]time.Duration
}

// NewPath returns a path whose every decision follows from seed.
func NewPath(imp Impairment, seed uint64) *Path { return newPath(imp, seed, new(uplink)) }

func newPath(imp Impairment, seed uint64, up *uplink) *Path {
	seeds := newDice(seed)
	p := &Path{uplink: up, lossDice: newDice(seeds.Uint64()), dice: newDice(seeds.Uint64())}
	p.Set(imp)
	return p
}

func newDice(seed uint64) *rand.Rand {
	const stream = 0x9E3779B97F4A7C15 // any fixed value with well-mixed bits
	return rand.New(rand.NewPCG(seed, stream))
}

// Set changes the impairment for the datagrams sent from now on.
func (p *Path) Set(imp Impairment) {
	p.imp = imp
	p.lossChance = imp.Loss
}

// Stats counts every datagram so far.
func (p *Path) Stats() Stats { return p.uplink.stats }

// Send returns when a datagram with size bytes of payload arrives: never if it
// is dropped, twice if it is duplicated. The result is valid until the next
// call. Now counts up from zero.
func (p *Path) Send(now time.Duration, size int) []time.Duration {
	arrivals, _ := p.send(now, size)
	return arrivals
}

func (p *Path) send(now time.Duration, size int) ([]time.Duration, Fate) {
	copies, fate := 1, Delivered
	// The queue comes first, because a datagram lost in the air has used the air.
	sent, ok := p.uplink.transmit(&p.imp, now, size)
	switch {
	case !ok:
		copies, fate = 0, Overflowed
	case p.lose():
		copies, fate = 0, Lost
	case p.dice.Float64() < p.imp.Duplicate:
		copies, fate = 2, Duplicated
	}
	for i := range copies {
		p.arrivals[i] = p.travel(sent)
	}
	if copies == 2 && p.arrivals[1] < p.arrivals[0] {
		p.arrivals[0], p.arrivals[1] = p.arrivals[1], p.arrivals[0]
	}
	p.uplink.stats.count(size, fate)
	return p.arrivals[:copies], fate
}

// lose steps Gilbert's two-state chain. Runs of losses end at the rate
// 1/Burst, and start at the rate that makes their share Loss.
func (p *Path) lose() bool {
	lost := p.lossDice.Float64() < p.lossChance
	loss := p.imp.Loss
	if p.imp.Burst <= 1 || loss <= 0 || loss >= 1 {
		return lost
	}
	end := min(1/p.imp.Burst, (1-loss)/loss)
	if lost {
		p.lossChance = 1 - end
	} else {
		p.lossChance = end * loss / (1 - loss)
	}
	return lost
}

func (p *Path) travel(sent time.Duration) time.Duration {
	delay := max(0, p.imp.Delay+p.between(-p.imp.Jitter, p.imp.Jitter))
	p.lastArrival = max(p.lastArrival, sent+delay)
	if p.dice.Float64() < p.imp.Reorder {
		return p.lastArrival + p.between(minHold, maxHold)
	}
	return p.lastArrival
}

func (p *Path) between(low, high time.Duration) time.Duration {
	return low + time.Duration(p.dice.Float64()*float64(high-low))
}
