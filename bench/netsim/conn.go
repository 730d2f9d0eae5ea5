package netsim

import (
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"sync"
	"time"
)

const maxLinger = time.Second

// Observer sees a datagram as it is written, with the fate that awaits it. It
// may neither keep the payload nor call the Conn. One Conn's calls never overlap.
type Observer func(payload []byte, to netip.AddrPort, fate Fate)

// Conn impairs what is written to a UDP socket. Reads pass straight through,
// so wrap both ends to impair both directions.
type Conn struct {
	net.PacketConn

	mu      sync.Mutex
	imp     Impairment
	seeds   *rand.Rand
	routes  map[netip.AddrPort]route
	uplink  uplink
	line    *line
	observe Observer
	closed  bool
}

type route struct {
	path *Path
	addr *net.UDPAddr
}

// Wrap takes over conn. Each destination gets its own [Path], seeded by the
// order in which destinations are first written to, so ports play no part. All
// of them share one Bandwidth. Give each Conn a different seed.
func Wrap(conn net.PacketConn, imp Impairment, seed uint64) *Conn {
	c := &Conn{PacketConn: conn, imp: imp, seeds: newDice(seed), routes: map[netip.AddrPort]route{}}
	c.line = newLine(&c.mu, c.deliver)
	return c
}

// Set changes the impairment for the datagrams written from now on.
func (c *Conn) Set(imp Impairment) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.imp = imp
	for _, r := range c.routes {
		r.path.Set(imp)
	}
}

// Observe shows every later datagram to observe. Nil ends that.
func (c *Conn) Observe(observe Observer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.observe = observe
}

// Stats counts every datagram so far, to all destinations.
func (c *Conn) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.uplink.stats
}

// WriteTo sends payload to a *net.UDPAddr. A datagram that is not delayed is
// written before it returns. A dropped one counts as written, as with any UDP.
func (c *Conn) WriteTo(payload []byte, addr net.Addr) (int, error) {
	to, err := destination(addr)
	if err != nil {
		return 0, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return 0, opError("write", c.LocalAddr(), net.ErrClosed)
	}
	now := c.line.now()
	arrivals, fate := c.pathTo(to).send(now, len(payload))
	if c.observe != nil {
		c.observe(payload, to, fate)
	}
	for _, arrival := range arrivals {
		if err := c.line.carry(now, flight{arrival: arrival, to: to, payload: payload}); err != nil {
			return 0, err
		}
	}
	return len(payload), nil
}

// Close waits up to a second for the datagrams still on their way, because a
// real link delivers a sender's last words too. Then it closes the socket.
func (c *Conn) Close() error {
	c.mu.Lock()
	c.closed = true
	linger := min(c.line.untilEmpty(), maxLinger)
	c.mu.Unlock()

	time.Sleep(linger)

	c.mu.Lock()
	defer c.mu.Unlock()
	c.line.stop()
	return c.PacketConn.Close()
}

func (c *Conn) pathTo(to netip.AddrPort) *Path {
	r, ok := c.routes[to]
	if !ok {
		r = route{newPath(c.imp, c.seeds.Uint64(), &c.uplink), net.UDPAddrFromAddrPort(to)}
		c.routes[to] = r
	}
	return r.path
}

func (c *Conn) deliver(f flight) error {
	_, err := c.PacketConn.WriteTo(f.payload, c.routes[f.to].addr)
	return err
}

func destination(addr net.Addr) (netip.AddrPort, error) {
	udp, _ := addr.(*net.UDPAddr)
	if udp == nil {
		return netip.AddrPort{}, fmt.Errorf("cannot write to the %T %v: use a *net.UDPAddr", addr, addr)
	}
	return unmap(udp.AddrPort()), nil
}

// unmap gives an IPv4 address one form, however it was written.
func unmap(addr netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(addr.Addr().Unmap(), addr.Port())
}

func opError(op string, local net.Addr, err error) error {
	return &net.OpError{Op: op, Net: "udp", Addr: local, Err: err}
}
