package lan

import (
	"net"
	"net/netip"
	"slices"
)

// medium is what an interface sends over. Each system has its own mediumOf.
type medium uint8

const (
	unknownMedium medium = iota
	virtualMedium        // a bridge, a tunnel or a container's: it says nothing of the way to the LAN
	cableMedium
	radioMedium
)

// adapter is what decides whether an interface makes its machine wired.
type adapter struct {
	name   string
	flags  net.Flags
	addrs  []netip.Addr
	medium medium
}

// wired reports whether this member surely plays over a cable. A wrong yes would
// make a poor carrier the preferred one, and a wrong no costs only the preference.
func (c *Config) wired() bool {
	return c.Conn == nil && !c.LoopbackOnly() && onCable(adapters(), c.Interfaces)
}

// onCable wants a cable, and nothing beside it that the system might route over instead.
func onCable(all []adapter, chosen []string) (wired bool) {
	for _, a := range all {
		if !a.inUse() || len(chosen) > 0 && !slices.Contains(chosen, a.name) {
			continue
		}
		switch a.medium {
		case cableMedium:
			wired = true
		case radioMedium, unknownMedium:
			return false
		case virtualMedium:
		}
	}
	return wired
}

// inUse does not count a link-local IPv6 address, which an interface has without any network.
func (a adapter) inUse() bool {
	const connected = net.FlagUp | net.FlagRunning
	return a.flags&(connected|net.FlagLoopback) == connected &&
		slices.ContainsFunc(a.addrs, func(ip netip.Addr) bool { return ip.Is4() || !ip.IsLinkLocalUnicast() })
}

// adapters is empty if the system will not tell of them all.
func adapters() (all []adapter) {
	interfaces, _ := net.Interfaces() // none, then
	for _, iface := range interfaces {
		if iface.Flags&net.FlagUp == 0 {
			continue
		}
		addrs, err := iface.Addrs()
		if err != nil {
			return nil
		}
		a := adapter{name: iface.Name, flags: iface.Flags, medium: mediumOf(iface)}
		for _, addr := range addrs {
			if prefix, err := netip.ParsePrefix(addr.String()); err == nil {
				a.addrs = append(a.addrs, prefix.Addr())
			}
		}
		all = append(all, a)
	}
	return all
}
