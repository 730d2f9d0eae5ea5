package walk

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/island"
	"github.com/isle-lan/isle-lan/protocol"
)

// bot runs errands: it strolls somewhere near or rides to a place, and then
// stands about or goes in.
type bot struct {
	body
	dice  *rand.Rand
	goal  island.Place
	top   float64       // its speed on this errand
	pause time.Duration // how much longer it stays at the goal
}

// newBot starts at a place. Odd bots ride off and even ones stroll, so that even
// a few show both at once.
func newBot(id protocol.MemberID, number int) *bot {
	b := &bot{dice: rand.New(rand.NewPCG(uint64(id), 1))}
	b.at = island.Places[b.dice.IntN(len(island.Places))].Point
	b.setOff(number%2 == 1)
	return b
}

func (b *bot) setOff(riding bool) {
	b.world, b.vehicle, b.top = protocol.Island, protocol.OnFoot, pace
	b.goal = island.Place{Point: b.at.Step(12+20*b.dice.Float64(), 2*math.Pi*b.dice.Float64())}
	if riding {
		ride := rides[1+b.dice.IntN(len(rides)-1)]
		b.vehicle, b.top = ride.vehicle, ride.speed/2
		b.goal = island.Places[b.dice.IntN(len(island.Places))]
	}
}

func (b *bot) move(elapsed time.Duration) protocol.State {
	if b.pause > 0 {
		if b.pause -= elapsed; b.pause <= 0 {
			b.setOff(b.dice.IntN(2) == 0)
		}
		return b.state()
	}
	const nearEnough = 2
	distance, heading := b.at.To(b.goal.Point)
	speed := min(b.top, math.Sqrt(braking*max(0, distance-nearEnough)))
	if distance <= nearEnough {
		heading = b.heading
	}
	switch blocked := b.drive(elapsed, heading, speed); {
	case blocked:
		b.pause = time.Second
	case distance <= nearEnough && b.speed == 0:
		b.world, b.vehicle = b.goal.World, protocol.OnFoot
		b.pause = 2*time.Second + time.Duration(b.dice.Int64N(int64(4*time.Second)))
	}
	return b.state()
}
