package lan

import (
	"fmt"
	"net"
	"net/netip"
	"sync/atomic"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

const (
	// socketBuffer takes a large message's burst. The system may grant less.
	socketBuffer = 2 << 20
	// readSize is one too many, so that an oversized datagram does not look whole.
	readSize = wire.MaxDatagram + 1
)

// socket is the session's one UDP socket.
type socket struct {
	conn   net.PacketConn
	port   uint16
	local  bool // nothing may leave the machine
	writer writer
	errors atomic.Uint64
}

// writer sends datagrams, at the latest on flush, and returns how many failed.
type writer interface {
	write(to netip.AddrPort, datagram []byte) (failed int)
	flush() (failed int)
}

func openSocket(cfg *Config, local bool) (*socket, error) {
	s := &socket{conn: cfg.Conn, local: local}
	if s.conn == nil {
		udp, err := listen(cfg.Port, local)
		if err != nil {
			return nil, err
		}
		_, _ = udp.SetReadBuffer(socketBuffer), udp.SetWriteBuffer(socketBuffer) // the defaults work too
		s.conn = udp
	}
	addr, ok := s.conn.LocalAddr().(*net.UDPAddr)
	if !ok {
		return nil, fmt.Errorf("the config's Conn has addresses of type %T: use *net.UDPAddr", s.conn.LocalAddr())
	}
	s.port = uint16(addr.Port)
	if udp, ok := s.conn.(*net.UDPConn); ok {
		s.writer = newUDPWriter(udp)
	} else {
		s.writer = &connWriter{conn: s.conn, addrs: addrCache{}}
	}
	return s, nil
}

func listen(port uint16, local bool) (*net.UDPConn, error) {
	var ip net.IP
	if local {
		ip = net.IPv4(127, 0, 0, 1)
	}
	for usual := protocol.FirstPort; port == 0 && usual <= protocol.LastPort; usual++ {
		if conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: ip, Port: usual}); err == nil {
			return conn, nil
		}
	}
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: ip, Port: int(port)})
	if err != nil {
		return nil, fmt.Errorf("cannot use UDP port %d (%w): use a free port from 1024 to 65535, or leave it unset", port, rootCause(err))
	}
	return conn, nil
}

func rootCause(err error) error {
	for {
		wrapper, ok := err.(interface{ Unwrap() error })
		if !ok || wrapper.Unwrap() == nil {
			return err
		}
		err = wrapper.Unwrap()
	}
}

func onlyLoopback(interfaces []string) bool {
	for _, name := range interfaces {
		if iface, err := net.InterfaceByName(name); err != nil || iface.Flags&net.FlagLoopback == 0 {
			return false
		}
	}
	return len(interfaces) > 0
}

// deliverFunc takes a datagram that is valid only during the call.
type deliverFunc func(from netip.AddrPort, datagram []byte)

// reader returns a function that waits for datagrams and delivers one or more.
func (s *socket) reader(deliver deliverFunc) (read func() error) {
	if udp, ok := s.conn.(*net.UDPConn); ok {
		return newUDPReader(udp, deliver)
	}
	return newConnReader(s.conn, deliver)
}

func newConnReader(conn net.PacketConn, deliver deliverFunc) (read func() error) {
	buf := make([]byte, readSize)
	return func() error {
		n, from, err := conn.ReadFrom(buf)
		if udpAddr, ok := from.(*net.UDPAddr); ok && err == nil {
			deliver(unmap(udpAddr.AddrPort()), buf[:n])
		}
		return err
	}
}

func unmap(addr netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(addr.Addr().Unmap(), addr.Port())
}

func (s *socket) send(to netip.AddrPort, datagram []byte) {
	if ip := to.Addr(); !s.local || ip.IsLoopback() && ip.Is4() {
		s.count(s.writer.write(to, datagram))
	}
}

func (s *socket) flush() { s.count(s.writer.flush()) }

func (s *socket) count(failed int) {
	if failed > 0 {
		s.errors.Add(uint64(failed))
	}
}

// addrCache spares an allocation for each datagram.
type addrCache map[netip.AddrPort]*net.UDPAddr

func (c addrCache) get(to netip.AddrPort) *net.UDPAddr {
	const limit = 1024
	addr := c[to]
	if addr == nil {
		if len(c) == limit {
			clear(c)
		}
		addr = net.UDPAddrFromAddrPort(to)
		c[to] = addr
	}
	return addr
}

// connWriter writes to the caller's own conn.
type connWriter struct {
	conn  net.PacketConn
	addrs addrCache
}

func (w *connWriter) write(to netip.AddrPort, datagram []byte) (failed int) {
	if _, err := w.conn.WriteTo(datagram, w.addrs.get(to)); err != nil {
		return 1
	}
	return 0
}

func (*connWriter) flush() (failed int) { return 0 }
