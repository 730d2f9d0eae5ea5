package console_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/isle-lan/isle-lan/bench/lab"
	model "github.com/isle-lan/isle-lan/lan/internal/gamemodel"
	"github.com/isle-lan/isle-lan/protocol"
)

// Scripts for house.on.
const (
	noAddress = "ip -4 addr flush dev eth0; "
	deadVPN   = "ip tuntap add tun0 mode tun; ip link set tun0 up; ip route add 10.77.0.0/25 dev tun0; "
	// liveLink has a carrier, and leads nowhere.
	liveLink = "ip link add $name up type veth peer name ${name}x; ip link set ${name}x up; ip addr add $addr dev $name; "
)

// beforeEth0 runs a script on host 1 so that its interfaces are listed first.
func (h *house) beforeEth0(script string) {
	h.must(h.Unplug(1))
	h.on(script, 1)
	h.must(h.Plug(1))
}

// doze lets no multicast or broadcast discovery through to host 1. Its announcements are
// dropped too, as if they were long past. Bit 80 from the UDP header is the one that marks a response.
func (h *house) doze() {
	h.on("nft 'add rule bridge lab cuts iifname port1 udp dport 5353 @th,80,1 1 drop'", lab.Switch)
	h.on("nft 'add rule bridge lab cuts oifname port1 meta pkttype { broadcast, multicast } udp dport 5353 drop'", lab.Switch)
}

func TestConsolesAreListedAndPlayOnAnyHomeNetwork(t *testing.T) {
	both := func(script string) func(*house) { return func(h *house) { h.on(script, 1, 2) } }
	firewalls := func(h *house) { h.must(h.Firewall(1, 5353), h.Firewall(2, 5353)) }
	cases := map[string]func(*house){}
	for name, setUp := range map[string]func(*house){
		"no route":                        func(*house) {},
		"169.254 only":                    both(noAddress + "ip addr add 169.254.#.1/16 dev eth0 scope link"),
		"a mask of 32 bits":               both(noAddress + "ip addr add 10.77.0.#/32 dev eth0; ip route add 10.77.0.0/24 dev eth0"),
		"masks that differ":               both(noAddress + "ip addr add 10.77.0.#/$((8+8*#)) dev eth0"),
		"a second subnet first":           both(noAddress + "ip addr add 192.168.#.1/24 dev eth0; ip addr add 10.77.0.#/24 dev eth0"),
		"the same bridge address on both": both("name=docker0 addr=172.17.0.1/16; " + liveLink),
		"two interfaces on one LAN":       both("ip link add wlan0 link eth0 up type macvlan; ip addr add 10.77.0.10#/24 dev wlan0"),
		"a dead VPN":                      both(deadVPN),
		"firewalls":                       firewalls,
		"multicast filtered":              func(h *house) { h.must(h.FilterMulticast()) },
		"filtered, firewalls":             func(h *house) { h.must(h.FilterMulticast()); firewalls(h) },
		"Wi-Fi that dozes":                (*house).doze,
		"mobile data has the routes": func(h *house) {
			h.beforeEth0("name=rmnet0 addr=100.70.1.2/30; " + liveLink + "ip route add default dev rmnet0")
		},
		"25 virtual adapters": func(h *house) {
			h.beforeEth0("for n in $(seq 25); do name=br$n addr=172.20.$n.1/24; " + liveLink + "done")
		},
	} {
		cases[name+" with Go"] = func(h *house) {
			setUp(h)
			console := h.console(1)
			h.wantListed(h.watch(2), "den", 1)
			h.wantPlay(console, h.desktop(2))
			h.wantNoLeaves()
		}
		cases[name+" with C"] = func(h *house) {
			setUp(h)
			first := h.console(2)
			h.await("a room", func() bool { return first.status == seated })
			h.wantPlay(first, h.console(1))
			h.wantNoLeaves()
		}
	}
	inHouses(t, 2, cases)
}

