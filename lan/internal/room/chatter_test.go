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

// converse has two carried members send each other count messages, which cross on the way.
// It returns how many datagrams of posts one of them sent without a state.
func (w *world) converse(count int, gap time.Duration) (extra int) {
	carrier := w.carrier()
	pair := slices.DeleteFunc(w.running(), func(n *node) bool { return n == carrier })
	a, b := pair[0], pair[1]
	w.tap = func(from *node, _ netip.AddrPort, datagram []byte) {
		if from == a && hasFrame(datagram, wire.FramePost) && !hasFrame(datagram, wire.FrameCarry) {
			extra++
		}
	}
	for range count {
		a.must(a.send(b.id, 32))
		b.must(b.send(a.id, 32))
		w.run(gap)
	}
	w.tap = nil
	return extra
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

func TestPostedMessagesLeaveAtOnceAndTheirAcksWait(t *testing.T) {
	const messages = 50
	w, _ := onAir(t, 1, 16)
	if extra := w.converse(messages, 20*time.Millisecond); extra != messages {
		w.fail("%d datagrams for %d messages", extra, messages)
	}
	w.expectAllDelivered()
}

func TestPostedMessagesWaitForAStateInCrowdedAir(t *testing.T) {
	w, _ := onAir(t, 1, 16)
	w.air.Outage(w.now, 300*time.Millisecond)
	w.run(400 * time.Millisecond)
	if extra := w.converse(12, 30*time.Millisecond); extra > 0 {
		w.fail("messages took %d datagrams of their own", extra)
	}
	w.expectAllDelivered()
}
