package gateway_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/lan/gateway"
	model "github.com/isle-lan/isle-lan/lan/internal/gamemodel"
	"github.com/isle-lan/isle-lan/protocol"
)

// threeGames are on a gateway each, and the first is host.
func (h *home) threeGames() (a, b, c *client) {
	return h.gateway(0).game(), h.gateway(1).game(), h.gateway(2).game()
}

func TestGreetingIsIDThenHostAfterAPause(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		host := h.gateway(0).game()
		host.send(model.NewState(ann, 1))
		s := h.gateway(1)
		c, err := s.open("/room/den", roomyInbox)
		must(t, err)
		upgraded := time.Now()
		greeting := c.next(model.AssignID)
		equal(t, "pause", time.Since(upgraded), 100*time.Millisecond)
		want := binary.LittleEndian.AppendUint32([]byte{0xff}, uint32(s.reported(gateway.Entered)[0].Game))
		equal(t, "id", string(greeting), string(want))
		want = binary.LittleEndian.AppendUint32(append([]byte{4}, make([]byte, 13)...), uint32(host.id))
		equal(t, "host", string(c.next(model.HostAssign)), string(want))
		equal(t, "first player", c.next(model.State).Sender(), host.id)
		equal(t, "founder's host", host.host, host.id)
	})
}

func TestTargetsRouteAndTheSenderIsStamped(t *testing.T) {
	inHome(t, func(_ *testing.T, h *home) {
		a, b, c := h.threeGames()
		for _, route := range []struct {
			from   *client
			target protocol.MemberID
			to     []*client
		}{
			{b, model.ToOthers, []*client{a, c}},
			{b, model.ToHost, []*client{a}},
			{a, model.ToHost, []*client{a}},
			{b, model.ToEveryone, []*client{a, b, c}},
			{b, c.id, []*client{c}},
			{b, b.id, []*client{b}},
			{b, 12345, nil},
		} {
			m := model.New(model.Emote, route.target, 1, 2, 3).From(c.id)
			m[1], m[6] = 0xaa, 0xbb // pad and sequence pass untouched
			route.from.send(m)
			for _, game := range []*client{a, b, c} {
				if slices.Contains(route.to, game) {
					game.expect(m.From(route.from.id))
				} else {
					game.expect()
				}
			}
		}
	})
}

func TestTextShortAndOversizedMessagesAreDroppedAndTheSocketStays(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		s := h.gateway(0)
		a, b := s.game(), h.gateway(1).game()
		least := model.New(model.Emote, model.ToOthers)
		most := model.New(model.Emote, model.ToOthers, bytes.Repeat([]byte{7}, protocol.MaxMessageBytes-14)...)
		must(t, a.ws.Write(t.Context(), websocket.MessageText, least))
		a.send(nil, least[:13], append(most, 0), append(most, most...), least, most)
		b.expect(least.From(a.id), most.From(a.id))
		if drops := s.reported(gateway.Dropped); len(drops) != 1 || !errors.Is(drops[0].Err, lan.ErrTooLarge) {
			t.Errorf("reported %v, want one ErrTooLarge", drops)
		}
	})
}

func TestLeaveComesAfterLastMessagesAndBeforeTheNewHost(t *testing.T) {
	for name, leave := range map[string]func(*client){
		"no Close frame": (*client).hangUp,
		"Close frame":    func(c *client) { must(c.t, c.ws.Close(websocket.StatusNormalClosure, "")) },
	} {
		t.Run(name, func(t *testing.T) {
			inHome(t, func(_ *testing.T, h *home) {
				a, b, c := h.threeGames()
				last := model.New(model.WorldEvent, model.ToOthers, 1)
				a.send(last)
				leave(a)
				b.expect(last.From(a.id), leaveOf(a.id), hostIs(b.id))
				c.expect(last.From(a.id), leaveOf(a.id), hostIs(b.id))
				leave(c)
				b.expect(leaveOf(c.id))
			})
		})
	}
}

