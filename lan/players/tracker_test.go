package players_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/lan/players"
	"github.com/isle-lan/isle-lan/protocol"
)

func stateEvent(id protocol.MemberID, at time.Duration, state protocol.State) lan.Event {
	return lan.Event{Kind: lan.State, Member: id, At: epoch.Add(at), Clock: at, State: state}
}

func poseOf(state protocol.State) players.Pose {
	return (&stage{script: func(float64) protocol.State { return state }}).run(0.1)[0].Pose
}

func TestAPlayersLife(t *testing.T) {
	const s = time.Second
	indoors := standingAt(9)
	indoors.World = protocol.Hospital
	var tracker players.Tracker
	for _, c := range []struct {
		what  string
		at    time.Duration
		event lan.Event
		local protocol.World
		want  string
	}{
		{what: "a member is no player", event: lan.Event{Kind: lan.Arrived}},
		{what: "JOIN creates it hidden", event: lan.Event{Kind: lan.Joined, Player: ann}, want: "Ann false 0"},
		{what: "the first state shows it in place", at: s, event: stateEvent(7, s, standingAt(3)), want: "Ann true 3"},
		{what: "it is hidden while we are indoors", at: s, local: protocol.Hospital, want: "Ann false 3"},
		{what: "a new name keeps its place", at: s, event: lan.Event{Kind: lan.Joined, Player: protocol.Player{Name: "Bo"}}, want: "Bo true 3"},
		{what: "it stays for 5 s", at: 6*s - ms, want: "Bo true 3"},
		{what: "then it is gone", at: 6 * s},
		{what: "the next state brings it back with no glide", at: 7 * s, event: stateEvent(7, 7*s, standingAt(5)), want: "Bo true 5"},
		{what: "a door is passed after the delay", at: 8 * s, event: stateEvent(7, 8*s, indoors), want: "Bo true 5"},
		{what: "it is hidden indoors", at: 9 * s, want: "Bo false 9"},
		{what: "also from us in the same building", at: 9 * s, local: protocol.Hospital, want: "Bo false 9"},
		{what: "a leave ends it at once", at: 9 * s, event: lan.Event{Kind: lan.Left}},
		{what: "a state without a JOIN makes no player", at: 9 * s, event: stateEvent(7, 9*s, standingAt(1))},
	} {
		c.event.Member, c.event.At = 7, epoch.Add(c.at)
		tracker.Handle(c.event)
		var got string
		for _, p := range tracker.Poses(epoch.Add(c.at), c.local) {
			got += fmt.Sprintf("%s %v %v", p.Player.Name, p.Visible, p.Position[0])
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.what, got, c.want)
		}
	}
}

func TestMotionFollowsVehicleAndSpeed(t *testing.T) {
	for want, vehicles := range map[string][]protocol.Vehicle{
		"standing walking":          {protocol.OnFoot},
		"standing riding":           {protocol.Bike, protocol.Skateboard, protocol.Motorcycle},
		"vehicle only vehicle only": {protocol.Helicopter, protocol.Jetski, protocol.DuneBuggy, protocol.TowTruck, protocol.Ambulance},
	} {
		for _, vehicle := range vehicles {
			slow, fast := poseOf(protocol.State{Vehicle: vehicle, Speed: 0.01}), poseOf(protocol.State{Vehicle: vehicle, Speed: 0.011})
			if got := fmt.Sprint(slow.Motion, fast.Motion); got != want || fast.Vehicle != vehicle {
				t.Errorf("%v: got %s on %v, want %s", vehicle, got, fast.Vehicle, want)
			}
		}
	}
}

func TestAnimationRunsAtTheSpeedAndRestartsOnStandingOrMounting(t *testing.T) {
	s := stage{script: func(seconds float64) protocol.State {
		state := walk(0, 3)(seconds)
		if seconds > 2 {
			state.Vehicle = protocol.Bike
		}
		return state
	}}
	frames := s.run(2)
	if got := frames[90].Animation - frames[30].Animation; (got - 6*time.Second).Abs() > ms {
		t.Errorf("a second at speed 6 moved the clock by %v", got)
	}
	if got := last(s.run(2.2)); got.Motion != players.Riding || got.Animation > time.Second {
		t.Errorf("just after mounting it is %v at %v", got.Motion, got.Animation)
	}
	if got := last(s.run(3.2)); got.Motion != players.Standing || got.Animation != 0 {
		t.Errorf("after the stop it is %v at %v", got.Motion, got.Animation)
	}
}

