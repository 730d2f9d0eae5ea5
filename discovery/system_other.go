//go:build !linux

package discovery

import (
	"net"
	"net/netip"
)

// listenAddrs is the wildcard, which hears both the group and broadcasts.
func listenAddrs(p path) []netip.Addr { return []netip.Addr{p.medium.wildcard()} }

// listenShared names the group, for which package net binds the wildcard with
// this system's options for sharing a port.
func listenShared(addr netip.AddrPort) (*net.UDPConn, error) {
	network, group := "udp4", group4
	if addr.Addr().Is6() {
		network, group = "udp6", group6
	}
	return net.ListenUDP(network, net.UDPAddrFromAddrPort(netip.AddrPortFrom(group, addr.Port())))
}

// sendControls sends one copy, from the source that the system picks.
func sendControls(*link, netip.Addr) [][]byte { return [][]byte{nil} }

// watchInterfaces leaves the engine to poll.
func watchInterfaces() (changes <-chan struct{}, stop func()) { return nil, func() {} }
