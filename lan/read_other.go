//go:build !linux

package lan

import "net"

func newUDPReader(conn *net.UDPConn, deliver deliverFunc) (read func() error) {
	buf := make([]byte, readSize)
	return func() error {
		n, from, err := conn.ReadFromUDPAddrPort(buf)
		if err == nil {
			deliver(unmap(from), buf[:n])
		}
		return err
	}
}
