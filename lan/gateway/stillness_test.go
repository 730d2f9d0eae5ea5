package gateway_test

import (
	"slices"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/lan"
	model "github.com/isle-lan/isle-lan/lan/internal/gamemodel"
	"github.com/isle-lan/isle-lan/protocol"
)

// repeatState sends a state at the game's rate, and returns the turns in which it reached the other game.
func repeatState(from, to *client, state model.Message, turns int) (reached []int) {
	for turn := range turns {
		from.send(state)
		time.Sleep(protocol.StateInterval)
		for len(to.inbox) > 0 {
			if m := <-to.inbox; m.Type() == model.State && slices.Equal(m.Body(), state.Body()) {
				reached = append(reached, turn)
			}
		}
	}
	return reached
}

func TestAStillPlayersStatesAreThinnedOutUntilAnyByteChanges(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		still, watcher := h.gateway(0).game(), h.gateway(1).game()
		moved, dressed := model.NewState(ann, 2), model.NewState(ann, 2)
		dressed[len(dressed)-1]++
		for _, state := range []model.Message{model.NewState(ann, 1), moved, dressed} {
			if got, want := repeatState(still, watcher, state, 30), []int{0, 1, 2, 3, 11, 19, 27}; !slices.Equal(got, want) {
				t.Errorf("states came in turns %v, want %v", got, want)
			}
		}
	})
}

func TestANewcomerGetsAStillPlayersStateAtOnce(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		still, watcher, state := h.gateway(0).game(), h.gateway(1).game(), model.NewState(ann, 1)
		repeatState(still, watcher, state, 5)
		newcomer := h.member(2, lan.Config{Guest: true})
		statesOfNewcomer := func() (count int) {
			for e, ok := newcomer.Poll(); ok; e, ok = newcomer.Poll() {
				if e.Kind == lan.State {
					count++
				}
			}
			return count
		}
		time.Sleep(10 * time.Millisecond)
		equal(t, "states before the game's next", statesOfNewcomer(), 1)
		repeatState(still, watcher, state, 1)
		equal(t, "states after it", statesOfNewcomer(), 1)
	})
}
