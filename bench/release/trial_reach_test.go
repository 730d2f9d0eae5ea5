package release_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/lan"
)

func TestTrialBothEndsOfAChainPlayThroughTheHost(t *testing.T) {
	trialOfEachPeer(t, 5, func(r *room, tried kind) {
		r.chain(4, 2, 1, 3, 5)
		r.play(r.gather(slices.Repeat([]kind{tried}, 5)...)[0])
	})
}

func TestTrialANewcomerBeyondOneDetourIsRefused(t *testing.T) {
	trialOfEachPeer(t, 4, func(r *room, tried kind) {
		r.chain(1, 2, 3, 4)
		line := r.gather(tried, tried, tried)
		if said := r.refusal(tried); !strings.Contains(said, "cannot be reached from here") {
			r.fail("the newcomer says: %s", said)
		}
		r.play(line[0])
	})
}

// The last of the chain founds its room while it hears nobody.
func TestTrialTheTerminalsTellOfTwoHostsThatCannotMeet(t *testing.T) {
	t.Parallel()
	for name, terminal := range map[string]func(*tree) kind{"serve": (*tree).game, "join": (*tree).join} {
		t.Run(name, func(t *testing.T) {
			trial(t, 4, func(r *room, tried *tree) {
				r.chain(1, 2, 3, 4)
				line := r.gather(tried.inGo(), tried.inGo(), tried.inGo())
				must(r.t, r.lab.Unplug(4))
				far := r.add(terminal(tried))
				must(r.t, r.lab.Plug(4))
				r.await("the far end to be warned", func() bool { return far.warnings().has("cannot be reached from here") })
				r.await("its neighbour to know", func() bool { return len(line[2].reported("split")) > 0 && line[2].warnings().has("split") })
				r.awaitHost(line[0], line...)
				r.exchangeStatesAmong(line...)
			})
		})
	}
}

// raceOfFingerprints starts two members together, and returns the one that is refused.
func (r *room) raceOfFingerprints(a, b *tree) (refused *member) {
	r.t.Helper()
	racers := []*member{
		startMember(r.t, r.lab, 1, a.inGoWith(lan.Config{Fingerprint: "chess"})),
		startMember(r.t, r.lab, 2, b.inGoWith(lan.Config{Fingerprint: "draughts"})),
	}
	admitted := func(m *member) bool { return m.stdout.has("ready") }
	r.await("both to be admitted or refused", func() bool {
		return all(racers, func(m *member) bool { return m.ended() || admitted(m) })
	})
	if admitted(racers[0]) == admitted(racers[1]) {
		r.fail("both had the same fate: %v%v%v%v", &racers[0].stdout, &racers[0].stderr, &racers[1].stdout, &racers[1].stderr)
	}
	for _, m := range racers {
		close(m.script)
		r.await(fmt.Sprint(m, " to end"), m.ended)
		if !admitted(m) {
			refused = m
		}
	}
	return refused
}

func TestTrialOneOfTwoFingerprintsThatStartTogetherIsRefused(t *testing.T) {
	trial(t, 2, func(r *room, tried *tree) {
		for range 4 {
			if said := &r.raceOfFingerprints(tried, tried).stderr; !said.has(`"chess"`) || !said.has(`"draughts"`) {
				r.fail("the refusal does not name both: %v", said)
			}
		}
	})
}

// The switch gets the probes here, since the absent machines' addresses stay resolved.
func TestTrialPeersThatAreSwitchedOffShareABudget(t *testing.T) {
	trial(t, 2, func(r *room, tried *tree) {
		const firstAbsent, absent = 100, 12
		var config lan.Config
		for n := range absent {
			config.Peers = append(config.Peers, fmt.Sprint("10.77.0.", firstAbsent+n))
			must(r.t, r.lab.Run(2, fmt.Sprintf("ip neigh add %s lladdr 02:00:00:00:00:01 dev eth0", config.Peers[n])))
		}
		asker := tried.inGoWith(config)
		asker.ownConn = true
		host := r.add(tried.inGo())
		tap := r.tap(2, "src host 10.77.0.2 and ether dst 02:00:00:00:00:01")
		start := time.Now()
		r.add(asker)
		r.play(host)
		const atOnce, perSecond = 80, 10
		r.await("probes beyond the first burst", func() bool { return len(tap.datagrams()) > atOnce+perSecond })
		if got, took := len(tap.datagrams()), time.Since(start); float64(got) > atOnce+perSecond*took.Seconds() {
			r.fail("%d probes in %v", got, took)
		}
	})
}
