//go:build linux

package main

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/lab"
	"github.com/isle-lan/isle-lan/protocol"
)

func TestAMemberWithANewAddressLosesAndRepeatsNothing(t *testing.T) {
	homes := newStreet(t)
	defer homes.Wait()
	for name, c := range map[string]struct {
		moving []lab.Host
		prefix string // of the new address, before the host's number
		peers  []string
	}{
		"the host":          {[]lab.Host{1}, "10.77.0.10", nil},
		"without discovery": {[]lab.Host{2}, "10.77.0.10", []string{"10.77.0.1"}},
		"both at once":      {[]lab.Host{1, 2}, "10.77.0.10", nil},
		"another subnet":    {[]lab.Host{1, 2}, "192.168.5.", nil},
	} {
		homes.run(name, 2, func(h home) {
			h.onHosts(ipv4Only, 1, 2)
			talkers := map[lab.Host]*talker{1: h.talker(1, c.peers...), 2: h.talker(2, c.peers...)}
			h.wantTalk(talkers[1], talkers[2])
			h.onHosts("ip -4 addr flush dev eth0", c.moving...)
			h.onHosts("ip addr add "+c.prefix+"#/24 dev eth0", c.moving...)
			h.timed("resuming", func() {
				// Reports can lag, so talk alone may be from before the move.
				for _, host := range c.moving {
					other, want := talkers[3-host], fmt.Sprintf("%s%d:%d", c.prefix, host, protocol.FirstPort)
					other.Await("a link to "+want, func() bool { return other.report().Links[talkers[host].id].Addr.String() == want })
				}
				h.wantTalk(talkers[1], talkers[2])
			})
		})
	}
}

func TestIsolatedMembersTalkThroughAThirdUntilHealed(t *testing.T) {
	homes := newStreet(t)
	defer homes.Wait()
	// Members start in the order of their machines, so the first is the room's host.
	for _, c := range []struct {
		from, to        lab.Host
		oneWay, atStart bool
	}{
		{1, 2, false, false}, {2, 3, false, false}, {1, 2, true, false}, {2, 1, true, false}, {2, 3, true, false},
		{1, 2, false, true}, {1, 3, false, true}, {2, 3, false, true}, {1, 3, true, true}, {3, 1, true, true},
	} {
		homes.run(fmt.Sprintf("%+v", c), 3, func(h home) {
			cut := h.Cut
			if c.oneWay {
				cut = h.CutOneWay
			}
			if c.atStart {
				h.must(cut(c.from, c.to))
			}
			talkers := map[lab.Host]*talker{1: h.talker(1), 2: h.talker(2), 3: h.talker(3)}
			from, to, third := talkers[c.from], talkers[c.to], talkers[6-c.from-c.to]
			h.wantTalk(from, to, third)
			if !c.atStart {
				h.must(cut(c.from, c.to))
			}
			h.timed("the detour", func() { from.awaitVia(to, third.id) })
			h.wantTalk(from, to, third)
			h.must(h.Heal())
			h.timed("the return", func() { from.awaitVia(to, 0); to.awaitVia(from, 0) })
			h.wantTalk(from, to, third)
		})
	}
}

func TestAnUnreachableHostIsCountedAndGoneAround(t *testing.T) {
	h := newHome(t, 3)
	h.onHosts(ipv4Only, 1)
	first, second, third := h.talker(1), h.talker(2), h.talker(3)
	h.wantTalk(first, second, third)
	start := time.Now()
	h.onHosts("ip route add unreachable 10.77.0.2", 1)
	first.awaitVia(second, third.id)
	h.wantTalk(first, second, third)
	// A loop that spun would fail a hundred times as often. A busy machine only lowers the rate.
	const mostPerSecond = 1000
	if count, took := first.report().SocketErrors, time.Since(start); count == 0 || float64(count) > mostPerSecond*took.Seconds() {
		t.Errorf("%d socket errors in %v", count, took)
	}
}

func TestAFrozenMemberReturnsUnderTheNewHostWithNoBacklog(t *testing.T) {
	homes := newStreet(t)
	defer homes.Wait()
	for name, wasHost := range map[string]bool{"the host": true, "another": false} {
		homes.run(name, 3, func(h home) {
			start := time.Now()
			members := meetInDen(h.T, h.Lab, 3)
			h.wantPlay(members...)
			var frozen denMember
			for _, m := range members {
				if (m.host() == m.id) == wasHost {
					frozen = m
				}
			}
			var others []denMember
			frozen.Signal(syscall.SIGSTOP)
			stopped := time.Now()
			for _, m := range members {
				if m != frozen {
					m.wantLeave(h.T, frozen.id, "timeout")
					others = append(others, m)
				}
			}
			others[0].Await("a host that is awake", func() bool { return others[0].host() != frozen.id })
			h.wantPlay(others...)
			host, asleep := others[0].host(), time.Since(stopped)

			frozen.Signal(syscall.SIGCONT)
			h.timed("returning", func() { h.wantPlay(others[0], others[1], frozen) })
			if got := frozen.host(); got != host {
				h.Errorf("the host is %d after the waking, and was %d", got, host)
			}
			const slack = 10
			states := others[0].Events("state", frozen.id)
			if sent, most := states[len(states)-1].Seq, uint32((time.Since(start)-asleep)/protocol.StateInterval)+slack; sent > most {
				h.Errorf("it sent %d states, and was awake for at most %d", sent, most)
			}
		})
	}
}
