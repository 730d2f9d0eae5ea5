package release_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/isle-lan/isle-lan/lan"
)

// forEachLanedPeer runs the cases of each release against each of today's lanedPeers.
func forEachLanedPeer(t *testing.T, test func(t *testing.T, old *tree, peer kind)) {
	forEachRelease(t, func(t *testing.T, old *tree) {
		for _, peer := range lanedPeers {
			test(t, old, peer(today))
		}
	})
}

// The last member is of today, and shows that the taps would see what the released ones must not be sent.
func TestMixedReleasedMembersAreSentNothingNew(t *testing.T) {
	forEachLanedPeer(t, func(t *testing.T, old *tree, peer kind) {
		peer.config.Independent = []lan.Channel{gameChannel}
		mixedCase(t, old, peer.String(), 4, func(r *room) {
			goTap, cTap, newTap := r.tapInput(2), r.tapInput(3), r.tapInput(4)
			line := r.gather(peer, old.inGo(), old.inC(), today.inGo())
			host, others := line[0], line[1:]
			r.play(host)
			const aQuarterOfTheCredit = 70
			for _, m := range others {
				r.sendBulk(m, gameChannel, host.id, aQuarterOfTheCredit, consoleMessage)
			}
			r.awaitMessages()

			// Its LEAVE is never confirmed, so it has to give the links up.
			for _, m := range others {
				must(r.t, r.lab.CutOneWay(m.machine, host.machine))
			}
			r.sendBulk(host, gameChannel, toOthers, 1, consoleMessage)
			r.leave(host)
			r.awaitHost(others[0], others...)

			r.awaitFeatures(newTap, laneFrame, finalClose)
			if grants := peer.language != cPeer; grants {
				r.awaitFeatures(newTap, credit)
			}
			r.wantNothingNew(goTap, others[0], plainClose)
			r.wantNothingNew(cTap, others[1], plainClose)
		})
	})
}

// A released member grants no credit and obeys none, so neither side may wait for it.
func TestMixedStreamsOutrunTheFirstCredit(t *testing.T) {
	forEachLanedPeer(t, func(t *testing.T, old *tree, peer kind) {
		for _, other := range []kind{old.inGo(), old.inC()} {
			mixedCase(t, old, fmt.Sprint(peer, " ", other), 2, func(r *room) {
				pair := r.gather(peer, other)
				r.exchangeStates()
				for _, m := range pair {
					r.sendBulk(m, gameChannel, toOthers, 5*mebibyte/2/consoleMessage, consoleMessage)
				}
				r.awaitMessages()
			})
		}
	})
}

func TestMixedIndependentChannelKeepsItsOrderTowardsARelease(t *testing.T) {
	forEachRelease(t, func(t *testing.T, old *tree) {
		mixedCase(t, old, "20 % loss", 3, func(r *room) {
			must(r.t, r.lab.SetLoss(20))
			line := r.gather(today.inGoWith(independentBulk), old.inGoWith(twoChannels), today.inGoWith(twoChannels))
			r.exchangeStates()
			for range 3 {
				r.sendBulk(line[0], bulkChannel, toOthers, 2, 100_000)
				r.send(line[0], chatChannel, toOthers, 32)
			}
			r.awaitMessages()
		})
	})
}

// The chain is end, relay, host, relay, end. A released relay meets only those within one detour of it.
func TestMixedReleasedRelaysCarryAFarDetour(t *testing.T) {
	forEachLanedPeer(t, func(t *testing.T, old *tree, peer kind) {
		mixedCase(t, old, peer.String(), 5, func(r *room) {
			r.chain(4, 2, 1, 3, 5)
			goTap, cTap, endTap := r.tapInput(2), r.tapInput(3), r.tapInput(5)
			line := r.gather(peer, old.inGo(), old.inC(), peer, peer)
			left, right := line[3], line[4]
			r.exchangeStatesAmong(line[0], left, right)
			r.exchangeStatesAmong(line[:3]...)
			r.send(left, gameChannel, right.id, consoleMessage)
			r.send(right, gameChannel, left.id, consoleMessage)
			r.awaitMessages()

			r.awaitFeatures(endTap, wrappedTwice)
			r.wantNothingNew(goTap, line[1], wrappedOnce)
			r.wantNothingNew(cTap, line[2], wrappedOnce)
		})
	})
}

func TestMixedReleasedHostIsAskedForNoFarDetour(t *testing.T) {
	forEachLanedPeer(t, func(t *testing.T, old *tree, peer kind) {
		for _, host := range []kind{old.inGo(), old.inC()} {
			mixedCase(t, old, fmt.Sprint(peer, " ", host), 4, func(r *room) {
				r.chain(3, 1, 2, 4)
				hostTap := r.tapInput(1)
				line := r.gather(host, peer, peer, peer)
				r.exchangeStatesAmong(line[0], line[1], line[2])
				r.exchangeStatesAmong(line[0], line[1], line[3])
				r.wantNothingNew(hostTap, line[0], wrappedOnce)
			})
		}
	})
}

func TestMixedFingerprintsThatStartTogetherMakeOneRoom(t *testing.T) {
	forEachRelease(t, func(t *testing.T, old *tree) {
		mixedCase(t, old, "Go", 2, func(r *room) {
			for _, trees := range [][2]*tree{{old, today}, {today, old}, {old, today}, {today, old}} {
				if refused := r.raceOfFingerprints(trees[0], trees[1]); !refused.stderr.has("fingerprint") {
					r.fail("%v says: %v", refused, &refused.stderr)
				}
			}
		})
		// Today's refusal is longer than a release's, and the C peer has no fingerprint.
		mixedCase(t, old, "C", 2, func(r *room) {
			r.add(today.inGoWith(lan.Config{Fingerprint: "chess"}))
			if said := r.refusal(old.inC()); !strings.Contains(said, "another game") {
				r.fail("the C peer says: %s", said)
			}
		})
	})
}
