package transport

import (
	"context"
	"net"
	"net/netip"

	"github.com/isle-lan/isle-lan/bench/internal/load"
)

// rawEnd sends each payload once, as one datagram. It is the floor for bytes
// and delay, and loses messages as readily as states.
type rawEnd struct {
	*net.UDPConn
	other netip.AddrPort
}

func listenRaw(_ context.Context, _ int, to load.Receiver) (*Listener, error) {
	conn, err := ListenUDP()
	if err != nil {
		return nil, err
	}
	l := newListener(conn.LocalAddr(), func() { _ = conn.Close() })
	go func() {
		if _, other, err := conn.ReadFromUDPAddrPort(make([]byte, 1)); err == nil {
			end := rawEnd{conn, other}
			l.ready <- end
			end.read(to)
		}
	}()
	return l, nil
}

// dialRaw only makes its address known, so it needs a link without loss.
func dialRaw(_ context.Context, addr netip.AddrPort, to load.Receiver) (End, error) {
	conn, err := ListenUDP()
	if err != nil {
		return nil, err
	}
	end := rawEnd{conn, addr}
	if err := end.SendMessage([]byte{0}); err != nil {
		_ = conn.Close()
		return nil, err
	}
	go end.read(to)
	return end, nil
}

func (e rawEnd) SendState(payload []byte) error { return e.SendMessage(payload) }

func (e rawEnd) SendMessage(payload []byte) error {
	_, err := e.WriteToUDPAddrPort(payload, e.other)
	return err
}

func (e rawEnd) read(to load.Receiver) {
	buf := make([]byte, 2*load.StateSize)
	for n, err := e.Read(buf); err == nil; n, err = e.Read(buf) {
		deliver(buf[:n], to)
	}
}
