package transport

import (
	"context"
	"math/rand/v2"
	"net"
	"net/netip"
	"sync"

	"github.com/xtaci/kcp-go/v5"

	"github.com/isle-lan/isle-lan/bench/internal/load"
)

// kcpEnd carries states in the reliable stream too, which repairs them.
type kcpEnd struct {
	*kcp.UDPSession
	writing sync.Mutex // a large payload is written in pieces
}

// kcpTransport has the given number of data shards, and as many of parity.
func kcpTransport(name Name, shards int) Transport {
	return Transport{
		Name: name,
		Listen: func(ctx context.Context, _ int, to load.Receiver) (*Listener, error) {
			return listenKCP(ctx, shards, to)
		},
		Dial: func(ctx context.Context, addr netip.AddrPort, to load.Receiver) (End, error) {
			return dialKCP(ctx, shards, addr, to)
		},
	}
}

func newKCPEnd(session *kcp.UDPSession) *kcpEnd {
	const noDelay, intervalMillis, resendAfterSkips, noCongestionControl, window = 1, 10, 2, 1, 1024
	session.SetNoDelay(noDelay, intervalMillis, resendAfterSkips, noCongestionControl)
	session.SetACKNoDelay(true)
	session.SetWriteDelay(false)
	session.SetWindowSize(window, window)
	return &kcpEnd{UDPSession: session}
}

// KCP has no handshake, so a link starts with one byte there and back.
func listenKCP(_ context.Context, shards int, to load.Receiver) (*Listener, error) {
	conn, err := ListenUDP()
	if err != nil {
		return nil, err
	}
	server, err := kcp.ServeConn(nil, shards, shards, conn)
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	alive, stop := context.WithCancel(context.Background())
	l := newListener(conn.LocalAddr(), func() { stop(); _, _ = server.Close(), conn.Close() })
	go func() {
		session, err := server.AcceptKCP()
		if err != nil {
			return
		}
		end, greeting := newKCPEnd(session), make([]byte, 1)
		context.AfterFunc(alive, func() { _ = end.Close() })
		if _, err := end.Read(greeting); err == nil && end.SendMessage(greeting) == nil {
			l.ready <- end
			readStream(end, to)
		}
	}()
	return l, nil
}

func dialKCP(ctx context.Context, shards int, addr netip.AddrPort, to load.Receiver) (End, error) {
	conn, err := ListenUDP()
	if err != nil {
		return nil, err
	}
	session, err := kcp.NewConn4(rand.Uint32(), net.UDPAddrFromAddrPort(addr), nil, shards, shards, true, conn)
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	end, greeting := newKCPEnd(session), make([]byte, 1)
	defer context.AfterFunc(ctx, func() { _ = end.Close() })()
	if err = end.SendMessage(greeting); err == nil {
		_, err = end.Read(greeting)
	}
	if err != nil {
		_ = end.Close()
		return nil, err
	}
	go readStream(end, to)
	return end, nil
}

func (e *kcpEnd) SendState(payload []byte) error { return e.SendMessage(payload) }

func (e *kcpEnd) SendMessage(payload []byte) error {
	e.writing.Lock()
	defer e.writing.Unlock()
	_, err := e.Write(payload)
	return err
}
