package main

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"syscall"
	"time"

	"github.com/isle-lan/isle-lan/bench/internal/load"
	"github.com/isle-lan/isle-lan/bench/peers/internal/transport"
)

// joinInterval is the time between two attempts, of whichever transports.
const joinInterval = 2500 * time.Microsecond

// measureJoins lets the transports take turns, each attempt with a listener of
// its own. It times the dial alone.
func (h *harness) measureJoins(ctx context.Context, s step) error {
	if err := setLoss(ctx, randomLoss[s.condition], nil); err != nil {
		return err
	}
	times, failures := make([][]load.Millis, len(s.transports)), make([]error, h.joins*len(s.transports))
	for i := range times {
		times[i] = make([]load.Millis, h.joins)
	}
	var attempts sync.WaitGroup
	busy, start := watchMachine(), time.Now()
	for n := 0; n < len(failures) && load.SleepUntil(ctx, start.Add(time.Duration(n)*joinInterval)); n++ {
		i := n % len(s.transports)
		attempts.Go(func() { times[i][n/len(s.transports)], failures[n] = timeJoin(ctx, s.transports[i], h.joinLimit) })
	}
	busyMeanwhile := busy()
	attempts.Wait()
	if err := errors.Join(ctx.Err(), cmp.Or(failures...)); err != nil {
		return err
	}
	for i, t := range s.transports {
		f := figures{machineBusy: busyMeanwhile, undelivered: countNever(times[i])}
		f.addTimes(load.Summarize(times[i]))
		h.report.add(s.key(t.Name), f)
	}
	return nil
}

func timeJoin(ctx context.Context, t transport.Transport, limit time.Duration) (load.Millis, error) {
	l, err := t.Listen(ctx, 1, discard{})
	if err != nil {
		return 0, err
	}
	defer l.Close()
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	start := time.Now()
	end, err := t.Dial(ctx, l.Addr, discard{})
	took := time.Since(start)
	switch {
	case err == nil:
		_ = end.Close() // it has been measured
		return load.ToMillis(took), nil
	case outOfResources(err):
		return 0, err
	default:
		return load.Never, nil
	}
}

// outOfResources is the harness's failure, which must not count against a transport.
func outOfResources(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, syscall.EADDRNOTAVAIL)
}

func countNever(times []load.Millis) (n figure) {
	for _, t := range times {
		if t == load.Never {
			n++
		}
	}
	return n
}

type discard struct{}

func (discard) State([]byte)   {}
func (discard) Message([]byte) {}
