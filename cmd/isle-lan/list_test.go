package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/isle-lan/isle-lan/bench/lab"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/clitest"
)

// awaitDen waits until the newest array of `list --watch --json` has that many players.
func awaitDen(watch *clitest.Process, players int) {
	type room struct {
		Room    string `json:"room"`
		Players int    `json:"players"`
	}
	var want []room
	if players > 0 {
		want = []room{{"den", players}}
	}
	watch.Await(fmt.Sprint(players, " players"), func() bool {
		listings := clitest.JSONLines[[]room](watch)
		return len(listings) > 0 && slices.Equal(listings[len(listings)-1], want)
	})
}

func TestListShowsARoomAsTextAndJSON(t *testing.T) {
	t.Parallel()
	l := lab.New(t, 2)
	ann := joinDen(t, l, 1, "--name", "Ann", "--actor", "nick")
	asText := clitest.Start(t, l, 2, "list", "--timeout", "4s")
	// The peer gives the same member a second time.
	asJSON := clitest.Start(t, l, 2, "list", "--timeout", "4s", "--json", "--peer", "10.77.0.1")
	for p, want := range map[*clitest.Process]string{
		asText: "ROOM  PLAYERS  ADDRESS          NAMES\nden   1/16     10.77.0.1:19970  Ann\n",
		asJSON: fmt.Sprintf(`[{"room":"den","players":1,"maxPlayers":16,"members":[{"id":%d,"name":"Ann","actor":"nick",`+
			`"address":"10.77.0.1:19970"}],"version":1,"compatible":true}]`+"\n", ann.id),
	} {
		p.WantStatus(0)
		if got := p.Stdout.String(); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}

func TestListSaysWhatItSearchedWhenEmpty(t *testing.T) {
	t.Parallel()
	p := clitest.Start(t, lab.New(t, 2), 1, "list", "--json", "--peer", "10.77.0.2", "--peer", "nowhere.invalid")
	p.WantStatus(0)
	for _, text := range []string{"eth0 (10.77.0.1)", "isle-lan join", "--peer", "no answer from peer 10.77.0.2", "nowhere.invalid"} {
		p.AwaitText(text)
	}
	if out := p.Stdout.String(); out != "[]\n" {
		t.Errorf("stdout is %q, want an empty array", out)
	}
}

func TestListWatchFollowsARoom(t *testing.T) {
	t.Parallel()
	l := lab.New(t, 2)
	watch := clitest.Start(t, l, 2, "list", "--watch", "--json")
	awaitDen(watch, 0)
	member := joinDen(t, l, 1, "--bots", "2")
	awaitDen(watch, 3)
	member.Signal(os.Interrupt)
	awaitDen(watch, 0)
	watch.Signal(os.Interrupt)
	watch.WantStatus(0)
	if lines := strings.Split(watch.Stdout.String(), "\n"); len(slices.Compact(slices.Clone(lines))) != len(lines) {
		t.Errorf("a listing came without a change: %q", lines)
	}
}

func TestPeerFindsARoomWhereDiscoveryIsBlocked(t *testing.T) {
	t.Parallel()
	l := lab.New(t, 2)
	if err := l.FilterMulticast(); err != nil {
		t.Fatal(err)
	}
	// Without this, discovery would get through by broadcast.
	if err := l.Run(1, `nft 'add table inet mute; add chain inet mute out { type filter hook output priority 0; }; `+
		`add rule inet mute out udp sport 5353 drop; add rule inet mute out udp dport 5353 drop'`); err != nil {
		t.Fatal(err)
	}
	host := joinDen(t, l, 1)
	awaitDen(clitest.Start(t, l, 2, "list", "--watch", "--json"), 0)
	watch := clitest.Start(t, l, 2, "list", "--watch", "--json", "--peer", "nowhere.invalid", "--peer", "10.77.0.1")
	awaitDen(watch, 1)
	guest := joinDen(t, l, 2, "--peer", "10.77.0.1")
	guest.AwaitEvents(2, "state", host.id)
	host.AwaitEvents(2, "state", guest.id)
	awaitDen(watch, 2)
}

func TestAPeerNamesTheMembersOfItsMachineAtAnAddressThatWorks(t *testing.T) {
	t.Parallel()
	l := lab.New(t, 2)
	if err := errors.Join(
		l.Run(lab.Switch, "nft add rule bridge lab cuts udp dport 5353 drop"),
		l.Run(1, "ip link add docker0 up type bridge; ip addr add 10.0.0.1/16 dev docker0"),
	); err != nil {
		t.Fatal(err)
	}
	joinDen(t, l, 1, "--bots", "1")
	watch := clitest.Start(t, l, 2, "list", "--watch", "--json", "--peer", "10.77.0.1:19970")
	awaitDen(watch, 2)
	if out := watch.Stdout.String(); !strings.Contains(out, "10.77.0.1:19971") {
		t.Errorf("got %s", out)
	}
}

func TestAvahiResolvesARoomBesideIt(t *testing.T) {
	t.Parallel()
	l := lab.New(t, 2)
	lab.Need(t, "avahi-browse")
	avahi := l.Avahi(t, 1)
	meetInDen(t, l, 2)
	browse := clitest.StartCommand(t, avahi.Command(t.Context(), "avahi-browse", "--resolve", "--parsable", "_isle._udp"))
	for _, text := range []string{";10.77.0.1;19970;", ";10.77.0.2;19970;", "=den"} {
		browse.AwaitText(text)
	}
}
