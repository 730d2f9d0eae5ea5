package mesh

import "time"

// A carrier that has gone silent may have failed, or the air may be jammed. A second
// carrier would make a jam worse. So its successor asks it, and another member as a
// witness, and takes over only if the witness alone answers.

// doubt is that question. It is zero while there is none.
type doubt struct {
	witness     *Peer
	askedAt     time.Duration
	witnessedAt time.Duration // when the witness was found to have answered, or 0
}

// carrierOverdueAt is when the carrier will have been silent for too long.
func (m *Mesh) carrierOverdueAt() time.Duration {
	c := &m.carriage
	if !c.carrier.live() {
		return c.carrier.endedAt
	}
	return max(c.carrier.link.HeardAt(), m.strain.Air.OutageEnd()) + c.longestSilence()
}

func (c *carriage) longestSilence() time.Duration { return carrierSilence + 2*c.pace }

// carrierIsHeard reports whether the carrier has been heard lately, whatever the cause if not.
func (m *Mesh) carrierIsHeard() bool {
	c := &m.carriage
	return c.carrier.live() && m.now < c.carrier.link.HeardAt()+c.longestSilence()
}

// watchCarrier takes over from a carrier that has failed, or that is worse placed.
func (m *Mesh) watchCarrier() {
	c, overdueAt := &m.carriage, m.carrierOverdueAt()
	betterPlaced := m.ownRank().class < c.carrier.rank().class && m.now >= c.since+usurpTime
	switch {
	case betterPlaced:
		m.startCarrying()
	case m.now < overdueAt || m.now < overdueAt+m.waitForTurn(takeOverStep):
		c.doubt = doubt{}
	case !c.carrier.live() || m.witnessedFailure():
		m.startCarrying()
	}
}

func (m *Mesh) witnessedFailure() bool {
	d, retry := &m.carriage.doubt, 2*outageProbePace*time.Duration(len(m.peers.live))
	switch {
	case d.witnessedAt != 0:
		return m.now >= d.witnessedAt+max((d.witnessedAt-d.askedAt)/2, carrierGrace+m.carriage.pace)
	case d.witness != nil && d.witness.link.AnsweredSince(d.askedAt):
		d.witnessedAt = m.now
	case d.witness == nil || m.now >= d.askedAt+max(retry, 2*m.strain.Air.Trip()):
		d.witness, d.askedAt = m.nextWitness(), m.now
		m.probeLink(m.carriage.carrier)
		m.probeLink(d.witness)
	}
	return false
}

func (m *Mesh) nextWitness() *Peer {
	if p := m.lastHeard(); p != nil && p != m.carriage.doubt.witness {
		return p
	}
	return m.nextToProbe()
}
