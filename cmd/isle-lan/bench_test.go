package main

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/isle-lan/isle-lan/bench"
	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/cli"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/clitest"
)

func runBenchWith(measure benchRunner, args string) (status cli.Status, stdout, stderr string) {
	var out, complaint strings.Builder
	cmd := newBenchCommand(measure)
	cmd.SetArgs(append([]string{}, strings.Fields(args)...))
	cmd.SetOut(&out)
	cmd.SetErr(&complaint)
	status = cli.Run(cmd)
	return status, out.String(), complaint.String()
}

func TestBenchFlagsBecomeNetworks(t *testing.T) {
	const ms = time.Millisecond
	for args, want := range map[string][]netsim.Impairment{
		"":                            {{}, {Loss: 0.05}, {Loss: 0.1}, {Loss: 0.3}},
		"--loss 10,2.5% --loss 0":     {{Loss: 0.1}, {Loss: 0.025}, {}},
		"--jitter 0 --profile wifi":   {{Loss: 0.02, Burst: 3, Delay: 2 * ms}},
		"--profile bad-wifi --loss 1": {{Loss: 0.01, Burst: 3, Delay: 10 * ms, Jitter: 8 * ms}},
		"--loss 0 --bandwidth 2Mbps":  {{Bandwidth: 2e6}},
		"--loss 0 --bandwidth 50kB/s": {{Bandwidth: 400e3}},
		"--loss 0 --burst 2 --delay 1ms --reorder 5 --duplicate 1% --bandwidth 1.5kbit/s": {
			{Burst: 2, Delay: ms, Reorder: 0.05, Duplicate: 0.01, Bandwidth: 1500},
		},
	} {
		var got []netsim.Impairment
		status, _, stderr := runBenchWith(func(_ context.Context, s bench.Scenario) (bench.Result, error) {
			got = append(got, s.Impairment)
			return bench.Result{}, nil
		}, args)
		if diff := cmp.Diff(want, got); diff != "" || status != cli.Done {
			t.Errorf("%q: status %d %s(-want +got):\n%s", args, status, stderr, diff)
		}
	}
}

func TestBenchFlagsPutTheRoomOnSharedAir(t *testing.T) {
	for args, want := range map[string]string{
		"--air": "802.11g, 0s;", "--outage 300ms --loss 0,5": "802.11g 0% loss, 300ms;802.11g 5% loss, 300ms;", "--loss 5": "",
	} {
		got := ""
		status, _, stderr := runBenchWith(func(_ context.Context, s bench.Scenario) (bench.Result, error) {
			if s.Radio == netsim.Radio80211g() {
				got += s.Name + ", " + s.Outage.String() + ";"
			}
			return bench.Result{}, nil
		}, args)
		if got != want || status != cli.Done {
			t.Errorf("%q: got %q, want %q %s", args, got, want, stderr)
		}
	}
}

func TestBenchRefusesBadFlagsInOneLine(t *testing.T) {
	for args, want := range map[string]string{
		"--loss 101": "0 to 100", "--loss NaN": "0 to 100", "--loss 5,": "0 to 100", "--reorder -1": "0 to 100",
		"--players 1": "2 to 64", "--profile lte": "bad-wifi", "--delay 5": "unit", "--bandwidth 500": "unit",
		"--bandwidth 5furlongs": "unit", "--burst x": "packets", "--duration 1ms": "100ms to 10m", "--seed -1": "whole number",
		"--delay 1s": "0 to 500ms", "--outage 3s": "half the duration",
	} {
		status, stdout, stderr := runBenchWith(nil, args)
		if status != cli.WrongUsage || stdout != "" || !strings.Contains(stderr, want) || strings.Count(stderr, "\n") != 1 {
			t.Errorf("%q: status %d, stdout %q, stderr %q; want wrong usage and %q", args, status, stdout, stderr, want)
		}
	}
}

func TestBenchFailsOnABrokenPromiseAndStillReports(t *testing.T) {
	status, stdout, stderr := runBenchWith(func(_ context.Context, s bench.Scenario) (bench.Result, error) {
		return bench.Result{Name: s.Name, Faults: bench.Faults{Lost: 2}}, nil
	}, "--loss 10")
	if status != cli.Failed || !strings.Contains(stdout, "BROKEN") || !strings.Contains(stderr, "10% loss (messages lost: 2)") {
		t.Errorf("status %d, stdout %q, stderr %q", status, stdout, stderr)
	}
}

func TestCtrlCEndsBenchCleanlyUnlessAPromiseWasBroken(t *testing.T) {
	if err := benchOutcome([]bench.Result{{}}, context.Canceled); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the interruption", err)
	}
	if err := benchOutcome([]bench.Result{{Faults: bench.Faults{Stale: 1}}}, context.Canceled); err == nil || errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the broken promise alone", err)
	}
}

func TestBenchPrintsJSONForARealRoom(t *testing.T) {
	t.Parallel()
	p := clitest.StartLocal(t, "bench", "--players", "2", "--loss", "10%", "--duration", "500ms", "--json")
	p.WantStatus(0)
	type result struct {
		Name      string
		LatencyMs struct{ Samples int }
	}
	want := result{Name: "10% loss"}
	want.LatencyMs.Samples = 10
	if diff := cmp.Diff([][]result{{want}}, clitest.JSONLines[[]result](p)); diff != "" || p.Stderr.String() != "" {
		t.Errorf("stderr %q, (-want +got):\n%s", p.Stderr.String(), diff)
	}
}
