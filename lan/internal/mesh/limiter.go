package mesh

import "time"

const (
	replySlots    = 64
	replyInterval = 10 * time.Millisecond // for one slot, in the long run
	replyBurst    = 32
)

// replyLimiter paces replies to unproven senders. Senders share a fixed number
// of slots, so it cannot grow, and a flood from one silences few others.
type replyLimiter struct {
	busyUntil [replySlots]time.Duration
}

func (l *replyLimiter) allow(now time.Duration, from path) bool {
	hash := uint32(from.via) + uint32(from.addr.Port())
	for _, b := range from.addr.Addr().As16() {
		hash = hash*31 + uint32(b)
	}
	slot := &l.busyUntil[hash%replySlots]
	if *slot >= now+replyBurst*replyInterval {
		return false
	}
	*slot = max(*slot, now) + replyInterval
	return true
}
