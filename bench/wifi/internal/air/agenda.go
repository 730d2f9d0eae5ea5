package air

import (
	"container/heap"
	"time"
)

type appointment struct {
	at    time.Duration
	order uint64
	run   func()
}

// agenda gives appointments by time, and those of one time in the order in which they were made.
type agenda struct {
	heap appointments
	made uint64
}

func (a *agenda) add(at time.Duration, run func()) {
	a.made++
	heap.Push(&a.heap, appointment{at, a.made, run})
}

// firstBefore is the time of the first appointment, or the limit if that is earlier.
func (a *agenda) firstBefore(limit time.Duration) time.Duration {
	if len(a.heap) == 0 {
		return limit
	}
	return min(a.heap[0].at, limit)
}

func (a *agenda) take() func() { return heap.Pop(&a.heap).(appointment).run }

type appointments []appointment

func (h appointments) Len() int      { return len(h) }
func (h appointments) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *appointments) Push(x any)   { *h = append(*h, x.(appointment)) }

func (h appointments) Less(i, j int) bool {
	return h[i].at < h[j].at || h[i].at == h[j].at && h[i].order < h[j].order
}

func (h *appointments) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
