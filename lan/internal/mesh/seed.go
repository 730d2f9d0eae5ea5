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
	addr     netip.AddrPort
	key      wire.Key          // of its probes, which an answer repeats
	id       protocol.MemberID // who answered last
	tries    int
	nextAt   time.Duration
	answerBy time.Duration // when silence is worth reporting; Never for a guess
	silent   bool          // its silence has been reported
	reported bool          // so has an answer that does not let us in
}

// AddSeed makes the mesh look for a member at addr. A guess is one of several
// ports of a host: it is asked slowly, and its silence is not reported.
func (m *Mesh) AddSeed(addr netip.AddrPort, guess bool) {
	known := slices.ContainsFunc(m.seeds, func(s *seed) bool { return s.addr == addr })
	if known || len(m.seeds) == maxSeeds || m.stage == Leaving {
		return
	}
	s := &seed{addr: addr, key: m.newKey(), nextAt: m.now, answerBy: m.now + answerTime}
	if guess {
		s.tries, s.answerBy = quickDials+2, Never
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

// tickSeeds sends the probes that are due.
func (m *Mesh) tickSeeds() {
	for _, s := range m.seeds {
		if found := s.id == m.cfg.ID || m.peers.byID[s.id] != nil; found {
			continue
		}
		if m.now >= s.nextAt {
			m.probe(s)
		}
		m.tickBy(s.nextAt)
	}
}

func (m *Mesh) probe(s *seed) {
	m.transmit(path{addr: s.addr}, wire.AppendProbe(m.datagram[:0], s.key, protocol.MaxMembers, wire.RequestSize))
	s.tries++
	s.nextAt = m.now + backOff(newcomerRetry, s.tries)
	if m.now >= s.answerBy && !s.silent && !s.reported && !m.hostAnswered(s.addr.Addr()) {
		s.silent = true
		m.reports.add(Report{Kind: Trouble, Err: UnreachableError(s.addr)})
	}
}

func (m *Mesh) hostAnswered(ip netip.Addr) bool {
	return slices.ContainsFunc(m.seeds, func(s *seed) bool { return s.id != 0 && s.addr.Addr() == ip })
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
	seed.id, seed.nextAt = info.From, m.now+slowestDial
	if info.Room == m.cfg.Room {
		m.Discovered(info.From, []netip.AddrPort{seed.addr}, info.MaxMembers > 0)
	} else if !seed.reported && seed.answerBy != Never {
		seed.reported = true
		m.reports.add(Report{Kind: Trouble, Err: fmt.Errorf("the member at %v is in room %q, not %q", seed.addr, info.Room, m.cfg.Room)})
	}
	return true
}

// Probe is a question about the room, which only the owner can answer.
type Probe struct {
	from  path
	key   wire.Key
	first uint8 // the index of the first member asked for
	size  int   // which the answer must not exceed
}

func (m *Mesh) onProbe(from path, s wire.Signal, size int) (used bool) {
	first, err := s.Probe()
	if err != nil || !from.direct() || m.stage == Leaving || !m.replies.allow(m.now, from) {
		return false
	}
	m.reports.add(Report{Kind: Probed, Probe: &Probe{from: from, key: s.Key, first: first, size: size}})
	return true
}

// Answer replies to a probe with the room's host, its limit and all its members.
func (m *Mesh) Answer(p *Probe, host protocol.MemberID, maxMembers int, members []wire.InfoMember) {
	info := wire.Info{
		Key: p.key, From: m.cfg.ID, Fingerprint: m.cfg.Fingerprint, Host: host, Room: m.cfg.Room,
		MaxMembers: uint8(maxMembers), Total: uint8(len(members)), First: p.first, Members: members[min(int(p.first), len(members)):],
	}
	m.transmit(p.from, info.Append(m.datagram[:0], p.size))
}
