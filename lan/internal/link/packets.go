package link

import (
	"math/bits"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
)

// sentPacket is what a packet that asked for an ack carried.
type sentPacket struct {
	index        uint64 // counted from 0, so it never wraps
	at           time.Duration
	firstSegment wire.SegmentNumber
	segments     int
	hasState     bool
	stamp        wire.Stamp
	latestSent   int64 // the bytes of keyed values sent up to and with it
	held         bool  // the link had a hold
	behindOthers bool  // it came from Finish, and followed packets to other members
}

// sentPackets numbers outgoing packets and matches acks to them. A packet is
// never sent twice, so every ack gives a true round trip.
type sentPackets struct {
	first   wire.PacketNumber
	count   uint64
	awaited []sentPacket

	answered     uint64        // one more than the largest index acknowledged
	answeredAt   time.Duration // when the newest acknowledged packet was sent
	askedAt      time.Duration
	waitingSince time.Duration
}

func (s *sentPackets) await(p sentPacket) {
	if len(s.awaited) == maxAwaited {
		s.awaited = slices.Delete(s.awaited, 0, 1)
	}
	s.awaited = append(s.awaited, p)
	s.askedAt = p.at
	s.waitingSince = min(s.waitingSince, p.at)
}

// largestOf is the index of the largest packet that ack names.
func (s *sentPackets) largestOf(ack wire.Ack) (index uint64, wasSent bool) {
	behind := uint64(uint16(s.first.Add(s.count-1)) - ack.Largest)
	return s.count - 1 - behind, behind < s.count
}

// acknowledge calls arrived for each awaited packet that ack covers, and
// reports whether ack shows a loss that earlier ones did not.
func (s *sentPackets) acknowledge(now time.Duration, ack wire.Ack, arrived func(p *sentPacket, largest bool)) (lost bool) {
	largest, wasSent := s.largestOf(ack)
	if !wasSent {
		return false
	}
	kept := s.awaited[:0]
	for i := range s.awaited {
		p := &s.awaited[i]
		switch age := largest - p.index; {
		case p.index > largest:
			kept = append(kept, *p)
		case age > wire.AckSpan: // no ack can name it any more
		case ack.Misses(age):
			kept = append(kept, *p)
		default:
			s.answeredAt = max(s.answeredAt, p.at)
			arrived(p, age == 0)
		}
	}
	s.awaited = kept
	if largest < s.answered {
		return false
	}
	news := largest - s.answered
	s.answered = largest + 1
	s.waitingSince = Never
	if len(kept) > 0 && kept[len(kept)-1].index > largest {
		s.waitingSince = now
	}
	return ack.Missing&(1<<news-1) != 0
}

// lossSpan is how many packets the loss figure looks back on.
const lossSpan = 256

// receivedPackets refuses repeats and knows which recent packets are missing.
type receivedPackets struct {
	next    wire.PacketNumber     // the one after the newest
	count   uint64                // packets up to the newest, arrived or not
	missing [lossSpan / 64]uint64 // bit i: the packet i+1 before the newest
}

// add reports whether n is new, and whether it skipped any.
func (r *receivedPackets) add(n wire.PacketNumber) (skipped, fresh bool) {
	gap := n.Since(r.next)
	if gap < 0 {
		age := -gap - 1
		if age == 0 || age > wire.AckSpan || r.missing[0]>>(age-1)&1 == 0 {
			return false, false
		}
		r.missing[0] &^= 1 << (age - 1)
		return false, true
	}
	if gap >= maxPacketJump {
		return false, false
	}
	r.push(0)
	for range min(gap, lossSpan) {
		r.push(1)
	}
	r.next = n.Add(1)
	r.count += uint64(gap) + 1
	return gap > 0, true
}

func (r *receivedPackets) push(carry uint64) {
	for i, word := range r.missing {
		r.missing[i], carry = word<<1|carry, word>>63
	}
}

// index counts from 1 to a packet that add has accepted.
func (r *receivedPackets) index(n wire.PacketNumber) uint64 {
	return r.count + 1 - uint64(r.next.Since(n))
}

func (r *receivedPackets) ack() wire.Ack {
	return wire.Ack{Largest: uint16(r.next) - 1, Missing: r.missing[0]}
}

func (r *receivedPackets) loss() float64 {
	lost := 0
	for _, word := range r.missing {
		lost += bits.OnesCount64(word)
	}
	return float64(lost) / float64(min(max(r.count, 1), lossSpan+1))
}
