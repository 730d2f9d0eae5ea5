package lab_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/lab"
)

const (
	roleVariable = "LAB_TEST_RELAY"
	relayPort    = 7000
)

func TestMain(m *testing.M) {
	if os.Getenv(roleVariable) == "" {
		m.Run()
		return
	}
	if err := relay(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// relay sends each input line "address text" as a datagram, and prints those it gets.
func relay() error {
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{Port: relayPort})
	if err != nil {
		return err
	}
	fmt.Println("ready")
	go func() { _, _ = io.Copy(os.Stdout, conn) }()
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		to, text, _ := strings.Cut(lines.Text(), " ")
		_, _ = conn.WriteToUDPAddrPort([]byte(text+"\n"), netip.AddrPortFrom(netip.MustParseAddr(to), relayPort))
	}
	return nil
}

type station struct {
	host  lab.Host
	input io.Writer
	heard chan string
}

func startStation(t *testing.T, l *lab.Lab, h lab.Host) station {
	t.Helper()
	cmd := l.Command(t.Context(), h, os.Args[0])
	cmd.Env = append(os.Environ(), roleVariable+"=1")
	input, err := cmd.StdinPipe()
	must(t, err)
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	s := station{h, input, make(chan string, 1000)}
	go func() {
		defer close(s.heard)
		for lines := bufio.NewScanner(output); lines.Scan(); {
			s.heard <- lines.Text()
		}
	}()
	if <-s.heard != "ready" {
		t.Fatal("the relay did not start")
	}
	return s
}

// reaches repeats a datagram until it arrives or patience runs out.
func (s station) reaches(other station, at netip.Addr, patience time.Duration) bool {
	text := time.Now().String()
	for end := time.Now().Add(patience); time.Now().Before(end); time.Sleep(10 * time.Millisecond) {
		_, _ = fmt.Fprintln(s.input, at, text)
		for len(other.heard) > 0 {
			if <-other.heard == text {
				return true
			}
		}
	}
	return false
}

func wantPath(t *testing.T, from, to station, at netip.Addr, want bool) {
	t.Helper()
	patience := 150 * time.Millisecond
	if want {
		patience = 20 * time.Second
	}
	if got := from.reaches(to, at, patience); got != want {
		t.Fatalf("host %d reaches %v: %v, want %v", from.host, at, got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestFaultsStopOnlyTheirTrafficUntilUndone(t *testing.T) {
	heal := (*lab.Lab).Heal
	for name, c := range map[string]struct {
		fault, undo func(*lab.Lab) error
		back        bool
	}{
		"loss":     {func(l *lab.Lab) error { return l.SetLoss(100) }, heal, false},
		"cut":      {func(l *lab.Lab) error { return l.Cut(1, 2) }, heal, false},
		"one way":  {func(l *lab.Lab) error { return l.CutOneWay(1, 2) }, heal, true},
		"unplug":   {func(l *lab.Lab) error { return l.Unplug(2) }, func(l *lab.Lab) error { return l.Plug(2) }, false},
		"firewall": {func(l *lab.Lab) error { return l.Firewall(2) }, func(l *lab.Lab) error { return l.Firewall(2, relayPort) }, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := lab.New(t, 2)
			a, b := startStation(t, l, 1), startStation(t, l, 2)
			must(t, c.fault(l))
			wantPath(t, a, b, b.host.Addr(), false)
			wantPath(t, b, a, a.host.Addr(), c.back)
			must(t, c.undo(l))
			wantPath(t, a, b, b.host.Addr(), true)
		})
	}
}

func TestTheVPNIsASeparateSwitch(t *testing.T) {
	t.Parallel()
	l := lab.New(t, 2)
	must(t, l.AddVPN(1))
	must(t, l.AddVPN(2))
	must(t, l.Cut(1, 2))
	a, b := startStation(t, l, 1), startStation(t, l, 2)
	wantPath(t, a, b, b.host.VPNAddr(), true)
	wantPath(t, a, b, b.host.Addr(), false)
}

func TestCloseKillsWhatStillRuns(t *testing.T) {
	t.Parallel()
	l := lab.New(t, 1)
	s := startStation(t, l, 1)
	l.Close()
	select {
	case <-s.heard:
	case <-time.After(20 * time.Second):
		t.Fatal("the program outlived its lab")
	}
}

func TestAvahiAnswersItsOwnClients(t *testing.T) {
	t.Parallel()
	avahi := lab.New(t, 1).Avahi(t, 1)
	out, err := avahi.Command(t.Context(), "avahi-resolve", "-4", "--name", "host1.local").CombinedOutput()
	if err != nil || !strings.HasPrefix(string(out), "host1.local\t") {
		t.Fatalf("avahi-resolve: %v: %s", err, out)
	}
}

func TestAFailedSetUpCommandReportsItsOutput(t *testing.T) {
	t.Parallel()
	err := lab.New(t, 1).Run(1, "ip link set wlan7 up; true")
	if err == nil || !strings.Contains(err.Error(), "Cannot find device") {
		t.Fatalf("got %v, want the complaint of ip", err)
	}
}
