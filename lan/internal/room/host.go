package room

import (
	"slices"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
)

// found makes this member the host of a room of one.
func (e *election) found() {
	maxMembers := uint8(e.cfg.MaxMembers)
	if e.roster != nil {
		maxMembers = e.roster.MaxMembers
	}
	e.presentSince, e.founder = e.now(), e.founder || e.roster == nil
	e.becomeHost(maxMembers, []wire.Seat{{ID: e.cfg.ID, Guest: e.cfg.Guest}})
}

// takeOver keeps the seats of those behind this member in the line. Whoever
// was passed over asks again.
func (e *election) takeOver() {
	seats := slices.DeleteFunc(slices.Clone(e.roster.Seats), func(s wire.Seat) bool {
		present := s.ID == e.cfg.ID || e.contacts.byID[s.ID] != nil || e.now() < e.mesh.HopeUntil(s.ID)
		return !present || !slices.Contains(e.line, s.ID)
	})
	e.becomeHost(e.roster.MaxMembers, seats)
}

func (e *election) becomeHost(maxMembers uint8, seats []wire.Seat) {
	e.roster = &wire.Roster{Term: wire.Term(e.cfg.Random()), MaxMembers: maxMembers, Seats: seats}
	e.seated, e.servingSince = true, e.now()
	clear(e.reserved)
	e.choose(e.cfg.ID)
}

// preside is a host's review: seats, and other hosts. It may end its spell as host.
func (e *election) preside() {
	if e.resolveDoubt(); e.inDoubt {
		return
	}
	for _, c := range e.contacts.all {
		if e.justYielded(c) {
			e.absorb(c)
		}
	}
	e.freeSeats()
	for _, c := range e.contacts.all {
		if asks := c.choice == e.cfg.ID && !e.roster.Has(c.id); asks && !e.heldByRival(c.id) {
			e.admit(c)
		}
	}
	if rightful(e.roster) != e.cfg.ID {
		e.handOver()
		return
	}
	e.meetRivals()
}

// handOver ends a guest's spell as host. Its last roster names the successor.
func (e *election) handOver() {
	e.publishNow()
	e.stepDown(slices.Collect(succession(e.roster)))
}
