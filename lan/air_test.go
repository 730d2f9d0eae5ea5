package lan_test

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// walkFor has the members send their states, evenly spread.
func (h *home) walkFor(room []*lan.Session, d time.Duration) {
	for range d / protocol.StateInterval {
		for _, s := range room {
			must(h, s.SendState(walking, nil))
			drain(s)
			time.Sleep(protocol.StateInterval / time.Duration(len(room)))
		}
	}
}

func TestAirAndLinksNameTheCarrierOnlyWhileTheAirIsFull(t *testing.T) {
	inHome(t, func(h *home) {
		room := h.gather(16)
		expect := func(want lan.Air) {
			h.Helper()
			for _, s := range room {
				if got := s.Air(); got != want {
					h.Errorf("member %d finds %+v, want %+v", s.ID(), got, want)
				}
				for _, m := range s.Members() {
					if m.Wired || m.ID != s.ID() && m.Link.Carrier != want.Carrier {
						h.Errorf("member %d sees %+v, want the carrier %d", s.ID(), m, want.Carrier)
					}
				}
			}
		}
		h.walkFor(room, time.Second)
		expect(lan.Air{})

		h.Share(netsim.Radio80211g())
		h.walkFor(room, 5*time.Second)
		carrier := room[0].Air().Carrier
		if carrier == 0 {
			h.Fatal("nobody carries")
		}
		expect(lan.Air{Full: true, Carrier: carrier})

		time.Sleep(20 * time.Second)
		expect(lan.Air{})
	})
}

// A coarse clock gives round trips of 0, as this network does until its air is shared.
func TestRoundTripsOfNoTimeDoNotMakeAFullAirSeemEmpty(t *testing.T) {
	inHome(t, func(h *home) {
		h.Network = netsim.NewNetwork(netsim.Impairment{}, 1)
		room := h.gather(16)
		h.Share(netsim.Radio80211g())
		h.walkFor(room, 4*time.Second)
		for range 30 {
			if h.walkFor(room, time.Second/5); room[0].Air().Carrier == 0 {
				h.Fatal("the room went straight at the load that filled the air")
			}
		}
	})
}

// answering is a socket that replies to every probe.
func answering(t *testing.T, reply func(wire.Key) []byte) netip.AddrPort {
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	go func() {
		for buf := make([]byte, wire.MaxDatagram); ; {
			n, from, err := conn.ReadFromUDPAddrPort(buf)
			if err != nil {
				return
			}
			if s, err := wire.ParseSignal(buf[:n]); err == nil {
				_, _ = conn.WriteToUDPAddrPort(reply(s.Key), from)
			}
		}
	}()
	return conn.LocalAddr().(*net.UDPAddr).AddrPort()
}

func TestProbeAirTellsAFullAirFromAMemberThatCannotSay(t *testing.T) {
	calm := localAddr(join(t, "den", onLoopback(t)))
	full := answering(t, func(key wire.Key) []byte { return wire.Air{Key: key, Full: true, Wired: true, Carrier: 7}.Append(nil) })
	for addr, want := range map[netip.AddrPort]lan.Air{calm: {}, full: {Full: true, Wired: true, Carrier: 7}} {
		if got, err := lan.ProbeAir(t.Context(), addr); got != want || err != nil {
			t.Errorf("got %+v and %v, want %+v", got, err, want)
		}
	}
	released := answering(t, func(key wire.Key) []byte {
		info := wire.Info{Key: key, From: 7, Room: "den", First: wire.AskAir}
		return info.Append(nil, wire.RequestSize)
	})
	if _, err := lan.ProbeAir(t.Context(), released); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("a released member gives %v", err)
	}
}

func TestHailNamesTheMemberAndGivesUpWithItsContext(t *testing.T) {
	member := join(t, "a room with the longest name that a room can have"[:protocol.MaxRoomNameBytes], onLoopback(t))
	if id, err := lan.Hail(t.Context(), localAddr(member)); id != member.ID() || err != nil {
		t.Errorf("got %d and %v, want %d", id, err, member.ID())
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stranger := answering(t, func(wire.Key) []byte { cancel(); return []byte("junk") })
	if id, err := lan.Hail(ctx, stranger); id != 0 || !errors.Is(err, lan.ErrUnreachable) {
		t.Errorf("got %d and %v from a stranger", id, err)
	}
}
