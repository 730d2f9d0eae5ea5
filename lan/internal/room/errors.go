package room

import (
	"errors"
	"fmt"
	"net/netip"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// The causes of failure. Package lan documents and exports them.
var (
	ErrFull        = errors.New("room full")
	ErrVersion     = errors.New("other protocol version")
	ErrFingerprint = errors.New("other game fingerprint")
	ErrUnreachable = errors.New("unreachable")

	ErrClosed     = errors.New("session closed")
	ErrOverflow   = errors.New("overflow")
	ErrUnfinished = errors.New("leave unfinished")

	ErrBusy     = errors.New("links busy: wait and send again")
	ErrTooLarge = errors.New("message too large")
	ErrNoMember = errors.New("no such member")
	ErrChannel  = errors.New("channel not announced")
)

// RefusalError explains a REFUSE. It is nil for a refusal that this version does not know.
func RefusalError(s wire.Signal, from netip.AddrPort) error {
	switch s.Refusal() {
	case wire.RefusedVersion:
		return fmt.Errorf("%w: the member at %v speaks version %d and this one %d; install the same isle-lan on every machine",
			ErrVersion, from, s.Version, protocol.Version)
	case wire.RefusedFingerprint:
		return fmt.Errorf("%w: the member at %v runs another game or build; run the same one, or pick another room name",
			ErrFingerprint, from)
	default:
		return nil
	}
}

// UnreachableError explains silence from addr.
func UnreachableError(addr netip.AddrPort) error {
	return fmt.Errorf("%w: no answer from %v; allow UDP port %d in the firewalls of both machines", ErrUnreachable, addr, addr.Port())
}

func (r *Room) fullError(maxMembers uint8) error {
	return fmt.Errorf("%w: %q has all its %d seats taken; wait for one, or pick another room name", ErrFull, r.cfg.Name, maxMembers)
}
