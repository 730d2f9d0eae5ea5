package gateway

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/isle-lan/isle-lan/protocol"
)

const (
	// maxUnsent is beyond what writers that wait can queue. Only unread pongs reach it.
	maxUnsent = 4 * protocol.MaxMessageBytes
	flushTime = 100 * time.Millisecond
	// A game on another device can vanish without closing its connection.
	pingInterval = 5 * time.Second
	pongTime     = 10 * time.Second
	// endTime lets a game that has ended be read before it is pinged. A ping would
	// reset its connection, and so discard what the system had yet to hand over.
	endTime = 100 * time.Millisecond
)

// socket is a game's WebSocket.
type socket struct {
	ws  *websocket.Conn
	out *outlet
	in  bytes.Buffer
}

func acceptSocket(w http.ResponseWriter, r *http.Request) (*socket, error) {
	out := &outlet{}
	out.idle.L = &out.mu
	ws, err := websocket.Accept(hijacker{w, out}, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // the guard has checked
	if err != nil {
		return nil, err
	}
	ws.SetReadLimit(-1) // its limit would hang up
	return &socket{ws: ws, out: out}, nil
}

// read returns the next binary message, which is valid until the next call. One
// that is over the limit is cut to one byte more than that.
func (s *socket) read() ([]byte, error) {
	for {
		kind, r, err := s.ws.Reader(context.Background())
		if err != nil {
			return nil, err
		}
		s.in.Reset()
		n, err := s.in.ReadFrom(io.LimitReader(r, protocol.MaxMessageBytes+1))
		if err == nil && n > protocol.MaxMessageBytes {
			_, err = io.Copy(io.Discard, r)
		}
		if err != nil || kind == websocket.MessageBinary {
			return s.in.Bytes(), err
		}
	}
}

// write never waits. Follow it with wait.
func (s *socket) write(message []byte) {
	if s.ws.Write(context.Background(), websocket.MessageBinary, message) != nil {
		s.close()
	}
}

// wait returns once the system has taken all that was written, or the socket is closed.
func (s *socket) wait() { s.out.wait() }

// idle reports whether wait would return at once.
func (s *socket) idle() bool {
	s.out.mu.Lock()
	defer s.out.mu.Unlock()
	return !s.out.flushing
}

func (s *socket) close() { _ = s.ws.CloseNow() } // it may be closed already

// awaitRead returns once read has come to the end of what the game has sent so
// far: to the end of the connection, or to a pong, which travels behind it all.
func (s *socket) awaitRead(ctx context.Context) {
	if sleep(ctx, endTime) {
		_ = s.ws.Ping(ctx) // without a pong there is nothing more to wait for either
	}
}

// watch hangs up on a game on another device that has stopped answering, so
// that it does not stay host. A game on this machine may be paused for any time.
func (s *socket) watch(ctx context.Context) {
	if !fromAnotherDevice(s.out) {
		return
	}
	for sleep(ctx, pingInterval) {
		pong, cancel := context.WithTimeout(ctx, pongTime)
		if s.ws.Ping(pong) != nil {
			s.close()
		}
		cancel()
	}
}

// fromAnotherDevice allows for a game here that connects to this machine's LAN address.
func fromAnotherDevice(conn net.Conn) bool {
	remote, _ := conn.RemoteAddr().(*net.TCPAddr)
	local, _ := conn.LocalAddr().(*net.TCPAddr)
	return remote != nil && !remote.IP.IsLoopback() && (local == nil || !local.IP.Equal(remote.IP))
}

// outlet is a connection whose writes never wait. The WebSocket library hangs up
// if a pong waits for 5 s, as one would behind a message that the game is not reading.
type outlet struct {
	net.Conn
	mu       sync.Mutex
	idle     sync.Cond
	unsent   []byte
	flushing bool
}

func (o *outlet) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.unsent) > maxUnsent {
		return 0, errors.New("the game pings without reading")
	}
	o.unsent = append(o.unsent, p...)
	if !o.flushing {
		o.flushing = true
		go o.flush()
	}
	return len(p), nil
}

// flush leaves a failure to the reader, which first takes the game's last messages.
func (o *outlet) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.unsent) > 0 {
		batch := o.unsent
		o.unsent = nil
		o.mu.Unlock()
		_, _ = o.Conn.Write(batch)
		o.mu.Lock()
	}
	o.flushing = false
	o.idle.Broadcast()
}

func (o *outlet) wait() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.flushing {
		o.idle.Wait()
	}
}

// Close gives the answer to a Close frame a moment to go out.
func (o *outlet) Close() error {
	_ = o.SetWriteDeadline(time.Now().Add(flushTime)) // it fails only once writes do
	o.wait()
	return o.Conn.Close()
}

// hijacker puts an outlet under the WebSocket.
type hijacker struct {
	http.ResponseWriter
	out *outlet
}

func (h hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, rw, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	h.out.Conn = conn
	rw.Writer.Reset(h.out)
	return h.out, rw, nil
}
