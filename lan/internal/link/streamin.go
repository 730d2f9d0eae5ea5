package link

import (
	"bytes"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
)

// receiveStream puts segments in order and joins them into entries.
type receiveStream struct {
	next    wire.SegmentNumber
	inTurn  wire.Segment // number next, if it came in the packet being read; not copied
	early   map[wire.SegmentNumber]wire.Segment
	partial [Lanes][]byte // each lane's entry so far
}

// add takes a segment. Call takeInTurn until it has none before adding another.
func (s *receiveStream) add(seg wire.Segment) error {
	_, held := s.early[seg.Number]
	switch ahead := int16(seg.Number - s.next); {
	case ahead < 0 || held:
	case ahead >= Window || seg.Lane >= Lanes:
		return ErrViolation
	case ahead > 0:
		if s.early == nil {
			s.early = map[wire.SegmentNumber]wire.Segment{}
		}
		seg.Data = bytes.Clone(seg.Data)
		s.early[seg.Number] = seg
	default:
		s.inTurn = seg
	}
	return nil
}

// join adds a segment that is in turn to its lane, and returns the entry if it ends one.
func (s *receiveStream) join(seg wire.Segment, maxEntry int) (entry []byte, err error) {
	partial := &s.partial[seg.Lane]
	if seg.Lane == wire.MembershipLane {
		maxEntry = wire.MaxControl
	}
	switch {
	case len(*partial)+len(seg.Data) > maxEntry:
		return nil, ErrViolation
	case seg.Type == wire.FramePart:
		*partial = append(*partial, seg.Data...)
		return nil, nil
	case *partial == nil:
		return seg.Data, nil
	default:
		entry, *partial = append(*partial, seg.Data...), nil
		return entry, nil
	}
}

func (s *receiveStream) takeInTurn() (seg wire.Segment, ok bool) {
	if s.inTurn.Data != nil {
		seg, s.inTurn = s.inTurn, wire.Segment{}
	} else if seg, ok = s.early[s.next]; ok {
		delete(s.early, s.next)
	} else {
		return wire.Segment{}, false
	}
	s.next++
	return seg, true
}
