package main

import (
	"context"
	"errors"
	"time"

	"github.com/isle-lan/isle-lan/bench/internal/load"
	"github.com/isle-lan/isle-lan/bench/peers/internal/transport"
)

// measureLarge takes one transport at a time, since a transfer can fill a core.
func (h *harness) measureLarge(ctx context.Context, s step) error {
	for _, t := range s.transports {
		f, err := h.transfer(ctx, step{s.section, s.condition, []transport.Transport{t}})
		if err != nil {
			return err
		}
		h.report.add(s.key(t.Name), f)
	}
	return nil
}

// transfer sends one large message after another beside the states, so that
// every frame of the receiver falls within a transfer.
func (h *harness) transfer(ctx context.Context, s step) (figures, error) {
	b, err := newTestbed(ctx, s, 1, h.seed)
	if err != nil {
		return nil, err
	}
	defer b.close()
	l := b.links[0]
	plan := load.Plan{Warmup: h.warmup / 3, Duration: h.largePeer, StatesOnly: true, Seed: h.seed}
	if l.name == transport.Isle {
		plan.Duration = h.largeOwn // its state age has a target, and needs the frames
	}
	run, busy := load.Start(ctx, plan, l.players), watchMachine()
	from, to := run.Window()
	var times []load.Millis
	for load.SleepUntil(ctx, from) && time.Now().Before(to) && countNever(times) == 0 {
		times = append(times, timeLarge(ctx, l.players[0], l.players[1], h.limit))
	}
	f := figures{machineBusy: busy(), undelivered: countNever(times)}
	f.addTimes(load.Summarize(times))
	_, oversized := b.read(ctx)
	if err := errors.Join(run.Finish(ctx), oversized); err != nil {
		return nil, err
	}
	return f, b.addDelivery(f, l.name, run.Measure(l.players[1]))
}

func timeLarge(ctx context.Context, from, to *load.Player, limit time.Duration) load.Millis {
	payload := load.Large()
	start := time.Now()
	go func() { _ = from.Sender.SendMessage(payload) }() // it may block; a failure shows as never
	select {
	case at := <-to.LargeArrived:
		return load.ToMillis(at.Sub(start))
	case <-time.After(limit):
	case <-ctx.Done():
	}
	return load.Never
}
