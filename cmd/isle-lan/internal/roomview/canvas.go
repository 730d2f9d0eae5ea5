package roomview

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

type weight uint8

const (
	regular weight = iota
	light
	heavy
	inverse
)

// ink is a style that can be compared. Colour 0 stands for the terminal's own.
type ink struct {
	color, paper ansi.IndexedColor
	weight       weight
}

func (i ink) render(text string) string {
	if i == (ink{}) {
		return text
	}
	var style ansi.Style
	if i.color != 0 {
		style = style.ForegroundColor(i.color)
	}
	if i.paper != 0 {
		style = style.BackgroundColor(i.paper)
	}
	switch i.weight {
	case light:
		style = style.Faint()
	case heavy:
		style = style.Bold()
	case inverse:
		style = style.Bold().Reverse(true)
	default:
	}
	return style.Styled(text)
}

// cell is one column of a row. A label lies whole in its first cell and leaves
// the others empty, so a wide character is never cut in half.
type cell struct {
	text  string
	ink   ink
	taken bool // by text
	open  bool // land that a place's name may cover
}

// spot is a column and a row.
type spot struct{ x, y int }

// canvas is a grid on which no text covers other text.
type canvas struct {
	columns int
	cells   []cell
}

// span returns the cells from s on, if they are all on the canvas and free.
func (c canvas) span(s spot, width int) []cell {
	if width == 0 || s.x < 0 || s.x+width > c.columns || s.y < 0 || s.y >= len(c.cells)/c.columns {
		return nil
	}
	cells := c.cells[s.y*c.columns+s.x:][:width]
	for _, cell := range cells {
		if cell.taken {
			return nil
		}
	}
	return cells
}

// write reports whether there was room.
func (c canvas) write(s spot, text string, ink ink) bool {
	cells := c.span(s, ansi.StringWidth(text))
	for i := range cells {
		cells[i], text = cell{text: text, ink: ink, taken: true}, ""
	}
	return cells != nil
}

func (c canvas) lines() (lines []string) {
	for row := c.cells; len(row) > 0; row = row[c.columns:] {
		var line, run strings.Builder
		for x, cell := range row[:c.columns] {
			run.WriteString(cell.text)
			if x == c.columns-1 || row[x+1].ink != cell.ink {
				line.WriteString(cell.ink.render(run.String()))
				run.Reset()
			}
		}
		lines = append(lines, line.String())
	}
	return lines
}
