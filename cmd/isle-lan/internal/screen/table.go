package screen

import (
	"strings"

	"charm.land/lipgloss/v2"
)

// Column describes one column of a [Table].
type Column struct {
	Title string
	// Width is the least width, which keeps changing figures from moving the table.
	Width int
	Right bool
}

// Table returns the line of titles and a line for each row. It measures cells
// as a terminal shows them, wide characters included.
func Table(columns []Column, rows [][]string) []string {
	titles, widths := make([]string, len(columns)), make([]int, len(columns))
	for i, column := range columns {
		titles[i], widths[i] = column.Title, max(column.Width, len(column.Title))
		for _, row := range rows {
			widths[i] = max(widths[i], lipgloss.Width(row[i]))
		}
	}
	var lines []string
	for _, row := range append([][]string{titles}, rows...) {
		cells := make([]string, len(row))
		for i, cell := range row {
			if padding := strings.Repeat(" ", widths[i]-lipgloss.Width(cell)); columns[i].Right {
				cells[i] = padding + cell
			} else {
				cells[i] = cell + padding
			}
		}
		lines = append(lines, strings.TrimRight(strings.Join(cells, "  "), " "))
	}
	return lines
}
