package protocol

import (
	"encoding/binary"
	"fmt"
	"math"
)

// StateSize is the length of the body of a STATE.
const StateSize = 43

// Vector is x, y and z in the game's units. Y is up.
type Vector [3]float32

// State is the body of a STATE: where a player is and how it moves.
type State struct {
	Actor     Actor
	World     World
	Vehicle   Vehicle
	Position  Vector
	Direction Vector
	Up        Vector
	// Speed is the rate of the walk or ride animation, not a velocity.
	Speed float32
}

var floatNames = [...]string{"position", "direction", "up", "speed"}

func (s *State) floats() [10]*float32 {
	p, d, u := &s.Position, &s.Direction, &s.Up
	return [...]*float32{&p[0], &p[1], &p[2], &d[0], &d[1], &d[2], &u[0], &u[1], &u[2], &s.Speed}
}

// Check says why a receiver would refuse s.
func (s State) Check() error {
	if err := s.Actor.check(); err != nil {
		return err
	}
	if !s.Vehicle.Valid() {
		return fmt.Errorf("%v is unknown: use -1 (on foot) to 7 (ambulance)", s.Vehicle)
	}
	for i, f := range s.floats() {
		if v := float64(*f); math.IsNaN(v) || math.IsInf(v, 0) {
			return fmt.Errorf("%s holds %v: use finite numbers", floatNames[i/3], v)
		}
	}
	return nil
}

// AppendBinary appends the StateSize bytes of s, if it passes Check.
func (s State) AppendBinary(b []byte) ([]byte, error) {
	if err := s.Check(); err != nil {
		return b, err
	}
	b = append(b, byte(s.Actor), byte(s.World), byte(s.Vehicle))
	for _, f := range s.floats() {
		b = binary.LittleEndian.AppendUint32(b, math.Float32bits(*f))
	}
	return b, nil
}

// UnmarshalBinary reads exactly StateSize bytes.
func (s *State) UnmarshalBinary(b []byte) error {
	if len(b) != StateSize {
		return fmt.Errorf("the body of a STATE is %d bytes, not %d", StateSize, len(b))
	}
	read := State{Actor: Actor(b[0]), World: World(b[1]), Vehicle: Vehicle(b[2])}
	for i, f := range read.floats() {
		*f = math.Float32frombits(binary.LittleEndian.Uint32(b[3+4*i:]))
	}
	if err := read.Check(); err != nil {
		return err
	}
	*s = read
	return nil
}

// Extra holds the bytes that follow the body of a STATE. It is a value, so
// receiving one allocates nothing and keeping one is safe.
type Extra struct {
	size  uint8
	bytes [MaxExtraBytes]byte
}

// MakeExtra copies up to MaxExtraBytes, and refuses more.
func MakeExtra(b []byte) (Extra, error) {
	var e Extra
	if len(b) > MaxExtraBytes {
		return e, fmt.Errorf("a STATE carries up to %d extra bytes, not %d", MaxExtraBytes, len(b))
	}
	e.size = uint8(copy(e.bytes[:], b))
	return e, nil
}

// Bytes returns the extra bytes, which stay part of e.
func (e *Extra) Bytes() []byte { return e.bytes[:e.size:e.size] }

// Equal reports whether both hold the same bytes.
func (e Extra) Equal(other Extra) bool { return e == other }
