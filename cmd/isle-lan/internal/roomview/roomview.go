// Package roomview is the live view of a room in a terminal.
package roomview

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/cli"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/feed"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/walk"
	"github.com/isle-lan/isle-lan/lan"
)

const (
	newsLines  = 3
	fixedLines = 5 + newsLines // title, gap, column titles, gap, news, keys
)

var (
	bold  = lipgloss.NewStyle().Bold(true)
	faint = lipgloss.NewStyle().Faint(true)
)

// View is a screen.Page. It reads the session's events.
type View struct {
	self     *walk.Walker
	warnings cli.Notes
	story    *feed.Story

	members []lan.Member
	news    []string
	top     int // the first member shown
	rows    int // how many fit
}

// New returns the view from self, which also shows the warnings.
func New(self *walk.Walker, warnings cli.Notes) *View {
	return &View{self: self, warnings: warnings, story: feed.NewStory(self.Session.ID())}
}

// Refresh reads the waiting events and warnings.
func (v *View) Refresh() {
	v.news = append(v.news, v.story.Tell(feed.Drain(v.self.Session))...)
	for range len(v.warnings) {
		v.news = append(v.news, strings.TrimSpace(<-v.warnings))
	}
	v.news = v.news[max(0, len(v.news)-newsLines):]
	v.members = v.self.Session.Members()
}

// Press scrolls the table.
func (v *View) Press(key string) {
	v.top += map[string]int{
		"up": -1, "down": 1, "pgup": -v.rows, "pgdown": v.rows, "home": -len(v.members), "end": len(v.members),
	}[key]
}

// Lines draws the title, the members that fit, the latest news and the keys.
func (v *View) Lines(width, height int) []string {
	v.rows = max(1, height-fixedLines)
	v.top = max(0, min(v.top, len(v.members)-v.rows))
	end := min(v.top+v.rows, len(v.members))

	lines := append([]string{v.title(width), ""}, v.table(v.members[v.top:end])...)
	lines = append(lines, make([]string, v.rows-(end-v.top)+1)...)
	lines = append(lines, latest(v.news, width)...)
	keys := "q leave"
	if len(v.members) > v.rows {
		keys += fmt.Sprintf("   ↑ ↓ PgUp PgDn scroll   %d to %d of %d", v.top+1, end, len(v.members))
	}
	return append(lines, faint.Render(keys))
}

// title shortens the room's name, if anything.
func (v *View) title(width int) string {
	session := v.self.Session
	facts := fmt.Sprintf("   %d of %d seats", len(v.members), session.MaxMembers())
	for _, m := range v.members {
		if m.Host {
			facts += "   host " + cli.MemberName(m.ID, m.Player)
		}
	}
	facts += faint.Render(fmt.Sprintf("   UDP port %d", session.Port()))
	return bold.MaxWidth(width-lipgloss.Width(facts)).Render(cli.Printable(string(session.Room()))) + facts
}

// latest wraps the news, and returns exactly its last newsLines lines.
func latest(news []string, width int) []string {
	wrapped := strings.Split(lipgloss.Wrap(strings.Join(news, "\n"), width, ""), "\n")
	lines := append(make([]string, newsLines), wrapped...)
	return lines[len(lines)-newsLines:]
}
