package roomview

import (
	"math"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/island"
	"github.com/isle-lan/isle-lan/protocol"
)

const (
	black     ansi.IndexedColor = 16
	white     ansi.IndexedColor = 231
	labelGray ansi.IndexedColor = 235
	darkGreen ansi.IndexedColor = 22

	// crowd is how many cells of the map it takes to afford a cell of names.
	crowd = 4
)

// playerColors stand out on land and sea, and from each other.
var playerColors = []ansi.IndexedColor{203, 226, 87, 213, 214, 147, 156, 218}

// chart draws the map, and remembers what keeps it steady from frame to frame.
type chart struct {
	color   bool
	camera  camera
	terrain []cell
	sides   map[protocol.MemberID]int // where each name was
}

// lines draws the members that are on the island. Earlier ones have the first
// pick of the room for names.
func (c *chart) lines(view camera, members []member) []string {
	if view != c.camera {
		c.camera, c.terrain = view, view.terrain(c.color)
	}
	page := canvas{view.columns, slices.Clone(c.terrain)}
	members = slices.DeleteFunc(slices.Clone(members), func(m member) bool { return !m.pose.Visible })
	for _, m := range members {
		at, _ := view.spot(island.Below(m.pose.Position))
		page.write(at, m.arrow(), m.marker)
	}
	sides, budget := map[protocol.MemberID]int{}, len(page.cells)/crowd
	for _, m := range members {
		if side, width := c.label(page, &m, budget); width > 0 {
			sides[m.ID], budget = side, budget-width
		}
	}
	c.sides = sides
	c.landmarks(page)
	return page.lines()
}

// label writes as much of the name and vehicle as fits beside the member's arrow.
func (c *chart) label(page canvas, m *member, budget int) (side, width int) {
	at, _ := c.camera.spot(island.Below(m.pose.Position))
	texts := []string{m.name, ansi.Truncate(m.name, 6, "…")}
	if m.pose.Vehicle != protocol.OnFoot {
		texts = slices.Insert(texts, 0, m.name+"·"+m.pose.Vehicle.String())
	}
	for _, text := range texts {
		width = ansi.StringWidth(text)
		offsets := [...]spot{
			{1, 0}, {-width, 0}, {0, -1}, {0, 1}, {1 - width, -1}, {1 - width, 1},
			{1, -1}, {1, 1}, {-width, -1}, {-width, 1},
		}
		// A name returns to the right when it can, and otherwise stays where it was.
		for _, side := range [...]int{0, c.sides[m.ID], 1, 2, 3, 4, 5, 6, 7, 8, 9} {
			if width <= budget && page.write(spot{at.x + offsets[side].x, at.y + offsets[side].y}, text, m.label) {
				return side, width
			}
		}
	}
	return 0, 0
}

// landmarks names the places that lie in the open.
func (c *chart) landmarks(page canvas) {
	text := ink{weight: light}
	if c.color {
		text = ink{color: darkGreen, paper: grass}
	}
	for _, place := range island.Places {
		at, inSight := c.camera.spot(place.Point)
		width := len(place.Name)
		for _, shift := range [...]int{width / 2, width - 1, 0, width} {
			start := spot{at.x - shift, at.y}
			if !inSight || start.x < 0 || start.x+width > page.columns {
				continue
			}
			// The terrain alone chooses the spot, so that passers-by do not push a name about.
			if under := c.terrain[start.y*page.columns+start.x:][:width]; !slices.ContainsFunc(under, func(u cell) bool { return !u.open }) {
				page.write(start, place.Name, text)
				break
			}
		}
	}
}

func (m *member) arrow() string {
	_, angle := island.Point{}.To(island.Below(m.pose.Direction))
	return [...]string{"→", "↗", "↑", "↖", "←", "↙", "↓", "↘"}[int(math.Round(angle/(math.Pi/4))+8)%8]
}
