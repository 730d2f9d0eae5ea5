package gamemodel

import (
	"errors"
	"time"
)

// hangTime outlasts a hand-over, which takes 11 s from the first click.
const hangTime = 15 * time.Second

// ErrHungHost means that a game was still somebody's host after hanging for 15 s.
var ErrHungHost = errors.New("a game that hangs is still host")

// RunHangs is Run with other trouble: hosts stand still while their connections
// live, and later go on with all that they were sent meanwhile.
func RunHangs(rig Rig, seed uint64) (Report, error) {
	s := newScenario(rig, seed, 1)
	return s.take([]step{
		{"the games started", s.fill},
		{"the host hung and woke", func() { s.hangHosts(1) }},
		{"the host and then its successor hung, and both woke", func() { s.hangHosts(2) }},
	})
}

func (s *scenario) hangHosts(count int) {
	for range count {
		s.play(busyTime)
		for _, g := range s.games {
			if g.hosting && !g.hung {
				s.hang(g)
				break
			}
		}
	}
	for _, g := range s.games {
		g.hung = false
	}
	s.play(busyTime)
}

func (s *scenario) hang(host *game) {
	host.hung = true
	s.play(hangTime)
	for _, g := range s.games {
		if !g.hung && g.host == host.self {
			g.fault = ErrHungHost
		}
	}
}
