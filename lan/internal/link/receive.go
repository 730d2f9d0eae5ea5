package link

import (
	"bytes"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
)

// receiveStream puts segments in order and joins them into entries.
type receiveStream struct {
	next    wire.SegmentNumber
	early   map[wire.SegmentNumber]wire.Segment
	partial []byte
}

func (s *receiveStream) add(seg wire.Segment, to Receiver) error {
	_, held := s.early[seg.Number]
	switch ahead := int16(seg.Number - s.next); {
	case ahead < 0 || held:
		return nil
	case ahead >= Window:
		return ErrViolation
	case ahead > 0:
		if s.early == nil {
			s.early = map[wire.SegmentNumber]wire.Segment{}
		}
		seg.Data = bytes.Clone(seg.Data)
		s.early[seg.Number] = seg
		return nil
	}
	for ok := true; ok; seg, ok = s.early[s.next] {
		delete(s.early, s.next)
		s.next++
		if err := s.join(seg, to); err != nil {
			return err
		}
	}
	return nil
}

func (s *receiveStream) join(seg wire.Segment, to Receiver) error {
	if len(s.partial)+len(seg.Data) > to.MaxEntry() {
		return ErrViolation
	}
	if seg.Type == wire.FramePart {
		s.partial = append(s.partial, seg.Data...)
		return nil
	}
	entry := seg.Data
	if s.partial != nil {
		entry, s.partial = append(s.partial, entry...), nil
	}
	to.Entry(seg.Type, entry)
	return nil
}
