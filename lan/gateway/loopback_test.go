package gateway_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/lan/gateway"
	model "github.com/isle-lan/isle-lan/lan/internal/gamemodel"
	"github.com/isle-lan/isle-lan/protocol"
)

// onLoopback keeps a session on this machine, away from the usual ports.
func onLoopback(t testing.TB, cfg lan.Config, peers ...string) lan.Config {
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: loopback.IP})
	must(t, err)
	cfg.Conn, cfg.NoDiscovery, cfg.Peers = conn, true, peers
	return cfg
}

func join(t testing.TB, room string, cfg lan.Config) *lan.Session {
	s, err := lan.Join(t.Context(), room, cfg)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func serve(t testing.TB, cfg gateway.Config) (url string) {
	g, err := gateway.New(cfg)
	must(t, err)
	l, err := net.Listen("tcp4", "127.0.0.1:0")
	must(t, err)
	served := make(chan error, 1)
	go func() { served <- g.Serve(l) }()
	t.Cleanup(func() { must(t, g.Close()); must(t, <-served) })
	return "http://" + l.Addr().String()
}

func awaitBody(t *testing.T, url, want string) {
	t.Helper()
	var body []byte
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		response, err := http.Get(url)
		must(t, err)
		body, err = io.ReadAll(response.Body)
		response.Body.Close()
		if must(t, err); strings.Contains(string(body), want) {
			return
		}
	}
	t.Fatalf("%s gives %s, want %s", url, body, want)
}

func loopbackOnly(t *testing.T) []string {
	interfaces, err := net.Interfaces()
	must(t, err)
	i := slices.IndexFunc(interfaces, func(i net.Interface) bool { return i.Flags&net.FlagLoopback != 0 })
	return []string{interfaces[i].Name}
}

func TestRoomsOfOthersAreListedWhileTheyLast(t *testing.T) {
	for _, by := range []string{"discovery", "peer"} {
		t.Run(by, func(t *testing.T) {
			room := fmt.Sprint("den", rand.Uint32())
			cfg := lan.Config{Interfaces: loopbackOnly(t), MaxMembers: 7}
			view := lan.Config{Interfaces: cfg.Interfaces}
			if by == "peer" {
				cfg = onLoopback(t, cfg)
				view.NoDiscovery, view.Peers = true, []string{cfg.Conn.LocalAddr().String()}
			}
			url := serve(t, gateway.Config{LAN: view})
			member := join(t, room, cfg)
			awaitBody(t, url+"/rooms", `{"roomId":"`+room+`","players":1,"maxPlayers":7}`)
			awaitBody(t, url+"/room/"+room, `{"players":1,"maxPlayers":7,`)
			must(t, member.Close())
			awaitBody(t, url+"/room/"+room, `{"players":0,"maxPlayers":16,`)
		})
	}
}

func TestPeerBeyondLoopbackIsRefusedWhenOnlyLoopbackIsAllowed(t *testing.T) {
	if _, err := gateway.New(gateway.Config{LAN: lan.Config{Interfaces: loopbackOnly(t), Peers: []string{"10.0.0.1"}}}); err == nil {
		t.Error("accepted")
	}
}

// trip sends one STATE or message, and returns when the other end has it.
type trip func(state bool)

func directTrip(b *testing.B) trip {
	cfg := onLoopback(b, asGame)
	from := join(b, "direct", cfg)
	to := join(b, "direct", onLoopback(b, asGame, cfg.Conn.LocalAddr().String()))
	awaitEvent := func(s *lan.Session, kind lan.EventKind) {
		for e := (lan.Event{}); e.Kind != kind; {
			var err error
			e, err = s.Next(b.Context())
			must(b, err)
		}
	}
	awaitEvent(from, lan.Arrived)
	tail, emote := make([]byte, 17), model.New(model.Emote, model.ToOthers, 1)
	return func(state bool) {
		if state {
			must(b, from.SendState(protocol.State{Actor: ann.Actor}, tail))
			awaitEvent(to, lan.State)
		} else {
			must(b, from.Send(lan.ToAll, gameChannel, emote))
			awaitEvent(to, lan.Message)
		}
	}
}

func gatewayTrip(b *testing.B) trip {
	var peers []string
	awaitMessage := func(ws *websocket.Conn, kind model.Type) {
		for m := (model.Message{0}); m.Type() != kind; {
			var err error
			_, m, err = ws.Read(context.Background())
			must(b, err)
		}
	}
	connect := func() *websocket.Conn {
		own := onLoopback(b, asGame, peers...)
		peers = append(peers, own.Conn.LocalAddr().String())
		url := serve(b, gateway.Config{
			LAN: lan.Config{NoDiscovery: true},
			Join: func(ctx context.Context, room string, _ lan.Config) (*lan.Session, error) {
				return lan.Join(ctx, room, own)
			},
		})
		ws, _, err := websocket.Dial(b.Context(), url+"/room/den", nil) //nolint:bodyclose // Dial does
		must(b, err)
		b.Cleanup(func() { _ = ws.CloseNow() })
		awaitMessage(ws, model.HostAssign)
		return ws
	}
	from, to := connect(), connect()
	messages := map[bool]model.Message{false: model.New(model.Emote, model.ToOthers, 1)}
	var x float32
	return func(state bool) {
		x++ // the states of a player who stands still are thinned out
		messages[true] = model.NewState(ann, x)
		must(b, from.Write(context.Background(), websocket.MessageBinary, messages[state]))
		awaitMessage(to, messages[state].Type())
	}
}

// BenchmarkOneWay takes both routes in turn on real sockets. It pauses before
// each trip, so that every goroutine on the way has to wake, as in a game.
func BenchmarkOneWay(b *testing.B) {
	for _, name := range []string{"state", "message"} {
		b.Run(name, func(b *testing.B) {
			trips, times := []trip{directTrip(b), gatewayTrip(b)}, make([][]time.Duration, 2)
			for b.Loop() {
				for i, trip := range trips {
					time.Sleep(2 * time.Millisecond)
					start := time.Now()
					trip(name == "state")
					times[i] = append(times[i], time.Since(start))
				}
			}
			direct, gateways := medianMicroseconds(times[0]), medianMicroseconds(times[1])
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(direct, "direct-µs")
			b.ReportMetric(gateways, "gateways-µs")
			b.ReportMetric(gateways-direct, "added-µs")
			b.ReportMetric(gateways/direct, "ratio")
		})
	}
}

func medianMicroseconds(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2]) / float64(time.Microsecond)
}
