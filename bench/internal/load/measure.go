package load

import (
	"math"
	"time"
)

const frameInterval = time.Second / 60

// Measurement is what some players saw in a run's window.
type Measurement struct {
	// StateAge is, for each frame, how long ago the newest state was sent.
	StateAge Summary
	// Latency is from the send of a message to its delivery.
	Latency Summary
	// Faults cover the warm-up too.
	Faults Faults
}

// Measure sums up what the given players received. Call it after Finish.
func (r *Run) Measure(players ...*Player) Measurement {
	var ages, latencies []Millis
	var faults Faults
	first, total := r.plan.messagesIn(r.plan.Warmup), r.plan.messagesIn(r.plan.Warmup+r.plan.Duration)
	for _, p := range players {
		for _, f := range p.flows {
			states, messages := f.from.sent()
			p.mu.Lock()
			ages = f.appendAges(ages, states, r.from, r.to)
			latencies = f.appendLatencies(latencies, messages, first, total)
			faults.Lost += max(0, total-len(f.messages))
			p.mu.Unlock()
		}
		p.mu.Lock()
		faults.add(p.faults)
		p.mu.Unlock()
	}
	return Measurement{StateAge: Summarize(ages), Latency: Summarize(latencies), Faults: faults}
}

// appendAges samples once in every 60th of a second. The moment moves within
// the frame, or it would keep one phase against the 15 Hz and see four ages only.
func (f *flow) appendAges(ages []Millis, sent []time.Time, from, to time.Time) []Millis {
	arrived := 0
	for frame := range to.Sub(from) / frameInterval {
		_, phase := math.Modf(float64(frame) * math.Phi)
		at := from.Add(time.Duration((float64(frame) + phase) * float64(frameInterval)))
		for arrived < len(f.states) && !f.states[arrived].at.After(at) {
			arrived++
		}
		age := Never
		if arrived > 0 {
			age = ToMillis(at.Sub(sent[f.states[arrived-1].number]))
		}
		ages = append(ages, age)
	}
	return ages
}

func (f *flow) appendLatencies(latencies []Millis, sent []time.Time, first, total int) []Millis {
	for number := first; number < total; number++ {
		latency := Never
		if at, ok := f.messages[uint32(number)]; ok && number < len(sent) {
			latency = ToMillis(at.Sub(sent[number]))
		}
		latencies = append(latencies, latency)
	}
	return latencies
}
