package bench

import (
	"context"
	"fmt"
	"math"
	"net"

	"github.com/isle-lan/isle-lan/bench/internal/smooth"
)

// Smoothing compares package players with the game's own method, for a Walker and
// a Motorcycle. Each has the number of Frames, and for Players and Game the Delay,
// mean Error, Residual error, largest Jump and 99th-percentile Jerk.
type Smoothing = smooth.Result

func (r *room) measureSmoothing(ctx context.Context, result *Smoothing) (err error) {
	socket := uint64(1 << 15) // apart from the workload's
	*result, err = smooth.Measure(ctx, func() (net.PacketConn, error) {
		socket++
		return r.listen(socket)
	}, r.scenario.meetingTime(), r.scenario.Duration)
	return err
}

func walkerOf(r Result) smooth.Comparison     { return r.Smoothing.Walker }
func motorcycleOf(r Result) smooth.Comparison { return r.Smoothing.Motorcycle }

func smoothingRows(subject string, of func(Result) smooth.Comparison) []row {
	both := func(label string, figure func(smooth.Figures) float64) row {
		return row{"  " + label, func(r Result) string {
			c := of(r)
			if c.Frames == 0 {
				return "-"
			}
			return brief(figure(c.Players)) + "/" + brief(figure(c.Game))
		}}
	}
	return []row{
		{label: subject + " drawn at 60 Hz (ours/game's method)"},
		both("delay (ms)", func(f smooth.Figures) float64 { return math.Round(float64(f.Delay)) }),
		both("mean error", func(f smooth.Figures) float64 { return f.Error }),
		both("p99 error less delay", func(f smooth.Figures) float64 { return f.Residual }),
		both("largest jump", func(f smooth.Figures) float64 { return f.Jump }),
		both("p99 jerk", func(f smooth.Figures) float64 { return f.Jerk }),
	}
}

// brief keeps to five characters, so that four runs fit in 80 columns.
func brief(figure float64) string {
	if figure >= 9.9995 {
		return fmt.Sprintf("%.0f", figure)
	}
	return fmt.Sprintf("%.3f", figure)
}
