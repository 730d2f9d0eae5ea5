package trial

import (
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/air"
	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/stats"
)

// Course says how a room fared.
type Course string

// The courses. A run ends early after any but the first, so its figures then err on the low side.
const (
	Held            Course = "held"
	StaysLate       Course = "stays late"
	Collapsed       Course = "collapsed"
	CollapsedBefore Course = "collapsed before"
	NotFormed       Course = "not formed"
)

var bestCourseFirst = []Course{Held, StaysLate, Collapsed, CollapsedBefore, NotFormed}

// Failed reports whether the room was of no use.
func (c Course) Failed() bool { return c != Held && c != StaysLate }

// Result is what was measured, calm or around outages of one length.
type Result struct {
	Outage time.Duration   `json:"outageNs"`
	Course Course          `json:"course"`
	Age    stats.Histogram `json:"ageUs"`
	// AgeAfter is the part of Age from one second after the outage ended.
	AgeAfter    stats.Histogram `json:"ageAfterUs"`
	Latency     stats.Histogram `json:"latencyUs"`
	Undelivered int             `json:"undelivered"`
	Drops       int             `json:"drops"`
	Faults      int             `json:"faults"`
	Usage       air.Usage       `json:"usage"`
	// Open is the measured time, less the outages.
	Open time.Duration `json:"openNs"`
	// CPU is what it cost to simulate. The calm result pays for joining too.
	CPU time.Duration `json:"cpuNs"`
}

// Pool adds the other's samples, and keeps the worse course.
func (r *Result) Pool(other Result) {
	if slices.Index(bestCourseFirst, other.Course) > slices.Index(bestCourseFirst, r.Course) {
		r.Course = other.Course
	}
	r.Age.Merge(other.Age)
	r.AgeAfter.Merge(other.AgeAfter)
	r.Latency.Merge(other.Latency)
	r.Undelivered += other.Undelivered
	r.Drops += other.Drops
	r.Faults += other.Faults
	r.Usage.Used += other.Usage.Used
	r.Usage.Frames += other.Usage.Frames
	r.Open += other.Open
	r.CPU += other.CPU
}
