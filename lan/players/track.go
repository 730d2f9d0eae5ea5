package players

import (
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

const (
	// maxSamples covers the delay even for a sender that sends in every frame.
	maxSamples = 32
	// A step is a teleport if it is longer than twice the top speed allows, by
	// more than teleportSlack units.
	teleportSlack = 1
)

// track is one player's recent path, and the point on it that is being drawn.
type track struct {
	samples  []sample // oldest first, never empty
	sequence protocol.Sequence
	chord    vector        // the mean velocity on the way to the newest sample
	span     time.Duration // how long that way took; 0 at the start of a scene
	resting  bool          // the newest sample repeats the one before, or is the first

	start      time.Time
	playhead   playhead
	correction correction
}

func newTrack(e *lan.Event) *track {
	t := &track{samples: make([]sample, 1, maxSamples), sequence: e.Sequence, resting: true, start: e.At}
	t.samples[0] = sampleOf(e, &sample{rotation: upright})
	t.playhead.observe(0, e.Clock-protocol.StateInterval)
	t.playhead.position = -t.playhead.lag
	return t
}

func sampleOf(e *lan.Event, before *sample) sample {
	return sample{
		clock: e.Clock, position: widen(e.State.Position),
		rotation: facing(widen(e.State.Direction), widen(e.State.Up), before.rotation),
		world:    e.State.World, vehicle: e.State.Vehicle, speed: e.State.Speed, scene: before.scene,
	}
}

func (t *track) newest() *sample { return &t.samples[len(t.samples)-1] }

// add takes the next state. If that proves a guess wrong, the drawn player
// blends over to the truth.
func (t *track) add(e *lan.Event) {
	next := sampleOf(e, t.newest())
	next.clock = max(next.clock, t.newest().clock+time.Millisecond)
	before := t.at(t.playhead.position)

	if t.resting {
		t.restUntil(next.clock, e.Sequence-t.sequence)
		t.playhead.observe(e.At.Sub(t.start), next.clock-protocol.StateInterval)
	} else {
		t.playhead.observe(e.At.Sub(t.start), t.newest().clock)
	}
	t.sequence = e.Sequence
	t.join(&next)
	t.push(next)

	if after := t.at(t.playhead.position); after.position != before.position || after.velocity != before.velocity || after.rotation != before.rotation {
		drawn := t.correction.apply(before)
		t.correction = correct(&drawn, &after)
	}
}

// restUntil extends a rest to just before the state at clock, which is the given
// number of states on. A resting sender is slow, but speaks up when it starts, so
// whatever has changed did not take the whole pause.
func (t *track) restUntil(clock time.Duration, states protocol.Sequence) {
	rest := *t.newest()
	rest.clock = clock - time.Duration(max(1, states))*protocol.StateInterval
	if rest.clock > t.newest().clock+protocol.StateInterval/4 {
		t.push(rest)
	}
}

// join gives next its scene and its velocity. That is the slope of the parabola
// through the last three positions: waiting for a fourth would double the delay.
func (t *track) join(next *sample) {
	last := t.newest()
	span := next.clock - last.clock
	step := next.position.minus(last.position)
	top := max(topSpeed(last.vehicle), topSpeed(next.vehicle), t.chord.length())
	if next.world != last.world || step.length() > 2*top*span.Seconds()+teleportSlack {
		next.scene++
		t.chord, t.span, t.resting = vector{}, 0, true
		return
	}
	chord := step.times(1 / span.Seconds())
	if t.span == 0 {
		t.chord = chord
	}
	speed := chord.length()
	if speed > nearlyStill {
		slope := monotone(chord.plus(chord.minus(t.chord).times(float64(span)/float64(span+t.span))), chord)
		// After a sudden start the parabola would go on gaining speed.
		next.velocity = slope.times(min(1, max(speed, topSpeed(next.vehicle))/slope.length()))
	}
	t.chord, t.span = chord, span
	t.resting = speed <= nearlyStill && next.rotation.near(last.rotation)
}

func (t *track) push(s sample) {
	if len(t.samples) == maxSamples {
		t.samples = slices.Delete(t.samples, 0, 1)
	}
	t.samples = append(t.samples, s)
}

// at is the best knowledge of the player at a time on its clock.
func (t *track) at(clock time.Duration) sample {
	i := len(t.samples) - 1
	for i > 0 && t.samples[i].clock > clock {
		i--
	}
	from := &t.samples[i]
	if clock < from.clock || from == t.newest() || t.samples[i+1].scene != from.scene {
		return guess(*from, clock)
	}
	return between(from, &t.samples[i+1], clock)
}

// advance moves on by a frame, and returns what to draw.
func (t *track) advance(elapsed time.Duration) sample {
	t.correction.elapsed += elapsed
	jump := t.playhead.advance(elapsed)
	drawn := t.correction.apply(t.at(t.playhead.position))
	if jump == 0 {
		return drawn
	}
	t.playhead.position += jump
	truth := t.at(t.playhead.position)
	t.correction = correct(&drawn, &truth)
	return t.correction.apply(truth)
}
