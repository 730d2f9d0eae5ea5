package gateway_test

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/lan/gateway"
	model "github.com/isle-lan/isle-lan/lan/internal/gamemodel"
	"github.com/isle-lan/isle-lan/protocol"
)

var (
	ann = protocol.Player{Actor: protocol.Mama, Name: "ANN"}
	// asGame is a member that can put anything on the game's channel.
	asGame = lan.Config{Channels: []lan.Channel{gameChannel}}
)

func numbered(state model.Message, sequence uint32) model.Message {
	binary.LittleEndian.PutUint32(state[6:], sequence)
	return state
}

func TestGameIsHostInAGuestsRoomAndKnowsItBeforeMailComes(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		h.member(2, lan.Config{Guest: true})
		first, err := h.gateway(0).open("/room/den", roomyInbox)
		must(t, err)
		request := model.New(model.SnapshotRequest, model.ToHost)
		asker := h.member(1, asGame)
		must(t, asker.Send(lan.ToHost, gameChannel, request))
		equal(t, "greeted already", len(first.inbox), 0)
		id := first.next(model.AssignID).Assigned()
		first.expect(hostIs(id), request.From(asker.ID()))
	})
}

func TestOnlyTheGatewayMakesLeavesHostsAndIDs(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		a, b := h.gateway(0).game(), h.gateway(1).game()
		forger := h.member(2, asGame)
		for _, m := range []model.Message{leaveOf(a.id), hostIs(b.id), model.New(model.AssignID, model.ToEveryone), {9}, {}} {
			a.send(m)
			must(t, forger.Send(lan.ToAll, gameChannel, m))
		}
		emote := model.New(model.Emote, model.ToOthers).From(a.id)
		must(t, forger.Send(lan.To(b.id), gameChannel, emote))
		a.expect()
		b.expect(emote.From(forger.ID()))
		for e, ok := forger.Poll(); ok; e, ok = forger.Poll() {
			if e.Kind == lan.Message {
				t.Errorf("% x went on the mesh", e.Data)
			}
		}
	})
}

func TestHostsMessagesCountOnlyFromTheHost(t *testing.T) {
	inHome(t, func(_ *testing.T, h *home) {
		a, b, c := h.threeGames()
		for _, kind := range []model.Type{model.Snapshot, model.WorldEvent, model.AnimUpdate, model.AnimStart} {
			m := model.New(kind, model.ToOthers, 1)
			b.send(m)
			a.send(m)
			a.expect()
			c.expect(m.From(a.id))
		}
	})
}

func TestSnapshotComesTwiceOnlyAfterWorldEvents(t *testing.T) {
	inHome(t, func(_ *testing.T, h *home) {
		a, b := h.gateway(0).game(), h.gateway(1).game()
		snapshot, event := model.New(model.Snapshot, b.id, 1).From(a.id), model.New(model.WorldEvent, model.ToOthers, 2).From(a.id)
		a.send(snapshot, event, snapshot, snapshot)
		b.expect(snapshot, event, snapshot, snapshot, snapshot)
		a.send(model.New(model.Snapshot, a.id, 1))
		a.expect()
	})
}

func TestBreakInTheHostsStreamLooksLikeAChangeOfHost(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		a, b, c := h.threeGames()
		emote := model.New(model.Emote, c.id)
		a.send(emote)
		c.next(model.Emote)
		h.cut(2, 0)
		time.Sleep(450 * time.Millisecond)
		b.send(emote) // so the host's link times out first
		c.send(model.New(model.Emote, b.id))
		c.next(model.Emote)
		b.next(model.Emote)
		h.cut(2, 1)
		equal(t, "leaver", c.next(model.Leave).Sender(), a.id)
		h.network.Heal()
		c.expect(hostIs(0), hostIs(a.id))
	})
}

func TestStreamsHoldUnderLossAndStatesOnlyRise(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		const count = 200
		a, b := h.gateway(0).game(), h.gateway(1).game()
		h.network.Set(netsim.Impairment{Loss: 0.3, Delay: time.Millisecond, Reorder: 0.3, Duplicate: 0.3})
		targets := []protocol.MemberID{model.ToOthers, model.ToHost, a.id, model.ToEveryone}
		for i := range count {
			b.send(model.NewState(ann, float32(i)), model.New(model.Emote, targets[i%len(targets)], byte(i)))
			time.Sleep(10 * time.Millisecond)
		}
		time.Sleep(2 * time.Second)
		b.send(model.NewState(ann, count))
		b.hangUp()
		time.Sleep(protocol.Timeout)
		got, emotes, x := a.drain(), 0, float32(-1)
		equal(t, "first", got[0].Type(), model.State)
		equal(t, "last", got[len(got)-1].Type(), model.Leave)
		for _, m := range got[:len(got)-1] {
			if m.Type() == model.State {
				equal(t, "rising", m.X() > x, true)
				x = m.X()
			} else {
				equal(t, "emote", int(m.Body()[0]), emotes)
				emotes++
			}
		}
		equal(t, "emotes", emotes, count)
	})
}

