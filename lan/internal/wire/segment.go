package wire

// SegmentNumber counts the segments of a stream, in all its lanes together. It wraps.
type SegmentNumber uint16

// Lane keeps the segments of one entry apart from those of entries in other lanes,
// so that they can take turns.
type Lane uint8

// The lanes. A member that announces none has only the first.
const (
	MainLane Lane = iota
	// MembershipLane has the controls that must never wait for data.
	MembershipLane
	// FirstIndependentLane and those after it each have one independent channel.
	FirstIndependentLane
)

// A LANE frame's third byte has the lane, and above it the segment's type, counted from FramePart.
const (
	laneMask      = 0x3F
	laneTypeShift = 6
)

func validLaneByte(b byte) bool {
	return Lane(b&laneMask) != MainLane && FramePart+FrameType(b>>laneTypeShift) <= FrameControl
}

// Segment is a piece of a stream.
type Segment struct {
	Type   FrameType // FramePart, FrameMessage or FrameControl, in any lane
	Lane   Lane
	Number SegmentNumber
	Data   []byte
}

// Segment adds a segment.
func (b *Builder) Segment(s Segment) {
	if s.Lane == MainLane {
		b.begin(s.Type, true)
		b.bytes = le.AppendUint16(b.bytes, uint16(s.Number))
	} else {
		b.begin(FrameLane, true)
		b.bytes = append(le.AppendUint16(b.bytes, uint16(s.Number)), byte(s.Lane)|byte(s.Type-FramePart)<<laneTypeShift)
	}
	b.bytes = append(b.bytes, s.Data...)
}

// Segment reads a PART, a MESSAGE, a CONTROL or a LANE.
func (f Frame) Segment() Segment {
	s := Segment{Type: f.Type, Number: SegmentNumber(le.Uint16(f.Body)), Data: f.Body[2:]}
	if f.Type == FrameLane {
		s.Type, s.Lane, s.Data = FramePart+FrameType(f.Body[2]>>laneTypeShift), Lane(f.Body[2]&laneMask), f.Body[3:]
	}
	return s
}

// Credit counts what a stream has carried outside its membership lane. It wraps.
type Credit uint32

const (
	// CreditWindow is what a sender may use before any CREDIT has come.
	CreditWindow = 2 << 20
	// LeavingCredit is how much more a sender may use once it has queued its LEAVE.
	LeavingCredit = 4 << 20
	// EntryCost stands for an entry's bookkeeping, so that tiny ones count too.
	EntryCost = 64
)

// Cost is a segment's data, and EntryCost if it ends an entry.
func (s Segment) Cost() int {
	if s.Type == FramePart {
		return len(s.Data)
	}
	return len(s.Data) + EntryCost
}

// Since says how far c is past other. It is negative if c is before it.
func (c Credit) Since(other Credit) int { return int(int32(c - other)) }
