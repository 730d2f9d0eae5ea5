package room

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// Scenarios in which links are full or readers slow.

const mebibyte = protocol.MaxMessageBytes

func limited(rate netsim.BitRate) netsim.Impairment {
	return netsim.Impairment{Delay: 200 * time.Microsecond, Bandwidth: rate, Queue: 400 * time.Millisecond}
}

// flood offers a message every millisecond, as SendWait would, and counts those that were taken.
func (n *node) flood(channel wire.Channel, to protocol.MemberID, size int, d time.Duration) (sent *int) {
	sent, end := new(int), n.w.now+d
	var offer func()
	offer = func() {
		if n.w.now >= end || !n.running() {
			return
		}
		if err := n.sendOn(channel, to, size); err == nil {
			*sent++
		} else if !errors.Is(err, ErrBusy) {
			n.must(err)
		}
		n.w.after(time.Millisecond, offer)
	}
	offer()
	return sent
}

// waitFor runs until done holds, and returns how long that took.
func (w *world) waitFor(done func() bool) time.Duration {
	const step, patience = 100 * time.Microsecond, time.Minute
	start := w.now
	for ; !done(); w.run(step) {
		if w.now > start+patience {
			w.fail("waited in vain")
		}
	}
	return w.now - start
}

func (w *world) expectNobodyLeft() {
	w.t.Helper()
	for _, n := range w.nodes {
		for id, v := range n.views {
			if len(v.reasons) > 0 {
				w.fail("%d saw %d leave with %v", n.id, id, v.reasons)
			}
		}
	}
}

func TestAHandOverDoesNotWaitForMessages(t *testing.T) {
	for seed := range uint64(4) {
		w := newWorld(t, seed)
		nodes := w.gather(4)
		w.impair(limited(4e6))
		for _, n := range nodes {
			n.flood(0, toAll, mebibyte, 2*time.Millisecond)
		}
		w.run(200 * time.Millisecond)
		nodes[0].leave()
		w.run(time.Second)
		if order := w.checkOrder(nodes[1:]); order[0] != nodes[1].id {
			w.fail("the members are %v", order)
		}
		w.run(10 * time.Second)
		w.expectOrder(nodes[1:]...)
	}
}

func TestASmallMessagePassesATransferOnAnIndependentChannel(t *testing.T) {
	for _, rate := range []netsim.BitRate{4e6, 50e6} {
		t.Run(fmt.Sprint(rate), func(t *testing.T) {
			const messages = 4
			measure := func(changes ...func(*Config)) (transfer, alone, beside time.Duration) {
				w := newWorld(t, 1)
				nodes := w.gather(2, changes...)
				sender, got := nodes[0], nodes[1].view(nodes[0].id)
				w.impair(limited(rate))
				small := func() time.Duration {
					sentAt := w.now
					sender.must(sender.send(toAll, 32))
					return w.waitFor(func() bool { return got.messageAt[0] > sentAt })
				}
				alone = small()
				start, sent := w.now, 0
				for sent < messages || sender.room.contacts.all[0].peer.Link().Backlog() > mebibyte/8 {
					if sent < messages && sender.sendOn(1, toAll, mebibyte) == nil {
						sent++
					}
					if len(changes) > 0 {
						beside = max(beside, small())
					}
					w.run(10 * time.Millisecond)
				}
				w.run(time.Minute)
				w.checkSettled(nodes)
				return got.messageAt[1] - start, alone, beside
			}
			usual, _, _ := measure()
			transfer, alone, beside := measure(withIndependent)
			t.Logf("the small message takes %v alone and at worst %v beside; the transfer %v, and %v without it", alone, beside, transfer, usual)
			if beside > alone+20*time.Millisecond || transfer*9 > usual*10 {
				t.Fail()
			}
		})
	}
}

func TestTwoTransfersShareALinkFairly(t *testing.T) {
	w := newWorld(t, 1)
	nodes := w.gather(2, withIndependent)
	w.impair(limited(50e6))
	large, small := nodes[0].flood(1, toAll, mebibyte, 4*time.Second), nodes[0].flood(0, toAll, mebibyte/32, 4*time.Second)
	w.run(4 * time.Second)
	if share := float64(*small) / 32 / float64(*large); share < 0.85 || share > 1.15 {
		t.Errorf("%d large and %d small messages", *large, *small)
	}
}

