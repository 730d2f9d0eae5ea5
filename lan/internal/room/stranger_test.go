package room

import (
	"bytes"
	"net/netip"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/link"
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
		if len(target.room.dials) > maxStrangerDials+1 {
			t.Fatalf("%d handshakes are pending", len(target.room.dials))
		}
		w.run(time.Millisecond)
	}
	w.run(dialTime + heartbeat)
	w.expectOrder(nodes...)
	if limit := replySlots * (replyBurst + seconds*int(time.Second/replyInterval)); replies == 0 || replies > limit {
		t.Errorf("%d replies, and the limit is %d", replies, limit)
	}
	if len(target.room.dials) > 0 || len(nodes[1].view(target.id).reasons) > 0 {
		t.Errorf("%d handshakes stay; leaves: %v", len(target.room.dials), nodes[1].view(target.id).reasons)
	}
}

func TestOneSenderGetsFewReplies(t *testing.T) {
	w := newWorld(t, 1)
	target, from, replies := w.gather(1)[0], w.strangerAddress(), 0
	w.tap = func(*node, netip.AddrPort, []byte) { replies++ }
	for range 1000 {
		target.receive(from, wire.AppendProbe(nil, 1, 0, wire.RequestSize))
	}
	if replies != replyBurst {
		t.Errorf("%d replies", replies)
	}
}

func TestMadeUpAdvertisementsFillOnlyTheirTable(t *testing.T) {
	w := newWorld(t, 1)
	target := w.gather(1)[0]
	for i := range protocol.MemberID(3000) {
		target.do(func() { target.room.Discovered(target.clock(), 1<<24+i, []netip.AddrPort{w.strangerAddress()}, false) })
	}
	if len(target.room.dials) != maxOwnDials {
		t.Errorf("%d dials", len(target.room.dials))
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

func TestALinkGetsOneDialForItsChoice(t *testing.T) {
	r := linkedRoom(false)
	for id := range protocol.MemberID(100) {
		status := wire.Status{Choice: 100 + id, Addr: netip.MustParseAddrPort("10.0.0.9:9")}
		r.byID[2].Entry(wire.FrameControl, wire.Control{Kind: wire.ControlStatus, Status: status}.Append(nil))
	}
	if len(r.dials) != 1 || r.dials[0].id != 199 {
		t.Errorf("%d dials", len(r.dials))
	}
}

// linkedRoom is member 1 with fresh links to 2 and to the guest 3.
func linkedRoom(guest bool) *Room {
	random := uint64(0)
	r := New(Config{ID: 1, Name: "den", Guest: guest, MaxMembers: 4, Random: func() uint64 { random++; return random }}, discard{}, 0)
	for id := range protocol.MemberID(2) {
		hello := wire.Hello{Key: 1, From: id + 2, Guest: id == 1, Window: link.Window}
		r.openLink(r.newDial(hello.From), hello, path{})
	}
	return r
}

// discard is an Output for a room that is fed nonsense, which the checker would refuse.
type discard struct{}

func (discard) Send(netip.AddrPort, []byte) {}
func (discard) Event(*Event)                {}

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
		for now := time.Duration(0); len(script) > 2 && r.phase != ended; {
			choice, size := script[0], min(int(script[1]), len(script)-2)
			now += time.Duration(choice>>1) * 4 * time.Millisecond
			r.Tick(now)
			if p := r.byID[protocol.MemberID(2+choice&1)]; p != nil && size > 0 {
				p.Entry(wire.FrameControl, script[2:2+size])
				r.settle()
			}
			if r.Tick(now); r.Deadline() <= now {
				t.Fatalf("at %v the deadline is %v", now, r.Deadline())
			}
			script = script[2+size:]
		}
	})
}
