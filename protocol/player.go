package protocol

import (
	"bytes"
	"fmt"
	"strings"
)

// PlayerSize is the length of the body of a JOIN.
const PlayerSize = 1 + nameField

const nameField = MaxPlayerNameBytes + 1

// Player is the body of a JOIN: a character and a name. The zero Player is a
// member that has not joined as one.
type Player struct {
	Actor Actor
	Name  string
}

// DisplayName is the player's name, or the character's when it has none.
func (p Player) DisplayName() string {
	if p.Name != "" || !p.Actor.Valid() {
		return p.Name
	}
	name := p.Actor.String()
	return strings.ToUpper(name[:1]) + name[1:]
}

// Check says why a receiver would refuse p.
func (p Player) Check() error {
	if err := p.Actor.check(); err != nil {
		return err
	}
	return CheckPlayerName(p.Name)
}

// AppendBinary appends the PlayerSize bytes of p, if it passes Check.
func (p Player) AppendBinary(b []byte) ([]byte, error) {
	if err := p.Check(); err != nil {
		return b, err
	}
	var name [nameField]byte
	copy(name[:], p.Name)
	return append(append(b, byte(p.Actor)), name[:]...), nil
}

// UnmarshalBinary reads exactly PlayerSize bytes. Whatever follows the name's
// first NUL is ignored.
func (p *Player) UnmarshalBinary(b []byte) error {
	if len(b) != PlayerSize {
		return fmt.Errorf("the body of a JOIN is %d bytes, not %d", PlayerSize, len(b))
	}
	name, _, _ := bytes.Cut(b[1:], []byte{0})
	read := Player{Actor: Actor(b[0]), Name: string(name)}
	if err := read.Check(); err != nil {
		return err
	}
	*p = read
	return nil
}
