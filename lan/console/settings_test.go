package console_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/isle-lan/isle-lan/bench/lab"
)

// The programs that testdata/game makes of settings.cpp.
const (
	withRelay    = "lego1"
	withoutRelay = "no_relay"
)

func TestSettingsPutTheGameInTheRoomThatGoMembersCallSo(t *testing.T) {
	onlyC(t)
	dir := buildGames(t)
	for _, c := range []struct {
		program, room, password string
		settings                []string
	}{
		{withRelay, "isle", "", nil},
		{withRelay, "my den", "", []string{"room=my%20den", "relay url=LAN"}},
		{withRelay, "zoë/1+1%20", "", []string{"room=Zo%c3%AB%2F1+1%2520"}},
		{withRelay, "a%20b 100%", "", []string{"room=a%20b 100%"}},
		{withRelay, "100%fast", "", []string{"room=100%fast"}},
		{withRelay, "private", "a%20b", []string{"room=private", "password=a%20b"}},
		{withoutRelay, "den", "", []string{"room=den", "relay url=ws://10.77.0.2:8787"}},
	} {
		t.Run(c.room, func(t *testing.T) {
			l := lab.New(t, 2)
			args := []string{c.room}
			if c.password != "" {
				args = append(args, "--password", c.password)
			}
			member := watchGoMember(t, l, 2, args...)
			watch(t, l.Command(t.Context(), 1, filepath.Join(dir, c.program), c.settings...))
			playUntil(t, "the game to arrive", member.printed(`"arrive"`))
		})
	}
}

func TestGameSaysGoodbyeThoughNoDestructorRuns(t *testing.T) {
	onlyC(t)
	game, l := filepath.Join(buildGames(t), withRelay), lab.New(t, 2)
	member := watchGoMember(t, l, 2, "isle")
	watch(t, l.Command(t.Context(), 1, game, "quit=1"))
	playUntil(t, "the game to go", member.printed(`"leave"`))
	if !member.printed(`"leave"`, `"left"`)() {
		t.Error("it did not say that it left")
	}
}

func TestSettingsThatKeepTheGameOffTheLANSayWhy(t *testing.T) {
	onlyC(t)
	game, l := filepath.Join(buildGames(t), withRelay), lab.New(t, 1)
	for _, c := range []struct {
		want     string
		settings []string
	}{
		{"relay ws://10.77.0.2/room/my%20den\n", []string{"relay url=ws://10.77.0.2", "room=my%20den"}},
		{"does not protect a room on a relay", []string{"relay url=ws://10.77.0.2", "room=den", "password=brick"}},
		{"a password must be", []string{"password=a\tb"}},
		{"48 bytes", []string{"room=den%00s"}},
		{"48 bytes", []string{"room=den%0As"}},
		{"48 bytes", []string{"room=den\xff"}},
	} {
		output, err := l.Command(t.Context(), 1, game, c.settings...).CombinedOutput()
		if err != nil || !strings.Contains(string(output), c.want) {
			t.Errorf("%q: %v, and no %q in:\n%s", c.settings, err, c.want, output)
		}
	}
}
