package stats

import (
	"testing"
	"time"
)

const ms = time.Millisecond

func of(samples ...time.Duration) (h Histogram) {
	for _, sample := range samples {
		h.Add(sample)
	}
	return h
}

func upTo(last time.Duration) (h Histogram) {
	for d := ms; d <= last; d += ms {
		h.Add(d)
	}
	return h
}

func TestPercentileIsByNearestRankAndTailIsTheMeanOfTheWorstHundredth(t *testing.T) {
	for name, c := range map[string]struct {
		samples        Histogram
		p50, p99, tail time.Duration
	}{
		"none":                {},
		"one":                 {of(7 * ms), 7 * ms, 7 * ms, 7 * ms},
		"a hundred":           {upTo(100 * ms), 50 * ms, 99 * ms, 100 * ms},
		"one more":            {upTo(101 * ms), 51 * ms, 100 * ms, 100500 * time.Microsecond},
		"part of a big count": {Histogram{1000: 399, 9000: 1}, ms, ms, 3 * ms},
	} {
		h := c.samples
		if p50, p99, tail := h.Percentile(50), h.Percentile(99), h.Tail(); p50 != c.p50 || p99 != c.p99 || tail != c.tail {
			t.Errorf("%s: p50, p99 and tail are %v, %v and %v, want %v, %v and %v", name, p50, p99, tail, c.p50, c.p99, c.tail)
		}
	}
}

func TestRoundingErrsByAtMostHalfAPercent(t *testing.T) {
	for d := 100 * time.Microsecond; d < time.Minute; d += d/97 + 1 {
		if got := of(d).Percentile(50); (got - d).Abs() > d/200 {
			t.Fatalf("%v became %v", d, got)
		}
	}
}

func TestMergingPoolsSamplesAndLeavesTheOtherAlone(t *testing.T) {
	var pooled Histogram
	first := upTo(199 * ms)
	pooled.Merge(first)
	pooled.Merge(of(801 * ms))
	if pooled.Samples() != 200 || pooled.Tail() != 500*ms || first.Samples() != 199 {
		t.Errorf("%d samples with a tail of %v, from %d and 1", pooled.Samples(), pooled.Tail(), first.Samples())
	}
}
