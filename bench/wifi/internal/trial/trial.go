// Package trial runs one room of one transport from one seed, and measures it.
package trial

import (
	"io"
	"syscall"
	"time"

	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/air"
	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/member"
	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/stats"
)

const (
	// The first member has founded the room by the time that the second comes.
	foundingTime = 400 * time.Millisecond
	// joinLimit is how long a newcomer has to exchange states with everyone.
	joinLimit = 5 * time.Second
	warmUp    = 1500 * time.Millisecond
	// shortestWindow is measured even in a room that has failed.
	shortestWindow = time.Second
	// An outage's window goes on for recoveryTime, and then for afterTime, which shows whether the room is back.
	recoveryTime = time.Second
	afterTime    = time.Second
	drainLimit   = time.Second
	// A room gets up to restLimit more to look calm again, for restTime, before the next outage.
	restLimit = 3 * time.Second
	restTime  = 500 * time.Millisecond
	// RecoveredRatio is the most that state age p99 may be of its calm figure in a room that has recovered.
	RecoveredRatio = 1.2
	// beat is a whole number of steps, states and frames.
	beat = 2 * step
)

// Plan describes a run.
type Plan struct {
	Network   air.Network      `json:"network"`
	Transport member.Transport `json:"transport"`
	Seed      uint64           `json:"seed"`
	Outages   []time.Duration  `json:"outagesNs"`
}

// Small rooms are cheap and give few samples, so they are measured for longer.
func (p Plan) calmTime() time.Duration {
	return time.Duration(min(max(96/p.Network.Members, 3), 12)) * time.Second
}

func (p Plan) outageRepeats() int { return min(max(32/p.Network.Members, 1), 4) }

// Run measures the room calm, and then around each outage. It stops at an outage from which the
// room does not recover, so the later ones need another run. If series is not nil, it gets a line for each step.
func Run(plan Plan, series io.Writer) ([]Result, error) {
	r, err := openRoom(plan)
	if err != nil {
		return nil, err
	}
	if series != nil {
		r.trace = newTrace(series)
	}
	t := &trial{room: r}
	formed, err := t.form()
	if err != nil {
		return nil, err
	}
	calm := t.measureCalm(formed)
	results := []Result{calm}
	for _, outage := range plan.Outages {
		if calm.Course.Failed() {
			results = append(results, calm.inPlaceOf(outage))
			continue
		}
		result := t.measureOutages(outage, calm.Age.Percentile(99))
		if results = append(results, result); result.Course != Held {
			break
		}
	}
	return results, nil
}

// inPlaceOf gives a failed room's calm figures for an outage that it did not live to see.
func (r Result) inPlaceOf(outage time.Duration) Result {
	r.Outage, r.AgeAfter, r.CPU = outage, r.Age, 0
	if r.Course == Collapsed {
		r.Course = CollapsedBefore
	}
	return r
}

type trial struct {
	*room
	charged time.Duration // CPU time that results have accounted for
}

func (t *trial) measureCalm(formed bool) Result {
	if formed {
		t.ledger.drops = 0
		for end := t.air.Now() + warmUp; t.air.Now() < end && !t.collapsed(); {
			t.advance(warming)
		}
	}
	length := t.plan.calmTime()
	if !formed {
		length = shortestWindow
	}
	result := t.measure(0, length, 0)
	if !formed {
		result.Course = NotFormed
	}
	t.account(&result)
	return result
}

// form lets each member join once the one before it is in.
func (t *trial) form() (formed bool, err error) {
	for range t.plan.Network.Members {
		if err := t.join(); err != nil {
			return false, err
		}
		for limit := t.air.Now() + joinLimit; !t.acquainted() || t.air.Now() < foundingTime; t.advance(joining) {
			if t.air.Now() >= limit || t.collapsed() {
				return false, nil
			}
		}
	}
	return true, nil
}

func (t *trial) measureOutages(outage, calmAge time.Duration) Result {
	result := Result{Outage: outage, Course: Held}
	for repeat := 0; repeat < t.plan.outageRepeats() && result.Course == Held; repeat++ {
		one := t.measure(outage, outage+recoveryTime+afterTime, repeat)
		if one.Course == Held {
			one.Course = t.rest(one.AgeAfter, time.Duration(RecoveredRatio*float64(calmAge)))
		}
		result.Pool(one)
	}
	t.account(&result)
	return result
}

// measure runs one window, which begins with the outage if there is one.
func (t *trial) measure(outage, length time.Duration, repeat int) Result {
	// Transports come here at different times, and yet get the same sends at the same moments.
	for t.air.Now()%beat != 0 {
		t.advance(waiting)
	}
	t.workload = t.random(workloadStream + uint64(outage) + uint64(repeat) + 1)

	result := Result{Outage: outage, Course: Held}
	start, usage, firstMessage := t.air.Now(), t.air.Usage(), len(t.ledger.messages)
	t.air.Block(outage)
	for elapsed := time.Duration(0); elapsed < length; elapsed = t.air.Now() - start {
		if outage == 0 && elapsed >= shortestWindow && t.collapsed() {
			break
		}
		stage := stageAt(elapsed, outage)
		ages := t.advance(stage)
		result.Age.Merge(ages)
		if stage == after {
			result.AgeAfter.Merge(ages)
		}
	}
	result.Usage, result.Open = t.air.Usage().Since(usage), t.air.Now()-start-outage
	result.Latency, result.Undelivered = t.drain(firstMessage, len(t.ledger.messages))
	if t.collapsed() || outage == 0 && result.Age.Percentile(99) > CollapseAge {
		result.Course = Collapsed
	}
	return result
}

// drain waits for the messages of a window.
func (t *trial) drain(first, end int) (latencies stats.Histogram, undelivered int) {
	for limit := t.air.Now() + drainLimit; ; t.advance(waiting) {
		latencies, undelivered = t.ledger.latencies(first, end)
		if undelivered == 0 || t.collapsed() || t.air.Now() >= limit {
			return latencies, undelivered
		}
	}
}

// rest waits until state age p99, last seen in ages, is within the bound.
func (t *trial) rest(ages stats.Histogram, bound time.Duration) Course {
	for limit := t.air.Now() + restLimit; ages.Percentile(99) > bound; {
		switch {
		case t.collapsed():
			return Collapsed
		case t.air.Now() >= limit:
			return StaysLate
		}
		ages = nil
		for range restTime / step {
			ages.Merge(t.advance(waiting))
		}
	}
	return Held
}

// account charges a result with all that has happened since the last one, so that nothing between windows is missed.
func (t *trial) account(result *Result) {
	result.Drops, result.Faults = t.ledger.drops, t.ledger.faults
	t.ledger.drops, t.ledger.faults = 0, 0
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail for oneself
	total := time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	result.CPU, t.charged = total-t.charged, total
}
