package gateway

import (
	"bytes"
	"sync"
	"time"
)

const (
	// stillRepeats go out after the last change. The game sees a stop only when it gets
	// the same position twice, and some may be lost.
	stillRepeats = 3
	// stillInterval is a tenth of the silence after which the game drops a player.
	stillInterval = 500 * time.Millisecond
)

// stillness thins out the states of a player who stands still. The game takes speed
// from the step between two states and not from their times, so a gap does not show.
type stillness struct {
	mu      sync.Mutex
	last    []byte
	repeats int // of last, up to stillRepeats
	sentAt  time.Time
}

// due reports whether to send a state, given as its body and extra.
func (s *stillness) due(now time.Time, state []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case !bytes.Equal(state, s.last):
		s.last, s.repeats = append(s.last[:0], state...), 0
	case s.repeats < stillRepeats:
		s.repeats++
	case now.Sub(s.sentAt) < stillInterval:
		return false
	}
	s.sentAt = now
	return true
}

// restart makes the next states due.
func (s *stillness) restart() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.repeats = 0
}
