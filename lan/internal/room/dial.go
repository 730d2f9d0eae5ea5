package room

import (
	"net/netip"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// dial is a handshake in progress with one member.
type dial struct {
	id  protocol.MemberID
	key wire.Key
	// own is set when we want the link and repeat our HELLO. A stranger's dial
	// only ever answers, so an unproven address gets no more than it sent.
	own       bool
	addrs     addressList
	tries     int
	relayTurn int

	lost    bool  // the member was in the room
	onlyFor *peer // the link whose STATUS is the one reason for it

	startedAt, triedAt, advertisedAt time.Duration
	hopeUntil, expiresAt             time.Duration

	// answerBy is set for a member that is known to be alive and in the room.
	// Its silence is a fault to report, not a reason to found another room.
	answerBy time.Duration
	reported bool
	refused  bool
}

// Discovered tells the room of a member that advertises the same room name.
// Call it again at least every few seconds while the member is advertised.
// Alive says that it is admitted and was heard since joining began.
func (r *Room) Discovered(now time.Duration, id protocol.MemberID, addrs []netip.AddrPort, alive bool) {
	if r.begin(now) {
		r.seekMember(id, addrs, alive)
		r.settle()
	}
}

// Withdrawn tells the room that a member is no longer advertised.
func (r *Room) Withdrawn(now time.Duration, id protocol.MemberID) {
	if d := r.findDial(id); d != nil && r.begin(now) {
		d.answerBy = 0
		r.unsettled = true
		r.settle()
	}
}

func (r *Room) seekMember(id protocol.MemberID, addrs []netip.AddrPort, alive bool) {
	d := r.dial(id, addrs...)
	if d == nil {
		return
	}
	d.advertisedAt = r.now
	if alive && d.answerBy == 0 {
		d.answerBy = r.now + answerTime
	}
}

// dial starts or renews our own handshake with id. It returns nil if there is
// no need for one.
func (r *Room) dial(id protocol.MemberID, addrs ...netip.AddrPort) *dial {
	if p := r.byID[id]; p != nil {
		p.addrs.add(addrs...)
		return nil
	}
	if id == r.cfg.ID || !id.Valid() || r.phase >= leaving || r.hasLeft(id) {
		return nil
	}
	d := r.findDial(id)
	if d == nil {
		d = r.newDial(id)
	}
	if !d.own {
		r.makeSpace(true, maxOwnDials)
		d.own, d.startedAt, d.hopeUntil = true, r.now, r.now+dialHope
	}
	if d.addrs.add(addrs...) {
		d.tries = min(d.tries, 1)
	}
	d.expiresAt, d.onlyFor = max(d.expiresAt, r.now+dialTime), nil
	r.dialsDue = true
	return d
}

// dialChoice dials the member that p follows. Each link gets one such dial at a
// time, so that it cannot fill the table.
func (r *Room) dialChoice(p *peer, addr netip.AddrPort) {
	if old := r.dialWhere(func(d *dial) bool { return d.onlyFor == p && d.id != p.choice }); old != nil {
		r.removeDial(old)
	}
	known := r.findDial(p.choice)
	fresh := known == nil || known.onlyFor == p
	if d := r.dial(p.choice, p.reachable(addr)); d != nil && fresh {
		d.onlyFor = p
	}
}

// redial keeps looking for a member whose link broke, which is what heals a split.
func (r *Room) redial(p *peer, why wire.Reason) {
	d := r.dial(p.id, p.addrs...)
	if d == nil {
		return
	}
	if p.arrived {
		d.lost, d.expiresAt = true, r.now+lostDialTime
	}
	if why == wire.Timeout {
		d.hopeUntil = 0
	}
}

func (r *Room) findDial(id protocol.MemberID) *dial {
	return r.dialWhere(func(d *dial) bool { return d.id == id })
}

func (r *Room) dialWhere(match func(*dial) bool) *dial {
	if i := slices.IndexFunc(r.dials, match); i >= 0 {
		return r.dials[i]
	}
	return nil
}

func (r *Room) newDial(id protocol.MemberID) *dial {
	r.makeSpace(false, maxStrangerDials)
	d := &dial{id: id, key: r.newKey(), expiresAt: r.now + dialTime}
	r.dials = append(r.dials, d)
	return d
}

// makeSpace drops the dial that is nearest its end. Strangers have a cap of
// their own, so that they cannot push out the members that we look for.
func (r *Room) makeSpace(own bool, limit int) {
	var first *dial
	count := 0
	for _, d := range r.dials {
		if d.own == own {
			count++
			if first == nil || d.expiresAt < first.expiresAt {
				first = d
			}
		}
	}
	if count >= limit {
		r.removeDial(first)
	}
}

func (r *Room) removeDial(d *dial) {
	r.dials = slices.DeleteFunc(r.dials, func(e *dial) bool { return e == d })
	r.dialsDue = true // the others may now go faster
}

func (r *Room) newKey() wire.Key {
	for {
		key := wire.MakeKey(r.cfg.Random())
		dialled := r.dialWhere(func(d *dial) bool { return d.key.Token() == key.Token() })
		if key.Valid() && r.byToken[key.Token()] == nil && dialled == nil {
			return key
		}
	}
}

func (r *Room) tickDials() {
	r.dialsDue = false
	r.dials = slices.DeleteFunc(r.dials, func(d *dial) bool {
		return r.now >= d.expiresAt && (!d.own || r.roster == nil || !r.roster.Has(d.id))
	})
	young := 0
	for _, d := range r.dials {
		if d.own && d.tries < quickDials {
			young++
		}
	}
	for _, d := range r.dials {
		if !d.own || d.refused {
			continue
		}
		if r.due(r.nextTry(d, young)) {
			r.tryDial(d, young)
			r.due(r.nextTry(d, young))
		}
		if r.phase == playing && d.answerBy != 0 && !d.reported && !d.lost && r.now >= d.answerBy+r.strain.Slack {
			d.reported = true
			r.emit(Event{Kind: Warning, Err: UnreachableError(d.addrs.first())})
		}
	}
}

// nextTry makes young dials share the pace of one, or a large room that starts
// on one machine would drown in its own repeats.
func (r *Room) nextTry(d *dial, young int) time.Duration {
	pace := memberRetry
	if r.phase == joining {
		pace = newcomerRetry
	}
	switch {
	case d.tries == 0:
		return 0
	case r.now >= d.startedAt+lostDialAge && r.now >= d.advertisedAt+dialTime:
		return d.triedAt + lostDialRetry
	default:
		return d.triedAt + max(backOff(pace, d.tries), min(pace*time.Duration(young), lostDialRetry)) + r.strain.Slack
	}
}

// tryDial sends one round of HELLOs.
func (r *Room) tryDial(d *dial, young int) {
	addrs := d.addrs
	if d.tries == 0 {
		addrs = addrs[:min(len(addrs), 1)] // the best one, which gets a head start
	}
	for _, addr := range addrs {
		r.sendHello(path{addr: addr}, d.id, d.key, 0)
	}
	// When many have not answered yet, the cause is not a gap that a detour would bridge.
	if r.now >= d.startedAt+dialDetourAfter+r.strain.Slack && (young <= relaysPerTry || d.tries >= quickDials/2) {
		r.eachRelay(d.id, &d.relayTurn, func(via path) { r.sendHello(via, d.id, d.key, 0) })
	}
	d.tries++
	d.triedAt = r.now
}

func backOff(pace time.Duration, tries int) time.Duration {
	return min(pace<<min(max(tries-quickDials, 0), 8), slowestDial)
}
