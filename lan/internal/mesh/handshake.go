package mesh

import (
	"slices"

	"github.com/isle-lan/isle-lan/lan/internal/link"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
)

// onHello opens a link only when the HELLO echoes a key that is still unused.
// That proves its address, and that it is no replay of an earlier handshake.
func (m *Mesh) onHello(from path, s wire.Signal) (used bool) {
	h, err := s.Hello()
	if err != nil || !m.isForUs(&h, from) {
		return false
	}
	// A new cause for refusing a HELLO goes here, before any state is kept.
	if h.Fingerprint != m.publicGame().Fingerprint {
		m.onOtherGame(from, &h)
		return false
	}
	if p := m.peers.byID[h.From]; p != nil {
		if repeat := p.hello.Key == h.Key; repeat || m.defend(p, from) {
			return repeat
		}
	}
	if h.Echo != 0 {
		return m.onEcho(from, h)
	}
	if !m.replies.allow(m.now, from) || m.HasLeft(h.From) {
		return false
	}
	switch d := m.findOrStartDial(h.From); {
	case !d.otherPassword:
		m.sendHello(from, h.From, d.key, h.Key)
	case m.stage == Playing:
		m.transmit(from, wire.AppendRefuse(m.datagram[:0], h.Key, wire.RefusedPassword))
	}
	return true
}

func (m *Mesh) isForUs(h *wire.Hello, from path) bool {
	return h.To == m.cfg.ID && h.Room == m.cfg.Room && m.stage != Leaving && from.mayBeFrom(h.From)
}

func (m *Mesh) onEcho(from path, h wire.Hello) (used bool) {
	switch d := m.dials.find(h.From); {
	case d == nil || d.key != h.Echo:
		return false
	case m.private():
		return m.beginExchange(d, h.Key, from)
	default:
		return m.openLink(d, h, from)
	}
}

// defend keeps a link that works against a HELLO from somewhere else, since ids
// are no secret. If the member really has started anew, the ping finds that out.
func (m *Mesh) defend(p *Peer, from path) (kept bool) {
	if !p.trusted || from == p.path || m.unanswered(p) >= detourAfter {
		return false
	}
	if p.link.WaitingSince() == Never && m.now >= p.challengedAt+challengePace {
		p.challengedAt = m.now
		m.Ping(p)
	}
	return true
}

// openLink turns a dial into a link, in place of any that there is to its member.
func (m *Mesh) openLink(d *dial, h wire.Hello, from path) (opened bool) {
	m.dials.remove(d)
	if old := m.peers.byID[d.id]; old != nil {
		d.addrs.add(old.addrs...)
		m.drop(old, wire.Broken, false)
		m.dials.remove(m.dials.find(d.id)) // drop has dialled it again
		m.reports.add(Report{Kind: Down, Peer: old, Reason: wire.Broken, Disowned: true})
	}
	if len(m.peers.live) == maxLinks && !m.dropStranger() {
		return false
	}
	p := &Peer{hello: h, key: d.key, linkedAt: m.now, route: route{addrs: d.addrs}}
	if d.exchange != nil {
		p.sealed = d.exchange.Exchange
	}
	p.link = link.New(link.Config{
		Local: d.key, Remote: h.Key, RemoteWindow: int(h.Window), RemoteNudges: h.Nudges || h.PolledNudges, RemotePolled: !h.Nudges,
		RemoteLanes: int(h.Lanes), RemoteGrants: h.Grants, ShortQueue: m.cfg.ShortQueue,
		Budget: m.budget(p), Overhead: m.sealSize(), Repair: m.cfg.Repair, Strain: &m.strain.Strain,
	}, m.now)
	p.take(from)
	m.peers.add(p)
	m.Ping(p) // the owner may have nothing to say yet, but the handshake must finish
	m.reports.add(Report{Kind: Up, Peer: p})
	return true
}

// dropStranger makes space by ending the oldest link that brought no member.
func (m *Mesh) dropStranger() (dropped bool) {
	i := slices.IndexFunc(m.peers.live, func(p *Peer) bool { return !p.trusted && !slices.Contains(m.wanted, p.ID()) })
	if i >= 0 {
		m.fail(m.peers.live[i], wire.Broken)
	}
	return i >= 0
}
