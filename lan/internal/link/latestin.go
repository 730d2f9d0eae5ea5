package link

import (
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
)

// latestReceiver tells the sender of keyed values what has come, and what is overdue.
// Which of a key's values is the newest is for the link's owner to judge, since a
// carrier brings them too.
type latestReceiver struct {
	newest time.Duration // the highest stamp that has come on this link
	next   promise

	unconfirmed bool // values have come since the last receipt
	receiptAt   time.Duration
}

func (l *Link) onLatest(stamp time.Duration) {
	s := &l.latestIn
	s.unconfirmed = true
	if stamp <= s.newest {
		return
	}
	l.noteKept(l.heardAt, s.next)
	s.newest, s.next = stamp, noPromise()
}

func (l *Link) onDue(now, next time.Duration) {
	if overtaken := l.reading != l.received.count; !overtaken {
		l.latestIn.next = l.promisedFor(now + next)
	}
}

// writeOverdue asks for the values that were promised, once they are late.
func (l *Link) writeOverdue(now time.Duration, b *wire.Builder) {
	if s := &l.latestIn; now >= s.next.nudgeAt {
		b.Receipt(wire.Receipt{Ack: l.received.ack(), Overdue: true})
		s.unconfirmed = false
		l.noteNudge(now, &s.next)
	}
}

// writeReceipt confirms values in a packet that leaves anyway, which spares their sender the asking.
func (l *Link) writeReceipt(now time.Duration, b *wire.Builder) {
	if s := &l.latestIn; s.unconfirmed && now >= s.receiptAt && b.Receipt(wire.Receipt{Ack: l.received.ack()}) {
		s.unconfirmed, s.receiptAt = false, now+receiptPace
	}
}
