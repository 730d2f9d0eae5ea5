package release_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/isle-lan/isle-lan/bench/lab"
)

// shareAir puts all hosts on one queue, in which a datagram costs what its two
// frames do on 802.11g, at the given rate in place of that standard's 27 Mbit/s.
func (r *room) shareAir(hosts int, rate string) {
	r.t.Helper()
	lab.Need(r.t, "tc")
	script := "ip link add air up txqueuelen 4096 type ifb\n" +
		"tc qdisc add dev air root tbf rate " + rate + " overhead 925 burst 16k limit 200k\n"
	for h := 1; h <= hosts; h++ {
		script += fmt.Sprintf("tc qdisc add dev port%d ingress\n"+
			"tc filter add dev port%[1]d ingress u32 match u32 0 0 action mirred egress redirect dev air\n", h)
	}
	must(r.t, r.lab.Run(lab.Switch, script))
}

// hasCarrier is for an isle-lan join of today.
func (m *member) hasCarrier() bool {
	news := m.reported("air")
	return len(news) > 0 && news[len(news)-1].ID != 0
}

// Twelve walkers send 2,340 datagrams a second straight, and the channel takes about 1,950.
func TestMixedRoomGoesOverToBundlesAroundItsReleasedMembers(t *testing.T) {
	forEachRelease(t, func(t *testing.T, old *tree) {
		const walkers, hosts = 12, 14
		mixedCase(t, old, "a full air", hosts, func(r *room) {
			goTap, cTap, newTap := r.tapInput(1), r.tapInput(2), r.tapInput(3)
			line := r.gather(append([]kind{old.inGo(), old.inC()}, slices.Repeat([]kind{today.join()}, walkers)...)...)
			released, bundlers := line[:2], line[2:]
			r.shareAir(hosts, "16mbit")
			r.await("today's members to have a carrier", func() bool { return all(bundlers, (*member).hasCarrier) })
			r.awaitFeatures(newTap, bundleFrame)

			r.exchangeStatesAmong(line[:3]...)
			// These are more states than the channel's queue could hold from before the change.
			const aSecond = 15
			for _, to := range released {
				before := maps.Clone(to.newest)
				r.await(fmt.Sprint(to, " to go on getting everyone's states"), func() bool {
					return all(bundlers, func(from *member) bool { return to.newest[from.id].Seq >= before[from.id].Seq+aSecond })
				})
			}
			r.await("the room to be in bundles still", func() bool { return all(bundlers, (*member).hasCarrier) })

			r.wantNothingNew(goTap, released[0], stateFrame)
			r.wantNothingNew(cTap, released[1], stateFrame)
		})
	})
}
