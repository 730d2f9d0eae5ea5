package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/air"
)

// The plot brings its own background, so it can be read on any page.
const plotStyle = `<style>
svg{font:12px system-ui,sans-serif}text{fill:#1f2328}.page{fill:#fff}.bar{fill:#8c959f}.own{fill:#0969da}.head{font-weight:600}
@media(prefers-color-scheme:dark){text{fill:#e6edf3}.page{fill:#0d1117}.bar{fill:#6e7681}.own{fill:#4493f8}}
</style>`

const (
	plotTitle   = "State age on Wi-Fi, 99th percentile (ms)"
	margin      = 16
	titleHeight = 52
	rowHeight   = 17
	labelWidth  = 76
	barWidth    = 100
	panelWidth  = labelWidth + barWidth + 62
	// fullBar is the age, in ms, that fills barWidth.
	fullBar = 250
)

// plot draws calm state age: a column for each standard, in it a panel for each network, and in that a bar for each transport.
func (r *report) plot() string {
	var body strings.Builder
	var standards []air.Standard
	var drawn []air.Network
	tops := map[air.Standard]int{}
	height := titleHeight
	for _, c := range r.Cells {
		if c.outage > 0 || slices.Contains(drawn, c.Network) {
			continue
		}
		drawn = append(drawn, c.Network)
		standard := c.Network.Standard
		if !slices.Contains(standards, standard) {
			standards, tops[standard] = append(standards, standard), titleHeight
		}
		fmt.Fprintf(&body, "<g transform=\"translate(%d %d)\">\n%s</g>\n", margin+slices.Index(standards, standard)*panelWidth, tops[standard], r.panel(c.key))
		tops[standard] += (len(r.transports())+1)*rowHeight + margin
		height = max(height, tops[standard])
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img">
<title>%[3]s</title>
%[4]s
<rect class="page" width="100%%" height="100%%" rx="6"/>
<text class="head" x="%[5]d" y="24" font-size="15">%[3]s</text>
<text x="%[5]d" y="41">Simulated in ns-3. Shorter is better, and a pointed bar runs off the scale.</text>
%[6]s</svg>
`, 2*margin+max(len(standards), 2)*panelWidth, height, plotTitle, plotStyle, margin, &body)
}

func (r *report) panel(k key) string {
	var out strings.Builder
	fmt.Fprintf(&out, "<text class=\"head\" y=\"13\">%s</text>\n", k.network)
	for i, transport := range r.transports() {
		c, measured := r.cell(k.over(transport))
		if !measured {
			continue
		}
		y, class, label := (i+1)*rowHeight+3, "own", c.AgeP99.String()
		if transport.IsENet() {
			class = "bar"
		}
		length, tip := float64(barWidth*c.AgeP99/fullBar), 0.0
		if c.Course.Failed() {
			label = "fails"
		}
		if c.Course.Failed() || c.AgeP99 > fullBar {
			length, tip = barWidth, 6
		}
		fmt.Fprintf(&out, `<text y="%d">%s</text><path class="%s" d="M%d %dh%.1fl%g 6l-%g 6H%dz"/><text x="%.1f" y="%d">%s</text>`+"\n",
			y+10, transport, class, labelWidth, y, length, tip, tip, labelWidth, labelWidth+length+tip+5, y+10, label)
	}
	return out.String()
}
