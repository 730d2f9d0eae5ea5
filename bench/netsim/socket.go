package netsim

import (
	"bytes"
	"net"
	"net/netip"
	"os"
	"sync"
	"time"
)

const inboxDatagrams = 1024

// socket is one end on a Network. It blocks only on channels, which is what
// lets testing/synctest move its clock.
type socket struct {
	network *Network
	local   netip.AddrPort
	inbox   chan flight
	closed  chan struct{}

	readDeadline, writeDeadline deadline

	// Guarded by the network's mutex.
	paths  map[netip.AddrPort]*Path
	uplink uplink
}

func newSocket(n *Network, local netip.AddrPort) *socket {
	return &socket{
		network: n,
		local:   local,
		inbox:   make(chan flight, inboxDatagrams),
		closed:  make(chan struct{}),
		paths:   map[netip.AddrPort]*Path{},
	}
}

func (s *socket) receive(f flight) {
	f.payload = bytes.Clone(f.payload)
	select {
	case s.inbox <- f:
	default:
	}
}

func (s *socket) ReadFrom(buffer []byte) (int, net.Addr, error) {
	for {
		at, moved := s.readDeadline.get()
		if err := s.check("read", at); err != nil {
			return 0, nil, err
		}
		var expired <-chan time.Time
		if !at.IsZero() {
			expired = time.After(time.Until(at))
		}
		select {
		case f := <-s.inbox:
			return copy(buffer, f.payload), net.UDPAddrFromAddrPort(f.from), nil
		case <-s.closed:
		case <-expired:
		case <-moved:
		}
	}
}

func (s *socket) WriteTo(payload []byte, addr net.Addr) (int, error) {
	at, _ := s.writeDeadline.get()
	if err := s.check("write", at); err != nil {
		return 0, err
	}
	to, err := destination(addr)
	if err != nil {
		return 0, err
	}
	if err := s.network.send(s, to, payload); err != nil {
		return 0, err
	}
	return len(payload), nil
}

// check fails as a real socket does once it is closed or past its deadline.
func (s *socket) check(op string, deadline time.Time) error {
	select {
	case <-s.closed:
		return opError(op, s.LocalAddr(), net.ErrClosed)
	default:
	}
	if !deadline.IsZero() && time.Until(deadline) <= 0 {
		return opError(op, s.LocalAddr(), os.ErrDeadlineExceeded)
	}
	return nil
}

func (s *socket) Close() error {
	if !s.network.release(s) {
		return opError("close", s.LocalAddr(), net.ErrClosed)
	}
	close(s.closed)
	return nil
}

func (s *socket) LocalAddr() net.Addr { return net.UDPAddrFromAddrPort(s.local) }

func (s *socket) SetDeadline(at time.Time) error {
	s.writeDeadline.set(at)
	return s.SetReadDeadline(at)
}

func (s *socket) SetReadDeadline(at time.Time) error {
	s.readDeadline.set(at)
	return s.check("set", time.Time{})
}

func (s *socket) SetWriteDeadline(at time.Time) error {
	s.writeDeadline.set(at)
	return s.check("set", time.Time{})
}

// deadline is a time that can move while a read waits for it.
type deadline struct {
	mu    sync.Mutex
	at    time.Time
	moved chan struct{}
}

func (d *deadline) get() (at time.Time, moved <-chan struct{}) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.moved == nil {
		d.moved = make(chan struct{})
	}
	return d.at, d.moved
}

func (d *deadline) set(at time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.at = at
	if d.moved != nil {
		close(d.moved)
		d.moved = nil
	}
}
