package mesh

import (
	"bytes"
	"slices"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
)

// Busy reports whether Next or Flush has something to do.
func (m *Mesh) Busy() bool { return !m.reports.empty() || m.dials.changed || len(m.peers.touched) > 0 }

// Flush sends what the calls since the last Flush have made due.
func (m *Mesh) Flush() {
	if m.dials.changed {
		m.tickDials()
	}
	m.reviewCarriage()
	silent := m.silent()
	count := len(m.peers.touched) // serving one peer can touch more
	for _, p := range m.peers.touched[:count] {
		p.touched = false
		m.serve(p, silent)
	}
	m.peers.touched = slices.Delete(m.peers.touched, 0, count)
	switch anythingDue := count > 0 || m.outage.holding || m.carriage.role != straight; {
	case !anythingDue:
	case silent && len(m.peers.live) > 0:
		m.holdBack()
	case m.outage.holding:
		m.release()
	default:
		m.flushCarriage()
	}
}

// flushCarriage sends what is due to the carrier, or from it.
func (m *Mesh) flushCarriage() {
	switch m.carriage.role {
	case carried:
		for m.now >= m.postsDueAt() {
			m.sendPosts()
		}
		m.tickBy(m.postsDueAt())
	case carrying, ceasing:
		if m.now >= m.pacer.nextAt {
			m.sendSlice()
		}
		m.tickBy(m.pacer.nextAt)
	default:
	}
}

// serve sends what p's link has due, unless the network is silent, or ends the link.
func (m *Mesh) serve(p *Peer, silent bool) {
	switch {
	case !p.live():
	case m.now >= m.expiresAt(p):
		m.fail(p, wire.Timeout)
	case p.link.Backlog() > MaxBacklog+controlMargin || m.now >= m.jammedAt(p):
		m.fail(p, wire.Broken)
	case silent:
		p.deadline = m.expiresAt(p) // release touches it before
		m.tickBy(p.deadline)
	default:
		m.exemptIfUnanswered(p)
		m.sendDue(p, m.posting(p) && !p.askedDirect)
		m.setHold(p, m.posting(p))
		searchAt := m.searchPaths(p)
		p.deadline = min(p.link.Deadline(m.now), m.expiresAt(p), m.jammedAt(p), searchAt)
		m.tickBy(p.deadline)
	}
}

func (m *Mesh) setHold(p *Peer, posting bool) {
	if posting {
		p.link.SetHold(m.hold())
	} else {
		p.link.SetHold(0)
	}
}

// sendDue sends the link's packets, the small ones through the carrier if posting is set.
func (m *Mesh) sendDue(p *Peer, posting bool) {
	// Until a packet comes, the other end may lack the HELLO that proves our address.
	introduce := !p.link.Heard()
	p.link.SetBudget(m.budget(p))
	m.setHold(p, posting)
	p.askedDirect = false
	hasValues := p.link.HasLatest()
	for {
		if posting && !m.posts.bag.hasRoom() {
			m.sendPosts()
		}
		packet, due := p.link.Poll(m.now, m.frames[:])
		if !due {
			return
		}
		if introduce {
			packet.Frames = bytes.Clone(packet.Frames) // a HELLO on a detour needs their buffer
			m.introduce(p)
			introduce = false
		}
		if posting && len(packet.Frames) <= maxPosted {
			m.post(p, m.makeDatagram(p, packet), packet.HasSegments || hasValues)
		} else {
			m.sendPacket(p, packet)
		}
	}
}
