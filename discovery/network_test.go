package discovery

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/isle-lan/isle-lan/bench/lab"
	"github.com/isle-lan/isle-lan/protocol"
)

// These tests wait for results on real sockets. How long each may take is
// tested in virtual time.

const noIPv6 = "echo 1 >/proc/sys/net/ipv6/conf/all/disable_ipv6"

func newLab(t *testing.T, hosts int) *lab.Lab {
	t.Parallel()
	return lab.New(t, hosts)
}

func TestMembersMeetOnAnyHomeNetwork(t *testing.T) {
	script := func(text string) func(*lab.Lab, lab.Host) error {
		return func(l *lab.Lab, h lab.Host) error { return l.Run(h, strings.ReplaceAll(text, "#", fmt.Sprint(h))) }
	}
	firewall := func(l *lab.Lab, h lab.Host) error { return l.Firewall(h, mdnsPort) }
	filter := func(l *lab.Lab, _ lab.Host) error { return l.FilterMulticast() }
	for name, c := range map[string]struct {
		setUp         func(*lab.Lab, lab.Host) error
		addrs         string // of host #
		broadcastOnly bool
	}{
		"no route":             {script("true"), "10.77.0.# fe80%eth0", false},
		"IPv6 off":             {script(noIPv6), "10.77.0.#", false},
		"IPv6 link-local only": {script("ip -4 addr flush dev eth0"), "fe80%eth0", false},
		"169.254 only": {
			script(noIPv6 + "; ip addr flush dev eth0; ip addr add 169.254.#.1/16 dev eth0 scope link"), "169.254.#.1", false},
		"firewall":           {firewall, "10.77.0.# fe80%eth0", false},
		"multicast filtered": {filter, "10.77.0.# fe80%eth0", true},
		"multicast filtered and firewall": {
			func(l *lab.Lab, h lab.Host) error { return errors.Join(filter(l, h), firewall(l, h)) }, "10.77.0.# fe80%eth0", true},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t, 2)
			must(t, errors.Join(c.setUp(l, 1), c.setUp(l, 2)))
			// Two processes share host 1, so neither may take the other's packets.
			actors := []*actor{start(t, l, 1, member(1)), start(t, l, 1, member(3)), start(t, l, 2, member(2))}
			for _, a := range actors[:2] {
				a.awaitAddrs(2, strings.ReplaceAll(c.addrs, "#", "2"))
			}
			for _, id := range []protocol.MemberID{1, 3} {
				actors[2].awaitAddrs(id, strings.ReplaceAll(c.addrs, "#", "1"))
			}
			actors[2].await("the right medium", func(r report) bool { return r.Members[0].BroadcastOnly == c.broadcastOnly })
			for _, a := range actors {
				a.leave()
			}
		})
	}
}

func TestMulticastIsHeardFromAMachineWithManyNetworks(t *testing.T) {
	for name, c := range map[string]struct{ beforeEth0, afterEth0 string }{
		"a second subnet": {"", "ip addr add 10.0.5.1/24 dev eth0"},
		// Linux lets a socket join 20 groups.
		"25 earlier interfaces": {`for n in $(seq 25); do
			echo "link add a$n up type veth peer name b$n"; echo "addr add 172.20.$n.1/24 dev a$n"
		done | ip -batch -`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t, 2)
			must(t, errors.Join(l.Unplug(1), l.Run(1, noIPv6), l.Run(1, c.beforeEth0), l.Plug(1), l.Run(1, c.afterEth0)))
			// This leaves only multicast to meet by.
			must(t, errors.Join(l.Firewall(1, mdnsPort), l.Firewall(2, mdnsPort)))
			must(t, l.Run(lab.Switch, "nft add rule bridge lab cuts ip daddr 10.77.0.255 drop"))
			busy, plain := start(t, l, 1, member(1)), start(t, l, 2, member(2))
			plain.awaitAddrs(1, "10.77.0.1")
			busy.awaitAddrs(2, "10.77.0.2")
			busy.leave()
		})
	}
}

func TestALoggerThatBlocksHoldsUpNothing(t *testing.T) {
	l := newLab(t, 2)
	stuck := start(t, l, 1, role{IDs: []protocol.MemberID{1}, StuckLog: true})
	start(t, l, 2, role{}).awaitCount(1)
	stuck.leave()
}

func TestProcessesMeetWithOnlyLoopback(t *testing.T) {
	l := newLab(t, 1)
	must(t, l.Unplug(1))
	first, second := start(t, l, 1, member(1, 2)), start(t, l, 1, member(3))
	first.awaitAddrs(3, "127.0.0.1")
	second.awaitAddrs(2, "127.0.0.1")
	second.awaitCount(3)
}

