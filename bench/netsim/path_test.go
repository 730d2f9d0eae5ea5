package netsim_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
)

const (
	ms      = time.Millisecond
	samples = 50_000
	// A payload that takes exactly 1 ms at megabit.
	payloadSize = 125 - netsim.HeaderBytes
	megabit     = 1_000_000
)

var everything = netsim.Impairment{
	Loss: 0.2, Burst: 3, Delay: 10 * ms, Jitter: 8 * ms, Reorder: 0.1, Duplicate: 0.1, Bandwidth: megabit,
}

// trace sends a datagram every gap, and returns how long each one's copies took.
func trace(path *netsim.Path, count int, gap time.Duration) [][]time.Duration {
	delays := make([][]time.Duration, count)
	for i := range delays {
		now := time.Duration(i) * gap
		for _, arrival := range path.Send(now, payloadSize) {
			delays[i] = append(delays[i], arrival-now)
		}
	}
	return delays
}

func checkNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.4f, want %.4f ± %.4f", what, got, want, tolerance)
	}
}

func TestAPerfectPathDeliversEverythingAtOnce(t *testing.T) {
	path := netsim.NewPath(netsim.Impairment{}, 1)
	for i, delays := range trace(path, 1000, ms) {
		if !slices.Equal(delays, []time.Duration{0}) {
			t.Fatalf("datagram %d took %v", i, delays)
		}
	}
	if got, want := path.Stats(), (netsim.Stats{Sent: 1000, Bytes: 125_000}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestLossKeepsItsShareAndItsBurstLength(t *testing.T) {
	for _, tc := range []struct{ loss, burst, wantRun float64 }{
		{0.05, 0, 1 / 0.95},
		{0.3, 1, 1 / 0.7},
		{0.02, 3, 3},
		{0.15, 4, 4},
		{0.3, 8, 8},
		{0.9, 2, 9}, // runs of two cannot add up to 90 %
		{1, 5, samples},
	} {
		t.Run(fmt.Sprint(tc.loss, " in bursts of ", tc.burst), func(t *testing.T) {
			path := netsim.NewPath(netsim.Impairment{Loss: tc.loss, Burst: tc.burst}, 1)
			lost, runs, inRun := 0.0, 0.0, false
			for range samples {
				dropped := len(path.Send(0, payloadSize)) == 0
				if dropped {
					lost++
				}
				if dropped && !inRun {
					runs++
				}
				inRun = dropped
			}
			checkNear(t, "the share lost", lost/samples, tc.loss, min(0.02, tc.loss/5))
			checkNear(t, "the mean run", lost/runs, tc.wantRun, tc.wantRun/10)
			checkNear(t, "Stats.Lost", float64(path.Stats().Lost), lost, 0)
		})
	}
}

// A handshake is a path's first datagram, so it must not be spared.
func TestTheFirstDatagramIsLostAsOftenAsAnyOther(t *testing.T) {
	const paths = 5000
	lost := 0.0
	for seed := range uint64(paths) {
		if len(netsim.NewPath(netsim.Impairment{Loss: 0.3, Burst: 8}, seed).Send(0, 1)) == 0 {
			lost++
		}
	}
	checkNear(t, "the share lost", lost/paths, 0.3, 0.02)
}

func TestTheSeedDecidesEverything(t *testing.T) {
	run := func(seed uint64) string { return fmt.Sprint(trace(netsim.NewPath(everything, seed), 200, ms)) }
	if first := run(1); first != run(1) || first == run(2) {
		t.Error("want one history from one seed, and another from another")
	}
}

func TestASeedLosesTheSameDatagramsAtAnyDelay(t *testing.T) {
	plain := trace(netsim.NewPath(netsim.Impairment{Loss: everything.Loss, Burst: everything.Burst}, 1), 1000, ms)
	for i, delays := range trace(netsim.NewPath(everything, 1), 1000, ms) {
		if (len(delays) == 0) != (len(plain[i]) == 0) {
			t.Fatalf("datagram %d was lost only once", i)
		}
	}
}

func TestJitterIsUniformAroundTheDelay(t *testing.T) {
	delays := slices.Concat(trace(netsim.NewPath(netsim.Impairment{Delay: 10 * ms, Jitter: 8 * ms}, 1), samples, time.Second)...)
	slices.Sort(delays)
	for quarter, want := range []float64{2, 6, 10, 14, 18} {
		checkNear(t, fmt.Sprint("quartile ", quarter), delays[quarter*(samples-1)/4].Seconds()*1000, want, 0.15)
	}
}

func TestJitterNeitherReordersNorDeliversEarly(t *testing.T) {
	const gap = 5 * ms
	var last time.Duration
	for i, delays := range trace(netsim.NewPath(netsim.Impairment{Delay: ms, Jitter: 20 * ms, Duplicate: 0.2}, 1), samples, gap) {
		for _, delay := range delays {
			arrival := time.Duration(i)*gap + delay
			if delay < 0 || arrival < last {
				t.Fatalf("datagram %d took %v and arrived at %v, after one at %v", i, delay, arrival, last)
			}
			last = arrival
		}
	}
}

func TestReorderHoldsBackItsShareAndNoOthers(t *testing.T) {
	held, longest := 0.0, time.Duration(0)
	for _, delays := range trace(netsim.NewPath(netsim.Impairment{Delay: 5 * ms, Reorder: 0.1}, 1), samples, ms) {
		if hold := delays[0] - 5*ms; hold != 0 {
			held++
			longest = max(longest, hold)
		}
	}
	checkNear(t, "the share held", held/samples, 0.1, 0.005)
	checkNear(t, "the longest hold in ms", longest.Seconds()*1000, 100, 1)
}

func TestDuplicateRepeatsItsShareEarlierCopyFirst(t *testing.T) {
	path := netsim.NewPath(netsim.Impairment{Duplicate: 0.25, Reorder: 0.5}, 1)
	copies := -samples
	for _, delays := range trace(path, samples, ms) {
		copies += len(delays)
		if !slices.IsSorted(delays) {
			t.Fatalf("copies arrive after %v", delays)
		}
	}
	checkNear(t, "the share repeated", float64(copies)/samples, 0.25, 0.01)
	checkNear(t, "Stats.Duplicated", float64(path.Stats().Duplicated), float64(copies), 0)
}

func TestTheQueueSpacesDatagramsAndDropsItsTail(t *testing.T) {
	for queue, fit := range map[time.Duration]int{0: 101, 9 * ms: 10} {
		path := netsim.NewPath(netsim.Impairment{Bandwidth: megabit, Queue: queue}, 1)
		for i, delays := range trace(path, 200, 0) {
			var want []time.Duration
			if i < fit {
				want = append(want, time.Duration(i+1)*ms)
			}
			if !slices.Equal(delays, want) {
				t.Fatalf("queue %v: datagram %d took %v, want %v", queue, i, delays, want)
			}
		}
		if got := path.Stats(); got.Overflowed != int64(200-fit) || got.Lost != 0 {
			t.Errorf("queue %v: got %+v, want %d overflowed", queue, got, 200-fit)
		}
		if got := path.Send(time.Second, payloadSize); !slices.Equal(got, []time.Duration{time.Second + ms}) {
			t.Errorf("queue %v: after draining, arrival is at %v", queue, got)
		}
	}
}

func TestSetEndsABurst(t *testing.T) {
	path := netsim.NewPath(netsim.Impairment{Loss: 1, Burst: 1000}, 1)
	before := len(path.Send(0, 1))
	path.Set(netsim.Impairment{})
	if after := len(path.Send(0, 1)); before != 0 || after != 1 {
		t.Errorf("got %d arrivals and then %d, want 0 and then 1", before, after)
	}
}

func TestSendDoesNotAllocate(t *testing.T) {
	path, now := netsim.NewPath(everything, 1), time.Duration(0)
	allocations := testing.AllocsPerRun(10, func() {
		for range 100 {
			now += ms
			path.Send(now, payloadSize)
		}
	})
	if allocations != 0 {
		t.Errorf("got %v allocations, want none", allocations)
	}
}

func TestCheckNamesTheFieldAndWhatIsAllowed(t *testing.T) {
	for want, imp := range map[string]netsim.Impairment{
		"loss is 30: use a share from 0 to 1": {Loss: 30},
		"loss is NaN: use":                    {Loss: math.NaN()},
		"reorder is -0.1: use":                {Reorder: -0.1},
		"duplicate is 2: use":                 {Duplicate: 2},
		"burst is -1: use":                    {Burst: -1},
		"burst is +Inf: use":                  {Burst: math.Inf(1)},
		"delay is -1ms: use":                  {Delay: -ms},
		"jitter is 2h0m0s: use":               {Jitter: 2 * time.Hour},
		"queue is -1ms: use":                  {Queue: -ms},
		"bandwidth is -1: use":                {Bandwidth: -1},
	} {
		if err := imp.Check(); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
	for _, imp := range []netsim.Impairment{{}, {Loss: 1}, everything} {
		if err := imp.Check(); err != nil {
			t.Errorf("%+v: %v", imp, err)
		}
	}
}
