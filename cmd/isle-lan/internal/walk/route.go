// Package walk keeps a player and its bots walking round the island.
package walk

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/isle-lan/isle-lan/protocol"
)

// Every route is a circle inside the span of the game's named places.
const (
	centerX, centerZ     = 5, -28
	minRadius, maxRadius = 15, 55
	pace                 = 4 // units a second; the game allows 6 on foot
)

// route is one player's endless walk.
type route struct {
	radius     float64
	startAngle float64
	turn       float64 // 1 or -1, for the two ways round
}

// newRoute gives each member a circle and a start of its own.
func newRoute(id protocol.MemberID) route {
	random := rand.New(rand.NewPCG(uint64(id), 0))
	return route{
		radius:     minRadius + random.Float64()*(maxRadius-minRadius),
		startAngle: random.Float64() * 2 * math.Pi,
		turn:       float64(2*random.IntN(2) - 1),
	}
}

// at is the player's state after walking for elapsed. It names no actor.
func (r route) at(elapsed time.Duration) protocol.State {
	sin, cos := math.Sincos(r.startAngle + r.turn*pace*elapsed.Seconds()/r.radius)
	return protocol.State{
		World:     protocol.Island,
		Vehicle:   protocol.OnFoot,
		Position:  protocol.Vector{float32(centerX + r.radius*cos), 0, float32(centerZ + r.radius*sin)},
		Direction: protocol.Vector{float32(-r.turn * sin), 0, float32(r.turn * cos)},
		Up:        protocol.Vector{0, 1, 0},
		Speed:     pace,
	}
}
