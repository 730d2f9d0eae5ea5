package mesh

import (
	"errors"
	"fmt"
	"net/netip"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// Why a link does not open. Package lan documents and exports them.
var (
	ErrVersion     = errors.New("other protocol version")
	ErrFingerprint = errors.New("other game fingerprint")
	ErrUnreachable = errors.New("unreachable")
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
