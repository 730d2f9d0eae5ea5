package screen

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// pad is a game that remembers the keys that are down.
type pad struct{ keys string }

func (*pad) Refresh()                {}
func (*pad) Press(string)            {}
func (*pad) Lines(int, int) []string { return nil }
func (p *pad) Hold(keys []string)    { p.keys = strings.Join(keys, "+") }

func TestKeysAreDownForAsLongAsTheyAreHeld(t *testing.T) {
	const ms = time.Millisecond
	type step struct {
		after time.Duration
		msg   tea.Msg
		want  string
	}
	up, left, look := tea.KeyPressMsg{Code: tea.KeyUp}, tea.KeyPressMsg{Code: tea.KeyLeft}, refreshMsg{}
	releases := tea.KeyboardEnhancementsMsg{Flags: ansi.KittyReportEventTypes}
	for name, steps := range map[string][]step{
		"a tap is a step": {{0, up, "up"}, {690 * ms, look, "up"}, {20 * ms, look, ""}},
		"a hold ends soon after its last repeat": {
			{0, up, "up"}, {660 * ms, up, "up"}, {40 * ms, up, "up"}, {40 * ms, up, "up"}, {140 * ms, look, "up"}, {20 * ms, look, ""},
		},
		"another key takes over": {{0, up, "up"}, {100 * ms, left, "left"}},
		"reported releases are exact": {
			{0, releases, ""}, {0, up, "up"}, {0, left, "left+up"}, {time.Minute, tea.KeyReleaseMsg(left), "up"}, {0, tea.KeyReleaseMsg(up), ""},
		},
		"a modifier does not make a key stick": {{0, releases, ""}, {0, up, "up"}, {0, tea.KeyReleaseMsg{Code: tea.KeyUp, Mod: tea.ModShift}, ""}},
		"losing the focus lets go":             {{0, releases, ""}, {0, up, "up"}, {0, tea.BlurMsg{}, ""}},
	} {
		synctest.Test(t, func(t *testing.T) {
			game := &pad{}
			m := newModel(game)
			for i, s := range steps {
				time.Sleep(s.after)
				if m.Update(s.msg); game.keys != s.want {
					t.Errorf("%s, step %d: %q is down, want %q", name, i, game.keys, s.want)
				}
			}
		})
	}
}
