package trial

import (
	"errors"
	"time"

	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/air"
	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/stats"
	"github.com/isle-lan/isle-lan/protocol"
)

// fullDatagram is the most that isle-lan puts in one.
const fullDatagram = 1200

// Capacity is what a network can carry, found with no transport at all.
type Capacity struct {
	// SmallFrame and FullFrame are the air that one state and one full datagram take, alone, for one hop of the last member's radio.
	SmallFrame time.Duration `json:"smallFrameNs"`
	FullFrame  time.Duration `json:"fullFrameNs"`
	// Round is the air that it takes for each member to send one state to the hub, and the hub all the others' to each.
	Round time.Duration `json:"roundNs"`
}

// AllowedAge is what the air allows: a state is up to one interval old when its round takes it, and is replaced a round later.
func (c Capacity) AllowedAge() time.Duration { return protocol.StateInterval + c.Round }

// MeasureCapacity sends bare datagrams over the network.
func MeasureCapacity(network air.Network) (Capacity, error) {
	a, err := air.Open(network, 1)
	if err != nil {
		return Capacity{}, err
	}
	p := &probe{air: a, network: network}
	a.Receive = func(int, int, []byte) { p.awaited-- }
	c := Capacity{SmallFrame: p.hop(stateSize), FullFrame: p.hop(fullDatagram), Round: p.round()}
	if p.awaited > 0 {
		return c, errors.New("an idle network lost a datagram")
	}
	return c, nil
}

type probe struct {
	air     *air.Air
	network air.Network
	awaited int
}

func (p *probe) send(from, to, size int) {
	p.awaited++
	p.air.Send(from, to, make([]byte, size))
}

// cost is the air that it takes to deliver what has been sent.
func (p *probe) cost() time.Duration {
	const pace, limit = time.Millisecond, time.Second
	before := p.air.Usage()
	for end := p.air.Now() + limit; p.awaited > 0 && p.air.Now() < end; {
		p.air.Run(pace)
	}
	p.air.Run(pace) // for the last ack
	return p.air.Usage().Since(before).Used
}

// hop takes the middle of several tries, since some meet a beacon. Between two stations there are two hops.
func (p *probe) hop(size int) time.Duration {
	const tries = 21
	var costs stats.Histogram
	last := p.network.Members - 1
	for range tries {
		frames := p.air.Usage().Frames
		p.send(last, last-1, size)
		cost := p.cost()
		costs.Add(cost / time.Duration(max(p.air.Usage().Frames-frames, 1)))
	}
	return costs.Percentile(50)
}

func (p *probe) round() (used time.Duration) {
	const statesPerDatagram = fullDatagram / stateSize
	hub := p.network.Hub()
	for m := range p.network.Members {
		if m != hub {
			p.send(m, hub, stateSize)
			used += p.cost()
		}
	}
	for m := range p.network.Members {
		for states := p.network.Members - 1; states > 0 && m != hub; states -= statesPerDatagram {
			p.send(hub, m, min(states, statesPerDatagram)*stateSize)
		}
	}
	return used + p.cost()
}