func TestNamingLoopbackKeepsEverythingOnTheMachine(t *testing.T) {
	l := newLab(t, 1)
	must(t, l.Run(1, `nft 'add table inet watch
		add chain inet watch out { type filter hook output priority 0; }
		add rule inet watch out oifname != lo meta l4proto { udp, igmp } counter'`))
	private := func(id protocol.MemberID) role { return role{IDs: []protocol.MemberID{id}, Interfaces: []string{"lo"}} }
	first, second := start(t, l, 1, private(1)), start(t, l, 1, private(2))
	first.awaitAddrs(2, "127.0.0.1")
	second.awaitAddrs(1, "127.0.0.1")
	first.leave()
	second.leave()
	const nothingLeft = "nft list table inet watch | grep 'packets 0 '"
	must(t, l.Run(1, nothingLeft))
	start(t, l, 1, member(3)).leave()
	if l.Run(1, nothingLeft) == nil {
		t.Error("the counter does not count")
	}
}

func TestRoomsOnAVPNAndTheLANAreFoundAndNoAddressLeaks(t *testing.T) {
	l := newLab(t, 3)
	must(t, errors.Join(l.AddVPN(1), l.AddVPN(3), l.Unplug(3)))
	// With these, hosts 2 and 3 would accept a leaked address as on their link.
	must(t, errors.Join(l.Run(2, "ip addr add 10.88.0.2/24 dev eth0"), l.Run(3, "ip addr add 10.77.0.3/24 dev vpn0")))
	both, onLAN, onVPN := start(t, l, 1, member(1)), start(t, l, 2, member(2)), start(t, l, 3, member(3))
	both.awaitAddrs(2, "10.77.0.2 fe80%eth0")
	both.awaitAddrs(3, "10.88.0.3 fe80%vpn0")
	onLAN.awaitAddrs(1, "10.77.0.1 fe80%eth0")
	onVPN.awaitAddrs(1, "10.88.0.1 fe80%vpn0")
}

func TestANetworkThatComesLateOrAgainIsUsed(t *testing.T) {
	for name, c := range map[string]struct{ setUp, addrs string }{
		"both families": {"true", "10.77.0.1 fe80%eth0"},
		"IPv6 only":     {"ip -4 addr flush dev eth0", "fe80%eth0"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t, 2)
			must(t, errors.Join(l.Unplug(2), l.Run(1, c.setUp)))
			steady, late := start(t, l, 1, member(1)), start(t, l, 2, member(2))
			for range 2 {
				must(t, l.Plug(2))
				late.awaitAddrs(1, c.addrs)
				steady.awaitCount(2)
				must(t, l.Unplug(2))
				late.awaitCount(1)
			}
			late.leave()
		})
	}
}

func TestANewAddressReplacesTheOld(t *testing.T) {
	l := newLab(t, 2)
	watcher := start(t, l, 1, role{})
	start(t, l, 2, member(2))
	watcher.awaitAddrs(2, "10.77.0.2 fe80%eth0")
	must(t, l.Run(2, "ip -4 addr flush dev eth0; ip addr add 10.77.0.99/24 dev eth0"))
	watcher.awaitAddrs(2, "10.77.0.99 fe80%eth0")
}

func TestAGoodbyeOutrunsAGhost(t *testing.T) {
	l := newLab(t, 2)
	watcher, killed := start(t, l, 1, role{}), start(t, l, 2, member(1))
	watcher.awaitCount(1)
	must(t, killed.cmd.Process.Kill())
	// Heard later, this one would also expire later.
	polite := start(t, l, 2, member(2))
	watcher.awaitCount(2)
	polite.leave()
	watcher.await("only the ghost", func(r report) bool { return len(r.Members) == 1 && r.Members[0].ID == 1 })
	watcher.awaitCount(0)
}

func TestAPrinterIsNoRoomAndABadNSECRecordHidesNone(t *testing.T) {
	l := newLab(t, 2)
	watcher := start(t, l, 1, role{})
	start(t, l, 2, role{Multicast: [][]byte{printerPacket(), badNSECPacket()}})
	watcher.awaitAddrs(77, "10.77.0.200")
	if len(watcher.latest.Members) != 1 {
		t.Errorf("listed %+v", watcher.latest.Members)
	}
}

