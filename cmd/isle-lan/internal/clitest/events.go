package clitest

import (
	"slices"

	"github.com/isle-lan/isle-lan/protocol"
)

// Event is a line of `join --json`, declared apart from the code that prints it.
type Event struct {
	Event    string            `json:"event"`
	ID       protocol.MemberID `json:"id"`
	Room     string            `json:"room"`
	Port     uint16            `json:"port"`
	Name     string            `json:"name"`
	Actor    string            `json:"actor"`
	Seq      uint32            `json:"seq"`
	Position [3]float64        `json:"position"`
	World    int               `json:"world"`
	Vehicle  int               `json:"vehicle"`
	Reason   string            `json:"reason"`
}

// Events returns the events of one kind so far: those about id, or all if it is 0.
func (p *Process) Events(kind string, id protocol.MemberID) []Event {
	p.t.Helper()
	return slices.DeleteFunc(JSONLines[Event](p), func(e Event) bool {
		return e.Event != kind || id != 0 && e.ID != id
	})
}

// AwaitEvents waits until [Process.Events] has at least count, and returns them.
func (p *Process) AwaitEvents(count int, kind string, id protocol.MemberID) (events []Event) {
	p.t.Helper()
	p.Await(kind+" events", func() bool {
		events = p.Events(kind, id)
		return len(events) >= count
	})
	return events
}

// Ready waits until the member is in its room, and returns its "ready" event.
func (p *Process) Ready() Event {
	p.t.Helper()
	return p.AwaitEvents(1, "ready", 0)[0]
}
