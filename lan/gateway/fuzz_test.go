package gateway_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	model "github.com/isle-lan/isle-lan/lan/internal/gamemodel"
	"github.com/isle-lan/isle-lan/protocol"
)

func FuzzGamesMessageCannotForgeOrDisconnect(f *testing.F) {
	for _, m := range []model.Message{
		{}, hostIs(1), leaveOf(1), model.NewState(ann, 1), model.NewState(ann, 1)[:60],
		model.New(model.Snapshot, model.ToHost, 1), model.New(model.Emote, model.ToEveryone),
	} {
		f.Add([]byte(m))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		inHome(t, func(t *testing.T, h *home) {
			s := h.gateway(0)
			host, sender := s.game(), s.game()
			marker := model.New(model.Emote, model.ToOthers, 0xee)
			sender.send(data)
			for _, m := range host.drain() {
				forbidden := []model.Type{model.Leave, model.HostAssign, model.AssignID, model.Snapshot, model.WorldEvent}
				if slices.Contains(forbidden, m.Type()) || m.Sender() != sender.id {
					t.Errorf("the host got % x", m)
				}
				if m.Type() == model.State && new(protocol.State).UnmarshalBinary(m.Body()[:protocol.StateSize]) != nil {
					t.Errorf("the host got the invalid STATE % x", m)
				}
			}
			sender.send(marker)
			host.expect(marker.From(sender.id))
		})
	})
}

func FuzzPathNeverRedirectsOrFails(f *testing.F) {
	for _, path := range []string{"", "/room/x", "room/../x", "room/%", "room/%2F%00", "rooms?a", "room/é%2f", "room/./"} {
		f.Add(path)
	}
	f.Fuzz(func(t *testing.T, path string) {
		if len(path) > 1000 || strings.ContainsAny(path, " \r\n") {
			t.Skip("not one request line")
		}
		inHome(t, func(t *testing.T, h *home) {
			got := h.gateway(0).ask("GET /"+path, "")
			if got.status != 400 && got.status != 404 && (got.status != 200 || !json.Valid([]byte(got.body))) {
				t.Errorf("got %d %q", got.status, got.body)
			}
		})
	})
}
