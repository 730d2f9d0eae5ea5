// Package walk moves a player and its bots about the island.
package walk

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/island"
	"github.com/isle-lan/isle-lan/protocol"
)

// Every route is a circle on land.
const (
	minRadius, maxRadius = 15, 42
	pace                 = 4 // units a second; the game allows 6 on foot
)

var routeCenter = island.Point{X: 5, Z: -16}

// route is one player's endless walk.
type route struct {
	radius float64
	angle  float64
	turn   float64 // 1 or -1, for the two ways round
}

// newRoute gives each member a circle and a start of its own.
func newRoute(id protocol.MemberID) *route {
	random := rand.New(rand.NewPCG(uint64(id), 0))
	return &route{
		radius: minRadius + random.Float64()*(maxRadius-minRadius),
		angle:  random.Float64() * 2 * math.Pi,
		turn:   float64(2*random.IntN(2) - 1),
	}
}

func (r *route) body() body {
	return body{
		at: routeCenter.Step(r.radius, r.angle), heading: r.angle + r.turn*math.Pi/2,
		speed: pace, vehicle: protocol.OnFoot,
	}
}

func (r *route) move(elapsed time.Duration) protocol.State {
	r.angle += r.turn * pace * elapsed.Seconds() / r.radius
	return r.body().state()
}
