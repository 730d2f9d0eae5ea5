package lan

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/isle-lan/isle-lan/protocol"
)

// Peer is a place to look for a member: a host, and perhaps a port.
type Peer struct {
	host string
	port uint16
}

// ParsePeer reads HOST or HOST:PORT. HOST is a name or an address; an IPv6
// address needs brackets before a port.
func ParsePeer(text string) (Peer, error) {
	host, portText, err := net.SplitHostPort(text)
	hasPort := err == nil
	if !hasPort {
		host = strings.TrimSuffix(strings.TrimPrefix(text, "["), "]")
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if hasPort && (err != nil || port == 0) && !strings.Contains(text, "/") {
		return Peer{}, fmt.Errorf("peer %.80q has a bad port: use 1 to 65535", text)
	}
	ip, err := netip.ParseAddr(host)
	if err != nil && !isHostName(host) || strings.Contains(text, "/") || ip.IsMulticast() || ip.IsUnspecified() {
		return Peer{}, fmt.Errorf("peer %.80q names no machine: use HOST or HOST:PORT, such as 192.168.1.20", text)
	}
	return Peer{host: host, port: uint16(port)}, nil
}

// isHostName refuses digits and dots alone, which are a mistyped address.
func isHostName(host string) bool {
	const letters, digitsAndDot = "abcdefghijklmnopqrstuvwxyz-_", "0123456789."
	return strings.Trim(strings.ToLower(host), letters+digitsAndDot) == "" && strings.Trim(host, digitsAndDot) != ""
}

// Resolve returns the addresses at which a member may be. Without a port those
// are the ten usual ports of each of the host's addresses.
func (p Peer) Resolve(ctx context.Context) ([]netip.AddrPort, error) {
	const maxHostAddresses = 4
	ip, err := netip.ParseAddr(p.host)
	ips := []netip.Addr{ip}
	if err != nil {
		if ips, err = net.DefaultResolver.LookupNetIP(ctx, "ip", p.host); err != nil {
			return nil, fmt.Errorf("cannot find peer %q; try its address: %w", p.host, err)
		}
	}
	first, last := int(p.port), int(p.port)
	if p.port == 0 {
		first, last = protocol.FirstPort, protocol.LastPort
	}
	var addrs []netip.AddrPort
	for _, ip := range ips[:min(len(ips), maxHostAddresses)] {
		for port := first; port <= last; port++ {
			addrs = append(addrs, netip.AddrPortFrom(ip.Unmap(), uint16(port)))
		}
	}
	return addrs, nil
}

// Local reports whether p is this machine's loopback, without any look-up.
func (p Peer) Local() bool {
	ip, _ := netip.ParseAddr(p.host)
	return ip.IsLoopback() || strings.EqualFold(p.host, "localhost")
}

func parsePeers(texts []string, localOnly bool) ([]Peer, error) {
	peers := make([]Peer, len(texts))
	for i, text := range texts {
		var err error
		if peers[i], err = ParsePeer(text); err != nil {
			return nil, err
		}
		if ip, _ := netip.ParseAddr(peers[i].host); localOnly && (!peers[i].Local() || ip.Unmap().Is6()) {
			return nil, fmt.Errorf("peer %q is out of the loopback interface's reach: use 127.0.0.1, or add another interface", text)
		}
	}
	return peers, nil
}

// lookUp runs beside the session, so that a slow name holds nothing up. It goes
// on, since the network may come late and a name may move.
func (s *Session) lookUp(p Peer) {
	const retryAfter, refreshAfter = 2 * time.Second, 30 * time.Second
	for warned := false; ; {
		addrs, err := p.Resolve(s.alive)
		wait := refreshAfter
		if err != nil {
			wait = retryAfter
			if !warned && s.alive.Err() == nil {
				warned = true
				s.warn(err)
			}
		}
		s.lock()
		for _, addr := range addrs {
			s.room.AddSeed(s.now, addr, p.port == 0 && addr.Port() != protocol.FirstPort)
		}
		s.unlock()
		select {
		case <-time.After(wait):
		case <-s.alive.Done():
			return
		}
	}
}
