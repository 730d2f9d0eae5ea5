package link

import (
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
)

// flight limits the stream's bytes that are sent and unacknowledged. It follows
// delay and not loss: on a home network a lost packet is usually radio noise, and
// slowing down would not help.
//
// The usual limit grows until the round trip does, which keeps a link full however
// much its delay varies, and lets a queue of some 30 ms build. The short limit is
// what the link has lately delivered in a little more than its least round trip.
type flight struct {
	bytes int
	short bool
	limit int // the usual one

	// delivered is the acknowledged bytes, each fading over the horizon, as of deliveredAt.
	delivered   int64
	deliveredAt time.Duration
}

func (f *flight) hasRoom(now, baseTrip time.Duration) bool {
	if !f.short {
		return f.bytes < f.limit
	}
	span := baseTrip + baseTrip/4 + shortQueueDelay
	inSpan := f.recentlyDelivered(now, baseTrip) * int64(span) / int64(horizon(baseTrip))
	return int64(f.bytes) < min(minFlight*wire.MaxSegment+inSpan, maxFlight*wire.MaxSegment)
}

// horizon spans several round trips, since acks come in bursts.
func horizon(baseTrip time.Duration) time.Duration { return max(rateHorizon, 4*baseTrip) }

func (f *flight) recentlyDelivered(now, baseTrip time.Duration) int64 {
	span := horizon(baseTrip)
	return f.delivered * int64(max(span-(now-f.deliveredAt), 0)) / int64(span)
}

// land takes acknowledged bytes out of the flight.
func (f *flight) land(now time.Duration, size int, baseTrip time.Duration) {
	f.bytes -= size
	if f.short {
		f.delivered, f.deliveredAt = f.recentlyDelivered(now, baseTrip)+int64(size), now
	}
}

// adjust follows each round trip that is measured.
func (f *flight) adjust(queueing bool) {
	step := wire.MaxSegment
	if queueing {
		step = -wire.MaxSegment / 2
	}
	f.limit = min(max(f.limit+step, minFlight*wire.MaxSegment), maxFlight*wire.MaxSegment)
}

// mayQueue reports whether enough is under way to lengthen the round trip. If the
// path itself gets longer, either limit falls below that.
func (f *flight) mayQueue() bool { return f.bytes > 2*minFlight*wire.MaxSegment }
