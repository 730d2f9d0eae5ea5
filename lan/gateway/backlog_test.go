package gateway_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/lan/gateway"
	model "github.com/isle-lan/isle-lan/lan/internal/gamemodel"
	"github.com/isle-lan/isle-lan/protocol"
)

// fillLinks sends 2.5 MiB to all, which is more than a link takes at once.
func (c *client) fillLinks() (sent []model.Message) {
	for i := range 40 {
		sent = append(sent, bulk(model.ToOthers, i).From(c.id))
	}
	c.send(sent...)
	return sent
}

func TestStoppedMemberDelaysOnlyItsOwnMessagesAndThenGetsThemInOrder(t *testing.T) {
	for name, target := range map[string]func(*client) protocol.MemberID{
		"by its id": func(c *client) protocol.MemberID { return c.id },
		"as host":   func(*client) protocol.MemberID { return model.ToHost },
	} {
		t.Run(name, func(t *testing.T) {
			inHome(t, func(t *testing.T, h *home) {
				site := h.gateway(0)
				stopped, sender, other := site.game(), h.gateway(1).game(), h.gateway(2).game()
				site.dead.Store(true)
				want := sender.fillLinks()
				for range want {
					other.next(model.Emote)
				}
				start := time.Now()
				private := model.New(model.Emote, target(stopped), 1).From(sender.id)
				toAll, toOther := model.New(model.Emote, model.ToEveryone, 2).From(sender.id), model.New(model.Emote, other.id, 3).From(sender.id)
				sender.send(private, model.NewState(ann, 1), toAll, toOther, private)
				other.next(model.State)
				equal(t, "to all", string(other.next(model.Emote)), string(toAll))
				equal(t, "to another", string(other.next(model.Emote)), string(toOther))
				equal(t, "to itself", string(sender.next(model.Emote)), string(toAll))
				if took := time.Since(start); took > 10*time.Millisecond {
					t.Errorf("the others waited %v", took)
				}

				time.Sleep(2 * time.Second)
				site.dead.Store(false)
				time.Sleep(2 * time.Second)
				got := slices.DeleteFunc(stopped.drain(), func(m model.Message) bool { return m.Type() == model.State })
				equal(t, "whole and in order", slices.EqualFunc(got, append(want, private, toAll, private), slices.Equal), true)
			})
		})
	}
}

func TestSenderKeepsItsSeatAndItsStatesUntilAStoppedMemberTimesOut(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		site, stoppedSite := h.gateway(0), h.gateway(2)
		sender, other, stopped := site.game(), h.gateway(1).game(), stoppedSite.game()
		stoppedSite.dead.Store(true)
		for range sender.fillLinks() {
			other.next(model.Emote)
		}
		leaves := 0
		for x := range 120 {
			start := time.Now()
			sender.send(bulk(stopped.id, x), model.NewState(ann, float32(x)))
			m := <-other.inbox
			if m.Type() == model.Leave && m.Sender() == stopped.id {
				leaves, m = leaves+1, <-other.inbox
			}
			if m.Type() != model.State || time.Since(start) > 10*time.Millisecond {
				t.Fatalf("state %d: got % .20x after %v", x, m, time.Since(start))
			}
			time.Sleep(protocol.StateInterval)
		}
		equal(t, "leaves", leaves, 1)
		equal(t, "lost seats", len(site.reported(gateway.Alone)), 0)
	})
}

func TestFloodToAllCostsAStoppedMemberItsLinkAndNobodyElseAnything(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		site := h.gateway(2)
		sender, other, stopped := h.gateway(0).game(), h.gateway(1).game(), site.game()
		site.dead.Store(true)
		start := time.Now()
		const floods = 8 // 20 MiB
		for range floods {
			sender.fillLinks()
		}
		equal(t, "leaver", sender.next(model.Leave).Sender(), stopped.id)
		for emotes := 0; emotes < floods*40; {
			if (<-other.inbox).Type() == model.Emote {
				emotes++
			}
		}
		equal(t, "before the time-out", time.Since(start) < protocol.Timeout/2, true)
	})
}

func TestBurstBeyondEveryQueueWaitsAndLosesNothing(t *testing.T) {
	inHome(t, func(_ *testing.T, h *home) {
		a, b := h.gateway(0).game(), h.gateway(1).game()
		var want []model.Message
		for i := range 320 { // 20 MiB
			want = append(want, bulk(model.ToOthers, i).From(a.id))
		}
		a.send(want...)
		a.hangUp()
		b.expect(append(want, leaveOf(a.id), hostIs(b.id))...)
	})
}

func TestLinkThatStaysBusyBreaksInTheOpen(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		s := h.gateway(1)
		a, b := h.gateway(0).game(), s.game()
		h.network.Set(netsim.Impairment{Bandwidth: 400_000, Queue: time.Second})
		huge := model.New(model.Emote, model.ToOthers, make([]byte, protocol.MaxMessageBytes-14)...)
		b.send(slices.Repeat([]model.Message{huge}, 18)...)
		b.expect()
		b.send(huge) // the link has three, and this one overfills the gateway
		b.ping()
		a.next(model.Leave)
		h.network.Set(netsim.Impairment{})
		b.next(model.Leave)
		equal(t, "own host", b.next(model.HostAssign).Assigned(), b.id)
		b.next(model.AssignID)
		b.expect(hostIs(a.id))
		equal(t, "pongs", b.pongs.Load(), 1)
		equal(t, "is ErrBusy", errors.Is(s.reported(gateway.Alone)[0].Err, lan.ErrBusy), true)
	})
}

