//go:build !linux

package lan

import (
	"net"
	"net/netip"
	"time"
)

// writeWait bounds the wait for buffer space, which holds up every link.
const writeWait = 20 * time.Millisecond

// udpWriter sends each datagram as it comes.
type udpWriter struct {
	conn  *net.UDPConn
	timed bool // the deadline is set for this burst
}

func newUDPWriter(conn *net.UDPConn) writer { return &udpWriter{conn: conn} }

func (w *udpWriter) write(to netip.AddrPort, datagram []byte) (failed int) {
	if !w.timed {
		w.timed = w.conn.SetWriteDeadline(time.Now().Add(writeWait)) == nil
	}
	if _, err := w.conn.WriteToUDPAddrPort(datagram, to); err != nil {
		return 1
	}
	return 0
}

func (w *udpWriter) flush() (failed int) {
	w.timed = false
	return 0
}
