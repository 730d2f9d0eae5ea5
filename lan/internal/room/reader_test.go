package room

import (
	"maps"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// reader is how an application reads. The checker judges events as they happen, so
// this only decides when their senders hear that they were read.
type reader struct {
	readDelay  time.Duration // from the first unread event until all are read
	readFrom   time.Duration // nothing is read before
	everPaused bool
	unread     map[protocol.MemberID]int // bytes
	readDue    bool
}

func newReader() reader { return reader{unread: map[protocol.MemberID]int{}} }

// stopReading is a level that loads: the room runs, and its events wait.
func (n *node) stopReading(d time.Duration) {
	n.w.note("%d stops reading for %v", n.id, d)
	n.readFrom, n.everPaused = n.w.now+d, true
}

func (n *node) leaveUnread(e *Event) {
	// A message that was begun on earlier credit may end on this.
	limit := wire.CreditWindow + wire.MaxSegment + channels*protocol.MaxMessageBytes
	if !n.w.node(e.Member).running() {
		limit += wire.LeavingCredit
	}
	if n.unread[e.Member] += len(e.Data); n.unread[e.Member] > limit {
		n.w.fail("promise 10: %d has %d unread bytes from %d", n.id, n.unread[e.Member], e.Member)
	}
	if !n.readDue {
		n.readDue = true
		n.w.after(n.readDelay, n.read)
	}
}

func (n *node) read() {
	if wait := max(n.readFrom, n.pausedUntil) - n.w.now; wait > 0 {
		n.w.after(min(wait, time.Second), n.read)
		return
	}
	senders := slices.Sorted(maps.Keys(n.unread))
	clear(n.unread)
	n.readDue = false
	for _, id := range senders {
		if !n.crashed {
			n.do(func() { n.room.Drained(n.clock(), id) })
		}
	}
}
