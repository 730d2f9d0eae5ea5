package discovery

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/isle-lan/isle-lan/bench/lab"
	"github.com/isle-lan/isle-lan/protocol"
)

const (
	roleVariable = "DISCOVERY_TEST_ROLE"
	patience     = 30 * time.Second
)

// role is what this test binary does when it is run again on a lab host. It
// always browses, and prints a report at each change until its input ends.
type role struct {
	IDs        []protocol.MemberID // members of "den" to advertise
	Interfaces []string
	HoldPort   bool     // take port 5353 first, and do not share it
	Multicast  [][]byte // packets to send once browsing
	Minimal    bool     // be the documented minimal peer instead
	StuckLog   bool     // log to a writer that blocks until discovery has closed
}

type report struct {
	Members    []Member
	Interfaces []string
}

func TestMain(m *testing.M) {
	script := os.Getenv(roleVariable)
	if script == "" {
		m.Run()
		return
	}
	var r role
	if err := errors.Join(json.Unmarshal([]byte(script), &r), r.play(), goleak.Find()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// playMinimal has one socket, and ends once it has been told of a member.
func playMinimal() error {
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{Port: mdnsPort})
	if err != nil {
		return err
	}
	defer conn.Close()
	const query = "\x49\x42\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x05_isle\x04_udp\x05local\x00\x00\x0c\x00\x01"
	self := announcement(testLink(2, "10.77.0.2/24"), testAdvert(2, "den"), liveRecords)
	copy(self, query[:2])
	for _, data := range [][]byte{self, []byte(query)} {
		if _, err := conn.WriteToUDPAddrPort(data, netip.AddrPortFrom(limitedBroadcast, mdnsPort)); err != nil {
			return err
		}
	}
	err = conn.SetReadDeadline(time.Now().Add(patience))
	for buffer := make([]byte, maxSentPacket); err == nil && !bytes.Contains(buffer, []byte("name=Ann")); {
		_, err = conn.Read(buffer)
	}
	return err
}

func (r role) play() error {
	if r.Minimal {
		return playMinimal()
	}
	if r.HoldPort {
		conn, err := net.ListenUDP("udp", &net.UDPAddr{Port: mdnsPort})
		if err != nil {
			return err
		}
		defer conn.Close()
	}
	cfg := Config{Interfaces: r.Interfaces}
	unread, stuck := io.Pipe()
	defer unread.Close()
	if r.StuckLog {
		cfg.Logger = slog.New(slog.NewTextHandler(stuck, &slog.HandlerOptions{Level: slog.LevelDebug}))
	}
	browser, err := Browse(cfg)
	if err != nil {
		return err
	}
	defer browser.Close()
	for _, id := range r.IDs {
		self := Member{ID: id, Room: "den", Port: protocol.FirstPort}
		advertiser, err := Advertise(cfg, self)
		if err != nil {
			return err
		}
		defer advertiser.Close()
		self.MaxMembers, self.Player = 16, protocol.Player{Actor: protocol.Pepper, Name: "Ann"}
		advertiser.Update(self)
	}
	e := browser.engine
	e.do(func(n *node, now time.Time) {
		for _, p := range n.paths {
			n.send(p, false, r.Multicast)
		}
		n.wakeBy(now)
	})
	return printReports(browser)
}

func printReports(browser *Browser) error {
	ended := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		close(ended)
	}()
	for {
		r := report{Members: browser.Members()}
		for _, ifi := range browser.Interfaces() {
			r.Interfaces = append(r.Interfaces, fmt.Sprintf("%s multicast=%v broadcast=%v port=%v", ifi.Name, ifi.Multicast, ifi.Broadcast, ifi.PortErr))
		}
		if err := json.NewEncoder(os.Stdout).Encode(r); err != nil {
			return err
		}
		select {
		case <-browser.Changed():
		case <-ended:
			return nil
		}
	}
}

// actor is a running role.
type actor struct {
	t       *testing.T
	cmd     *exec.Cmd
	input   io.Closer
	reports chan report
	latest  report
}

func (r role) command(t *testing.T, l *lab.Lab, h lab.Host) *exec.Cmd {
	t.Helper()
	script, err := json.Marshal(r)
	must(t, err)
	cmd := l.Command(t.Context(), h, os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), roleVariable+"="+string(script), "GORACE=atexit_sleep_ms=0"), os.Stderr
	return cmd
}

func start(t *testing.T, l *lab.Lab, h lab.Host, r role) *actor {
	t.Helper()
	cmd := r.command(t, l, h)
	input, err := cmd.StdinPipe()
	must(t, err)
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	a := &actor{t: t, cmd: cmd, input: input, reports: make(chan report, 1000)}
	go func() {
		defer close(a.reports)
		for decoder := json.NewDecoder(output); ; {
			var next report
			if decoder.Decode(&next) != nil {
				return
			}
			a.reports <- next
		}
	}()
	a.await("its first report", func(r report) bool { return len(r.Interfaces) > 0 })
	return a
}

func member(ids ...protocol.MemberID) role { return role{IDs: ids} }

func (a *actor) await(what string, done func(report) bool) {
	a.t.Helper()
	for timeout := time.After(patience); !done(a.latest); {
		select {
		case next, running := <-a.reports:
			if !running {
				a.t.Fatalf("ended before %s", what)
			}
			a.latest = next
		case <-timeout:
			a.t.Fatalf("waited in vain for %s: %+v", what, a.latest)
		}
	}
}

// awaitAddrs waits for an admitted member at exactly these addresses. "fe80"
// and a zone stands for a link-local one, which is random.
func (a *actor) awaitAddrs(id protocol.MemberID, want string) {
	a.t.Helper()
	a.await(fmt.Sprintf("member %d at %q", id, want), func(r report) bool {
		return slices.ContainsFunc(r.Members, func(m Member) bool {
			return m.ID == id && m.MaxMembers > 0 && describeAddrs(m.Addrs) == want
		})
	})
}

func describeAddrs(addrs []netip.AddrPort) string {
	var words []string
	for _, addr := range addrs {
		if zone := addr.Addr().Zone(); zone != "" {
			words = append(words, "fe80%"+zone)
		} else {
			words = append(words, addr.Addr().String())
		}
	}
	return strings.Join(words, " ")
}

func (a *actor) awaitCount(count int) {
	a.t.Helper()
	a.await(fmt.Sprint(count, " members"), func(r report) bool { return len(r.Members) == count })
}

// leave fails if the process leaked a goroutine or had a data race.
func (a *actor) leave() {
	a.t.Helper()
	must(a.t, a.input.Close())
	must(a.t, a.cmd.Wait())
}
