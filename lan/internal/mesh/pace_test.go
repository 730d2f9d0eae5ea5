package mesh

import (
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// addHost adds the seeds of a peer that was named without a port.
func (n *node) addHost(host int) {
	for port := uint16(protocol.FirstPort); port <= protocol.LastPort; port++ {
		n.AddSeed(netip.AddrPortFrom(address(host).Addr(), port), port != protocol.FirstPort)
	}
}

// mostHeld is the most datagrams that waited at once for machines that are switched off.
func (l *lan) mostHeld() (most int) {
	const heldFor = 3 * time.Second
	var held []time.Duration
	for _, d := range l.sent {
		if !slices.ContainsFunc(l.nodes, func(n *node) bool { return n.addr.Addr() == d.to.Addr() }) {
			held = append(slices.DeleteFunc(held, func(at time.Duration) bool { return at <= d.at-heldFor }), d.at)
			most = max(most, len(held))
		}
	}
	return most
}

const halfAStockBuffer = 125 // datagrams

func TestProbesToMachinesThatAreOffLeaveTheBufferToTheRoom(t *testing.T) {
	for _, hosts := range []int{1, 4, 24} {
		l := newLAN(t)
		a, b := l.start(), l.start()
		for host := range hosts {
			a.addHost(100 + host)
		}
		a.addHost(2)
		l.run(10 * step)
		a.peer(b) // named last, and found at once
		l.run(time.Minute)
		if most := l.mostHeld(); most > halfAStockBuffer || len(a.got(Trouble)) != hosts {
			t.Errorf("%d hosts: %d probes were held at once, and %d silences reported", hosts, most, len(a.got(Trouble)))
		}
	}
}

func TestAPeerWithoutAPortIsAskedAboutOnceASecondInTheEnd(t *testing.T) {
	l := newLAN(t)
	a := l.start()
	a.addHost(2)
	l.run(time.Minute)
	before := len(l.sent)
	l.run(time.Minute)
	if probes := len(l.sent) - before; probes > 70 {
		t.Errorf("%d probes in a minute", probes)
	}
	b := l.start()
	b.addr = netip.AddrPortFrom(b.addr.Addr(), protocol.LastPort)
	l.run(slowestGuess + time.Second)
	a.peer(b)
}

func TestDialsToLostMembersShareOnePace(t *testing.T) {
	l := newLAN(t)
	a, lost := l.start(), []protocol.MemberID{}
	for host := 100; host < 100+protocol.MaxMembers; host++ {
		lost = append(lost, protocol.MemberID(host))
		a.Dial(protocol.MemberID(host), address(host))
	}
	a.Want(lost)
	l.run(dialTime)
	l.sent = nil
	l.run(time.Minute)
	if most := l.mostHeld(); most == 0 || most > halfAStockBuffer {
		t.Errorf("%d HELLOs were held at once", most)
	}
}

func TestOneAdvertisementDrawsFewHellos(t *testing.T) {
	l := newLAN(t)
	a := l.linked(2)[0]
	advert, before := Advert{ID: 99, Fresh: true}, len(l.sent)
	for host := range maxAddresses {
		advert.Addrs = append(advert.Addrs, address(100+host))
	}
	for range 5 {
		a.Discovered(advert)
		advert.Fresh = false
		l.run(2 * time.Second)
	}
	l.run(2 * dialTime)
	drawn := 0
	for _, d := range l.sent[before:] {
		if slices.Contains(advert.Addrs, d.to) {
			drawn += len(d.bytes)
		}
	}
	if drawn != advertHellos*wire.RequestSize {
		t.Errorf("%d bytes went to its addresses", drawn)
	}
}

func TestRepeatedAdvertisementsReachEveryAddress(t *testing.T) {
	l := newLAN(t)
	a, b := l.start(), l.start()
	for range 2 {
		a.Discovered(Advert{ID: b.cfg.ID, Addrs: []netip.AddrPort{address(7), address(8), address(9), b.addr}, Fresh: true})
		l.run(2 * time.Second)
	}
	a.peer(b)
}
