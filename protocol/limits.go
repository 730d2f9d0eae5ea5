package protocol

import "time"

// Version is the version of the wire format. Members of different versions
// refuse each other by name.
const Version = 1

// Limits that every member shares.
const (
	MinMembers     = 2
	MaxMembers     = 64
	DefaultMembers = 16

	MaxRoomNameBytes   = 48
	MaxPlayerNameBytes = 19
	MaxExtraBytes      = 200     // after the body of a STATE
	MaxMessageBytes    = 1 << 20 // one reliable message

	// A member binds the first free UDP port from FirstPort to LastPort.
	FirstPort = 19970
	LastPort  = 19979

	// StateInterval is the time between the states of a moving player.
	StateInterval = time.Second / 15
	// Timeout is how long a member may be silent before it counts as gone.
	Timeout = 5 * time.Second
)

// MemberID names a member for as long as it stays in a room.
type MemberID uint32

// Valid reports whether a member can have this id. The game keeps the three
// others as addresses for "the others", "everyone" and "the host".
func (id MemberID) Valid() bool { return id != 0 && id < 0xFFFFFFFE }

// Sequence numbers a sender's states. It wraps, so compare with After.
type Sequence uint32

// After reports whether s is newer than other, across the wrap.
func (s Sequence) After(other Sequence) bool { return int32(s-other) > 0 }
