package room

import (
	"errors"
	"fmt"

	"github.com/isle-lan/isle-lan/protocol"
)

// The causes of failure, beside the mesh's. Package lan documents and exports them.
var (
	ErrFull = errors.New("room full")

	ErrClosed     = errors.New("session closed")
	ErrOverflow   = errors.New("overflow")
	ErrUnfinished = errors.New("leave unfinished")

	ErrBusy     = errors.New("links busy: wait and send again")
	ErrTooLarge = errors.New("message too large")
	ErrNoMember = errors.New("no such member")
	ErrChannel  = errors.New("channel not announced")
)

func fullError(name protocol.RoomName, maxMembers uint8) error {
	return fmt.Errorf("%w: %q has all its %d seats taken; wait for one, or pick another room name", ErrFull, name, maxMembers)
}
