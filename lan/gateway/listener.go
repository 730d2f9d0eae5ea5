package gateway

import (
	"io"
	"net"
	"sync"
	"time"
)

const (
	maxConnections = 128
	maxRefusals    = 32
	refusalTime    = time.Second
	// sendBuffer is small, because a STATE that the system holds cannot give way to a newer one.
	sendBuffer = 16 << 10
)

// slots counts the open connections of all of a gateway's listeners.
type slots struct{ served, refused chan struct{} }

func newSlots() slots {
	return slots{make(chan struct{}, maxConnections), make(chan struct{}, maxRefusals)}
}

// cappedListener refuses what is over the cap at once, where leaving it in the
// backlog would keep a game waiting for 15 s.
type cappedListener struct {
	net.Listener
	slots slots
}

func (l cappedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		select {
		case l.slots.served <- struct{}{}:
			if tcp, ok := conn.(*net.TCPConn); ok {
				_ = tcp.SetWriteBuffer(sendBuffer) // the default only holds more
			}
			return countedConn{conn, sync.OnceFunc(func() { <-l.slots.served })}, nil
		default:
			l.refuse(conn)
		}
	}
}

func (l cappedListener) refuse(conn net.Conn) {
	select {
	case l.slots.refused <- struct{}{}:
	default:
		_ = conn.Close()
		return
	}
	go func() {
		defer func() { <-l.slots.refused }()
		defer conn.Close()
		// Closing over an unread request would reset the connection, answer and all.
		_ = conn.SetDeadline(time.Now().Add(refusalTime))
		_, _ = io.WriteString(conn, "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nContent-Length: 20\r\n\r\nToo many connections")
		_, _ = io.CopyN(io.Discard, conn, maxHeaderBytes)
	}()
}

type countedConn struct {
	net.Conn
	release func()
}

func (c countedConn) Close() error {
	defer c.release()
	return c.Conn.Close()
}
