package main

import (
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/air"
)

func TestNetsimsChannelCostsWhatNS3s80211gDoes(t *testing.T) {
	needNS3(t)
	const members, state, fullDatagram = 16, 60, 1200 // as trial.MeasureCapacity sends them
	measured, err := runCapacity(t.Context(), air.Network{Standard: air.G, Members: members})
	if err != nil {
		t.Fatal(err)
	}
	cost := func(size, crossings int) time.Duration {
		arrival, _ := netsim.NewChannel(netsim.Radio80211g()).Send(0, size, crossings)
		return arrival
	}
	for _, c := range []struct {
		what       string
		model, ns3 time.Duration
		percent    float64
	}{
		{"a small frame", cost(state, 1), measured.SmallFrame, 2},
		{"a full frame", cost(fullDatagram, 1), measured.FullFrame, 2},
		// The hub and the access point collide as they pass its datagrams on, which the model leaves out.
		{"a round through a station", (members - 1) * (cost(state, 2) + cost((members-1)*state, 2)), measured.Round, 12},
	} {
		t.Logf("%s takes %v in the model and %v in ns-3", c.what, c.model, c.ns3)
		if (c.model-c.ns3).Abs().Seconds()*100 > c.ns3.Seconds()*c.percent {
			t.Errorf("%s is more than %v %% off", c.what, c.percent)
		}
	}
}
