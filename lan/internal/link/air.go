package link

import (
	"cmp"
	"slices"
	"time"
)

// Air is what all of a member's links together have learnt about the network. They
// share one radio, so an answer that is late on one is a reason to wait on all.
//
// Late answers and lost packets pull against each other. Where packets are really lost
// the waits stay as short as the round trip allows; where they are only late, the waits grow.
type Air struct {
	patience time.Duration // added to every wait after which a packet counts as lost
	fadedAt  time.Duration

	trips, queues median // of round trips, and of what they took beyond their link's least
	// Least is the least round trip of any link, which their owner keeps up to date.
	Least time.Duration

	outageEnd time.Duration // 0 before the first
}

// median is that of the last few values, less those that were airMemory older than the newest.
type median struct {
	values [airSamples]struct{ value, until time.Duration }
	next   int
	middle time.Duration
}

func (m *median) add(now, value time.Duration) {
	m.values[m.next].value, m.values[m.next].until = value, now+airMemory
	m.next = (m.next + 1) % airSamples
	recent := make([]time.Duration, 0, airSamples)
	for _, v := range m.values {
		if now < v.until {
			recent = append(recent, v.value)
		}
	}
	slices.Sort(recent)
	m.middle = recent[(len(recent)-1)/2]
}

// Trip is the typical round trip just now, on whichever link, or 0 before the first.
func (a *Air) Trip() time.Duration { return a.trips.middle }

// Queue is how long an answer typically waits on its way, on whichever link.
func (a *Air) Queue() time.Duration { return a.queues.middle }

// OutageEnd is what NoteOutage was last told.
func (a *Air) OutageEnd() time.Duration { return a.outageEnd }

// NoteOutage says that nothing got through until now. What was sent before is more
// likely waiting than lost, and its round trip says nothing about the network.
func (a *Air) NoteOutage(end time.Duration) { a.outageEnd = end }

// Fade lets patience wear off. It must be called about once a second, or more often.
func (a *Air) Fade(now time.Duration) {
	a.patience >>= now/patienceHalfLife - a.fadedAt/patienceHalfLife
	a.fadedAt = now
}

// noteLate takes a packet that came so much later than a link without patience would
// have waited. One alone may be a hiccup, so each can only double the patience.
func (a *Air) noteLate(by time.Duration) {
	a.patience = max(a.patience, min(by+by/4, 2*a.patience+patienceStep, maxPatience))
}

func (a *Air) noteLoss() { a.patience = max(a.patience-patienceStep, 0) / 2 }

// crowded reports whether packets wait in a queue, or did so a moment ago. Whatever is
// lost then has overflowed, and sending more would not help.
func (a *Air) crowded(now time.Duration) bool {
	return a.Queue() > queueDelay || a.outageEnd > 0 && now < a.outageEnd+outageWake
}

// noteLoss takes a gap in either direction's packet numbers.
func (l *Link) noteLoss(now time.Duration) {
	// With a hold, packets take two ways, and the quick ones only seem to leave gaps.
	if air := &l.cfg.Strain.Air; l.hold == 0 && !air.crowded(now) {
		l.lossyUntil = now + lossMemory
		air.noteLoss()
	}
}

// measure takes the ack of p as a round trip.
func (l *Link) measure(now time.Duration, p *sentPacket) {
	air, sample := &l.cfg.Strain.Air, max(now-p.at, time.Nanosecond) // a coarse clock gives 0, which would mean unmeasured
	if wasHeld := p.held || l.hold > 0 || p.at < air.outageEnd; wasHeld {
		return
	}
	if late := sample - l.trip.timeout() - l.cfg.Strain.Slack; late > 0 && l.trip.measured {
		air.noteLate(late)
	}
	ownQueue := l.out.flight.mayQueue() || l.latestOut.mayQueue(now)
	l.trip.add(now, sample, ownQueue || p.behindOthers)
	l.out.flight.adjust(l.trip.growing())
	air.Least = min(cmp.Or(air.Least, sample), sample)

	// A link that opened behind a queue takes that for its path. On one network no path is much longer than another.
	excess := sample - min(l.trip.base, air.Least+pathSpread) - l.cfg.Strain.Slack
	if l.cfg.RemotePolled {
		excess -= pollWait
	}
	if excess = max(excess, 0); !ownQueue {
		air.trips.add(now, sample)
		air.queues.add(now, excess)
	}
}
