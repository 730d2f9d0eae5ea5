package lan_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

func encode(t testing.TB, m protocol.Message) []byte {
	b, err := m.AppendBinary(nil)
	must(t, err)
	return b
}

func expectMessages(t testing.TB, transport *lan.Transport, want ...protocol.Message) {
	t.Helper()
	var got []protocol.Message
	count := transport.Receive(func(b []byte) {
		got = append(got, protocol.Message{})
		must(t, got[len(got)-1].UnmarshalBinary(b))
	})
	if diff := cmp.Diff(want, got); diff != "" || count != len(want) {
		t.Errorf("count %d; messages (-want +got):\n%s", count, diff)
	}
}

func TestTheTransportCarriesBaseMessages(t *testing.T) {
	inHome(t, func(h *home) {
		a, b := &lan.Transport{Config: h.config(lan.Config{})}, &lan.Transport{Config: h.config(lan.Config{})}
		watcher := h.config(lan.Config{})
		player := protocol.Player{Actor: protocol.Nick, Name: "Ann"}
		start := time.Now()
		a.Connect("den")
		must(h, a.Send(encode(h, protocol.Message{Type: protocol.TypeJoin, Member: 99, Player: player})))
		state := encode(h, protocol.Message{Type: protocol.TypeState, Member: 99, Sequence: 500, State: walking})
		if a.IsConnected() || a.Send(state) == nil || time.Since(start) > 0 {
			h.Error("Connect waited, or a state was taken before there was a room")
		}
		time.Sleep(time.Second)
		id := join(h, "den", watcher).Host()
		b.Connect("den")
		h.settle()
		must(h, a.Send(state))
		h.settle()
		expectMessages(h, b,
			protocol.Message{Type: protocol.TypeJoin, Member: id, Player: player},
			protocol.Message{Type: protocol.TypeState, Member: id, Sequence: 1, State: walking})
		if a.Send(state[:20]) == nil || !a.IsConnected() {
			h.Error("a cut message was taken, or ended the connection")
		}

		must(h, a.Send(encode(h, protocol.Message{Type: protocol.TypeLeave})))
		h.settle()
		expectMessages(h, b, protocol.Message{Type: protocol.TypeLeave, Member: id})
		if a.IsConnected() || !b.IsConnected() {
			h.Error("the wrong one is connected")
		}
		b.Disconnect()
		h.settle()
	})
}

func TestTheTransportRemovesEveryPlayerWhenItsSessionEnds(t *testing.T) {
	inHome(t, func(h *home) {
		player := protocol.Player{Actor: protocol.Papa, Name: "Bo"}
		other := h.join(lan.Config{Player: player})
		transport := &lan.Transport{Config: h.config(lan.Config{})}
		transport.Connect("den")
		h.settle()
		must(h, transport.Config.Conn.Close())
		time.Sleep(time.Second)
		expectMessages(h, transport,
			protocol.Message{Type: protocol.TypeJoin, Member: other.ID(), Player: player},
			protocol.Message{Type: protocol.TypeLeave, Member: other.ID()})
		if transport.IsConnected() || transport.Err() == nil {
			h.Error("it does not report the end")
		}
	})
}

func TestTheTransportSaysWhyItCouldNotConnect(t *testing.T) {
	inHome(t, func(h *home) {
		h.join(lan.Config{Fingerprint: "other"})
		transport := &lan.Transport{Config: h.config(lan.Config{})}
		transport.Connect("den")
		time.Sleep(time.Second)
		expectError(h, transport.Err(), lan.ErrFingerprint)
	})
}

func TestTheTransportReconnectsOnAFixedPort(t *testing.T) {
	free := join(t, "den", onLoopback(t))
	must(t, free.Close())
	transport := &lan.Transport{Config: lan.Config{Interfaces: loopback(t), NoDiscovery: true, Port: free.Port()}}
	defer transport.Disconnect()
	for _, room := range []string{"den", "attic"} {
		transport.Connect(room)
		for deadline := time.Now().Add(time.Minute); !transport.IsConnected(); time.Sleep(time.Millisecond) {
			if err := transport.Err(); err != nil || time.Now().After(deadline) {
				t.Fatalf("not connected to %s: %v", room, err)
			}
		}
	}
}
