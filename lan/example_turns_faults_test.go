package lan_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan"
)

// cellsRoom runs the turn-based example through faults that it would be slow to show.
type cellsRoom struct {
	*home
	seats []*seat // those still running; the mark 'A' is on the first host
}

func (r *cellsRoom) sit() *seat {
	cfg := r.config(lan.Config{Peers: []string{hostAddr(2).String()}})
	s, err := takeSeat(r.Context(), cfg, 'A'+r.hosts-1)
	must(r, err)
	r.Cleanup(func() { _ = s.session.Close() })
	r.seats = append(r.seats, s)
	return s
}

func (r *cellsRoom) run(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); {
		time.Sleep(20 * time.Millisecond)
		synctest.Wait()
		for _, s := range r.seats {
			must(r, s.update(r.Context()))
		}
	}
}

func (r *cellsRoom) mute(from, to *seat) {
	r.Cut(hostAddr(from.mark-'A'+1).Addr(), hostAddr(to.mark-'A'+1).Addr())
}

func (r *cellsRoom) crash(s *seat) {
	r.seats = slices.DeleteFunc(r.seats, func(other *seat) bool { return other == s })
	for _, other := range r.seats {
		r.mute(s, other)
		r.mute(other, s)
	}
}

func (s *seat) cells() string { return string(bytes.TrimRight(s.game.Board[:], "\x00")) }

func (r *cellsRoom) wantCells(want string) {
	r.Helper()
	for _, s := range r.seats {
		if s.cells() != want || s.game.Turn != len(want) {
			r.Fatalf("%c has %q at turn %d, want %q", s.mark, s.cells(), s.game.Turn, want)
		}
	}
}

func TestTurnExampleKeepsAMoveThatReachedOnlySome(t *testing.T) {
	for missed, name := range map[int]string{1: "the next host missed it", 2: "another member missed it"} {
		t.Run(name, func(t *testing.T) {
			inHome(t, func(h *home) {
				r := &cellsRoom{home: h}
				ann, bob, _, dan := r.sit(), r.sit(), r.sit(), r.sit()
				r.run(time.Second)
				behind := r.seats[missed]
				r.mute(ann, behind)
				must(r, ann.play(r.Context(), 0))
				r.run(60 * time.Millisecond)
				r.crash(ann)
				if behind.cells() != "" || dan.cells() != "A" {
					r.Fatalf("the fault did not happen: %q and %q", behind.cells(), dan.cells())
				}
				must(r, dan.play(r.Context(), 1))
				r.run(10 * time.Second)
				r.wantCells("AD")
				must(r, bob.play(r.Context(), 2))
				r.run(time.Second)
				r.wantCells("ADB")
			})
		})
	}
}

func TestTurnExampleSurvivesTwoCrashesUnderLoss(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			inHome(t, func(h *home) {
				r, dice := &cellsRoom{home: h}, rand.New(rand.NewPCG(seed, 0))
				r.Set(netsim.Impairment{Delay: 5 * time.Millisecond, Loss: 0.3})
				playOn := func(frames int) {
					for range frames {
						s := r.seats[dice.IntN(len(r.seats))]
						must(r, s.play(r.Context(), s.game.Turn))
						r.run(time.Millisecond)
					}
				}
				for range 4 {
					r.sit()
					playOn(20)
				}
				for range 2 {
					r.crash(r.seats[0])
					seen := slices.MaxFunc(r.seats, func(a, b *seat) int { return a.game.Turn - b.game.Turn }).cells()
					playOn(400)
					r.run(2 * time.Second)
					now := r.seats[0].cells()
					if r.wantCells(now); len(now) <= len(seen) || now[:len(seen)] != seen {
						r.Fatalf("%q does not go on from %q", now, seen)
					}
				}
			})
		})
	}
}
