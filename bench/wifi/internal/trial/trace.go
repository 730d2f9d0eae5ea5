package trial

import (
	"fmt"
	"io"
	"time"

	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/air"
	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/member"
	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/stats"
)

// stage says what a step is for.
type stage string

const (
	joining    stage = "joining"
	warming    stage = "warming"
	waiting    stage = "waiting"
	calm       stage = "calm"
	blocked    stage = "outage"
	recovering stage = "recovering"
	after      stage = "after"
)

func stageAt(elapsed, outage time.Duration) stage {
	switch {
	case outage == 0:
		return calm
	case elapsed < outage:
		return blocked
	case elapsed < outage+recoveryTime:
		return recovering
	default:
		return after
	}
}

// trace prints a time series.
type trace struct {
	out              io.Writer
	usage            air.Usage
	resends, repairs uint64
}

const traceRow = "%6v %-10v %7v %7v %5v %8v %7v %5v %7v %7v %7v\n"

func newTrace(out io.Writer) *trace {
	fmt.Fprintf(out, traceRow, "s", "stage", "p50 ms", "p99 ms", "air %", "frames/s", "members", "drops", "msg ms", "resends", "repairs")
	return &trace{out: out}
}

func (t *trace) line(r *room, stage stage, ages stats.Histogram) {
	usage := r.air.Usage().Since(t.usage)
	t.usage = r.air.Usage()
	resends, repairs := t.retries(r.members)
	fmt.Fprintf(t.out, traceRow, fmt.Sprintf("%.1f", r.air.Now().Seconds()), stage,
		ages.Percentile(50).Milliseconds(), ages.Percentile(99).Milliseconds(),
		int(100*usage.Used/step), usage.Frames*int64(time.Second/step), fmt.Sprintf("%d/%d", r.ledger.acquainted(), len(r.members)), r.ledger.drops,
		r.ledger.slowestMessage(step).Milliseconds(), resends, repairs)
}

// retries are those of all members since the last line, or dashes where the transport does not tell.
func (t *trace) retries(members []member.Member) (resends, repairs string) {
	var allResends, allRepairs uint64
	for _, m := range members {
		retrier, tells := m.(member.Retrier)
		if !tells {
			return "-", "-"
		}
		ownResends, ownRepairs := retrier.Retries()
		allResends, allRepairs = allResends+ownResends, allRepairs+ownRepairs
	}
	resends, repairs = fmt.Sprint(allResends-t.resends), fmt.Sprint(allRepairs-t.repairs)
	t.resends, t.repairs = allResends, allRepairs
	return resends, repairs
}
