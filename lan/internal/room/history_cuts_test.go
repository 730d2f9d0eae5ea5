package room

import (
	"maps"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/protocol"
)

// cutsTime covers a time-out, a succession down the whole line, and the wait before a split is reported.
const cutsTime = 35 * time.Second

// anyCuts cuts any set of links, perhaps as a newcomer starts, and heals them again.
func (h *history) anyCuts() {
	for len(h.order) < min(4+h.rand.IntN(3), h.maxMembers) {
		h.calmJoin()
	}
	calm, host, before := h.impairment, h.host(), h.running()
	light := calm
	light.Loss = min(calm.Loss, 0.05) // a far detour loses packets on four hops each way
	h.impair(light)
	if len(h.order) < min(h.mostMembers, h.maxMembers) && h.rand.IntN(2) == 0 {
		h.stormy = append(h.stormy, h.join())
	}
	share := 0.3 + 0.4*h.rand.Float64()
	for i, a := range h.running() {
		for _, b := range h.running()[:i] {
			if h.rand.Float64() < share {
				h.note("cut between %d and %d", a.id, b.id)
				h.cut(a, b)
			}
		}
	}
	cutAt := h.now
	h.run(cutsTime)
	h.drain()
	if !h.mixed {
		h.checkReach(host, before, cutAt)
	}
	h.checkToldOfSplit()
	h.heal()
	h.impair(calm)
	h.run(protocol.Timeout)
	h.settle()
}

func (w *world) neighbours(a, b *node) bool { return a != b && w.hears(a, b) && w.hears(b, a) }

func (w *world) withinOneDetour(a, b *node) bool {
	return a == b || w.neighbours(a, b) || slices.ContainsFunc(w.running(), func(relay *node) bool {
		return w.neighbours(a, relay) && w.neighbours(relay, b)
	})
}

// checkReach holds some time after links were cut: each host's room agrees, and the
// members within one detour of the old host have stayed with it, and with each other.
func (w *world) checkReach(host *node, members []*node, cutAt time.Duration) {
	rooms := map[protocol.MemberID][]*node{}
	for _, n := range w.running() {
		rooms[n.host.ID] = append(rooms[n.host.ID], n)
	}
	for _, id := range slices.Sorted(maps.Keys(rooms)) {
		w.checkSettled(rooms[id])
	}
	near := slices.DeleteFunc(slices.Clone(members), func(n *node) bool { return !w.withinOneDetour(host, n) })
	if host.cfg.Guest && len(members) < len(w.nodes) {
		return // a newcomer may have succeeded it
	}
	for _, n := range near {
		if n.host.ID != host.id {
			w.fail("promise 5: %d is within one detour of %d, and has the host %d", n.id, host.id, n.host.ID)
		}
		for _, other := range near {
			if v := n.view(other.id); other != n && (!v.present || v.leftAt > cutAt) {
				w.fail("promise 5: %d lost %d, and both are within one detour of the host", n.id, other.id)
			}
		}
	}
}

// checkToldOfSplit holds for two neighbours that have had different hosts for some time.
func (w *world) checkToldOfSplit() {
	for _, n := range w.running() {
		for _, other := range w.running() {
			if w.neighbours(n, other) && n.host.ID != other.host.ID && (n.room.Split() == nil || len(n.warnings) == 0) {
				w.fail("promise 5: %d hears %d, which has another host, and says nothing", n.id, other.id)
			}
		}
	}
}
