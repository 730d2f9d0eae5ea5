package smooth

import (
	"math"
	"math/cmplx"
	"net"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
)

const ms = time.Millisecond

func measureInMemory(t *testing.T, imp netsim.Impairment, seed uint64, duration time.Duration) (r Result) {
	synctest.Test(t, func(t *testing.T) {
		network, host := netsim.NewNetwork(imp, seed), netip.MustParseAddr("10.0.0.0")
		var err error
		r, err = Measure(t.Context(), func() (net.PacketConn, error) {
			host = host.Next()
			return network.Listen(netip.AddrPortFrom(host, 1))
		}, time.Minute, duration)
		if err != nil {
			t.Fatal(err)
		}
	})
	return r
}

func TestAQuarterOfTheGamesJerkWithNoMoreDelay(t *testing.T) {
	for name, imp := range map[string]netsim.Impairment{
		"clean":    {},
		"10% loss": {Loss: 0.1},
		"wifi":     {Delay: 2 * ms, Jitter: 2 * ms, Loss: 0.02, Burst: 3},
	} {
		for seed := range uint64(3) {
			r := measureInMemory(t, imp, seed, lap)
			for path, c := range map[string]Comparison{"walker": r.Walker, "motorcycle": r.Motorcycle} {
				if c.Frames < copies*950 || c.Players.Jerk > c.Game.Jerk/4 || c.Players.Delay > c.Game.Delay {
					t.Errorf("%s, seed %d, %s: %+v", name, seed, path, c)
				}
			}
		}
	}
}

func TestPathsAreUnbrokenAndReachTheirTopSpeed(t *testing.T) {
	for p, top := range map[*path]float64{walker(): 6, motorcycle(): 40} {
		var fastest float64
		for at := time.Duration(0); at < 3*lap; at += frame {
			fastest = max(fastest, cmplx.Abs(p.at(at).position-p.at(at-frame).position)/frame.Seconds())
		}
		if len(p.points) != int(lap/tick)+1 || math.Abs(fastest-top) > 0.01 {
			t.Errorf("%v: %d points, at up to %.2f units a second; want a lap, and %v", p.vehicle, len(p.points), fastest, top)
		}
	}
}

func TestAKnownDelayAndGlitchAreFound(t *testing.T) {
	d := drawing{path: walker()}
	for i := range 90 {
		d.positions = append(d.positions, d.path.at(time.Duration(i)*frame-123*ms).position)
	}
	if f := judge([]drawing{d}); math.Abs(float64(f.Delay)-123) > 0.1 || f.Residual > 0.001 || math.Abs(f.Jump-0.1) > 0.001 || f.Error < 0.5 {
		t.Errorf("a copy that is 123 ms late gave %+v", f)
	}
	d.positions[60] += d.path.at(time.Second).heading * 1i
	if f := judge([]drawing{d}); math.Abs(f.Jerk-3) > 0.01 || math.Abs(f.Residual-1) > 0.01 || f.Jump < 1 {
		t.Errorf("one frame that is a unit aside gave %+v", f)
	}
}
