package main

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/air"
	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/member"
	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/trial"
)

// key names a cell. An outage of 0 is calm.
type key struct {
	network   air.Network
	outage    time.Duration
	transport member.Transport
}

func (k key) calm() key { return key{k.network, 0, k.transport} }

func (k key) over(t member.Transport) key { return key{k.network, k.outage, t} }

func (k key) condition() string {
	if k.outage == 0 {
		return "calm"
	}
	return strconv.FormatInt(k.outage.Milliseconds(), 10) + " ms"
}

// figure prints with about three digits.
type figure float64

func millis(d time.Duration) figure { return figure(d) / figure(time.Millisecond) }

func (f figure) String() string {
	decimals := 0
	switch {
	case f == figure(math.Trunc(float64(f))):
	case f < 10:
		decimals = 2
	case f < 100:
		decimals = 1
	}
	return strconv.FormatFloat(float64(f), 'f', decimals, 64)
}

// cell pools the seeds.
type cell struct {
	key
	Network         air.Network      `json:"network"`
	OutageMs        figure           `json:"outageMs"`
	Transport       member.Transport `json:"transport"`
	Course          trial.Course     `json:"course"` // the worst
	Seeds           int              `json:"seeds"`
	SeedsHeld       int              `json:"seedsHeld"`
	AgeP99          figure           `json:"ageP99Ms"`
	AgeAfterP99     figure           `json:"ageAfterP99Ms,omitempty"`
	AgeSamples      int64            `json:"ageSamples"`
	Tail            figure           `json:"tailMs"`
	MessageSamples  int64            `json:"messageSamples"`
	Undelivered     int              `json:"undelivered"`
	Drops           int              `json:"drops"`
	Faults          int              `json:"faults"`
	AirPercent      figure           `json:"airPercent"`
	FramesPerSecond figure           `json:"framesPerSecond"`
	CPUSeconds      figure           `json:"cpuSeconds"`
}

func newCell(k key, seeds []trial.Result) cell {
	var all trial.Result
	held := 0
	for _, result := range seeds {
		all.Pool(result)
		if result.Course == trial.Held {
			held++
		}
	}
	return cell{
		key: k, Network: k.network, OutageMs: millis(k.outage), Transport: k.transport,
		Course: all.Course, Seeds: len(seeds), SeedsHeld: held,
		AgeP99: millis(all.Age.Percentile(99)), AgeAfterP99: millis(all.AgeAfter.Percentile(99)), AgeSamples: all.Age.Samples(),
		Tail: millis(all.Latency.Tail()), MessageSamples: all.Latency.Samples(),
		Undelivered: all.Undelivered, Drops: all.Drops, Faults: all.Faults,
		AirPercent:      100 * figure(all.Usage.Used) / figure(all.Open),
		FramesPerSecond: figure(math.Round(float64(all.Usage.Frames) / all.Open.Seconds())),
		CPUSeconds:      figure(all.CPU.Seconds()),
	}
}

// limit is what a network's air costs and allows.
type limit struct {
	Network      air.Network `json:"network"`
	SmallFrameUs figure      `json:"smallFrameUs"`
	FullFrameUs  figure      `json:"fullFrameUs"`
	RoundMs      figure      `json:"roundMs"`
	AllowedAge   figure      `json:"allowedAgeMs"`
}

func newLimit(network air.Network, c trial.Capacity) limit {
	return limit{network, figure(c.SmallFrame.Microseconds()), figure(c.FullFrame.Microseconds()), millis(c.Round), millis(c.AllowedAge())}
}

type report struct {
	Seeds   []uint64  `json:"seeds"`
	Cells   []cell    `json:"cells"`
	Limits  []limit   `json:"limits"`
	Targets []verdict `json:"targets"`
}

// newReport leaves out a cell that lacks a seed.
func newReport(opts options, kept *store) *report {
	r := &report{Seeds: opts.seeds}
	for _, network := range opts.networks() {
		if capacity, have := kept.capacity(network); have {
			r.Limits = append(r.Limits, newLimit(network, capacity))
		}
		for _, outage := range opts.conditions() {
			for _, transport := range opts.transports {
				k := key{network, outage, transport}
				var seeds []trial.Result
				for _, seed := range opts.seeds {
					if result, have := kept.result(k, seed); have {
						seeds = append(seeds, result)
					}
				}
				if len(seeds) == len(opts.seeds) {
					r.Cells = append(r.Cells, newCell(k, seeds))
				}
			}
		}
	}
	r.Targets = r.judge()
	return r
}

func (r *report) cell(k key) (cell, bool) {
	for _, c := range r.Cells {
		if c.key == k {
			return c, true
		}
	}
	return cell{}, false
}

func (r *report) writeJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(r)
}

func (r *report) print(w io.Writer, asJSON bool) error {
	if asJSON {
		return r.writeJSON(w)
	}
	_, err := io.WriteString(w, r.markdown())
	return err
}

func (r *report) save(dir string) error {
	text, err := json.MarshalIndent(r, "", " ")
	write := func(name, text string) error { return os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644) }
	return errors.Join(err, write("results.json", string(text)), write("results.md", r.markdown()),
		write("summary.md", r.summaryTable()), write("wifi-state-age.svg", r.plot()))
}
