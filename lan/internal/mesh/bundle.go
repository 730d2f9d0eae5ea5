package mesh

import (
	"cmp"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// This file is the carrier's work, and what a member does with a bundle.

// cargo is what a carrier holds from one member and for it.
type cargo struct {
	kept       keptState
	values     keptValues
	posted     postBag
	served     uint64 // it has been sent every state up to this serial
	servedAt   time.Duration
	wholeUntil time.Duration // until then it gets whole states
}

// rounds is the carrier's place in its round.
type rounds struct {
	serial uint64 // of the state that was kept last
	turn   int    // the index of the peer that was served last
}

func (m *Mesh) startCarrying() {
	c := &m.carriage
	c.calmTime, c.startLoad = cmp.Or(c.calmTime, leastCalm), c.straightLoad()
	m.takeRole(carrying, nil)
	c.pace = max(c.pace, quickestRound)
	m.pacer = pacer{sentAt: m.now, nextAt: m.now, interval: c.pace / time.Duration(c.slices())}
}

func (c *carriage) slices() int { return max((c.bundlers+sliceSize-1)/sliceSize, 1) }

// onCarry keeps a member's state for the next bundles.
func (m *Mesh) onCarry(p *Peer, s wire.Carried) (r Report, ok bool) {
	kept, last := &p.cargo.kept, p.cargo.kept.whole.Stamp
	if m.now >= kept.until || s.Stamp.Complete(last).Sequence.After(last.Sequence) {
		m.keep(kept, s)
	}
	m.correctIfMistaken(p)
	return m.carriedState(p, s), true
}

// correctIfMistaken tells a member that has missed that this one no longer carries, by a pace of 0.
func (m *Mesh) correctIfMistaken(p *Peer) {
	if !m.carriage.carries() && m.now >= p.cargo.servedAt+bundleHeartbeat {
		m.sendBundle(p, false, &slice{})
	}
}

func (m *Mesh) carriedState(from *Peer, s wire.Carried) Report {
	from.link.ExpectNoState()
	m.carriage.load.count++
	return Report{Kind: CarriedState, Peer: from, Carried: s}
}

func (m *Mesh) onBundle(from *Peer, bundle wire.Bundle) {
	m.hearBundle(from, bundle.Pace)
	for id, s, ok := bundle.Next(); ok; id, s, ok = bundle.Next() {
		if p := m.peers.byID[id]; p != nil && p.takesBundles() {
			p.carriedUntil = m.now + carriedMemory
			m.reports.add(m.carriedState(p, s))
		}
	}
}

// onRefresh serves a member afresh that lacks what the states in its bundles build on.
func (m *Mesh) onRefresh(p *Peer) {
	p.cargo.served, p.cargo.wholeUntil = 0, m.now+refreshPace+m.carriage.pace
}

// onPost keeps a packet for the next bundle to its target.
func (m *Mesh) onPost(from *Peer, target protocol.MemberID, packet []byte) {
	m.correctIfMistaken(from)
	to := m.peers.byID[target]
	if !m.carriage.carries() || to == nil || to == from || !to.takesBundles() || len(packet) > maxPost {
		return
	}
	if !to.cargo.posted.hasRoom() {
		m.sendBundle(to, false, &slice{})
	}
	to.cargo.posted.add(from.ID(), packet)
}

// sendSlice serves the members whose turn it is.
func (m *Mesh) sendSlice() {
	due := m.takeTurns(make([]*Peer, 0, sliceSize))
	m.putAnswererLast(due)
	var sent slice
	var answerer *Peer
	for i, p := range due {
		if i == len(due)-1 {
			answerer = p
			m.peers.touch(p) // its link will wait for an ack
		}
		m.sendBundle(p, p == answerer, &sent)
	}
	m.noteSlice(sent, answerer)
}

// putAnswererLast chooses whose ack shows that a slice has got through. It must wait behind
// the others on the air, and should come at once.
func (m *Mesh) putAnswererLast(due []*Peer) {
	prompt := func(p *Peer) bool { return p.hello.Nudges && p.path.direct() && m.unanswered(p) == 0 }
	both := func(p *Peer) bool { return m.overAir(p) && prompt(p) }
	for _, fits := range [...]func(*Peer) bool{both, m.overAir, prompt} {
		if i := slices.IndexFunc(due, fits); i >= 0 {
			due[i], due[len(due)-1] = due[len(due)-1], due[i]
			return
		}
	}
}

// takeTurns moves the round on by one slice, and appends those in it that have something to get.
func (m *Mesh) takeTurns(due []*Peer) []*Peer {
	c, peers := &m.carriage, m.peers.live
	size := (c.bundlers + c.slices() - 1) / c.slices()
	for taken, seen := 0, 0; taken < size && seen < len(peers); seen++ {
		m.rounds.turn = (m.rounds.turn + 1) % len(peers)
		if p := peers[m.rounds.turn]; p.takesBundles() {
			taken++
			if m.hasCargoFor(p) {
				due = append(due, p)
			}
		}
	}
	return due
}

func (m *Mesh) hasCargoFor(p *Peer) bool {
	onlyItsOwn := p.cargo.kept.serial == m.rounds.serial && p.cargo.served+1 == m.rounds.serial
	hasStates := p.cargo.served < m.rounds.serial && !onlyItsOwn
	return hasStates || !p.cargo.posted.empty() || m.now+m.carriage.pace > p.cargo.servedAt+bundleHeartbeat
}

// sendBundle sends p all that is held for it, in as few datagrams as that takes.
func (m *Mesh) sendBundle(p *Peer, asks bool, sent *slice) {
	var pace time.Duration
	if m.carriage.role == carrying {
		pace = m.carriage.pace
	}
	b := p.link.Begin(m.frames[:])
	finish := func(asks bool) {
		sent.datagrams, sent.bytes = sent.datagrams+1, sent.bytes+len(b.Bytes())
		m.sendPacket(p, p.link.Finish(m.now, &b, asks))
		b = p.link.Begin(m.frames[:])
	}
	add := func(id protocol.MemberID, k *keptState) {
		if isNews := k.serial > p.cargo.served && m.now < k.until; !isNews {
			return
		}
		if state := k.forBundle(m.now < p.cargo.wholeUntil); !b.Bundled(id, state) {
			finish(false)
			b.Bundle(pace)
			b.Bundled(id, state)
		}
	}
	p.cargo.posted.unpack(&b, wire.FramePosted)
	b.Bundle(pace)
	add(m.cfg.ID, &m.posts.own)
	for _, from := range m.peers.live {
		if from != p {
			add(from.ID(), &from.cargo.kept)
		}
	}
	if p.hello.Has(wire.TakesLatest) {
		m.bundleValues(&b, p, func() { finish(false) })
	}
	finish(asks)
	p.cargo.served, p.cargo.servedAt = m.rounds.serial, m.now
}
