package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/protocol"
)

// churn upsets the room in rounds. After each, the room must agree again.
type churn struct {
	duration time.Duration
}

var upsets = []struct {
	name  string
	apply func(r *room, chosen []*member) error
}{
	{"leave", func(r *room, chosen []*member) error { r.remove(chosen, false); return nil }},
	{"crash", func(r *room, chosen []*member) error { r.remove(chosen, true); return nil }},
	{"split", func(r *room, chosen []*member) error {
		r.divided.Store(true)
		return r.split(chosen, protocol.Timeout+1500*time.Millisecond)
	}},
	{"outage", func(r *room, chosen []*member) error { return r.split(chosen, protocol.Timeout/4) }},
}

func (c *churn) check() error {
	if c.duration <= 0 {
		return errors.New("-for must be above 0")
	}
	return nil
}

func (c *churn) play(r *room) error {
	slowest := make([]time.Duration, len(upsets))
	round := 0
	for start := time.Now(); time.Since(start) < c.duration; round++ {
		kind := round % len(upsets)
		chosen := r.choose()
		if err := upsets[kind].apply(r, chosen); err != nil {
			return err
		}
		over := time.Now()
		if err := r.fill(); err != nil {
			return fmt.Errorf("after a %s: %w", upsets[kind].name, err)
		}
		r.divided.Store(false)
		took := time.Since(over).Round(time.Millisecond)
		slowest[kind] = max(slowest[kind], took)
		fmt.Printf("%6v  %-6s of %2d  whole again after %-7v heap %v\n",
			time.Since(start).Round(time.Second), upsets[kind].name, len(chosen), took, r.heap.sample())
		if err := r.wait(time.Second); err != nil {
			return err
		}
	}
	for kind, took := range slowest[:min(round, len(slowest))] {
		fmt.Printf("slowest %s of the %d rounds: %v\n", upsets[kind].name, round, took)
	}
	return nil
}

// choose picks up to half the members, and the host more often than the others.
func (r *room) choose() []*member {
	host, chosen := r.host(), slices.Clone(r.members)
	r.random.Shuffle(len(chosen), func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
	chosen = chosen[:1+r.random.IntN(len(chosen)/2)]
	if r.random.IntN(3) == 0 && !slices.Contains(chosen, host) {
		chosen[0] = host
	}
	return chosen
}

func (r *room) split(chosen []*member, d time.Duration) error {
	for _, m := range chosen {
		r.network.apart.Store(m.socket.port(), true)
	}
	defer r.network.apart.Clear()
	return r.wait(d)
}
