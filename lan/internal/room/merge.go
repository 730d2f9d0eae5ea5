package room

import (
	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// Two rooms with one name merge once their hosts, the rivals, are linked:
//
//  1. The rival with the lower id decides for both (meetRivals). If each decided,
//     the delay between them could make both stay, or both go.
//  2. The loser follows the winner (yieldTo), and its members follow its STATUS.
//  3. The winner reserves seats for them in their old order (absorb), and seats
//     none of them before that (heldByRival).

// meetRivals decides against every other host with a higher id.
func (e *election) meetRivals() {
	var losers []*contact
	for _, c := range e.contacts.all {
		if oursToDecide := c.claims() && c.id > e.cfg.ID; !oursToDecide {
			continue
		}
		if e.outranksUs(c) {
			e.yieldTo(c)
			return
		}
		losers = append(losers, c)
	}
	for _, c := range losers {
		if told := c.toldToYield != nil && *c.toldToYield == c.roster.Term; !told {
			c.toldToYield, c.toldVersion = &c.roster.Term, 0
			e.publish() // a YIELD counts only after a claim
			tell(e.mesh, c, wire.Control{Kind: wire.ControlYield, Term: c.roster.Term})
		}
	}
}

// outranksUs prefers the longer service. Hosts that began together, as two
// successors do, go by who has been in the room longer.
func (e *election) outranksUs(rival *contact) bool {
	if rival.guest() != e.cfg.Guest {
		return e.cfg.Guest
	}
	// A roster gives ages and not times, so these are on our clock.
	rivalServingSince := rival.rosterAt - rival.roster.Served
	rivalPresentSince := rival.rosterAt - rival.roster.Present
	if lead := e.servingSince - rivalServingSince; lead.Abs() >= sameService {
		return lead > 0
	}
	return rivalPresentSince < e.presentSince
}

// yieldTo follows winner. Should that go away, our own roster's line comes after it.
func (e *election) yieldTo(winner *contact) {
	e.stepDown(append([]protocol.MemberID{winner.id}, succession(e.roster)...))
}

// heldByRival reports whether a member's host has yet to yield.
func (e *election) heldByRival(id protocol.MemberID) bool {
	return e.contacts.some(func(c *contact) bool { return c.claims() && c.roster.Has(id) })
}

// justYielded reports whether c was a host a moment ago, follows us now, and has not been absorbed.
func (e *election) justYielded(c *contact) bool {
	return c.choice == e.cfg.ID && c.roster != nil && e.now() < c.deposedAt+reserveTime
}

// absorb reserves seats for the group of a host that has yielded.
func (e *election) absorb(loser *contact) {
	for _, s := range loser.roster.Seats {
		// A guest must not hand the room to a member that has not asked for it.
		wouldSucceedUs := e.cfg.Guest && !s.Guest
		if s.ID == e.cfg.ID || e.mesh.HasLeft(s.ID) || wouldSucceedUs {
			continue
		}
		if s.Addr = loser.peer.Reachable(s.Addr); e.seat(s) {
			e.mesh.Dial(s.ID, s.Addr)
		}
	}
	loser.roster = nil
}
