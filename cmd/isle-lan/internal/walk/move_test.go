package walk

import (
	"math"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/island"
	"github.com/isle-lan/isle-lan/protocol"
)

// follow moves m for a while, and checks that it keeps to the land and faces its way.
func follow(t *testing.T, m mover, duration time.Duration) (states []protocol.State) {
	t.Helper()
	before := m.move(0)
	for range duration / protocol.StateInterval {
		now := m.move(protocol.StateInterval)
		if island.Below(now.Position).Inland() < 0 {
			t.Fatalf("it is in the sea at %v", now.Position)
		}
		for axis := range now.Position {
			velocity := float64(now.Position[axis]-before.Position[axis]) / protocol.StateInterval.Seconds()
			if want := float64(now.Direction[axis] * now.Speed); math.Abs(velocity-want) > 0.1 {
				t.Fatalf("it moves at %.2f on axis %d, but its state says %.2f", velocity, axis, want)
			}
		}
		states, before = append(states, now), now
	}
	return states
}

func TestEachRouteHasItsOwnStartAndNeverStops(t *testing.T) {
	starts := map[protocol.Vector]bool{}
	for id := protocol.MemberID(1); id <= protocol.MaxMembers; id++ {
		states := follow(t, newRoute(id), 70*time.Second)
		starts[states[0].Position] = true
		for _, state := range states {
			if state.Speed != pace {
				t.Fatalf("member %d slows to %v", id, state.Speed)
			}
		}
	}
	if len(starts) != protocol.MaxMembers {
		t.Errorf("%d members share %d starts", protocol.MaxMembers, len(starts))
	}
}

func TestBotsKeepStrollingStoppingRidingAndGoingIndoors(t *testing.T) {
	for number := 1; number < protocol.MaxMembers; number++ {
		b := newBot(protocol.MemberID(number), number)
		follow(t, b, 5*time.Minute)
		did := map[string]bool{}
		for _, state := range follow(t, b, 5*time.Minute) {
			switch {
			case state.World != protocol.Island:
				did["go indoors"] = true
			case state.Speed == 0:
				did["stop"] = true
			case state.Vehicle == protocol.OnFoot:
				did["stroll"] = true
			default:
				did["ride"] = true
			}
		}
		if len(did) != 4 {
			t.Errorf("in its second five minutes, bot %d does only %v", number, did)
		}
	}
}

func TestControlsWalkStopAndRideAsFarAsTheCoast(t *testing.T) {
	var controls Controls
	player := newSteered(1, &controls)
	after := func(d time.Duration) protocol.State {
		states := follow(t, player, d)
		return states[len(states)-1]
	}
	if start := player.state(); after(time.Second) != start {
		t.Error("it moves by itself")
	}
	controls.Steer(0, 1)
	if got := after(time.Second); got.Speed != 6 || got.Direction[2] < 0.999 {
		t.Errorf("a second of going north gives %+v", got)
	}
	controls.Steer(0, 0)
	if got := after(200 * time.Millisecond); got.Speed != 0 {
		t.Errorf("after letting go it has speed %v", got.Speed)
	}
	controls.NextVehicle()
	controls.Steer(-1, 0)
	if got := after(time.Minute); got.Vehicle != protocol.Skateboard || got.Speed != 0 || island.Below(got.Position).Inland() > 2 {
		t.Errorf("a minute of riding west gives %+v, want a stop at the coast", got)
	}
	controls.Steer(1, 0)
	if got := after(2 * time.Second); got.Speed != 15 {
		t.Errorf("turning back from the coast gives speed %v", got.Speed)
	}
}
