package wire

// PacketHeaderSize is the length of the token and the packet number.
const PacketHeaderSize = 6

// FrameType says what a frame holds. A receiver skips a type it does not know.
type FrameType uint8

// The frames.
const (
	FrameAck         FrameType = 1
	FrameState       FrameType = 2
	FrameShortState  FrameType = 3
	FramePart        FrameType = 4 // a segment that more of the same entry follow
	FrameMessage     FrameType = 5 // the last segment of a message
	FrameControl     FrameType = 6 // the last segment of a control
	FramePing        FrameType = 7
	FrameClose       FrameType = 8
	FrameForward     FrameType = 9
	FrameForwarded   FrameType = 10
	FrameSteadyState FrameType = 11 // a short state that says when the next is due
	FrameNudge       FrameType = 12 // that next state has not come
)

// The first byte of a frame.
const (
	frameTypeMask = 0x3F
	frameWantsAck = 0x40
	frameIsLast   = 0x80 // it has no length, and runs to the end of the datagram
)

// Packet is a datagram on a link.
type Packet struct {
	Token  Token
	Number PacketNumber
	frames []byte
}

// Frame is one typed part of a packet.
type Frame struct {
	Type     FrameType
	WantsAck bool
	Body     []byte
}

// ParsePacket reads the header and checks every frame, so that a receiver acts
// on a whole packet or on none of it.
func ParsePacket(datagram []byte) (Packet, error) {
	if len(datagram) <= PacketHeaderSize || len(datagram) > MaxDatagram || IsSignal(datagram) {
		return Packet{}, ErrMalformed
	}
	r := reader{rest: datagram}
	header := r.key()
	for frames := r.rest; len(frames) > 0; {
		frame, rest, ok := cutFrame(frames)
		// The last frame must say so, or a datagram cut between frames would pass.
		if !ok || !frame.wellFormed() || len(rest) == 0 && frames[0]&frameIsLast == 0 {
			return Packet{}, ErrMalformed
		}
		frames = rest
	}
	return Packet{Token: header.Token() ^ Token(len(datagram)), Number: header.FirstPacket(), frames: r.rest}, nil
}

// Next takes the next frame off p.
func (p *Packet) Next() (frame Frame, ok bool) {
	if len(p.frames) == 0 {
		return Frame{}, false
	}
	frame, p.frames, ok = cutFrame(p.frames)
	return frame, ok
}

func cutFrame(b []byte) (frame Frame, rest []byte, ok bool) {
	frame = Frame{Type: FrameType(b[0] & frameTypeMask), WantsAck: b[0]&frameWantsAck != 0, Body: b[1:]}
	if b[0]&frameIsLast != 0 {
		return frame, nil, true
	}
	if len(b) < 3 || len(b)-3 < int(le.Uint16(b[1:])) {
		return Frame{}, nil, false
	}
	end := 3 + int(le.Uint16(b[1:]))
	frame.Body = b[3:end]
	return frame, b[end:], true
}

// Builder writes one packet into a buffer.
type Builder struct {
	token Token
	bytes []byte
	last  int // where the last frame starts; 0 before the first
}

// NewBuilder starts a packet in buf, which should hold MaxDatagram bytes.
func NewBuilder(buf []byte, token Token, number PacketNumber) Builder {
	return Builder{token: token, bytes: appendKey(buf[:0], Key(token)|Key(number)<<24)}
}

// Bytes returns the datagram, or nil while it has no frame.
func (b *Builder) Bytes() []byte {
	if b.last == 0 {
		return nil
	}
	// With the length in its token, a packet that was cut short belongs to no link.
	le.PutUint16(b.bytes, uint16(b.token)^uint16(len(b.bytes)))
	return b.bytes
}

// FitsSegment reports whether a segment of the given size can still be added.
func (b *Builder) FitsSegment(size int) bool {
	const lengthOfPrevious, typeAndNumber = 2, 3
	return len(b.bytes)+lengthOfPrevious+typeAndNumber+size <= MaxOwnDatagram
}

// begin starts a frame as the last one, and gives the one before it a length.
func (b *Builder) begin(t FrameType, wantsAck bool) {
	if b.last != 0 {
		size := len(b.bytes) - b.last - 1
		b.bytes = append(b.bytes, 0, 0)
		copy(b.bytes[b.last+3:], b.bytes[b.last+1:])
		b.bytes[b.last] &^= frameIsLast
		le.PutUint16(b.bytes[b.last+1:], uint16(size))
	}
	b.last = len(b.bytes)
	b.bytes = append(b.bytes, byte(t)|frameIsLast|flag(wantsAck)*frameWantsAck)
}
