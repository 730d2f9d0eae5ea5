package netsim

import (
	"bytes"
	"net/netip"
	"slices"
	"sort"
	"sync"
	"time"
)

type flight struct {
	arrival  time.Duration
	from, to netip.AddrPort
	payload  []byte
}

// line holds datagrams until they arrive. It runs on a timer, so it leaves no
// goroutine to stop. Its owner holds mu for every call, and so does the timer.
type line struct {
	mu      *sync.Mutex
	deliver func(flight) error // may not keep the payload
	epoch   time.Time
	flights []flight // by arrival, then in the order sent
	timer   *time.Timer
}

func newLine(mu *sync.Mutex, deliver func(flight) error) *line {
	l := &line{mu: mu, deliver: deliver, epoch: time.Now()}
	l.timer = time.AfterFunc(maxWait, l.wake)
	l.timer.Stop()
	return l
}

func (l *line) now() time.Duration { return time.Since(l.epoch) }

// carry delivers f at once if it is due, and otherwise keeps a copy.
func (l *line) carry(now time.Duration, f flight) error {
	if f.arrival <= now {
		l.deliverUntil(now)
		return l.deliver(f)
	}
	f.payload = bytes.Clone(f.payload)
	place := sort.Search(len(l.flights), func(i int) bool { return l.flights[i].arrival > f.arrival })
	l.flights = slices.Insert(l.flights, place, f)
	if place == 0 {
		l.timer.Reset(f.arrival - now)
	}
	return nil
}

func (l *line) wake() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.deliverUntil(l.now())
	if len(l.flights) > 0 {
		l.timer.Reset(l.flights[0].arrival - l.now())
	}
}

func (l *line) deliverUntil(now time.Duration) {
	for len(l.flights) > 0 && l.flights[0].arrival <= now {
		_ = l.deliver(l.flights[0]) // its sender has moved on: a failure is one more loss
		l.flights[0] = flight{}
		l.flights = l.flights[1:]
	}
}

// untilEmpty is how long the last datagram still travels.
func (l *line) untilEmpty() time.Duration {
	if len(l.flights) == 0 {
		return 0
	}
	return l.flights[len(l.flights)-1].arrival - l.now()
}

// stop delivers what is due and drops the rest.
func (l *line) stop() {
	l.deliverUntil(l.now())
	l.flights = nil
	l.timer.Stop()
}
