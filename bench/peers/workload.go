package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/isle-lan/isle-lan/bench"
	"github.com/isle-lan/isle-lan/bench/internal/load"
	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/bench/peers/internal/transport"
)

// connectLimit bounds set-up, which happens before any loss is applied.
const connectLimit = 20 * time.Second

// link is a pair of players over one transport.
type link struct {
	name    transport.Name
	players []*load.Player // the listening one first
	pair    *transport.Pair
	relay   *relay // nil where the kernel applies the loss
}

// testbed is links under one condition.
type testbed struct {
	links   []*link
	relayed bool
	profile netsim.Impairment // of the relays
}

// newTestbed connects the links, and then impairs them. The nth link of each
// transport gets the same seed.
func newTestbed(ctx context.Context, s step, pairs int, seed uint64) (*testbed, error) {
	if err := setLoss(ctx, 0, nil); err != nil {
		return nil, err
	}
	_, byKernel := randomLoss[s.condition]
	b := &testbed{relayed: !byKernel}
	b.profile, _ = bench.Profile(string(s.condition), 2) // random loss has none
	failures := make([]error, len(s.transports)*pairs)
	var connecting sync.WaitGroup
	for i := range failures {
		t := s.transports[i/pairs]
		l := &link{name: t.Name, players: load.NewRoom(load.PlayerID(2*i), 2)}
		b.links = append(b.links, l)
		connecting.Go(func() { failures[i] = b.connect(ctx, l, t, seed<<16+uint64(i%pairs)) })
	}
	connecting.Wait()
	err := errors.Join(failures...)
	if err == nil {
		err = b.impair(ctx, s.condition)
	}
	if err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

func (b *testbed) connect(ctx context.Context, l *link, t transport.Transport, seed uint64) (err error) {
	ctx, cancel := context.WithTimeout(ctx, connectLimit)
	defer cancel()
	route := transport.Direct
	if b.relayed {
		if l.relay, err = newRelay(seed); err != nil {
			return err
		}
		// The delay is there from the start, or a transport would learn a round trip that is never seen again.
		l.relay.set(netsim.Impairment{Delay: b.profile.Delay, Jitter: b.profile.Jitter})
		route = l.relay.route
	}
	if l.pair, err = t.Connect(ctx, l.players[0], l.players[1], route); err != nil {
		return err
	}
	l.players[0].Sender, l.players[1].Sender = l.pair.Listening, l.pair.Dialling
	return nil
}

func (b *testbed) impair(ctx context.Context, c condition) error {
	if !b.relayed {
		ports := map[transport.Name][]uint16{}
		for _, l := range b.links {
			ports[l.name] = append(ports[l.name], l.pair.Port())
		}
		return setLoss(ctx, randomLoss[c], ports)
	}
	for _, l := range b.links {
		l.relay.set(b.profile)
	}
	return nil
}

func (b *testbed) read(ctx context.Context) (reading, error) {
	if !b.relayed {
		return readKernelCounters(ctx)
	}
	r := reading{at: time.Now(), of: map[transport.Name]traffic{}}
	for _, l := range b.links {
		t := r.of[l.name]
		l.relay.addTo(&t)
		r.of[l.name] = t
	}
	return r, nil
}

// players lists those of one transport, or with no name those of all.
func (b *testbed) players(name transport.Name) (players []*load.Player) {
	for _, l := range b.links {
		if name == "" || name == l.name {
			players = append(players, l.players...)
		}
	}
	return players
}

func (b *testbed) close() {
	var closing sync.WaitGroup
	for _, l := range b.links {
		closing.Go(func() {
			if l.pair != nil {
				l.pair.Close()
			}
			if l.relay != nil {
				l.relay.close()
			}
		})
	}
	closing.Wait()
}

// measureWorkload runs all the transports at once, so that whatever else
// happens on the machine happens to all of them.
func (h *harness) measureWorkload(ctx context.Context, s step) error {
	b, err := newTestbed(ctx, s, h.pairs, h.seed)
	if err != nil {
		return err
	}
	defer b.close()
	plan := load.Plan{Warmup: h.warmup, Duration: h.duration, Drain: h.drain, Seed: h.seed}
	if s.section == statesSection {
		plan.StatesOnly, plan.Duration = true, h.statesDuration
	}
	for _, l := range b.links {
		if l.relay != nil && l.name == transport.Isle {
			l.relay.startTrace()
		}
	}
	run := load.Start(ctx, plan, b.players(""))
	from, to := run.Window()
	load.SleepUntil(ctx, from)
	busy := watchMachine()
	before, errBefore := b.read(ctx)
	load.SleepUntil(ctx, to)
	after, errAfter := b.read(ctx)
	busyMeanwhile := busy()
	if err := errors.Join(errBefore, errAfter, run.Finish(ctx)); err != nil {
		return err
	}
	for _, t := range s.transports {
		f := figures{machineBusy: busyMeanwhile}
		f.addTraffic(before, after, t.Name, 2*h.pairs)
		if err := b.addDelivery(f, t.Name, run.Measure(b.players(t.Name)...)); err != nil {
			return err
		}
		h.report.add(s.key(t.Name), f)
	}
	return nil
}

func (f figures) addTraffic(before, after reading, name transport.Name, senders int) {
	a, b := before.of[name], after.of[name]
	senderSeconds := figure(senders) * figure(after.at.Sub(before.at).Seconds())
	f[bytesPerSecond] = figure(b.bytes-a.bytes) / senderSeconds
	f[packetsPerSecond] = figure(b.packets-a.packets) / senderSeconds
	f[appliedLoss] = 100 * figure(b.dropped-a.dropped) / figure(max(b.packets-a.packets, 1))
}

func (f figures) addAge(age load.Summary) {
	f[frames], f[ageMedian], f[ageP99] = figure(age.Samples), figure(age.P50), figure(age.P99)
}

func (f figures) addTimes(times load.Summary) {
	f[samples], f[median], f[p99], f[tail] = figure(times.Samples), figure(times.P50), figure(times.P99), figure(times.Tail)
}

func (b *testbed) addDelivery(f figures, name transport.Name, m load.Measurement) error {
	// Raw UDP promises no order, and QUIC none for its datagrams.
	if name != transport.UDP && (m.Faults.Repeated+m.Faults.Reordered > 0 || m.Faults.Stale > 0 && name != transport.QUIC) || m.Faults.Corrupt > 0 {
		return fmt.Errorf("%s delivered wrongly: %+v", name, m.Faults)
	}
	f.addAge(m.StateAge)
	if m.Latency.Samples == 0 {
		return nil
	}
	f.addTimes(m.Latency)
	f[undelivered] = figure(m.Faults.Lost)
	if name != transport.Isle {
		return nil
	}
	return b.addOwnFigures(f, m)
}

// addOwnFigures adds what is measured of isle-lan alone.
func (b *testbed) addOwnFigures(f figures, m load.Measurement) error {
	var traced, needless int
	f[linksDropped] = 0
	for _, l := range b.links {
		if l.pair.Dropped() && l.name == transport.Isle {
			f[linksDropped]++
		}
		if l.relay != nil && l.relay.trace != nil {
			messages, resent := l.relay.trace.count()
			traced, needless = traced+messages, needless+resent
		}
	}
	if !b.relayed {
		return nil
	}
	if traced < m.Latency.Samples-m.Faults.Lost {
		return fmt.Errorf("the trace saw only %d of %d messages: bring trace.go up to date with the wire format", traced, m.Latency.Samples)
	}
	f[needlessResends] = 100 * figure(needless) / figure(max(traced, 1))
	return nil
}
