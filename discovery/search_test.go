package discovery

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/miekg/dns"

	"github.com/isle-lan/isle-lan/protocol"
)

var networks = map[string]func(*sim){
	"healthy":                   func(*sim) {},
	"IPv4 only":                 func(s *sim) { s.onlyIPv4 = true },
	"firewall":                  func(s *sim) { s.firewall = true },
	"no multicast":              func(s *sim) { s.noMulticast = true },
	"no multicast and firewall": func(s *sim) { s.noMulticast, s.firewall = true, true },
}

// onEveryNetwork runs a test from each seed on each network.
func onEveryNetwork(t *testing.T, seeds uint64, test func(*sim)) {
	for name, setUp := range networks {
		t.Run(name, func(t *testing.T) {
			var seed uint64
			defer func() {
				if t.Failed() {
					t.Log("seed", seed)
				}
			}()
			for ; seed < seeds; seed++ {
				s := newSim(t, seed)
				setUp(s)
				test(s)
			}
		})
	}
}

func TestANewcomerHearsEveryMemberWithin300ms(t *testing.T) {
	onEveryNetwork(t, 20, func(s *sim) {
		s.addMembers(3)
		s.run(s.machines[0].jitter(6 * time.Second))
		newcomer := s.addBrowser("den")
		s.run(299 * time.Millisecond)
		s.wantMembers(newcomer, 3)
	})
}

func TestListFindsEveryMemberAt30PercentLoss(t *testing.T) {
	onEveryNetwork(t, 15, func(s *sim) {
		s.loss = 0.3
		s.addMembers(4)
		s.run(3 * time.Second)
		list := s.addBrowser("")
		s.run(listenTime)
		s.wantMembers(list, 4)
	})
}

func TestALiveMemberStaysAt30PercentLoss(t *testing.T) {
	onEveryNetwork(t, 2, func(s *sim) {
		s.loss = 0.3
		s.addMembers(3)
		s.run(3 * time.Second)
		for range 3000 {
			s.run(100 * time.Millisecond)
			s.wantMembers(s.machines[0], 3)
		}
	})
}

func TestAGoodbyeRemovesAMemberDespiteLoss(t *testing.T) {
	onEveryNetwork(t, 10, func(s *sim) {
		s.addMembers(2)
		s.run(3 * time.Second)
		s.loss = 0.3
		leaver := s.machines[1]
		leaver.withdraw(s.now, leaver.locals[0])
		s.run(100 * time.Millisecond)
		s.wantMembers(s.machines[0], 1)
		s.wantMembers(leaver, 1)
	})
}

func TestAPacketThatAGoodbyeOvertookRevivesNobody(t *testing.T) {
	s := newSim(t, 0)
	m := s.addBrowser("")
	for i, style := range []recordStyle{liveRecords, goodbyeRecords, liveRecords} {
		s.inject(m, mdnsPort, announcement(strangerLink(), testAdvert(7, "den"), style))
		s.wantMembers(m, []int{1, 0, 0}[i])
	}
}

func TestAKilledMemberIsGoneWithin10s(t *testing.T) {
	onEveryNetwork(t, 5, func(s *sim) {
		s.addMembers(3)
		s.run(time.Second + s.machines[0].jitter(6*time.Second))
		s.machines[2].dead = true
		s.run(10 * time.Second)
		s.wantMembers(s.machines[0], 2)
	})
}

func TestAHealedNetworkMergesWithin3s(t *testing.T) {
	onEveryNetwork(t, 10, func(s *sim) {
		s.cut = true
		s.addMembers(2)
		s.run(time.Minute + s.machines[0].jitter(3*time.Second))
		s.wantMembers(s.machines[0], 1)
		s.cut = false
		s.run(2600 * time.Millisecond)
		s.wantMembers(s.machines[0], 2)
		s.wantMembers(s.machines[1], 2)
	})
}

func TestANewAddressIsAnnouncedAtOnceAndReplacesTheOld(t *testing.T) {
	s := newSim(t, 0)
	s.addMembers(2)
	s.run(5 * time.Second)
	mover := s.machines[1]
	mover.link = testLink(3, "10.77.0.99/24", "fe80::99/64")
	mover.setLinks(s.now, []*link{mover.link})
	s.wantMembers(mover, 1)
	s.run(maxAnswerDelay)
	if got, want := fmt.Sprint(s.view(s.machines[0])[1].Addrs), "[10.77.0.99:19970 [fe80::99%eth0]:19970]"; got != want {
		t.Errorf("addresses %s, want %s", got, want)
	}
	s.run(multicastGap)
	s.wantMembers(mover, 2)
}

