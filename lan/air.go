package lan

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/mesh"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// Air is how one member finds the network.
type Air struct {
	// Full means that the network cannot carry every state straight to every
	// member. A cable for one machine helps, and so does Wi-Fi on 5 GHz.
	Full bool
	// Carrier is the member that passes everyone's states on in bundles, which may
	// be this one. It is 0 while they go straight, as they always do in a small room.
	Carrier protocol.MemberID
	// Wired is this member's own [Member.Wired].
	Wired bool
}

func airOf(air wire.Air) Air { return Air{Full: air.Full, Carrier: air.Carrier, Wired: air.Wired} }

// Air says whether the network is full now, and who carries.
func (s *Session) Air() Air {
	s.mu.Lock()
	defer s.mu.Unlock()
	return airOf(s.room.Air())
}

// ProbeAir asks the member at addr for its [Session.Air], as patiently as [Probe] and
// with the same errors. A member too old for bundles gives [errors.ErrUnsupported].
func ProbeAir(ctx context.Context, addr netip.AddrPort) (Air, error) {
	p, err := openProber(ctx, addr)
	if err != nil {
		return Air{}, err
	}
	defer p.close()
	var air Air
	err = p.repeat(ctx, func() (done bool, err error) {
		p.send(wire.AskAir, wire.RequestSize)
		for s := range p.replies(time.Now().Add(probeInterval)) {
			switch answer, malformed := s.Air(); {
			case s.Kind == wire.KindRefuse:
				return false, mesh.RefusalError(s, p.addr)
			case s.Kind == wire.KindInfo:
				return false, fmt.Errorf("asking %v about the air: %w", p.addr, errors.ErrUnsupported)
			case s.Kind == wire.KindAir && malformed == nil:
				air = airOf(answer)
				return true, nil
			}
		}
		return false, nil
	})
	return air, err
}
