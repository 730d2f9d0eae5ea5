package screen

import (
	"maps"
	"slices"
	"time"
)

// Most terminals tell of presses and repeats, but not of releases. There a key
// counts as down until its next repeat is overdue.
const (
	firstRepeat = 700 * time.Millisecond // X11's default is 660 ms
	nextRepeat  = 150 * time.Millisecond
)

// heldKeys knows, or guesses, which keys are down.
type heldKeys struct {
	releases bool // the terminal reports them
	down     map[string]bool

	latest     string
	pressedAt  time.Time
	quickPress int // presses in a row that came as fast as repeats
}

func (h *heldKeys) press(key string, now time.Time) {
	if h.down == nil {
		h.down = map[string]bool{}
	}
	h.down[key] = true
	if key == h.latest && now.Sub(h.pressedAt) < nextRepeat {
		h.quickPress++
	} else {
		h.quickPress = 0
	}
	h.latest, h.pressedAt = key, now
}

func (h *heldKeys) release(key string) { delete(h.down, key) }

func (h *heldKeys) releaseAll() { h.down, h.latest = nil, "" }

func (h *heldKeys) at(now time.Time) []string {
	if h.releases {
		return slices.Sorted(maps.Keys(h.down))
	}
	patience := firstRepeat
	if h.quickPress > 1 { // one quick press is a double tap
		patience = nextRepeat
	}
	// Only the latest key repeats, so nothing is known of the others.
	if !h.down[h.latest] || now.Sub(h.pressedAt) >= patience {
		return nil
	}
	return []string{h.latest}
}
