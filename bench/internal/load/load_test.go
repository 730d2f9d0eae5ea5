package load

import (
	"bytes"
	"encoding/json"
	"math"
	"testing"
	"testing/synctest"
	"time"
)

func TestSummaryUsesNearestRankAndTheWorstHundredth(t *testing.T) {
	var samples []Millis
	for n := 1000; n > 0; n-- {
		samples = append(samples, Millis(n))
	}
	if got, want := Summarize(samples), (Summary{Samples: 1000, P50: 500, P99: 990, Tail: 995.5, Max: 1000}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got, want := Summarize([]Millis{3}), (Summary{1, 3, 3, 3, 3}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	samples[0] = Never
	text, err := json.Marshal(Summarize(samples))
	if want := `{"samples":1000,"p50":500.000,"p99":990.000,"tail":null,"max":null}`; string(text) != want || err != nil {
		t.Errorf("with one undelivered: got %s (%v), want %s", text, err, want)
	}
}

func TestEveryByteOfAPayloadIsChecked(t *testing.T) {
	l := label{sender: 1, number: 7}
	for size, parse := range map[int]func([]byte) (label, bool){StateSize: parseState, MessageSize: parseMessage} {
		payload := l.message(nil)
		if size == StateSize {
			payload = l.state(nil)
		}
		if got, intact := parse(payload); got != l || !intact || SizeOf(payload[0]) != size {
			t.Fatalf("a payload of %d bytes reads as %v, %v", size, got, intact)
		}
		for i := range payload {
			payload[i] ^= 1
			if _, intact := parse(payload); intact {
				t.Errorf("byte %d of %d may change unnoticed", i, size)
			}
			payload[i] ^= 1
		}
	}
}

// wire delivers each payload after the delays that its number is given.
type wire struct {
	to               *Player
	states, messages func(number uint32) []time.Duration
}

func (w wire) SendState(payload []byte) error {
	l, _ := parseState(payload)
	return later(w.states(l.number), w.to.State, bytes.Clone(payload))
}

func (w wire) SendMessage(payload []byte) error {
	l, _ := parseMessage(payload)
	return later(w.messages(l.number), w.to.Message, bytes.Clone(payload))
}

func later(delays []time.Duration, deliver func([]byte), payload []byte) error {
	for _, delay := range delays {
		time.AfterFunc(delay, func() { deliver(payload) })
	}
	return nil
}

func steady(uint32) []time.Duration { return []time.Duration{5 * time.Millisecond} }

// except delays one payload otherwise.
func except(delays ...time.Duration) func(uint32) []time.Duration {
	return func(n uint32) []time.Duration {
		if n == 50 {
			return delays
		}
		return steady(n)
	}
}

func measure(t *testing.T, states, messages func(uint32) []time.Duration) (m Measurement) {
	synctest.Test(t, func(t *testing.T) {
		players := NewRoom(0, 2)
		players[0].Sender, players[1].Sender = wire{players[1], states, messages}, wire{players[0], steady, steady}
		run := Start(t.Context(), Plan{Warmup: time.Second, Duration: 20 * time.Second, Drain: time.Second}, players)
		if err := run.Finish(t.Context()); err != nil {
			t.Fatal(err)
		}
		m = run.Measure(players[1])
	})
	return m
}

func TestAKnownDelayGivesTheKnownAgeAndLatency(t *testing.T) {
	m := measure(t, steady, steady)
	if want := (Summary{200, 5, 5, 5, 5}); m.Latency != want || m.Faults != (Faults{}) {
		t.Errorf("latency %+v with faults %+v, want %+v and none", m.Latency, m.Faults, want)
	}
	// Age is uniform from the delay to the delay plus 66.7 ms.
	if age := m.StateAge; age.Samples != 1200 || math.Abs(float64(age.P50)-38.3) > 1 || math.Abs(float64(age.P99)-71) > 0.7 {
		t.Errorf("state age %+v, want 1200 samples, p50 38.3 and p99 71", age)
	}
}

func TestEachFaultIsCountedAsItself(t *testing.T) {
	const late = 300 * time.Millisecond
	for want, m := range map[Faults]Measurement{
		{Lost: 1}:      measure(t, steady, except()),
		{Repeated: 1}:  measure(t, steady, except(0, late)),
		{Reordered: 1}: measure(t, steady, except(late)),
		{Stale: 1}:     measure(t, except(late), steady),
	} {
		if m.Faults != want || (m.Latency.Tail == Never) != (want.Lost > 0) {
			t.Errorf("got %+v and tail %v, want %+v", m.Faults, m.Latency.Tail, want)
		}
	}
}
