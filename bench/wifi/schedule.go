package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/air"
	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/trial"
)

// job fills a gap in the store, and says in one line what it found.
type job func(context.Context) (string, error)

// runMissing runs what the store lacks. One failure does not stop the rest.
func runMissing(ctx context.Context, opts options, kept *store, progress io.Writer) error {
	var (
		jobs     = missingJobs(opts, kept)
		places   = make(chan struct{}, opts.workers)
		running  sync.WaitGroup
		mu       sync.Mutex
		done     int
		failures []error
	)
	for _, j := range jobs {
		if places <- struct{}{}; ctx.Err() != nil {
			break
		}
		running.Go(func() {
			defer func() { <-places }()
			summary, err := j(ctx)
			mu.Lock()
			defer mu.Unlock()
			if done++; err != nil && ctx.Err() == nil {
				failures = append(failures, err)
				summary = "a run failed"
			}
			fmt.Fprintf(progress, "%d/%d %s\n", done, len(jobs), summary)
		})
	}
	running.Wait()
	return errors.Join(append(failures, ctx.Err())...)
}

// missingJobs has the small rooms first, which are cheap.
func missingJobs(opts options, kept *store) (jobs []job) {
	networks := opts.networks()
	slices.SortStableFunc(networks, func(a, b air.Network) int { return cmp.Compare(a.Members, b.Members) })
	for _, network := range networks {
		if _, have := kept.capacity(network); !have {
			jobs = append(jobs, capacityJob(network, kept))
		}
		for _, transport := range opts.transports {
			for _, seed := range opts.seeds {
				missing := slices.DeleteFunc(opts.conditions(), func(outage time.Duration) bool {
					_, have := kept.result(key{network, outage, transport}, seed)
					return have
				})
				if len(missing) > 0 {
					outages := slices.DeleteFunc(missing, func(outage time.Duration) bool { return outage == 0 })
					jobs = append(jobs, trialJob(trial.Plan{Network: network, Transport: transport, Seed: seed, Outages: outages}, kept))
				}
			}
		}
	}
	return jobs
}

func capacityJob(network air.Network, kept *store) job {
	return func(ctx context.Context) (string, error) {
		capacity, err := runCapacity(ctx, network)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("%s: a round takes %v ms of air", network, millis(capacity.Round)), kept.keepCapacity(network, capacity)
	}
}

// trialJob starts a new room for the outages that a run did not come to.
func trialJob(plan trial.Plan, kept *store) job {
	return func(ctx context.Context) (string, error) {
		var calm trial.Result
		var cpu time.Duration
		for first := true; first || len(plan.Outages) > 0; first = false {
			results, err := runTrial(ctx, plan)
			if err != nil {
				return "", err
			}
			results[0].CPU += calm.CPU
			calm = results[0]
			for _, result := range results {
				if err := kept.keepResult(key{plan.Network, result.Outage, plan.Transport}, plan.Seed, result); err != nil {
					return "", err
				}
			}
			for _, result := range results[1:] {
				cpu += result.CPU
			}
			plan.Outages = plan.Outages[len(results)-1:]
		}
		return fmt.Sprintf("%s, %s, seed %d: %s, calm age %v ms, %.1f s of CPU",
			plan.Network, plan.Transport, plan.Seed, calm.Course, millis(calm.Age.Percentile(99)), (cpu + calm.CPU).Seconds()), nil
	}
}
