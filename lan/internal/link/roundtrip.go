package link

import "time"

// roundTrip estimates as RFC 6298 does, and keeps the least recent sample to
// tell a queue from a long path.
type roundTrip struct {
	measured          bool
	smoothed, spread  time.Duration
	base, periodLeast time.Duration
	periodEnd         time.Duration
}

// add takes a sample. One that may have waited behind our own packets does not
// raise the least, or a long transfer would come to take its queue for the path.
func (r *roundTrip) add(now, sample time.Duration, ownQueue bool) {
	if !r.measured {
		*r = roundTrip{measured: true, smoothed: sample, spread: sample / 2, base: sample, periodLeast: sample, periodEnd: now + baseTripPeriod}
	}
	r.spread += ((r.smoothed - sample).Abs() - r.spread) / 4
	r.smoothed += (sample - r.smoothed) / 8
	if now >= r.periodEnd && !ownQueue {
		r.base, r.periodLeast, r.periodEnd = r.periodLeast, sample, now+baseTripPeriod
	}
	r.base, r.periodLeast = min(r.base, sample), min(r.periodLeast, sample)
}

// late is the age at which a packet that a later one overtook counts as lost.
func (r *roundTrip) late() time.Duration {
	if !r.measured {
		return firstResend
	}
	return min(r.smoothed+max(4*r.spread, r.smoothed/4), longestWait)
}

// timeout is the wait for an ack when nothing else hints at loss.
func (r *roundTrip) timeout() time.Duration {
	return max(resendFloor, r.late(), min(r.smoothed+resendFloor/2, longestWait))
}

func (r *roundTrip) growing() bool { return r.smoothed > r.base+queueDelay }
