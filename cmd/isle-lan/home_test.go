//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/lab"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/clitest"
)

// Scripts for home.onHosts. Left on, IPv6 would rescue most faults of IPv4.
const (
	ipv4Only    = "echo 1 >/proc/sys/net/ipv6/conf/all/disable_ipv6; "
	ipv6Only    = "ip -4 addr flush dev eth0; "
	noAddresses = ipv4Only + ipv6Only
)

// home is a lab in which a failed set-up fails the test.
type home struct {
	*testing.T
	*lab.Lab
}

// newHome runs the test in parallel.
func newHome(t *testing.T, hosts int) home {
	t.Parallel()
	return home{t, lab.New(t, hosts)}
}

// street runs the cases of one test all at once. They mostly wait, and
// t.Parallel would run only as many as there are cores.
type street struct {
	sync.WaitGroup
	t *testing.T
}

func newStreet(t *testing.T) *street {
	t.Parallel()
	return &street{t: t}
}

func (s *street) run(name string, hosts int, test func(home)) {
	s.Go(func() { s.t.Run(name, func(t *testing.T) { test(home{t, lab.New(t, hosts)}) }) })
}

func (h home) must(errs ...error) {
	h.Helper()
	if err := errors.Join(errs...); err != nil {
		h.Fatal(err)
	}
}

// onHosts runs a script on each host, with # standing for the host's number.
func (h home) onHosts(script string, hosts ...lab.Host) {
	h.Helper()
	for _, host := range hosts {
		h.must(h.Lab.Run(host, strings.ReplaceAll(script, "#", fmt.Sprint(int(host)))))
	}
}

// drop makes host 1 drop the packets that match, at the hook "input" or "output".
func (h home) drop(hook, match string) {
	h.Helper()
	h.onHosts(fmt.Sprintf(`nft 'add table inet home; add chain inet home %[1]s { type filter hook %[1]s priority 0; }; `+
		`add rule inet home %[1]s %s counter drop'`, hook, match), 1)
}

func (h home) join(host lab.Host, flags ...string) denMember {
	h.Helper()
	return joinDen(h.T, h.Lab, host, flags...)
}

func (h home) watch(host lab.Host, flags ...string) *clitest.Process {
	h.Helper()
	return clitest.Start(h.T, h.Lab, host, append([]string{"list", "--watch", "--json"}, flags...)...)
}

// wantPlay waits until each member gets new states from every other, and all name one host.
func (h home) wantPlay(members ...denMember) {
	h.Helper()
	for _, m := range members {
		for _, other := range members {
			if other != m {
				m.AwaitEvents(len(m.Events("state", other.id))+2, "state", other.id)
			}
		}
	}
	members[0].Await("one host", func() bool {
		return !slices.ContainsFunc(members, func(m denMember) bool { return m.host() == 0 || m.host() != members[0].host() })
	})
}

func (h home) wantNoLeaves(members ...denMember) {
	h.Helper()
	for _, m := range members {
		if leaves := m.Events("leave", 0); len(leaves) > 0 {
			h.Errorf("member %d saw leaves: %+v", m.id, leaves)
		}
	}
}

// timed logs how long a wait took, which no test may depend on.
func (h home) timed(what string, wait func()) {
	h.Helper()
	start := time.Now()
	wait()
	h.Logf("%s took %v", what, time.Since(start).Round(10*time.Millisecond))
}

func TestRoomsAreListedAndPlayedOnAnyHomeNetwork(t *testing.T) {
	homes := newStreet(t)
	defer homes.Wait()
	both := func(script string) func(home) { return func(h home) { h.onHosts(script, 1, 2) } }
	firewalls := func(h home) { h.must(h.Firewall(1, 5353), h.Firewall(2, 5353)) }
	for name, setUp := range map[string]func(home){
		"no route and IPv6 off":           both(ipv4Only),
		"169.254 only":                    both(noAddresses + "ip addr add 169.254.#.1/16 dev eth0 scope link"),
		"IPv6 link-local only":            both(ipv6Only),
		"a /16":                           both(noAddresses + "ip addr add 10.77.#.1/16 dev eth0"),
		"a /32":                           both(noAddresses + "ip addr add 10.77.0.#/32 dev eth0; ip route add 10.77.0.0/24 dev eth0"),
		"point to point":                  both(noAddresses + "ip addr add 10.77.0.# peer 10.77.0.$((3-#)) dev eth0"),
		"one host without IPv4":           func(h home) { h.onHosts(ipv6Only, 2) },
		"one host without IPv6":           func(h home) { h.onHosts(ipv4Only, 2) },
		"two IPv4 subnets":                both(ipv6Only + "ip addr add 192.168.#.1/24 dev eth0"),
		"masks that differ":               both(noAddresses + "ip addr add 10.77.0.#/$((8+8*#)) dev eth0"),
		"the same bridge address on both": both(ipv4Only + "ip link add docker0 up type bridge; ip addr add 10.0.0.1/16 dev docker0"),
		"two interfaces on one LAN": both(ipv4Only +
			"ip link add wlan0 link eth0 up type macvlan; ip addr add 10.77.0.10#/24 dev wlan0"),
		"firewalls":           firewalls,
		"firewalls, IPv6":     func(h home) { h.onHosts(ipv6Only, 1, 2); firewalls(h) },
		"multicast filtered":  func(h home) { h.must(h.FilterMulticast()) },
		"filtered, firewalls": func(h home) { h.must(h.FilterMulticast()); firewalls(h) },
	} {
		homes.run(name, 2, func(h home) {
			setUp(h)
			// The lab's hosts share a host name, and so these are clones.
			first := h.join(1, "--name", "Ann")
			watch := h.watch(2)
			awaitDen(watch, 1)
			second := h.join(2, "--name", "Ann")
			h.wantPlay(first, second)
			awaitDen(watch, 2)
			h.wantNoLeaves(first, second)
		})
	}
}

