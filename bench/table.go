package bench

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/isle-lan/isle-lan/bench/internal/load"
)

// row is one line of the table. Without a cell it is a heading.
type row struct {
	label string
	cell  func(Result) string
}

func rowsFor(results []Result) []row {
	rows := transportRows
	if slices.ContainsFunc(results, func(r Result) bool { return r.Air != nil }) {
		rows = slices.Concat(rows, airRows)
	}
	return slices.Concat(rows, smoothingRows("Walker", walkerOf), smoothingRows("Motorcycle", motorcycleOf))
}

var transportRows = []row{
	{"", func(r Result) string { return r.Name }},
	{"Loss applied", func(r Result) string { return fmt.Sprintf("%.1f%%", 100*r.AppliedLoss) }},
	{label: "State age at 60 Hz (ms)"},
	timeRow("median", func(r Result) load.Millis { return r.StateAge.P50 }),
	timeRow("p99", func(r Result) load.Millis { return r.StateAge.P99 }),
	timeRow("worst", func(r Result) load.Millis { return r.StateAge.Max }),
	{label: "Reliable latency (ms)"},
	timeRow("median", func(r Result) load.Millis { return r.Latency.P50 }),
	timeRow("p99", func(r Result) load.Millis { return r.Latency.P99 }),
	timeRow("mean of worst 1%", func(r Result) load.Millis { return r.Latency.Tail }),
	{label: "Join (ms)"},
	timeRow("median", func(r Result) load.Millis { return r.Join.P50 }),
	timeRow("worst", func(r Result) load.Millis { return r.Join.Max }),
	{label: "Leave (ms)"},
	timeRow("median", func(r Result) load.Millis { return r.Leave.P50 }),
	timeRow("worst", func(r Result) load.Millis { return r.Leave.Max }),
	{label: "On the wire"},
	countRow("packets", func(r Result) int64 { return r.Packets }),
	countRow("bytes", func(r Result) int64 { return r.Bytes }),
	countRow("messages resent", func(r Result) uint64 { return r.Resends }),
	countRow("states repaired", func(r Result) uint64 { return r.Repairs }),
	countRow("stale states refused", func(r Result) uint64 { return r.StaleRefused }),
	{label: "Delivery"},
	countRow("messages timed", func(r Result) int { return r.Latency.Samples }),
	countRow("links broken", func(r Result) int { return r.LinksBroken }),
	{"  promises", verdict},
}

func timeRow(label string, value func(Result) load.Millis) row {
	return row{"  " + label, func(r Result) string { return value(r).String() }}
}

func countRow[N int | int64 | uint64](label string, value func(Result) N) row {
	return row{"  " + label, func(r Result) string { return fmt.Sprint(value(r)) }}
}

func verdict(r Result) string {
	if r.Err() != nil {
		return "BROKEN"
	}
	return "kept"
}

// WriteTable writes the results side by side, a column each.
func WriteTable(w io.Writer, results []Result) error {
	const labelWidth, gap = 23, 3
	rows, width := rowsFor(results), 0
	for _, row := range rows {
		for _, r := range results {
			if row.cell != nil {
				width = max(width, gap+len(row.cell(r)))
			}
		}
	}
	var table strings.Builder
	for _, row := range rows {
		line := fmt.Sprintf("%-*s", labelWidth, row.label)
		for _, r := range results {
			if row.cell != nil {
				line += fmt.Sprintf("%*s", width, row.cell(r))
			}
		}
		table.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	_, err := io.WriteString(w, table.String())
	return err
}
