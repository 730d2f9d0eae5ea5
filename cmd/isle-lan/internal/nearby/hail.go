package nearby

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/binary"
	"net"
	"net/netip"

	"github.com/isle-lan/isle-lan/protocol"
)

// The parts of PROBE and INFO that a hail needs: see docs/wire-format.md.
const (
	hailSize            = 128 // the least for a PROBE
	kindProbe, kindInfo = 2, 3
	keyAt, fromAt       = 5, 11
)

// hailFunc is hail.
type hailFunc func(context.Context, netip.AddrPort) protocol.MemberID

// hail sends one PROBE, where lan.Probe would repeat a larger one. It returns
// who answers before ctx ends, or 0.
func hail(ctx context.Context, addr netip.AddrPort) protocol.MemberID {
	local := &net.UDPAddr{}
	if addr.Addr().IsLoopback() {
		local.IP = addr.Addr().AsSlice()
	}
	conn, err := net.ListenUDP("udp", local)
	if err != nil {
		return 0
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	probe := [hailSize]byte{'I', 'S', 'L', protocol.Version, kindProbe}
	_, _ = rand.Read(probe[keyAt:fromAt]) // documented never to fail
	if _, err := conn.WriteToUDPAddrPort(probe[:], addr); err != nil {
		return 0
	}
	header := probe[:fromAt]
	header[keyAt-1] = kindInfo
	for answer := make([]byte, hailSize); ctx.Err() == nil; {
		n, _ := conn.Read(answer) // some systems report an ICMP error here
		if n >= fromAt+4 && bytes.HasPrefix(answer, header) {
			return protocol.MemberID(binary.LittleEndian.Uint32(answer[fromAt:]))
		}
	}
	return 0
}
