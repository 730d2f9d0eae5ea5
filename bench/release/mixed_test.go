package release_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/isle-lan/isle-lan/bench/lab"
	"github.com/isle-lan/isle-lan/lan"
)

// mixedCase runs a parallel subtest in a new room.
func mixedCase(t *testing.T, old *tree, name string, hosts int, test func(*room)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(newRoom(t, old, hosts))
	})
}

// Each host leaves and comes back as the last in line. The two orders together
// hand over each way between either language of the release and either of today.
func TestMixedRoomHandsOverEachWay(t *testing.T) {
	forEachRelease(t, func(t *testing.T, old *tree) {
		for _, order := range [][]kind{
			{old.inGo(), today.inGo(), old.inC(), today.inC()},
			{old.inGo(), today.inC(), old.inC(), today.inGo()},
		} {
			for _, loss := range []int{0, 20} {
				mixedCase(t, old, fmt.Sprint(order, " loss ", loss), 6, func(r *room) {
					must(r.t, r.lab.SetLoss(loss))
					line := r.gather(append(order, old.join(), today.join())...)[:len(order)]
					r.play(line[0])
					for range order {
						host := line[0]
						r.leave(host)
						for _, m := range r.present() {
							if reason := m.left[host.id]; loss == 0 && m.language != cPeer && reason != "left" {
								r.fail("%v saw %v go with the reason %q", m, host, reason)
							}
						}
						line = append(line[1:], r.add(host.kind))
						r.play(line[0])
					}
				})
			}
		}
	})
}

// The binary is a guest, so it is host only until a game comes.
func TestMixedGuestsHostUntilAGameComes(t *testing.T) {
	forEachRelease(t, func(t *testing.T, old *tree) {
		for _, trees := range [][2]*tree{{old, today}, {today, old}} {
			first, second := trees[0], trees[1]
			mixedCase(t, old, first.name+" first", 4, func(r *room) {
				must(r.t, r.lab.SetLoss(20))
				guest := lan.Config{Guest: true}
				guests := r.gather(first.join(), second.join(), first.inGoWith(guest), second.inGoWith(guest))
				r.play(guests[0])
				r.leave(guests[0])
				r.play(guests[1])
				r.play(r.add(first.inC()))
			})
		}
	})
}

// Each of the four is the older host once, against one of the other release.
// Each group has a follower that is not of its host's release.
func TestMixedRoomsMerge(t *testing.T) {
	forEachRelease(t, func(t *testing.T, old *tree) {
		for _, c := range []struct{ older, younger []kind }{
			{[]kind{old.inGo(), today.inC()}, []kind{today.inGo(), old.inC()}},
			{[]kind{today.inGo(), old.join()}, []kind{old.inC(), today.inC()}},
			{[]kind{old.inC(), today.inGo()}, []kind{today.inC(), old.inGo()}},
			{[]kind{today.inC(), old.inC()}, []kind{old.inGo(), today.join()}},
		} {
			mixedCase(t, old, fmt.Sprint(c.older, c.younger), 4, func(r *room) {
				for _, pair := range [][2]lab.Host{{1, 3}, {1, 4}, {2, 3}, {2, 4}} {
					must(r.t, r.lab.Cut(pair[0], pair[1]))
				}
				older := r.gather(c.older...)
				r.play(older[0])
				r.gather(c.younger...)
				must(r.t, r.lab.Heal())
				must(r.t, r.lab.SetLoss(20))
				r.play(older[0])
			})
		}
	})
}

func TestMixedSlowReaderGetsLargeMessages(t *testing.T) {
	forEachRelease(t, func(t *testing.T, old *tree) {
		mixedCase(t, old, "each way", 2, func(r *room) {
			must(r.t, r.lab.SetLoss(20))
			const bulk, chat lan.Channel = 1, 2
			config := lan.Config{Channels: []lan.Channel{bulk, chat}}
			pair := r.gather(old.inGoWith(config), today.inGoWith(config))
			r.exchangeStates()
			for _, m := range pair {
				m.tell("pause 100ms")
				for _, size := range []int{1 << 20, 100_000} {
					r.send(m, bulk, toOthers, size)
					r.send(m, chat, toOthers, 20)
				}
			}
			r.awaitMessages()
		})
	})
}

func TestMixedRoomRefusesAnotherFingerprint(t *testing.T) {
	forEachRelease(t, func(t *testing.T, old *tree) {
		for _, trees := range [][2]*tree{{old, today}, {today, old}} {
			host, other := trees[0], trees[1]
			mixedCase(t, old, host.name+" hosts", 3, func(r *room) {
				chess := lan.Config{Fingerprint: "chess"}
				r.play(r.gather(host.inGoWith(chess), other.inGoWith(chess))[0])
				if said := r.refusal(other.inGoWith(lan.Config{Fingerprint: "go"})); !strings.Contains(said, "fingerprint") {
					r.fail("the refusal does not name the fingerprint: %s", said)
				}
			})
		}
	})
}
