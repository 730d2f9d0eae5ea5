package gateway

import (
	"maps"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

// view is what a game has been told. It turns a room's events into what the
// relay would have sent, and makes up for what the game takes on trust.
type view struct {
	inbox   *inbox
	self    protocol.MemberID
	host    protocol.MemberID
	members map[protocol.MemberID]protocol.Player // without the game itself
	// mayReplay is set while the game may hold world events that it would replay over a snapshot.
	mayReplay bool
	debts     debts
	asked     signal // debts have grown; set once
}

func (v *view) hosting() bool { return v.host == v.self }

// enter gives the game its id, which is a new one for every session.
func (v *view) enter(self protocol.MemberID) {
	v.self, v.members = self, map[protocol.MemberID]protocol.Player{}
	v.inbox.put(assignID(self))
}

// isolate leaves the game alone, as its own host.
func (v *view) isolate() {
	for _, id := range slices.Sorted(maps.Keys(v.members)) {
		v.leave(id)
	}
	v.setHost(v.self)
}

func (v *view) show(e *lan.Event) {
	switch e.Kind {
	case lan.Arrived, lan.Joined:
		v.members[e.Member] = e.Player
	case lan.State:
		v.inbox.putState(stateMessage(e, v.members[e.Member].Name))
	case lan.Message:
		if e.Channel == gameChannel {
			v.deliver(e.Member, e.Data)
		}
	case lan.Left:
		v.leave(e.Member)
	case lan.HostChanged:
		v.setHost(e.Member)
	}
}

func (v *view) leave(id protocol.MemberID) {
	delete(v.members, id)
	v.inbox.put(newMessage(typeLeave, id))
}

func (v *view) setHost(id protocol.MemberID) {
	if id == v.host {
		if id == v.self {
			return // its world is the one that the others fetch
		}
		v.inbox.put(assignHost(0)) // the game asks for a snapshot only when the id changes
	}
	v.host, v.mayReplay, v.debts = id, false, debts{}
	v.inbox.put(assignHost(id))
}

// deliver keeps m.
func (v *view) deliver(from protocol.MemberID, m message) {
	if !m.passes() {
		return
	}
	if m.hostOnly() && from != v.host {
		return
	}
	m.stamp(from)
	v.debts.received(m.kind(), v.hosting(), time.Now())
	if m.asksHost() {
		v.asked.raise()
	}
	switch m.kind() {
	case typeWorldEvent:
		v.mayReplay = true
	case typeSnapshot:
		if from == v.self {
			return // it would undo what the game has done since
		}
		if v.mayReplay {
			v.inbox.put(m) // the second one undoes the replay
		}
		v.mayReplay = false
	default:
	}
	v.inbox.put(m)
}

// sent notes a message from the game.
func (v *view) sent(m message) {
	v.debts.sent(m, v.hosting(), time.Now())
	if m.asksHost() {
		v.asked.raise()
	}
}

// probe asks the game for a snapshot in its own name, so the answer reaches nobody.
func (v *view) probe() {
	v.debts.clicks = debt{}
	v.deliver(v.self, snapshotRequest())
}
