package load

import (
	"bytes"
	"sync"
	"time"
)

// PlayerID tells the players of one run apart.
type PlayerID uint32

// Sender is a player's way to all the others. It may not keep a payload.
type Sender interface {
	SendState(payload []byte) error
	SendMessage(payload []byte) error
}

// Receiver takes what a transport delivers. It does not keep a payload.
type Receiver interface {
	State(payload []byte)
	Message(payload []byte)
}

// Faults counts what a transport must never do.
type Faults struct {
	Lost      int `json:"lost"`      // messages that had not arrived at the end
	Repeated  int `json:"repeated"`  // messages delivered again
	Reordered int `json:"reordered"` // messages delivered after a later one
	Stale     int `json:"stale"`     // states delivered again, or after a newer one
	Corrupt   int `json:"corrupt"`   // payloads that nobody sent
}

func (f *Faults) add(other Faults) {
	f.Lost += other.Lost
	f.Repeated += other.Repeated
	f.Reordered += other.Reordered
	f.Stale += other.Stale
	f.Corrupt += other.Corrupt
}

// Player sends the workload, and is the Receiver that checks the others'.
type Player struct {
	// Sender must be set before Run.
	Sender Sender
	// LargeArrived gets the time at which each intact Large message arrives.
	LargeArrived chan time.Time

	id PlayerID

	mu           sync.Mutex
	statesSent   []time.Time // by number
	messagesSent []time.Time
	flows        map[PlayerID]*flow
	faults       Faults
}

// flow is what one player has received from another.
type flow struct {
	from        *Player
	states      []arrival // in rising order
	messages    map[uint32]time.Time
	nextMessage uint32
}

type arrival struct {
	number uint32
	at     time.Time
}

// NewRoom returns players that each expect everything from all the others.
// Their ids count up from first.
func NewRoom(first PlayerID, size int) []*Player {
	players := make([]*Player, size)
	for i := range players {
		players[i] = &Player{id: first + PlayerID(i), flows: map[PlayerID]*flow{}, LargeArrived: make(chan time.Time, 1)}
	}
	for _, p := range players {
		for _, other := range players {
			if other != p {
				p.flows[other.id] = &flow{from: other, messages: map[uint32]time.Time{}}
			}
		}
	}
	return players
}

// State checks and records a state that has just arrived.
func (p *Player) State(payload []byte) {
	now := time.Now()
	l, intact := parseState(payload)
	p.mu.Lock()
	defer p.mu.Unlock()
	switch f := p.flows[l.sender]; {
	case !intact || f == nil:
		p.faults.Corrupt++
	case len(f.states) > 0 && l.number <= f.states[len(f.states)-1].number:
		p.faults.Stale++
	default:
		f.states = append(f.states, arrival{l.number, now})
	}
}

// Message checks and records a message that has just arrived.
func (p *Player) Message(payload []byte) {
	now := time.Now()
	if len(payload) == LargeSize && bytes.Equal(payload, Large()) {
		p.large(now)
		return
	}
	l, intact := parseMessage(payload)
	p.mu.Lock()
	defer p.mu.Unlock()
	f := p.flows[l.sender]
	if !intact || f == nil {
		p.faults.Corrupt++
		return
	}
	if _, seen := f.messages[l.number]; seen {
		p.faults.Repeated++
		return
	}
	if l.number < f.nextMessage {
		p.faults.Reordered++
	}
	f.messages[l.number], f.nextMessage = now, max(f.nextMessage, l.number+1)
}

func (p *Player) large(now time.Time) {
	select {
	case p.LargeArrived <- now:
	default: // only one is ever on its way
		p.mu.Lock()
		defer p.mu.Unlock()
		p.faults.Repeated++
	}
}

func (p *Player) hasAll(messages int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, f := range p.flows {
		if len(f.messages) < messages {
			return false
		}
	}
	return true
}

// stamp notes that the next payload of a kind leaves now, and names it.
func (p *Player) stamp(sent *[]time.Time) label {
	p.mu.Lock()
	defer p.mu.Unlock()
	*sent = append(*sent, time.Now())
	return label{p.id, uint32(len(*sent) - 1)}
}

func (p *Player) sent() (states, messages []time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.statesSent, p.messagesSent
}
