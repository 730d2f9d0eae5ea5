package transport

import (
	"context"
	"net"
	"net/http"
	"net/netip"

	"github.com/coder/websocket"

	"github.com/isle-lan/isle-lan/bench/internal/load"
)

// webSocketEnd sends each payload as a binary message, straight to the other
// end. Go switches Nagle's algorithm off, and the library compression.
type webSocketEnd struct{ conn *websocket.Conn }

func listenWebSocket(ctx context.Context, _ int, to load.Receiver) (*Listener, error) {
	socket, err := new(net.ListenConfig).Listen(ctx, "tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	alive, stop := context.WithCancel(context.Background())
	var server http.Server
	l := newListener(socket.Addr(), func() { stop(); _, _ = server.Close(), socket.Close() })
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if conn, err := websocket.Accept(w, r, nil); err == nil {
			end := newWebSocketEnd(conn, to)
			context.AfterFunc(alive, func() { _ = end.Close() })
			l.ready <- end
		}
	})
	go func() { _ = server.Serve(socket) }() // it ends with Close
	return l, nil
}

// direct ignores any proxy in the environment.
var direct = &http.Client{Transport: &http.Transport{}}

func dialWebSocket(ctx context.Context, addr netip.AddrPort, to load.Receiver) (End, error) {
	conn, _, err := websocket.Dial(ctx, "ws://"+addr.String(), &websocket.DialOptions{HTTPClient: direct}) //nolint:bodyclose // the conn owns it
	if err != nil {
		return nil, err
	}
	return newWebSocketEnd(conn, to), nil
}

func newWebSocketEnd(conn *websocket.Conn, to load.Receiver) webSocketEnd {
	conn.SetReadLimit(load.LargeSize)
	go func() {
		for {
			_, message, err := conn.Reader(context.Background())
			if err != nil {
				return
			}
			readStream(message, to)
		}
	}()
	return webSocketEnd{conn}
}

func (e webSocketEnd) SendState(payload []byte) error { return e.SendMessage(payload) }

func (e webSocketEnd) SendMessage(payload []byte) error {
	return e.conn.Write(context.Background(), websocket.MessageBinary, payload)
}

func (e webSocketEnd) Close() error { return e.conn.CloseNow() }
