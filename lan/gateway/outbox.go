package gateway

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

const (
	// maxHeld equals what a link takes for a member that is stuck.
	maxHeld = 16 << 20
	// entryCost stands for a queue entry's own size, so that small messages count too.
	entryCost = 64
)

// outbox takes a game's messages to one session without waiting, so that its
// states never do. Each member gets them in the game's order.
//
// What a member's link cannot take is held in a queue for that member alone. A
// message to all that must wait is held in the common queue, and later messages
// behind it: the session lets it wait for slow links, but not for a stuck one.
//
// One goroutine calls toOthers, toMember, toHost and shrink.
type outbox struct {
	session *lan.Session
	// failed hears of each message that the session refused for good.
	failed func(error)
	// tasks runs a goroutine for each queue, until that is empty or the session ends.
	tasks *sync.WaitGroup

	mu     sync.Mutex
	queues map[protocol.MemberID][]*parcel // never an empty one; its first is being sent
	held   int                             // bytes, with each parcel counted once
	moved  signal                          // a parcel has left a queue
}

// common is the key of the common queue.
const common = toOthers

// parcel is a message on its way, which the queues of all its recipients share.
type parcel struct {
	message message
	to      protocol.MemberID // or toOthers
	mail    bool
	copied  bool // out of the socket's buffer
	queues  int  // that hold it
}

func newOutbox(session *lan.Session, tasks *sync.WaitGroup, failed func(error)) *outbox {
	return &outbox{session: session, failed: failed, tasks: tasks, queues: map[protocol.MemberID][]*parcel{}, moved: newSignal()}
}

func (o *outbox) toOthers(m message) { o.send(&parcel{message: m, to: toOthers}) }

func (o *outbox) toMember(id protocol.MemberID, m message) { o.send(&parcel{message: m, to: id}) }

// toHost addresses mail that may have to wait to the host by its id. As mail it
// could reach a later host, out of order with what is held for that one.
func (o *outbox) toHost(host protocol.MemberID, m message) {
	p := &parcel{message: m, to: host, mail: true}
	if o.heldBytes() == 0 {
		if err := o.session.Send(lan.ToHost, gameChannel, m); !errors.Is(err, lan.ErrBusy) {
			o.report(p, err)
			return
		}
	}
	if host.Valid() { // else the game has yet to hear of a host, and asks again then
		o.send(p)
	}
}

func (o *outbox) send(p *parcel) {
	behindCommon := p.to != o.session.ID() && o.holds(common)
	if behindCommon || errors.Is(o.distribute(p, o.session.Send), lan.ErrBusy) {
		o.hold(common, p)
	}
}

type sendFunc func(lan.Recipient, lan.Channel, []byte) error

// distribute takes p to its recipients' links or queues. Only sendToAll can fail.
func (o *outbox) distribute(p *parcel, sendToAll sendFunc) error {
	if p.to != toOthers {
		o.post(p.to, p)
		return nil
	}
	if !o.holdsForAnother() {
		if err := sendToAll(lan.ToAll, gameChannel, p.message); !errors.Is(err, lan.ErrTooLarge) {
			return err
		}
	}
	// One member that is behind, or small, must not cost the others the message.
	for _, member := range o.session.Members() {
		if member.ID != o.session.ID() {
			o.post(member.ID, p)
		}
	}
	return nil
}

// post sends p to one member, unless its link is busy or has messages waiting.
func (o *outbox) post(to protocol.MemberID, p *parcel) {
	if !o.holds(to) {
		if err := o.session.Send(lan.To(to), gameChannel, p.message); !errors.Is(err, lan.ErrBusy) {
			o.report(p, err)
			return
		}
	}
	o.hold(to, p)
}

func (o *outbox) holds(queue protocol.MemberID) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.queues[queue]) > 0
}

// holdsForAnother reports whether a message to all would overtake a held one.
func (o *outbox) holdsForAnother() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	for id := range o.queues {
		if id != common && id != o.session.ID() {
			return true
		}
	}
	return false
}

func (o *outbox) hold(queue protocol.MemberID, p *parcel) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !p.copied {
		p.message, p.copied = p.message.clone(), true
	}
	if p.queues++; p.queues == 1 {
		o.held += len(p.message)
	}
	o.held += entryCost
	if o.queues[queue] = append(o.queues[queue], p); len(o.queues[queue]) == 1 {
		o.tasks.Go(func() { o.empty(queue, p) })
	}
}

// empty sends a queue's parcels, of which p is the first.
func (o *outbox) empty(queue protocol.MemberID, p *parcel) {
	wait := func(to lan.Recipient, channel lan.Channel, data []byte) error {
		return o.session.SendWait(context.Background(), to, channel, data)
	}
	for ; p != nil; p = o.release(queue) {
		if queue == common {
			_ = o.distribute(p, wait) // it fails only with the session
		} else {
			o.report(p, wait(lan.To(queue), gameChannel, p.message))
		}
	}
}

// release removes the first parcel of a queue, and returns the next or nil.
func (o *outbox) release(queue protocol.MemberID) *parcel {
	o.mu.Lock()
	defer o.mu.Unlock()
	defer o.moved.raise()
	parcels := o.queues[queue]
	if parcels[0].queues--; parcels[0].queues == 0 {
		o.held -= len(parcels[0].message)
	}
	o.held -= entryCost
	if len(parcels) == 1 {
		delete(o.queues, queue)
		return nil
	}
	parcels[0], o.queues[queue] = nil, parcels[1:]
	return parcels[1]
}

// report, like the relay, says nothing of an id that is not a game's. A member
// that has left and a session that has ended are events already.
func (o *outbox) report(p *parcel, err error) {
	hostIsNoGame := p.mail && errors.Is(err, lan.ErrChannel)
	if hostIsNoGame || errors.Is(err, lan.ErrTooLarge) {
		o.failed(err)
	}
}

func (o *outbox) heldBytes() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.held
}

// shrink waits until at most limit bytes are held. It gives up when ctx ends,
// or when no held message has moved for the time of patience.
func (o *outbox) shrink(ctx context.Context, limit int, patience time.Duration) bool {
	for o.heldBytes() > limit {
		select {
		case <-o.moved:
		case <-time.After(patience):
			return false
		case <-ctx.Done():
			return false
		}
	}
	return true
}
