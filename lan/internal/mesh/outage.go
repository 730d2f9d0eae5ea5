package mesh

import "time"

// outage notices that the radio has stopped, as it does for a scan or a microwave oven.
// Frames are then not lost but kept, and whatever is sent meanwhile must cross the air
// before anything fresh can. So the links send nothing until something is heard, but for a
// probe on one of them now and then. In a busy room a few milliseconds of silence give it away.
//
// The cause may also be that most of the room has gone. So the probes start with the member
// that was heard last, and in a long silence they soon reach every link.
type outage struct {
	heardAt   time.Duration
	heardFrom *Peer // the sender of the last packet, whose link may have ended
	// The longest silences that were no outage, in the period that ends at periodEnd and in the one before.
	longestGap, longestBefore time.Duration
	periodEnd                 time.Duration

	holding   bool          // something that is due has been held back
	probedAt  time.Duration // when the first probe left, or Never
	probeAt   time.Duration // when the next does
	probeTurn int
}

// silent reports whether nothing has come for longer than is usual.
func (m *Mesh) silent() bool {
	o := &m.outage
	usual := max(o.longestGap, o.longestBefore)
	silence := m.now - o.heardAt
	unusual := silence > usual+usual/2+silenceMargin+m.strain.Slack
	return unusual && len(m.peers.live) >= outageLinks && m.stage == Playing
}

// noteHeard takes any datagram that was of use, and releases what was held back.
func (m *Mesh) noteHeard() {
	o := &m.outage
	if m.now >= o.periodEnd {
		o.longestBefore, o.longestGap, o.periodEnd = o.longestGap, 0, m.now+gapPeriod
	}
	answeredAtOnce := o.probedAt != Never && m.now < o.probedAt+realOutage
	if wasOutage := o.holding && !answeredAtOnce && m.now >= o.heardAt+realOutage; wasOutage {
		m.strain.Air.NoteOutage(m.now)
	} else {
		o.longestGap = max(o.longestGap, m.now-o.heardAt)
	}
	o.heardAt = m.now
	if o.holding {
		m.release()
	}
}

// release lets the links send what they have held back.
func (m *Mesh) release() {
	m.outage.holding = false
	for _, p := range m.peers.live {
		m.peers.touch(p)
	}
}

// holdBack notes that something is due in a silence, and probes if it is time to.
func (m *Mesh) holdBack() {
	o := &m.outage
	if !o.holding {
		o.holding, o.probedAt, o.probeAt = true, Never, m.now+m.probePace()
		if p := m.lastHeard(); p != nil {
			m.probeLink(p)
		} else if m.carriage.role != carried {
			m.probeLink(m.nextToProbe())
		}
	}
	if m.now >= o.probeAt {
		m.probeLink(m.nextToProbe())
		o.probeAt = m.now + m.probePace()
	}
	m.tickBy(o.probeAt)
}

// probePace is the wait for the next probe in a silence.
func (m *Mesh) probePace() time.Duration {
	links := len(m.peers.live)
	untilRollCall := max(m.outage.heardAt+rollCallAfter-m.now, rollCallTime/time.Duration(links))
	switch {
	case m.carriage.carries():
		return outageProbePace
	case m.carriage.role == carried:
		return untilRollCall // its carrier probes for all, and its successors if it has failed
	default:
		return min(outageProbePace*time.Duration(links), untilRollCall)
	}
}

// lastHeard is the peer that is most likely still there, or nil if that is the carrier.
func (m *Mesh) lastHeard() *Peer {
	if p := m.outage.heardFrom; p != nil && p.live() && p != m.carriage.carrier {
		return p
	}
	return nil
}

// probeLink asks p for an ack, straight and at once.
func (m *Mesh) probeLink(p *Peer) {
	m.outage.probedAt = min(m.outage.probedAt, m.now)
	p.link.Ping()
	m.sendDue(p, false)
	if m.now >= m.outage.heardAt+searchAfter {
		for _, addr := range p.addrs[min(1, len(p.addrs)):] {
			m.challenge(p, path{addr: addr}) // the cause may be that everyone's address has changed
		}
	}
}

// nextToProbe takes the peers in turn, but for the carrier, whose silence may be the cause.
func (m *Mesh) nextToProbe() *Peer {
	o, peers := &m.outage, m.peers.live
	if o.probeTurn = (o.probeTurn + 1) % len(peers); peers[o.probeTurn] == m.carriage.carrier {
		o.probeTurn = (o.probeTurn + 1) % len(peers)
	}
	return peers[o.probeTurn]
}
