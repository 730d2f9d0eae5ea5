package room

import (
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// Scenarios on one radio channel.

// walk has n send states at the game's pace for as long as it runs, and w.standing is clear.
func (n *node) walk() {
	if !n.running() {
		return
	}
	if !n.paused() && n.ready && !n.w.standing {
		n.do(func() { n.room.Tick(n.clock()) }) // so that a stall shows before the ledger is read
		n.sendState()
	}
	n.w.after(protocol.StateInterval, n.walk)
}

// onAir gathers walking members on 802.11g, and lets the room find its way of sending.
func onAir(t *testing.T, seed uint64, count int) (*world, []*node) {
	w := newWorld(t, seed)
	w.air = netsim.NewChannel(netsim.Radio80211g())
	for range count {
		w.startWalking()
		w.run(350 * time.Millisecond)
	}
	w.run(2 * time.Second)
	w.checkOrder(w.nodes)
	return w, slices.Clone(w.nodes)
}

func (w *world) startWalking(changes ...func(*Config)) *node {
	n := w.start(append(changes, func(c *Config) { c.MaxMembers = protocol.MaxMembers })...)
	w.after(w.between(0, protocol.StateInterval), n.walk)
	return n
}

// ages runs for d, and returns the 99th percentile and the worst of how old everyone's newest states are.
func (w *world) ages(d time.Duration) (p99, worst time.Duration) {
	var all []time.Duration
	for end := w.now + d; w.now < end; w.run(7 * time.Millisecond) {
		running := w.running()
		for _, n := range running {
			for _, other := range running {
				if other != n {
					all = append(all, w.now-n.view(other.id).stateSentAt)
				}
			}
		}
	}
	slices.Sort(all)
	return all[len(all)*99/100], all[len(all)-1]
}

func (w *world) expectAge(d, most time.Duration) {
	w.t.Helper()
	if p99, _ := w.ages(d); p99 > most {
		w.fail("state age p99 is %v, over %v", p99, most)
	}
}

// carrier is the one that all members with bundles name, or nil.
func (w *world) carrier() *node {
	w.t.Helper()
	able := slices.DeleteFunc(w.running(), func(n *node) bool { return n.laneless })
	id := able[0].room.Air().Carrier
	for _, n := range able {
		if got := n.room.Air().Carrier; got != id {
			w.fail("%d has the carrier %d, and %d has %d", n.id, got, able[0].id, id)
		}
	}
	if id == 0 {
		return nil
	}
	return w.node(id)
}

func (w *world) datagramsIn(d time.Duration) (count int) {
	w.tap = func(*node, netip.AddrPort, []byte) { count++ }
	w.run(d)
	w.tap = nil
	return count
}

func TestStatesGoStraightWhileTheAirCarriesThem(t *testing.T) {
	w, _ := onAir(t, 1, 10)
	if w.expectAge(5*time.Second, 72*time.Millisecond); w.carrier() != nil {
		w.fail("a room that fits has a carrier")
	}
}

func TestARoomTooLargeForTheAirGoesOverToBundles(t *testing.T) {
	for seed := range uint64(3) {
		w, nodes := onAir(t, seed, 16)
		for i := range 30 {
			nodes[i%16].must(nodes[i%16].send(toAll, 32))
			w.expectAge(100*time.Millisecond, 90*time.Millisecond)
		}
		w.checkSettled(nodes)
		if w.expectNobodyLeft(); w.carrier() == nil {
			w.fail("nobody carries")
		}
	}
}

func TestARoomRecoversWithinASecondOfAnOutage(t *testing.T) {
	for _, count := range []int{4, 11, 16} {
		w, nodes := onAir(t, 1, count)
		calm, _ := w.ages(2 * time.Second)
		usual := w.datagramsIn(300 * time.Millisecond)
		for _, outage := range []time.Duration{100 * time.Millisecond, 300 * time.Millisecond, 3 * time.Second} {
			w.air.Outage(w.now, outage)
			nodes[0].must(nodes[0].send(toAll, 32))
			if sent := w.datagramsIn(outage); outage == 300*time.Millisecond && sent > 3*usual/2 {
				w.fail("promise 11: %d datagrams went into the outage, and %d is usual", sent, usual)
			}
			w.run(time.Second)
			w.expectAge(time.Second, calm*12/10)
		}
		w.checkSettled(nodes)
		w.expectNobodyLeft()
	}
}

func TestTheCarriersDeathCostsUnderHalfASecondOfStates(t *testing.T) {
	for name, end := range map[string]func(*node){"crash": (*node).crash, "leave": (*node).leave} {
		w, _ := onAir(t, 1, 16)
		for range 2 {
			end(w.carrier())
			if _, worst := w.ages(time.Second); worst > 500*time.Millisecond {
				w.fail("after a %s a state was %v old", name, worst)
			}
			w.expectAge(3500*time.Millisecond, 90*time.Millisecond) // while everyone looks for it
			if _, worst := w.ages(2500 * time.Millisecond); worst > 300*time.Millisecond {
				w.fail("a state was %v old as it timed out, which may start an election", worst)
			}
			w.startWalking()
			w.run(2 * time.Second)
		}
		w.checkSettled(w.running())
	}
}

// When an outage ends just after the question, the witness may get the air before the carrier does.
func TestACarrierThatAnswersJustAfterTheWitnessIsNotReplaced(t *testing.T) {
	w, _ := onAir(t, 1, 16)
	carrier, asked := w.carrier(), false
	w.tap = func(_ *node, to netip.AddrPort, datagram []byte) {
		asked = asked || to == carrier.addr && carrier.paused() && hasFrame(datagram, wire.FramePing)
	}
	carrier.freeze(230 * time.Millisecond)
	for range 100 {
		if w.run(5 * time.Millisecond); w.carrier() != carrier {
			w.fail("the carrier was replaced")
		}
	}
	if !asked {
		w.fail("nobody doubted it")
	}
}

func TestAWiredMemberTakesOverAsCarrier(t *testing.T) {
	w, _ := onAir(t, 1, 16)
	wired := w.startWalking(func(c *Config) { c.Wired = true })
	w.run(time.Second)
	if _, worst := w.ages(3 * time.Second); w.carrier() != wired || worst > 200*time.Millisecond {
		w.fail("%d carries, and a state was %v old", w.carrier().id, worst)
	}
}

func TestAMemberWithoutBundlesGetsItsStatesStraight(t *testing.T) {
	w, _ := onAir(t, 1, 16)
	w.startWalking().laneless = true
	w.run(2 * time.Second)
	if w.expectAge(2*time.Second, 100*time.Millisecond); w.carrier() == nil {
		w.fail("nobody carries")
	}
}

func TestAMemberThatTheCarrierCannotReachIsServedAllTheSame(t *testing.T) {
	w, nodes := onAir(t, 1, 16)
	carrier := w.carrier()
	w.cut(carrier, nodes[(slices.Index(nodes, carrier)+1)%16])
	w.run(4 * time.Second)
	w.expectAge(10*time.Second, 120*time.Millisecond)
	w.expectNobodyLeft()
}

func TestTheRoomGoesBackWhenItCanAndDoesNotFlap(t *testing.T) {
	w, nodes := onAir(t, 1, 16)
	for range 60 {
		if w.run(500 * time.Millisecond); w.carrier() == nil {
			w.fail("the room went back although it does not fit")
		}
	}
	for _, n := range slices.DeleteFunc(nodes, func(n *node) bool { return n == w.carrier() })[:8] {
		n.leave()
	}
	w.run(time.Second)
	if _, worst := w.ages(6 * time.Second); w.carrier() != nil || worst > 150*time.Millisecond {
		w.fail("the room is not back, or a state was %v old", worst)
	}
}

func TestARoomWhosePlayersStandStillGoesBack(t *testing.T) {
	w, _ := onAir(t, 1, 16)
	w.standing = true
	if w.run(6 * time.Second); w.carrier() != nil {
		w.fail("the room is not back")
	}
	w.standing = false
	w.run(2 * time.Second)
	w.expectAge(time.Second, 90*time.Millisecond)
}

func TestAMemberThatMissedSecondsOfBundlesGetsWholeStates(t *testing.T) {
	w, nodes := onAir(t, 1, 16)
	deaf := nodes[(slices.Index(nodes, w.carrier())+1)%16]
	deaf.side = 1
	w.run(3 * time.Second)
	deaf.side = 0
	w.run(time.Second)
	w.expectAge(time.Second, 90*time.Millisecond) // and the checker has compared every byte
}

func TestALargeMessageCrossesAFullRoom(t *testing.T) {
	w, nodes := onAir(t, 1, 16)
	nodes[3].must(nodes[3].send(nodes[9].id, mebibyte))
	w.run(4 * time.Second)
	w.checkSettled(nodes)
}

func TestThirtyTwoThatStartAtOnceGetThroughTheAir(t *testing.T) {
	w := newWorld(t, 1)
	w.air = netsim.NewChannel(netsim.Radio80211g())
	for range 32 {
		w.startWalking()
		w.run(w.between(0, 20*time.Millisecond))
	}
	w.run(20 * time.Second)
	w.checkOrder(w.nodes)
	w.run(fullAirThrift * slowAsk) // a clock that was set in the jam is wrong until its next question
	w.checkSettled(w.nodes)
	w.expectAge(time.Second, 200*time.Millisecond) // some of these states are large
}

func TestTheLastMemberOutlivesABusyRoom(t *testing.T) {
	w := newWorld(t, 1)
	for range 7 {
		for n, pace := w.startWalking(), 0; pace < 9; pace++ { // ten times the game's pace
			w.after(w.between(0, protocol.StateInterval), n.walk)
		}
		w.run(350 * time.Millisecond)
	}
	w.run(2 * time.Second)
	for _, n := range w.nodes[1:] {
		n.leave()
	}
	w.run(2 * time.Second)
	w.checkSettled(w.nodes[:1])
}

func TestTwoPlayOnWhenEveryoneElseVanishes(t *testing.T) {
	for name, c := range map[string]struct {
		members      int
		air          bool
		carrierStays bool
	}{
		"straight":            {members: 32},
		"without the carrier": {members: 24, air: true},
		"with the carrier":    {members: 24, air: true, carrierStays: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1)
			if c.air {
				w.air = netsim.NewChannel(netsim.Radio80211g())
			}
			for range c.members {
				w.startWalking()
				w.run(350 * time.Millisecond)
			}
			w.run(2 * time.Second)
			carrier := w.carrier()
			others := slices.DeleteFunc(w.running(), func(n *node) bool { return n == carrier })
			stay := []*node{others[3], others[14]}
			if c.carrierStays {
				stay[0] = carrier
			}
			for _, n := range w.nodes {
				if !slices.Contains(stay, n) {
					n.crash()
				}
			}
			w.run(3 * time.Second)
			w.expectAge(10*time.Second, 150*time.Millisecond)
			w.checkSettled(stay)
		})
	}
}

