package players_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/protocol"
)

func jitter(most time.Duration) func(float64) time.Duration {
	dice := rand.New(rand.NewPCG(1, 2))
	return func(float64) time.Duration { return time.Duration(dice.Int64N(int64(most))) }
}

func wantEvenSteps(t *testing.T, frames []drawn) {
	t.Helper()
	for _, f := range frames {
		if math.Abs(f.step-step) > step/20 {
			t.Fatalf("at %.2f s the step is %.4f, want %.4f", f.seconds, f.step, step)
		}
	}
}

func TestUnevenArrivalsGiveEvenSteps(t *testing.T) {
	wantEvenSteps(t, (&stage{script: walk(0, 99), transit: jitter(40 * ms)}).run(20)[120:])
}

func TestDelayFollowsTheLinkAndStaysUnderTheGames(t *testing.T) {
	s := stage{script: walk(0, 999)}
	for i, link := range []struct {
		name        string
		transit     func(float64) time.Duration
		least, most time.Duration
	}{
		{"clean", nil, 67 * ms, 72 * ms},
		{"jittery", jitter(20 * ms), 82 * ms, 91 * ms},
		{"losing every third state", func(float64) time.Duration { return []time.Duration{ms, ms, lost}[s.sequence%4%3] }, 80 * ms, 90 * ms},
		{"slow", func(float64) time.Duration { return 300 * ms }, 366 * ms, 372 * ms},
		{"clean again", nil, 67 * ms, 72 * ms},
	} {
		s.transit = link.transit
		if got := last(s.run(10 * float64(i+1))).delay(0); got < link.least || got > link.most {
			t.Errorf("%s: the delay is %v, want %v to %v", link.name, got, link.least, link.most)
		}
	}
}

func TestARestNeitherRaisesTheDelayNorSmearsTheStart(t *testing.T) {
	for start := 30.0; start < 30.5; start += 0.07 {
		for _, f := range (&stage{script: walk(start, 99)}).run(start + 1) {
			switch delay := f.delay(start); {
			case f.seconds < start && f.x != 0, f.step < 0, f.step > step*4/3: // the most that a cubic adds to a dead start
				t.Fatalf("start at %.2f s: at %.2f s it steps %.3f to %.3f", start, f.seconds, f.step, f.x)
			case delay > 80*ms, f.x > step && delay < 60*ms:
				t.Fatalf("start at %.2f s: at %.2f s the delay is %v", start, f.seconds, delay)
			}
		}
	}
}

func TestADriftingClockChangesNothing(t *testing.T) {
	for _, rate := range []float64{0.999, 1.001} {
		s := stage{script: walk(0, 999), clock: func(now time.Duration) time.Duration { return time.Duration(rate * float64(now)) }}
		frames := s.run(300)
		if wantEvenSteps(t, frames[60:]); last(frames).delay(0) < 65*ms || last(frames).delay(0) > 75*ms {
			t.Errorf("at %v times our clock the delay became %v", rate, last(frames).delay(0))
		}
	}
}

func TestAClockThatWrapsOrLeapsIsFollowed(t *testing.T) {
	for _, leap := range []time.Duration{-time.Hour, 2 * time.Second, time.Hour} {
		s := stage{script: walk(0, 99), clock: func(now time.Duration) time.Duration {
			if now > 3*time.Second {
				now += leap
			}
			return time.Hour + now
		}}
		if got := last(s.run(5)).delay(0); got < 65*ms || got > 75*ms {
			t.Errorf("2 s after a leap of %v the delay is %v", leap, got)
		}
	}
}

func TestAnOldFirstStateDoesNotSetTheDelay(t *testing.T) {
	s := stage{script: walk(0.6, 99), transit: func(seconds float64) time.Duration { return max(ms, 450*ms-time.Duration(seconds*1e9)) }}
	if got := last(s.run(0.8)).delay(0.6); got > 80*ms {
		t.Errorf("the delay is %v", got)
	}
}

func TestACurveIsDrawnRoundWhateverTheSpeedFieldSays(t *testing.T) {
	const radius, rate = 3, 2
	s := stage{script: func(seconds float64) protocol.State {
		sin, cos := math.Sincos(rate * seconds)
		return protocol.State{Vehicle: protocol.OnFoot, Position: protocol.Vector{float32(radius * cos), 0, float32(radius * sin)}, Speed: 500}
	}}
	sag := radius * (1 - math.Cos(rate*protocol.StateInterval.Seconds()/2)) // of straight lines
	for _, f := range s.run(5)[30:] {
		if off := math.Abs(math.Sqrt(dot(f.Position, f.Position)) - radius); off > sag/10 {
			t.Fatalf("at %.2f s it is %.5f off the circle; straight lines would be %.5f", f.seconds, off, sag)
		}
	}
}

func TestAStopNeverOvershoots(t *testing.T) {
	for stop := 2.0; stop < 2.07; stop += 0.004 {
		frames := (&stage{script: walk(0, stop)}).run(3)
		end := float64(walk(0, stop)(3).Position[0])
		for _, f := range frames {
			if f.x > end || f.step < 0 || last(frames).x != end {
				t.Fatalf("stop at x %.3f: at %.2f s it steps %.4f to %.4f", end, f.seconds, f.step, f.x)
			}
		}
	}
}

