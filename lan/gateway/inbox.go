package gateway

import (
	"context"
	"slices"
	"sync"

	"github.com/isle-lan/isle-lan/protocol"
)

// Past either cap the gateway stops taking events for a game that lags, until it has read catchUp.
const (
	maxAddressed = 4 << 20
	// maxToAll equals what a link takes for a member that does not read.
	maxToAll = 16 << 20
	catchUp  = 2 << 20
)

// backlog is the bytes of the messages that a game has not read.
type backlog struct{ addressed, toAll int }

// count adds a message, or with a sign of -1 takes it out.
func (b *backlog) count(m message, sign int) {
	cost := sign * (entryCost + len(m))
	if len(m) >= headerSize && (m.target() == toOthers || m.target() == toEveryone) {
		b.toAll += cost
	} else {
		b.addressed += cost
	}
}

func (b backlog) empty() bool      { return b == backlog{} }
func (b backlog) hasRoom() bool    { return b.addressed <= maxAddressed && b.toAll <= maxToAll }
func (b backlog) holdsUpAll() bool { return b.toAll > maxToAll-catchUp }
func (b backlog) caughtUp() bool   { return b.addressed <= maxAddressed-catchUp && !b.holdsUpAll() }

// inbox holds what a game has yet to read. The socket gets one message at a
// time, and before each the states that are due, so neither starves the other.
type inbox struct {
	socket *socket
	filled signal // there may be something for run to write

	mu       sync.Mutex
	messages []message
	unread   backlog
	written  place         // of the last message that the socket has had
	states   []queuedState // for each member, the newest of each stay
	// A state must follow its game's greeting, and its member's LEAVE from an earlier stay.
	greeting place
	leaves   map[protocol.MemberID]place // only those not yet written
	shrunk   chan struct{}               // made by a waiter, and closed by the next write
}

// place numbers the messages for a game, from 1.
type place uint64

type queuedState struct {
	member  protocol.MemberID
	after   place
	message message
}

func newInbox(s *socket) *inbox {
	return &inbox{socket: s, filled: newSignal(), leaves: map[protocol.MemberID]place{}}
}

// put queues a message behind the others. It keeps m, and never waits.
func (b *inbox) put(m message) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.messages = append(b.messages, m)
	b.unread.count(m, 1)
	switch at := b.written + place(len(b.messages)); m.kind() {
	case typeAssignID:
		b.greeting = at + 1 // its HOST_ASSIGN comes next
	case typeLeave:
		b.leaves[m.sender()] = at
	default:
	}
	b.feed()
}

// putState queues a state ahead of the messages, in place of the member's last.
func (b *inbox) putState(m message) {
	b.mu.Lock()
	defer b.mu.Unlock()
	state := queuedState{m.sender(), max(b.greeting, b.leaves[m.sender()]), m}
	sameStay := func(old queuedState) bool { return old.member == state.member && old.after >= state.after }
	if i := slices.IndexFunc(b.states, sameStay); i >= 0 {
		b.states[i] = state
	} else {
		b.states = append(b.states, state)
	}
	b.feed()
}

// run feeds the socket whenever that has room again.
func (b *inbox) run(ctx context.Context) {
	for {
		select {
		case <-b.filled:
		case <-ctx.Done():
			return
		}
		b.socket.wait()
		b.mu.Lock()
		b.feed()
		b.mu.Unlock()
	}
}

// feed writes to an idle socket at once, which saves waking run.
func (b *inbox) feed() {
	if b.socket.idle() {
		b.writeStates()
		b.writeMessage()
	}
	if len(b.messages) > 0 || len(b.states) > 0 {
		b.filled.raise()
	}
}

func (b *inbox) writeStates() {
	later := b.states[:0]
	for _, state := range b.states {
		if state.after > b.written {
			later = append(later, state)
		} else {
			b.socket.write(state.message)
		}
	}
	b.states = later
}

func (b *inbox) writeMessage() {
	if len(b.messages) == 0 {
		return
	}
	m := b.messages[0]
	b.messages[0], b.messages = nil, b.messages[1:]
	b.unread.count(m, -1)
	b.written++
	if m.kind() == typeLeave && b.leaves[m.sender()] == b.written {
		delete(b.leaves, m.sender())
	}
	b.socket.write(m)
	if b.shrunk != nil {
		close(b.shrunk)
		b.shrunk = nil
	}
}

func (b *inbox) backlog() backlog {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.unread
}

// shrink waits until the backlog is small enough, and reports whether that came
// before the end of ctx.
func (b *inbox) shrink(ctx context.Context, enough func(backlog) bool) bool {
	for {
		b.mu.Lock()
		if enough(b.unread) {
			b.mu.Unlock()
			return true
		}
		if b.shrunk == nil {
			b.shrunk = make(chan struct{})
		}
		shrunk := b.shrunk
		b.mu.Unlock()
		select {
		case <-shrunk:
		case <-ctx.Done():
			return false
		}
	}
}
