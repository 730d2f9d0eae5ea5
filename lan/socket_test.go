package lan_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

func TestMembersMeetByNameOverMDNS(t *testing.T) {
	room := fmt.Sprint("meet ", os.Getpid())
	first := join(t, room, lan.Config{Interfaces: loopback(t)})
	second := join(t, strings.ToUpper(room), lan.Config{Interfaces: loopback(t)})
	must(t, second.SendState(walking, nil))
	if e := await(t, first, lan.State); e.Member != second.ID() || first.Port() == second.Port() {
		t.Errorf("a state from %d; ports %d and %d", e.Member, first.Port(), second.Port())
	}
}

func TestABadConfigNamesItsCause(t *testing.T) {
	taken := join(t, "den", onLoopback(t)).Port()
	for want, cfg := range map[string]lan.Config{
		"use 2 to 64":                  {MaxMembers: 65},
		"up to 19 bytes":               {Player: protocol.Player{Name: strings.Repeat("x", 20)}},
		"actor 6 is not playable":      {Player: protocol.Player{Actor: 6}},
		"nonesuch":                     {Interfaces: []string{"nonesuch"}, Conn: onLoopback(t).Conn},
		"bad port: use 1 to 65535":     {Peers: []string{"127.0.0.1:70000"}},
		"names no machine":             {Peers: []string{"10.0.0.256"}},
		"use HOST or HOST:PORT":        {Peers: []string{"http://127.0.0.1"}},
		"loopback interface's reach":   {Peers: []string{"10.0.0.1"}},
		fmt.Sprint("UDP port ", taken): {Port: taken},
	} {
		if cfg.Interfaces == nil {
			cfg.Interfaces = loopback(t)
		}
		if _, err := lan.Join(t.Context(), "den", cfg); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want one line with %q", err, want)
		}
	}
}

func TestLoopbackAloneAdmitsOnlyThePeersThatItsSocketReaches(t *testing.T) {
	for peer, want := range map[string]bool{
		"127.0.0.1": true, "127.0.0.2:7": true, "LocalHost": true, "::ffff:127.0.0.1": true,
		"::1": false, "[::1]:7": false, "10.0.0.1": false, "den.local": false,
	} {
		cfg := lan.Config{Peers: []string{peer}}
		_, err := cfg.ParsePeers()
		must(t, err)
		cfg.Interfaces = loopback(t)
		if _, err := cfg.ParsePeers(); (err == nil) != want {
			t.Errorf("%s gives %v", peer, err)
		}
	}
}

func TestPeersResolveToTheUsualPortsUnlessOneIsGiven(t *testing.T) {
	for text, want := range map[string]string{
		"10.0.0.1":           "10 from 10.0.0.1:19970",
		"10.0.0.1:7":         "1 from 10.0.0.1:7",
		"fe80::1%eth0":       "10 from [fe80::1%eth0]:19970",
		"[::1]":              "10 from [::1]:19970",
		"[::ffff:1.2.3.4]:7": "1 from 1.2.3.4:7",
	} {
		peer, err := lan.ParsePeer(text)
		must(t, err)
		addrs, err := peer.Resolve(t.Context())
		must(t, err)
		if got := fmt.Sprint(len(addrs), " from ", addrs[0]); got != want {
			t.Errorf("%s gives %s", text, got)
		}
	}
}

func FuzzParsePeer(f *testing.F) {
	for _, text := range []string{"", "den.local", "10.0.0.1:19970", "[::1]:1", "a b", "224.0.0.251", ":5", "x:"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, err := lan.ParsePeer(text)
		if err == nil && text == "" || err != nil && strings.ContainsAny(err.Error(), "\n\x1b") {
			t.Errorf("%q gives %q", text, err)
		}
	})
}

