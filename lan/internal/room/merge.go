package room

import (
	"slices"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// meetRivals decides against every other host with a higher id. If both sides
// decided, the delay between them could make both stay, or both go.
func (r *Room) meetRivals() {
	var rivals []*peer
	for _, p := range r.peers {
		if p.claims() && p.id > r.cfg.ID {
			if r.outranksUs(p) {
				r.yieldTo(p)
				return
			}
			rivals = append(rivals, p)
		}
	}
	for _, p := range rivals {
		if p.toldToYield == nil || *p.toldToYield != p.roster.Term {
			p.toldToYield, p.toldVersion = &p.roster.Term, 0
			r.publish() // a YIELD counts only after a claim
			r.tell(p, wire.Control{Kind: wire.ControlYield, Term: p.roster.Term})
		}
	}
}

// outranksUs prefers the longer service. Hosts that began together, as two
// successors do, go by who has been in the room longer.
func (r *Room) outranksUs(rival *peer) bool {
	if rival.hello.Guest != r.cfg.Guest {
		return r.cfg.Guest
	}
	if lead := r.servingSince - (rival.rosterAt - rival.roster.Served); lead.Abs() >= sameService {
		return lead > 0
	}
	return rival.rosterAt-rival.roster.Present < r.presentSince
}

func (r *Room) yieldTo(winner *peer) {
	r.stepDown(append([]protocol.MemberID{winner.id}, succession(r.roster)...))
}

// heldByRival delays a member whose host has yet to yield, so that its group
// is seated in its own order.
func (r *Room) heldByRival(id protocol.MemberID) bool {
	return slices.ContainsFunc(r.peers, func(p *peer) bool { return p.claims() && p.roster.Has(id) })
}

// absorb reserves seats for the group of a host that has yielded.
func (r *Room) absorb(loser *peer) {
	for _, s := range loser.roster.Seats {
		// A guest must not hand the room to a member that has not asked for it.
		if s.ID == r.cfg.ID || r.hasLeft(s.ID) || r.cfg.Guest && !s.Guest {
			continue
		}
		if s.Addr = loser.reachable(s.Addr); r.seat(s) {
			r.dial(s.ID, s.Addr)
		}
	}
	loser.roster = nil
}

func (r *Room) restartCount() {
	r.servingSince, r.presentSince, r.inDoubt = r.now, r.now, false
	if r.hosting() {
		r.rosterChanged()
	}
}

// doubt starts when a member gives up on its host. The host may have slept with
// its clock stopped, so it makes no claim until another member answers.
func (r *Room) doubt(quitter *peer) {
	if quitter.arrived && r.hosting() && !r.inDoubt {
		r.inDoubt, r.doubtSince = true, r.now
		for _, p := range r.peers {
			p.link.Ping()
			r.touch(p)
		}
	}
}

func (r *Room) resolveDoubt() {
	if !r.inDoubt {
		return
	}
	witnesses := slices.DeleteFunc(slices.Clone(r.peers), func(p *peer) bool { return !p.arrived })
	switch {
	case slices.ContainsFunc(witnesses, func(p *peer) bool { return p.link.AnsweredSince(r.doubtSince) }):
		r.inDoubt = false
	case len(witnesses) == 0 || !r.waiting(r.doubtSince+doubtTime):
		r.restartCount()
	}
}
