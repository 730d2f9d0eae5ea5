package trial

import (
	"math/rand/v2"
	"time"

	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/air"
	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/member"
	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/stats"
	"github.com/isle-lan/isle-lan/protocol"
)

const (
	// step is the unit in which a run advances. Each has one message.
	step = 100 * time.Millisecond

	// CollapseAge is a state age p99 that no game could use. A room that stays above it for collapseTime is given up.
	CollapseAge  = time.Second
	collapseTime = 2 * time.Second
)

// Each use of chance has a stream of its own, so that every transport gets the same work from one seed.
const (
	phaseStream = iota << 56
	memberStream
	workloadStream
)

// room is the members at their work.
type room struct {
	plan     Plan
	air      *air.Air
	ledger   ledger
	start    member.Starter
	members  []member.Member
	workload *rand.Rand
	lateFor  time.Duration
	trace    *trace
}

func openRoom(plan Plan) (*room, error) {
	start, err := member.NewRoom(plan.Transport)
	if err != nil {
		return nil, err
	}
	network, err := air.Open(plan.Network, plan.Seed)
	if err != nil {
		return nil, err
	}
	r := &room{plan: plan, air: network, start: start, ledger: ledger{now: network.Now}}
	r.workload = r.random(workloadStream)
	network.Receive = func(from, to int, datagram []byte) {
		if to < len(r.members) {
			r.members[to].Receive(from, datagram)
		}
	}
	return r, nil
}

func (r *room) random(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(r.plan.Seed, stream)) }

func within(d time.Duration, random *rand.Rand) time.Duration {
	return time.Duration(random.Int64N(int64(d)))
}

// join starts the next member, whose player moves from then on.
func (r *room) join() error {
	index := len(r.members)
	p := r.ledger.addPlayer()
	m, err := r.start(member.Machine{Air: r.air, Network: r.plan.Network, Index: index, Random: r.random(memberStream + uint64(index)), Game: p})
	if err != nil {
		return err
	}
	r.members = append(r.members, m)
	phase := within(protocol.StateInterval, r.random(phaseStream+uint64(index)))
	r.air.Every(phase, protocol.StateInterval, func() { m.SendState(p.nextState()) })
	return nil
}

// advance runs one step, and returns the ages sampled in it: once in every frame, at a moment that moves.
func (r *room) advance(stage stage) (ages stats.Histogram) {
	now := r.air.Now()
	sender := r.workload.IntN(r.plan.Network.Members)
	r.air.At(now+within(step, r.workload), func() {
		if sender < len(r.members) {
			r.members[sender].SendMessage(r.ledger.players[sender].nextMessage())
		}
	})
	for frame := now; frame+member.Frame <= now+step; frame += member.Frame {
		r.air.At(frame+within(member.Frame, r.workload), func() { r.ledger.sampleAges(&ages) })
	}
	r.air.Run(step)
	if r.lateFor += step; ages.Percentile(99) <= CollapseAge {
		r.lateFor = 0
	}
	if r.trace != nil {
		r.trace.line(r, stage, ages)
	}
	return ages
}

func (r *room) collapsed() bool { return r.lateFor >= collapseTime }

// acquainted reports whether each member so far has had a state from every other.
func (r *room) acquainted() bool { return r.ledger.acquainted() == len(r.members) }