func TestProbeListsARoomTooLargeForOneDatagram(t *testing.T) {
	const count = 40
	cfg := onLoopback(t)
	cfg.MaxMembers = count
	first := join(t, "den", cfg)
	for i := 1; i < count; i++ {
		cfg := onLoopback(t, first)
		cfg.Player = protocol.Player{Actor: protocol.Laura, Name: fmt.Sprintf("%019d", i)}
		join(t, "den", cfg)
		await(t, first, lan.Joined)
	}
	answer, err := lan.Probe(t.Context(), localAddr(first))
	must(t, err)
	want, got := first.Members(), answer.Room.Members
	if answer.Member != first.ID() || answer.Room.Name != "den" || answer.Room.MaxMembers != count || len(got) != count {
		t.Fatalf("%+v", answer)
	}
	for i := 1; i < count; i++ {
		if got[i].ID != want[i].ID || got[i].Player != want[i].Player || got[i].Addrs[0] != want[i].Link.Addr {
			t.Errorf("member %d is %+v, not %+v", i, got[i], want[i])
		}
	}
}

func TestProbeNamesThePortThatIsSilent(t *testing.T) {
	silent := onLoopback(t).Conn
	defer silent.Close()
	addr := netip.MustParseAddrPort(silent.LocalAddr().String())
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := lan.Probe(ctx, addr); !errors.Is(err, lan.ErrUnreachable) || !strings.Contains(err.Error(), fmt.Sprint("port ", addr.Port())) {
		t.Error(err)
	}
}

// faultyConn fails every read and write while it is told to.
type faultyConn struct {
	net.PacketConn
	failing atomic.Bool
	reads   atomic.Int64
}

func (c *faultyConn) ReadFrom(b []byte) (int, net.Addr, error) {
	if c.reads.Add(1); c.failing.Load() {
		return 0, nil, syscall.EMSGSIZE
	}
	return c.PacketConn.ReadFrom(b)
}

func (c *faultyConn) WriteTo(b []byte, to net.Addr) (int, error) {
	if c.failing.Load() {
		return 0, syscall.ENOBUFS
	}
	return c.PacketConn.WriteTo(b, to)
}

func TestSocketErrorsAreCountedAndNeitherStopNorSpin(t *testing.T) {
	inHome(t, func(h *home) {
		other, cfg := h.join(lan.Config{}), h.config(lan.Config{})
		conn := &faultyConn{PacketConn: cfg.Conn}
		cfg.Conn = conn
		s := join(h, "den", cfg)
		h.settle()
		drain(other)
		conn.failing.Store(true)
		must(h, s.Send(lan.ToAll, 0, []byte("in spite of it")))
		time.Sleep(3 * time.Second)
		conn.failing.Store(false)
		time.Sleep(time.Second)
		expectStory(h, other, "message 0 in spite of it")
		if errs, reads := s.Stats().SocketErrors, conn.reads.Load(); errs < 50 || reads > 500 {
			h.Errorf("%d errors were counted in %d reads", errs, reads)
		}
	})
}

func TestAClosedSocketEndsTheSession(t *testing.T) {
	inHome(t, func(h *home) {
		cfg := h.config(lan.Config{})
		s := join(h, "den", cfg)
		must(h, cfg.Conn.Close())
		h.settle()
		expectError(h, s.Err(), net.ErrClosed)
	})
}

func TestAnOversizedDatagramIsIgnored(t *testing.T) {
	s := join(t, "den", onLoopback(t))
	conn, err := net.Dial("udp", localAddr(s).String())
	must(t, err)
	defer conn.Close()
	_, err = conn.Write(make([]byte, 9000))
	must(t, err)
	_, err = lan.Probe(t.Context(), localAddr(s)) // it is read after the other
	must(t, err)
	if stats := s.Stats(); stats.Ignored+stats.SocketErrors != 1 {
		t.Errorf("%+v", stats)
	}
}

// passState returns a function that takes one state from one member to another.
// The first has its own socket and the second the caller's, and they take turns.
func passState(t testing.TB) func() {
	room := fmt.Sprint("pass ", os.Getpid())
	reader := join(t, room, lan.Config{Interfaces: loopback(t), NoDiscovery: true})
	sender := join(t, room, onLoopback(t, reader))
	extra, ctx := make([]byte, 25), t.Context()
	return func() {
		err := sender.SendState(walking, extra)
		for e := (lan.Event{}); err == nil && e.Kind != lan.State; {
			e, err = reader.Next(ctx)
		}
		if err != nil {
			t.Fatal(err)
		}
		reader, sender = sender, reader
	}
}

func BenchmarkState(b *testing.B) {
	pass := passState(b)
	b.ReportAllocs()
	for b.Loop() {
		pass()
	}
}