func TestBroadcastOnlyFollowsTheFilter(t *testing.T) {
	s := newSim(t, 0)
	s.addMembers(2)
	for _, filtered := range []bool{false, true, false} {
		s.noMulticast = filtered
		for range 200 {
			s.run(100 * time.Millisecond)
			s.wantMembers(s.machines[0], 2)
		}
		if got := s.view(s.machines[0])[1].BroadcastOnly; got != filtered {
			t.Errorf("multicast filtered: %v, but BroadcastOnly: %v", filtered, got)
		}
	}
}

func TestANewSearchHearsCachedMembersAfresh(t *testing.T) {
	onEveryNetwork(t, 5, func(s *sim) {
		s.addMembers(2)
		s.run(2500 * time.Millisecond)
		opened := s.now
		s.machines[0].startSearch(opened, "den")
		s.run(400 * time.Millisecond)
		if heard := s.view(s.machines[0])[1].Heard; heard.Before(opened) {
			s.t.Fatalf("last heard %v before the search", opened.Sub(heard))
		}
	})
}

func TestChangedSignalsOnlyForADifferenceInTheWantedRoom(t *testing.T) {
	s := newSim(t, 0)
	s.addMembers(2)
	watcher, other := s.machines[0].searches[0], s.machines[1]
	wantSignal := func(after string, want bool) {
		t.Helper()
		s.run(20 * time.Second)
		if got := len(watcher.changed) > 0; got != want {
			t.Fatalf("signal after %s: %v", after, got)
		} else if got {
			<-watcher.changed
		}
	}
	wantSignal("an arrival", true)
	wantSignal("refreshes", false)
	other.advertise(s.now, testAdvert(9, "attic"))
	wantSignal("another room", false)
	ad := other.locals[0].advert
	ad.player = protocol.Player{Actor: protocol.Mama}
	other.update(s.now, other.locals[0], ad)
	wantSignal("a JOIN", true)
	other.dead = true
	wantSignal("an expiry", true)
}

func TestTheBurstEndsWhenSettledOrAfterItsTime(t *testing.T) {
	for settle, want := range map[bool]time.Duration{true: 200 * time.Millisecond, false: listenTime - burstGap} {
		s := newSim(t, 0)
		start, m := s.now, s.addBrowser("den")
		s.run(250 * time.Millisecond)
		m.searches[0].settled = settle
		s.run(time.Minute)
		burst := slices.DeleteFunc(s.sent, func(p sentPacket) bool { return !p.otherPort })
		if got := burst[len(burst)-1].at.Sub(start); got != want {
			t.Errorf("settled %v: the burst lasted %v, want %v", settle, got, want)
		}
	}
}

func TestAFullRoomMeetsAndThenSendsLittle(t *testing.T) {
	s := newSim(t, 0)
	s.addMembers(protocol.MaxMembers)
	s.run(300 * time.Millisecond)
	for _, m := range s.machines {
		s.wantMembers(m, protocol.MaxMembers)
	}
	s.run(5 * time.Second)
	s.sent = nil
	s.run(20 * time.Second)
	if perSecond := len(s.sent) / 20; perSecond > 30 {
		t.Errorf("%d packets a second on the link, want at most 30", perSecond)
	}
}

func TestWithoutPort5353AMemberStillFindsAndIsFound(t *testing.T) {
	s := newSim(t, 0)
	s.addMember().link.portless = [mediumCount]bool{true, true, true}
	s.run(5 * time.Second)
	s.addMember()
	for range 10 {
		s.run(3 * time.Second)
		s.wantMembers(s.machines[0], 2)
		s.wantMembers(s.machines[1], 2)
	}
}

func TestAFloodOfRoomsIsCappedAndHidesNobody(t *testing.T) {
	s := newSim(t, 0)
	s.addMembers(2)
	victim := s.machines[0]
	everything := victim.startSearch(s.now, "")
	for i := range 10_000 {
		ad := testAdvert(1000+i, protocol.RoomName(fmt.Sprint("room", i)))
		s.inject(victim, mdnsPort, announcement(strangerLink(), ad, liveRecords))
		if i%4 == 0 {
			s.inject(victim, mdnsPort, announcement(strangerLink(), ad, goodbyeRecords))
		}
	}
	s.addMember()
	s.run(300 * time.Millisecond)
	s.wantMembers(victim, 3)
	c := &victim.cache
	got := []int{len(c.entries), len(c.byName), len(c.sizes)}
	if diff := cmp.Diff([]int{maxOtherEntries + 2, maxOtherEntries + 2, maxOtherEntries + 1}, got); diff != "" {
		t.Error(diff)
	}
	s.run(lifetime)
	if left := len(victim.members(s.now, everything)); left != 3 || len(c.sizes) != 1 || len(c.departed) != 0 {
		t.Errorf("after the flood: %d members, %d rooms, %d departed", left, len(c.sizes), len(c.departed))
	}
}

