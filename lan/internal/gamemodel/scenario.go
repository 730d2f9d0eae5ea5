package gamemodel

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/protocol"
)

// Machine numbers the place where a game runs, from 0.
type Machine int

// Machines is how many games play at once.
const Machines = 5

// GuestMachine is where the guest runs.
const GuestMachine Machine = Machines

// Conn is one game's connection. No method may wait for the network, but Quit
// and Crash may take a second.
type Conn interface {
	Send(m Message)
	// Receive returns what has arrived since the last call.
	Receive() []Message
	// Quit leaves the room.
	Quit()
	// Crash stops without a word to anybody.
	Crash()
}

// Rig is a LAN with one room, which a guest has founded. The guest stays, and
// keeps sending states with a rising x.
type Rig interface {
	// Start begins to connect a game. The machine's last game has ended.
	Start(m Machine) Conn
	// Cut stops two machines hearing each other, until Heal.
	Cut(a, b Machine)
	Heal()
}

// Report says how much of what can go wrong a run has met.
type Report struct {
	Events   int // applied by a host
	Replayed int // events replayed over a snapshot
	Resyncs  int // breaks in the stream of a host that stayed
}

// How games end up out of step, for errors.Is.
var (
	ErrWaiting  = errors.New("left waiting for a snapshot")
	ErrDiverged = errors.New("world differs from the host's")
)

const (
	settleTime = 30 * time.Second
	busyTime   = 500 * time.Millisecond
	// quietTime is how long games must agree before that counts.
	quietTime = 500 * time.Millisecond
)

type scenario struct {
	rig    Rig
	random *rand.Rand
	games  []*game   // by machine; nil where none runs
	order  []Machine // of their starts
	guests int
	report Report
}

// Run plays the scenario, which takes about 40 s. Players click all through each
// piece of trouble. After each, all games must come to have one host and its
// world, and see exactly each other and the guest. Every game has ended on return.
func Run(rig Rig, seed uint64) (Report, error) { return run(rig, seed, 1) }

// RunWithoutGuest is Run on a rig where the games are alone, and found the room.
func RunWithoutGuest(rig Rig, seed uint64) (Report, error) { return run(rig, seed, 0) }

func newScenario(rig Rig, seed uint64, guests int) *scenario {
	return &scenario{rig: rig, guests: guests, random: rand.New(rand.NewPCG(seed, 0)), games: make([]*game, Machines)}
}

func run(rig Rig, seed uint64, guests int) (Report, error) {
	s := newScenario(rig, seed, guests)
	return s.take([]step{
		{"the games started", s.fill},
		{"the host quit", func() { s.endHost(Conn.Quit) }},
		{"a game took the free seat", s.fill},
		{"the host crashed", func() { s.endHost(Conn.Crash); s.play(protocol.Timeout) }},
		{"another game took the free seat", s.fill},
		{"the host and one more were split off", func() { s.split(8*time.Second, s.host(), s.follower()) }},
		{"a game's link to the host broke", s.breakHostLink},
		{"the host was split off", func() { s.split(7*time.Second, s.host()) }},
		{"a game loaded a save", func() { s.play(busyTime); s.games[s.follower()].load() }},
		{"the host loaded a save", func() { s.games[s.host()].load() }},
	})
}

type step struct {
	name string
	run  func()
}

func (s *scenario) take(steps []step) (Report, error) {
	defer s.quitAll()
	for _, step := range steps {
		step.run()
		if err := s.settle(); err != nil {
			return s.report, fmt.Errorf("after %s: %w", step.name, err)
		}
	}
	return s.report, nil
}

func (s *scenario) fill() {
	for m := range Machine(Machines) {
		if s.games[m] == nil {
			s.games[m] = &game{conn: s.rig.Start(m), random: s.random, players: map[protocol.MemberID]float32{}, report: &s.report}
			s.games[m].world[0] = byte(s.random.Uint32()) // each has its own save
			s.order = append(s.order, m)
			s.play(time.Duration(s.random.Int64N(int64(busyTime))))
		}
	}
}

func (s *scenario) host() Machine {
	return Machine(slices.IndexFunc(s.games, func(g *game) bool { return g != nil && g.hosting }))
}

func (s *scenario) follower() Machine {
	return (s.host() + 1 + Machine(s.random.IntN(Machines-1))) % Machines
}

func (s *scenario) endHost(end func(Conn)) {
	s.play(busyTime)
	host := s.host()
	end(s.games[host].conn)
	s.games[host] = nil
	s.order = slices.DeleteFunc(s.order, func(m Machine) bool { return m == host })
}

func (s *scenario) quitAll() {
	for _, m := range s.order {
		s.games[m].conn.Quit()
	}
}

func (s *scenario) split(d time.Duration, machines ...Machine) {
	for other := range GuestMachine + 1 {
		if !slices.Contains(machines, other) {
			for _, m := range machines {
				s.rig.Cut(m, other)
			}
		}
	}
	s.play(d)
	s.rig.Heal()
}

// breakHostLink lets only that link time out, so the host stays the same. The
// other links are cut too, before a detour can use them.
func (s *scenario) breakHostLink() {
	const lead = 450 * time.Millisecond
	m := s.follower()
	s.rig.Cut(m, s.host())
	s.play(lead)
	s.split(protocol.Timeout-lead+lead/4, m)
}

func (s *scenario) play(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); {
		s.frame(true)
	}
}

func (s *scenario) frame(clicking bool) {
	for _, m := range s.order {
		s.games[m].frame(clicking)
	}
	time.Sleep(frameTime)
}

// settle lets players click until the room is whole and a little longer, and
// then waits for the worlds to agree.
func (s *scenario) settle() error {
	deadline := time.Now().Add(settleTime)
	for s.checkRoom() != nil && time.Now().Before(deadline) {
		s.frame(true)
	}
	s.play(busyTime)
	for lastAmiss := time.Now(); time.Since(lastAmiss) < quietTime; s.frame(false) {
		err := s.checkRoom()
		if err == nil {
			err = s.checkWorlds()
		}
		if err != nil {
			if lastAmiss = time.Now(); lastAmiss.After(deadline) {
				return err
			}
		}
	}
	return nil
}

func (s *scenario) checkRoom() error {
	host := s.host()
	if host < 0 {
		return errors.New("no game is host")
	}
	for _, m := range s.order {
		switch g := s.games[m]; {
		case g.fault != nil:
			return g.fault
		case g.host != s.games[host].self:
			return fmt.Errorf("machine %d has host %d, and machine %d has %d", m, g.host, host, s.games[host].self)
		case len(g.players) != len(s.order)-1+s.guests:
			return fmt.Errorf("machine %d sees %d players, not %d games and %d guests", m, len(g.players), len(s.order)-1, s.guests)
		}
	}
	return nil
}

func (s *scenario) checkWorlds() error {
	host := s.games[s.host()]
	for _, m := range s.order {
		switch g := s.games[m]; {
		case g.waiting && g != host:
			return fmt.Errorf("machine %d: %w", m, ErrWaiting)
		case g.world != host.world:
			return fmt.Errorf("machine %d: %w", m, ErrDiverged)
		}
	}
	return nil
}
