package main

import (
	"net"
	"sync"
	"sync/atomic"

	"github.com/isle-lan/isle-lan/bench/netsim"
)

// network says which sockets are on the far side of a split.
type network struct {
	apart sync.Map // of ports
}

func (n *network) separates(a, b int) bool {
	_, aApart := n.apart.Load(a)
	_, bApart := n.apart.Load(b)
	return aApart != bApart
}

// tap sees each datagram that a member reads. It may not keep the bytes.
type tap func(datagram []byte, fromPort int)

// socket is a member's loopback socket, which loses datagrams and obeys splits.
type socket struct {
	net.PacketConn
	network *network
	dead    atomic.Bool
	tap     atomic.Pointer[tap]
}

func listenOnLoopback() (*net.UDPConn, error) {
	return net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
}

func portOf(addr net.Addr) int { return addr.(*net.UDPAddr).Port }

func (n *network) listen(loss float64, seed uint64) (*socket, error) {
	conn, err := listenOnLoopback()
	if err != nil {
		return nil, err
	}
	return &socket{PacketConn: netsim.Wrap(conn, netsim.Impairment{Loss: loss}, seed), network: n}, nil
}

func (s *socket) port() int { return portOf(s.LocalAddr()) }

func (s *socket) WriteTo(datagram []byte, to net.Addr) (int, error) {
	if s.dead.Load() || s.network.separates(s.port(), portOf(to)) {
		return len(datagram), nil
	}
	return s.PacketConn.WriteTo(datagram, to)
}

func (s *socket) ReadFrom(buf []byte) (int, net.Addr, error) {
	n, from, err := s.PacketConn.ReadFrom(buf)
	if see := s.tap.Load(); err == nil && see != nil {
		(*see)(buf[:n], portOf(from))
	}
	return n, from, err
}

func (s *socket) watch(see tap) { s.tap.Store(&see) }
