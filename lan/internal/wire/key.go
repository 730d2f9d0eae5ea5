package wire

// Token names a link at its receiving end: 24 bits.
type Token uint32

// PacketNumber counts the packets of one direction of a link: 24 bits.
type PacketNumber uint32

const mask24 = 1<<24 - 1

// Add returns the number n packets later.
func (p PacketNumber) Add(n uint64) PacketNumber { return PacketNumber((uint64(p) + n) & mask24) }

// Since says how many packets p is after other. It is negative for an older one.
func (p PacketNumber) Since(other PacketNumber) int { return int(int32((p-other)<<8) >> 8) }

// Key is 48 random bits that a member picks for what it will receive on a link:
// the token, and the first packet number. A stranger has to guess both.
type Key uint64

// MakeKey cuts random bits to the size of a key.
func MakeKey(random uint64) Key { return Key(random & (1<<48 - 1)) }

// Token is what packets to the key's owner start with.
func (k Key) Token() Token { return Token(k & mask24) }

// FirstPacket is the number of the first packet to the key's owner.
func (k Key) FirstPacket() PacketNumber { return PacketNumber(k >> 24 & mask24) }

// FirstSegment is the number of the first segment to the key's owner.
func (k Key) FirstSegment() SegmentNumber { return SegmentNumber(k.FirstPacket()) }

// Valid reports whether packets with this key can be told from signals.
func (k Key) Valid() bool {
	const lengthBits = 11
	return k.Token() != 0 && k.Token()>>lengthBits != magicToken>>lengthBits
}