func TestRoomsOnAVPNAndOnTheLANAreBothPlayed(t *testing.T) {
	h := newHome(t, 3)
	h.must(h.AddVPN(1), h.AddVPN(3), h.Unplug(3))
	h.onHosts(ipv4Only, 1)
	onLAN, onVPN := h.join(2), h.join(3)
	awaitDen(h.watch(1), 2)
	h.wantPlay(h.join(1), onLAN, onVPN)
}

func TestTwoOnOneMachineMeet(t *testing.T) {
	homes := newStreet(t)
	defer homes.Wait()
	meet := func(h home) {
		h.wantPlay(h.join(1), h.join(1))
		awaitDen(h.watch(1), 2)
	}
	homes.run("with only loopback", 1, func(h home) {
		h.must(h.Unplug(1))
		meet(h)
	})
	homes.run("beside Avahi", 2, func(h home) {
		beside, elsewhere := h.Avahi(h.T, 1), h.Avahi(h.T, 2)
		meet(h)
		clitest.StartCommand(h.T, elsewhere.Command(h.Context(), "avahi-publish", "--service", "Laser", "_ipp._tcp", "631"))
		browse := beside.Command(h.Context(), "avahi-browse", "--resolve", "--parsable", "_ipp._tcp")
		clitest.StartCommand(h.T, browse).AwaitText(";10.77.0.2;631;")
	})
}

func TestANetworkThatComesLateOrAgainMergesTheRooms(t *testing.T) {
	homes := newStreet(t)
	defer homes.Wait()
	for name, steadyHost := range map[string]string{"IPv4": ipv4Only, "IPv6": ipv6Only} {
		homes.run(name, 2, func(h home) {
			h.onHosts(steadyHost, 1)
			h.must(h.Unplug(2))
			steady, late := h.join(1), h.join(2)
			h.must(h.Plug(2))
			h.timed("merging", func() { h.wantPlay(steady, late) })

			h.must(h.Unplug(2))
			steady.wantLeave(h.T, late.id, "timeout")
			h.must(h.Plug(2))
			h.timed("merging on a new eth0", func() { h.wantPlay(steady, late) })

			h.onHosts("ip link set eth0 down; sleep 0.3; ip link set eth0 up", 2)
			h.timed("resuming after down and up", func() { h.wantPlay(steady, late) })
		})
	}
}

func TestAFilterThatComesDuringPlayStopsNothing(t *testing.T) {
	h := newHome(t, 3)
	first, second := h.join(1), h.join(2)
	h.wantPlay(first, second)
	h.must(h.FilterMulticast())
	third := h.join(3)
	h.wantPlay(first, second, third)
	awaitDen(h.watch(3), 3)
	h.wantNoLeaves(first, second, third)
}

func TestJoinNamesThePortThatAFirewallBlocks(t *testing.T) {
	h := newHome(t, 2)
	h.drop("input", "udp dport 23456")
	h.join(1, "--port", "23456")
	awaitDen(h.watch(2), 1)
	// On a busy machine it may found a room before it hears of this one, and then warns instead.
	clitest.Start(t, h.Lab, 2, "join", "den").AwaitText("allow UDP port 23456")
}

func TestGhostRoomsLeaveTheList(t *testing.T) {
	homes := newStreet(t)
	defer homes.Wait()
	for _, end := range []os.Signal{os.Interrupt, os.Kill} {
		homes.run(end.String(), 2, func(h home) {
			member, byDiscovery, byBoth := h.join(1), h.watch(2), h.watch(2, "--peer", "10.77.0.1")
			awaitDen(byDiscovery, 1)
			awaitDen(byBoth, 1)
			member.Signal(end)
			h.timed("forgetting", func() { awaitDen(byDiscovery, 0); awaitDen(byBoth, 0) })
		})
	}
}
