package gateway_test

import (
	"errors"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/lan/gateway"
	model "github.com/isle-lan/isle-lan/lan/internal/gamemodel"
	"github.com/isle-lan/isle-lan/protocol"
)

// stall leaves a game that has no inbox with a message stuck in its socket.
func stall(sender, stalled *client) (filler []model.Message) {
	for range 2 {
		filler = append(filler, model.New(model.Emote, stalled.id).From(sender.id))
	}
	sender.send(filler...)
	time.Sleep(time.Second)
	return filler
}

func bulk(target protocol.MemberID, number int) model.Message {
	return model.New(model.Emote, target, slices.Repeat([]byte{byte(number)}, 64<<10)...)
}

func TestSlowGameGetsTheNewestStateInTheFirstOnesPlace(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		a, b, slow := h.gateway(0).game(), h.gateway(1).game(), h.gateway(2).gameAt("/room/den", 0)
		filler := stall(a, slow)
		emote := model.New(model.Emote, model.ToOthers, 1)
		b.send(model.NewState(ann, 1), emote)
		for x := float32(2); x <= 300; x++ {
			b.send(model.NewState(ann, x))
			time.Sleep(protocol.StateInterval)
		}
		b.hangUp()
		slow.ping()
		time.Sleep(time.Minute)
		slow.expect(append(filler, numbered(model.NewState(ann, 300).From(b.id), 300), emote.From(b.id), leaveOf(b.id))...)
		equal(t, "pongs", slow.pongs.Load(), 1)
	})
}

func TestGameThatNeverReadsLosesItsSeatAndReturnsOnItsSocket(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		const sent = 384 // 24 MiB
		s := h.gateway(1)
		a, slow := h.gateway(0).game(), s.gameAt("/room/den", 0)
		for i := range sent {
			a.send(bulk(model.ToOthers, i))
			time.Sleep(20 * time.Millisecond)
		}
		time.Sleep(5 * time.Second)
		a.expect(leaveOf(slow.id))

		got := slow.drain()
		kept := slices.IndexFunc(got, func(m model.Message) bool { return m.Type() != model.Emote })
		if kept < 256 || kept > 324 || len(got) != kept+4 {
			t.Fatalf("%d of %d messages were kept, and %d came in all; want 16 to 20 MiB and then four", kept, sent, len(got))
		}
		for i, m := range got[:kept] {
			equal(t, "in order", slices.Equal(m, bulk(model.ToOthers, i).From(a.id)), true)
		}
		rest := got[kept:]
		equal(t, "leave", string(rest[0]), string(leaveOf(a.id)))
		equal(t, "own host", string(rest[1]), string(hostIs(slow.id)))
		equal(t, "new id", rest[2].Assigned(), s.reported(gateway.Entered)[1].Game)
		equal(t, "host again", string(rest[3]), string(hostIs(a.id)))
		equal(t, "is ErrOverflow", errors.Is(s.reported(gateway.Alone)[0].Err, lan.ErrOverflow), true)
	})
}

func TestGameWithoutASeatAfterAMergePlaysAloneUntilOneIsFree(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		h.cut(2, 0)
		h.cut(2, 1)
		a, b := h.gatewayWith(0, gateway.Config{LAN: lan.Config{MaxMembers: 2}}).game(), h.gateway(1).game()
		time.Sleep(5 * time.Second)
		s := h.gateway(2)
		c := s.game()
		c.send(model.NewState(ann, 1))
		h.network.Heal()
		time.Sleep(20 * time.Second)
		c.expect()
		equal(t, "is ErrRoomFull", errors.Is(s.reported(gateway.Alone)[0].Err, lan.ErrRoomFull), true)

		toAll, toHost := model.New(model.Emote, model.ToEveryone), model.New(model.EventRequest, model.ToHost)
		c.ping()
		c.send(toAll, toHost, model.New(model.Emote, model.ToOthers), model.NewState(ann, 2))
		c.expect(toAll.From(c.id), toHost.From(c.id))
		equal(t, "pongs", c.pongs.Load(), 1)

		b.hangUp()
		freed := time.Now()
		id := c.next(model.AssignID).Assigned()
		equal(t, "back within one retry", time.Since(freed) < 5500*time.Millisecond, true)
		c.expect(hostIs(a.id))
		c.send(model.NewState(ann, 3))
		a.expect(leaveOf(b.id), numbered(model.NewState(ann, 3).From(id), 1))
	})
}

func TestHostThatIsNoGameIsReported(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		h.member(0, lan.Config{})
		s := h.gateway(1)
		game := s.game()
		game.send(model.New(model.SnapshotRequest, model.ToHost))
		game.expect()
		equal(t, "is ErrChannel", errors.Is(s.reported(gateway.Dropped)[0].Err, lan.ErrChannel), true)
	})
}

func TestHostOnAnotherDeviceThatVanishesIsReplaced(t *testing.T) {
	inHome(t, func(_ *testing.T, h *home) {
		s := h.gateway(0)
		s.remote = &net.TCPAddr{IP: net.IPv4(10, 0, 0, 99)}
		phone, other := s.gameAt("/room/den", 0), s.game()
		time.Sleep(time.Minute)
		other.expect()
		stall(other, phone)
		time.Sleep(15 * time.Second)
		other.expect(leaveOf(phone.id), hostIs(other.id))
	})
}

func TestPausedGameOnThisMachineStaysAlsoOnItsLANAddress(t *testing.T) {
	inHome(t, func(_ *testing.T, h *home) {
		s := h.gateway(0)
		s.local, s.remote = &net.TCPAddr{IP: net.IPv4(10, 0, 0, 1), Port: 8787}, &net.TCPAddr{IP: net.IPv4(10, 0, 0, 1), Port: 40000}
		paused, other := s.gameAt("/room/den", 0), s.game()
		filler := stall(other, paused)
		time.Sleep(time.Minute)
		other.expect()
		paused.expect(filler...)
	})
}

func TestEventsTellAGamesStory(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		s := h.gateway(1)
		a, b := h.gateway(0).game(), s.game()
		a.send(model.NewState(ann, 1))
		a.hangUp()
		b.drain()
		must(t, s.Close())
		want := []gateway.Event{
			{Kind: gateway.Entered, Member: b.id},
			{Kind: gateway.HostChanged, Member: a.id},
			{Kind: gateway.Arrived, Member: a.id},
			{Kind: gateway.Joined, Member: a.id, Player: ann},
			{Kind: gateway.Left, Member: a.id, Player: ann, Reason: lan.ReasonLeft},
			{Kind: gateway.HostChanged, Member: b.id},
			{Kind: gateway.Disconnected, Member: b.id},
		}
		for i := range want {
			want[i].Room, want[i].Game = "den", b.id
		}
		if !slices.Equal(s.events, want) {
			t.Errorf("got\n%+v, want\n%+v", s.events, want)
		}
	})
}