func TestACarriedMembersLeaveIsSeenAtOnce(t *testing.T) {
	w, nodes := onAir(t, 1, 20)
	carrier := w.carrier()
	for _, n := range slices.DeleteFunc(nodes, func(n *node) bool { return n == carrier })[:4] {
		n.leave()
		w.run(60 * time.Millisecond)
		for _, other := range w.running() {
			if other.room.contacts.member(n.id) != nil {
				w.fail("%d has not seen %d leave", other.id, n.id)
			}
		}
		w.run(time.Second)
	}
}

func TestTheFirstStatesOfACarriedMemberDoNotWaitBehindItsMessage(t *testing.T) {
	w, nodes := onAir(t, 1, 16)
	late := w.start(func(c *Config) { c.MaxMembers = protocol.MaxMembers })
	w.run(2 * time.Second)
	late.setPlayer(protocol.Pepper)
	w.run(time.Second)
	to := nodes[(slices.Index(nodes, w.carrier())+1)%16]
	late.must(late.send(to.id, mebibyte))
	late.walk()
	w.run(300 * time.Millisecond)
	if age := w.now - to.view(late.id).stateSentAt; age > 200*time.Millisecond {
		w.fail("its state is %v old", age)
	}
}

func TestTheJamOfLongAgoDoesNotBringBundlesBack(t *testing.T) {
	for _, seed := range []uint64{1, 6, 12} {
		w, nodes := onAir(t, seed, 16)
		w.run(10 * time.Second)
		carrier := w.carrier()
		for _, n := range slices.DeleteFunc(nodes, func(n *node) bool { return n == carrier })[:8] {
			n.leave()
		}
		w.run(5 * time.Second)
		for range 10 {
			if w.run(500 * time.Millisecond); w.carrier() != nil {
				w.fail("eight members have a carrier")
			}
		}
	}
}

