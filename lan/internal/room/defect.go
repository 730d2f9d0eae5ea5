package room

import "github.com/isle-lan/isle-lan/protocol"

// Two hosts that are more than one detour apart cannot merge. Their members then
// act for themselves: one that reaches both goes over to the senior. So everyone
// within one detour of that host ends up in its room.

// renewDials keeps dialling whom the contacts follow, for as long as they do.
func (e *election) renewDials() {
	due := e.now() >= e.renewAt
	if due {
		e.renewAt = e.now() + renewTime
	}
	for _, c := range e.contacts.all {
		if !e.followsUnreached(c) {
			continue
		}
		if due {
			e.mesh.DialFor(c.peer, c.choice, c.choiceAddr)
		}
		e.reviewBy(e.renewAt)
	}
}

// followsUnreached reports whether c's choice is a member that we have no link to.
func (e *election) followsUnreached(c *contact) bool {
	return c.choice != 0 && c.choice != e.cfg.ID && e.contacts.byID[c.choice] == nil
}

// defect is for a follower. It reports whether it has left its host for a senior one.
func (e *election) defect() (defected bool) {
	host := e.contacts.byID[e.choice]
	for _, rival := range e.contacts.all {
		if rival == host || !rival.claims() || !prefer(rival, host) {
			continue
		}
		if beenThere := (Host{rival.id, rival.roster.Term}) == e.forsaken; beenThere {
			continue // ages are measured with some error, which must not send us to and fro
		}
		if defectAt := max(rival.claimedAt, host.claimedAt) + defectTime; e.now() < defectAt {
			e.reviewBy(defectAt)
			continue
		}
		e.forsaken = Host{host.id, host.roster.Term}
		e.stepDown(append([]protocol.MemberID{rival.id}, e.line...))
		return true
	}
	return false
}

// prefer judges two hosts so that all their members come to the same result, also
// where the hosts started in the same moment.
func prefer(rival, host *contact) bool {
	a, b := rival.seniority(), host.seniority()
	if level := a.beganWith(b) && (a.presentSince-b.presentSince).Abs() < samePresence; level {
		return rival.id < host.id
	}
	return a.outranks(b)
}
