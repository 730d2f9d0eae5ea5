package main

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/isle-lan/isle-lan/bench/internal/load"
	"github.com/isle-lan/isle-lan/bench/peers/internal/transport"
	"github.com/isle-lan/isle-lan/protocol"
)

const (
	fanOutWidth    = protocol.MaxMembers - 1
	fanOutInterval = 6 * time.Millisecond // a receiver that reads on a beat still gets each state
)

type stateCounter struct {
	discard
	atomic.Int64
}

func (c *stateCounter) State([]byte) { c.Add(1) }

func (h *harness) measureFanOut(ctx context.Context, s step) error {
	if err := removeRules(ctx); err != nil {
		return err
	}
	for _, t := range s.transports {
		f, err := h.fanOut(ctx, t)
		if err != nil {
			return fmt.Errorf("%s: %w", t.Name, err)
		}
		h.report.add(s.key(t.Name), f)
	}
	return nil
}

func (h *harness) fanOut(ctx context.Context, t transport.Transport) (figures, error) {
	setUp, cancel := context.WithTimeout(ctx, connectLimit)
	defer cancel()
	l, err := t.Listen(setUp, fanOutWidth, discard{})
	if err != nil {
		return nil, err
	}
	defer l.Close()
	var received stateCounter
	for range fanOutWidth {
		end, err := t.Dial(setUp, l.Addr, &received)
		if err != nil {
			return nil, err
		}
		defer end.Close()
	}
	sender, err := l.Accept(setUp)
	if err != nil {
		return nil, err
	}
	state := load.SampleState()
	send := func() { _ = sender.SendState(state) } // a failure shows in what is received
	timeCalls(ctx, h.fanOuts/4, send)
	// Keep-alives allocate too, if anything does. An idle spell of the same length says how much.
	_, idleAllocations := timeCalls(ctx, h.fanOuts, func() {})
	before, busy := received.Load(), watchMachine()
	cpu, allocations := timeCalls(ctx, h.fanOuts, send)
	arrived := figure(received.Load()-before) / figure(h.fanOuts*fanOutWidth)
	return figures{
		samples: figure(cpu.Samples), sendMicros: 1000 * figure(cpu.P50), statesRead: 100 * arrived,
		allocationsPerState: max(0, allocations-idleAllocations), machineBusy: busy(),
	}, ctx.Err()
}

// timeCalls returns the CPU time of this thread in each call, the kernel's
// included, and the allocations of the whole process for one call.
func timeCalls(ctx context.Context, count int, call func()) (cpu load.Summary, allocations figure) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	times := make([]load.Millis, 0, count)
	before := countAllocations()
	for len(times) < count && ctx.Err() == nil {
		start := cpuTime(unix.CLOCK_THREAD_CPUTIME_ID)
		call()
		times = append(times, load.ToMillis(cpuTime(unix.CLOCK_THREAD_CPUTIME_ID)-start))
		time.Sleep(fanOutInterval)
	}
	allocations = figure(countAllocations()-before) / figure(count)
	return load.Summarize(times), allocations
}

func countAllocations() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.Mallocs + transport.ENetAllocations()
}
