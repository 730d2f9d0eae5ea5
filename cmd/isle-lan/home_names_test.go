//go:build linux

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/clitest"
)

func TestAwkwardNamesComeBackExactly(t *testing.T) {
	homes := newStreet(t)
	defer homes.Wait()
	type listed struct {
		Room    string
		Members []struct{ Name string }
	}
	for name, c := range map[string]struct{ room, player string }{
		"dots and backslashes": {`a.b\.c\046.local.\`, `\065.\\ "=;$(x)\`},
		"emoji":                {"🏝️ =🍕", "👩‍🚀 Ann"},
		"at the limit":         {strings.Repeat("島", 16), strings.Repeat("島", 6) + "x"},
	} {
		homes.run(name, 2, func(h home) {
			id := clitest.Start(h.T, h.Lab, 1, "join", c.room, "--name", c.player, "--json").Ready().ID
			watch := h.watch(2)
			var rooms []listed
			watch.Await("a room", func() bool {
				for _, rooms = range clitest.JSONLines[[]listed](watch) {
					if len(rooms) > 0 {
						return true
					}
				}
				return false
			})
			if got := rooms[0]; got.Room != c.room || got.Members[0].Name != c.player {
				h.Errorf("the list has %q, want %q", got, c)
			}
			second := clitest.Start(h.T, h.Lab, 2, "join", rooms[0].Room, "--json")
			if room, player := second.Ready().Room, second.AwaitEvents(1, "join", id)[0].Name; room != c.room || player != c.player {
				h.Errorf("the newcomer has %q and %q, want %q", room, player, c)
			}
		})
	}
}

func TestNamesThatCannotComeBackAreRefusedAtTheStart(t *testing.T) {
	h := newHome(t, 1)
	for cause, args := range map[string][]string{
		"U+001B":   {"den\x1b[2J"},
		"U+009B":   {"--name", "\u009b2J"},
		"49 bytes": {"x" + strings.Repeat("島", 16)},
		"20 bytes": {"--name", "xx" + strings.Repeat("島", 6)},
		"UTF-8":    {"den\xff"},
	} {
		wantRefusal(t, clitest.Start(t, h.Lab, 1, append([]string{"join"}, args...)...), 2, cause)
	}
}

func TestAPeerNameThatNeverResolvesHoldsNothingUp(t *testing.T) {
	h := newHome(t, 2)
	h.drop("input", "meta l4proto { tcp, udp } th dport 53")
	h.drop("output", "udp sport 5353") // which leaves only the peers
	h.drop("output", "udp dport 5353")
	// The look-up outlasts every wait of this test.
	resolver := filepath.Join(t.TempDir(), "resolv.conf")
	h.must(os.WriteFile(resolver, []byte("nameserver 10.77.0.1\noptions timeout:30 attempts:5\n"), 0o600))
	start := func(args ...string) *clitest.Process {
		args = append([]string{"--mount", "sh", "-ec", `mount --bind "$0" /etc/resolv.conf; exec "$@"`, resolver, clitest.Binary(t)}, args...)
		args = append(args, "--json", "--peer", "nowhere.invalid", "--peer", "10.77.0.1")
		return clitest.StartCommand(t, h.Command(t.Context(), 2, "unshare", args...))
	}
	first, watch := h.join(1), start("list", "--watch")
	awaitDen(watch, 1)
	start("list").WantStatus(0)
	second := start("join", "den")
	h.wantPlay(first, denMember{second, second.Ready().ID})
	h.onHosts("nft list chain inet home input | grep -q 'packets [1-9]'", 1)
	for _, p := range []*clitest.Process{second, watch} {
		p.Signal(os.Interrupt)
		p.WantStatus(0)
	}
}
