package trial

import (
	"errors"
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

	// The first member has founded the room by the time that the second comes.
	foundingTime = 400 * time.Millisecond
	joinInterval = 50 * time.Millisecond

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
	members  []member.Member
	workload *rand.Rand
	lateFor  time.Duration
	trace    *trace
	err      error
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
	r := &room{plan: plan, air: network, ledger: ledger{now: network.Now}}
	r.workload = r.random(workloadStream)
	network.Receive = func(from, to int, datagram []byte) {
		if to < len(r.members) {
			r.members[to].Receive(from, datagram)
		}
	}
	phases := r.random(phaseStream)
	for index := range plan.Network.Members {
		phase := within(protocol.StateInterval, phases)
		network.At(joinTime(index), func() { r.join(start, phase) })
	}
	return r, nil
}

func (r *room) random(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(r.plan.Seed, stream)) }

func within(d time.Duration, random *rand.Rand) time.Duration {
	return time.Duration(random.Int64N(int64(d)))
}

func joinTime(index int) time.Duration {
	if index == 0 {
		return 0
	}
	return foundingTime + time.Duration(index-1)*joinInterval
}

func (r *room) join(start member.Starter, phase time.Duration) {
	index := len(r.members)
	p := r.ledger.addPlayer()
	m, err := start(member.Machine{Air: r.air, Network: r.plan.Network, Index: index, Random: r.random(memberStream + uint64(index)), Game: p})
	if err != nil {
		r.err = errors.Join(r.err, err)
		return
	}
	r.members = append(r.members, m)
	r.air.Every(r.air.Now()+phase, protocol.StateInterval, func() { m.SendState(p.nextState()) })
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
	for frame := range step / member.Frame {
		r.air.At(now+frame*member.Frame+within(member.Frame, r.workload), func() { r.ledger.sampleAges(&ages) })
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

func (r *room) formed() bool { return r.ledger.acquainted() == r.plan.Network.Members }
