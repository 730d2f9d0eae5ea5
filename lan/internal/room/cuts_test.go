package room

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan/internal/mesh"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// Scenarios in which not everyone hears everyone, or can play with everyone.

// chain leaves each node only its neighbours.
func (w *world) chain(nodes ...*node) {
	for i, n := range nodes {
		for _, far := range nodes[min(i+2, len(nodes)):] {
			w.cut(n, far)
		}
	}
}

func TestEveryoneWithinOneDetourOfTheHostPlaysTogether(t *testing.T) {
	eachSeed(t, func(w *world) {
		nodes := w.gather(5)
		host, left, right := nodes[0], nodes[3], nodes[4]
		w.chain(left, nodes[1], host, nodes[2], right)
		left.must(left.send(right.id, 50_000))
		w.run(20 * time.Second)
		right.must(right.send(toAll, 50_000))
		w.run(time.Second)
		w.expectOrder(nodes...)
		if w.expectNobodyLeft(); left.member(right).Via != host.id {
			w.fail("the ends of the chain are linked through %d", left.member(right).Via)
		}
	})
}

func TestANewcomerAtTheEndOfAChainMeetsTheOtherEnd(t *testing.T) {
	eachSeed(t, func(w *world) {
		nodes := w.gather(3)
		late := w.start()
		w.chain(nodes[1], nodes[0], nodes[2], late)
		w.run(5 * time.Second)
		w.expectOrder(append(nodes, late)...)
	})
}

func TestANewcomerThatCannotReachTheHostIsTold(t *testing.T) {
	eachSeed(t, func(w *world) {
		nodes := w.gather(3)
		late := w.start()
		w.chain(append(nodes, late)...)
		w.run(10 * time.Second)
		w.expectOrder(nodes...)
		if err := late.room.Cause(); !errors.Is(err, mesh.ErrUnreachable) || !strings.Contains(err.Error(), "host") || late.ready {
			w.fail("the newcomer got %v", err)
		}
	})
}

func TestTwoRoomsInAChainFollowTheSeniorHost(t *testing.T) {
	eachSeed(t, func(w *world) {
		old := w.gather(2)
		old[0].side, old[1].side = 1, 1
		w.run(2 * time.Second)
		young := w.gather(2)
		a, b, c, d := old[0], old[1], young[1], young[0]
		w.heal()
		w.chain(a, b, c, d)
		w.run(time.Minute)
		if order := w.checkSettled([]*node{a, b, c}); order[0] != a.id || len(d.present()) > 0 {
			w.fail("the members are %v, and the far end has %v", order, d.present())
		}
		for _, n := range []*node{c, d} {
			if !errors.Is(n.room.Split(), mesh.ErrUnreachable) || len(n.warnings) != 1 || strings.Contains(n.warnings[0].Error(), "invalid") {
				w.fail("%d says %v, and has warned of %v", n.id, n.room.Split(), n.warnings)
			}
		}
		w.heal()
		w.run(3 * time.Second)
		w.expectOrder(a, b, c, d)
		if c.room.Split() != nil || d.room.Split() != nil {
			w.fail("the split is still shown")
		}
	})
}

func TestAChainThatStartsAtOnceNeverHasTwoHostsInSilence(t *testing.T) {
	for seed := range uint64(60) {
		w := newWorld(t, seed)
		for range 4 {
			w.start()
			w.chain(w.nodes...)
			w.run(w.between(0, 5*time.Millisecond))
		}
		w.run(20 * time.Second)
		w.checkToldOfSplit()
		if !slices.ContainsFunc(w.nodes, func(n *node) bool { return len(n.present()) >= 2 }) {
			w.fail("no room has all that are within one detour of its host")
		}
	}
}

func TestDetoursCauseNoTimeOutsUnderHeavyLoss(t *testing.T) {
	timeOutsPerLink := func(members int, seeds uint64) float64 {
		timeOuts := 0
		for seed := range seeds {
			w := newWorld(t, seed)
			nodes := w.gather(members)
			w.impair(netsim.Impairment{Delay: time.Millisecond, Loss: 0.7})
			for range 60 * 15 {
				for _, n := range nodes {
					n.sendState()
				}
				w.run(protocol.StateInterval)
			}
			for _, n := range nodes {
				for _, v := range n.views {
					timeOuts += len(v.reasons)
				}
			}
		}
		return float64(timeOuts) / float64(members*(members-1)) / float64(seeds)
	}
	// A pair has nobody to make a detour through.
	pair, four := timeOutsPerLink(2, 24), timeOutsPerLink(4, 4)
	if t.Logf("time-outs of one link in a minute: %.3f in a pair, %.3f among four", pair, four); four > pair {
		t.Fail()
	}
}

func playing(game string, fingerprint wire.Fingerprint) func(*Config) {
	return func(c *Config) { c.Game = wire.Game{Fingerprint: fingerprint, Text: game} }
}

func TestOfTwoGamesThatStartTogetherOneIsRefused(t *testing.T) {
	for seed := range uint64(100) {
		w := newWorld(t, seed)
		w.impair(netsim.Impairment{Delay: time.Millisecond, Loss: float64(seed%2) / 10})
		pong := w.start(playing("pong", 0xAA))
		w.run(w.between(0, 5*time.Millisecond))
		chess := w.start(playing("chess\x1b", 0xBB))
		w.after(50*time.Millisecond, pong.browse) // in case the first advertisements are lost
		w.run(2 * time.Second)
		refused := slices.DeleteFunc([]*node{pong, chess}, (*node).running)
		if len(refused) != 1 || refused[0].ready {
			w.fail("%d were refused", len(refused))
		}
		err := refused[0].room.Cause()
		if text := err.Error(); !errors.Is(err, mesh.ErrFingerprint) || !strings.Contains(text, `"pong"`) || !strings.Contains(text, `"chess\x1b"`) {
			w.fail("the refusal is: %v", err)
		}
	}
}

func TestOfSeveralThatStartTogetherAllWithOneFingerprintGetIn(t *testing.T) {
	for seed := range uint64(40) {
		w := newWorld(t, seed)
		for i := range 6 {
			w.start(playing("", wire.Fingerprint(i%2)))
		}
		w.run(3 * time.Second)
		if in := w.running(); len(w.checkSettled(in)) != 3 {
			w.fail("%d are in", len(in))
		}
	}
}
