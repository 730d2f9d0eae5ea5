package mesh

import (
	"net/netip"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

func TestStrangersHandshakesAreCappedAndExpire(t *testing.T) {
	l := newLAN(t)
	target := l.start()
	target.Dial(5000, address(5000))
	for i := range 1000 {
		hello := wire.Hello{Key: 1, From: protocol.MemberID(100 + i), To: target.cfg.ID, Window: 1, Room: "den"}
		target.take(address(100+i), hello.Append(nil))
	}
	if got := len(target.dials.all); got != maxStrangerDials+1 || target.dials.find(5000) == nil {
		t.Errorf("%d handshakes are pending", got)
	}
	l.run(dialTime + time.Second)
	if got := len(target.dials.all); got > 0 {
		t.Errorf("%d handshakes stay", got)
	}
}

func TestOneSenderGetsFewReplies(t *testing.T) {
	l := newLAN(t)
	target := l.start()
	for range 1000 {
		target.take(address(9), wire.AppendProbe(nil, 1, 0, wire.RequestSize))
	}
	if len(l.sent) != replyBurst {
		t.Errorf("%d replies", len(l.sent))
	}
}

func TestMadeUpAdvertisementsFillOnlyTheirTable(t *testing.T) {
	target := newLAN(t).start()
	for i := range 3000 {
		target.Discovered(Advert{ID: protocol.MemberID(100 + i), Addrs: []netip.AddrPort{address(100 + i)}, Fresh: true})
	}
	if got := len(target.dials.all); got != maxOwnDials {
		t.Errorf("%d dials", got)
	}
}

func TestAPeerGetsOneDialForWhatItNames(t *testing.T) {
	nodes := newLAN(t).linked(2)
	a, teller := nodes[0], nodes[0].peer(nodes[1])
	for id := range protocol.MemberID(100) {
		a.DialFor(teller, 100+id, address(9))
	}
	if len(a.dials.all) != 1 || a.dials.all[0].id != 199 {
		t.Errorf("%d dials", len(a.dials.all))
	}
}

func TestOnlyAWantedMemberIsDialledWithoutEnd(t *testing.T) {
	l := newLAN(t)
	a := l.start()
	a.Want([]protocol.MemberID{8})
	a.Dial(8, address(8))
	a.Dial(9, address(9))
	l.run(2 * dialTime)
	if a.dials.find(8) == nil || a.dials.find(9) != nil {
		t.Errorf("%d dials stay", len(a.dials.all))
	}
}
