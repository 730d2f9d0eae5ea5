package room

import (
	"slices"
	"time"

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
		if c.isOutsider() && c.saysItIsHost() {
			losers = append(losers, c) // it then asks for a seat, and gets one or hears why not
			continue
		}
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

// seniority is what a host's claim is judged by. Its times are on our clock.
type seniority struct {
	guest                      bool
	servingSince, presentSince time.Duration
}

// seniority is that of a contact that claims. A roster gives ages, and not times.
func (c *contact) seniority() seniority {
	return seniority{guest: c.guest(), servingSince: c.rosterAt - c.roster.Served, presentSince: c.rosterAt - c.roster.Present}
}

// beganWith reports whether only their presence can tell two hosts apart, as with two successors.
func (s seniority) beganWith(other seniority) bool {
	return s.guest == other.guest && (s.servingSince-other.servingSince).Abs() < sameService
}

// outranks prefers a host that is no guest, then the longer service, then the longer presence.
func (s seniority) outranks(other seniority) bool {
	switch {
	case s.guest != other.guest:
		return other.guest
	case s.beganWith(other):
		return s.presentSince < other.presentSince
	default:
		return s.servingSince < other.servingSince
	}
}

func (e *election) outranksUs(rival *contact) bool {
	return rival.seniority().outranks(seniority{guest: e.cfg.Guest, servingSince: e.servingSince, presentSince: e.presentSince})
}

// yieldTo follows winner. Should that go away, our own roster's line comes after it.
func (e *election) yieldTo(winner *contact) {
	e.stepDown(slices.AppendSeq([]protocol.MemberID{winner.id}, succession(e.roster)))
}

// heldByRival reports whether a member's host has yet to yield.
func (e *election) heldByRival(id protocol.MemberID) bool {
	return e.contacts.some(func(c *contact) bool { return c.claims() && c.roster.Has(id) })
}

// justYielded reports whether c was a host a moment ago, follows us now, and has not been absorbed.
func (e *election) justYielded(c *contact) bool {
	return c.choice == e.cfg.ID && c.roster != nil && c.bar == wire.NoBar && e.now() < c.deposedAt+reserveTime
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
