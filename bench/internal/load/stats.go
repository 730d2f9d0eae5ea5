package load

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"
)

// Millis is a time in milliseconds.
type Millis float64

// Never is the delay of something that did not arrive.
var Never = Millis(math.Inf(1))

// ToMillis converts d.
func ToMillis(d time.Duration) Millis { return Millis(d) / Millis(time.Millisecond) }

// String gives about three digits, without a unit.
func (m Millis) String() string {
	switch {
	case m == Never:
		return "never"
	case m < 10:
		return fmt.Sprintf("%.2f", float64(m))
	case m < 100:
		return fmt.Sprintf("%.1f", float64(m))
	default:
		return fmt.Sprintf("%.0f", float64(m))
	}
}

// MarshalJSON writes Never as null, since JSON has no infinity.
func (m Millis) MarshalJSON() ([]byte, error) {
	if m == Never {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, float64(m), 'f', 3, 64), nil
}

// Summary describes a set of times. Percentiles are by nearest rank.
type Summary struct {
	Samples int    `json:"samples"`
	P50     Millis `json:"p50"`
	P99     Millis `json:"p99"`
	// Tail is the mean of the worst 1 %, and of at least one sample.
	Tail Millis `json:"tail"`
	Max  Millis `json:"max"`
}

// Summarize describes samples, which it leaves as they are.
func Summarize(samples []Millis) Summary {
	n := len(samples)
	if n == 0 {
		return Summary{}
	}
	sorted := slices.Sorted(slices.Values(samples))
	count := func(percent int) int { return (n*percent + 99) / 100 }
	var sum Millis
	for _, sample := range sorted[n-count(1):] {
		sum += sample
	}
	return Summary{
		Samples: n, P50: sorted[count(50)-1], P99: sorted[count(99)-1],
		Tail: sum / Millis(count(1)), Max: sorted[n-1],
	}
}
