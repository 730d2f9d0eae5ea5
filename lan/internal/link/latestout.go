package link

import (
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
)

// latestSender gets the newest value of each key to the other end. Most values are soon
// replaced, so it asks for few acks: a steady sender promises its next values and is told
// if they are overdue, and a value that stays is sent again until it is confirmed.
type latestSender struct {
	slots   map[wire.LatestKey]*slot
	waiting []*slot // the unsent, in turn
	open    []*slot // those that are sent, lost or carried, and some that no longer are

	// The values that are offered at one time are a round.
	rhythm    rhythm
	offeredAt time.Duration
	rare      bool // the round came so long after the last that its values will probably stay
	packets   int  // that the round has taken so far
	promised  bool // the last round said when the next is due
	expected  bool // and this one kept that promise

	// The bytes of values: sent, sent when an ack was last asked for, and known to be out of the network.
	sent, asked, landed int64
	floodedUntil        time.Duration // see mayQueue

	// While no ack comes at all, one packet is resent at a time.
	tries      int
	quietUntil time.Duration
}

// OfferLatest replaces the value to send for a key. The link keeps v, whose content may
// change only with another offer. With a wait, the value has gone by a carrier, and is
// sent on this link only if no other has followed by then.
func (l *Link) OfferLatest(now time.Duration, v *wire.Latest, wait time.Duration) {
	o := &l.latestOut
	s := o.slots[v.Key]
	if s == nil {
		if o.slots == nil {
			o.slots = map[wire.LatestKey]*slot{}
		}
		s = &slot{}
		o.slots[v.Key] = s
	}
	s.value, s.repeat = v, false
	if wait == 0 {
		o.joinRound(now)
		o.queue(s)
		return
	}
	o.promised = false
	if s.phase != unsent {
		s.phase, s.at = carried, now+wait
		o.list(s)
	}
}

// NoteCarried says that the value just offered for a key may also reach the other end by a carrier.
func (l *Link) NoteCarried(key wire.LatestKey) { l.latestOut.slots[key].shown = true }

// EndLatest tells the other end that a key has ended, if it may know of the key.
func (l *Link) EndLatest(now time.Duration, key wire.LatestKey, stamp time.Duration) {
	o := &l.latestOut
	switch s := o.slots[key]; {
	case s == nil:
	case s.shown:
		s.end = wire.Latest{Key: key, Stamp: stamp, Ended: true}
		l.OfferLatest(now, &s.end, 0)
	default:
		o.waiting = slices.DeleteFunc(o.waiting, func(other *slot) bool { return other == s })
		delete(o.slots, key)
	}
}

// TakeLatest gives up the values that are not confirmed, for the owner to send in the stream.
func (l *Link) TakeLatest() (values []*wire.Latest) {
	o := &l.latestOut
	for _, s := range slices.Concat(o.waiting, o.open) {
		if s.phase != confirmed {
			values = append(values, s.value)
			s.phase = confirmed
		}
	}
	*o = latestSender{}
	return values
}

// HasLatest reports whether a value waits to be sent.
func (l *Link) HasLatest() bool { return len(l.latestOut.waiting) > 0 }

func (o *latestSender) joinRound(now time.Duration) {
	if gap := now - o.offeredAt; gap > 0 {
		promisedGap, _ := o.rhythm.next()
		o.expected = o.promised && gap < promisedGap+nudgeSpan
		o.rhythm.add(gap)
		o.offeredAt, o.rare, o.packets, o.promised = now, gap >= settleTime, 0, false
	}
}

// queue gives s a turn. One that waits already keeps its place, so no key starves.
func (o *latestSender) queue(s *slot) {
	if s.phase != unsent {
		s.phase = unsent
		o.waiting = append(o.waiting, s)
	}
}

func (o *latestSender) list(s *slot) {
	if !s.listed {
		s.listed = true
		o.open = append(o.open, s)
	}
}

// mayQueue reports whether so many values were lately under way that they lengthened the round trip.
func (o *latestSender) mayQueue(now time.Duration) bool { return now < o.floodedUntil }

// latestWindow is how many bytes of values may be under way. It follows delay, as the stream's does.
func (l *Link) latestWindow() int64 { return int64(max(l.out.flight.limit, leastLatestWindow)) }

func (l *Link) mayWriteLatest() bool {
	return l.latestOut.sent-l.latestOut.landed < l.latestWindow() && !l.farAhead()
}

