package bench

import (
	"fmt"
	"strings"

	"github.com/isle-lan/isle-lan/bench/internal/load"
	"github.com/isle-lan/isle-lan/bench/netsim"
)

// Summary describes a set of times in milliseconds: Samples, P50, P99, Max and
// Tail, the mean of the worst 1 %. What never arrived is +Inf, and null in JSON.
type Summary = load.Summary

// Faults counts broken promises: messages Lost, Repeated or Reordered, Stale
// states that were delivered, and Corrupt payloads.
type Faults = load.Faults

// Result is what one scenario measured. Counters are sums over all members for
// the measured time.
type Result struct {
	Name    string  `json:"name"`
	Players int     `json:"players"`
	Seconds float64 `json:"seconds"`
	Seed    uint64  `json:"seed"`
	Network network `json:"network"`

	// AppliedLoss is the share of packets that were dropped, by chance or by a full queue.
	AppliedLoss float64 `json:"appliedLoss"`
	// StateAge is how long ago the newest state was sent, sampled at 60 Hz.
	StateAge Summary `json:"stateAgeMs"`
	// Latency is from the send of a message to its delivery.
	Latency Summary `json:"latencyMs"`
	// Join is how long lan.Join takes with the host's address known.
	Join Summary `json:"joinMs"`
	// Leave is from Close until every other member has seen the leave.
	Leave Summary `json:"leaveMs"`
	// Smoothing is measured at the same time, in rooms of its own.
	Smoothing Smoothing `json:"smoothing"`
	// Air is nil without a Radio. It has the Outage, the shares of the time that the channel was
	// Busy and that states were Carried, and the Carriers, numbered from 1 as they joined.
	Air *airReport `json:"air,omitempty"`

	StaleRefused uint64 `json:"staleStatesRefused"`
	Resends      uint64 `json:"resends"`
	Repairs      uint64 `json:"repairs"`
	// Packets and Bytes include those that were dropped, and IPv4 and UDP headers.
	Packets int64 `json:"packets"`
	Bytes   int64 `json:"bytes"`

	// LinksBroken counts how often a member saw another leave during the workload.
	LinksBroken int    `json:"linksBroken"`
	Faults      Faults `json:"faults"`
}

// network is an impairment in the units of the report.
type network struct {
	Loss      float64        `json:"loss"`
	Burst     float64        `json:"burst"`
	Delay     load.Millis    `json:"delayMs"`
	Jitter    load.Millis    `json:"jitterMs"`
	Reorder   float64        `json:"reorder"`
	Duplicate float64        `json:"duplicate"`
	Bandwidth netsim.BitRate `json:"bitsPerSecond"`
}

func newResult(s Scenario) Result {
	imp := s.Impairment
	return Result{
		Name: s.Name, Players: s.Players, Seconds: s.Duration.Seconds(), Seed: s.Seed,
		Network: network{imp.Loss, imp.Burst, load.ToMillis(imp.Delay), load.ToMillis(imp.Jitter), imp.Reorder, imp.Duplicate, imp.Bandwidth},
	}
}

// Err names the promises that were broken, and is nil if there are none.
func (r Result) Err() error {
	var broken []string
	note := func(count int, what string) {
		if count > 0 {
			broken = append(broken, fmt.Sprintf("%s: %d", what, count))
		}
	}
	note(r.Faults.Lost, "messages lost")
	note(r.Faults.Repeated, "messages repeated")
	note(r.Faults.Reordered, "messages reordered")
	note(r.Faults.Stale, "stale states delivered")
	note(r.Faults.Corrupt, "payloads corrupt")
	if len(broken) == 0 {
		return nil
	}
	note(r.LinksBroken, "links broken")
	return fmt.Errorf("delivery failed at %s (%s)", r.Name, strings.Join(broken, ", "))
}
