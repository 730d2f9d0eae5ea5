package room

import (
	"slices"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

func (r *Room) found() {
	maxMembers := uint8(r.cfg.MaxMembers)
	if r.roster != nil {
		maxMembers = r.roster.MaxMembers
	}
	r.presentSince = r.now
	r.becomeHost(maxMembers, []wire.Seat{{ID: r.cfg.ID, Guest: r.cfg.Guest}})
}

// takeOver keeps the seats of those behind this member in the line. Whoever
// was passed over asks again.
func (r *Room) takeOver() {
	seats := slices.DeleteFunc(slices.Clone(r.roster.Seats), func(s wire.Seat) bool {
		present := s.ID == r.cfg.ID || r.byID[s.ID] != nil || r.hopingFor(s.ID)
		return !present || !slices.Contains(r.line, s.ID)
	})
	r.becomeHost(r.roster.MaxMembers, seats)
}

func (r *Room) becomeHost(maxMembers uint8, seats []wire.Seat) {
	r.roster = &wire.Roster{Term: wire.Term(r.cfg.Random()), MaxMembers: maxMembers, Seats: seats}
	r.seated, r.servingSince = true, r.now
	clear(r.reserved)
	r.choose(r.cfg.ID)
}

// preside is the host's work: seats, and other hosts.
func (r *Room) preside() {
	if r.resolveDoubt(); r.inDoubt {
		return
	}
	for _, p := range r.peers {
		if p.choice == r.cfg.ID && p.roster != nil && r.now < p.deposedAt+reserveTime {
			r.absorb(p)
		}
	}
	r.freeSeats()
	for _, p := range r.peers {
		if p.choice == r.cfg.ID && !r.roster.Has(p.id) && !r.heldByRival(p.id) {
			r.admit(p)
		}
	}
	if rightful(r.roster) != r.cfg.ID {
		r.handOver()
		return
	}
	r.meetRivals()
}

// freeSeats takes back the seats of members that follow someone else, or never came.
func (r *Room) freeSeats() {
	for _, seat := range slices.Clone(r.roster.Seats) {
		if p := r.byID[seat.ID]; seat.ID == r.cfg.ID || p != nil && p.choice == r.cfg.ID {
			delete(r.reserved, seat.ID)
			continue
		}
		if _, ok := r.reserved[seat.ID]; !ok {
			r.reserved[seat.ID] = r.now + reserveTime
		}
		if !r.waiting(r.reserved[seat.ID]) {
			r.unseat(seat.ID)
		}
	}
}

func (r *Room) unseat(id protocol.MemberID) {
	if r.roster.Has(id) {
		r.roster.Seats = slices.DeleteFunc(r.roster.Seats, func(s wire.Seat) bool { return s.ID == id })
		delete(r.reserved, id)
		r.rosterChanged()
	}
}

func (r *Room) seat(s wire.Seat) (seated bool) {
	if r.roster.Has(s.ID) {
		return true
	}
	if len(r.roster.Seats) == int(r.roster.MaxMembers) {
		return false
	}
	r.roster.Seats = append(r.roster.Seats, s)
	r.rosterChanged()
	return true
}

func (r *Room) rosterChanged() {
	r.version++
	r.unsettled = true
}

func (r *Room) admit(p *peer) {
	switch {
	case r.seat(wire.Seat{ID: p.id, Guest: p.hello.Guest}):
		p.toldVersion = 0 // it is waiting, so it does not wait for the pace
	case !p.toldFull && len(r.reserved) == 0: // a reserved seat may yet come free
		p.toldFull = true
		r.tell(p, wire.Control{Kind: wire.ControlFull, MaxMembers: r.roster.MaxMembers})
	}
}

// handOver ends a guest's spell as host. Its last roster names the successor.
func (r *Room) handOver() {
	r.publishAt = 0
	r.publish()
	r.stepDown(succession(r.roster))
}

func (r *Room) stepDown(line []protocol.MemberID) {
	r.line, r.seated, r.patientSince = line, false, r.now
	r.choose(line[0])
}
