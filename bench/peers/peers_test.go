package main

import (
	"encoding/json"
	"encoding/xml"
	"math"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/isle-lan/isle-lan/bench/lab"
	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/bench/peers/internal/transport"
)

// asProgram makes the test binary, and the copies that it starts, the program itself.
const asProgram = "PEERS_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
		return
	}
	m.Run()
}

func TestARunCountsRealPacketsAndWritesItsFiles(t *testing.T) {
	lab.New(t, 1) // it says whether there can be namespaces
	out := t.TempDir()
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-quick", "-only", "workload,30,wifi,isle-lan,udp", "-out", out)
	cmd.Env = append(os.Environ(), asProgram+"=1")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	var r report
	if data, err := os.ReadFile(filepath.Join(out, "results.json")); err != nil || json.Unmarshal(data, &r) != nil {
		t.Fatalf("cannot read the results: %v", err)
	}
	// Raw UDP sends 15 packets of 96 bytes for every 10 of 60.
	for c, wantLoss := range map[condition]figure{loss30: 30, wifi: 2} {
		udp := key{workloadSection, c, transport.UDP}
		size, _ := r.get(udp, bytesPerSecond)
		packets, _ := r.get(udp, packetsPerSecond)
		loss, _ := r.get(udp, appliedLoss)
		if packets == 0 || math.Abs(float64(size/packets-81.6)) > 5 || math.Abs(float64(loss-wantLoss)) > 12 {
			t.Errorf("%s: %v bytes in %v packets at %v%% loss", c, size, packets, loss)
		}
	}
	if _, ok := r.get(key{workloadSection, wifi, transport.Isle}, needlessResends); !ok {
		t.Error("the resends were not traced")
	}
	for _, c := range charts {
		if data, err := os.ReadFile(filepath.Join(out, c.file)); err != nil || xml.Unmarshal(data, new(struct{})) != nil {
			t.Errorf("%s is no XML: %v", c.file, err)
		}
	}
}

func TestATargetIsJudgedAgainstTheBestPeer(t *testing.T) {
	never := figure(math.Inf(1))
	goal := newTarget("tail", workloadSection, loss10, tail).versus(transport.ENet, transport.KCP)
	for _, c := range []struct {
		target         target
		own, enet, kcp figure
		want           outcome
	}{
		{goal.atMost(0.5), 5, 10, 40, met},
		{goal.below(0.5), 5, 10, 40, missed},
		{goal.atMost(0.5), 6, 40, 10, missed},
		{goal.atMost(0.5), 6, never, never, met},
		{goal.atMost(0.5), never, never, never, missed},
		{newTarget("tail", workloadSection, loss10, tail).atMost(5), 6, 100, 100, missed},
		{newTarget("tail", workloadSection, loss10, tail).versus(transport.QUIC).atMost(5), 1, 1, 1, notMeasured},
		{newTarget("tail", workloadSection, loss30, tail).atMost(5), 1, 1, 1, notMeasured},
	} {
		var r report
		for name, value := range map[transport.Name]figure{transport.Isle: c.own, transport.ENet: c.enet, transport.KCP: c.kcp} {
			r.add(key{workloadSection, loss10, name}, figures{tail: value})
		}
		if got := c.target.judge(&r); got.Outcome != c.want {
			t.Errorf("%v against %v and %v: got %+v, want %s", c.own, c.enet, c.kcp, got, c.want)
		}
	}
}

func TestACostDoesNotCountWhenTheWorkWasNotDone(t *testing.T) {
	var r report
	r.add(key{roomSection, roomOf(64), transport.Isle}, figures{coreShare: 1, statesRead: 20})
	if got := newTarget("CPU", roomSection, roomOf(64), coreShare).below(3).judge(&r); got.Outcome != overloaded {
		t.Errorf("got %+v", got)
	}
}

func TestAResendIsNeedlessOnlyIfNeitherMessageNorAckWasDropped(t *testing.T) {
	type packet struct {
		side  int
		bytes []byte
		fate  netsim.Fate
	}
	message := func(number byte, fate netsim.Fate) packet {
		const state = 2
		return packet{0, []byte{1, 2, 3, number, 0, 0, state, 1, 0, 9, frameMessage | frameIsLast, 7, 0, 'x'}, fate}
	}
	ack := func(largest, missing byte, fate netsim.Fate) packet {
		return packet{1, []byte{1, 2, 3, 0, 0, 0, frameAck | frameIsLast, largest, 0, missing}, fate}
	}
	const ok, lost = netsim.Delivered, netsim.Lost
	for name, c := range map[string]struct {
		packets []packet
		want    int
	}{
		"sent once":           {[]packet{message(5, ok), ack(5, 0, ok)}, 0},
		"ack was late":        {[]packet{message(5, ok), message(6, ok), ack(5, 0, ok), ack(6, 0, lost)}, 1},
		"message dropped":     {[]packet{message(5, lost), message(6, ok), ack(6, 1, ok)}, 0},
		"ack dropped":         {[]packet{message(5, ok), ack(5, 0, lost), message(6, ok), ack(6, 0, ok)}, 0},
		"shared ack dropped":  {[]packet{message(5, ok), ack(6, 0, lost), message(7, ok)}, 0},
		"another ack dropped": {[]packet{message(5, ok), ack(4, 0, lost), ack(5, 0, ok), message(6, ok)}, 1},
	} {
		var trace resendTrace
		for _, p := range c.packets {
			trace.observer(p.side)(p.bytes, netip.AddrPort{}, p.fate)
		}
		if messages, needless := trace.count(); messages != 1 || needless != c.want {
			t.Errorf("%s: %d of %d messages were needlessly resent, want %d of 1", name, needless, messages, c.want)
		}
	}
}

func TestAPacketOverTheMTUSpoilsTheRun(t *testing.T) {
	if _, err := parseCounters([]byte(`{"nftables":[{"rule":{"comment":"oversized","expr":[{"counter":{"packets":1}}]}}]}`)); err == nil {
		t.Error("got no error")
	}
}

func TestOnlySortsWordsByKindAndRefusesOthers(t *testing.T) {
	var s selection
	if err := s.add("join,enet,10"); err != nil || !slices.Equal(s.conditions, []condition{loss10}) || len(s.sections) != 1 || len(s.transports) != 1 {
		t.Errorf("got %+v, %v", s, err)
	}
	if err := s.add("tcp"); err == nil || !strings.Contains(err.Error(), `"tcp"`) {
		t.Errorf("got %v", err)
	}
}
