package mesh

import (
	"net/netip"
	"slices"

	"github.com/isle-lan/isle-lan/protocol"
)

// path is a way to a member: an address, or a detour through another member.
type path struct {
	addr   netip.AddrPort    // zero on a detour
	via    protocol.MemberID // the member in between, or 0
	beyond protocol.MemberID // the far end of the detour
	posted bool              // via is a carrier, and this is no path that a link could adopt
}

func (p path) direct() bool { return p.via == 0 }

// mayBeFrom reports whether a datagram that came this way can be id's. An
// address says nothing about that, but a detour names its far end.
func (p path) mayBeFrom(id protocol.MemberID) bool { return p.direct() || p.beyond == id }

// addressList holds the addresses that a member may have, best first.
type addressList []netip.AddrPort

// add reports whether any was new. A full list gives up its worst.
func (l *addressList) add(addrs ...netip.AddrPort) (grew bool) {
	for _, addr := range addrs[:min(len(addrs), maxAddresses)] {
		if usable(addr) && !slices.Contains(*l, addr) {
			if len(*l) == maxAddresses {
				*l = slices.Delete(*l, 1, 2) // the oldest but for the best
			}
			*l, grew = append(*l, addr), true
		}
	}
	return grew
}

func usable(addr netip.AddrPort) bool {
	ip := addr.Addr()
	unicast := ip.IsGlobalUnicast() || ip.IsLinkLocalUnicast() || ip.IsLoopback()
	return unicast && addr.Port() != 0
}

// promote makes addr the best.
func (l *addressList) promote(addr netip.AddrPort) {
	others := slices.DeleteFunc(*l, func(a netip.AddrPort) bool { return a == addr })
	*l = slices.Insert(others[:min(len(others), maxAddresses-1)], 0, addr)
}

func (l addressList) first() netip.AddrPort {
	if len(l) == 0 {
		return netip.AddrPort{}
	}
	return l[0]
}

// Reachable turns an address that the member at tellerIP uses for a third member
// into one that works from here.
func Reachable(addr netip.AddrPort, tellerIP netip.Addr) netip.AddrPort {
	ip := addr.Addr()
	switch {
	case ip.IsLoopback() && !tellerIP.IsLoopback():
		ip = tellerIP
	case ip.Is6() && ip.IsLinkLocalUnicast():
		ip = ip.WithZone(tellerIP.Zone())
	}
	return netip.AddrPortFrom(ip, addr.Port())
}
