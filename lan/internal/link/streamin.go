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
	partial []byte // the entry so far
}

// add takes a segment. Call nextEntry until it has none before adding another.
func (s *receiveStream) add(seg wire.Segment) error {
	_, held := s.early[seg.Number]
	switch ahead := int16(seg.Number - s.next); {
	case ahead < 0 || held:
	case ahead >= Window:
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

// nextEntry joins the segments that are in turn until one ends an entry.
func (s *receiveStream) nextEntry(maxEntry int) (d Delivery, ok bool, err error) {
	for seg, ok := s.takeInTurn(); ok; seg, ok = s.takeInTurn() {
		if len(s.partial)+len(seg.Data) > maxEntry {
			return Delivery{}, false, ErrViolation
		}
		if seg.Type == wire.FramePart {
			s.partial = append(s.partial, seg.Data...)
			continue
		}
		entry := seg.Data
		if s.partial != nil {
			entry, s.partial = append(s.partial, entry...), nil
		}
		return Delivery{Type: seg.Type, Body: entry}, true, nil
	}
	return Delivery{}, false, nil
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
