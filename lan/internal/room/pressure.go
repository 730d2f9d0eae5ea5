package room

import (
	"fmt"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/mesh"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// This file is back-pressure: when a sender must wait, and how a reader makes it.

// busyBacklog is how many unacknowledged bytes in one lane make a sender wait.
const busyBacklog = 2 << 20

// pressure is what a recipient's link says to one more message.
type pressure uint8

const (
	// free takes it.
	free pressure = iota
	// slow is full and will drain, so the sender waits.
	slow
	// lagging is stuck, or its application does not read. It takes a message that a free
	// recipient is also to get, so that it holds nobody up.
	lagging
	// hopeless has lagged until its backlog is at the bound. Such a message ends its link.
	hopeless
)

func (r *Room) pressureOn(c *contact, lane wire.Lane, size int) pressure {
	l := c.peer.Link()
	fits := l.Backlog()+size <= mesh.MaxBacklog
	switch {
	case fits && l.LaneBacklog(lane) < busyBacklog:
		return free
	case !l.Behind() && r.now() < l.StuckAt():
		return slow
	case fits:
		return lagging
	case l.Behind() && r.now() < readerGivenUpAt(l):
		return slow // it may be one that reads once a second
	default:
		return hopeless
	}
}

// readerGivenUpAt is when a reader that is behind will have taken nothing for too long.
func readerGivenUpAt(l mesh.Gauges) time.Duration {
	return min(l.BlockedSince(), l.StuckAt(), never-readerPatience) + readerPatience
}

// holdBack returns ErrBusy if a message must wait: for any recipient that is slow,
// or because none is free.
func (r *Room) holdBack(recipients []*contact, channel wire.Channel, size int) error {
	anyFree, anySlow := false, false
	for _, c := range recipients {
		if limit := c.peer.Hello().MaxMessage; uint32(size) > limit {
			return fmt.Errorf("%w: %d bytes, and member %d takes %d", ErrTooLarge, size, c.id, limit)
		}
		switch r.pressureOn(c, r.cfg.laneOf(channel), size) {
		case free:
			anyFree = true
		case slow:
			anySlow = true
			r.wakeSendersFor(c.peer.Link())
		default:
		}
	}
	if noneFree := len(recipients) > 0 && !anyFree; anySlow || noneFree {
		return ErrBusy
	}
	return nil
}

// wakeSendersFor asks for a Tick when a slow link will stop counting as that, if nothing comes on it.
func (r *Room) wakeSendersFor(l mesh.Gauges) {
	if l.Behind() {
		r.tickAt = min(r.tickAt, readerGivenUpAt(l))
	} else {
		r.tickAt = min(r.tickAt, l.StuckAt())
	}
}

// giveUpOn ends a hopeless link.
func (r *Room) giveUpOn(c *contact) {
	if notReading := c.peer.Link().BlockedSince() != never; notReading {
		r.endLink(c, wire.Overflow)
	} else {
		r.endLink(c, wire.Broken)
	}
}

// onGivenUp takes the end of a link whose other end found that this member does not
// read. If that is still so, it leaves, since it would only hold the next link up too.
func (r *Room) onGivenUp(c *contact) {
	r.forget(c, wire.Broken, false)
	if c.peer.Link().Withholding() {
		r.leave(wire.Overflow, fmt.Errorf("%w: unread events held up the messages of member %d to all; call Poll or Next more often", ErrOverflow, c.id))
	}
}

// Drained says that the application has read every paced event of the given member.
func (r *Room) Drained(now time.Duration, id protocol.MemberID) {
	if !r.begin(now) {
		return
	}
	if c := r.contacts.byID[id]; c != nil {
		r.mesh.Resume(c.peer)
	}
	r.settle()
}