func TestALoadThatDidNotFitGoesBackOnlyOnGoodProof(t *testing.T) {
	for frameTime, soon := range map[time.Duration]bool{70 * time.Microsecond: false, 5 * time.Microsecond: true} {
		w, _ := onAir(t, 1, 14)
		radio := netsim.Radio80211g()
		radio.FrameTime, radio.Bandwidth = frameTime, 1_000_000_000
		w.air = netsim.NewChannel(radio)
		if w.run(6 * time.Second); (w.carrier() == nil) != soon {
			w.fail("with frames of %v, back after 6 s: %t", frameTime, !soon)
		}
		if soon {
			continue
		}
		if w.run(time.Minute); w.carrier() != nil {
			w.fail("with frames of %v, the room is not back after a minute", frameTime)
		}
	}
}

func TestLossDoesNotDriveStatesOutOfBundles(t *testing.T) {
	w, nodes := onAir(t, 1, 24)
	w.impair(netsim.Impairment{Delay: 100 * time.Microsecond, Loss: 0.1})
	for i := range 80 {
		n := nodes[i%len(nodes)]
		w.after(time.Duration(i)*100*time.Millisecond, func() { n.must(n.send(toAll, 32)) })
	}
	w.run(3 * time.Second)
	w.expectAge(5*time.Second, 270*time.Millisecond) // two hops lose three states in a row in 0.7 % of cases
}

