// Package island is a sketch of the island, in the game's coordinates. The places
// are about where the game has them; the coast is drawn freehand around them.
package island

import (
	"math"

	"github.com/isle-lan/isle-lan/protocol"
)

// Point is a place seen from above. X is east and Z is north.
type Point struct{ X, Z float64 }

// The island, with a little sea around it, fills Width by Height around Center.
const (
	Width  = 220.0
	Height = 152.0
)

// Center is the middle of the map.
var Center = Point{5, -26}

// coast is the distance from hub to the sea, every 15 degrees from east through north.
var (
	hub   = Point{5, -22}
	coast = [...]float64{100, 99, 107, 88, 66, 58, 61, 62, 72, 86, 93, 91, 102, 105, 92, 70, 56, 47, 46, 52, 82, 103, 99, 105}
)

// Place is a landmark. Its World is the island if it has no door.
type Place struct {
	Point
	Name  string
	World protocol.World
}

// Places are the landmarks.
var Places = []Place{
	{Point{88, -10}, "info", protocol.InfoCenter},
	{Point{86, 21}, "hospital", protocol.Hospital},
	{Point{68, -80}, "police", protocol.PoliceStation},
	{Point{28, -2}, "garage", protocol.Garage},
	{Point{-8, 10}, "track", protocol.BuildRaceCar},
	{Point{10, -54}, "beach", protocol.BuildJetski},
	{Point{-20, -43}, "pizzeria", protocol.Island},
	{Point{-61, 22}, "peak", protocol.Island},
	{Point{-72, -35}, "houses", protocol.Island},
}

// Below is the point under a position.
func Below(position protocol.Vector) Point { return Point{float64(position[0]), float64(position[2])} }

// To is the distance and the angle, from east through north, to q.
func (p Point) To(q Point) (distance, angle float64) {
	return math.Hypot(q.X-p.X, q.Z-p.Z), math.Atan2(q.Z-p.Z, q.X-p.X)
}

// Step is the point at a distance and an angle from p.
func (p Point) Step(distance, angle float64) Point {
	sin, cos := math.Sincos(angle)
	return Point{p.X + distance*cos, p.Z + distance*sin}
}

// Inland is about how far p is from the sea. It is negative in the water.
func (p Point) Inland() float64 {
	const n = len(coast)
	distance, angle := hub.To(p)
	whole, u := math.Modf((angle/(2*math.Pi) + 1) * float64(n))
	i := int(whole)
	// A Catmull-Rom spline rounds the coast.
	a, b, c, d := coast[(i-1)%n], coast[i%n], coast[(i+1)%n], coast[(i+2)%n]
	return b + u*(c-a+u*(2*a-5*b+4*c-d+u*(3*(b-c)+d-a)))/2 - distance
}
