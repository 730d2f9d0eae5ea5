package main

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

// view is the room as one member's events tell it. It holds each event to the promises.
type view struct {
	self protocol.MemberID
	room *room

	mu         sync.Mutex
	host       protocol.MemberID
	others     map[protocol.MemberID]*sender
	longestGap time.Duration // between two states of one sender
}

// sender is what has come from another member.
type sender struct {
	present, joined bool
	// streaming is set from the first message of a stay, after which none may be missing.
	streaming          bool
	sequence           protocol.Sequence
	number             messageNumber
	stateAt, messageAt time.Time
}

func newView(self protocol.MemberID, r *room) *view {
	return &view{self: self, room: r, others: map[protocol.MemberID]*sender{}}
}

func (v *view) see(e *lan.Event) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if err := v.apply(e); err != nil {
		return fmt.Errorf("%v event of %d: %w", e.Kind, e.Member, err)
	}
	return nil
}

func (v *view) apply(e *lan.Event) error {
	s := v.others[e.Member]
	if s == nil {
		s = &sender{}
	}
	switch {
	case e.Kind == lan.Arrived && s.present:
		return errors.New("it has arrived already")
	case e.Kind == lan.Arrived:
		v.room.tally.arrivals.Add(1)
		v.others[e.Member] = &sender{present: true, sequence: s.sequence, number: s.number}
	case !s.present && e.Member != v.self:
		return errors.New("it has not arrived")
	case e.Kind == lan.HostChanged:
		v.host = e.Member
	case e.Kind == lan.Joined:
		s.joined = true
	case e.Kind == lan.State:
		return v.seeState(s, e)
	case e.Kind == lan.Message:
		return v.seeMessage(s, e)
	case e.Kind == lan.Left:
		return v.seeLeave(s, e)
	}
	return nil
}

func (v *view) seeState(s *sender, e *lan.Event) error {
	v.room.tally.states.Add(1)
	want, extra := state(e.Member, e.Sequence)
	switch {
	case !s.joined:
		return errors.New("it came before the JOIN")
	case !e.Sequence.After(s.sequence):
		return fmt.Errorf("state %d came after %d", e.Sequence, s.sequence)
	case e.State != want || !bytes.Equal(e.Extra.Bytes(), extra):
		return fmt.Errorf("state %d is damaged", e.Sequence)
	}
	if !s.stateAt.IsZero() {
		v.longestGap = max(v.longestGap, e.At.Sub(s.stateAt))
	}
	s.sequence, s.stateAt = e.Sequence, e.At
	return nil
}

func (v *view) seeMessage(s *sender, e *lan.Event) error {
	v.room.tally.messages.Add(1)
	number, next := numberOf(e.Data), s.number+1
	if e.ToHost {
		v.room.tally.mail.Add(1)
		next = s.number
	}
	switch {
	case !bytes.Equal(e.Data, message(e.Member, number)):
		return fmt.Errorf("message %d is damaged", number)
	case e.ToHost && v.host != v.self:
		return errors.New("mail came to a member that was not told that it is host")
	case number < next || s.streaming && number > next:
		return fmt.Errorf("message %d came after %d", number, s.number)
	}
	s.number, s.streaming, s.messageAt = number, true, e.At
	return nil
}

func (v *view) seeLeave(s *sender, e *lan.Event) error {
	v.room.tally.leaves.Add(1)
	s.present = false
	value, gone := v.room.departures.Load(e.Member)
	how, _ := value.(departure)
	clean := e.Reason == lan.ReasonLeft
	switch {
	case !gone && (clean || !v.room.divided.Load()):
		return fmt.Errorf("a live member was dropped (%v)", e.Reason)
	case clean && how.crashed:
		return errors.New("a crash was shown as a clean leave")
	case clean && s.streaming && s.number != how.lastMessage:
		return fmt.Errorf("a clean leave came after message %d of %d", s.number, how.lastMessage)
	case gone:
		delete(v.others, e.Member)
	}
	return nil
}

func (v *view) toldHost() protocol.MemberID {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.host
}

func (v *view) longestStateGap() time.Duration {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.longestGap
}

// differs says how the view departs from a room of ids that has played since the given time.
func (v *view) differs(ids []protocol.MemberID, host protocol.MemberID, since time.Time) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	for id, s := range v.others {
		if s.present && !slices.Contains(ids, id) {
			return fmt.Errorf("still sees %d", id)
		}
	}
	for _, id := range ids {
		switch s := v.others[id]; {
		case id == v.self:
		case s == nil || !s.present:
			return fmt.Errorf("does not see %d", id)
		case s.stateAt.Before(since) || s.messageAt.Before(since):
			return fmt.Errorf("gets no states or no messages from %d", id)
		}
	}
	if v.host != host {
		return fmt.Errorf("has the host %d, and another has %d", v.host, host)
	}
	return nil
}