func TestStateMakesAPlayerOfTheGame(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		s := h.gateway(0)
		game, terminal := s.game(), h.member(1, lan.Config{Guest: true})
		game.send(model.New(model.Emote, model.ToOthers), model.New(model.Emote, terminal.ID()))
		for _, c := range []struct{ sent, want protocol.Player }{
			{protocol.Player{Name: "MENU"}, protocol.Player{}},
			{protocol.Player{Actor: protocol.Nick}, protocol.Player{Actor: protocol.Nick, Name: protocol.Player{Actor: protocol.Nick}.DisplayName()}},
			{ann, ann},
			{ann, ann},
			{protocol.Player{Actor: protocol.Papa, Name: "A\x1b\xffDEFG"}, protocol.Player{Actor: protocol.Papa, Name: "A??DEFG"}},
		} {
			game.send(model.NewState(c.sent, 1))
			game.expect()
			if got := terminal.Members()[0].Player; got.Actor != c.want.Actor || got.Actor != 0 && got != c.want {
				t.Errorf("after %q the game is %q, want %q", c.sent.Name, got.Name, c.want.Name)
			}
		}
		equal(t, "JOINs", len(s.reported(gateway.Joined)), 3)
		for e, ok := terminal.Poll(); ok; e, ok = terminal.Poll() {
			equal(t, "the terminal got a game's message", e.Kind == lan.Message, false)
		}
	})
}

func TestGamesStateArrivesWholeAndAnInvalidOneNever(t *testing.T) {
	inHome(t, func(_ *testing.T, h *home) {
		a, b, c := h.threeGames()
		state := model.NewState(ann, 1)
		copy(state[57:], "\x01\x02ANN\x00junk\x21looks\x03")
		state = append(state, "a later game's fields"...)
		hovercraft := model.NewState(ann, 1)
		hovercraft[16] = 8
		a.send(model.NewState(protocol.Player{Actor: 6}, 1), model.NewState(ann, float32(math.NaN())), hovercraft,
			state[:56], append(model.NewState(ann, 1), make([]byte, 184)...), state)
		b.expect(numbered(state.From(a.id), 1))
		c.drain()

		private := model.New(model.State, c.id, state.Body()...)
		a.send(private)
		b.expect()
		c.expect(private.From(a.id))

		shared := model.New(model.State, model.ToEveryone, state.Body()...)
		a.send(shared)
		a.expect(shared.From(a.id))
		b.expect(numbered(state.From(a.id), 2))
	})
}

func TestTerminalPlayersStateIsFilledOut(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		game, terminal := h.gateway(0).game(), h.member(1, lan.Config{Guest: true})
		for _, c := range []struct {
			player     protocol.Player
			name, rest string
		}{
			{protocol.Player{Actor: protocol.Pepper, Name: "Ann"}, "Ann\x00\x00\x00\x00", "00000040334400"},
			{protocol.Player{Actor: protocol.Mama, Name: "Bartholomew"}, "Barthol", "01010000330000"},
			{protocol.Player{Actor: protocol.Papa, Name: "Zoë 🙂 Lee"}, "Zo? ? L", "02010010001100"},
			{protocol.Player{Actor: protocol.Nick, Name: "1234567"}, "1234567", "03030041114400"},
			{protocol.Player{Actor: protocol.Laura}, protocol.Player{Actor: protocol.Laura}.DisplayName() + "\x00\x00", "04030041114400"},
		} {
			must(t, terminal.SetPlayer(c.player))
			time.Sleep(time.Second)
			must(t, terminal.SendState(protocol.State{Position: protocol.Vector{7}}, []byte("short")))
			m := game.next(model.State)
			equal(t, "size", len(m), 74)
			equal(t, "x", m.X(), 7)
			equal(t, "animations and name", string(m[57:67]), "\x00\x00"+c.name+"\x00")
			equal(t, "display actor, look and flags", hex.EncodeToString(m[67:]), c.rest)
		}
	})
}
