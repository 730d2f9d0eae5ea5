package mesh

import "time"

// probeBudget limits the probes to machines that may be switched off. The system
// holds such a datagram for some 3 s while it asks for the machine, and charges it
// to the socket's buffer. A stock buffer takes about 250, and when it is full
// nothing leaves for anyone. This budget never lets them have half of that.
type probeBudget struct {
	fullAt time.Duration // when all of probeBurst will be there again
}

// spend takes one probe from the budget, if there is one to take.
func (b *probeBudget) spend(now time.Duration, mayUseReserve bool) (allowed bool) {
	mostOwed := (probeBurst - probeReserve) * probeInterval
	if mayUseReserve {
		mostOwed = probeBurst * probeInterval
	}
	fullAt := max(b.fullAt, now) + probeInterval
	if fullAt > now+mostOwed {
		return false
	}
	b.fullAt = fullAt
	return true
}
