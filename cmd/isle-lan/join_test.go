package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/isle-lan/isle-lan/bench/lab"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/clitest"
	"github.com/isle-lan/isle-lan/protocol"
)

// denMember is a running `join den --json`.
type denMember struct {
	*clitest.Process
	id protocol.MemberID
}

func joinDen(t *testing.T, l *lab.Lab, h lab.Host, flags ...string) denMember {
	t.Helper()
	p := clitest.Start(t, l, h, append([]string{"join", "den", "--json"}, flags...)...)
	return denMember{p, p.Ready().ID}
}

// meetInDen starts a member on each host, and waits until each has states from all.
func meetInDen(t *testing.T, l *lab.Lab, hosts lab.Host) (members []denMember) {
	t.Helper()
	for h := lab.Host(1); h <= hosts; h++ {
		members = append(members, joinDen(t, l, h, "--name", fmt.Sprint("Player ", h), "--actor", "Laura"))
	}
	for _, m := range members {
		for _, other := range members {
			if other != m {
				m.AwaitEvents(1, "state", other.id)
			}
		}
	}
	return members
}

func (m denMember) host() protocol.MemberID {
	hosts := m.Events("host", 0)
	if len(hosts) == 0 {
		return 0
	}
	return hosts[len(hosts)-1].ID
}

func (m denMember) wantLeave(t *testing.T, id protocol.MemberID, reason string) {
	t.Helper()
	if got := m.AwaitEvents(1, "leave", id)[0].Reason; got != reason {
		t.Errorf("the leave's reason is %q, want %q", got, reason)
	}
}

// wantRefusal holds a process to one line on stderr, which has all the words.
func wantRefusal(t *testing.T, p *clitest.Process, status int, words ...string) {
	t.Helper()
	p.WantStatus(status)
	message := p.Stderr.String()
	if strings.Count(message, "\n") != 1 || strings.Contains(message, "\x1b") {
		t.Errorf("stderr is not one plain line: %q", message)
	}
	for _, word := range words {
		if !strings.Contains(message, word) {
			t.Errorf("stderr %q lacks %q", message, word)
		}
	}
}

func TestJoinMeetsAndGetsRisingStates(t *testing.T) {
	t.Parallel()
	for _, loss := range []int{0, 30} {
		t.Run(fmt.Sprint("loss ", loss), func(t *testing.T) {
			t.Parallel()
			l := lab.New(t, 3)
			if err := l.SetLoss(loss); err != nil {
				t.Fatal(err)
			}
			members := meetInDen(t, l, 3)
			for i, m := range members {
				want := clitest.Event{Event: "ready", ID: m.id, Room: "den", Port: protocol.FirstPort}
				if first := clitest.JSONLines[clitest.Event](m.Process)[0]; first != want {
					t.Errorf("the first line is %+v, want %+v", first, want)
				}
				for j, other := range members {
					if i != j {
						wantWalk(t, m, other.id, fmt.Sprint("Player ", j+1))
					}
				}
				if leaves := m.Events("leave", 0); len(leaves) > 0 {
					t.Errorf("members were dropped: %+v", leaves)
				}
			}
		})
	}
}

func wantWalk(t *testing.T, watcher denMember, id protocol.MemberID, name string) {
	t.Helper()
	states := watcher.AwaitEvents(20, "state", id)
	for i, state := range states[1:] {
		if before := states[i]; state.Seq <= before.Seq || state.Position == before.Position || state.World != 0 || state.Vehicle != -1 {
			t.Errorf("%+v does not walk on from %+v", state, before)
		}
	}
	events := slices.DeleteFunc(clitest.JSONLines[clitest.Event](watcher.Process), func(e clitest.Event) bool {
		return e.ID != id || e.Event == "host"
	})
	if want := (clitest.Event{Event: "join", ID: id, Name: name, Actor: "laura"}); events[0].Event != "arrive" || events[1] != want {
		t.Errorf("the member's events begin %+v, want its arrival and %+v", events[:2], want)
	}
}

func TestJoinNamesOneSuccessorHoweverTheHostEnds(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		signal os.Signal
		reason string
		status int
	}{{os.Interrupt, "left", 0}, {syscall.SIGTERM, "left", 0}, {syscall.SIGHUP, "left", 0}, {os.Kill, "timeout", -1}} {
		t.Run(c.signal.String(), func(t *testing.T) {
			t.Parallel()
			members := meetInDen(t, lab.New(t, 3), 3)
			host, others := members[0], members[1:]
			host.Signal(c.signal)
			host.WantStatus(c.status)
			for _, m := range others {
				m.wantLeave(t, host.id, c.reason)
			}
			others[0].Await("one successor", func() bool {
				successor := others[0].host()
				return successor == others[1].host() && (successor == others[0].id || successor == others[1].id)
			})
		})
	}
}

func TestJoinReportsAnUnfinishedLeaveWithStatusZero(t *testing.T) {
	t.Parallel()
	l := lab.New(t, 2)
	leaver := meetInDen(t, l, 2)[1]
	if err := l.Cut(1, 2); err != nil {
		t.Fatal(err)
	}
	leaver.Signal(os.Interrupt)
	wantRefusal(t, leaver.Process, 0, "leave unfinished")
}

// Not parallel: 64 members take most of a small machine.
func TestJoinSeats64AndRefusesThe65th(t *testing.T) {
	l := lab.New(t, 2)
	crowd := clitest.Start(t, l, 1, "join", "den", "--bots", "63", "--max-players", "64")
	crowd.AwaitText("64 of 64 seats taken")
	for bot := 1; bot <= 63; bot++ {
		crowd.AwaitText(fmt.Sprintf("Bot %d joined", bot))
	}
	late := clitest.Start(t, l, 2, "join", "den", "--json")
	wantRefusal(t, late, 1, "room full", "64")
	// If the crowd is too busy to answer at once, the latecomer founds a room and is refused in the merge.
	for _, event := range clitest.JSONLines[clitest.Event](late) {
		if event.ID != late.Ready().ID {
			t.Errorf("the refused member saw another: %+v", event)
		}
	}
	crowd.Signal(os.Interrupt)
	crowd.WantStatus(0)
}

