package island

import "testing"

func TestTheCoastHoldsThePlacesAndTheMapHoldsTheCoast(t *testing.T) {
	onLand := []Point{{-87, -16}, {97, -49}, {73, -89}, {-36, 33}} // the game's outermost named places
	for _, place := range Places {
		onLand = append(onLand, place.Point)
	}
	for _, p := range onLand {
		if p.Inland() < 3 {
			t.Errorf("%v is only %.1f from the sea", p, p.Inland())
		}
	}
	for u := -0.5; u <= 0.5; u += 0.01 {
		for _, edge := range []Point{{u, -0.5}, {u, 0.5}, {-0.5, u}, {0.5, u}} {
			if p := (Point{Center.X + edge.X*Width, Center.Z + edge.Z*Height}); p.Inland() > 0 {
				t.Errorf("the map's edge is on land at %v", p)
			}
		}
	}
}