func TestTransformHasTheGamesRows(t *testing.T) {
	// Up leans, and neither has length 1. The game keeps the direction.
	got := poseOf(protocol.State{Position: protocol.Vector{1, 2, 3}, Direction: protocol.Vector{2, 0, 0}, Up: protocol.Vector{1, 3, 0}}).Transform()
	want := [4][4]float32{{0, 0, -1, 0}, {0, 1, 0, 0}, {1, 0, 0, 0}, {1, 2, 3, 1}}
	if diff := cmp.Diff(want, got, cmp.Comparer(func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 })); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAnyStatesGiveFiniteOrthonormalPosesAndEndOnTheLast(t *testing.T) {
	number := rapid.OneOf(rapid.SampledFrom([]float32{0, 1, -1}), rapid.Float32Range(-3, 3), rapid.Float32())
	vector := rapid.Custom(func(t *rapid.T) protocol.Vector {
		return protocol.Vector{number.Draw(t, "x"), number.Draw(t, "y"), number.Draw(t, "z")}
	})
	pause := rapid.SampledFrom([]time.Duration{0, ms, frame, 67 * ms, 500 * ms, 6 * time.Second})
	for seed := range 100 {
		draws := 0
		next := func() int { draws++; return seed*1000 + draws }
		var tracker players.Tracker
		tracker.Handle(lan.Event{Kind: lan.Joined, Member: 7, At: epoch})
		e := stateEvent(7, 0, protocol.State{})
		for range 40 {
			e.At, e.Sequence = e.At.Add(pause.Example(next())), e.Sequence+rapid.SampledFrom([]protocol.Sequence{1, 3, 1 << 30}).Example(next())
			e.Clock += pause.Example(next()) - ms
			e.State = protocol.State{Position: vector.Example(next()), Direction: vector.Example(next()), Up: vector.Example(next()), Speed: number.Example(next())}
			tracker.Handle(e)
			p := tracker.Poses(e.At, protocol.Island)[0]
			if !orthonormal(p) || p.Animation < 0 || (protocol.State{Actor: protocol.Mama, Position: p.Position}).Check() != nil {
				t.Fatalf("seed %d: got %+v", seed, p)
			}
		}
		var p players.Pose
		for range 60 {
			e.At, e.Clock = e.At.Add(67*ms), e.Clock+67*ms
			tracker.Handle(e)
			p = tracker.Poses(e.At, protocol.Island)[0]
		}
		if p.Position != e.State.Position {
			t.Fatalf("seed %d: it rests at %v, want %v", seed, p.Position, e.State.Position)
		}
	}
}

// fullRoom returns a function that draws the next frame of 63 walkers.
func fullRoom() (draw func() []players.Pose) {
	var tracker players.Tracker
	for id := range protocol.MemberID(63) {
		tracker.Handle(lan.Event{Kind: lan.Joined, Member: id + 1, At: epoch})
	}
	var frames int
	return func() []players.Pose {
		now := time.Duration(frames) * frame
		for id := protocol.MemberID(frames%4 + 1); id <= 63; id += 4 {
			tracker.Handle(stateEvent(id, now, standingAt(6*now.Seconds())))
		}
		frames++
		return tracker.Poses(epoch.Add(now), protocol.Island)
	}
}

func TestAFrameAllocatesNothing(t *testing.T) {
	draw := fullRoom()
	second := func() {
		for range 60 {
			draw()
		}
	}
	if allocations := testing.AllocsPerRun(5, second); allocations != 0 || len(draw()) != 63 {
		t.Errorf("%v allocations a second, for %d players", allocations, len(draw()))
	}
}

func BenchmarkFrameOfAFullRoom(b *testing.B) {
	b.ReportAllocs()
	for draw := fullRoom(); b.Loop(); {
		draw()
	}
}
