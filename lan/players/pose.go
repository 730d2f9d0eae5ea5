package players

import (
	"fmt"
	"time"

	"github.com/isle-lan/isle-lan/protocol"
)

// Pose is how to draw a remote player in one frame. Until the player's first
// state it is standing, on foot, in [protocol.NoWorld].
type Pose struct {
	Member protocol.MemberID
	Player protocol.Player
	// Visible is true while both this player and the local one are on the island.
	Visible bool
	World   protocol.World
	Vehicle protocol.Vehicle
	Motion  Motion
	// Direction and Up are of length 1 and at right angles.
	Position, Direction, Up protocol.Vector
	// Animation is the clock of the walk or ride animation. It advances by the
	// elapsed time × the player's speed, and is 0 on standing or in a new vehicle.
	Animation time.Duration
}

// Transform is the local-to-world matrix in the game's layout: its rows are
// right (up × direction), up, direction and position. Read as 16 floats, it is
// also OpenGL's column-major model matrix.
func (p Pose) Transform() [4][4]float32 {
	row := func(v protocol.Vector, w float32) [4]float32 { return [4]float32{v[0], v[1], v[2], w} }
	right := widen(p.Up).cross(widen(p.Direction)).narrow()
	return [4][4]float32{row(right, 0), row(p.Up, 0), row(p.Direction, 0), row(p.Position, 1)}
}

// Motion says what to draw, and with which animation.
type Motion uint8

// The motions.
const (
	// Standing is at rest, on foot or on a bike, skateboard or motorcycle.
	Standing Motion = iota
	// Walking is moving on foot.
	Walking
	// Riding is moving on a bike, skateboard or motorcycle.
	Riding
	// VehicleOnly is inside any other vehicle, moving or not. The player is not drawn.
	VehicleOnly
)

func (m Motion) String() string {
	if m > VehicleOnly {
		return fmt.Sprintf("unknown (%d)", uint8(m))
	}
	return [...]string{"standing", "walking", "riding", "vehicle only"}[m]
}

// stands is the game's rule for the speed field.
func stands(speed float32) bool { return speed <= 0.01 }

func motionOf(vehicle protocol.Vehicle, speed float32) Motion {
	ridden := vehicle == protocol.Bike || vehicle == protocol.Skateboard || vehicle == protocol.Motorcycle
	switch {
	case !ridden && vehicle != protocol.OnFoot:
		return VehicleOnly
	case stands(speed):
		return Standing
	case ridden:
		return Riding
	default:
		return Walking
	}
}

// topSpeed is the game's, in units a second.
func topSpeed(vehicle protocol.Vehicle) float64 {
	switch vehicle {
	case protocol.OnFoot:
		return 6
	case protocol.Skateboard:
		return 15
	case protocol.Bike:
		return 20
	case protocol.Jetski, protocol.DuneBuggy:
		return 25
	case protocol.Helicopter:
		return 60
	default:
		return 40
	}
}
