package bench

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/isle-lan/isle-lan/bench/internal/load"
	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestPromisesHoldOnABadLinkAndTheDamageIsCounted(t *testing.T) {
	t.Parallel()
	imp := netsim.Impairment{Loss: 0.2, Delay: 3 * time.Millisecond, Reorder: 0.1, Duplicate: 0.2}
	r, err := Run(t.Context(), Scenario{Name: "bad", Players: 3, Duration: 2 * time.Second, Seed: 1, Impairment: imp})
	if err = errors.Join(err, r.Err()); err != nil {
		t.Fatal(err)
	}
	for what, holds := range map[string]bool{
		"six flows were sampled":      r.Latency.Samples == 6*20 && r.StateAge.Samples == 6*120,
		"the loss was applied":        0.1 < r.AppliedLoss && r.AppliedLoss < 0.3,
		"messages took the delay":     r.Latency.P50 >= 3,
		"a join took a round trip":    r.Join.P50 >= 6,
		"a leave took the delay":      r.Leave.P50 >= 3,
		"the losses were made good":   r.Resends > 0 && r.Repairs > 0,
		"repeated states were caught": r.StaleRefused > 0,
		"both paths were drawn":       r.Smoothing.Walker.Game.Jerk > 0 && r.Smoothing.Motorcycle.Players.Delay > 60,
		"bytes include the headers":   r.Bytes > r.Packets*netsim.HeaderBytes,
	} {
		if !holds {
			t.Errorf("not true that %s: %+v", what, r)
		}
	}
}

func inMemory() openFunc {
	network := netsim.NewNetwork(netsim.Impairment{}, 1)
	return func() (net.PacketConn, error) { return network.Listen(netip.MustParseAddrPort("10.0.0.1:0")) }
}

func TestARoomThatCannotFormDoesNotBlameLossAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := Scenario{Name: "0% loss", Players: 2, Duration: time.Second, Impairment: netsim.Impairment{Bandwidth: 100}}
		if _, err := run(t.Context(), s, inMemory(), load.Deliver); err == nil || !strings.Contains(err.Error(), "more bandwidth") {
			t.Errorf("got %v", err)
		}
	})
}

func TestALinkTooSlowForADirectJoinIsStillMeasured(t *testing.T) {
	for _, delay := range []time.Duration{400 * time.Millisecond, 970 * time.Millisecond} {
		synctest.Test(t, func(t *testing.T) {
			s := Scenario{Name: delay.String(), Players: 3, Duration: time.Second, Impairment: netsim.Impairment{Delay: delay}}
			r, err := run(t.Context(), s, inMemory(), load.Deliver)
			if err = errors.Join(err, r.Err()); err != nil {
				t.Error(err)
			} else if walker, motorcycle := r.Smoothing.Walker.Frames, r.Smoothing.Motorcycle.Frames; min(walker, motorcycle) == 0 || r.StateAge.Max == load.Never {
				t.Errorf("at %v: %d and %d frames of smoothing, and a state age of up to %v", delay, walker, motorcycle, r.StateAge.Max)
			}
		})
	}
}

func TestABrokenPromiseIsReported(t *testing.T) {
	t.Parallel()
	twice := func(e *lan.Event, to load.Receiver, scratch []byte) {
		load.Deliver(e, to, scratch)
		load.Deliver(e, to, scratch)
	}
	r, err := run(t.Context(), Scenario{Name: "echo", Players: 2, Duration: minDuration}, openLoopback, twice)
	if err != nil {
		t.Fatal(err)
	}
	if err := r.Err(); err == nil || !strings.Contains(err.Error(), "messages repeated: 22, stale states delivered") {
		t.Errorf("got %v, want 22 repeated messages and stale states", err)
	}
	var table strings.Builder
	if err := WriteTable(&table, []Result{r}); err != nil || !strings.Contains(table.String(), "BROKEN") {
		t.Errorf("the table hides it (%v):\n%s", err, &table)
	}
}

func TestTheContextEndsARun(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 600*time.Millisecond)
	defer cancel()
	if _, err := Run(ctx, Scenario{Players: 2, Duration: maxDuration}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the context's error", err)
	}
}