func TestMessagesStillHeldWhenAGameEndsAreReported(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		site, stoppedSite := h.gateway(0), h.gateway(1)
		sender := site.game()
		stoppedSite.game()
		stoppedSite.dead.Store(true)
		sender.fillLinks()
		sender.hangUp()
		time.Sleep(2100 * time.Millisecond)
		equal(t, "disconnected", len(site.reported(gateway.Disconnected)), 1)
		if drops := site.reported(gateway.Dropped); len(drops) != 1 || !errors.Is(drops[0].Err, lan.ErrBusy) {
			t.Errorf("reported %v, want one ErrBusy", drops)
		}
	})
}

func TestStatePassesTheMessagesThatASlowGameHasYetToRead(t *testing.T) {
	inHome(t, func(_ *testing.T, h *home) {
		a, walker, slow := h.gateway(0).game(), h.gateway(1).game(), h.gateway(2).gameAt("/room/den", 0)
		want := a.fillLinks()
		time.Sleep(time.Second)
		walker.send(model.NewState(ann, 1))
		time.Sleep(time.Second)
		// The client holds one message, and the socket another.
		slow.expect(slices.Insert(want, 2, numbered(model.NewState(ann, 1).From(walker.id), 1))...)
	})
}

func TestStatesDoNotStarveASlowGamesMessages(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		walker, slow := h.gateway(0).game(), h.gateway(1).gameAt("/room/den", 0)
		stall(walker, slow)
		const sent = 5
		walker.send(slices.Repeat([]model.Message{model.New(model.Emote, model.ToOthers)}, sent)...)
		emotes := 0
		for x := range 2 + 2*sent {
			walker.send(model.NewState(ann, float32(x)))
			time.Sleep(protocol.StateInterval)
			if (<-slow.inbox).Type() == model.Emote {
				emotes++
			}
		}
		equal(t, "emotes", emotes, 2+sent)
	})
}

func TestStateOfAMemberThatIsBackStaysBehindItsLeave(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		slow, walker := h.gateway(0).gameAt("/room/den", 0), h.gateway(1).game()
		filler := append(stall(walker, slow), stall(walker, slow)...)
		walker.send(model.NewState(ann, 1))
		time.Sleep(time.Second)
		h.cut(0, 1)
		walker.next(model.Leave)
		time.Sleep(time.Second)
		h.network.Heal()
		time.Sleep(5 * time.Second)
		walker.send(model.NewState(ann, 2))
		time.Sleep(time.Second)
		got := slices.DeleteFunc(slow.drain(), func(m model.Message) bool { return m.Type() == model.HostAssign })
		want := slices.Insert(filler, 2, numbered(model.NewState(ann, 1).From(walker.id), 1))
		want = append(want, leaveOf(walker.id), numbered(model.NewState(ann, 2).From(walker.id), 2))
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("got\n% .20x, want\n% .20x", got, want)
		}
	})
}

func TestGameThatTricklesOrPausesHoldsUpOnlyTheMessagesAddressedToIt(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		s := h.gateway(1)
		a, slow, other := h.gateway(0).game(), s.gameAt("/room/den", 0), h.gateway(2).game()
		var want []model.Message
		for i := range 192 { // 12 MiB
			want = append(want, bulk(slow.id, i).From(a.id))
		}
		a.send(want...)
		const trickled = 20
		for _, m := range want[:trickled] {
			time.Sleep(time.Second)
			equal(t, "trickled", string(slow.next(model.Emote)), string(m))
		}
		time.Sleep(time.Minute)
		toAll := a.fillLinks()
		other.expect(toAll...)
		slow.expect(append(want[trickled:], toAll...)...)
		equal(t, "lost seats", len(s.reported(gateway.Alone)), 0)
	})
}

func TestGameThatPausesKeepsItsSeatUntilItWouldHoldUpMessagesToAll(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		s := h.gateway(1)
		a, slow := h.gateway(0).game(), s.gameAt("/room/den", 0)
		for range 6 { // 15 MiB
			a.fillLinks()
		}
		time.Sleep(time.Minute)
		a.expect()
		a.fillLinks()
		time.Sleep(6 * time.Second)
		a.expect(leaveOf(slow.id))
		equal(t, "is ErrOverflow", errors.Is(s.reported(gateway.Alone)[0].Err, lan.ErrOverflow), true)
	})
}

func TestHostThatIsTooFarBehindToSeeRequestsHandsOver(t *testing.T) {
	inHome(t, func(_ *testing.T, h *home) {
		stuck, a := h.gateway(0).gameAt("/room/den", 0), h.gateway(1).game()
		for i := range 80 { // 5 MiB
			a.send(bulk(stuck.id, i))
		}
		time.Sleep(8 * time.Second)
		a.expect()
		time.Sleep(3 * time.Second)
		a.expect(leaveOf(stuck.id), hostIs(a.id))
	})
}

func TestGameThatPausesWithAFullInboxKeepsItsSeat(t *testing.T) {
	inHome(t, func(_ *testing.T, h *home) {
		a, slow := h.gateway(0).game(), h.gateway(1).gameAt("/room/den", 0)
		var want []model.Message
		for range 7 { // 17.5 MiB
			want = append(want, a.fillLinks()...)
		}
		time.Sleep(4 * time.Second)
		slow.expect(want...)
		time.Sleep(time.Minute)
		a.expect()
	})
}
