package room

import (
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/protocol"
)

// playOnFullAir is the life of a room that needs bundles, on a radio so slow that nine members fill it.
func (h *history) playOnFullAir() {
	const members = 9
	radio := netsim.Radio80211g()
	radio.FrameTime = 450 * time.Microsecond
	h.air, h.maxMembers, h.mostMembers, h.walking = netsim.NewChannel(radio), protocol.DefaultMembers, members+2, true
	h.impair(netsim.Impairment{Delay: 100 * time.Microsecond, Loss: []float64{0, 0.02, 0.1}[h.rand.IntN(3)]})
	for range members {
		h.join().laneless = h.mixed && len(h.nodes) == members
		h.run(400 * time.Millisecond)
	}
	h.settle()
	for range 2 + h.rand.IntN(4) {
		switch h.rand.IntN(4) {
		case 0:
			outage := h.between(0, 2*time.Second)
			h.note("an outage of %v", outage)
			h.air.Outage(h.now, outage)
		case 1:
			h.standing = !h.standing
			h.note("standing %t", h.standing)
		default:
			h.gust()
		}
		h.run(h.between(0, 3*time.Second))
	}
	h.standing = false
	h.calmDown()
	if _, worst := h.ages(time.Second); worst > time.Second {
		h.fail("promise 11: a state is %v old", worst)
	}
}
