// Package bench measures a room under loss: real members on loopback sockets or a
// modelled radio channel, each behind a [netsim.Conn]. It needs no privileges.
package bench

import (
	"errors"
	"fmt"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/protocol"
)

// Every sample is kept until the end, so the length of a run is bounded.
const (
	minDuration = 100 * time.Millisecond
	maxDuration = 10 * time.Minute
)

// Scenario is one room on one kind of network.
type Scenario struct {
	// Name heads the scenario's column in a table.
	Name string
	// Players each send 15 states and 10 messages a second to all the others.
	Players int
	// Duration is the measured time, after a second of warm-up, or four on shared air.
	Duration time.Duration
	// Seed decides the fate of each datagram, and when each payload is sent.
	Seed uint64
	// Impairment applies to what each member sends.
	Impairment netsim.Impairment
	// Radio, unless it is zero, is a channel that all members share, in memory.
	Radio netsim.Radio
	// Outage stops that channel once for so long, a quarter into the measured time.
	Outage time.Duration
}

func (s Scenario) sharesAir() bool { return s.Radio != netsim.Radio{} }

// Check says why Run would refuse s.
func (s Scenario) Check() error {
	if s.Players < protocol.MinMembers || s.Players > protocol.MaxMembers {
		return fmt.Errorf("a room cannot hold %d players: use %d to %d", s.Players, protocol.MinMembers, protocol.MaxMembers)
	}
	if s.Duration < minDuration || s.Duration > maxDuration {
		return fmt.Errorf("a duration of %v is out of range: use 100ms to 10m", s.Duration)
	}
	if r := s.Radio; s.sharesAir() && (r.Bandwidth <= 0 || r.FrameTime < 0 || r.Queue < 0) {
		return fmt.Errorf("the radio %+v cannot send: give it a bandwidth, and no negative time", r)
	}
	if s.Outage != 0 && !s.sharesAir() {
		return errors.New("an outage needs shared air")
	}
	if s.Outage < 0 || s.Outage > s.Duration/2 {
		return fmt.Errorf("an outage of %v is out of range: use up to half the duration, %v", s.Outage, s.Duration/2)
	}
	return s.Impairment.Check()
}

// Profile returns a named kind of network: wired, wifi, bad-wifi or congested.
// The last one grows with the room, so that it is always nearly full.
func Profile(name string, players int) (netsim.Impairment, error) {
	const (
		ms = time.Millisecond
		// tightRate is about a tenth more than one link's workload needs without loss.
		tightRate = 24_000
	)
	switch name {
	case "wired":
		return netsim.Impairment{}, nil
	case "wifi":
		return netsim.Impairment{Delay: 2 * ms, Jitter: 2 * ms, Loss: 0.02, Burst: 3}, nil
	case "bad-wifi":
		return netsim.Impairment{Delay: 10 * ms, Jitter: 8 * ms, Loss: 0.15, Burst: 3}, nil
	case "congested":
		return netsim.Impairment{Delay: 2 * ms, Loss: 0.02, Bandwidth: netsim.BitRate(players-1) * tightRate, Queue: 200 * ms}, nil
	default:
		return netsim.Impairment{}, fmt.Errorf("there is no profile %q: use wired, wifi, bad-wifi or congested", name)
	}
}
