package mesh

import (
	"slices"
	"time"
)

// crowd counts our own dials that share a pace.
type crowd struct {
	// young dials are in their quick tries. A large room that starts on one machine
	// would drown in its own repeats.
	young int
	// staleAddresses are those of the stale dials. Their machines may be switched off,
	// and what is sent to them then waits in the socket's buffer (probebudget.go).
	staleAddresses int
}

func (m *Mesh) countDials() (c crowd) {
	for _, d := range m.dials.all {
		switch {
		case !d.own:
		case m.stale(d):
			c.staleAddresses += len(d.addrs)
		case d.tries < quickDials && !m.rationed(d):
			c.young++
		}
	}
	return c
}

// stale reports whether nothing has named d's member for a while.
func (m *Mesh) stale(d *dial) bool { return m.now >= d.namedAt+dialTime }

// rationed reports whether d's addresses may be a stranger's victim. A newcomer's
// dials are not rationed, since a player is waiting and joining soon ends.
func (m *Mesh) rationed(d *dial) bool { return !d.vouched && m.stage == Playing }

// tickDials drops the dials that have expired, and repeats the HELLOs that are due.
func (m *Mesh) tickDials() {
	m.dials.changed = false
	m.dials.all = slices.DeleteFunc(m.dials.all, func(d *dial) bool {
		kept := d.own && slices.Contains(m.wanted, d.id)
		return m.now >= d.expiresAt && !kept
	})
	c := m.countDials()
	for _, d := range m.dials.all {
		if !d.own || d.refused {
			continue
		}
		if m.now >= m.nextTry(d, c) {
			m.tryDial(d, c)
		}
		m.tickBy(m.nextTry(d, c))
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

// nextTry is when d's next round of HELLOs is due.
func (m *Mesh) nextTry(d *dial, c crowd) time.Duration {
	pace := memberRetry
	if m.stage == Joining {
		pace = newcomerRetry
	}
	staleWait := stalePace * time.Duration(c.staleAddresses)
	longGone := m.now >= d.startedAt+lostDialAge && m.now >= d.advertisedAt+dialTime
	switch {
	case d.tries == 0:
		return 0
	case longGone && m.stale(d):
		return d.triedAt + max(lostDialRetry, 2*staleWait)
	case m.stale(d):
		return d.triedAt + max(slowestDial, staleWait)
	case m.rationed(d):
		return d.triedAt + max(backOff(pace, d.tries), advertPace) + m.strain.Slack
	default:
		sharedPace := min(pace*time.Duration(c.young), lostDialRetry)
		return d.triedAt + max(backOff(pace, d.tries), sharedPace) + m.strain.Slack
	}
}

// tryDial sends one round of HELLOs.
func (m *Mesh) tryDial(d *dial, c crowd) {
	for _, addr := range m.takeAddresses(d) {
		m.sendHello(path{addr: addr}, d.id, d.key, 0)
	}
	directHadItsChance := m.now >= d.startedAt+dialDetourAfter+m.strain.Slack
	// When many have not answered yet, the cause is not a gap that a detour would bridge.
	manyAreSlow := c.young > relaysPerTry && d.tries < quickDials/2
	if directHadItsChance && !manyAreSlow {
		m.eachRelay(d.id, &d.relayTurn, func(via path) { m.sendHello(via, d.id, d.key, 0) })
	}
	d.tries++
	d.triedAt = m.now
}

// takeAddresses picks the addresses for one round, and counts them against d's ration.
func (m *Mesh) takeAddresses(d *dial) addressList {
	switch {
	case len(d.addrs) == 0 || m.rationed(d) && d.hellosLeft == 0:
		return nil
	case m.rationed(d):
		turn := d.addressTurn % len(d.addrs)
		d.hellosLeft, d.addressTurn = d.hellosLeft-1, turn+1
		return d.addrs[turn : turn+1]
	case d.tries == 0:
		return d.addrs[:1] // the best one gets a head start
	default:
		return d.addrs
	}
}

// backOff is the wait after the given number of tries.
func backOff(pace time.Duration, tries int) time.Duration {
	return min(pace<<min(max(tries-quickDials, 0), 8), slowestDial)
}
