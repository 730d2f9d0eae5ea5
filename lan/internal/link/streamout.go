package link

import (
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
)

type sentSegment struct {
	wire.Segment               // as it is sent and resent; its data is dropped on the ack
	queue        wire.Lane     // where it came from, which differs for a receiver without lanes
	packet       uint64        // the index of the packet that last carried it
	at           time.Duration // when that left, and the link's hold after that
	acked        bool
}

// sendStream numbers the segments that its lanes give it, and keeps each until it
// is acknowledged. All lanes share the one sequence, so the order in which
// segments are cut is the order in which they are delivered.
type sendStream struct {
	lanes  lanes
	credit credit
	flight flight

	segments []sentSegment
	base     wire.SegmentNumber // the number of segments[0]
	window   int                // the most segments that the other end holds
	movedAt  time.Duration      // when one was last acknowledged, or the first was sent

	// While no ack comes at all, one packet is resent at a time.
	tries      int
	quietUntil time.Duration
}

func newSendStream(cfg *Config) sendStream {
	return sendStream{
		lanes:  lanes{interleave: cfg.hasLanes()},
		credit: credit{required: cfg.hasLanes() && cfg.RemoteGrants, limit: wire.CreditWindow, blockedSince: Never},
		flight: flight{short: cfg.ShortQueue, limit: firstFlight * wire.MaxSegment},
		base:   cfg.Remote.FirstSegment(), window: min(cfg.RemoteWindow, Window),
	}
}

func (s *sendStream) acknowledge(now time.Duration, first wire.SegmentNumber, count int, baseTrip time.Duration) {
	s.tries, s.quietUntil = 0, 0
	start := int(int16(first - s.base))
	for i := max(start, 0); i < min(start+count, len(s.segments)); i++ {
		if seg := &s.segments[i]; !seg.acked {
			s.flight.land(now, len(seg.Data), baseTrip)
			s.lanes.acknowledge(seg.queue, seg.Cost())
			seg.acked, seg.Data, s.movedAt = true, nil, now
		}
	}
	for len(s.segments) > 0 && s.segments[0].acked {
		s.segments = s.segments[1:]
		s.base++
	}
	s.credit.noteBacklog(s.lanes.backlog)
}

func (l *Link) overtaken(seg *sentSegment) bool { return seg.packet < l.sent.answered }

func (l *Link) segmentDueAt(seg *sentSegment) time.Duration {
	switch {
	case seg.acked:
		return Never
	case l.overtaken(seg):
		return seg.at + l.late()
	case l.out.tries > 0:
		return l.afterOutage(seg.at, l.out.quietUntil)
	default:
		return l.afterOutage(seg.at, seg.at+l.timeout())
	}
}

func (l *Link) resendAt() time.Duration {
	due := Never
	for i := range l.out.segments {
		due = min(due, l.segmentDueAt(&l.out.segments[i]))
	}
	return due
}

// writeSegments fills the packet with one run of segments, so that its record
// needs only a start and a count. Resends go first.
func (l *Link) writeSegments(now time.Duration, b *wire.Builder, record *sentPacket) {
	for i := range l.out.segments {
		if l.segmentDueAt(&l.out.segments[i]) <= now {
			l.resendFrom(now, i, b, record)
			return
		}
	}
	s, gathering := &l.out, l.gathering(now)
	for s.lanes.waiting > 0 && len(s.segments) < s.window {
		lane, ok := s.lanes.next(s.credit.available(), !gathering && s.flight.hasRoom(now, l.trip.base))
		if !ok {
			break
		}
		size := min(s.lanes.rest(lane), wire.LargestSegment(l.cfg.Budget))
		if !b.FitsSegment(size) {
			break
		}
		s.cut(now, lane, size)
		s.write(now+l.hold, len(s.segments)-1, b, record)
	}
	s.credit.noteWaiting(now, s.lanes.hasData())
}

// gathering reports whether small messages wait for an ack, so as to share a packet. In crowded air a
// datagram for each would keep the queue full for good. With a hold they share their carrier's datagrams already.
func (l *Link) gathering(now time.Duration) bool {
	strain, s := l.cfg.Strain, &l.out
	if l.hold > 0 || !strain.Air.crowded(now) {
		return false
	}
	hasItsShare := strain.Links > 0 && len(s.segments) >= strain.crowdedShare()
	moreMayCome := !s.credit.leaving && !s.lanes.anyBegun()
	return hasItsShare && moreMayCome && s.lanes.waitingBytes < wire.LargestSegment(l.cfg.Budget)
}

// cut makes the next bytes of a lane the stream's next segment.
func (s *sendStream) cut(now time.Duration, lane wire.Lane, size int) {
	seg := sentSegment{Segment: s.lanes.cut(lane, size), queue: lane}
	seg.Number = s.base + wire.SegmentNumber(len(s.segments))
	if len(s.segments) == 0 {
		s.movedAt = now
	}
	s.segments = append(s.segments, seg)
	s.flight.bytes += size
	if lane != wire.MembershipLane {
		s.credit.used += wire.Credit(seg.Cost())
	}
}

func (l *Link) resendFrom(now time.Duration, first int, b *wire.Builder, record *sentPacket) {
	s := &l.out
	unanswered := !l.overtaken(&s.segments[first])
	for i := first; i < len(s.segments); i++ {
		seg := &s.segments[i]
		young := i > first && now < seg.at+min(l.late(), l.resendAfter(now, s.tries))
		if seg.acked || young || !b.FitsSegment(len(seg.Data)) {
			break
		}
		s.write(now+l.hold, i, b, record)
		l.stats.Resends++
	}
	if unanswered && record.segments > 0 {
		s.tries++
		s.quietUntil = now + l.hold + l.resendAfter(now, s.tries)
	}
}

func (s *sendStream) write(at time.Duration, i int, b *wire.Builder, record *sentPacket) {
	seg := &s.segments[i]
	seg.packet, seg.at = record.index, at
	b.Segment(seg.Segment)
	if record.segments == 0 {
		record.firstSegment = seg.Number
	}
	record.segments++
}
