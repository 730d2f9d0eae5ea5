package main

import (
	"fmt"
	"html"
	"math"
	"strings"

	"github.com/isle-lan/isle-lan/bench/peers/internal/transport"
)

// chart shows one metric: a panel for each condition, and in it a row for each transport.
type chart struct {
	file, title string
	section     section
	metric      metric
}

var charts = []chart{
	{"state-age.svg", "State age, 99th percentile (ms)", workloadSection, ageP99},
	{"reliable-tail.svg", "Reliable latency, mean of the worst 1 % (ms)", workloadSection, tail},
	{"wire-bytes.svg", "Bytes on the wire, each second and sender", workloadSection, bytesPerSecond},
	{"join-tail.svg", "Joining, mean of the worst 1 % (ms)", joinSection, tail},
	{"large-message.svg", "A 1 MiB message, median time (ms)", largeSection, median},
}

// The chart brings its own background, so it can be read on any page.
const chartStyle = `<style>
svg{font:12px system-ui,sans-serif}text{fill:#1f2328}.page{fill:#fff}.bar{fill:#8c959f}.own{fill:#0969da}.head{font-weight:600}
@media(prefers-color-scheme:dark){text{fill:#e6edf3}.page{fill:#0d1117}.bar{fill:#6e7681}.own{fill:#4493f8}}
</style>`

const (
	panelsAcross = 3
	margin       = 16
	titleHeight  = 52
	rowHeight    = 19
	labelWidth   = 118
	barWidth     = 120
	panelWidth   = labelWidth + barWidth + 62
	// longestBar, in multiples of the least value, keeps one outlier from flattening the rest.
	longestBar = 20
)

func (c chart) draw(r *report) string {
	var body strings.Builder
	panels, top, bottom := 0, titleHeight, titleHeight
	for _, cond := range conditions {
		var cells []cell
		for _, candidate := range r.Cells {
			if candidate.Section == c.section && candidate.Condition == cond {
				cells = append(cells, candidate)
			}
		}
		if len(cells) == 0 {
			continue
		}
		if panels%panelsAcross == 0 {
			top = bottom
		}
		fmt.Fprintf(&body, "<g transform=\"translate(%d %d)\">\n%s</g>\n", margin+panels%panelsAcross*panelWidth, top, c.panel(cells))
		bottom = max(bottom, top+(len(cells)+1)*rowHeight+margin)
		panels++
	}
	width := 2*margin + min(max(panels, 2), panelsAcross)*panelWidth
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img">
<title>%[3]s</title>
%[4]s
<rect class="page" width="100%%" height="100%%" rx="6"/>
<text class="head" x="%[5]d" y="24" font-size="15">%[3]s</text>
<text x="%[5]d" y="41">Shorter is better. Each panel has its own scale, and a pointed bar runs off it.</text>
%[6]s</svg>
`, width, bottom, html.EscapeString(c.title), chartStyle, margin, &body)
}

func (c chart) panel(cells []cell) string {
	least, scale := figure(math.Inf(1)), figure(math.SmallestNonzeroFloat64)
	for _, cell := range cells {
		least = min(least, cell.Figures[c.metric])
	}
	for _, cell := range cells {
		if value := cell.Figures[c.metric]; value.finite() && value <= longestBar*least {
			scale = max(scale, value)
		}
	}
	heading := string(cells[0].Condition)
	if _, random := randomLoss[cells[0].Condition]; random {
		heading += " loss"
	}
	var out strings.Builder
	fmt.Fprintf(&out, "<text class=\"head\" y=\"14\">%s</text>\n", heading)
	for i, cell := range cells {
		value, y, class := cell.Figures[c.metric], (i+1)*rowHeight+3, "bar"
		if cell.Transport == transport.Isle {
			class = "own"
		}
		length, tip := float64(barWidth*value/scale), 0.0
		if value > scale {
			length, tip = barWidth+6, 7
		}
		fmt.Fprintf(&out, `<text y="%d">%s</text><path class="%s" d="M%d %dh%.1fl%g 7l-%g 7H%dz"/><text x="%.1f" y="%d">%v</text>`+"\n",
			y+11, cell.Transport, class, labelWidth, y, length, tip, tip, labelWidth, labelWidth+length+tip+5, y+11, value)
	}
	return out.String()
}
