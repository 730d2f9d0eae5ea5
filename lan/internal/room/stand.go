package room

import (
	"net/netip"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/link"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
)

// publish sends our ROSTER or STATUS to every contact that lacks the newest.
func (e *election) publish() {
	if e.inDoubt {
		return
	}
	var entry link.Entry
	updated := false // some contact got it that had an earlier one
	for _, c := range e.contacts.all {
		hadOne := c.toldVersion != 0
		switch {
		case c.toldVersion == e.version:
		case hadOne && e.now() < e.publishAt:
			e.reviewBy(e.publishAt)
		default:
			if entry.Bytes == nil {
				entry = controlEntry(e.stand())
			}
			e.mesh.Queue(c.peer, entry)
			c.toldVersion, updated = e.version, updated || hadOne
		}
	}
	if updated && e.hosting() {
		e.publishAt = e.now() + rosterPace*time.Duration(len(e.roster.Seats)-1)
	}
}

// publishNow does not keep to the pace of rosters, for one that is this host's last.
func (e *election) publishNow() {
	e.publishAt = 0
	e.publish()
}

// stand is where this member stands, with today's addresses and ages.
func (e *election) stand() wire.Control {
	if !e.hosting() {
		status := wire.Status{Choice: e.choice}
		if c := e.contacts.byID[e.choice]; c != nil {
			status.Addr = c.peer.Addr()
		}
		return wire.Control{Kind: wire.ControlStatus, Status: status}
	}
	roster := &wire.Roster{
		Term: e.roster.Term, MaxMembers: e.roster.MaxMembers,
		Served: e.now() - e.servingSince, Present: e.now() - e.presentSince,
	}
	for _, seat := range e.roster.Seats {
		if c := e.contacts.byID[seat.ID]; c != nil {
			seat.Addr = c.peer.Addr()
		} else if seat.ID == e.cfg.ID {
			seat.Addr = netip.AddrPort{}
		}
		roster.Seats = append(roster.Seats, seat)
	}
	return wire.Control{Kind: wire.ControlRoster, Roster: roster}
}
