package room

import "github.com/isle-lan/isle-lan/lan/internal/mesh"

// The host that has served longer wins a merge. One that was cut off or asleep
// must not win by that time over the host that its members have since agreed on.
// This file finds out when that may be so.

// restartCount forgets how long this member has served and been present.
func (e *election) restartCount() {
	e.servingSince, e.presentSince, e.inDoubt = e.now(), e.now(), false
	if e.hosting() {
		e.rosterChanged()
	}
}

// startAfresh is for a member that has not run for as long as the time-out. It
// listens like a newcomer, unless it was a host that had nobody to lose.
func (e *election) startAfresh(wasAlone bool) {
	e.restartCount()
	if loneHost := wasAlone && e.hosting(); !loneHost {
		e.choose(0)
		e.line, e.seated = nil, false
		e.listenUntil = e.now() + mesh.DialHope
		e.unsettle()
	}
}

// doubt starts when a member gives up on its host. The host may have slept with
// its clock stopped, so it makes no claim until another member answers.
func (e *election) doubt() {
	if e.hosting() && !e.inDoubt {
		e.inDoubt, e.doubtSince = true, e.now()
		for _, c := range e.contacts.all {
			e.mesh.Ping(c.peer)
		}
	}
}

// resolveDoubt ends a doubt once a member has answered, or none will.
func (e *election) resolveDoubt() {
	vouches := func(c *contact) bool { return c.arrived && c.peer.Link().AnsweredSince(e.doubtSince) }
	switch giveUpAt := e.doubtSince + doubtTime; {
	case !e.inDoubt:
	case e.contacts.some(vouches):
		e.inDoubt = false
	case e.contacts.anyMember() && e.now() < giveUpAt:
		e.reviewBy(giveUpAt)
	default:
		e.restartCount()
	}
}
