package room

import (
	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// A host of the first release knows nothing of a room's facts (facts.go) or of its clock
// (clock.go). So those have a keeper: the first in the line of hosts that announced the
// skill. That is the host, unless the host is too old.

// findKeeper is the keeper as this member sees it, or 0 while it has no seat.
func (r *Room) findKeeper() protocol.MemberID {
	e := &r.election
	if !e.seated {
		return 0
	}
	for id := range succession(e.roster) {
		if id == r.cfg.ID || r.sharesFacts(r.contacts.byID[id]) {
			return id
		}
	}
	return 0
}

// sharesFacts reports whether c, which may be nil, is a member under our host that keeps facts.
func (r *Room) sharesFacts(c *contact) bool {
	return c != nil && c.arrived && c.has(wire.KeepsFacts) && c.choice == r.election.choice
}

func (r *Room) keeping() bool { return r.keeper.id == r.cfg.ID }

// keeper is whose facts and clock this member goes by.
type keeper struct {
	id      protocol.MemberID
	contact *contact // nil for nobody and for this member
}

// reviewKeeper follows a change of keeper, and then what the keeper says.
func (r *Room) reviewKeeper() {
	id := r.findKeeper()
	if found := (keeper{id: id, contact: r.contacts.byID[id]}); found != r.keeper {
		r.keeper = found
		r.chooseHeirs()
		r.clock.changeKeeper(r.now(), id != 0, r.keeping())
	}
	if id != 0 {
		r.reviewFacts()
	}
}