// Not parallel: the room must answer before the latecomer founds its own.
func TestJoinPrintsNothingWhenItIsRefused(t *testing.T) {
	l := lab.New(t, 2)
	joinDen(t, l, 1, "--max-players", "2", "--bots", "1").AwaitEvents(1, "state", 0)
	late := clitest.Start(t, l, 2, "join", "den", "--json")
	wantRefusal(t, late, 1, "room full")
	if out := late.Stdout.String(); out != "" {
		t.Errorf("the refused member printed %q", out)
	}
}

func TestJoinFailsWhenAMergeTakesItsSeat(t *testing.T) {
	t.Parallel()
	l := lab.New(t, 2)
	if err := l.Cut(1, 2); err != nil {
		t.Fatal(err)
	}
	elder := joinDen(t, l, 1, "--max-players", "2", "--bots", "1")
	elder.AwaitEvents(30, "state", 0)
	younger := joinDen(t, l, 2)
	if err := l.Heal(); err != nil {
		t.Fatal(err)
	}
	younger.WantStatus(1)
	if message := younger.Stderr.String(); !strings.Contains(message, "room full") {
		t.Errorf("stderr is %q, want room full", message)
	}
}

func TestJoinMakesRoomForManyBots(t *testing.T) {
	t.Parallel()
	p := clitest.Start(t, lab.New(t, 1), 1, "join", "--bots", "16")
	p.AwaitText("17 of 64 seats taken")
}

func TestJoinSaysHowManyBotsFit(t *testing.T) {
	t.Parallel()
	l := lab.New(t, 2)
	joinDen(t, l, 1, "--max-players", "4")
	wantRefusal(t, clitest.Start(t, l, 2, "join", "den", "--bots", "5"), 1, "room full", "5 bots")
}

func TestJoinWithThreeBotsPrintsPlainLines(t *testing.T) {
	t.Parallel()
	l := lab.New(t, 2)
	p := clitest.Start(t, l, 1, "join", "--bots", "3")
	for _, text := range []string{
		"In room isle, on UDP port 19970", "You are host",
		"Bot 1 joined as mama", "Bot 2 joined as papa", "Bot 3 joined as nick", "4 of 16 seats taken", "Bot 3: at x ",
	} {
		p.AwaitText(text)
	}
	visitor := clitest.Start(t, l, 2, "join", "--name", "Ann", "--for", "1s")
	visitor.WantStatus(0)
	p.AwaitText("Ann left")
	p.Signal(os.Interrupt)
	p.WantStatus(0)
	if out, errs := p.Stdout.String(), p.Stderr.String(); strings.ContainsAny(out, "\x1b\r") || errs != "" {
		t.Errorf("want plain stdout and no stderr, got %q and %q", out, errs)
	}
}

func TestJoinOnLoopbackIsNotSeenFromTheLAN(t *testing.T) {
	t.Parallel()
	l := lab.New(t, 2)
	joinDen(t, l, 1, "--interface", "lo", "--bots", "1").AwaitEvents(1, "state", 0)
	awaitDen(clitest.Start(t, l, 1, "list", "--watch", "--json", "--interface", "lo"), 2)
	outside := clitest.Start(t, l, 2, "list", "--json", "--peer", lab.Host(1).Addr().String())
	outside.WantStatus(0)
	if out := outside.Stdout.String(); out != "[]\n" {
		t.Errorf("another host lists %s", out)
	}
}

func TestJoinLeavesCleanlyWhenStdoutCloses(t *testing.T) {
	t.Parallel()
	l := lab.New(t, 2)
	watcher := joinDen(t, l, 1)
	reader, writer := stdoutPipe(t)
	p := joinDenInto(t, l, writer)
	id := watcher.AwaitEvents(1, "state", 0)[0].ID
	reader.Close()
	p.WantStatus(0)
	watcher.wantLeave(t, id, "left")
}

func TestJoinWalksAndLeavesWhileStdoutIsBlocked(t *testing.T) {
	t.Parallel()
	l := lab.New(t, 2)
	watcher := joinDen(t, l, 1)
	_, writer := stdoutPipe(t)
	go writer.Write(make([]byte, 4<<20)) //nolint:errcheck // it fills the pipe, and fails when the test closes it
	p := joinDenInto(t, l, writer)
	id := watcher.AwaitEvents(20, "state", 0)[0].ID
	p.Signal(os.Interrupt)
	p.WantStatus(0)
	watcher.wantLeave(t, id, "left")
}

func stdoutPipe(t *testing.T) (reader, writer *os.File) {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		reader.Close()
		writer.Close()
	})
	return reader, writer
}

func joinDenInto(t *testing.T, l *lab.Lab, stdout *os.File) *clitest.Process {
	t.Helper()
	cmd := clitest.Command(t, l, 2, "join", "den", "--json")
	cmd.Stdout = stdout
	return clitest.StartCommand(t, cmd)
}

func TestJoinNamesAPortThatIsTaken(t *testing.T) {
	t.Parallel()
	l := lab.New(t, 1)
	if port := joinDen(t, l, 1, "--port", "20000").Ready().Port; port != 20000 {
		t.Fatalf("listening on port %d, want 20000", port)
	}
	wantRefusal(t, clitest.Start(t, l, 1, "join", "--port", "20000"), 1, "20000", "in use", "free port")
}
