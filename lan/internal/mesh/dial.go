package mesh

import (
	"net/netip"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// Dial asks for a link to id, which may be at the given addresses. If there is a
// link already, that learns the addresses.
func (m *Mesh) Dial(id protocol.MemberID, addrs ...netip.AddrPort) { m.dial(id, addrs...) }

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
	d := m.dials.find(id)
	if d == nil {
		d = m.newDial(id)
	}
	if !d.own {
		m.dials.makeSpace(true, maxOwnDials)
		d.own, d.startedAt, d.hopeUntil = true, m.now, m.now+DialHope
	}
	if d.addrs.add(addrs...) {
		d.tries = min(d.tries, 1)
	}
	d.expiresAt, d.onlyFor = max(d.expiresAt, m.now+dialTime), nil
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
	if d := m.dial(id, teller.Reachable(addr)); d != nil && onlyReason {
		d.onlyFor = teller
	}
}

// Discovered dials a member that is advertised under the room's name. Alive says
// that it is admitted and was heard since joining began, so it ought to answer.
func (m *Mesh) Discovered(id protocol.MemberID, addrs []netip.AddrPort, alive bool) {
	d := m.dial(id, addrs...)
	if d == nil {
		return
	}
	d.advertisedAt = m.now
	if alive && d.answerBy == 0 {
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
	d := m.dial(p.ID(), p.addrs...)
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

// tickDials drops the dials that have expired, and repeats the HELLOs that are due.
func (m *Mesh) tickDials() {
	m.dials.changed = false
	m.dials.all = slices.DeleteFunc(m.dials.all, func(d *dial) bool {
		kept := d.own && slices.Contains(m.wanted, d.id)
		return m.now >= d.expiresAt && !kept
	})
	young := m.dials.young()
	for _, d := range m.dials.all {
		if !d.own || d.refused {
			continue
		}
		if m.now >= m.nextTry(d, young) {
			m.tryDial(d, young)
		}
		m.tickBy(m.nextTry(d, young))
		m.reportSilence(d)
	}
}

// reportSilence tells of a member that does not answer. A newcomer's owner asks
// Awaited instead, and the loss of a member has been reported as that.
func (m *Mesh) reportSilence(d *dial) {
	overdue := d.answerBy != 0 && m.now >= d.answerBy+m.strain.Slack
	if overdue && m.stage == Playing && !d.reported && !d.lost {
		d.reported = true
		m.reports.add(Report{Kind: Trouble, Err: UnreachableError(d.addrs.first())})
	}
}

// nextTry makes young dials share the pace of one, or a large room that starts
// on one machine would drown in its own repeats.
func (m *Mesh) nextTry(d *dial, young int) time.Duration {
	pace := memberRetry
	if m.stage == Joining {
		pace = newcomerRetry
	}
	longGone := m.now >= d.startedAt+lostDialAge && m.now >= d.advertisedAt+dialTime
	switch {
	case d.tries == 0:
		return 0
	case longGone:
		return d.triedAt + lostDialRetry
	default:
		sharedPace := min(pace*time.Duration(young), lostDialRetry)
		return d.triedAt + max(backOff(pace, d.tries), sharedPace) + m.strain.Slack
	}
}

// tryDial sends one round of HELLOs.
func (m *Mesh) tryDial(d *dial, young int) {
	addrs := d.addrs
	if d.tries == 0 {
		addrs = addrs[:min(len(addrs), 1)] // the best one, which gets a head start
	}
	for _, addr := range addrs {
		m.sendHello(path{addr: addr}, d.id, d.key, 0)
	}
	directHadItsChance := m.now >= d.startedAt+dialDetourAfter+m.strain.Slack
	// When many have not answered yet, the cause is not a gap that a detour would bridge.
	manyAreSlow := young > relaysPerTry && d.tries < quickDials/2
	if directHadItsChance && !manyAreSlow {
		m.eachRelay(d.id, &d.relayTurn, func(via path) { m.sendHello(via, d.id, d.key, 0) })
	}
	d.tries++
	d.triedAt = m.now
}

// backOff is the wait after the given number of tries.
func backOff(pace time.Duration, tries int) time.Duration {
	return min(pace<<min(max(tries-quickDials, 0), 8), slowestDial)
}
