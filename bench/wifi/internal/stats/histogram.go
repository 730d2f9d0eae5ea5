// Package stats summarises times in a form that can be kept and pooled.
package stats

import (
	"maps"
	"slices"
	"time"
)

// Histogram counts times, rounded to three digits of microseconds. The zero value is empty.
type Histogram map[Micros]int64

// Micros is a time in microseconds.
type Micros int64

// Add counts one sample.
func (h *Histogram) Add(d time.Duration) {
	unit := time.Microsecond
	for d >= 1000*unit {
		unit *= 10
	}
	h.count(Micros(d.Round(unit).Microseconds()), 1)
}

// Merge counts the other's samples too.
func (h *Histogram) Merge(other Histogram) {
	for value, n := range other {
		h.count(value, n)
	}
}

func (h *Histogram) count(value Micros, n int64) {
	if *h == nil {
		*h = Histogram{}
	}
	(*h)[value] += n
}

// Samples is how many there are.
func (h Histogram) Samples() (total int64) {
	for _, n := range h {
		total += n
	}
	return total
}

// Percentile is by nearest rank, and 0 without samples.
func (h Histogram) Percentile(percent int64) time.Duration {
	rank := h.share(percent)
	for _, value := range slices.Sorted(maps.Keys(h)) {
		if rank -= h[value]; rank <= 0 {
			return time.Duration(value) * time.Microsecond
		}
	}
	return 0
}

// Tail is the mean of the worst 1 %, and of at least one sample. It is 0 without samples.
func (h Histogram) Tail() time.Duration {
	worst := h.share(1)
	if worst == 0 {
		return 0
	}
	var sum time.Duration
	left := worst
	for _, value := range slices.Backward(slices.Sorted(maps.Keys(h))) {
		n := min(h[value], left)
		sum += time.Duration(n*int64(value)) * time.Microsecond
		left -= n
	}
	return sum / time.Duration(worst)
}

// share is so many percent of the samples, rounded up.
func (h Histogram) share(percent int64) int64 { return (h.Samples()*percent + 99) / 100 }
