package roomview

import (
	"math"
	"math/rand/v2"

	"github.com/charmbracelet/x/ansi"

	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/island"
)

const (
	deepSea ansi.IndexedColor = 25
	shallow ansi.IndexedColor = 32
	sand    ansi.IndexedColor = 222
	grass   ansi.IndexedColor = 71
	tuft    ansi.IndexedColor = 34

	cellAspect = 2 // a cell's height over its width
)

// camera is the part of the island that a map shows. North is up.
type camera struct {
	columns, rows int
	center        island.Point
	unit          float64 // the width of a cell
}

// newCamera shows the whole island at zoom 0. Closer in it follows focus, by
// whole cells so that the coast does not shimmer.
func newCamera(columns, rows, zoom int, focus island.Point) camera {
	c := camera{columns, rows, island.Center, max(island.Width/float64(columns), island.Height/float64(rows*cellAspect))}
	if zoom > 0 {
		c.unit /= float64(int(1) << zoom)
		snap := func(value, size float64) float64 { return math.Round(value/size) * size }
		c.center = island.Point{X: snap(focus.X, c.unit), Z: snap(focus.Z, c.unit*cellAspect)}
		// With an even size the centre is a cell's edge, across which the focus would flicker.
		c.center.X -= float64(1-columns%2) * c.unit / 2
		c.center.Z -= float64(1-rows%2) * c.unit * cellAspect / 2
	}
	return c
}

// point is what lies at a place on the map, counted in cells from its top left corner.
func (c camera) point(x, y float64) island.Point {
	return island.Point{
		X: c.center.X + (x-float64(c.columns)/2)*c.unit,
		Z: c.center.Z - (y-float64(c.rows)/2)*c.unit*cellAspect,
	}
}

// spot is the cell of p, or the nearest one if p is out of sight.
func (c camera) spot(p island.Point) (s spot, inSight bool) {
	x := float64(c.columns)/2 + (p.X-c.center.X)/c.unit
	y := float64(c.rows)/2 - (p.Z-c.center.Z)/c.unit/cellAspect
	nearX, nearY := max(0, min(x, float64(c.columns)-0.01)), max(0, min(y, float64(c.rows)-0.01))
	return spot{int(nearX), int(nearY)}, x == nearX && y == nearY
}

// terrain draws land and sea, row by row.
func (c camera) terrain(color bool) []cell {
	draw := c.outlined
	if color {
		draw = c.painted
	}
	cells := make([]cell, 0, c.columns*c.rows)
	for y := range c.rows {
		for x := range c.columns {
			cells = append(cells, draw(float64(x), float64(y)))
		}
	}
	return cells
}

// painted gives each half of a cell its own colour.
func (c camera) painted(x, y float64) cell {
	top, bottom := ground(c.point(x+0.5, y+0.25)), ground(c.point(x+0.5, y+0.75))
	switch {
	case top != bottom:
		return cell{text: "▄", ink: ink{color: bottom, paper: top}}
	case top == deepSea && c.speckled(x, y):
		return cell{text: "~", ink: ink{color: shallow, paper: top}}
	case top == grass && c.speckled(x, y):
		return cell{text: `"`, ink: ink{color: tuft, paper: top}, open: true}
	default:
		// Plain spaces are drawn by erasing, which some terminals do without the colour.
		return cell{text: "\u00a0", ink: ink{paper: top}, open: top == grass}
	}
}

// speckled picks a few cells for waves and tufts. They are fixed to the ground, so
// they show the movement when the map follows the player.
func (c camera) speckled(x, y float64) bool {
	const oneIn = 24
	p := c.point(x+0.25, y+0.25)
	column, row := int64(math.Floor(p.X/c.unit)), int64(math.Floor(p.Z/c.unit/cellAspect))
	return rand.NewPCG(uint64(column), uint64(row)).Uint64()%oneIn == 0
}

func ground(p island.Point) ansi.IndexedColor {
	switch inland := p.Inland(); {
	case inland < -8:
		return deepSea
	case inland < 0:
		return shallow
	case inland < 7:
		return sand
	default:
		return grass
	}
}

// outlined draws the coast in Braille dots, two by four to a cell.
func (c camera) outlined(x, y float64) cell {
	const blank, dotWidth, dotHeight = '⠀', 0.5, 0.25
	land := func(x, y float64) bool { return c.point(x, y).Inland() > 0 }
	dots := blank
	if math.Abs(c.point(x+0.5, y+0.5).Inland()) < 6*c.unit {
		for i, dot := range [...]rune{0x01, 0x08, 0x02, 0x10, 0x04, 0x20, 0x40, 0x80} {
			dx, dy := x+float64(i%2)*dotWidth, y+float64(i/2)*dotHeight
			if land(dx, dy) && !(land(dx-dotWidth, dy) && land(dx+dotWidth, dy) && land(dx, dy-dotHeight) && land(dx, dy+dotHeight)) {
				dots |= dot
			}
		}
	}
	switch onLand := land(x+0.5, y+0.5); {
	case dots != blank:
		return cell{text: string(dots), ink: ink{weight: light}}
	case !c.speckled(x, y):
		return cell{text: " ", open: onLand}
	case onLand:
		return cell{text: ".", ink: ink{weight: light}, open: true}
	default:
		return cell{text: "~", ink: ink{weight: light}}
	}
}
