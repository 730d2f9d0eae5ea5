package gateway_test

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/lan/gateway"
	"github.com/isle-lan/isle-lan/protocol"
)

const gameChannel lan.Channel = 240

// home is a LAN in memory, for virtual time.
type home struct {
	t        *testing.T
	network  *netsim.Network
	machines int
}

// inHome runs test in virtual time, on a clean LAN of three machines.
func inHome(t *testing.T, test func(t *testing.T, h *home)) {
	synctest.Test(t, func(t *testing.T) {
		test(t, &home{t, netsim.NewNetwork(netsim.Impairment{Delay: time.Millisecond}, 1), 3})
	})
}

func address(machine int) netip.Addr { return netip.AddrFrom4([4]byte{10, 0, 0, byte(machine + 1)}) }

// config gives cfg the machine's first free port, and every machine as a peer.
func (h *home) config(machine int, cfg lan.Config) lan.Config {
	cfg.NoDiscovery, cfg.Peers = true, nil
	for port := uint16(protocol.FirstPort); cfg.Conn == nil && port <= protocol.LastPort; port++ {
		cfg.Conn, _ = h.network.Listen(netip.AddrPortFrom(address(machine), port))
	}
	if cfg.Conn == nil {
		panic("no free port: the session would open a real socket")
	}
	for other := range h.machines {
		if peer := netip.AddrPortFrom(address(other), protocol.FirstPort).String(); peer != cfg.Conn.LocalAddr().String() {
			cfg.Peers = append(cfg.Peers, peer)
		}
	}
	return cfg
}

// member joins the room "den" without a gateway.
func (h *home) member(machine int, cfg lan.Config) *lan.Session {
	h.t.Helper()
	s, err := lan.Join(h.t.Context(), "den", h.config(machine, cfg))
	must(h.t, err)
	h.t.Cleanup(func() { _ = s.Close() })
	return s
}

func (h *home) cut(a, b int) {
	h.network.Cut(address(a), address(b))
	h.network.Cut(address(b), address(a))
}

// site is a gateway that is reached through pipes.
type site struct {
	*gateway.Gateway
	t     *testing.T
	pipes chan net.Conn
	done  chan struct{}
	stop  func()
	// remote and local are the addresses of the next pipes, if they should have any.
	remote, local net.Addr
	dead          atomic.Bool // its sessions' datagrams go nowhere

	mu     sync.Mutex
	events []gateway.Event
}

func (h *home) gateway(machine int) *site { return h.gatewayWith(machine, gateway.Config{}) }

func (h *home) gatewayWith(machine int, cfg gateway.Config) *site {
	s := &site{t: h.t, pipes: make(chan net.Conn), done: make(chan struct{})}
	s.stop = sync.OnceFunc(func() { close(s.done) })
	cfg.LAN.NoDiscovery = true
	if cfg.Join == nil {
		cfg.Join = func(ctx context.Context, room string, cfg lan.Config) (*lan.Session, error) {
			cfg = h.config(machine, cfg)
			cfg.Conn = mortalConn{cfg.Conn, &s.dead}
			return lan.Join(ctx, room, cfg)
		}
	}
	cfg.Notify = func(e gateway.Event) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.events = append(s.events, e)
	}
	var err error
	s.Gateway, err = gateway.New(cfg)
	must(h.t, err)
	served := make(chan error, 1)
	go func() { served <- s.Serve(pipeListener{s}) }()
	h.t.Cleanup(func() { must(h.t, s.Close()); must(h.t, <-served) })
	return s
}

func (s *site) reported(kind gateway.EventKind) []gateway.Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.events), func(e gateway.Event) bool { return e.Kind != kind })
}

func (s *site) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case s.pipes <- addressedConn{far, s.local, s.remote}:
		return near, nil
	case <-s.done:
		return nil, net.ErrClosed
	}
}

type pipeListener struct{ *site }

func (l pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.pipes:
		return conn, nil
	case <-l.done:
		return nil, net.ErrClosed
	}
}

func (l pipeListener) Close() error { l.stop(); return nil }
func (pipeListener) Addr() net.Addr { return loopback }

var loopback = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 8787}

type addressedConn struct {
	net.Conn
	local, remote net.Addr
}

func orLoopback(addr net.Addr) net.Addr {
	if addr == nil {
		return loopback
	}
	return addr
}

func (c addressedConn) LocalAddr() net.Addr  { return orLoopback(c.local) }
func (c addressedConn) RemoteAddr() net.Addr { return orLoopback(c.remote) }

type mortalConn struct {
	net.PacketConn
	dead *atomic.Bool
}

func (c mortalConn) WriteTo(p []byte, to net.Addr) (int, error) {
	if c.dead.Load() {
		return len(p), nil
	}
	return c.PacketConn.WriteTo(p, to)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
