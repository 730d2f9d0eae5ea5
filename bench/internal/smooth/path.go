// Package smooth measures how well a remote player is drawn: by package players,
// and by the game's own method, against the path that the player really took.
package smooth

import (
	"math"
	"math/cmplx"
	"sync"
	"time"

	"github.com/isle-lan/isle-lan/protocol"
)

// The game's default controls speed up and brake this hard, in units a second².
const acceleration, braking = 15, 50

const (
	// lap is the time after which a path repeats itself, from where it ended.
	lap  = 16 * time.Second
	tick = time.Millisecond
)

// leg is what the controls ask for during a while.
type leg struct {
	seconds float64
	speed   float64 // units a second
	turn    float64 // degrees a second
}

var (
	walker = sync.OnceValue(func() *path {
		return drive(protocol.OnFoot, []leg{
			{1.5, 6, 0}, {1, 6, 90}, {0.8, 6, 0}, {1.2, 0, 0},
			{1, 3, 0}, {1.5, 6, -120}, {0.3, 0, 0}, {0.7, 0, 150},
			{2, 6, 30}, {1.5, 0, 0},
			{0.9, 6, 0}, {0.6, 6, 100}, {0.6, 6, -100}, {1.4, 6, 0}, {1, 0, 0},
		})
	})
	motorcycle = sync.OnceValue(func() *path {
		return drive(protocol.Motorcycle, []leg{
			{3, 40, 0}, {1.5, 40, 30}, {0.5, 15, 0}, {1.5, 15, -90}, {1.5, 30, 0}, {1.5, 0, 0},
			{2, 25, 20}, {0.8, 25, -60}, {0.8, 25, 60}, {1.2, 40, 0}, {1.7, 0, 0},
		})
	})
)

// point is a place on flat ground. Complex numbers hold x and z.
type point struct {
	position, heading complex128
	speed             float64
}

// path is a player's true movement: one point for every tick of a lap.
type path struct {
	vehicle protocol.Vehicle
	points  []point
}

func drive(vehicle protocol.Vehicle, legs []leg) *path {
	dt := tick.Seconds()
	now := point{heading: 1}
	p := &path{vehicle: vehicle, points: []point{now}}
	for _, l := range legs {
		turn := cmplx.Rect(1, l.turn*math.Pi/180*dt)
		for range int(math.Round(l.seconds / dt)) {
			now.speed += max(-braking*dt, min(l.speed-now.speed, acceleration*dt))
			now.heading *= turn
			now.position += now.heading * complex(now.speed*dt, 0)
			p.points = append(p.points, now)
		}
	}
	return p
}

// at is the point at any time from one lap before the start.
func (p *path) at(t time.Duration) point {
	t += lap
	a, b, end := p.points[t%lap/tick], p.points[t%lap/tick+1], p.points[lap/tick]
	a.position += (b.position - a.position) * complex(float64(t%tick)/float64(tick), 0)
	// Each lap is the one before, turned and moved: a geometric series.
	turned := cmplx.Rect(1, cmplx.Phase(end.heading)*float64(t/lap))
	a.position = end.position*(1-turned)/(1-end.heading) + turned*a.position
	a.heading *= turned
	return a
}

func (p *path) state(t time.Duration) protocol.State {
	flat := func(c complex128) protocol.Vector { return protocol.Vector{float32(real(c)), 0, float32(imag(c))} }
	now := p.at(t)
	return protocol.State{
		World: protocol.Island, Vehicle: p.vehicle, Speed: float32(now.speed),
		Position: flat(now.position), Direction: flat(now.heading), Up: protocol.Vector{0, 1, 0},
	}
}

func onGround(v protocol.Vector) complex128 { return complex(float64(v[0]), float64(v[2])) }