func TestAStateThatWasCarriedPastABrokenLinkIsNotSentAgain(t *testing.T) {
	w, nodes := onAir(t, 1, 16)
	carrier := w.carrier()
	nodes = slices.DeleteFunc(nodes, func(n *node) bool { return n == carrier })
	sender, other := nodes[1], nodes[2]
	w.standing = true
	w.cut(sender, other) // so that the other does not hear of the end
	sender.do(func() {
		sender.room.begin(sender.clock())
		sender.room.endLink(sender.room.contacts.member(other.id), wire.Broken)
		sender.room.settle()
	})
	sender.sendState()
	w.run(100 * time.Millisecond)
	if other.view(sender.id).sequence != sender.sequence {
		w.fail("the state was not carried")
	}
	w.heal()
	w.run(2 * time.Second)
	w.checkSettled(w.nodes) // and the checker has seen no state twice
}

func TestACarrierDoesNotJudgeTheAirByAMemberOnItsCable(t *testing.T) {
	w := newWorld(t, 1)
	radio := netsim.Radio80211g()
	radio.FrameTime = 400 * time.Microsecond
	w.air = netsim.NewChannel(radio)
	for i := range 20 {
		w.startWalking(func(c *Config) { c.Wired = i < 5 })
		w.run(350 * time.Millisecond)
	}
	w.run(3 * time.Second)
	for range 20 {
		if w.expectAge(500*time.Millisecond, 100*time.Millisecond); w.carrier() == nil {
			w.fail("the room went back although it does not fit")
		}
	}
}

func TestACarrierWaitsForTheAcksOfItsOwnMessageToAll(t *testing.T) {
	for seed := range uint64(4) {
		w, _ := onAir(t, seed, 24)
		w.run(10 * time.Second) // the patience that the joining taught wears off
		carrier := w.carrier()
		before := carrier.resends()
		carrier.must(carrier.send(toAll, 32))
		w.run(time.Second)
		if needless := carrier.resends() - before; needless > 0 {
			w.fail("%d resends, and nothing was lost", needless)
		}
	}
}

func (n *node) resends() (sum uint64) {
	for _, member := range n.room.Members() {
		sum += member.Stats.Resends
	}
	return sum
}
