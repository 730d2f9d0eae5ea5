package mesh

import (
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// This file says when a link is given up.

// SetTimeout sets how long a member may be silent, for the links whose other end knows of it too.
func (m *Mesh) SetTimeout(timeout time.Duration) {
	if timeout == m.strain.Timeout {
		return
	}
	m.strain.Timeout = timeout
	for _, p := range m.peers.live {
		m.peers.touch(p)
	}
}

// ExpectTimeout names that of a room in which the owner waits for a seat, or 0. Its links to strangers outlast that.
func (m *Mesh) ExpectTimeout(timeout time.Duration) { m.expectedTimeout = timeout }

// TimeoutOf is how long p may be silent.
func (m *Mesh) TimeoutOf(p *Peer) time.Duration {
	switch {
	case !p.hello.Has(wire.KeepsFacts):
		return protocol.Timeout
	case m.carriage.role != straight || m.now < m.carriage.bundledUntil:
		return max(m.strain.Timeout, protocol.Timeout) // keep-alives are rare then, and wait for the carrier
	default:
		return m.strain.Timeout
	}
}

// expiresAt is when the link ends as "timeout", unless something comes before.
func (m *Mesh) expiresAt(p *Peer) time.Duration {
	switch silentAt := p.link.ExpiresAt(m.TimeoutOf(p)); {
	case !p.link.Heard():
		return p.linkedAt + unheardTime
	case !p.trusted:
		return min(silentAt, p.linkedAt+max(m.strain.Timeout, m.expectedTimeout, protocol.Timeout)+strangerMargin)
	default:
		return silentAt
	}
}

// jammedAt is when the link ends as "broken" because its stream does not move
// although acks do, as on a path that drops only large datagrams.
func (m *Mesh) jammedAt(p *Peer) time.Duration {
	jamTime := max(m.TimeoutOf(p), protocol.Timeout) + jamMargin
	return min(p.link.StuckAt(), Never-jamTime) + jamTime
}
