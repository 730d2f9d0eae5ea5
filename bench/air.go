package bench

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/isle-lan/isle-lan/bench/internal/load"
	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/protocol"
)

// airReport is what became of a shared channel in the measured time.
type airReport struct {
	Outage load.Millis `json:"outageMs"`
	// Busy is the share of the time that frames took.
	Busy float64 `json:"busy"`
	// Carried is the share of the time that members, on average, had a carrier.
	Carried float64 `json:"carried"`
	// Carriers are the players that carried, in turn, numbered from 1 as they joined.
	Carriers []int `json:"carriers"`
}

// shareAir moves the room's sockets into memory, each on a station of one channel.
func (r *room) shareAir() {
	r.air = netsim.NewNetwork(netsim.Impairment{}, r.scenario.Seed)
	r.air.Share(r.scenario.Radio)
	var stations atomic.Uint32
	r.open = func() (net.PacketConn, error) {
		n := stations.Add(1)
		return r.air.Listen(netip.AddrPortFrom(netip.AddrFrom4([4]byte{10, 0, byte(n >> 8), byte(n)}), protocol.FirstPort))
	}
}

// watchAir lasts from now until the end, and causes the outage a quarter of the way.
func (r *room) watchAir(ctx context.Context, end time.Time) *airReport {
	const lookInterval = 50 * time.Millisecond
	start, s := time.Now(), r.scenario
	if s.Outage > 0 {
		defer time.AfterFunc(s.Duration/4, func() { r.air.Outage(s.Outage) }).Stop()
	}
	report := &airReport{Outage: load.ToMillis(s.Outage), Carriers: []int{}}
	busyBefore, _ := r.air.AirUsed()
	looks, carried := 0, 0
	for at := start; at.Before(end) && load.SleepUntil(ctx, at); at = at.Add(lookInterval) {
		for i, m := range r.members {
			carrier := m.session.Air().Carrier
			if looks++; carrier != 0 {
				carried++
			}
			if carrier == m.session.ID() && !slices.Contains(report.Carriers, i+1) {
				report.Carriers = append(report.Carriers, i+1)
			}
		}
	}
	load.SleepUntil(ctx, end)
	busy, _ := r.air.AirUsed()
	// A frame is charged when it is queued, so a growing queue would count as more than all.
	report.Busy = min(1, (busy-busyBefore).Seconds()/max(time.Since(start), s.Duration).Seconds())
	report.Carried = float64(carried) / float64(max(looks, 1))
	return report
}

var airRows = []row{
	{label: "Shared air"},
	airRow("busy", func(a *airReport) string { return fmt.Sprintf("%.0f%%", 100*a.Busy) }),
	airRow("time in bundles", func(a *airReport) string { return fmt.Sprintf("%.0f%%", 100*a.Carried) }),
	airRow("carried by player", func(a *airReport) string {
		if len(a.Carriers) == 0 {
			return "none"
		}
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(a.Carriers), "[]"), " ", ",")
	}),
}

func airRow(label string, cell func(*airReport) string) row {
	return row{"  " + label, func(r Result) string {
		if r.Air == nil {
			return "-"
		}
		return cell(r.Air)
	}}
}
