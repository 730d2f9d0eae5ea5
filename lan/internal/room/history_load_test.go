package room

import (
	"errors"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/protocol"
)

// The changes of a history in which links are full, or readers slow.

// underLoad makes one change while the links from one or two members are seconds behind.
func (h *history) underLoad() {
	calm := h.impairment
	if slices.ContainsFunc(h.running(), func(n *node) bool { return n.laneless }) {
		h.calmLeave() // without lanes a roster does wait, for the message that has begun
		return
	}
	thin := calm
	thin.Bandwidth = netsim.BitRate(1e6 + h.rand.IntN(3e6))
	thin.Loss = min(calm.Loss, 0.1) // a roster does wait for lost segments, and each resend for the queue
	h.impair(thin)
	for _, n := range []*node{h.host(), h.pick()} {
		for range 2 {
			h.trySend(n, toAll, h.rand.IntN(protocol.MaxMessageBytes/2))
		}
	}
	h.run(h.between(0, 300*time.Millisecond))
	[]func(){h.calmLeave, h.calmLeave, h.calmCrash, h.calmJoin}[h.rand.IntN(4)]()
	h.impair(calm)
}

// slowReader floods a member that stops reading, or reads once a second. The links are
// quick, so that it is the reader that holds them up.
func (h *history) slowReader() {
	calm, reader, sender := h.impairment, h.pick(), h.pick()
	if reader == sender || h.rand.IntN(4) > 0 { // megabytes take their time to simulate
		return
	}
	h.impair(netsim.Impairment{Delay: calm.Delay / 10, Loss: min(calm.Loss, 0.1)})
	if reader.readDelay = time.Second; h.rand.IntN(2) == 0 {
		reader.stopReading(h.between(time.Second, 8*time.Second))
	}
	for range 20 + h.rand.IntN(20) {
		h.trySend(sender, reader.id, h.rand.IntN(protocol.MaxMessageBytes/2))
		h.run(50 * time.Millisecond)
	}
	othersAreFree := len(h.running()) > 2 && !reader.laneless && !sender.laneless
	if err := sender.send(toAll, 8); othersAreFree && errors.Is(err, ErrBusy) && sender.room.contacts.byID[reader.id].peer.Link().Behind() {
		h.fail("promise 10: the reader %d holds up what %d sends to all", reader.id, sender.id)
	}
	h.expectNoLeave()
	h.impair(calm)
}
