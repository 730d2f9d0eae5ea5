package lan

import (
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/room"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

const (
	// maxUnpaced bounds the unread events whose senders cannot be made to wait.
	maxUnpaced = 4 << 20
	// maxUnread bounds them all. The credit of a full room is less, so it is reached
	// only by members that come, send and go while nothing is read.
	maxUnread = 256 << 20
	// eventCost stands for an event's own size, so that empty ones count too.
	eventCost = 64
)

// inbox holds the unread events. A member has at most one state in it: a newer
// one takes the place of the older.
type inbox struct {
	entries []inboxEntry
	head    int
	states  map[protocol.MemberID]*stateSlot

	bytes, unpacedBytes int
	paced               map[protocol.MemberID]int // how many unread events each sender waits for
}

func newInbox() inbox {
	return inbox{states: map[protocol.MemberID]*stateSlot{}, paced: map[protocol.MemberID]int{}}
}

// inboxEntry is an event without the bulk that few kinds need.
type inboxEntry struct {
	kind    room.EventKind
	flag    bool // Guest or ToHost
	paced   bool
	channel wire.Channel
	reason  wire.Reason
	member  protocol.MemberID
	term    wire.Term
	at      time.Duration
	data    []byte
	player  *protocol.Player
	slot    *stateSlot
}

type stateSlot struct {
	unread bool
	at     time.Duration
	stamp  wire.Stamp
	state  protocol.State
	extra  protocol.Extra
}

// overflows reports whether e is one event too many. It is kept all the same.
func (b *inbox) overflows(e *room.Event) bool {
	unpacedAreFull := !e.Paced && b.unpacedBytes >= maxUnpaced
	return e.Kind != room.State && (unpacedAreFull || b.bytes >= maxUnread)
}

func (b *inbox) halfFull() bool { return b.unpacedBytes >= maxUnpaced/2 }

// count adds an entry to the totals, or with a sign of -1 takes it out.
func (b *inbox) count(entry *inboxEntry, sign int) {
	cost := sign * (eventCost + len(entry.data))
	b.bytes += cost
	if !entry.paced {
		b.unpacedBytes += cost
	} else if b.paced[entry.member] += sign; b.paced[entry.member] == 0 {
		delete(b.paced, entry.member)
	}
}

func (b *inbox) put(e *room.Event, now time.Duration) {
	entry := inboxEntry{
		kind: e.Kind, flag: e.Guest || e.Mail, paced: e.Paced, channel: e.Channel, reason: e.Reason,
		member: e.Member, term: e.Term, at: now, data: e.Data,
	}
	switch e.Kind {
	case room.State:
		if entry.slot = b.keepState(e, now); entry.slot == nil {
			return
		}
	case room.Joined:
		entry.player = &protocol.Player{Actor: e.Player.Actor, Name: e.Player.DisplayName()}
	case room.Left:
		delete(b.states, e.Member)
	default:
	}
	if b.head > 0 && b.head >= len(b.entries)/2 {
		kept := copy(b.entries, b.entries[b.head:])
		clear(b.entries[kept:])
		b.entries, b.head = b.entries[:kept], 0
	}
	b.entries = append(b.entries, entry)
	b.count(&entry, 1)
}

// keepState returns the member's slot, unless that is in the queue already.
func (b *inbox) keepState(e *room.Event, now time.Duration) *stateSlot {
	slot := b.states[e.Member]
	if slot == nil {
		slot = &stateSlot{}
		b.states[e.Member] = slot
	}
	slot.at, slot.stamp, slot.state = now, e.Stamp, e.State
	slot.extra, _ = protocol.MakeExtra(e.Extra) // the wire format allows no more
	if slot.unread {
		return nil
	}
	slot.unread = true
	return slot
}

func (b *inbox) empty() bool { return b.head == len(b.entries) }

// take moves the oldest event to e. The inbox must not be empty. Drained says that
// it was the last that its sender waits for.
func (b *inbox) take(e *Event, start time.Time) (term wire.Term, drained bool) {
	entry := b.entries[b.head]
	b.entries[b.head] = inboxEntry{}
	b.head++
	b.count(&entry, -1)

	e.Kind, e.Member = EventKind(entry.kind), entry.member
	switch entry.kind {
	case room.Arrived:
		e.Guest = entry.flag
	case room.Joined:
		e.Player = *entry.player
	case room.State:
		slot := entry.slot
		slot.unread, entry.at = false, slot.at
		e.State, e.Extra, e.Sequence = slot.state, slot.extra, slot.stamp.Sequence
		e.Clock = time.Duration(slot.stamp.Clock) * time.Millisecond
	case room.Message:
		e.Channel, e.Data, e.ToHost = Channel(entry.channel), entry.data, entry.flag
	default:
		e.Reason = Reason(entry.reason)
	}
	e.At = start.Add(entry.at)
	return entry.term, entry.paced && b.paced[entry.member] == 0
}
