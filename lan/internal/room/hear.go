package room

import "github.com/isle-lan/isle-lan/lan/internal/wire"

// This file is what the rest of the room tells the election. A review follows each call.

// hear takes a contact's STATUS, ROSTER, YIELD or FULL.
func (e *election) hear(from *contact, control wire.Control) {
	switch control.Kind {
	case wire.ControlStatus:
		e.hearStatus(from, control.Status)
	case wire.ControlRoster:
		if from.choice != from.id {
			from.claimedAt = e.now()
		}
		from.choice, from.roster, from.rosterAt = from.id, control.Roster, e.now()
	case wire.ControlYield:
		if forThisTerm := e.hosting() && control.Term == e.roster.Term; forThisTerm && from.claims() {
			e.yieldTo(from)
		}
	case wire.ControlFull:
		if asked := e.choice == from.id && !e.seated; asked {
			e.failure = &failure{reason: wire.Full, cause: fullError(e.cfg.Name, control.MaxMembers)}
		}
	default:
	}
}

func (e *election) hearStatus(from *contact, status wire.Status) {
	if status.Choice == from.id {
		return // only a ROSTER can say that
	}
	if from.choice == from.id {
		from.deposedAt = e.now()
	}
	from.choice, from.choiceAddr, from.toldFull = status.Choice, status.Addr, false
	e.mesh.DialFor(from.peer, status.Choice, status.Addr)
}

// lose takes the end of a link. The contact is no longer among the contacts.
func (e *election) lose(c *contact, why wire.Reason) {
	if e.hosting() {
		e.unseat(c.id)
	}
	// If everyone has gone silent, it is more likely this member that was cut off.
	if lostTheLast := c.arrived && !e.contacts.anyMember(); lostTheLast && why == wire.Timeout {
		e.restartCount()
	}
	e.unsettle()
}
