package room

import (
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/mesh"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// follow is the review of a member that is not host: it keeps its seat, or looks
// for one. That may make it host.
func (e *election) follow() {
	// A new choice may have sent its roster already, and that may name another.
	// Rosters that name each other would lead round for ever.
	const maxSteps = 4
	for range maxSteps {
		if e.takeSeat() && !e.defect() {
			return
		}
		if e.seated {
			e.seated, e.patientSince = false, e.now()
		}
		before := e.choice
		if !e.followLine() {
			e.lookAround()
		}
		if e.choice == before || e.hosting() || e.failure != nil {
			return
		}
	}
	e.reviewBy(e.now() + deadlockTime)
}

// takeSeat adopts the roster of our choice if it has this member, and reports
// whether that settles who is host.
func (e *election) takeSeat() (seated bool) {
	c := e.contacts.byID[e.choice]
	if offersSeat := c != nil && c.choice == c.id && c.roster.Has(e.cfg.ID); !offersSeat {
		return false
	}
	if c.roster != e.roster {
		if e.roster == nil {
			e.presentSince = e.now()
		}
		e.fullSince = 0
		e.mesh.ExpectTimeout(0)
		e.roster, e.line, e.patientSince = c.roster, slices.Collect(succession(c.roster)), e.now()
		for _, seat := range c.roster.Seats {
			e.mesh.Dial(seat.ID, c.peer.Reachable(seat.Addr))
		}
	}
	e.seated = c.claims()
	return e.seated
}

// followLine chooses the first in the line of succession that may still become
// host, strikes off those before it, and reports whether there is one.
func (e *election) followLine() (chosen bool) {
	for ; len(e.line) > 0; e.line, e.patientSince = e.line[1:], e.now() {
		if e.line[0] == e.cfg.ID {
			e.takeOver()
			return true
		}
		if choice, until := e.prospect(e.line[0]); e.now() < until {
			e.choose(choice)
			e.reviewBy(until)
			return true
		}
	}
	return false
}

// prospect says whom to choose while id is first in the line, and until when.
func (e *election) prospect(id protocol.MemberID) (choice protocol.MemberID, until time.Duration) {
	c := e.contacts.byID[id]
	switch {
	case c == nil:
		return id, e.mesh.HopeUntil(id)
	case c.claims():
		return id, never
	case e.contacts.byID[c.choice].claims():
		return c.choice, never
	case c.choice == e.cfg.ID && e.cfg.ID < id:
		// If each waits for the other, the lower id goes ahead.
		return id, e.patientSince + deadlockTime
	default:
		// It may not have noticed yet that the host is gone, least of all if it lacks our quicker means.
		return id, e.patientSince + patience + e.headStartOver(c)
	}
}

// headStartOver is how much sooner than c, which may be nil, this member may have lost its host.
func (e *election) headStartOver(c *contact) time.Duration {
	if c != nil && e.lostHostEarly && !c.has(wire.AllSkills) {
		return e.mesh.TimeoutOf(c.peer)
	}
	return 0
}

// lookAround is what a seeker does that has no line to go by: it asks any host,
// or waits for one, or fails, or founds the room.
func (e *election) lookAround() {
	if c := e.contacts.byID[e.choice]; c.claims() {
		e.waitForGhost(c)
		return
	}
	e.fullSince = 0
	if i := slices.IndexFunc(e.contacts.all, (*contact).claims); i >= 0 {
		e.choose(e.contacts.all[i].id)
		return
	}
	e.choose(0)
	switch until, fault := e.signsOfRoom(); {
	case e.now() < e.listenUntil:
		e.reviewBy(e.listenUntil)
	case e.now() < until:
		e.reviewBy(until)
	case fault != nil && e.mesh.Stage() == mesh.Joining:
		e.failure = &failure{reason: wire.Left, cause: fault}
	case e.cfg.JoinOnly && e.roster == nil:
		e.failure = &failure{reason: wire.Left, cause: noRoomError(e.cfg.Name)}
	default:
		e.found()
	}
}

// waitForGhost gives a full room the time to drop this player's former self.
func (e *election) waitForGhost(host *contact) {
	switch until := e.fullSince + timeoutOf(host.facts) + ghostMargin; {
	case e.fullSince == 0:
	case e.now() < until:
		e.reviewBy(until)
	default:
		e.failFull(host.roster.MaxMembers)
	}
}

// signsOfRoom says until when to wait for a room that seems to exist but has not
// let us in, and what is wrong if it has not by then.
func (e *election) signsOfRoom() (until time.Duration, fault error) {
	timeout := protocol.Timeout
	for _, c := range e.contacts.all {
		timeout = max(timeout, timeoutOf(c.facts))
	}
	e.mesh.ExpectTimeout(timeout)
	latest := e.listenUntil + timeout + hostWait
	if i := slices.IndexFunc(e.contacts.all, e.followsUnreached); i >= 0 {
		return latest, unreachedHostError(e.contacts.all[i])
	}
	mayKnowHost := func(c *contact) bool { return !c.peer.Link().Heard() || c.choice != 0 }
	if e.contacts.some(mayKnowHost) {
		return latest, nil
	}
	if addr, answerBy, awaited := e.mesh.Awaited(); awaited && e.mesh.Stage() == mesh.Joining {
		until, fault = min(answerBy, latest), mesh.UnreachableError(addr)
	}
	if e.refusal != nil {
		fault = e.refusal
		// The refuser may be a newcomer that is refused in turn, by one that we are linked to.
		if len(e.contacts.all) > 0 {
			until = max(until, e.listenUntil+refusedWait)
		}
	}
	return until, fault
}
