package link

import (
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
)

// phase is how far a key's newest value has got on one link.
type phase uint8

const (
	confirmed phase = iota // the other end has it
	unsent
	sent    // and no ack has spoken of its packet
	lost    // an ack has shown its packet as missing
	carried // it went by a carrier, and goes on this link only if it turns out to be the last
)

// slot is one key on one link.
type slot struct {
	value *wire.Latest // the owner's, or end
	end   wire.Latest
	phase phase

	packet uint64        // the index of the one that it was last sent in
	at     time.Duration // when that left; for a carried value, when it is sent here
	asked  bool          // that packet asked for an ack
	urgent bool          // the next must

	repeat bool // this value has been sent before
	shown  bool // some value of the key may have reached the other end
	listed bool // it is in latestSender.open
}

// slotDueAt is when a slot is to be sent again, unless it is replaced or confirmed before.
func (l *Link) slotDueAt(now time.Duration, s *slot) time.Duration {
	leftAt := s.at + l.hold
	switch {
	case s.phase == carried:
		return s.at
	case s.phase == lost && (s.asked || l.repairing(now)):
		return leftAt + l.late()
	case s.phase == lost:
		return leftAt + max(settleTime, l.late())
	case s.phase == sent && s.asked:
		return l.afterOutage(s.at, max(leftAt+l.timeout(), l.latestOut.quietUntil))
	case s.phase == sent:
		return l.afterOutage(s.at, max(leftAt+max(settleTime, l.timeout()), l.latestOut.quietUntil))
	default:
		return Never
	}
}

// judge says what an ack, whose largest packet has the given index, makes of a slot that was sent.
func (s *slot) judge(ack wire.Ack, largest uint64) phase {
	switch age := largest - s.packet; {
	case s.packet > largest:
		return s.phase
	case age > wire.AckSpan || ack.Misses(age):
		return lost
	default:
		return confirmed
	}
}
