package nearby

import (
	"net/netip"
	"slices"
)

// MaxAsked is more than a full room, and bounds what a flood can cost.
const MaxAsked = 96

// Askable returns those of the addresses from the network that may be probed.
func Askable(addrs []netip.AddrPort, loopbackOnly bool) []netip.AddrPort {
	return slices.DeleteFunc(slices.Clone(addrs), func(addr netip.AddrPort) bool {
		ip := addr.Addr()
		if ip.IsLoopback() {
			return false
		}
		unicast := ip.IsGlobalUnicast() || ip.IsLinkLocalUnicast()
		return loopbackOnly || !unicast
	})
}

// FairShare picks at most MaxAsked members, taking the machines in turn, so that
// one machine's made-up rooms do not crowd out another's real one.
func FairShare[T any](members []T, machine func(T) netip.Addr) []T {
	var turns [][]T
	taken := map[netip.Addr]int{}
	for _, m := range members {
		turn := taken[machine(m)]
		taken[machine(m)]++
		if turn == len(turns) {
			turns = append(turns, nil)
		}
		turns[turn] = append(turns[turn], m)
	}
	return slices.Concat(turns...)[:min(len(members), MaxAsked)]
}