func TestConsolesFollowAHomeNetworkThatChanges(t *testing.T) {
	inHouses(t, 3, map[string]func(*house){
		"rooms on a VPN and on the LAN": func(h *house) {
			h.must(h.AddVPN(1), h.AddVPN(3), h.Unplug(3))
			h.wantPlay(h.desktop(2), h.desktop(3), h.console(1))
		},
		"the network comes late, and again": func(h *house) {
			h.must(h.Unplug(1))
			late, steady := h.console(1), h.desktop(2)
			h.await("a room", func() bool { return late.status == seated })
			h.must(h.Plug(1))
			h.wantPlay(late, steady)
			h.must(h.Unplug(1))
			h.await("the time-out", func() bool { return late.saw(model.Leave) > 0 })
			h.must(h.Plug(1))
			h.wantPlay(late, steady)
			h.wantListed(h.watch(3), "den", 2)
		},
		"a filter comes during play": func(h *house) {
			first, second := h.console(1), h.desktop(2)
			h.wantPlay(first, second)
			h.must(h.FilterMulticast())
			h.wantPlay(first, second, h.console(3))
			h.wantNoLeaves()
		},
		"a dead VPN comes during play": func(h *house) {
			console, desktop := h.console(1), h.desktop(2)
			h.wantPlay(console, desktop)
			h.on(deadVPN+"ip addr add 10.9.0.2/24 dev tun0", 1)
			h.wantNumbered(console, h.console(3))
			h.wantNoLeaves()
		},
		"a new address": func(h *house) {
			mover, other := h.console(1), h.console(2)
			h.wantPlay(mover, other)
			h.wantNumbered(mover, other, func() { h.on(noAddress+"ip addr add 10.77.0.99/24 dev eth0", 1) })
			h.wantNoLeaves()
		},
		"client isolation": func(h *house) {
			first, second, third := h.console(1), h.console(2), h.desktop(3)
			h.wantPlay(first, second, third)
			for _, fault := range []func() error{
				func() error { return h.Cut(1, 2) },
				func() error { return h.CutOneWay(3, 1) },
			} {
				h.wantNumbered(first, second, func() { h.must(h.Heal(), fault()) })
				h.wantPlay(first, second, third)
			}
			h.wantNoLeaves()
		},
	})
}

// wantNumbered sends reliable messages, with trouble in the middle, and wants each once and in order.
func (h *house) wantNumbered(from, to *walker, trouble ...func()) {
	h.Helper()
	const count = 40
	h.await("both to be in", func() bool { return from.status == seated && to.states()[from.id()] > 0 && from.states()[to.id()] > 0 })
	before, sent := to.saw(model.Emote), 0
	h.await("numbered messages", func() bool {
		if sent == count/2 {
			for _, begin := range trouble {
				begin()
			}
		}
		if sent < count {
			from.must("send %x", []byte(model.New(model.Emote, model.ToOthers, byte(sent))))
			sent++
		}
		return to.saw(model.Emote) >= before+count
	})
	for i, m := range ofType(to.got, model.Emote)[before:] {
		if int(m.Body()[0]) != i {
			h.Fatalf("message %d has the number %d", i, m.Body()[0])
		}
	}
}

func (w *walker) id() protocol.MemberID {
	if assigned := ofType(w.got, model.AssignID); len(assigned) > 0 {
		return assigned[len(assigned)-1].Assigned()
	}
	return 0
}

