package mesh

import (
	"net/netip"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// Dial asks for a link to id, which may be at the given addresses. If there is a
// link already, that learns the addresses.
func (m *Mesh) Dial(id protocol.MemberID, addrs ...netip.AddrPort) { m.dialVouched(id, addrs...) }

func (m *Mesh) dialVouched(id protocol.MemberID, addrs ...netip.AddrPort) *dial {
	d := m.dial(id, addrs...)
	if d != nil {
		d.vouched = true
	}
	return d
}

// dial starts or renews our own handshake with id. It returns nil if there is
// no need for one.
func (m *Mesh) dial(id protocol.MemberID, addrs ...netip.AddrPort) *dial {
	if p := m.peers.byID[id]; p != nil {
		p.addrs.add(addrs...)
		return nil
	}
	if id == m.cfg.ID || !id.Valid() || m.stage == Leaving || m.HasLeft(id) {
		return nil
	}
	d := m.findOrStartDial(id)
	if !d.own {
		m.dials.makeSpace(true, maxOwnDials)
		d.own, d.startedAt, d.hopeUntil = true, m.now, m.now+DialHope
	}
	if d.addrs.add(addrs...) {
		d.tries = min(d.tries, 1)
	}
	d.namedAt, d.expiresAt, d.onlyFor = m.now, max(d.expiresAt, m.now+dialTime), nil
	m.dials.changed = true
	return d
}

// DialFor dials a member that teller has named. Each peer gets one such dial at
// a time, so that it cannot fill the table.
func (m *Mesh) DialFor(teller *Peer, id protocol.MemberID, addr netip.AddrPort) {
	if old := m.dials.where(func(d *dial) bool { return d.onlyFor == teller && d.id != id }); old != nil {
		m.dials.remove(old)
	}
	known := m.dials.find(id)
	onlyReason := known == nil || known.onlyFor == teller
	d := m.dialVouched(id, teller.Reachable(addr))
	if d == nil {
		return
	}
	if d.urgent = true; onlyReason {
		d.onlyFor = teller
	}
}

// Advert is a member that is advertised under the room's name.
type Advert struct {
	ID    protocol.MemberID
	Addrs []netip.AddrPort
	// Fresh says that it was heard since the last Discovered, which is otherwise only a reminder.
	Fresh bool
	// Alive says that it is admitted and was heard since joining began, so it ought to answer.
	Alive bool
}

// Discovered dials a member that is advertised.
func (m *Mesh) Discovered(a Advert) {
	d := m.dial(a.ID, a.Addrs...)
	if d == nil {
		return
	}
	d.advertisedAt = m.now
	if a.Fresh {
		d.hellosLeft = advertHellos
	}
	if a.Alive && d.answerBy == 0 {
		d.answerBy = m.now + answerTime
	}
}

// Withdrawn stops expecting an answer from a member that is no longer advertised.
func (m *Mesh) Withdrawn(id protocol.MemberID) {
	if d := m.dials.find(id); d != nil {
		d.answerBy = 0
	}
}

// redial keeps looking for a member whose link broke, which is what heals a split.
func (m *Mesh) redial(p *Peer, why wire.Reason) {
	d := m.dialVouched(p.ID(), p.addrs...)
	if d == nil {
		return
	}
	if p.trusted {
		d.lost, d.expiresAt = true, m.now+lostDialTime
	}
	if why == wire.Timeout {
		d.hopeUntil = 0
	}
}

// HopeUntil is until when a link to id is likely to open. That is in the past for
// a member that is not being dialled, or has just timed out.
func (m *Mesh) HopeUntil(id protocol.MemberID) time.Duration {
	if d := m.dials.find(id); d != nil && d.own {
		return d.hopeUntil
	}
	return 0
}

// Awaited finds, of the members that ought to answer and have not, the one that
// has the longest to do so.
func (m *Mesh) Awaited() (addr netip.AddrPort, answerBy time.Duration, found bool) {
	for _, d := range m.dials.all {
		if !d.refused && d.answerBy > answerBy {
			addr, answerBy, found = d.addrs.first(), d.answerBy, true
		}
	}
	return addr, answerBy, found
}
