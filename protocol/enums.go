package protocol

import (
	"fmt"
	"strings"
)

// Actor is a playable character. The zero Actor is "none chosen yet".
type Actor uint8

// The playable characters.
const (
	Pepper Actor = iota + 1
	Mama
	Papa
	Nick
	Laura
)

var actorNames = [...]string{"pepper", "mama", "papa", "nick", "laura"}

// ParseActor finds a character by its name, in any letter case.
func ParseActor(name string) (Actor, error) {
	for i, known := range actorNames {
		if strings.EqualFold(name, known) {
			return Pepper + Actor(i), nil
		}
	}
	return 0, fmt.Errorf("unknown actor %.60q: use pepper, mama, papa, nick or laura", name)
}

// Valid reports whether a is playable.
func (a Actor) Valid() bool { return Pepper <= a && a <= Laura }

func (a Actor) String() string {
	if !a.Valid() {
		return fmt.Sprintf("actor %d", uint8(a))
	}
	return actorNames[a-Pepper]
}

func (a Actor) check() error {
	if !a.Valid() {
		return fmt.Errorf("%v is not playable: use 1 (pepper) to 5 (laura)", a)
	}
	return nil
}

// World is the part of the game that a player is in. Values without a name
// here are carried through.
type World int8

// The game's worlds.
const (
	NoWorld World = iota - 1
	Island
	InfoCenter
	InfoScores
	InfoRegister
	InfoElevator
	InfoDoor
	Hospital
	PoliceStation
	Garage
	BuildHelicopter
	BuildDuneBuggy
	BuildJetski
	BuildRaceCar
	CarRace
	JetskiRace
	Act2
	Act3
	TestWorld
)

var worldNames = [...]string{
	"none", "island", "imain", "icube", "ireg", "ielev", "iisle", "hosp", "police", "gmain",
	"bldh", "bldd", "bldj", "bldr", "racc", "racj", "act2", "act3", "test",
}

// String gives the game's own short name for the world.
func (w World) String() string {
	if w < NoWorld || w > TestWorld {
		return fmt.Sprintf("world %d", int8(w))
	}
	return worldNames[w-NoWorld]
}

// Vehicle is what a player rides. As in the game, the zero Vehicle is the
// helicopter: a walker's state must say OnFoot.
type Vehicle int8

// The game's vehicles.
const (
	OnFoot Vehicle = iota - 1
	Helicopter
	Jetski
	DuneBuggy
	Bike
	Skateboard
	Motorcycle
	TowTruck
	Ambulance
)

var vehicleNames = [...]string{
	"on foot", "helicopter", "jetski", "dune buggy", "bike", "skateboard", "motorcycle", "tow truck", "ambulance",
}

// Valid reports whether v is OnFoot or one of the game's vehicles.
func (v Vehicle) Valid() bool { return OnFoot <= v && v <= Ambulance }

func (v Vehicle) String() string {
	if !v.Valid() {
		return fmt.Sprintf("vehicle %d", int8(v))
	}
	return vehicleNames[v-OnFoot]
}