func TestConsolesCopeWithWhatElseHappensAtHome(t *testing.T) {
	inHouses(t, 2, map[string]func(*house){
		"no discovery, and a known address": func(h *house) {
			h.on("nft add rule bridge lab cuts udp dport 5353 drop", lab.Switch)
			console := h.console(1)
			console.must("peer 10.77.0.2")
			h.wantPlay(console, h.desktop(2))
		},
		"a known address behind a VPN that has the LAN's subnet": func(h *house) {
			h.must(h.AddVPN(1), h.AddVPN(2), h.Unplug(2))
			h.on("nft add rule bridge lab cuts udp dport 5353 drop", lab.Switch)
			h.on("ip route add 10.77.0.0/25 dev vpn0", 1)
			h.on("ip addr add 10.77.0.2/32 dev vpn0", 2)
			console := h.console(1)
			console.must("peer 10.77.0.2")
			h.wantPlay(console, h.console(2))
		},
		"a firewall that blocks the room": func(h *house) {
			h.on("nft 'add table t; add chain t in { type filter hook input priority 0; }; add rule t in udp dport 19970 drop'", 2)
			h.desktop(2)
			h.wantListed(h.watch(1), "den", 1)
			console := h.console(1)
			h.await("the error", func() bool {
				if console.status == seated { // on a busy machine it can found a room before it hears of this one
					console.must("join den")
				}
				return console.refusal != ok
			})
			if sentence := console.describeError(); !strings.Contains(sentence, "UDP ports 19970") {
				h.Error(sentence)
			}
		},
		"two on a machine with only loopback": func(h *house) {
			h.must(h.Unplug(1))
			h.wantPlay(h.console(1), h.console(1), h.desktop(1))
			h.wantListed(h.watch(1), "den", 3)
		},
		"two on a machine beside Avahi": func(h *house) {
			h.Avahi(h.T, 1)
			h.wantPlay(h.console(1), h.console(1))
			const askAvahi = `exec 3<>/dev/udp/10.77.0.1/5353
				printf '\0\1\0\0\0\1\0\0\0\0\0\0\5host1\5local\0\0\1\0\1' >&3; timeout 1 dd count=1 status=none <&3 | od -An -v -tu1 -w1 | tail -4 | xargs`
			h.await("Avahi to get a unicast question", repeatedly(h.T,
				func() ([]byte, error) { return h.Command(h.Context(), 2, "bash", "-c", askAvahi).Output() },
				func(reply []byte) bool {
					return string(reply) == "10 77 0 1\n"
				}))
		},
		"another program keeps port 5353 for a while": func(h *house) {
			program := filepath.Join(buildDir, "port_holder")
			h.must(plain.compile(program, "testdata/port_holder.c"))
			holder := startProcess(h.T, h.Command(context.WithoutCancel(h.Context()), 1, program))
			holder.line()
			console := h.console(1)
			h.await("a room", func() bool { return console.status == seated })
			h.wantPlay(console, h.desktop(2), h.console(2))
			h.must(holder.stdin.Close())
			h.await("the port", func() bool { return h.Lab.Run(1, "grep -q FB0000E0:14E9 /proc/net/udp") == nil })
		},
		"awkward names": func(h *house) {
			console, watch := h.console(1), h.watch(2)
			for _, room := range []string{`a.b\.c\065`, "🍕", strings.Repeat("島", 16)} {
				console.must("join %s", room)
				h.wantListed(watch, room, 1)
			}
			for _, room := range []string{"a\x1b[2J", strings.Repeat("島", 16) + "a"} {
				if console.call("join %s", room) == ok {
					h.Errorf("it took the name %q", room)
				}
			}
		},
		"oversized datagrams and absent machines": func(h *house) {
			first, second := h.console(1), h.console(2)
			first.must("peer 10.77.0.200")
			first.must("peer 192.168.9.9")
			first.must("peer 10.77.0.2:9")
			h.wantPlay(first, second)
			const flood = `for to in 10.77.0.1/19970 224.0.0.251/5353; do
				dd if=/dev/zero bs=9000 count=100 status=none >/dev/udp/$to || exit
			done; echo sent`
			h.on("ip route add 224.0.0.251 dev eth0", 2)
			h.await("the flood", repeatedly(h.T,
				func() ([]byte, error) { return h.Command(h.Context(), 2, "bash", "-c", flood).Output() },
				func(output []byte) bool { return string(output) == "sent\n" }))
			h.wantNumbered(second, first)
			h.wantNoLeaves()
		},
		"ghost rooms": func(h *house) {
			watch := h.watch(2)
			for _, end := range []func(*walker){
				func(w *walker) { w.must("close") },
				func(*walker) {}, // a console that is not polled sends as little as one that was killed
			} {
				console := h.console(1)
				h.wantListed(watch, "den", 1)
				end(console)
				h.remove(console)
				h.wantListed(watch, "den", 0)
			}
		},
		"no allocation while interfaces change": func(h *house) {
			program := plain.build(h.T, "allocations", posix, "testdata/allocations.c")[0]
			h.must(h.Unplug(1))
			startProcess(h.T, h.Command(context.WithoutCancel(h.Context()), 1, program))
			h.wantListed(h.watch(1), "den", 1)
			h.must(h.Plug(1))
			h.desktop(2)
			h.wantListed(h.watch(2), "den", 2)
		},
	})
}

func TestWindowsConsolePlaysOnAVPNAndPastADeadOne(t *testing.T) {
	onlyC(t)
	program := windows.build(t, "driver.exe", []string{"src/platform_windows.c"}, "testdata/driver.c", "-lws2_32")[0]
	isleLAN(t)
	h := newHouse(t, 3)
	h.beforeEth0("name=docker0 addr=172.17.0.1/16; " + liveLink)
	h.must(h.AddVPN(1), h.AddVPN(3), h.Unplug(3))
	h.on(deadVPN, 1)
	w := &walker{player: protocol.Player{Actor: protocol.Papa, Name: "WIN"}}
	w.process = startProcess(t, h.Wine(t, 1).Command(context.WithoutCancel(t.Context()), program))
	w.must("open 16")
	w.must("join den")
	h.walkers = append(h.walkers, w)
	h.wantPlay(w, h.desktop(2), h.desktop(3))
	for _, host := range []lab.Host{2, 3} {
		h.wantListed(h.watch(host), "den", 2)
	}
}
