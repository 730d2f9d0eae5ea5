package mesh

import (
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// seed is an address at which a member may be. It is probed for the member's
// id whenever there is no link to it, so whoever starts first does not matter.
type seed struct {
	addr  netip.AddrPort
	guess bool              // see AddSeed; cleared by an answer
	key   wire.Key          // of its probes, which an answer repeats
	id    protocol.MemberID // who answered last

	tries       int
	nextAt      time.Duration
	silentSince time.Duration // when it was added, or last had a member of this room
	upUntil     time.Duration // an answer shows until then that its machine is switched on

	answerBy time.Duration // when silence is worth reporting; Never for a guess, and once judged
	reported bool          // an answer that does not let us in has been reported
}

// AddSeed makes the mesh look for a member at addr. A guess is one of several
// ports of a host: it is asked slowly, and its silence is not reported.
func (m *Mesh) AddSeed(addr netip.AddrPort, guess bool) {
	known := slices.ContainsFunc(m.seeds, func(s *seed) bool { return s.addr == addr })
	if known || len(m.seeds) == maxSeeds || m.stage == Leaving {
		return
	}
	s := &seed{addr: addr, guess: guess, key: m.newKey(), nextAt: m.now, silentSince: m.now, answerBy: m.now + answerTime}
	if guess {
		s.answerBy = Never
	}
	m.seeds = append(m.seeds, s)
	m.tickSeeds()
}

func (m *Mesh) findSeed(key wire.Key) *seed {
	if i := slices.IndexFunc(m.seeds, func(s *seed) bool { return s.key == key }); i >= 0 {
		return m.seeds[i]
	}
	return nil
}

// tickSeeds sends the probes that are due, as far as their budget allows.
func (m *Mesh) tickSeeds() {
	var due []*seed
	for _, s := range m.seeds {
		if found := s.id == m.cfg.ID || m.peers.byID[s.id] != nil; found {
			s.silentSince = m.now
			continue
		}
		m.reportSilentSeed(s)
		if m.now >= s.nextAt {
			due = append(due, s)
		} else {
			m.tickBy(s.nextAt)
		}
	}
	slices.SortStableFunc(due, func(a, b *seed) int { return a.rank() - b.rank() })
	for _, s := range due {
		if m.switchedOn(s.addr.Addr()) || m.probes.spend(m.now, s.rank() == 0) {
			m.probe(s)
			m.tickBy(s.nextAt)
		} else {
			m.tickBy(m.now + probeInterval)
		}
	}
}

// rank orders the seeds that compete for the budget. A named port gets four tries for each of a guess.
func (s *seed) rank() int {
	if s.guess {
		return 2 + 4*s.tries
	}
	return s.tries
}

// switchedOn reports whether the machine at ip is known to be there.
func (m *Mesh) switchedOn(ip netip.Addr) bool {
	answered := func(s *seed) bool { return m.now < s.upUntil && s.addr.Addr() == ip }
	linked := func(p *Peer) bool { return p.path.addr.Addr() == ip }
	return ip.IsLoopback() || slices.ContainsFunc(m.seeds, answered) || slices.ContainsFunc(m.peers.live, linked)
}

func (m *Mesh) probe(s *seed) {
	m.transmit(path{addr: s.addr}, wire.AppendProbe(m.datagram[:0], s.key, protocol.MaxMembers, wire.RequestSize))
	s.tries++
	s.nextAt = m.now + s.retryAfter(m.now-s.silentSince)
}

// retryAfter is the wait for the next probe. It grows with the silence.
func (s *seed) retryAfter(silence time.Duration) time.Duration {
	if s.guess {
		return min(max(silence, firstGuessRetry), slowestGuess)
	}
	return min(max(silence/8, backOff(newcomerRetry, s.tries)), slowestNamedProbe)
}

// reportSilentSeed tells, once, of a named address at whose machine nobody has answered.
func (m *Mesh) reportSilentSeed(s *seed) {
	if m.now < s.answerBy {
		m.tickBy(s.answerBy)
		return
	}
	if s.tries == 0 {
		return
	}
	s.answerBy = Never
	sameMachine := func(other *seed) bool { return other.id != 0 && other.addr.Addr() == s.addr.Addr() }
	if !s.reported && !slices.ContainsFunc(m.seeds, sameMachine) {
		m.reports.add(Report{Kind: Trouble, Err: UnreachableError(s.addr)})
	}
}

func (m *Mesh) onInfo(from path, s wire.Signal) (used bool) {
	seed := m.findSeed(s.Key)
	if seed == nil || !from.direct() {
		return false
	}
	info, err := s.Info()
	if err != nil {
		return false
	}
	seed.id, seed.upUntil = info.From, m.now+dialTime
	seed.nextAt = max(seed.nextAt, m.now+slowestDial)
	if info.Room != m.cfg.Room {
		m.reportOtherRoom(seed, info.Room)
		return true
	}
	seed.guess, seed.silentSince = false, m.now
	m.Dial(info.From, seed.addr)
	m.Discovered(Advert{ID: info.From, Alive: info.MaxMembers > 0})
	m.learnGame(info.From, info.Fingerprint)
	return true
}

func (m *Mesh) reportOtherRoom(s *seed, room protocol.RoomName) {
	if !s.reported && !s.guess {
		s.reported = true
		m.reports.add(Report{Kind: Trouble, Err: fmt.Errorf("the member at %v is in room %q, not %q", s.addr, room, m.cfg.Room)})
	}
}
