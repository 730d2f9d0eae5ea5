package mesh

import (
	"cmp"
	"time"
)

// pacer says when a carrier sends its next slice of bundles. The last datagram of each slice asks
// for an ack, and the next slice waits for that. So there is never more than one in the
// network's queue, and rounds are as quick as the air allows, whatever its speed.
type pacer struct {
	slice    slice // the last
	answerer *Peer // whose ack is awaited, or nil
	sentAt   time.Duration
	nextAt   time.Duration

	interval     time.Duration // between slices, smoothed
	datagramTime time.Duration // the air that one takes, smoothed; 0 until a member that answers at once was timed
}

// slice counts what was sent to a few members in one go.
type slice struct {
	datagrams, bytes int
}

// slowTime is how long the slowest radio would take for s.
func (s slice) slowTime() time.Duration {
	return time.Duration(s.datagrams)*slowDatagramTime + time.Duration(s.bytes)*slowByteTime
}

// overAir reports whether what is sent to p may cross a radio.
func (m *Mesh) overAir(p *Peer) bool {
	onCable := m.cfg.Wired && p.hello.Wired
	return !p.path.direct() || !onCable && !p.path.addr.Addr().IsLoopback()
}

// noteSlice follows each slice. Answerer is nil if there was nothing to send.
func (m *Mesh) noteSlice(s slice, answerer *Peer) {
	p, count := &m.pacer, time.Duration(m.carriage.slices())
	if p.sentAt >= m.strain.Air.OutageEnd() {
		p.interval += (min(m.now-p.sentAt, slowestRound/count) - p.interval) / 8
	}
	p.slice, p.answerer, p.sentAt = s, answerer, m.now

	// The ack may be lost, or wait for a frame to be drawn, or behind someone's download.
	// Giving way to that would only starve the game, unless the queue is long.
	longest := 2 * s.slowTime()
	if polled := answerer != nil && !answerer.hello.Nudges; polled {
		longest = s.slowTime() * 3 / 2
	}
	if queue := m.strain.Air.Queue(); queue >= jammedQueue {
		longest += queue
	}
	p.nextAt = m.now + max(longest, quickestRound/count)
	m.carriage.pace = max(p.interval*time.Duration(m.carriage.slices()), quickestRound)
}

// noteAnswer takes the ack for a slice.
func (m *Mesh) noteAnswer() {
	p, count := &m.pacer, time.Duration(m.carriage.slices())
	from := p.answerer
	p.answerer = nil
	// Where rounds are short, a pause leaves air to others and costs little age.
	pause := min((m.now-p.sentAt)/2, roundPause/count)
	p.nextAt = min(p.nextAt, max(m.now+pause, p.sentAt+quickestRound/count))
	showsTheAir := m.overAir(from) || !m.carriage.overAir
	if from.hello.Nudges && showsTheAir && p.slice.datagrams > 2 && p.sentAt >= m.strain.Air.OutageEnd() {
		// The least round trip has one datagram and the ack.
		each := (m.now - p.sentAt - m.strain.Air.Least) / time.Duration(p.slice.datagrams-1)
		before := cmp.Or(p.datagramTime, each)
		p.datagramTime = max(before+(each-before)/16, 1)
	}
}

// straightCost is the air that one datagram between two stations takes.
func (p *pacer) straightCost(wired bool) time.Duration {
	switch {
	case p.datagramTime == 0:
		return slowDatagramTime
	case wired:
		return 2 * p.datagramTime // ours cross it only once
	default:
		return p.datagramTime
	}
}
