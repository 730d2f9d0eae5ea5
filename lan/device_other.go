//go:build !linux

package lan

import "net"

func ownDevice(conn *net.UDPConn) device { return &udpDevice{conn: conn} }
