package walk

import (
	"math"
	"time"

	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/island"
	"github.com/isle-lan/isle-lan/protocol"
)

const (
	acceleration, braking = 25, 50      // units a second²
	turnRate              = 3 * math.Pi // radians a second
	// maxStep keeps a process that was paused from leaping when it resumes.
	maxStep = 250 * time.Millisecond
)

// rides are the ways to get about on land, with the game's top speeds.
var rides = []struct {
	vehicle protocol.Vehicle
	speed   float64
}{{protocol.OnFoot, 6}, {protocol.Skateboard, 15}, {protocol.Bike, 20}, {protocol.DuneBuggy, 25}, {protocol.Motorcycle, 40}}

// body is a player with inertia, who keeps out of the sea.
type body struct {
	at      island.Point
	heading float64 // from east through north
	speed   float64
	world   protocol.World
	vehicle protocol.Vehicle
}

// state names no actor.
func (b body) state() protocol.State {
	sin, cos := math.Sincos(b.heading)
	return protocol.State{
		World: b.world, Vehicle: b.vehicle, Speed: float32(b.speed),
		Position:  protocol.Vector{float32(b.at.X), 0, float32(b.at.Z)},
		Direction: protocol.Vector{float32(cos), 0, float32(sin)},
		Up:        protocol.Vector{0, 1, 0},
	}
}

// drive works towards a heading and a speed, and reports whether the sea is in the way.
func (b *body) drive(elapsed time.Duration, heading, speed float64) (blocked bool) {
	dt := min(elapsed, maxStep).Seconds()
	turn := math.Remainder(heading-b.heading, 2*math.Pi)
	b.heading += max(-turnRate*dt, min(turn, turnRate*dt))
	speed *= max(0, math.Cos(turn)) // it slows for a sharp turn
	b.speed = max(b.speed-braking*dt, min(speed, b.speed+acceleration*dt))
	next := b.at.Step(b.speed*dt, b.heading)
	if next.Inland() < 1 {
		b.speed = 0
		return true
	}
	b.at = next
	return false
}
