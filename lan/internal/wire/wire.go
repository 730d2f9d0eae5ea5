// Package wire turns datagrams, frames and controls into values and back.
// docs/wire-format.md is its specification. Parsed values point into the
// bytes that they came from.
package wire

import (
	"encoding/binary"
	"errors"
	"net/netip"
)

// Sizes fixed by the format.
const (
	// MaxDatagram is the largest UDP payload that a member sends or accepts.
	MaxDatagram = 1200
	// MaxOwnDatagram leaves room to wrap a datagram for a detour.
	MaxOwnDatagram = MaxDatagram - 32
	// MaxSegment is the most stream data in one frame. A full ACK fits beside it.
	MaxSegment = 1140
	// MaxControl is the largest control other than mail.
	MaxControl = 2048
	// MailOverhead is what a mail control adds to its data.
	MailOverhead = 6
)

// ErrMalformed is the answer to bytes that the format does not allow.
var ErrMalformed = errors.New("malformed datagram")

var le = binary.LittleEndian

// reader yields zeros once it has run out, so that a parser checks only once.
type reader struct {
	rest   []byte
	failed bool
}

var zeros [256]byte

func (r *reader) take(n int) []byte {
	if len(r.rest) < n {
		r.rest, r.failed = nil, true
		return zeros[:n]
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) u8() uint8    { return r.take(1)[0] }
func (r *reader) u16() uint16  { return le.Uint16(r.take(2)) }
func (r *reader) u32() uint32  { return le.Uint32(r.take(4)) }
func (r *reader) u64() uint64  { return le.Uint64(r.take(8)) }
func (r *reader) text() string { return string(r.take(int(r.u8()))) }
func (r *reader) key() Key     { return Key(r.u32()) | Key(r.u16())<<32 }

func (r *reader) require(ok bool) { r.failed = r.failed || !ok }

func (r *reader) err() error {
	if r.failed {
		return ErrMalformed
	}
	return nil
}

// Address families.
const (
	noAddress = 0
	ipv4      = 4
	ipv6      = 6
)

func (r *reader) address() netip.AddrPort {
	var ip netip.Addr
	switch r.u8() {
	case noAddress:
		return netip.AddrPort{}
	case ipv4:
		ip = netip.AddrFrom4([4]byte(r.take(4)))
	case ipv6:
		ip = netip.AddrFrom16([16]byte(r.take(16))).Unmap()
	default:
		r.failed = true
	}
	return netip.AddrPortFrom(ip, r.u16())
}

func appendAddress(b []byte, addr netip.AddrPort) []byte {
	switch ip := addr.Addr(); {
	case ip.Is4():
		b = append(append(b, ipv4), ip.AsSlice()...)
	case ip.Is6():
		b = append(append(b, ipv6), ip.AsSlice()...)
	default:
		return append(b, noAddress)
	}
	return le.AppendUint16(b, addr.Port())
}

func appendText(b []byte, text string) []byte { return append(append(b, byte(len(text))), text...) }

func appendKey(b []byte, k Key) []byte {
	return le.AppendUint16(le.AppendUint32(b, uint32(k)), uint16(k>>32))
}

func flag(set bool) byte {
	if set {
		return 1
	}
	return 0
}

func (r *reader) flag() bool { return r.u8()&1 != 0 }
