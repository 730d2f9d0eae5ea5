package roomview

import (
	"fmt"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/feed"
	"github.com/isle-lan/isle-lan/protocol"
)

const (
	// notableLoss is where a link's loss is worth a colour.
	notableLoss = 0.05

	factsFormat = " %-8s %5s %s %s"
	// besideName is the width of a row without its name: the arrow, and the facts.
	besideName = len("x ") + len(" hospital 0.1ms 100% HOST")
	shortName  = 8
)

var troubled = lipgloss.NewStyle().Foreground(lipgloss.Yellow)

// nameWidth fits the longest name, as far as most cells allow.
func nameWidth(members []member, most int) int {
	width := shortName
	for _, m := range members {
		width = max(width, ansi.StringWidth(m.name))
	}
	return min(width, most)
}

func table(members []member, nameWidth int) []string {
	lines := []string{faint.Render("  " + fit("NAME", nameWidth) + fmt.Sprintf(factsFormat, "WORLD", "PING", "LOSS", "HOST"))}
	for i := range members {
		lines = append(lines, members[i].row(nameWidth))
	}
	return lines
}

func (m *member) row(nameWidth int) string {
	arrow, name, host := "·", fit(m.name, nameWidth), ""
	if m.pose.Visible {
		arrow = m.arrow()
	}
	ping, loss := briefly(m.Link.RoundTrip), fmt.Sprintf("%4s", feed.Loss(m.Link))
	if m.Link.Loss >= notableLoss {
		loss = troubled.Render(loss)
	}
	if m.self {
		name, ping, loss = bold.Render(name), "you", "    "
	}
	if m.Host {
		host = "host"
	}
	return m.marker.render(arrow) + " " + name + fmt.Sprintf(factsFormat, worldName(m.pose.World), ping, loss, host)
}

// fit cuts or pads text to exactly width cells.
func fit(text string, width int) string {
	text = ansi.Truncate(text, width, "…")
	return text + strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
}

// briefly keeps a round trip to five cells.
func briefly(d time.Duration) string {
	switch ms := d.Seconds() * 1000; {
	case ms < 9.95:
		return fmt.Sprintf("%.1fms", ms)
	case ms < 999.5:
		return fmt.Sprintf("%.0fms", ms)
	default:
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
}

// worldName has at most eight cells. The game's own names, such as "gmain", say
// little to a player.
func worldName(world protocol.World) string {
	switch world {
	case protocol.NoWorld:
		return "-"
	case protocol.Island:
		return "island"
	case protocol.InfoCenter, protocol.InfoScores, protocol.InfoRegister, protocol.InfoElevator, protocol.InfoDoor:
		return "info"
	case protocol.Hospital:
		return "hospital"
	case protocol.PoliceStation:
		return "police"
	case protocol.Garage:
		return "garage"
	case protocol.BuildHelicopter, protocol.BuildDuneBuggy, protocol.BuildJetski, protocol.BuildRaceCar:
		return "workshop"
	case protocol.CarRace, protocol.JetskiRace:
		return "race"
	case protocol.Act2, protocol.Act3, protocol.TestWorld:
		return world.String()
	default:
		return fmt.Sprintf("no. %d", world)
	}
}