func (l *Link) latestDueAt(now time.Duration) time.Duration {
	due := Never
	if l.mayWriteLatest() { // otherwise an ack is awaited
		for _, s := range l.latestOut.open {
			due = min(due, l.slotDueAt(now, s))
		}
	}
	return due
}

// writeLatest adds the values whose turn it is, and reports whether they ask for an ack.
func (l *Link) writeLatest(now time.Duration, b *wire.Builder) (asks bool) {
	o := &l.latestOut
	if len(o.waiting)+len(o.open) == 0 {
		return false
	}
	if !l.mayWriteLatest() {
		l.pingOwed = l.pingOwed || l.sent.waitingSince == Never
		return false
	}
	l.queueDueSlots(now)
	count, before := 0, len(b.Bytes())
	for count < len(o.waiting) && b.Latest(o.waiting[count].value) {
		count++
	}
	if count == 0 {
		return false
	}
	o.sent += int64(len(b.Bytes()) - before)
	written, isLast := o.waiting[:count], count == len(o.waiting)
	isFresh := slices.ContainsFunc(written, func(s *slot) bool { return !s.repeat })
	if isFresh {
		o.packets++
	}
	isUrgent := slices.ContainsFunc(written, func(s *slot) bool { return s.urgent })
	ackIsDue := o.sent-o.asked >= l.latestWindow()/4 || now-l.sent.askedAt >= askInterval
	if asks = isUrgent || ackIsDue || isFresh && isLast && l.roundAsks(now); asks {
		b.AskForAck()
		o.asked = o.sent
	}
	if ofThisRound := isFresh || !isUrgent; ofThisRound && isLast {
		l.promiseNextRound(now, b)
	}
	l.noteSent(now, written, asks)
	o.waiting = slices.Delete(o.waiting, 0, count)
	return asks
}

// roundAsks reports whether a round's last packet needs an ack, because the other end would not miss it.
func (l *Link) roundAsks(now time.Duration) bool {
	o := &l.latestOut
	return o.rare || l.repairing(now) && (!o.expected || o.packets > 1)
}

func (l *Link) promiseNextRound(now time.Duration, b *wire.Builder) {
	o := &l.latestOut
	gap, regular := o.rhythm.next()
	isPunctual := regular && o.packets == 1 && l.hold == 0
	o.promised = isPunctual && !l.cfg.RemotePolled && l.repairing(now) && b.Due(max(o.offeredAt+gap-now, 0))
}

func (l *Link) noteSent(now time.Duration, written []*slot, asked bool) {
	o := &l.latestOut
	for _, s := range written {
		if s.repeat {
			l.stats.Repairs++
		}
		s.phase, s.packet, s.at, s.asked = sent, l.sent.count, now, asked
		s.urgent, s.repeat, s.shown = false, true, true
		o.list(s)
	}
	if isFull := !l.mayWriteLatest(); isFull {
		o.floodedUntil = now + airMemory
	}
}

// queueDueSlots gives a turn to the values that have waited long enough. Of those that nothing
// has been heard of it takes only one packet's worth, whose ack then speaks of the rest.
func (l *Link) queueDueSlots(now time.Duration) {
	o, space := &l.latestOut, l.cfg.Budget/2
	unanswered := false
	for _, s := range o.open {
		if now < l.slotDueAt(now, s) || s.phase == sent && space <= 0 {
			continue
		}
		if s.phase == sent {
			space, unanswered = space-s.value.Size(), true
		}
		s.urgent = true
		o.queue(s)
	}
	if unanswered {
		o.tries++
		o.quietUntil = now + l.hold + l.resendAfter(now, o.tries)
	}
}

// onReceipt takes what a RECEIPT or an ACK says of the values under way.
func (l *Link) onReceipt(now time.Duration, r wire.Receipt) {
	o := &l.latestOut
	largest, wasSent := l.sent.largestOf(r.Ack)
	if !wasSent || len(o.open) == 0 {
		return
	}
	o.tries, o.quietUntil = 0, 0
	mayRepair := r.Overdue && l.repairing(now)
	o.open = slices.DeleteFunc(o.open, func(s *slot) bool {
		if s.phase == sent || s.phase == lost {
			s.phase = s.judge(r.Ack, largest)
			crossed := now-s.at < l.trip.base // the receipt left before the value could arrive
			if s.phase != confirmed && mayRepair && !crossed {
				o.queue(s)
			}
		}
		if s.phase == confirmed && s.value.Ended {
			delete(o.slots, s.value.Key)
		}
		s.listed = s.phase != confirmed && s.phase != unsent
		return !s.listed
	})
}
