package walk

import (
	"math"
	"sync"
	"time"

	"github.com/isle-lan/isle-lan/protocol"
)

// Controls is what the user asks of the player. The zero Controls stands on foot.
// Its methods may be called from any goroutine.
type Controls struct {
	mu          sync.Mutex
	east, north int
	ride        int // an index of rides
}

// Steer sets the way to go, as -1, 0 or 1 on each axis. Both 0 is a stop.
func (c *Controls) Steer(east, north int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.east, c.north = east, north
}

// NextVehicle changes to the next faster vehicle, and from the fastest to walking.
func (c *Controls) NextVehicle() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ride = (c.ride + 1) % len(rides)
}

// steered is a player that obeys controls.
type steered struct {
	body
	controls *Controls
}

func newSteered(id protocol.MemberID, controls *Controls) *steered {
	s := &steered{newRoute(id).body(), controls}
	s.speed = 0
	return s
}

func (s *steered) move(elapsed time.Duration) protocol.State {
	c := s.controls
	c.mu.Lock()
	defer c.mu.Unlock()
	heading, speed := s.heading, 0.0
	if c.east != 0 || c.north != 0 {
		heading, speed = math.Atan2(float64(c.north), float64(c.east)), rides[c.ride].speed
	}
	s.vehicle = rides[c.ride].vehicle
	s.drive(elapsed, heading, speed)
	return s.state()
}
