package lan

import (
	"context"
	"fmt"
	"iter"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/isle-lan/isle-lan/protocol"
)

const (
	lookUpRetry   = 2 * time.Second
	lookUpRefresh = 30 * time.Second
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
		host = text
		if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
			host = text[1 : len(text)-1]
		}
	}
	if strings.ContainsAny(host, "[]") {
		return Peer{}, fmt.Errorf("peer %.80q has a misplaced bracket: use HOST or HOST:PORT, such as [fd00::20]:19970", text)
	}
	if strings.Contains(text, "/") || !namesOneMachine(host) {
		return Peer{}, fmt.Errorf("peer %.80q names no machine: use HOST or HOST:PORT, such as 192.168.1.20", text)
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if hasPort && (err != nil || port == 0) {
		return Peer{}, fmt.Errorf("peer %.80q has a bad port: use 1 to 65535", text)
	}
	return Peer{host: host, port: uint16(port)}, nil
}

// hostLabel is what a resolver takes between two dots.
var hostLabel = regexp.MustCompile(`^\w([\w-]{0,61}\w)?$`)

func namesOneMachine(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		ip = ip.WithZone("").Unmap()
		return !ip.IsMulticast() && !ip.IsUnspecified()
	}
	const maxNameBytes = 253
	name := strings.TrimSuffix(host, ".")
	for label := range strings.SplitSeq(name, ".") {
		if !hostLabel.MatchString(label) {
			return false
		}
	}
	mistypedAddress := strings.Trim(name, "0123456789.") == ""
	return len(name) <= maxNameBytes && !mistypedAddress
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

// Follow yields what Resolve returns, again and again until ctx ends, since the
// network may come late and a name may move. It looks every 30 s, and every 2 s
// after a failure or while silent, which may be nil, reports true.
func (p Peer) Follow(ctx context.Context, silent func() bool) iter.Seq2[[]netip.AddrPort, error] {
	return follow(ctx, p.Resolve, silent)
}

func follow(ctx context.Context, resolve func(context.Context) ([]netip.AddrPort, error), silent func() bool) iter.Seq2[[]netip.AddrPort, error] {
	return func(yield func([]netip.AddrPort, error) bool) {
		for {
			addrs, err := resolve(ctx)
			if ctx.Err() != nil || !yield(addrs, err) {
				return
			}
			for waited := time.Duration(0); waited < lookUpRefresh; waited += lookUpRetry {
				select {
				case <-time.After(lookUpRetry):
				case <-ctx.Done():
					return
				}
				if err != nil || silent != nil && silent() {
					break
				}
			}
		}
	}
}

// lookUp runs beside the session, so that a slow name holds nothing up.
func (s *Session) lookUp(p Peer) {
	warned := false
	for addrs, err := range p.Follow(s.alive, nil) {
		if err != nil && !warned {
			warned = true
			s.log.Warn(err.Error())
		}
		s.lock()
		for _, addr := range addrs {
			if s.socket.reaches(addr) {
				s.room.AddSeed(s.now, addr, p.port == 0 && addr.Port() != protocol.FirstPort)
			}
		}
		s.unlock()
	}
}
