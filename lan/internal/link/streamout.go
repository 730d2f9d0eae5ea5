package link

import (
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
)

type queuedEntry struct {
	last wire.FrameType // the type of its last segment
	rest []byte
}

type sentSegment struct {
	kind   wire.FrameType
	data   []byte
	packet uint64 // the index of the packet that last carried it
	at     time.Duration
	acked  bool
}

// sendStream cuts entries into segments and keeps each until it is acknowledged.
type sendStream struct {
	queue    []queuedEntry
	segments []sentSegment
	base     wire.SegmentNumber // the number of segments[0]
	window   int

	flight, flightLimit int // unacknowledged bytes
	backlog             int
	movedAt             time.Duration

	// While no ack comes at all, one packet is resent at a time.
	tries      int
	quietUntil time.Duration
}

func (s *sendStream) add(now time.Duration, t wire.FrameType, entry []byte) {
	if s.backlog == 0 {
		s.movedAt = now
	}
	s.queue = append(s.queue, queuedEntry{last: t, rest: entry})
	s.backlog += len(entry) + entryCost
}

func (s *sendStream) acknowledge(now time.Duration, first wire.SegmentNumber, count int) {
	s.tries, s.quietUntil = 0, 0
	start := int(int16(first - s.base))
	for i := max(start, 0); i < min(start+count, len(s.segments)); i++ {
		if seg := &s.segments[i]; !seg.acked {
			s.flight -= len(seg.data)
			s.backlog -= len(seg.data)
			if seg.kind != wire.FramePart {
				s.backlog -= entryCost
			}
			seg.acked, seg.data, s.movedAt = true, nil, now
		}
	}
	for len(s.segments) > 0 && s.segments[0].acked {
		s.segments = s.segments[1:]
		s.base++
	}
}

// adjustFlight follows delay and not loss: on a home network a lost packet is
// usually radio noise, and slowing down would not help.
func (s *sendStream) adjustFlight(queueing bool) {
	step := wire.MaxSegment
	if queueing {
		step = -wire.MaxSegment / 2
	}
	s.flightLimit = min(max(s.flightLimit+step, minFlight*wire.MaxSegment), maxFlight*wire.MaxSegment)
}

func (l *Link) overtaken(seg *sentSegment) bool { return seg.packet < l.sent.answered }

func (l *Link) segmentDueAt(seg *sentSegment) time.Duration {
	switch {
	case seg.acked:
		return Never
	case l.overtaken(seg):
		return seg.at + l.late()
	case l.out.tries > 0:
		return l.out.quietUntil
	default:
		return seg.at + l.timeout()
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
	s := &l.out
	for len(s.queue) > 0 && len(s.segments) < s.window && s.flight < s.flightLimit {
		head := &s.queue[0]
		size := min(len(head.rest), wire.LargestSegment(l.cfg.Budget))
		if !b.FitsSegment(size) {
			return
		}
		seg := sentSegment{kind: wire.FramePart, data: head.rest[:size]}
		if head.rest = head.rest[size:]; len(head.rest) == 0 {
			seg.kind = head.last
			*head, s.queue = queuedEntry{}, s.queue[1:]
		}
		s.segments = append(s.segments, seg)
		s.flight += size
		s.write(now, len(s.segments)-1, b, record)
	}
}

func (l *Link) resendFrom(now time.Duration, first int, b *wire.Builder, record *sentPacket) {
	s := &l.out
	unanswered := !l.overtaken(&s.segments[first])
	for i := first; i < len(s.segments); i++ {
		seg := &s.segments[i]
		young := i > first && now < seg.at+min(l.late(), l.resendAfter(now, s.tries))
		if seg.acked || young || !b.FitsSegment(len(seg.data)) {
			break
		}
		s.write(now, i, b, record)
		l.stats.Resends++
	}
	if unanswered && record.segments > 0 {
		s.tries++
		s.quietUntil = now + l.resendAfter(now, s.tries)
	}
}

func (s *sendStream) write(now time.Duration, i int, b *wire.Builder, record *sentPacket) {
	seg, number := &s.segments[i], s.base+wire.SegmentNumber(i)
	seg.packet, seg.at = record.index, now
	b.Segment(wire.Segment{Type: seg.kind, Number: number, Data: seg.data})
	if record.segments == 0 {
		record.firstSegment = number
	}
	record.segments++
}