func TestALandingNeverSinks(t *testing.T) {
	for landing := 2.0; landing < 2.07; landing += 0.004 {
		s := stage{script: func(seconds float64) protocol.State {
			state := walk(0, 99)(seconds)
			state.Position[1] = float32(max(0, 2*(landing*landing-seconds*seconds)))
			return state
		}}
		for _, f := range s.run(3) {
			if f.Position[1] < 0 {
				t.Fatalf("at %.2f s it is at height %v", f.seconds, f.Position[1])
			}
		}
	}
}

func TestNearlyStillIsLinear(t *testing.T) {
	// A creep that triples its pace with each state would bend any spline.
	s := stage{script: func(seconds float64) protocol.State {
		state := standingAt(1e-5 * math.Pow(3, min(5, 15*(seconds-1))))
		state.Direction[2] = float32(seconds) // turning keeps the states coming
		return state
	}}
	frames, changes := s.run(1.4), 0
	for i := 65; i < len(frames); i++ {
		if frames[i].step > 1.05*frames[i-1].step {
			changes++
		}
	}
	if changes < 4 || changes > 10 {
		t.Errorf("the step grew in %d of 20 frames, want that only around the 5 states", changes)
	}
}

func TestDeadReckoningBridgesOneLossAndEndsAfter150ms(t *testing.T) {
	wantEvenSteps(t, (&stage{script: walk(0, 99), transit: outage(2.03, 2.1)}).run(4)[30:])

	const newest = 12.1 // sent in frame 121
	frames := (&stage{script: walk(0, 99), transit: outage(2.03, 99)}).run(4)
	if guessed := last(frames).x - newest; guessed < 6*0.1 || guessed > 6*0.15 || frames[135].step != 0 {
		t.Errorf("it went %.2f units past its newest state, and at 2.25 s still steps %v", guessed, frames[135].step)
	}
}

func TestAWrongGuessIsBlendedAway(t *testing.T) {
	s := stage{script: func(seconds float64) protocol.State { // turns back just after a state
		state := standingAt(12 - 6*math.Abs(seconds-2.02))
		state.Direction[0] = float32(math.Copysign(1, 2.02-seconds))
		return state
	}, transit: outage(2.03, 2.1)}
	frames := s.run(3)[30:]
	var farthest float64
	for i, f := range frames[1:] {
		farthest = max(farthest, f.x)
		// Snapping back would be eight steps, and an unblended velocity two.
		if change := math.Abs(f.step - frames[i].step); change > step || dot(f.Direction, frames[i].Direction) < 0.7 {
			t.Errorf("at %.2f s the step changes by %.3f, and the direction from %v to %v", f.seconds, change, frames[i].Direction, f.Direction)
		}
	}
	if want := 12 - 6*(last(frames).seconds-2.09); farthest < 12.3 || math.Abs(last(frames).x-want) > 0.02 {
		t.Errorf("it guessed as far as %.2f and ends at %.2f; want past 12.3, and %.2f", farthest, last(frames).x, want)
	}
}

func TestAfterAStallItCatchesUpWithoutAJump(t *testing.T) {
	frames := (&stage{script: walk(0, 99), transit: outage(2, 3)}).run(3.6)
	for _, f := range frames {
		if f.step < -1e-4 || f.step > 6*step {
			t.Errorf("at %.2f s it steps %.3f", f.seconds, f.step)
		}
	}
	if got := last(frames).delay(0); got > 75*ms {
		t.Errorf("0.6 s after the stall the delay is %v", got)
	}
}

func TestATeleportOrAnotherWorldSnaps(t *testing.T) {
	for name, c := range map[string]struct {
		before   script
		distance float32
		indoors  bool
	}{
		"teleport while walking":  {walk(0, 99), 5, false},
		"teleport while standing": {walk(0, 0), 3, false},
		"a step through a door":   {walk(0, 0), 0.5, true},
	} {
		s := stage{script: func(seconds float64) protocol.State {
			state := c.before(seconds)
			if seconds > 2.4 {
				state.Position[2] = c.distance
				if c.indoors {
					state.World = protocol.Garage
				}
			}
			return state
		}}
		for _, f := range s.run(3) {
			if z := f.Position[2]; z != 0 && z != c.distance || f.seconds > 2.56 && z == 0 {
				t.Errorf("%s: at %.2f s it is at z %v", name, f.seconds, z)
			}
		}
	}
}

func TestAHalfTurnStaysUprightAndTakesSeveralFrames(t *testing.T) {
	s := stage{script: func(seconds float64) protocol.State {
		state := standingAt(0)
		state.Direction[0] = float32(math.Copysign(1, 1.2-seconds))
		return state
	}}
	frames, sideways := s.run(2), 0
	for _, f := range frames {
		if !orthonormal(f.Pose) || f.Up[1] < 0.9999 {
			t.Errorf("at %.2f s the direction is %v and up is %v", f.seconds, f.Direction, f.Up)
		}
		if math.Abs(float64(f.Direction[2])) > 0.3 {
			sideways++
		}
	}
	if sideways < 3 || last(frames).Direction[0] > -0.9999 {
		t.Errorf("it turned in %d frames, to %v", sideways, last(frames).Direction)
	}
}
