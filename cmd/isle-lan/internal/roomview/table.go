package roomview

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/cli"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/feed"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/screen"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

// notableLoss is where a link's loss is worth a colour.
const notableLoss = 0.05

var (
	ownName = lipgloss.NewStyle().Foreground(lipgloss.Cyan).Bold(true)
	lossy   = lipgloss.NewStyle().Foreground(lipgloss.Yellow)

	columns = []screen.Column{
		{Title: "NAME", Width: protocol.MaxPlayerNameBytes},
		{Title: "ACTOR", Width: 6},
		{Width: len("you, host")},
		{Title: "X", Width: 6, Right: true},
		{Title: "Y", Width: 6, Right: true},
		{Title: "Z", Width: 6, Right: true},
		{Title: "PING", Width: 8, Right: true},
		{Title: "LOSS", Right: true},
	}
)

func (v *View) table(members []lan.Member) []string {
	rows := make([][]string, len(members))
	for i := range members {
		rows[i] = v.row(&members[i])
	}
	lines := screen.Table(columns, rows)
	lines[0] = faint.Render(lines[0])
	return lines
}

func (v *View) row(m *lan.Member) []string {
	name, actor := cli.MemberName(m.ID, m.Player), "-"
	if m.Player.Actor.Valid() {
		actor = m.Player.Actor.String()
	}
	state, placed := v.story.State(m.ID)
	ping, loss := feed.Ping(m.Link), feed.Loss(m.Link)
	if m.Link.Loss >= notableLoss {
		loss = lossy.Render(loss)
	}
	var roles []string
	if m.ID == v.self.Session.ID() {
		name, roles = ownName.Render(name), append(roles, "you")
		state, placed, ping, loss = v.self.State(), true, "-", "-"
	}
	if m.Host {
		roles = append(roles, "host")
	}
	row := []string{name, actor, strings.Join(roles, ", ")}
	for _, value := range state.Position {
		row = append(row, coordinate(value, placed))
	}
	return append(row, ping, loss)
}

// coordinate keeps to six cells, whatever a player sends.
func coordinate(value float32, known bool) string {
	switch {
	case !known:
		return "-"
	case value < -999 || value > 999:
		return "far"
	default:
		return fmt.Sprintf("%.1f", value)
	}
}
