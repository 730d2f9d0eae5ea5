package room

import (
	"slices"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// follow keeps this member's seat, or looks for one. It may make it host.
func (r *Room) follow() {
	// A new choice may have sent its roster already, and that may name another.
	// Rosters that name each other would lead round for ever.
	const maxSteps = 4
	for range maxSteps {
		if r.takeSeat() {
			return
		}
		if r.seated {
			r.seated, r.patientSince = false, r.now
		}
		before := r.choice
		if !r.followLine() {
			r.lookAround()
		}
		if r.choice == before || r.hosting() || r.phase >= leaving {
			return
		}
	}
	r.waiting(r.now + deadlockTime)
}

// takeSeat adopts the roster of our choice if it has this member, and reports
// whether that settles who is host.
func (r *Room) takeSeat() bool {
	p := r.byID[r.choice]
	if p == nil || p.choice != p.id || !p.roster.Has(r.cfg.ID) {
		return false
	}
	if p.roster != r.roster {
		if r.roster == nil {
			r.presentSince = r.now
		}
		r.roster, r.line, r.patientSince = p.roster, succession(p.roster), r.now
		for _, seat := range p.roster.Seats {
			r.dial(seat.ID, p.reachable(seat.Addr))
		}
	}
	r.seated = p.claims()
	return r.seated
}

// followLine chooses the first in the line of succession that may still become
// host, and reports whether there is one.
func (r *Room) followLine() bool {
	for ; len(r.line) > 0; r.line, r.patientSince = r.line[1:], r.now {
		if r.line[0] == r.cfg.ID {
			r.takeOver()
			return true
		}
		if choice, ok := r.consider(r.line[0]); ok {
			r.choose(choice)
			return true
		}
	}
	return false
}

func (r *Room) consider(id protocol.MemberID) (choice protocol.MemberID, ok bool) {
	p := r.byID[id]
	switch {
	case p == nil:
		return id, r.hopingFor(id)
	case p.claims():
		return id, true
	case r.byID[p.choice].claims():
		return p.choice, true
	case p.choice == r.cfg.ID && r.cfg.ID < id:
		// If each waits for the other, the lower id goes ahead.
		return id, r.waiting(r.patientSince + deadlockTime)
	default:
		return id, r.waiting(r.patientSince + patience)
	}
}

func (r *Room) hopingFor(id protocol.MemberID) bool {
	d := r.findDial(id)
	return d != nil && d.own && r.waiting(d.hopeUntil)
}

// lookAround is what a member does that has no roster to go by.
func (r *Room) lookAround() {
	if r.byID[r.choice].claims() {
		return
	}
	if i := slices.IndexFunc(r.peers, (*peer).claims); i >= 0 {
		r.choose(r.peers[i].id)
		return
	}
	r.choose(0)
	if r.waiting(r.listenUntil) {
		return
	}
	switch wait, failure := r.signsOfRoom(); {
	case wait:
	case failure != nil && r.phase == joining:
		r.leave(wire.Left, failure)
	default:
		r.found()
	}
}

// signsOfRoom says whether a room seems to exist that has not let us in yet,
// and what is wrong if the wait for it is over.
func (r *Room) signsOfRoom() (wait bool, failure error) {
	knowsHost := func(p *peer) bool { return !p.link.Heard() || p.choice != 0 }
	if slices.ContainsFunc(r.peers, knowsHost) {
		return r.waiting(r.listenUntil + hostWait), nil
	}
	for _, d := range r.dials {
		if d.answerBy != 0 && !d.refused && r.phase == joining {
			if r.waiting(min(d.answerBy, r.listenUntil+hostWait)) {
				return true, nil
			}
			failure = UnreachableError(d.addrs.first())
		}
	}
	if r.refusal != nil {
		return false, r.refusal
	}
	return false, failure
}
