package room

import (
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// Scenarios on one radio channel, with more messages than it could carry if each had a datagram of its own.

// chatter has everyone send a small message to all in each gap, until stop is called.
func (w *world) chatter(gap time.Duration) (stop func()) {
	stopped := false
	for _, n := range w.running() {
		var say func()
		say = func() {
			if !stopped {
				n.must(n.send(toAll, 32))
				w.after(gap, say)
			}
		}
		w.after(w.between(0, gap), say)
	}
	return func() { stopped = true }
}

func (w *world) expectAllDelivered() {
	w.t.Helper()
	w.run(time.Second)
	w.checkSettled(w.nodes)
	w.expectNobodyLeft()
}

func TestARoomThatWakesAllAtOnceGetsOutOfItsJam(t *testing.T) {
	for seed := range uint64(3) {
		w, _ := onAir(t, seed, 16)
		w.standing = true
		if w.run(6 * time.Second); w.carrier() != nil {
			w.fail("the room is not straight")
		}
		w.standing = false
		stop := w.chatter(100 * time.Millisecond)
		w.run(3500 * time.Millisecond)
		w.expectAge(2*time.Second, 120*time.Millisecond)
		stop()
		w.expectAllDelivered()
	}
}

func TestATalkativeRoomRecoversFromAnOutage(t *testing.T) {
	for outage, recovery := range map[time.Duration]time.Duration{300 * time.Millisecond: time.Second, 2 * time.Second: 2 * time.Second} {
		w, _ := onAir(t, 1, 16)
		stop := w.chatter(100 * time.Millisecond)
		w.run(time.Second)
		w.air.Outage(w.now, outage)
		w.run(outage + recovery)
		w.expectAge(2*time.Second, 120*time.Millisecond)
		stop()
		w.expectAllDelivered()
	}
}

func TestARoomTooSmallForBundlesKeepsItsQueueShort(t *testing.T) {
	w, _ := onAir(t, 1, 5)
	stop := w.chatter(5 * time.Millisecond)
	w.run(time.Second)
	w.expectAge(2*time.Second, 2*protocol.StateInterval)
	stop()
	w.expectAllDelivered()
}

func TestPostedMessagesLeaveAtOnceAndTheirAcksWait(t *testing.T) {
	const messages = 50
	w, nodes := onAir(t, 1, 16)
	carrier := w.carrier()
	nodes = slices.DeleteFunc(nodes, func(n *node) bool { return n == carrier })
	a, b, withoutState := nodes[0], nodes[1], 0
	w.tap = func(from *node, _ netip.AddrPort, datagram []byte) {
		if from == a && hasFrame(datagram, wire.FramePost) && !hasFrame(datagram, wire.FrameCarry) {
			withoutState++
		}
	}
	for range messages { // they cross, so each ack is owed while a message is under way
		a.must(a.send(b.id, 32))
		b.must(b.send(a.id, 32))
		w.run(20 * time.Millisecond)
	}
	if withoutState != messages {
		w.fail("%d datagrams for %d messages", withoutState, messages)
	}
	w.expectAllDelivered()
}

func hasFrame(datagram []byte, t wire.FrameType) bool {
	_, body, _ := wire.ParseHeader(datagram)
	frames, _ := wire.ParseFrames(body) // a signal has none
	for f, ok := frames.Next(); ok; f, ok = frames.Next() {
		if f.Type == t {
			return true
		}
	}
	return false
}
