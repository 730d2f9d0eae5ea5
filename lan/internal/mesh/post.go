package mesh

import (
	"encoding/binary"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// This file is what a member sends through the carrier: its state and values, once for all, and the
// small packets of its links, which would otherwise fill the air with acks and keep-alives.
// Those stay packets of their own links, so the carrier may lose them like any network.

// postBag holds packets that fit one datagram together, each with a member's id.
type postBag struct {
	bytes []byte // for each, the id, a length u16 and the packet
	size  int    // as frames
}

const (
	postOverhead = 3 + 4 // a frame's type and length, and the id
	// maxPost is the largest packet that is posted.
	maxPost = wire.PacketHeaderSize + maxPosted + wire.TagSize
	// postBagSize leaves room, on any path and under any seal, for the start of a BUNDLE or a REFRESH.
	postBagSize = wire.MaxFrames - wire.DetourOverhead - 2*wire.TagSize - 8
)

func (b *postBag) empty() bool { return len(b.bytes) == 0 }

// hasRoom reports whether any packet that may be posted would fit.
func (b *postBag) hasRoom() bool {
	return b.size+postOverhead+maxPost <= postBagSize
}

func (b *postBag) add(id protocol.MemberID, packet []byte) {
	le := binary.LittleEndian
	b.bytes = append(le.AppendUint16(le.AppendUint32(b.bytes, uint32(id)), uint16(len(packet))), packet...)
	b.size += postOverhead + len(packet)
}

// unpack empties the bag into frames of the given type.
func (b *postBag) unpack(to *wire.Builder, t wire.FrameType) {
	le := binary.LittleEndian
	for rest := b.bytes; len(rest) > 0; {
		id, end := protocol.MemberID(le.Uint32(rest)), 6+int(le.Uint16(rest[4:]))
		to.Detour(t, id, rest[6:end])
		rest = rest[end:]
	}
	b.bytes, b.size = b.bytes[:0], 0
}

// posts is what waits to go to the carrier.
type posts struct {
	bag   postBag
	bagAt time.Duration // when it must go; only while it is not empty

	refreshWaits bool
	refreshAt    time.Duration // no REFRESH goes before

	own         keptState
	steadiness  steadiness
	stateAt     time.Duration // when own goes; only while stateWaits
	stateWaits  bool
	stateSentAt time.Duration

	values     keptValues
	valuesAt   time.Duration // when the next may go
	valuesSent uint64        // the carrier has been sent all up to this serial
}

// sendAgain has a new carrier given the state that the last may have dropped.
func (p *posts) sendAgain(now time.Duration) { p.stateWaits, p.stateAt = now < p.own.until, now }

// carriedTo reports whether p gets this member's states in bundles.
func (m *Mesh) carriedTo(p *Peer) bool {
	bundling := m.carriage.role == carried || m.carriage.role == carrying
	answersStraight := m.now < p.exemptUntil && p.link.HeardAt() > p.exemptUntil-exemptTime
	outOfReach := answersStraight && m.now >= p.carriedUntil
	return bundling && p.takesBundles() && !outOfReach
}

// CarrierTo is the member through which p gets this member's states, or 0 if they go straight.
func (m *Mesh) CarrierTo(p *Peer) protocol.MemberID {
	if !m.carriedTo(p) {
		return 0
	}
	return m.Air().Carrier
}

// OfferState replaces the state to send to p. Its body must stay as it is until the next offer.
func (m *Mesh) OfferState(p *Peer, s wire.State) {
	if !m.carriedTo(p) {
		m.OfferStateStraight(p, s)
		return
	}
	p.link.WithdrawState()
	if own := &m.posts.own; m.now >= own.until || own.whole.Stamp != s.Stamp {
		m.keep(own, wire.Carried{Stamp: s.Stamp, Size: len(s.Body), Steady: m.posts.steadiness.add(own.whole, s), Data: s.Body})
		m.posts.stateWaits, m.posts.stateAt = true, m.stateDueAt()
	}
}

// OfferStateStraight is OfferState on p's own link, whoever carries.
func (m *Mesh) OfferStateStraight(p *Peer, s wire.State) {
	p.link.OfferState(s)
	m.peers.touch(p)
}

// Refresh asks the carrier for whole states, since one could not be completed.
func (m *Mesh) Refresh() {
	if m.now >= m.posts.refreshAt {
		m.posts.refreshWaits, m.posts.refreshAt = true, m.now+refreshPace
	}
}

// hold is how long the carrier and the members may keep a packet and its ack.
func (m *Mesh) hold() time.Duration { return 2*(m.postWait()+m.carriage.pace) + holdMargin }

// postWait is how long an ack or a ping waits for a state to travel with.
func (m *Mesh) postWait() time.Duration { return max(leastPostWait, m.carriage.pace) }

// posting reports whether p's small packets go through the carrier.
func (m *Mesh) posting(p *Peer) bool {
	c := &m.carriage
	if c.role != carried || p == c.carrier || !p.takesBundles() || m.now < p.exemptUntil {
		return false
	}
	return p.link.Backlog() < postBacklog && m.unanswered(p) < lastPost
}

// exemptIfUnanswered lets a link do without a carrier that works, but does not reach its member.
func (m *Mesh) exemptIfUnanswered(p *Peer) {
	c := &m.carriage
	if !m.posting(p) {
		return
	}
	sinceChange := m.now - max(c.since, m.strain.Air.OutageEnd())
	overdue := min(m.unanswered(p), sinceChange) >= m.hold()+postPatience
	// If many are overdue, the carrier or the air is to blame, and sending straight would make that worse.
	onlyFew := m.strain.Silent <= mostExempt && m.strain.Air.Queue() < jammedQueue
	if overdue && onlyFew && m.carrierIsHeard() {
		p.exemptUntil = m.now + exemptTime
	}
}

// post puts a packet for p in the bag, which has room. One that is hurried does not wait for a state.
func (m *Mesh) post(p *Peer, packet []byte, hurried bool) {
	posts := &m.posts
	if posts.bag.empty() {
		posts.bagAt = m.now + m.postWait()
	}
	if hurried {
		posts.bagAt = m.now
	}
	posts.bag.add(p.ID(), packet)
}

// postsDueAt is when sendPosts has something to do.
func (m *Mesh) postsDueAt() time.Duration {
	if m.posts.refreshWaits {
		return m.now
	}
	due := Never
	if !m.posts.bag.empty() {
		due = m.posts.bagAt
	}
	if m.posts.stateWaits {
		due = min(due, m.posts.stateAt)
	}
	if m.posts.valuesSent < m.posts.values.newest {
		due = min(due, m.posts.valuesAt)
	}
	return due
}

// stateDueAt is when a state that is offered now goes to the carrier. Where rounds are so slow that
// most states would only replace one another there, some are skipped. That keeps the others fresh,
// as delaying them would not. One that is skipped goes after all if no other follows.
func (m *Mesh) stateDueAt() time.Duration {
	pace := m.carriage.pace
	if notBefore := m.posts.stateSentAt + pace/2; m.now < notBefore {
		return notBefore + min(pace, leastPostWait)
	}
	return m.now
}

// sendPosts sends the carrier the bag, and the state and the values that wait.
func (m *Mesh) sendPosts() {
	posts, carrier := &m.posts, m.carriage.carrier
	b := carrier.link.Begin(m.frames[:])
	posts.bag.unpack(&b, wire.FramePost)
	if posts.refreshWaits {
		b.Refresh()
		posts.refreshWaits = false
	}
	if posts.stateWaits && b.Carry(posts.own.whole) {
		posts.stateWaits, posts.stateSentAt = false, m.now
	}
	send := func() {
		if carrier.live() && !b.Empty() {
			m.sendPacket(carrier, carrier.link.Finish(m.now, &b, false))
		}
		b = carrier.link.Begin(m.frames[:])
	}
	if posts.valuesSent < posts.values.newest {
		if carrier.hello.Has(wire.TakesLatest) {
			m.writeValues(&b, m.cfg.ID, &posts.values, posts.valuesSent, send)
		}
		posts.valuesSent, posts.valuesAt = posts.values.newest, m.now+m.carriage.pace/2
	}
	send()
}
