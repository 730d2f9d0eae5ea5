package gateway_test

import (
	"testing"
	"time"

	"github.com/coder/websocket"

	model "github.com/isle-lan/isle-lan/lan/internal/gamemodel"
)

func TestCloseFirstPassesOnAGamesLastMessages(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		s := h.gateway(1)
		other, ending := h.gateway(0).game(), s.gameAt("/room/den", 0)
		stall(other, ending) // like a game that has ended, it answers no ping
		var last, want []model.Message
		for i := range 50 {
			last = append(last, model.New(model.Emote, model.ToOthers, byte(i)))
			want = append(want, last[i].From(ending.id))
		}
		go func() {
			defer ending.hangUp()
			for _, m := range last {
				time.Sleep(10 * time.Millisecond)
				_ = ending.ws.Write(t.Context(), websocket.MessageBinary, m) // the other game misses what fails
			}
		}()
		start := time.Now()
		must(t, s.Close())
		equal(t, "closed with the connection's end", time.Since(start) < 600*time.Millisecond, true)
		other.expect(append(want, leaveOf(ending.id))...)
	})
}

func TestCloseWaitsOnlyForAGameThatDoesNotAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		inbox int
		want  time.Duration
	}{"running": {roomyInbox, 100 * time.Millisecond}, "stopped": {0, 2 * time.Second}} {
		t.Run(name, func(t *testing.T) {
			inHome(t, func(t *testing.T, h *home) {
				s := h.gateway(1)
				other, game := h.gateway(0).game(), s.gameAt("/room/den", c.inbox)
				stall(other, game)
				start := time.Now()
				must(t, s.Close())
				if took := time.Since(start); took < c.want || took > c.want+200*time.Millisecond {
					t.Errorf("took %v, want %v", took, c.want)
				}
				other.expect(leaveOf(game.id))
			})
		})
	}
}
