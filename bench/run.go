package bench

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/isle-lan/isle-lan/bench/internal/load"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

const (
	warmup = time.Second
	// On shared air the sudden workload jams a large room until it has gone over to bundles.
	airWarmup = 4 * time.Second
	// After the workload one member leaves and joins again, this often or this long.
	rejoins    = 20
	rejoinTime = time.Second
)

// Run measures one scenario, which takes about 2 s more than its Duration, or 5 s on shared air.
// An error means that it could not be measured; for broken promises see [Result.Err].
func Run(ctx context.Context, s Scenario) (Result, error) {
	return run(ctx, s, openLoopback, load.Deliver)
}

func run(ctx context.Context, s Scenario, open openFunc, deliver deliverFunc) (Result, error) {
	if err := s.Check(); err != nil {
		return Result{}, err
	}
	r := &room{scenario: s, open: open, deliver: deliver}
	if s.sharesAir() {
		r.shareAir()
	}
	defer r.close()
	players := load.NewRoom(0, s.Players)
	var joins []load.Millis
	for i, player := range players {
		took, err := r.join(ctx, player)
		if err != nil {
			return Result{}, cmp.Or(ctx.Err(), fmt.Errorf("no room formed at %s: %w", s.Name, err))
		}
		if i > 0 { // the founder only waited
			joins = append(joins, load.ToMillis(took))
		}
	}
	result := newResult(s)
	smoothed := make(chan error, 1)
	go func() { smoothed <- r.measureSmoothing(ctx, &result.Smoothing) }()
	if err := cmp.Or(r.play(ctx, players, &result), <-smoothed); err != nil {
		return Result{}, err
	}
	joins, leaves := r.rejoin(ctx, joins)
	result.Join, result.Leave = load.Summarize(joins), load.Summarize(leaves)
	return result, ctx.Err()
}

func (s Scenario) warmup() time.Duration {
	// The first states must have arrived before their age is sampled.
	travel := (2 * (s.Impairment.Delay + s.Impairment.Jitter)).Truncate(time.Second)
	if s.sharesAir() {
		return airWarmup + travel
	}
	return warmup + travel
}

func (r *room) play(ctx context.Context, players []*load.Player, result *Result) error {
	start := r.count()
	workload := load.Start(ctx, load.Plan{Warmup: r.scenario.warmup(), Duration: r.scenario.Duration, Drain: patience, Seed: r.scenario.Seed}, players)
	from, to := workload.Window()
	load.SleepUntil(ctx, from)
	before := r.count()
	if r.air != nil {
		result.Air = r.watchAir(ctx, to)
	}
	load.SleepUntil(ctx, to)
	r.count().since(before, result)
	if err := workload.Finish(ctx); err != nil {
		return err
	}
	m := workload.Measure(players...)
	result.StateAge, result.Latency, result.Faults = m.StateAge, m.Latency, m.Faults
	result.LinksBroken = r.count().leaves - start.leaves
	return nil
}

func (r *room) rejoin(ctx context.Context, earlier []load.Millis) (joins, leaves []load.Millis) {
	joins = earlier
	deadline := time.Now().Add(rejoinTime)
	for {
		leaves = append(leaves, r.leave(ctx))
		if len(leaves) == rejoins || time.Now().After(deadline) || ctx.Err() != nil {
			return joins, leaves
		}
		took, err := r.join(ctx, load.NewRoom(0, 1)[0])
		if err != nil {
			return append(joins, load.Never), leaves
		}
		joins = append(joins, load.ToMillis(took))
	}
}

// counters is a room's traffic so far.
type counters struct {
	packets, dropped, bytes int64
	leaves                  int
	links                   map[[2]protocol.MemberID]lan.Link
}

func (r *room) count() counters {
	c := counters{links: map[[2]protocol.MemberID]lan.Link{}}
	if r.air != nil {
		_, c.dropped = r.air.AirUsed()
	}
	for _, m := range r.members {
		stats := m.conn.Stats()
		c.packets += stats.Sent
		c.dropped += stats.Lost + stats.Overflowed
		c.bytes += stats.Bytes
		for _, other := range m.session.Members() {
			c.links[[2]protocol.MemberID{m.session.ID(), other.ID}] = other.Link
		}
		m.mu.Lock()
		c.leaves += m.leaves
		m.mu.Unlock()
	}
	return c
}

func (c counters) since(before counters, result *Result) {
	result.Packets, result.Bytes = c.packets-before.packets, c.bytes-before.bytes
	result.AppliedLoss = float64(c.dropped-before.dropped) / float64(max(result.Packets, 1))
	for ends, link := range c.links {
		old := before.links[ends]
		result.StaleRefused += growth(old.StaleStates, link.StaleStates)
		result.Resends += growth(old.Resends, link.Resends)
		result.Repairs += growth(old.Repairs, link.Repairs)
	}
}

// growth allows for a link that broke, and so began to count again.
func growth(before, after uint64) uint64 {
	if after < before {
		return after
	}
	return after - before
}
