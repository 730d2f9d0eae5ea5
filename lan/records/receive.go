package records

import (
	"fmt"
	"maps"
	"slices"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

// peer is another member, from the arrival to the leave that the program has read.
type peer struct {
	id      protocol.MemberID
	theirs  table
	refused error
	outbox
}

// Handle takes an event of the session, and returns what it changed in the other
// members' records. Pass it every event, in order: records travel, in both
// directions, only while the program does so.
func (s *Store) Handle(e lan.Event) []Change {
	if e.Member == s.self {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch p := s.peers[e.Member]; {
	case e.Kind == lan.Arrived && (p == nil || p.unreachable):
		p = &peer{id: e.Member, theirs: table{}, outbox: outbox{sent: table{}, owesOpen: true, stale: true}}
		s.peers[p.id] = p
		s.serve(p)
	case p == nil:
	case e.Kind == lan.Left:
		delete(s.peers, p.id)
		return p.forget()
	case e.Kind == lan.Message && e.Channel == Channel:
		defer s.serve(p)
		return p.receive(e.Data)
	}
	return nil
}

func (p *peer) receive(data []byte) []Change {
	m, err := parseMessage(data)
	if err != nil {
		return p.refuse(err)
	}
	p.listening = true
	switch {
	case m.kind == kindOpen:
		// Its store may be younger than our OPEN, and then waits to hear from us.
		p.refused, p.owesAck = nil, true
		return p.forget()
	case m.kind == kindAck:
		p.unacked = p.unacked[slices.Index(p.unacked, m.number)+1:]
	case m.kind == kindChunk && p.refused == nil:
		p.owesAck, p.lastRead = true, m.number
		return p.apply(m.entries)
	}
	return nil
}

func (p *peer) apply(entries []entry) (changes []Change) {
	for _, e := range entries {
		switch old, exists := p.theirs[e.key]; {
		case e.deleted && exists:
			delete(p.theirs, e.key)
			changes = append(changes, Change{Member: p.id, Key: e.key, Deleted: true})
		case e.deleted, exists && old == e.value:
		case !exists && len(p.theirs) == MaxKeys:
			return append(changes, p.refuse(fmt.Errorf("%w: more than %d", ErrTooManyKeys, MaxKeys))...)
		default:
			p.theirs[e.key] = e.value
			changes = append(changes, Change{Member: p.id, Key: e.key, Value: []byte(e.value)})
		}
	}
	return changes
}

// refuse drops the whole set, because one with a gap would pass for the owner's.
func (p *peer) refuse(cause error) []Change {
	if p.refused == nil {
		p.refused = fmt.Errorf("the records of member %d are ignored: %w", p.id, cause)
	}
	return p.forget()
}

func (p *peer) forget() (changes []Change) {
	for _, key := range slices.Sorted(maps.Keys(p.theirs)) {
		changes = append(changes, Change{Member: p.id, Key: key, Deleted: true})
	}
	clear(p.theirs)
	return changes
}
