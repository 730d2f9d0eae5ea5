package nearby

import (
	"context"
	"iter"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/isle-lan/isle-lan/discovery"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

const lookUpPause = 2 * time.Second

var attic, cellar = netip.MustParseAddrPort("127.0.0.2:19970"), netip.MustParseAddrPort("127.0.0.3:19970")

// house is a search of made-up peers, in virtual time.
type house struct {
	*Search
	t       *testing.T
	names   sync.Map // to an address; any other name is never answered
	replies sync.Map // from an address to a lan.Answer or an error; any other is silent
}

func inHouse(t *testing.T, test func(*house)) {
	synctest.Test(t, func(t *testing.T) {
		h := &house{t: t}
		h.Search = &Search{probe: func(ctx context.Context, addr netip.AddrPort) (lan.Answer, error) {
			switch reply, _ := h.replies.Load(addr); reply := reply.(type) {
			case lan.Answer:
				return reply, nil
			case error:
				return lan.Answer{}, reply
			}
			<-ctx.Done()
			return lan.Answer{}, lan.ErrUnreachable
		}}
		t.Cleanup(h.asking.Wait)
		test(h)
	})
}

func (h *house) add(name string) {
	h.addPeer(h.t.Context(), name, func(ctx context.Context, silent func() bool) iter.Seq2[[]netip.AddrPort, error] {
		return func(yield func([]netip.AddrPort, error) bool) {
			for wait := time.Duration(0); pause(ctx, wait); wait = lookUpPause {
				if addr, ok := h.names.Load(name); ok && silent() && !yield([]netip.AddrPort{addr.(netip.AddrPort)}, nil) {
					return
				}
			}
		}
	})
	synctest.Wait()
}

func (h *house) place(name string, addr netip.AddrPort, reply any) {
	h.names.Store(name, addr)
	h.replies.Store(addr, reply)
}

func (h *house) wantAdvice(words string) {
	h.t.Helper()
	if got := strings.Join(h.describePeers(), "\n"); !strings.Contains(got, words) {
		h.t.Errorf("got %q, want %q", got, words)
	}
}

// answerOf is a room of members 1, 2 and so on at those addresses.
func answerOf(from protocol.MemberID, addrs ...netip.AddrPort) lan.Answer {
	answer := lan.Answer{Member: from}
	for i, addr := range addrs {
		m := discovery.Member{ID: protocol.MemberID(i + 1), Room: "den", MaxMembers: 16, Addrs: []netip.AddrPort{addr}}
		answer.Room.Members = append(answer.Room.Members, m)
	}
	return answer
}

func TestASlowLookUpIsNotBlamedOnAFirewall(t *testing.T) {
	inHouse(t, func(h *house) {
		h.add("ann")
		h.wantAdvice(`cannot find peer "ann"`)
	})
}

func TestAPeersNameIsFollowedToANewAddress(t *testing.T) {
	inHouse(t, func(h *house) {
		h.place("ann", attic, answerOf(1, attic))
		h.add("ann")
		h.replies.Delete(attic)
		h.place("ann", cellar, answerOf(1, cellar))
		time.Sleep(2 * lookUpPause)
		if got := h.named(); len(got) != 1 || got[0].Addrs[0] != cellar {
			h.t.Errorf("got %+v", got)
		}
	})
}

func TestAPeerOfAnotherVersionIsForgottenOnceItEnds(t *testing.T) {
	inHouse(t, func(h *house) {
		h.place("ann", attic, lan.ErrVersion)
		h.add("ann")
		h.wantAdvice("version")
		h.replies.Delete(attic)
		time.Sleep(2 * silentPause)
		h.wantAdvice("no answer from peer ann")
	})
}

func TestAPeersRoomLeavesAWatchWithinASecond(t *testing.T) {
	inHouse(t, func(h *house) {
		h.place("ann", attic, answerOf(1, attic))
		h.add("ann")
		h.replies.Delete(attic) // just after an answer, which is the worst time
		time.Sleep(time.Second - watchInterval)
		if got := h.named(); len(got) > 0 {
			h.t.Errorf("got %+v", got)
		}
	})
}

func TestAMemberIsListedWhereItAnswers(t *testing.T) {
	inHouse(t, func(h *house) {
		h.place("ann", attic, answerOf(1, attic, netip.MustParseAddrPort("127.0.0.9:19970")))
		h.place("bob", cellar, answerOf(2, attic, cellar))
		h.add("ann")
		h.add("bob")
		if got := group(h.named(), nil)[0].Members[1].Address; got != cellar.String() {
			h.t.Errorf("got %s", got)
		}
	})
}
