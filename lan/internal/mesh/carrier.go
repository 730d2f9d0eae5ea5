package mesh

import (
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// On a radio it is frames that count, and a full mesh needs more of them than a crowded
// channel holds. The room then sends its states once, to a carrier, which sends each member
// the newest of all in bundles (bundle.go). Small packets go that way too (post.go).
//
// This file decides who carries. Nobody is asked: a member starts to send bundles, and whoever
// gets them uses their sender. Of two that carry, the one that ranks lower stops.

// role is what a member has to do with bundles.
type role uint8

const (
	straight role = iota // nobody carries
	carried              // another does, or did a moment ago
	carrying
	ceasing // it carries on for ceaseTime, and tells the others to go straight
)

// carriage is this member's part in bundling.
type carriage struct {
	role  role
	since time.Duration // when the role began
	// carrier is whose bundles it uses, while carried. Its link may have ended.
	carrier *Peer
	doubt   doubt
	pace    time.Duration // the time for one round of bundles

	fullSince time.Duration // while straight: since when the air is full, or Never
	calmSince time.Duration // while carrying: since when it would not be, or Never
	calmTime  time.Duration // how long that must last
	startLoad int           // while carrying: the straight load when it began, which did not fit
	ceasedAt  time.Duration // when it last stopped for that reason; 0 before

	// bundledUntil is a time-out after the role last changed. Until then links may be as quiet as they are in bundles.
	bundledUntil time.Duration

	reviewAt time.Duration
	sampleAt time.Duration // when it next measures the queue, if it is its turn to carry
	bundlers int           // the peers that take bundles, as of the last review
	overAir  bool          // whether the way to any of them may cross a radio
	load     loadMeter
}

// loadMeter counts the states, and the packets of values, that this member gets.
type loadMeter struct {
	count, perSecond int
	since            time.Duration
}

func (l *loadMeter) update(now time.Duration) {
	if span := now - l.since; span >= loadPeriod {
		l.perSecond, l.count, l.since = int(time.Duration(l.count)*time.Second/span), 0, now
	}
}

// straightLoad is how many datagrams a second the room sends if nobody carries.
func (c *carriage) straightLoad() int {
	keepAlives := c.bundlers * 3 / 2
	return (c.bundlers + 1) * (c.load.perSecond + keepAlives)
}

// thrift is how much slower to look for a member that does not answer. All do so at once, in air that is full.
func (c *carriage) thrift() int {
	if c.role == straight {
		return 1
	}
	return min(max(c.bundlers/thriftShare, 1), mostThrift)
}

// burst is the air for a packet to every member and its ack. A carrier has nobody to post to, so its own
// message to all goes straight, and takes much longer than the round trips that it measures slice by slice.
func (c *carriage) burst() time.Duration {
	if !c.carries() {
		return 0
	}
	return 2 * time.Duration(c.bundlers) * slowDatagramTime
}

func (c *carriage) carries() bool { return c.role == carrying || c.role == ceasing }

// takesBundles reports whether p is a member that announced them.
func (p *Peer) takesBundles() bool { return p.trusted && p.hello.Bundles && p.live() }

// rank orders would-be carriers, lowest first. A cable halves the frames, and a member that is polled adds a frame's wait.
type rank struct {
	class int
	id    protocol.MemberID
}

func rankOf(wired, polled bool, id protocol.MemberID) rank {
	r := rank{id: id}
	if !wired {
		r.class += 2
	}
	if polled {
		r.class++
	}
	return r
}

func (r rank) before(other rank) bool {
	return r.class < other.class || r.class == other.class && r.id < other.id
}

func (p *Peer) rank() rank { return rankOf(p.hello.Wired, !p.hello.Nudges, p.ID()) }

func (m *Mesh) ownRank() rank { return rankOf(m.cfg.Wired, false, m.cfg.ID) }

// waitForTurn is one step for each member, other than the carrier, that would carry before this one.
func (m *Mesh) waitForTurn(step time.Duration) time.Duration {
	ahead := 0
	for _, p := range m.peers.live {
		if p.takesBundles() && p != m.carriage.carrier && p.rank().before(m.ownRank()) {
			ahead++
		}
	}
	return step * time.Duration(min(ahead, lastTurn))
}

// Air says how full the network is, and who carries.
func (m *Mesh) Air() wire.Air {
	c := &m.carriage
	air := wire.Air{Wired: m.cfg.Wired, Full: m.now-fullTime >= c.fullSince}
	switch c.role {
	case carried:
		air.Full, air.Carrier, air.Pace = true, c.carrier.ID(), c.pace
	case carrying:
		air.Full, air.Carrier, air.Pace = true, m.cfg.ID, c.pace
	default:
	}
	return air
}

// takeRole changes the role. The links' timers depend on it.
func (m *Mesh) takeRole(r role, carrier *Peer) {
	c := &m.carriage
	c.doubt, c.bundledUntil = doubt{}, m.now+protocol.Timeout
	c.role, c.since, c.carrier, c.fullSince, c.calmSince = r, m.now, carrier, Never, Never
	if m.posts.sendAgain(m.now); r != carried {
		m.posts.bag = postBag{} // its links send that again
	}
	for _, p := range m.peers.live {
		p.exemptUntil = 0
		m.peers.touch(p)
	}
}

// goStraight ends being carried. The carrier still passes on what has been waiting for it.
func (m *Mesh) goStraight() {
	for m.postsDueAt() != Never {
		m.sendPosts()
	}
	m.takeRole(straight, nil)
}

// reviewCarriage changes the role if it is time to. Traffic is what calls it, so a quiet room needs no timer.
func (m *Mesh) reviewCarriage() {
	c := &m.carriage
	if m.now >= c.reviewAt {
		c.reviewAt, c.bundlers, c.overAir = m.now+carrierReview, 0, false
		for _, p := range m.peers.live {
			if p.takesBundles() {
				c.bundlers++
				c.overAir = c.overAir || m.overAir(p)
			}
		}
		c.load.update(m.now)
		m.reviewRole()
		m.strain.Thrift, m.strain.Burst = c.thrift(), c.burst()
	}
	switch c.role {
	case straight:
	case carried:
		m.tickBy(max(c.reviewAt, m.carrierOverdueAt())) // until then each bundle calls it
	default:
		m.tickBy(c.reviewAt)
	}
}

func (m *Mesh) reviewRole() {
	switch c := &m.carriage; {
	case m.stage == Leaving:
		// A carrier goes on until its links end, which is what makes its successor take over.
	case c.role == straight:
		m.watchAir()
	case c.role == carried:
		m.watchCarrier()
	case c.role == carrying:
		m.watchForRoom()
	case m.now >= c.since+ceaseTime:
		m.takeRole(straight, nil)
	}
}

// watchAir starts to carry when the air has been full for a while, and nobody before this member has.
func (m *Mesh) watchAir() {
	c, queue := &m.carriage, m.strain.Air.Queue()
	loaded := c.bundlers > 0 && c.straightLoad() >= fullLoad // the load outlasts the links that made it
	turn := m.waitForTurn(startStep)
	if itsTurn := turn == 0 || m.now-turn >= c.fullSince; loaded && itsTurn && m.now >= c.sampleAt {
		m.Ping(m.nextToProbe()) // keep-alives alone would take a second to show a queue, or that it has gone
		c.sampleAt = m.now + samplePace
	}
	crowded := queue > fullQueue && loaded
	jammed := queue > jammedQueue && c.straightLoad() >= jammedLoad
	if !crowded && !jammed {
		c.fullSince = Never
		return
	}
	c.fullSince = min(c.fullSince, m.now)
	if c.bundlers < leastBundlers || m.now < c.fullSince+fullTime+turn {
		return
	}
	if relapse := c.ceasedAt > 0 && m.now < c.ceasedAt+relapseTime; relapse {
		c.calmTime = min(2*c.calmTime, mostCalm)
	} else {
		c.calmTime = leastCalm
	}
	c.pace = 0
	m.startCarrying()
}

// watchForRoom stops carrying once the states would fit the air if they went straight.
func (m *Mesh) watchForRoom() {
	c := &m.carriage
	share := time.Duration(c.straightLoad()) * m.pacer.straightCost(m.cfg.Wired) * 100 / time.Second
	if roomy := share < roomyPercent || c.bundlers < leastBundlers; !roomy {
		c.calmSince = Never
		return
	}
	// A carrier's bursts can be cheaper than scattered datagrams, so a load that did not fit needs more proof.
	wait := c.calmTime
	if doubtful := share >= emptyPercent && c.straightLoad() > c.startLoad*3/4; doubtful {
		wait = max(wait, doubtfulCalm)
	}
	if c.calmSince = min(c.calmSince, m.now); m.now >= c.calmSince+wait {
		c.ceasedAt = m.now
		m.takeRole(ceasing, nil)
	}
}

// hearBundle takes the word of a member that carries at the given pace, or is ceasing to.
func (m *Mesh) hearBundle(from *Peer, pace time.Duration) {
	c := &m.carriage
	switch {
	case pace == 0:
		if from == c.carrier {
			m.goStraight()
			for _, p := range m.peers.live {
				p.link.QueueDrained() // it was last measured in the jam that bundles ended
			}
		}
		return
	case m.stage == Leaving:
		return
	case from == c.carrier:
	case c.role == carrying && m.ownRank().before(from.rank()):
		return
	case c.role == carried && m.carrierIsHeard() && c.carrier.rank().before(from.rank()):
		return
	default:
		m.takeRole(carried, from)
	}
	c.pace = min(pace, slowestRound)
}
