package console_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/lab"
	model "github.com/isle-lan/isle-lan/lan/internal/gamemodel"
	"github.com/isle-lan/isle-lan/protocol"
)

// patience is generous, for a loaded machine.
const patience = 30 * time.Second

var buildingCommand sync.Mutex

func isleLAN(t *testing.T) string {
	buildingCommand.Lock()
	defer buildingCommand.Unlock()
	path := filepath.Join(buildDir, "isle-lan")
	if _, err := os.Stat(path); err != nil {
		run(t, "go", "build", "-buildvcs=false", "-o", path, "../../cmd/isle-lan")
	}
	return path
}

// walker is a game on real sockets, on a host of the lab.
type walker struct {
	driver
	player protocol.Player
	x      float32
	got    []model.Message
}

func startWalker(t *testing.T, l *lab.Lab, h lab.Host, tools *toolchain, name string) *walker {
	program := tools.build(t, "driver", posix, "testdata/driver.c")
	w := &walker{player: protocol.Player{Actor: protocol.Papa, Name: name}}
	w.process = startProcess(t, l.Command(context.WithoutCancel(t.Context()), h, program[0], program[1:]...))
	w.must("open 16")
	w.must("join den")
	return w
}

func (w *walker) frame() {
	if w.status == seated {
		w.x++
		w.must("send %x", []byte(model.NewState(w.player, w.x)))
	}
	w.must("poll")
	w.got = append(w.got, w.take()...)
}

func (w *walker) saw(kind model.Type) int { return len(ofType(w.got, kind)) }

func playUntil(t *testing.T, what string, done func() bool, walkers ...*walker) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(2 * frameTime) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
		for _, w := range walkers {
			w.frame()
		}
	}
}

// repeatedly runs a program in the background, again and again, until its output is wanted.
func repeatedly(t *testing.T, output func() ([]byte, error), wanted func([]byte) bool) (done func() bool) {
	var results chan []byte
	return func() bool {
		if results == nil {
			results = make(chan []byte, 1)
			go func(results chan<- []byte) { text, _ := output(); results <- text }(results)
		}
		select {
		case text := <-results:
			t.Logf("%s", text)
			results = nil
			return wanted(text)
		default:
			return false
		}
	}
}

func listsAnnAndBo(text []byte) bool {
	type member struct{ Name, Actor, Address string }
	var rooms []struct {
		Room                string
		Players, MaxPlayers int
		Members             []member
	}
	return json.Unmarshal(text, &rooms) == nil && len(rooms) == 1 &&
		rooms[0].Room == "den" && rooms[0].Players == 2 && rooms[0].MaxPlayers == 16 &&
		slices.Contains(rooms[0].Members, member{"ANN", "papa", "10.77.0.1:19970"}) &&
		slices.Contains(rooms[0].Members, member{"BO", "papa", "10.77.0.2:19970"})
}

func TestListAndAvahiSeeARoomOfConsoles(t *testing.T) {
	onlyC(t)
	l := lab.New(t, 3)
	avahi, binary := l.Avahi(t, 3), isleLAN(t)
	ann, bo := startWalker(t, l, 1, sanitized, "ANN"), startWalker(t, l, 2, sanitized, "BO")
	playUntil(t, "the two to meet", func() bool { return ann.saw(model.State) > 0 && bo.saw(model.State) > 0 }, ann, bo)

	list := func(args ...string) func() bool {
		return repeatedly(t, func() ([]byte, error) {
			return l.Command(t.Context(), 3, binary, append([]string{"list", "--json"}, args...)...).Output()
		}, listsAnnAndBo)
	}
	playUntil(t, "list", list(), ann, bo)
	playUntil(t, "Avahi", repeatedly(t, func() ([]byte, error) {
		return avahi.Command(t.Context(), "avahi-browse", "-rpt", "_isle._udp").Output()
	}, func(text []byte) bool {
		return !slices.ContainsFunc([]string{";10.77.0.1;19970;", ";10.77.0.2;19970;", `"name=ANN"`, `"name=BO"`, `"room=den"`, `"max=16"`},
			func(part string) bool { return !strings.Contains(string(text), part) })
	}), ann, bo)

	must(t, l.FilterMulticast())
	playUntil(t, "list by broadcast", list(), ann, bo)
}

func TestARM32UnderQemuPlaysWithAGoMember(t *testing.T) {
	onlyC(t)
	l, binary := lab.New(t, 2), isleLAN(t)
	must(t, l.SetLoss(10))
	w := startWalker(t, l, 1, arm32, "ARM")
	join := l.Command(t.Context(), 2, binary, "join", "den", "--name", "Go", "--json")
	stdout, err := join.StdoutPipe()
	must(t, err)
	must(t, join.Start())
	t.Cleanup(func() { _ = join.Wait() })
	lines := make(chan string, 4096)
	go func() {
		for scanner := bufio.NewScanner(stdout); scanner.Scan(); {
			lines <- scanner.Text()
		}
	}()
	printed := func(parts ...string) func() bool {
		return func() bool {
			for len(lines) > 0 {
				line := <-lines
				if !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) }) {
					return true
				}
			}
			return false
		}
	}

	playUntil(t, "the console's JOIN", printed(`"join"`, `"name":"ARM"`, `"papa"`), w)
	id := fmt.Sprintf(`"id":%d`, ofType(w.got, model.AssignID)[0].Assigned())
	playUntil(t, "the console's state", printed(`"state"`, id), w)
	playUntil(t, "the Go member's states", func() bool { return w.saw(model.State) >= 10 }, w)
	must(t, l.Heal())
	w.must("leave")
	playUntil(t, "the console's LEAVE", printed(`"leave"`, id, `"left"`), w)
}
