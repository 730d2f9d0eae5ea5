package players_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/lan/players"
	"github.com/isle-lan/isle-lan/protocol"
)

// sentFrames returns the frames in which a state is due, in a loop whose frames
// are up to a quarter of a frame late.
func sentFrames(s script, rate float64, frames int) (sent []int) {
	var pacer players.Pacer
	dice := rand.New(rand.NewPCG(1, 2))
	for i := range frames {
		late := (float64(i) + dice.Float64()/4) / rate
		if pacer.Due(epoch.Add(time.Duration(late*1e9)), s(float64(i)/rate)) {
			sent = append(sent, i)
		}
	}
	return sent
}

func TestPacingHoldsItsRateAtAnyFrameRate(t *testing.T) {
	for name, c := range map[string]struct {
		script script
		want   int
	}{
		"walking":  {walk(-1, 99), 15},
		"standing": {walk(0, 0), 2},
		"trembling": {func(seconds float64) protocol.State {
			return standingAt(1e-4 * math.Sin(99*seconds))
		}, 2},
		"turning on the spot": {func(seconds float64) protocol.State {
			return protocol.State{Direction: protocol.Vector{float32(math.Sin(seconds)), 0, float32(math.Cos(seconds))}}
		}, 15},
		"simulated at 30 Hz": {func(seconds float64) protocol.State { return standingAt(math.Floor(30*seconds) / 5) }, 15},
		"simulated at 50 Hz": {func(seconds float64) protocol.State { return standingAt(math.Floor(50*seconds) / 5) }, 15},
		"simulated at 10 Hz": {func(seconds float64) protocol.State { return standingAt(math.Floor(10*seconds) / 5) }, 15},
	} {
		for _, rate := range []float64{15, 20, 30, 50, 59.94, 60, 144} {
			if got := len(sentFrames(c.script, rate, int(60*rate))); math.Abs(float64(got-60*c.want)) > 3 {
				t.Errorf("%s at %v frames a second: %d states in a minute, want %d", name, rate, got, 60*c.want)
			}
		}
	}
}

func TestChangesGoAtOnceAndTwoStatesFollowAStop(t *testing.T) {
	from := func(change func(*protocol.State)) script { // in frame 50
		return func(seconds float64) protocol.State {
			state := standingAt(0)
			if seconds > 49.5/60 {
				change(&state)
			}
			return state
		}
	}
	for name, c := range map[string]struct {
		script script
		want   []int
	}{
		"a walk": {walk(49.5/60, 59.5/60), []int{50, 54, 58, 60, 64, 68, 98}},
		"a walk without speeds": {func(seconds float64) protocol.State {
			return standingAt(float64(walk(49.5/60, 59.5/60)(seconds).Position[0]))
		}, []int{50, 54, 58, 61, 65, 69, 99}},
		"a world":     {from(func(s *protocol.State) { s.World = protocol.Garage }), []int{50, 54, 58, 88}},
		"a vehicle":   {from(func(s *protocol.State) { s.Vehicle = protocol.Bike }), []int{50, 54, 58, 88}},
		"a character": {from(func(s *protocol.State) { s.Actor = protocol.Papa }), []int{50, 54, 58, 88}},
	} {
		if got, want := sentFrames(c.script, 60, 110), append([]int{0, 4, 8, 38}, c.want...); !slices.Equal(got, want) {
			t.Errorf("%s: sent in frames %v, want %v", name, got, want)
		}
	}
}

func TestAStopOfTheSpeedGoesAtOnceAlsoFromAGameThatSimulatesSlowly(t *testing.T) {
	for stop := 50; stop < 54; stop++ {
		sent := sentFrames(func(seconds float64) protocol.State {
			i := int(math.Round(60 * seconds))
			state := standingAt(float64(min(i, stop) / 2))
			if i < stop {
				state.Speed = 6
			}
			return state
		}, 60, 80)
		if got, want := sent[len(sent)-3:], []int{stop, stop + 4, stop + 8}; !slices.Equal(got, want) {
			t.Errorf("the last states were sent in frames %v, want %v", got, want)
		}
	}
}

func TestAPausedLoopOwesNoStates(t *testing.T) {
	var pacer players.Pacer
	var sent []int
	for _, i := range []int{0, 1, 2, 100, 101, 102, 103, 104} {
		if at := time.Duration(i) * frame; pacer.Due(epoch.Add(at), walk(-1, 99)(at.Seconds())) {
			sent = append(sent, i)
		}
	}
	if want := []int{0, 100, 104}; !slices.Equal(sent, want) {
		t.Errorf("sent in frames %v, want %v", sent, want)
	}
}

// packetsOfARoom counts all that four members send in a minute of following s.
func packetsOfARoom(t *testing.T, s script, imp netsim.Impairment) (packets uint64) {
	synctest.Test(t, func(t *testing.T) {
		network := netsim.NewNetwork(imp, 1)
		sessions, pacers := make([]*lan.Session, 4), make([]players.Pacer, 4)
		for i := range sessions {
			sessions[i] = joinInMemory(t.Context(), network, fmt.Sprintf("10.0.0.%d:19970", i+1), ann)
			defer sessions[i].Close()
		}
		play := func(frames int) (sent uint64) {
			for n := range frames * len(sessions) {
				time.Sleep(frame / 4)
				if i, state := n%4, s(time.Since(epoch).Seconds()); pacers[i].Due(time.Now(), state) {
					if err := sessions[i].SendState(state, nil); err != nil {
						t.Fatal(err)
					}
				}
			}
			for _, session := range sessions {
				for _, m := range session.Members() {
					sent += m.Link.PacketsSent
				}
			}
			return sent
		}
		before := play(120)
		packets = play(3600) - before
	})
	return packets
}

func TestAStillRoomSendsAtMostAThirdOfThePackets(t *testing.T) {
	pacing := func(seconds float64) protocol.State { return standingAt(6 * math.Mod(seconds, 100)) }
	for _, imp := range []netsim.Impairment{{Delay: ms}, {Delay: ms, Loss: 0.1}} {
		still, moving := packetsOfARoom(t, walk(0, 0), imp), packetsOfARoom(t, pacing, imp)
		t.Logf("at %v loss: %d packets still, %d moving", imp.Loss, still, moving)
		if states := uint64(4 * 3 * 60 * 2); still < states || 3*still > moving {
			t.Errorf("want from %d to a third of %d", states, moving)
		}
	}
}
