package mesh

import (
	"testing"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

func TestAMemberIsToldThatItsCarrierIsNowCarried(t *testing.T) {
	l := newLAN(t)
	nodes := l.linked(3)
	former, carrier, member := nodes[0], nodes[1], nodes[2]
	l.run(bundleHeartbeat)
	former.takeRole(carried, former.peers.byID[carrier.cfg.ID])
	toFormer := member.peers.byID[former.cfg.ID]
	member.takeRole(carried, toFormer)

	member.OfferState(toFormer, wire.State{Stamp: wire.Stamp{Sequence: 1}, Body: make([]byte, protocol.StateSize)})
	l.run(5 * step)
	if id := member.Air().Carrier; id != 0 {
		t.Errorf("the member still uses %d", id)
	}
}