func TestAPeerThatKnowsOnlyItsOwnAddressFindsAndIsFound(t *testing.T) {
	l := newLab(t, 2)
	must(t, errors.Join(l.FilterMulticast(), l.Run(2, "ip route add default dev eth0")))
	full := start(t, l, 1, member(1))
	must(t, role{Minimal: true}.command(t, l, 2).Run())
	full.awaitAddrs(2, "10.77.0.2")
}

func TestATakenPortIsReportedAndWorkedAround(t *testing.T) {
	l := newLab(t, 2)
	healthy, crippled := start(t, l, 1, member(1)), start(t, l, 2, role{IDs: []protocol.MemberID{2}, HoldPort: true})
	healthy.awaitAddrs(2, "10.77.0.2 fe80%eth0")
	crippled.awaitAddrs(1, "10.77.0.1 fe80%eth0")
	for a, port := range map[*actor]string{healthy: "<nil>", crippled: "bind UDP port 5353: address already in use"} {
		if want := "eth0 multicast=true broadcast=true port=" + port; !slices.Contains(a.latest.Interfaces, want) {
			t.Errorf("interfaces %q, want %q", a.latest.Interfaces, want)
		}
	}
}

func TestBlockedSendingIsReportedAndOutlived(t *testing.T) {
	l := newLab(t, 2)
	must(t, l.Run(1, `nft 'add table inet block
		add chain inet block out { type filter hook output priority 0; }
		add rule inet block out meta l4proto udp drop'`))
	blocked := start(t, l, 1, member(1))
	if want := "eth0 multicast=false broadcast=false port=<nil>"; !slices.Contains(blocked.latest.Interfaces, want) {
		t.Errorf("interfaces %q, want %q", blocked.latest.Interfaces, want)
	}
	watcher := start(t, l, 2, role{})
	must(t, l.Run(1, "nft delete table inet block"))
	watcher.awaitCount(1)
}

// awaitLine runs a command until it prints a line with all the fragments.
func awaitLine(t *testing.T, command func(context.Context) *exec.Cmd, fragments ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	cmd := command(ctx)
	defer func() {
		cancel()
		_ = cmd.Wait()
	}()
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	var seen []string
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if !slices.ContainsFunc(fragments, func(f string) bool { return !strings.Contains(lines.Text(), f) }) {
			return
		}
		seen = append(seen, lines.Text())
	}
	t.Fatalf("no line with %q in %q", fragments, seen)
}

func TestAvahiAndMembersSeeEachOther(t *testing.T) {
	l := newLab(t, 2)
	avahi := l.Avahi(t, 1)
	beside, remote := start(t, l, 1, member(1)), start(t, l, 2, member(2))
	for _, id := range []int{1, 2} {
		awaitLine(t, func(ctx context.Context) *exec.Cmd { return avahi.Command(ctx, "avahi-browse", "-arp") },
			fmt.Sprintf("=;eth0;IPv4;0000000%d;_isle._udp;local;isle-0000000%[1]d.local;", id), ";19970;", `"room=den"`, `"name=Ann"`)
	}
	publish := avahi.Command(t.Context(), "avahi-publish", "-s", "Bo's Den. 2", "_isle._udp", "19971", "v=2", "id=9", "room=attic", "max=8")
	must(t, publish.Start())
	t.Cleanup(func() { _ = publish.Wait() })
	for _, a := range []*actor{beside, remote} {
		a.await("Avahi's member", func(r report) bool {
			return slices.ContainsFunc(r.Members, func(m Member) bool {
				return m.ID == 9 && m.Version == 2 && m.Room == "attic" && m.Addrs[0].String() == "10.77.0.1:19971"
			})
		})
	}
	must(t, publish.Process.Kill())
	remote.awaitCount(2)
}

func TestAvahiKeepsItsUnicastPackets(t *testing.T) {
	lab.Need(t, "bash", "timeout")
	l := newLab(t, 2)
	l.Avahi(t, 1)
	start(t, l, 1, member(1))
	// Sockets that share the wildcard get unicast by a hash of its source
	// port, so each try is from a new one.
	var query strings.Builder
	for _, b := range question(1, "host1.local.", 1) {
		fmt.Fprintf(&query, `\x%02x`, b)
	}
	const ask = `for try in {1..12}; do exec 3<>/dev/udp/10.77.0.1/5353; printf "$0" >&3; timeout 20 head -c1 <&3; done`
	if out, err := l.Command(t.Context(), 2, "bash", "-ec", ask, query.String()).CombinedOutput(); err != nil {
		t.Fatalf("Avahi did not reply: %v: %q", err, out)
	}
}
