package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/isle-lan/isle-lan/protocol"
)

// agreeTime covers a crashed host's time-out, the hand-over, and a busy machine.
const agreeTime = 20 * time.Second

// room is the members that ought to be playing together, and their network.
type room struct {
	options
	name     string
	loopback *net.Interface
	random   *rand.Rand
	members  []*member
	network  network
	tally    tally
	heap     heapSamples

	// intact ends with the first broken promise.
	intact context.Context
	fail   context.CancelCauseFunc
	// divided is set while members may lose each other through no fault of theirs.
	divided atomic.Bool
	// departures holds a departure for each protocol.MemberID that has just gone.
	departures sync.Map
}

// departure is how a member went.
type departure struct {
	crashed     bool
	lastMessage messageNumber
}

func newRoom(name string, opts options) (*room, error) {
	interfaces, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(interfaces, func(i net.Interface) bool { return i.Flags&net.FlagLoopback != 0 })
	if i < 0 {
		return nil, errors.New("this machine has no loopback interface")
	}
	r := &room{options: opts, name: name, loopback: &interfaces[i], random: rand.New(rand.NewPCG(opts.seed, 0))}
	r.intact, r.fail = context.WithCancelCause(context.Background())
	return r, nil
}

// fill lets members join, all at once, and waits until the whole room agrees.
func (r *room) fill() error {
	newcomers := make([]*member, r.options.members-len(r.members))
	errs := make([]error, len(newcomers))
	var joining sync.WaitGroup
	for i := range newcomers {
		seed := r.random.Uint64()
		joining.Go(func() { newcomers[i], errs[i] = r.join(seed) })
	}
	joining.Wait()
	r.members = append(r.members, slices.DeleteFunc(newcomers, func(m *member) bool { return m == nil })...)
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return r.awaitAgreement()
}

// awaitAgreement waits until each member has been told of exactly the others and
// of one host, and has had a state and a message from each since the call.
func (r *room) awaitAgreement() error {
	ids := make([]protocol.MemberID, len(r.members))
	for i, m := range r.members {
		ids[i] = m.ID()
	}
	for start := time.Now(); ; {
		err := r.disagreement(ids, start)
		if err == nil {
			r.departures.Clear()
			return nil
		}
		if err := r.wait(20 * time.Millisecond); err != nil {
			return err
		}
		if time.Since(start) > agreeTime {
			return fmt.Errorf("no agreement after %v: %w", agreeTime, err)
		}
	}
}

func (r *room) disagreement(ids []protocol.MemberID, since time.Time) error {
	host := r.members[0].view.toldHost()
	if !slices.Contains(ids, host) {
		return fmt.Errorf("the host %d is not in the room", host)
	}
	for _, m := range r.members {
		if err := m.view.differs(ids, host, since); err != nil {
			return fmt.Errorf("member %d %w", m.ID(), err)
		}
	}
	return nil
}

func (r *room) host() *member {
	id := r.members[0].view.toldHost()
	return r.members[max(0, slices.IndexFunc(r.members, func(m *member) bool { return m.ID() == id }))]
}

// wait lets the room play, and returns early with a broken promise.
func (r *room) wait(d time.Duration) error {
	select {
	case <-time.After(d):
	case <-r.intact.Done():
	}
	return context.Cause(r.intact)
}

// remove ends the given members at the same time.
func (r *room) remove(members []*member, crash bool) {
	var ending sync.WaitGroup
	for _, m := range members {
		ending.Go(func() { m.end(crash) })
	}
	ending.Wait()
	r.members = slices.DeleteFunc(r.members, func(m *member) bool { return slices.Contains(members, m) })
}

func (r *room) close() { r.remove(slices.Clone(r.members), false) }

// tally counts what was checked.
type tally struct {
	states, messages, mail, arrivals, leaves, unfinished atomic.Int64
}

func (t *tally) String() string {
	return fmt.Sprintf("checked %d states, %d messages, %d of them for the host, %d arrivals and %d leaves; %d closes were unfinished",
		t.states.Load(), t.messages.Load(), t.mail.Load(), t.arrivals.Load(), t.leaves.Load(), t.unfinished.Load())
}
