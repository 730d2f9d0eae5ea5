package lab

import (
	"fmt"
	"net/netip"
)

// SetLoss makes the switch drop that share of IP packets, each way.
func (l *Lab) SetLoss(percent int) error {
	if percent < 0 || percent > 100 {
		return fmt.Errorf("loss is 0 to 100 percent, not %d", percent)
	}
	rules := "flush chain bridge lab loss"
	if percent > 0 {
		rules += fmt.Sprintf("; add rule bridge lab loss ether type { ip, ip6 } numgen random mod 100 <= %d drop", percent-1)
	}
	return l.filter(rules)
}

// Cut stops two hosts hearing each other.
func (l *Lab) Cut(a, b Host) error { return l.filter(cutRule(a, b) + "; " + cutRule(b, a)) }

// CutOneWay drops what one host sends to another, and not the reverse. Address
// resolution still passes, since the other direction needs it too.
func (l *Lab) CutOneWay(from, to Host) error {
	path := fmt.Sprintf("add rule bridge lab cuts iifname port%d oifname port%d", from, to)
	return l.filter(path + " meta l4proto { tcp, udp, icmp } drop")
}

func cutRule(from, to Host) string {
	return fmt.Sprintf("add rule bridge lab cuts iifname port%d oifname port%d drop", from, to)
}

// FilterMulticast makes the switch drop IPv4 multicast and IPv6 mDNS.
func (l *Lab) FilterMulticast() error {
	return l.filter("add rule bridge lab cuts ip daddr 224.0.0.0/4 drop; add rule bridge lab cuts ip6 daddr ff02::fb drop")
}

// Heal lifts every loss, cut and filter on the switch.
func (l *Lab) Heal() error {
	return l.filter("flush chain bridge lab loss; flush chain bridge lab cuts")
}

func (l *Lab) filter(rules string) error { return l.Run(Switch, "nft '"+rules+"'") }

// Firewall makes a host drop all input but loopback, established traffic,
// IPv6 neighbour discovery and the given UDP ports.
func (l *Lab) Firewall(h Host, openPorts ...uint16) error {
	rules := `add table inet firewall
add chain inet firewall input { type filter hook input priority 0; policy drop; }
flush chain inet firewall input
add rule inet firewall input iifname lo accept
add rule inet firewall input ct state established,related accept
add rule inet firewall input meta l4proto ipv6-icmp accept`
	for _, port := range openPorts {
		rules += fmt.Sprintf("\nadd rule inet firewall input udp dport %d accept", port)
	}
	return l.Run(h, "nft '"+rules+"'")
}

// Unplug deletes a host's eth0.
func (l *Lab) Unplug(h Host) error { return l.Run(h, "ip link del eth0") }

// Plug gives an unplugged host a new eth0 with its old IPv4 address.
func (l *Lab) Plug(h Host) error {
	return l.connect(h, "eth0", h.Addr(), "br0", fmt.Sprint("port", h))
}

// AddVPN gives a host the interface vpn0 on a second switch, and routes
// everything that way, multicast included, as VPN clients do.
func (l *Lab) AddVPN(h Host) error {
	if err := l.connect(h, "vpn0", h.VPNAddr(), "br1", fmt.Sprint("vpn", h)); err != nil {
		return err
	}
	return l.Run(h, "ip route add default dev vpn0; ip route add 224.0.0.0/4 dev vpn0")
}

func (l *Lab) connect(h Host, device string, addr netip.Addr, bridge, port string) error {
	err := l.Run(Switch, fmt.Sprintf("ip link add %[1]s type veth peer name %s netns %d; ip link set %[1]s master %[4]s up",
		port, device, l.spaces[h].pid(), bridge))
	if err != nil {
		return err
	}
	// The kernel may take a second to notice the carrier, unless someone asks.
	err = l.Run(h, fmt.Sprintf("ip addr add %s/24 brd + dev %s; ip link set %[2]s up; ip link show %[2]s", addr, device))
	if err != nil {
		return err
	}
	return l.Run(Switch, fmt.Sprintf(
		"for try in $(seq 300); do ip -d link show %s | grep -q 'state forwarding' && exit; sleep 0.01; done; exit 1", port))
}

// SetRate limits what a host sends to so many bits a second, behind a queue of
// 50 ms. A rate of 0 lifts the limit. It needs tc.
func (l *Lab) SetRate(h Host, bitsPerSecond int) error {
	if bitsPerSecond == 0 {
		return l.Run(h, "tc qdisc replace dev eth0 root pfifo")
	}
	const twoFrames = 3200
	burst := max(bitsPerSecond/8/1000, twoFrames)
	return l.Run(h, fmt.Sprintf("tc qdisc replace dev eth0 root tbf rate %d burst %d latency 50ms", bitsPerSecond, burst))
}