func TestAFloodInTheWantedRoomIsCappedAndEvictsNobody(t *testing.T) {
	s := newSim(t, 0)
	s.addMembers(2)
	s.run(time.Second)
	victim := s.machines[0]
	for _, style := range []recordStyle{liveRecords, goodbyeRecords} {
		for i := range 2000 {
			s.inject(victim, mdnsPort, announcement(strangerLink(), testAdvert(1000+i, "den"), liveRecords))
			s.inject(victim, mdnsPort, announcement(strangerLink(), testAdvert(1000+i, "den"), style))
		}
		if view := s.view(victim); len(view) > 1+maxRoomEntries || view[1].ID != 2 || len(victim.cache.departed) > maxDeparted {
			t.Fatalf("%d members, the second is %d; %d departed", len(view), view[1].ID, len(victim.cache.departed))
		}
	}
}

func TestOnlyWellFormedMembersOnTheLinkAreListed(t *testing.T) {
	ad := testAdvert(7, "den")
	good := announcement(strangerLink(), ad, liveRecords)
	from := netip.MustParseAddrPort
	for name, c := range map[string]struct {
		in   incoming
		want string
	}{
		"a member":          {incoming{data: good}, "10.77.0.200:19970"},
		"a bad NSEC record": {incoming{data: badNSECPacket()}, "10.77.0.200:19970"},
		"some addresses off the link": {incoming{data: announcement(
			testLink(2, "10.88.0.2/24", "127.0.0.1/8", "2001:db8::1/64", "10.77.0.9/24"), ad, liveRecords)}, "10.77.0.9:19970"},
		"no address on the link": {incoming{data: announcement(testLink(2, "10.88.0.2/24"), ad, liveRecords)}, ""},
		"a printer":              {incoming{data: printerPacket()}, ""},
		"a source off the link":  {incoming{data: good, from: from("10.88.0.2:5353")}, ""},
		"another zone":           {incoming{data: good, from: from("[fe80::2%wlan0]:5353")}, ""},
		"another interface":      {incoming{data: good, ifIndex: 9}, ""},
		"another source port":    {incoming{data: good, from: from("10.77.0.200:53")}, ""},
	} {
		s := newSim(t, 0)
		m := s.addBrowser("")
		if !c.in.from.IsValid() {
			c.in.from = from("10.77.0.200:5353")
		}
		m.receive(s.now, c.in)
		got := ""
		for _, member := range s.view(m) {
			for _, addr := range member.Addrs {
				got += addr.String()
			}
		}
		if got != c.want {
			t.Errorf("%s: listed at %q, want %q", name, got, c.want)
		}
	}
	if new(dns.Msg).Unpack(badNSECPacket()) == nil {
		t.Error("miekg/dns accepts the NSEC record, so it tests nothing")
	}
}

func TestALinkWithNoSubnetHearsPrivateAddressesThatArriveOnIt(t *testing.T) {
	for _, c := range []struct {
		source        string
		ifIndex, want int
	}{{"10.8.0.6", 2, 1}, {"100.64.3.4", 2, 1}, {"192.0.2.6", 2, 0}, {"10.8.0.6", 9, 0}, {"10.8.0.6", 0, 0}} {
		s := newSim(t, 0)
		m := s.addBrowser("")
		m.setLinks(s.now, []*link{testLink(2, "10.8.0.2/32")})
		data := announcement(testLink(2, c.source+"/32"), testAdvert(7, "den"), liveRecords)
		m.receive(s.now, incoming{data: data, from: netip.MustParseAddrPort(c.source + ":5353"), ifIndex: c.ifIndex})
		if got := len(s.view(m)); got != c.want {
			t.Errorf("%+v: %d members", c, got)
		}
	}
}

func TestAddressesAreOrderedAndCapped(t *testing.T) {
	var addrs []netip.Addr
	for _, text := range []string{"127.0.0.1", "fd00::1", "fe80::1%eth0", "169.254.1.1", "192.168.1.2", "192.168.1.2"} {
		addrs = append(addrs, netip.MustParseAddr(text))
	}
	if got, want := fmt.Sprint(bestAddrs(addrs)), "[192.168.1.2 169.254.1.1 fe80::1%eth0 fd00::1 127.0.0.1]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	many := make([]netip.Addr, 20)
	for i := range many {
		many[i] = netip.AddrFrom4([4]byte{10, 0, 0, byte(i)})
	}
	if got := len(bestAddrs(many)); got != maxAddrs {
		t.Errorf("%d addresses, want %d", got, maxAddrs)
	}
}