func TestFullRoomRefusesTheUpgrade(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		founder, late := h.gateway(0), h.gateway(1)
		founder.ask("POST /room/den", `{"maxPlayers":2}`)
		founder.game()
		founder.game()
		got := late.ask("GET /room/den", "", upgrade()...)
		equal(t, "status", got.status, http.StatusServiceUnavailable)
		equal(t, "body", got.body, "Room is full")
		if refusals := late.reported(gateway.Refused); len(refusals) != 1 || !errors.Is(refusals[0].Err, lan.ErrRoomFull) {
			t.Errorf("reported %v, want ErrRoomFull", refusals)
		}
	})
}

func TestOtherRefusalsSayWhy(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		h.member(0, lan.Config{Fingerprint: "another game"})
		s := h.gateway(1)
		got := s.ask("GET /room/den", "", upgrade()...)
		refusal := s.reported(gateway.Refused)[0]
		equal(t, "status", got.status, http.StatusBadGateway)
		equal(t, "body", got.body, refusal.Err.Error())
		equal(t, "room", refusal.Room, "den")
		equal(t, "is ErrFingerprint", errors.Is(refusal.Err, lan.ErrFingerprint), true)
	})
}

func TestSpellingsOfAPathMeetInOneRoom(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		s := h.gateway(0)
		first := s.gameAt("/room/a%2Fb%20%C3%A9", roomyInbox)
		for _, path := range []string{"//room/a%2fb%20%c3%a9", "/room//A%2FB%20%C3%A9/", "/room/%20a%2Fb%20%C3%A9?x=/y"} {
			equal(t, path, s.gameAt(path, roomyInbox).host, first.id)
		}
		other := s.game()
		equal(t, "host of another room", other.host, other.id)
		equal(t, "raw UTF-8", s.ask("GET //room/a%2Fb%20é", "").body, `{"players":4,"maxPlayers":16,"isPublic":true}`)
		equal(t, "rooms", s.ask("GET /rooms", "").body,
			`{"rooms":[{"roomId":"a/b é","players":4,"maxPlayers":16},{"roomId":"den","players":1,"maxPlayers":16}]}`)
	})
}

func TestRoutesAnswerAsTheRelayDoes(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		s := h.gateway(0)
		for _, c := range []struct {
			line, body string
			status     int
			want       string
		}{
			{"GET /", "", 200, `{"status":"ok"}`},
			{"GET /health", "", 200, `{"status":"ok"}`},
			{"GET /rooms", "", 200, `{"rooms":[]}`},
			{"GET /room/x", "", 200, `{"players":0,"maxPlayers":16,"isPublic":true}`},
			{"POST /room/x", `{"maxPlayers":-1}`, 200, `{"maxPlayers":2}`},
			{"POST /room/x", `{"maxPlayers":1e30}`, 200, `{"maxPlayers":64}`},
			{"POST /room/X", `{"maxPlayers":5,"isPublic":false}`, 200, `{"maxPlayers":5}`},
			{"POST /room/x", `{"maxPlayers":"many"}`, 200, `{"maxPlayers":5}`},
			{"POST /room/x", `{`, 200, `{"maxPlayers":5}`},
			{"GET /room/x", "", 200, `{"players":0,"maxPlayers":5,"isPublic":true}`},
			{"OPTIONS /anything", "", 204, ""},
			{"DELETE /room/x", "", 405, "Method Not Allowed"},
			{"POST /rooms", "", 404, "Not Found"},
			{"GET /room", "", 404, "Not Found"},
			{"GET /room/x/y", "", 404, "Not Found"},
		} {
			got := s.ask(c.line, c.body)
			equal(t, c.line, got.status, c.status)
			equal(t, c.line+" "+c.body, got.body, c.want)
		}
		equal(t, "a name with ESC", s.ask("GET /room/%1b", "", upgrade()...).status, http.StatusBadRequest)
	})
}