func TestAReaderThatDrainsOnceASecondTakesAFloodFromEveryone(t *testing.T) {
	w := newWorld(t, 1)
	nodes := w.gather(7)
	reader := nodes[0]
	reader.readDelay = time.Second
	for _, n := range nodes[1:] {
		n.flood(0, reader.id, mebibyte, 2*time.Second)
	}
	w.run(6 * time.Second)
	w.expectOrder(nodes...) // the checker has bounded what was unread
	w.expectNobodyLeft()
}

func TestAReaderThatDrainsOnceASecondPacesAFloodToAll(t *testing.T) {
	w := newWorld(t, 1)
	nodes := w.gather(3)
	nodes[2].readDelay = time.Second
	sent := nodes[0].flood(0, toAll, mebibyte, 5*time.Second)
	w.run(20 * time.Second)
	w.expectOrder(nodes...)
	if w.expectNobodyLeft(); *sent < 20 {
		t.Errorf("only %d MiB were sent, which does not reach the bound", *sent)
	}
}

func TestAPausedReaderMakesOnlyItsOwnSendersWait(t *testing.T) {
	w := newWorld(t, 1)
	nodes := w.gather(3)
	sender, other, loading := nodes[0], nodes[1], nodes[2]
	sender.setPlayer(protocol.Pepper)
	loading.stopReading(time.Minute)
	sent := sender.flood(0, loading.id, mebibyte, 20*time.Second)
	w.run(20 * time.Second)
	if err := sender.send(loading.id, 8); !errors.Is(err, ErrBusy) || *sent > 5 {
		t.Fatalf("after %d MiB: %v", *sent, err)
	}
	for range 8 {
		sender.must(sender.send(toAll, mebibyte))
		sender.sendState()
		w.run(100 * time.Millisecond)
		if other.checkWhole(sender); loading.view(sender.id).sequence != sender.sequence {
			t.Fatal("a state waits behind the messages")
		}
	}
	w.run(time.Minute)
	w.expectOrder(nodes...)
	w.expectNobodyLeft()
}

func TestAReaderThatWouldHoldUpMessagesToAllOverflows(t *testing.T) {
	w := newWorld(t, 1)
	nodes := w.gather(3)
	sender, other, deaf := nodes[0], nodes[1], nodes[2]
	deaf.stopReading(time.Hour)
	for range 25 {
		sender.must(sender.send(toAll, mebibyte))
		w.run(200 * time.Millisecond)
	}
	w.expectOrder(sender, other)
	for _, n := range []*node{sender, other} {
		if got := n.view(deaf.id).reasons; !slices.Equal(got, []wire.Reason{wire.Overflow}) || !errors.Is(deaf.room.Cause(), ErrOverflow) {
			t.Errorf("%d saw %v, and the reader ended with %v", n.id, got, deaf.room.Cause())
		}
	}
}

func TestALeaveFinishesAlthoughTheReaderHasPaused(t *testing.T) {
	w := newWorld(t, 1)
	nodes := w.gather(2, withIndependent)
	sender, loading := nodes[0], nodes[1]
	loading.stopReading(time.Hour)
	sender.flood(1, loading.id, mebibyte/2, time.Second)
	w.run(time.Second)
	sender.leave()
	w.run(time.Second)
	// The checker has seen to it that LEAVE came after every channel.
	if got := loading.view(sender.id).reasons; sender.leaveErr != nil || !slices.Equal(got, []wire.Reason{wire.Left}) {
		t.Errorf("error %v, reasons %v", sender.leaveErr, got)
	}
}

func TestAFirstStateDoesNotWaitBehindMessages(t *testing.T) {
	w := newWorld(t, 1)
	nodes := w.gather(2)
	sender := nodes[0]
	sender.setPlayer(protocol.Pepper)
	w.impair(limited(4e6))
	sender.must(sender.send(toAll, mebibyte))
	sender.sendState()
	if took := w.waitFor(func() bool { return nodes[1].view(sender.id).states > 0 }); took > 100*time.Millisecond {
		t.Errorf("it took %v", took)
	}
}
