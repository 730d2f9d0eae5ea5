package room

import (
	"net/netip"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// Host names a host and its spell as one.
type Host struct {
	ID   protocol.MemberID
	Term wire.Term
}

// election is this member's part in agreeing on a host. Every member tells all
// its links where it stands, a host by ROSTER and the others by STATUS, and
// review works out what follows from the last word of each.
type election struct {
	choice protocol.MemberID // whom it follows or asks; itself while it is host
	seated bool              // choice is host, and its roster has this member
	roster *wire.Roster      // the last one that had this member
	line   []protocol.MemberID

	announced   Host // what the application was last told, while it still holds
	announcedAt time.Duration
	refusal     error

	listenUntil  time.Duration
	patientSince time.Duration
	presentSince time.Duration
	servingSince time.Duration
	doubtSince   time.Duration
	inDoubt      bool
	reserved     map[protocol.MemberID]time.Duration // seats not yet asked for

	version   uint64 // of our ROSTER or STATUS
	publishAt time.Duration

	unsettled bool
	reviewAt  time.Duration
}

// standing is a peer's last word, and ours to it.
type standing struct {
	choice    protocol.MemberID // its own id after a ROSTER
	roster    *wire.Roster
	rosterAt  time.Duration
	deposedAt time.Duration

	toldVersion uint64
	toldToYield *wire.Term
	toldFull    bool
}

// claims reports whether p says that it is host. A guest's last roster, which
// hands the room over, is no claim.
func (p *peer) claims() bool {
	return p != nil && p.choice == p.id && p.roster != nil && rightful(p.roster) == p.id
}

func (r *Room) hosting() bool { return r.choice == r.cfg.ID }

// rightful is the member that a roster makes host.
func rightful(roster *wire.Roster) protocol.MemberID {
	return roster.Seats[max(0, slices.IndexFunc(roster.Seats, func(s wire.Seat) bool { return !s.Guest }))].ID
}

// succession lists the members in the order in which they would become host.
func succession(roster *wire.Roster) []protocol.MemberID {
	line := make([]protocol.MemberID, 0, len(roster.Seats))
	for _, guests := range []bool{false, true} {
		for _, s := range roster.Seats {
			if s.Guest == guests {
				line = append(line, s.ID)
			}
		}
	}
	return line
}

func (r *Room) onElectionControl(p *peer, c wire.Control) {
	switch c.Kind {
	case wire.ControlStatus:
		if c.Status.Choice == p.id {
			return
		}
		if p.choice == p.id {
			p.deposedAt = r.now
		}
		p.choice, p.toldFull = c.Status.Choice, false
		r.dialChoice(p, c.Status.Addr)
	case wire.ControlRoster:
		p.choice, p.roster, p.rosterAt = p.id, c.Roster, r.now
	case wire.ControlYield:
		if r.hosting() && c.Term == r.roster.Term && p.claims() {
			r.yieldTo(p)
		}
	case wire.ControlFull:
		if r.choice == p.id && !r.seated {
			r.leave(wire.Full, r.fullError(c.MaxMembers))
		}
	case wire.ControlArrive:
		p.greetedUs = true
		r.arriveIfGreeted(p)
	default:
	}
}

func (r *Room) onLinkEnded(p *peer, why wire.Reason) {
	if r.announced.ID == p.id {
		r.announced = Host{}
	}
	if r.hosting() {
		r.unseat(p.id)
	}
	if p.arrived && why == wire.Timeout && !slices.ContainsFunc(r.peers, func(q *peer) bool { return q.arrived }) {
		r.restartCount()
	}
}

// review brings this member's stand up to date, and tells whom it concerns.
func (r *Room) review() {
	r.unsettled, r.reviewAt = false, never
	if r.phase < leaving && !r.hosting() {
		r.follow()
	}
	if r.phase < leaving && r.hosting() {
		if r.preside(); !r.hosting() {
			r.unsettled = true
		}
	}
	if r.phase >= leaving {
		r.reviewLeaving()
		return
	}
	r.publish()
	r.greet()
	r.announce()
}

// waiting reports whether t is still to come, and if so makes sure of a review then.
func (r *Room) waiting(t time.Duration) bool {
	if r.due(t) {
		return false
	}
	r.reviewAt = min(r.reviewAt, t)
	return true
}

func (r *Room) choose(id protocol.MemberID) {
	if id != r.choice {
		r.choice, r.inDoubt, r.publishAt = id, false, 0
		r.version++
	}
}

// publish sends our ROSTER or STATUS to every peer that lacks the newest.
func (r *Room) publish() {
	if r.inDoubt {
		return
	}
	var entry []byte
	toAll := false
	for _, p := range r.peers {
		if p.toldVersion == r.version || p.toldVersion != 0 && r.waiting(r.publishAt) {
			continue
		}
		if entry == nil {
			entry = r.stand().Append(nil)
		}
		toAll = toAll || p.toldVersion != 0
		p.toldVersion = r.version
		r.queue(p, wire.FrameControl, entry)
	}
	if toAll && r.hosting() {
		r.publishAt = r.now + rosterPace*time.Duration(len(r.roster.Seats)-1)
	}
}

func (r *Room) stand() wire.Control {
	if !r.hosting() {
		status := wire.Status{Choice: r.choice}
		if p := r.byID[r.choice]; p != nil {
			status.Addr = p.addrs.first()
		}
		return wire.Control{Kind: wire.ControlStatus, Status: status}
	}
	r.roster.Served, r.roster.Present = r.now-r.servingSince, r.now-r.presentSince
	for i, seat := range r.roster.Seats {
		if p := r.byID[seat.ID]; p != nil {
			r.roster.Seats[i].Addr = p.addrs.first()
		} else if seat.ID == r.cfg.ID {
			r.roster.Seats[i].Addr = netip.AddrPort{}
		}
	}
	return wire.Control{Kind: wire.ControlRoster, Roster: r.roster}
}

// greet sends ARRIVE to each peer that has a seat under the same host.
func (r *Room) greet() {
	if !r.seated {
		return
	}
	for _, p := range r.peers {
		if !p.greeted && p.choice == r.choice && r.roster.Has(p.id) {
			p.greeted = true
			r.tell(p, wire.Control{Kind: wire.ControlArrive})
			r.arriveIfGreeted(p)
		}
	}
}

// announce names a host only after that host has published a roster. So it
// already knows that it is host when mail for it arrives.
func (r *Room) announce() {
	if !r.seated || !r.hosting() && !r.byID[r.choice].arrived {
		return
	}
	if host := (Host{r.choice, r.roster.Term}); host != r.announced {
		r.announced, r.announcedAt = host, r.now
		r.emit(Event{Kind: HostChanged, Member: host.ID, Term: host.Term})
	}
	if r.phase != joining {
		return
	}
	missing := slices.ContainsFunc(r.roster.Seats, func(s wire.Seat) bool {
		p := r.byID[s.ID]
		return s.ID != r.cfg.ID && (p == nil || !p.arrived)
	})
	if !missing || !r.waiting(r.announcedAt+meetTime) {
		r.phase = playing
		r.emit(Event{Kind: Ready, Member: r.cfg.ID})
	}
}
