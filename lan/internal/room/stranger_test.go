package room

import (
	"bytes"
	"net/netip"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/link"
	"github.com/isle-lan/isle-lan/lan/internal/mesh"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

var strangers = netip.MustParsePrefix("192.168.0.0/16")

func (w *world) strangerAddress() netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{192, 168, byte(w.rand.Uint32()), byte(w.rand.Uint32())}), 999)
}

// junk makes noise, or cuts, alters or replays a real datagram, or starts a handshake.
func (w *world) junk(recorded [][]byte, target *node) []byte {
	datagram := bytes.Clone(recorded[w.rand.IntN(len(recorded))])
	switch w.rand.IntN(6) {
	case 0:
		for i := range datagram {
			datagram[i] = byte(w.rand.Uint32())
		}
	case 1:
		datagram = datagram[:w.rand.IntN(len(datagram))]
	case 2:
		hello := wire.Hello{
			Key: wire.MakeKey(w.rand.Uint64()), From: protocol.MemberID(w.rand.Uint32()), To: target.id, Window: 1,
			Room: []protocol.RoomName{"den", "other"}[w.rand.IntN(2)], Fingerprint: wire.Fingerprint(w.rand.IntN(2)),
		}
		datagram = hello.Append(nil)
	case 3:
		datagram = wire.AppendProbe(nil, 1, 0, 12+w.rand.IntN(1300))
	}
	return datagram
}

func TestStrangersGetLittleAndDisturbNobody(t *testing.T) {
	const seconds, eachMillisecond = 10, 10
	w := newWorld(t, 1)
	var recorded [][]byte
	var requestSize, replies int
	w.tap = func(_ *node, to netip.AddrPort, datagram []byte) {
		if !strangers.Contains(to.Addr()) {
			sent := bytes.Clone(datagram)
			w.after(time.Millisecond, func() { recorded = append(recorded, sent) })
		} else if replies++; len(datagram) > requestSize {
			w.fail("promise 9: %d bytes in reply to %d", len(datagram), requestSize)
		}
	}
	nodes := w.gather(3)
	target := nodes[0]
	for ms := range seconds * 1000 {
		for range eachMillisecond {
			datagram := w.junk(recorded, target)
			requestSize = len(datagram)
			target.receive(w.strangerAddress(), datagram)
			requestSize = 0 // nothing may go to a stranger unasked
		}
		if n := nodes[ms%3]; ms%20 == 0 {
			n.sendState()
			n.must(n.send(toAll, 8))
		}
		if ms == 5000 {
			nodes = append(nodes, w.start())
		}
		w.run(time.Millisecond)
	}
	w.run(time.Second)
	w.expectOrder(nodes...)
	const mostReplies = 64 * (32 + seconds*100) // as docs/limits.md has it
	if replies == 0 || replies > mostReplies {
		t.Errorf("%d replies, and the limit is %d", replies, mostReplies)
	}
	if reasons := nodes[1].view(target.id).reasons; len(reasons) > 0 {
		t.Errorf("the target left with %v", reasons)
	}
}

func TestMadeUpAdvertisementsKeepNobodyOut(t *testing.T) {
	w := newWorld(t, 1)
	target := w.gather(1)[0]
	for i := range protocol.MemberID(3000) {
		target.discover(mesh.Advert{ID: 1<<24 + i, Addrs: []netip.AddrPort{w.strangerAddress()}, Fresh: true})
	}
	late := w.start()
	w.run(time.Second)
	w.expectOrder(target, late)
}

func TestAStrangerCannotTakeOverAMembersLink(t *testing.T) {
	w := newWorld(t, 1)
	nodes, from := w.gather(2), w.strangerAddress()
	hello := wire.Hello{Key: 1, From: nodes[1].id, To: nodes[0].id, Window: 1, Room: "den"}
	w.tap = func(_ *node, to netip.AddrPort, datagram []byte) {
		if s, err := wire.ParseSignal(datagram); err == nil && to == from {
			hello.Echo = s.Key
		}
	}
	for range 1000 {
		nodes[0].receive(from, hello.Append(nil))
		w.run(10 * time.Millisecond)
	}
	if reasons := nodes[0].view(nodes[1].id).reasons; len(reasons) > 0 {
		t.Errorf("the member left with %v", reasons)
	}
}

// linkedRoom is member 1 with fresh links to 2 and to the guest 3.
func linkedRoom(guest bool) *Room {
	random, out := uint64(0), &keyCatcher{}
	r := New(Config{ID: 1, Name: "den", Guest: guest, MaxMembers: 4, Random: func() uint64 { random++; return random }}, out, 0)
	for id := range protocol.MemberID(2) {
		from := netip.AddrPortFrom(netip.AddrFrom4([4]byte{10, 0, 0, byte(id + 2)}), protocol.FirstPort)
		hello := wire.Hello{Key: 1, From: id + 2, To: 1, Guest: id == 1, Window: link.Window, Room: "den"}
		r.Receive(0, from, hello.Append(nil))
		hello.Echo = out.key
		r.Receive(0, from, hello.Append(nil))
	}
	return r
}

// keyCatcher is an Output for a room that is fed nonsense, which the checker would
// refuse. It keeps only the key of the last signal.
type keyCatcher struct{ key wire.Key }

func (*keyCatcher) Event(*Event) {}

func (k *keyCatcher) Send(_ netip.AddrPort, datagram []byte) {
	if s, err := wire.ParseSignal(datagram); err == nil {
		k.key = s.Key
	}
}

// FuzzStream gives a room whatever controls two linked members may send. It must
// neither panic nor loop, and must keep asking for ticks in the future.
func FuzzStream(f *testing.F) {
	roster := func(ids ...protocol.MemberID) wire.Control {
		c := wire.Control{Kind: wire.ControlRoster, Roster: &wire.Roster{MaxMembers: 4}}
		for _, id := range ids {
			c.Roster.Seats = append(c.Roster.Seats, wire.Seat{ID: id})
		}
		return c
	}
	// Members 2 and 3 take turns to send.
	for _, controls := range [][]wire.Control{
		{roster(2, 1, 3), {Kind: wire.ControlArrive}, {Kind: wire.ControlArrive}, roster(3), {Kind: wire.ControlLeave}},
		{{Kind: wire.ControlStatus, Status: wire.Status{Choice: 1}}, {Kind: wire.ControlYield}, {Kind: wire.ControlFull}},
		{roster(2), roster(2, 3, 1), roster(3, 2, 1)}, // each names the other as host
	} {
		var script []byte
		for i, c := range controls {
			entry := c.Append(nil)
			script = append(append(script, byte(i%2), byte(len(entry))), entry...)
		}
		f.Add(script, true)
	}
	f.Fuzz(func(t *testing.T, script []byte, guest bool) {
		r := linkedRoom(guest)
		if r.Links() != 2 {
			t.Fatalf("%d links", r.Links())
		}
		for now := time.Duration(0); len(script) > 2 && !r.farewell.ended; {
			choice, size := script[0], min(int(script[1]), len(script)-2)
			now += time.Duration(choice>>1) * 4 * time.Millisecond
			r.Tick(now)
			if c := r.contacts.byID[protocol.MemberID(2+choice&1)]; c != nil && size > 0 {
				r.onControl(c, script[2:2+size])
				r.settle()
			}
			if r.Tick(now); r.Deadline() <= now {
				t.Fatalf("at %v the deadline is %v", now, r.Deadline())
			}
			script = script[2+size:]
		}
	})
}
