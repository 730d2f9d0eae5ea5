package walk

import (
	"math"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/protocol"
)

func TestRouteStaysOnTheIslandAndFacesItsWay(t *testing.T) {
	starts := map[protocol.Vector]bool{}
	for id := protocol.MemberID(1); id <= protocol.MaxMembers; id++ {
		r := newRoute(id)
		starts[r.at(0).Position] = true
		for elapsed := time.Duration(0); elapsed < 2*time.Minute; elapsed += time.Second {
			now, next := r.at(elapsed), r.at(elapsed+protocol.StateInterval)
			if x, z := now.Position[0], now.Position[2]; x < -87 || x > 97 || z < -89 || z > 33 {
				t.Fatalf("member %d is in the sea at %v", id, now.Position)
			}
			for axis := range now.Position {
				velocity := float64(next.Position[axis]-now.Position[axis]) / protocol.StateInterval.Seconds()
				if want := float64(now.Direction[axis] * now.Speed); math.Abs(velocity-want) > 0.1 {
					t.Fatalf("member %d moves at %.2f on axis %d, but its state says %.2f", id, velocity, axis, want)
				}
			}
		}
	}
	if len(starts) != protocol.MaxMembers {
		t.Errorf("%d members share %d starts", protocol.MaxMembers, len(starts))
	}
}
