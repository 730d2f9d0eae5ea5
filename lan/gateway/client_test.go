package gateway_test

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"

	model "github.com/isle-lan/isle-lan/lan/internal/gamemodel"
	"github.com/isle-lan/isle-lan/protocol"
)

// client stands in for the game. It reads only while there is room in its inbox.
type client struct {
	t     *testing.T
	ws    *websocket.Conn
	raw   net.Conn
	inbox chan model.Message
	pongs atomic.Int32
	ended atomic.Bool
	id    protocol.MemberID
	host  protocol.MemberID
}

const roomyInbox = 4096

// open connects with the native game's headers.
func (s *site) open(path string, inbox int) (*client, error) {
	c := &client{t: s.t, inbox: make(chan model.Message, inbox)}
	transport := &http.Transport{DialContext: func(ctx context.Context, _, _ string) (conn net.Conn, err error) {
		c.raw, err = s.dial(ctx, "", "")
		return c.raw, err
	}, DisableKeepAlives: true}
	var err error
	c.ws, _, err = websocket.Dial(s.t.Context(), "ws://127.0.0.1"+path, &websocket.DialOptions{ //nolint:bodyclose // Dial does
		HTTPClient: &http.Client{Transport: transport}, HTTPHeader: http.Header{"Origin": {"http://127.0.0.1"}},
		OnPongReceived: func(context.Context, []byte) { c.pongs.Add(1) },
	})
	if err != nil {
		return nil, err
	}
	c.ws.SetReadLimit(-1)
	go c.read()
	return c, nil
}

func (c *client) read() {
	defer c.ended.Store(true)
	defer func() { _ = c.ws.CloseNow() }()
	for {
		_, m, err := c.ws.Read(c.t.Context())
		if err != nil {
			return
		}
		select {
		case c.inbox <- m:
		case <-c.t.Context().Done():
			return
		}
	}
}

// game connects to the room "den" and takes the greeting.
func (s *site) game() *client { return s.gameAt("/room/den", roomyInbox) }

func (s *site) gameAt(path string, inbox int) *client {
	s.t.Helper()
	c, err := s.open(path, inbox)
	must(s.t, err)
	c.id, c.host = c.next(model.AssignID).Assigned(), c.next(model.HostAssign).Assigned()
	return c
}

func (c *client) send(messages ...model.Message) {
	c.t.Helper()
	for _, m := range messages {
		must(c.t, c.ws.Write(c.t.Context(), websocket.MessageBinary, m))
	}
}

// ping does not wait for the pong, so it works while the client is not reading.
func (c *client) ping() {
	c.t.Helper()
	_, err := c.raw.Write([]byte{0x89, 0x80, 0, 0, 0, 0})
	must(c.t, err)
}

// hangUp sends no Close frame, like the native game.
func (c *client) hangUp() { _ = c.raw.Close() }

func (c *client) next(want model.Type) model.Message {
	c.t.Helper()
	select {
	case m := <-c.inbox:
		if m.Type() != want {
			c.t.Fatalf("got % .40x, want type %d", m, want)
		}
		return m
	case <-time.After(time.Minute):
		c.t.Fatalf("no message of type %d", want)
		return nil
	}
}

// drain returns what arrives until there is a second of silence.
func (c *client) drain() (got []model.Message) {
	for {
		select {
		case m := <-c.inbox:
			got = append(got, m)
		case <-time.After(time.Second):
			return got
		}
	}
}

// expect checks every byte of all that arrives.
func (c *client) expect(want ...model.Message) {
	c.t.Helper()
	if got := c.drain(); !slices.EqualFunc(got, want, slices.Equal) {
		c.t.Errorf("game %x got\n% .80x, want\n% .80x", c.id, got, want)
	}
	if c.ended.Load() {
		c.t.Errorf("game %x has lost its socket", c.id)
	}
}

func leaveOf(id protocol.MemberID) model.Message { return model.New(model.Leave, 0).From(id) }

func hostIs(id protocol.MemberID) model.Message {
	return binary.LittleEndian.AppendUint32(model.New(model.HostAssign, 0), uint32(id))
}

type answer struct {
	status int
	header http.Header
	body   string
}

// ask sends a request line and headers as they are, with a Host unless they have one.
func (s *site) ask(line, body string, headers ...string) answer {
	s.t.Helper()
	if !slices.ContainsFunc(headers, func(h string) bool { return strings.HasPrefix(h, "Host:") }) {
		headers = append(headers, "Host: 127.0.0.1:8787")
	}
	conn, err := s.dial(s.t.Context(), "", "")
	must(s.t, err)
	defer conn.Close()
	go fmt.Fprintf(conn, "%s HTTP/1.1\r\n%s\r\nContent-Length: %d\r\n\r\n%s", line, strings.Join(headers, "\r\n"), len(body), body)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	must(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(s.t, err)
	return answer{response.StatusCode, response.Header, string(text)}
}

func upgrade(headers ...string) []string {
	return append(headers, "Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13", "Sec-WebSocket-Key: MDEyMzQ1Njc4OWFiY2RlZg==")
}
