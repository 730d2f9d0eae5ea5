package room

import (
	"errors"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan/internal/mesh"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// gather starts members one after the other, so that their order is known.
func (w *world) gather(count int, changes ...func(*Config)) (nodes []*node) {
	for range count {
		nodes = append(nodes, w.start(changes...))
		w.run(400 * time.Millisecond)
	}
	w.checkSettled(nodes)
	return nodes
}

func (w *world) expectOrder(want ...*node) {
	w.t.Helper()
	if got := w.checkSettled(w.running()); !slices.EqualFunc(got, want, func(id protocol.MemberID, n *node) bool { return id == n.id }) {
		w.fail("the members are %v", got)
	}
}

func (n *node) seed(addr netip.AddrPort) { n.do(func() { n.room.AddSeed(n.clock(), addr, false) }) }

func (n *node) member(other *node) Member {
	members := n.room.Members()
	return members[slices.IndexFunc(members, func(m Member) bool { return m.ID == other.id })]
}

// eachSeed runs a scenario often enough to meet both orders of any two ids.
func eachSeed(t *testing.T, scenario func(w *world)) {
	t.Helper()
	for seed := range uint64(12) {
		scenario(newWorld(t, seed))
	}
}

func TestOneKnownAddressIsEnoughToMeetEveryone(t *testing.T) {
	eachSeed(t, func(w *world) {
		w.noDiscovery = true
		nodes := []*node{w.start()}
		for i := range 4 {
			w.run(time.Second)
			nodes = append(nodes, w.start())
			nodes[i+1].seed(nodes[i].addr)
		}
		w.run(20 * time.Millisecond)
		w.expectOrder(nodes...)
	})
}

func TestAPeerThatStartsLaterIsFound(t *testing.T) {
	w := newWorld(t, 1)
	w.noDiscovery = true
	first, addr := w.start(), w.newAddress()
	first.seed(addr)
	w.run(time.Minute)
	if len(first.warnings) != 1 || !errors.Is(first.warnings[0], mesh.ErrUnreachable) {
		t.Errorf("warnings: %v", first.warnings)
	}
	second := w.start()
	second.addr = addr
	w.run(3 * time.Second)
	w.expectOrder(first, second)
}

func TestANewcomerThatFoundNobodyDoesNotDisplaceTheHost(t *testing.T) {
	eachSeed(t, func(w *world) {
		host := w.start()
		w.run(100 * time.Millisecond)
		late := w.start()
		late.side = 1
		w.run(3 * time.Second)
		w.heal()
		w.run(3 * time.Second)
		w.expectOrder(host, late)
	})
}

func TestAGuestHandsTheRoomToTheFirstGame(t *testing.T) {
	eachSeed(t, func(w *world) {
		guests := w.gather(2, asGuest, func(c *Config) { c.MaxMembers = 5 })
		game := w.start()
		w.run(time.Second)
		w.expectOrder(guests[0], guests[1], game)
		if game.hostChanges != 1 || game.room.MaxMembers() != 5 {
			w.fail("the game saw %d hosts, and a limit of %d", game.hostChanges, game.room.MaxMembers())
		}
		game.leave()
		w.run(10 * time.Millisecond)
		w.expectOrder(guests...)
	})
}

func TestAMergeEndsThoseWhoDoNotFit(t *testing.T) {
	eachSeed(t, func(w *world) {
		old := w.gather(2, func(c *Config) { c.MaxMembers = 3 })
		for _, n := range old {
			n.side = 1
		}
		w.run(2 * time.Second)
		young := w.gather(3)
		w.heal()
		w.run(3 * time.Second)
		w.expectOrder(old[0], old[1], young[0])
		for _, n := range young[1:] {
			if reasons := young[0].view(n.id).reasons; !errors.Is(n.room.Cause(), ErrFull) || !slices.Equal(reasons, []wire.Reason{wire.Full}) {
				w.fail("%d ended with %v, seen as %v", n.id, n.room.Cause(), reasons)
			}
		}
	})
}

func TestSixtyFiveThatStartTogetherLeaveOneOut(t *testing.T) {
	w := newWorld(t, 1)
	w.impair(netsim.Impairment{Delay: time.Millisecond, Loss: 0.1})
	for range protocol.MaxMembers + 1 {
		w.start(func(c *Config) { c.MaxMembers = protocol.MaxMembers })
		w.run(w.between(0, time.Millisecond))
	}
	w.run(2 * time.Second)
	if order := w.checkSettled(w.running()); len(order) != protocol.MaxMembers {
		t.Errorf("%d members are in", len(order))
	}
}

func TestRefusalsHaveNames(t *testing.T) {
	for want, prepare := range map[error]func(w *world, host *node) *node{
		ErrFull: func(w *world, _ *node) *node {
			w.start()
			w.run(time.Second)
			return w.start()
		},
		mesh.ErrFingerprint: func(w *world, _ *node) *node { return w.start(func(c *Config) { c.Game.Fingerprint = 7 }) },
		mesh.ErrVersion: func(w *world, _ *node) *node {
			w.tap = func(_ *node, _ netip.AddrPort, datagram []byte) { datagram[len("ISL")]++ }
			return w.start()
		},
		mesh.ErrUnreachable: func(w *world, host *node) *node {
			n := w.start()
			n.side = 1
			n.discover(mesh.Advert{ID: host.id, Addrs: []netip.AddrPort{host.addr}, Fresh: true, Alive: true})
			return n
		},
	} {
		w := newWorld(t, 1)
		host := w.gather(1, func(c *Config) { c.MaxMembers = 2 })[0]
		n := prepare(w, host)
		w.run(4 * time.Second)
		if !errors.Is(n.room.Cause(), want) || n.ready || !host.running() || len(host.view(n.id).sent) > 0 {
			t.Errorf("want %v: got %v; ready %t, host's cause %v", want, n.room.Cause(), n.ready, host.room.Cause())
		}
	}
}

func TestANewcomerWaitsOutACrashedHost(t *testing.T) {
	eachSeed(t, func(w *world) {
		nodes := w.gather(3)
		nodes[0].crash()
		late := w.start()
		w.run(6 * time.Second)
		w.expectOrder(nodes[1], nodes[2], late)
		if late.hostChanges != 1 {
			w.fail("the newcomer saw %d hosts", late.hostChanges)
		}
	})
}

func TestLeavingSendsWhatIsPending(t *testing.T) {
	w := newWorld(t, 1)
	nodes := w.gather(3)
	w.impair(netsim.Impairment{Delay: time.Millisecond, Loss: 0.2})
	nodes[1].must(nodes[1].send(toAll, protocol.MaxMessageBytes))
	nodes[1].leave()
	w.run(time.Second)
	// The checker has compared the streams on each leave.
	if got := nodes[2].view(nodes[1].id).reasons; nodes[1].leaveErr != nil || !slices.Equal(got, []wire.Reason{wire.Left}) {
		t.Errorf("error %v, reasons %v", nodes[1].leaveErr, got)
	}
}

func TestAnUnfinishedLeaveSaysSoAtBothEnds(t *testing.T) {
	w := newWorld(t, 1)
	nodes := w.gather(2)
	w.impair(netsim.Impairment{Delay: time.Millisecond, Bandwidth: 1_000_000, Queue: time.Second})
	nodes[1].must(nodes[1].send(toAll, protocol.MaxMessageBytes))
	nodes[1].leave()
	w.run(2 * time.Second)
	if got := nodes[0].view(nodes[1].id).reasons; !errors.Is(nodes[1].leaveErr, ErrUnfinished) || !slices.Equal(got, []wire.Reason{wire.Broken}) {
		t.Errorf("error %v, reasons %v", nodes[1].leaveErr, got)
	}
}

func TestMailForADeposedHostIsDiscarded(t *testing.T) {
	eachSeed(t, func(w *world) {
		guests := w.gather(2, asGuest)
		sender, old := guests[1], guests[1].host
		w.start()
		w.run(time.Second)
		sender.host = old // its application has not read of the change
		sender.must(sender.send(toHost, 8))
		w.run(time.Second)
		if sender.view(old.ID).sent[0].entries[0].delivered {
			w.fail("the mail was delivered")
		}
	})
}

func TestIsolatedMembersPlayThroughAThird(t *testing.T) {
	eachSeed(t, func(w *world) {
		nodes := w.gather(2)
		host, relay, late := nodes[0], nodes[1], w.start()
		w.cut(host, late)
		w.run(time.Second)
		w.expectOrder(host, relay, late)
		late.sendState()
		late.must(late.send(toHost, 50_000))
		w.run(20 * time.Second)
		w.expectOrder(host, relay, late)
		if a, b := host.member(late).Via, late.member(host).Via; a != relay.id || b != relay.id {
			w.fail("the link goes through %d and %d", a, b)
		}
		w.heal()
		w.run(time.Second)
		if a, b := host.member(late).Via, late.member(host).Via; a != 0 || b != 0 || len(host.view(late.id).reasons) > 0 {
			w.fail("after healing the link goes through %d and %d", a, b)
		}
		w.cut(host, late)
		w.run(3 * time.Second)
		late.leave()
		w.run(100 * time.Millisecond)
		if got := host.view(late.id).reasons; late.leaveErr != nil || !slices.Equal(got, []wire.Reason{wire.Left}) {
			w.fail("leaving over a detour: %v, %v", late.leaveErr, got)
		}
	})
}

func TestANewAddressIsAdoptedWithinARoundTrip(t *testing.T) {
	w := newWorld(t, 1)
	nodes := w.gather(2)
	nodes[1].roam()
	nodes[1].must(nodes[1].send(toAll, 8))
	w.run(time.Millisecond)
	if got := nodes[0].member(nodes[1]).Addr; got != nodes[1].addr {
		t.Errorf("the address is %v, not %v", got, nodes[1].addr)
	}
}

func TestAnOutageOfFourSecondsDropsNobody(t *testing.T) {
	eachSeed(t, func(w *world) {
		nodes := w.gather(3)
		w.run(w.between(0, time.Second))
		nodes[0].side = 1
		nodes[0].must(nodes[0].send(toAll, 8))
		w.run(4 * time.Second)
		w.heal()
		w.run(3 * time.Second)
		w.expectOrder(nodes...)
		if nodes[1].hostChanges != 1 {
			w.fail("the host changed")
		}
	})
}

func TestASenderThatOutrunsItsLinksIsHeldBack(t *testing.T) {
	w := newWorld(t, 1)
	sender := w.gather(3)[0]
	sent := 0
	for sent < 100 && sender.send(toAll, 100_000) == nil {
		sent++
	}
	if err := sender.send(toAll, 8); !errors.Is(err, ErrBusy) || sent > 25 {
		t.Fatalf("after %d messages: %v", sent, err)
	}
	w.run(time.Second)
	sender.must(sender.send(toAll, 8))
	w.run(time.Second)
	w.checkSettled(w.running())
}

func TestAStuckMemberLosesItsLinkAndSlowsNobody(t *testing.T) {
	w := newWorld(t, 1)
	nodes := w.gather(3)
	sender, stuck := nodes[0], nodes[2]
	stuck.sleep(time.Minute)
	for range 20 {
		sender.must(sender.send(toAll, protocol.MaxMessageBytes))
		w.run(150 * time.Millisecond)
	}
	nodes[1].checkWhole(sender)
	if got := sender.view(stuck.id).reasons; !slices.Equal(got, []wire.Reason{wire.Broken}) {
		t.Errorf("reasons %v", got)
	}
}

func TestAMessageTooLargeForOneGoesToNobody(t *testing.T) {
	w := newWorld(t, 1)
	sender := w.gather(2)[0]
	small := w.start(func(c *Config) { c.MaxMessage = 8192 })
	w.run(time.Second)
	if err := sender.send(toAll, 8193); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
	sender.must(sender.send(small.id, 8192))
	w.run(time.Second)
	w.checkSettled(w.running()) // the checker fails on a message that was not recorded as sent
}

func TestAStreamThatCannotMoveBreaksItsLink(t *testing.T) {
	w := newWorld(t, 1)
	nodes := w.gather(2)
	w.largest = 1000
	nodes[1].must(nodes[1].send(toAll, 5000))
	w.run(10 * time.Second)
	w.checkSettled(nodes)
	if got := nodes[0].view(nodes[1].id).reasons; !slices.Equal(got, []wire.Reason{wire.Broken}) {
		t.Errorf("reasons %v", got)
	}
}

func TestAnUnfinishedLeaveDoesNotCostTheHostItsService(t *testing.T) {
	eachSeed(t, func(w *world) {
		nodes := w.gather(2)
		w.run(time.Minute)
		late := w.start()
		late.side = 1
		w.run(2 * time.Second)
		w.largest = 1000
		nodes[1].must(nodes[1].send(toAll, 5000))
		nodes[1].leave()
		w.run(time.Second)
		w.heal()
		w.run(3 * time.Second)
		w.expectOrder(nodes[0], late)
	})
}

func TestACrashedMembersSeatGoesToALiveOneInAMerge(t *testing.T) {
	eachSeed(t, func(w *world) {
		old := w.gather(2, func(c *Config) { c.MaxMembers = 4 })
		old[0].side, old[1].side = 1, 1
		w.run(2 * time.Second)
		young := w.gather(3)
		young[1].crash()
		w.heal()
		w.run(7 * time.Second)
		w.expectOrder(old[0], old[1], young[0], young[2])
	})
}

func TestARefusalIsReportedAfterSilenceWas(t *testing.T) {
	w := newWorld(t, 1)
	w.noDiscovery = true
	first, addr := w.start(), w.newAddress()
	first.seed(addr)
	w.run(time.Minute)
	w.tap = func(_ *node, _ netip.AddrPort, datagram []byte) { datagram[len("ISL")]++ }
	w.start().addr = addr
	w.run(time.Minute)
	if len(first.warnings) != 2 || !errors.Is(first.warnings[1], mesh.ErrVersion) {
		t.Errorf("warnings: %v", first.warnings)
	}
}
