package transport

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/isle-lan/isle-lan/bench/internal/load"
)

// quicEnd sends states as datagrams, and messages on one stream.
type quicEnd struct {
	conn   *quic.Conn
	stream *quic.SendStream
	socket *net.UDPConn
}

// The windows take a large message whole, and the handshake does not give up early.
var quicConfig = &quic.Config{
	EnableDatagrams:                true,
	InitialStreamReceiveWindow:     4 * load.LargeSize,
	InitialConnectionReceiveWindow: 4 * load.LargeSize,
	HandshakeIdleTimeout:           time.Minute,
}

// quicTLS serves both ends. Ed25519 and plain X25519 keep each flight of the
// handshake to one packet, which is the best case under loss.
var quicTLS = sync.OnceValues(func() (*tls.Config, error) {
	const name = "bench"
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{DNSNames: []string{name}, NotAfter: time.Now().AddDate(1, 0, 0)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AddCert(certificate)
	return &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}, RootCAs: roots,
		ServerName: name, NextProtos: []string{name}, CurvePreferences: []tls.CurveID{tls.X25519},
	}, nil
})

func openQUIC() (*net.UDPConn, *tls.Config, error) {
	keys, err := quicTLS()
	if err != nil {
		return nil, nil, err
	}
	socket, err := ListenUDP()
	return socket, keys, err
}

func listenQUIC(_ context.Context, _ int, to load.Receiver) (*Listener, error) {
	socket, keys, err := openQUIC()
	if err != nil {
		return nil, err
	}
	server, err := quic.Listen(socket, keys, quicConfig)
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	l := newListener(socket.LocalAddr(), func() { _, _ = server.Close(), socket.Close() })
	go func() {
		if conn, err := server.Accept(context.Background()); err == nil {
			if end, err := newQUICEnd(conn, socket, to); err == nil {
				l.ready <- end
			}
		}
	}()
	return l, nil
}

func dialQUIC(ctx context.Context, addr netip.AddrPort, to load.Receiver) (End, error) {
	socket, keys, err := openQUIC()
	if err != nil {
		return nil, err
	}
	conn, err := quic.Dial(ctx, socket, net.UDPAddrFromAddrPort(addr), keys, quicConfig)
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return newQUICEnd(conn, socket, to)
}

func newQUICEnd(conn *quic.Conn, socket *net.UDPConn, to load.Receiver) (End, error) {
	stream, err := conn.OpenUniStream()
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	go func() {
		if incoming, err := conn.AcceptUniStream(conn.Context()); err == nil {
			readStream(incoming, to)
		}
	}()
	go func() {
		for {
			payload, err := conn.ReceiveDatagram(conn.Context())
			if err != nil {
				return
			}
			to.State(payload)
		}
	}()
	return quicEnd{conn, stream, socket}, nil
}

func (e quicEnd) SendState(payload []byte) error { return e.conn.SendDatagram(payload) }

func (e quicEnd) SendMessage(payload []byte) error {
	_, err := e.stream.Write(payload)
	return err
}

func (e quicEnd) Close() error { return errors.Join(e.conn.CloseWithError(0, ""), e.socket.Close()) }
