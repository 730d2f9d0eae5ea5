package smooth

import (
	"math"
	"math/cmplx"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/bench/internal/load"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/lan/players"
	"github.com/isle-lan/isle-lan/protocol"
)

// gameShare is how much of the way to the newest position the game moves in a frame.
const gameShare = 0.2

// Figures says how one method drew a path. Distances are in the game's units.
type Figures struct {
	// Delay is the shift in time at which the true path fits the drawn one best.
	Delay load.Millis `json:"delayMs"`
	// Error is the mean distance from where the player really is, and Residual
	// the 99th percentile of the distance from where it was Delay ago.
	Error    float64 `json:"meanError"`
	Residual float64 `json:"residualP99"`
	// Jump is the longest step between two frames.
	Jump float64 `json:"largestJump"`
	// Jerk is the 99th percentile of the third difference of the drawn positions.
	Jerk float64 `json:"jerkP99"`
}

// drawing is a position for each of a run of frames.
type drawing struct {
	path      *path
	first     time.Duration // the time of the first frame, on the path
	positions []complex128
}

func compare(pairs []*pair, start time.Time, duration time.Duration) Comparison {
	var c Comparison
	var ours, games []drawing
	for _, p := range pairs {
		our, game := p.replay(start, duration)
		ours, games = append(ours, our), append(games, game)
		c.Frames += len(our.positions)
	}
	if c.Frames > 0 {
		c.Players, c.Game = judge(ours), judge(games)
	}
	return c
}

// replay draws the recorded events, each from the first frame after its arrival.
// Doing so afterwards keeps the frames exactly even on a busy machine.
func (p *pair) replay(start time.Time, duration time.Duration) (ours, games drawing) {
	var (
		tracker           players.Tracker
		heard             bool
		our, game, newest complex128
	)
	ours.path = p.path
	events := p.events
	for at := p.phase; at < warmup+duration; at += frame {
		now := start.Add(at)
		for ; len(events) > 0 && !events[0].At.After(now); events = events[1:] {
			if tracker.Handle(events[0]); events[0].Kind == lan.State {
				if newest = onGround(events[0].State.Position); !heard {
					game, heard = newest, true
				}
			}
		}
		game += (newest - game) * gameShare
		// A player that has timed out counts as drawn where it was last.
		if poses := tracker.Poses(now, protocol.Island); len(poses) > 0 && poses[0].Visible {
			our = onGround(poses[0].Position)
		}
		if heard && at >= warmup {
			if ours.positions == nil {
				ours.first = at + p.lead
			}
			ours.positions, games.positions = append(ours.positions, our), append(games.positions, game)
		}
	}
	games.path, games.first = ours.path, ours.first
	return ours, games
}

func judge(drawings []drawing) Figures {
	delay := bestDelay(drawings)
	f := Figures{Delay: load.ToMillis(delay), Residual: p99(distances(drawings, delay))}
	errs := distances(drawings, 0)
	for _, distance := range errs {
		f.Error += distance / float64(len(errs))
	}
	var jerks []float64
	for _, d := range drawings {
		for i, p := 1, d.positions; i < len(p); i++ {
			f.Jump = max(f.Jump, cmplx.Abs(p[i]-p[i-1]))
			if i >= 3 {
				jerks = append(jerks, cmplx.Abs(p[i]-3*p[i-1]+3*p[i-2]-p[i-3]))
			}
		}
	}
	f.Jerk = p99(jerks)
	return f
}

// distances says how far each frame is from the true position delay earlier.
func distances(drawings []drawing, delay time.Duration) (all []float64) {
	for _, d := range drawings {
		for i, position := range d.positions {
			all = append(all, cmplx.Abs(position-d.path.at(d.first+time.Duration(i)*frame-delay).position))
		}
	}
	return all
}

// bestDelay has the least squared distance. It searches up to 3 s, ever more finely.
func bestDelay(drawings []drawing) (best time.Duration) {
	best = 1500 * time.Millisecond
	for step := best / 5; step > 20*time.Microsecond; step /= 5 {
		least, around := math.Inf(1), best
		for delay := max(0, around-5*step); delay <= around+5*step; delay += step {
			var sum float64
			for _, distance := range distances(drawings, delay) {
				sum += distance * distance
			}
			if sum < least {
				least, best = sum, delay
			}
		}
	}
	return best
}

// p99 is by nearest rank, and sorts values.
func p99(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[(len(values)*99+99)/100-1]
}
