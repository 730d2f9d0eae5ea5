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
	count := len(m.peers.touched) // serving one peer can touch more
	for _, p := range m.peers.touched[:count] {
		p.touched = false
		m.serve(p)
	}
	m.peers.touched = slices.Delete(m.peers.touched, 0, count)
}

// serve sends what p's link has due, or ends the link.
func (m *Mesh) serve(p *Peer) {
	switch {
	case !p.live():
	case m.now >= p.expiresAt():
		m.fail(p, wire.Timeout)
	case p.link.Backlog() > MaxBacklog+controlMargin || m.now >= p.jammedAt():
		m.fail(p, wire.Broken)
	default:
		m.sendDue(p)
		searchAt := m.searchPaths(p)
		p.deadline = min(p.link.Deadline(m.now), p.expiresAt(), p.jammedAt(), searchAt)
		m.tickBy(p.deadline)
	}
}

func (m *Mesh) sendDue(p *Peer) {
	// Until a packet comes, the other end may lack the HELLO that proves our address.
	introduce := !p.link.Heard()
	p.link.SetBudget(m.budget(p))
	for {
		packet, due := p.link.Poll(m.now, m.frames[:])
		if !due {
			return
		}
		if introduce {
			packet.Frames = bytes.Clone(packet.Frames) // a HELLO on a detour needs their buffer
			m.sendHello(p.path, p.ID(), p.key, p.hello.Key)
			introduce = false
		}
		m.sendPacket(p, packet)
	}
}
