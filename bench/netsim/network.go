package netsim

import (
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"net"
	"net/netip"
	"sync"
	"time"
)

const firstEphemeralPort = 49152

// Network is a LAN in memory, for unicast datagrams. Every pair of sockets has
// a [Path] each way, and every socket its own Bandwidth. To run in virtual time,
// make the Network inside the testing/synctest bubble.
type Network struct {
	mu      sync.Mutex
	imp     Impairment
	seed    uint64
	sockets map[netip.AddrPort]*socket
	cuts    map[direction]bool
	line    *line
	air     *Channel // nil until Share
	airLost int64
}

type direction struct{ from, to netip.Addr }

// NewNetwork returns an empty LAN. Each path's decisions follow from seed and
// its two addresses, whatever happens on the others.
func NewNetwork(imp Impairment, seed uint64) *Network {
	n := &Network{imp: imp, seed: seed, sockets: map[netip.AddrPort]*socket{}, cuts: map[direction]bool{}}
	n.line = newLine(&n.mu, n.deliver)
	return n
}

// Listen opens a socket whose addresses are *net.UDPAddr. Port 0 picks a free
// port. The socket keeps 1,024 unread datagrams and drops further ones. What it
// sent before its Close still arrives.
func (n *Network) Listen(addr netip.AddrPort) (net.PacketConn, error) {
	addr = unmap(addr)
	if !addr.IsValid() || addr.Addr().IsUnspecified() {
		return nil, fmt.Errorf("cannot listen on %v: use one machine's address, such as 10.0.0.1", addr)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	first, last := int(addr.Port()), int(addr.Port())
	if first == 0 {
		first, last = firstEphemeralPort, math.MaxUint16
	}
	for port := first; port <= last; port++ {
		if local := netip.AddrPortFrom(addr.Addr(), uint16(port)); n.sockets[local] == nil {
			n.sockets[local] = newSocket(n, local)
			return n.sockets[local], nil
		}
	}
	return nil, opError("listen", net.UDPAddrFromAddrPort(addr), errors.New("address already in use"))
}

// Set changes the impairment of every path for the datagrams sent from now on.
func (n *Network) Set(imp Impairment) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.imp = imp
	for _, s := range n.sockets {
		for _, path := range s.paths {
			path.Set(imp)
		}
	}
}

// Cut drops everything from one machine to another until Heal, even what is
// already on its way. The other direction is untouched.
func (n *Network) Cut(from, to netip.Addr) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.cuts[direction{from.Unmap(), to.Unmap()}] = true
}

// Heal undoes every Cut.
func (n *Network) Heal() {
	n.mu.Lock()
	defer n.mu.Unlock()
	clear(n.cuts)
}

// Share makes every machine a station on one idle [Channel]. From now on a datagram
// between two machines crosses it twice, and then meets the impairment of its path.
func (n *Network) Share(radio Radio) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.air, n.airLost = NewChannel(radio), 0
}

// Outage is [Channel.Outage] from now. Before Share it does nothing.
func (n *Network) Outage(d time.Duration) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.air != nil {
		n.air.Outage(n.line.now(), d)
	}
}

// AirUsed is the time that frames have taken since Share, and the number of datagrams that found the queue full.
func (n *Network) AirUsed() (busy time.Duration, overflowed int64) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.air == nil {
		return 0, 0
	}
	return n.air.Busy(), n.airLost
}

// crossAir says when a datagram has left the shared channel behind, unless its queue is full.
func (n *Network) crossAir(now time.Duration, from, to netip.Addr, size int) (crossed time.Duration, ok bool) {
	const viaAccessPoint = 2
	if n.air == nil || from == to {
		return now, true
	}
	if crossed, ok = n.air.Send(now, size, viaAccessPoint); !ok {
		n.airLost++
	}
	return crossed, ok
}

func (n *Network) send(from *socket, to netip.AddrPort, payload []byte) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.isCut(from.local, to) {
		return nil
	}
	if from.paths[to] == nil {
		from.paths[to] = newPath(n.imp, n.pathSeed(from.local, to), &from.uplink)
	}
	now := n.line.now()
	crossed, ok := n.crossAir(now, from.local.Addr(), to.Addr(), len(payload))
	if !ok {
		return nil
	}
	for _, arrival := range from.paths[to].Send(crossed, len(payload)) {
		if err := n.line.carry(now, flight{arrival, from.local, to, payload}); err != nil {
			return err
		}
	}
	return nil
}

func (n *Network) deliver(f flight) error {
	if s := n.sockets[f.to]; s != nil && !n.isCut(f.from, f.to) {
		s.receive(f)
	}
	return nil
}

func (n *Network) isCut(from, to netip.AddrPort) bool {
	return n.cuts[direction{from.Addr(), to.Addr()}]
}

func (n *Network) pathSeed(from, to netip.AddrPort) uint64 {
	hash := fnv.New64a()
	fmt.Fprintln(hash, n.seed, from, to)
	return hash.Sum64()
}

// release frees the socket's address, and reports whether it was still open.
func (n *Network) release(s *socket) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.sockets[s.local] != s {
		return false
	}
	delete(n.sockets, s.local)
	return true
}
