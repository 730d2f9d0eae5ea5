package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

// A member sends a message to all with every few states, and mail with fewer.
const (
	statesPerMessage = 5
	statesPerMail    = 15
)

// member plays in a room, and checks all that it is told.
type member struct {
	*lan.Session
	room   *room
	socket *socket
	view   *view

	stop        context.CancelFunc
	playing     sync.WaitGroup
	lastMessage messageNumber
}

func (r *room) join(seed uint64) (*member, error) {
	socket, err := r.network.listen(r.loss/100, seed)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(r.intact, agreeTime)
	defer cancel()
	session, err := lan.Join(ctx, r.name, lan.Config{
		Conn: socket, Interfaces: []string{r.loopback.Name}, Player: protocol.Player{Actor: protocol.Pepper},
		MaxMembers: protocol.MaxMembers, // a newcomer may come while a crashed member still has its seat
	})
	if err != nil {
		return nil, err
	}
	m := &member{Session: session, room: r, socket: socket, view: newView(session.ID(), r)}
	var alive context.Context
	alive, m.stop = context.WithCancel(context.Background())
	for _, work := range []func(context.Context) error{m.send, m.receive} {
		m.playing.Go(func() {
			if err := work(alive); err != nil && !errors.Is(err, context.Canceled) {
				r.fail(fmt.Errorf("member %d: %w", m.ID(), err))
			}
		})
	}
	return m, nil
}

func (m *member) send(ctx context.Context) error {
	tick := time.NewTicker(protocol.StateInterval)
	defer tick.Stop()
	for sequence := protocol.Sequence(1); ctx.Err() == nil; sequence++ {
		err := m.SendState(state(m.ID(), sequence))
		if err == nil && sequence%statesPerMessage == 0 {
			err = m.sendNext(ctx)
		}
		if err == nil && sequence%statesPerMail == 0 {
			// Mail repeats the last message, which shows its place in the one stream.
			err = m.SendWait(ctx, lan.ToHost, lan.DefaultChannel, message(m.ID(), m.lastMessage))
		}
		if err != nil {
			return err
		}
		<-tick.C
	}
	return nil
}

func (m *member) sendNext(ctx context.Context) error {
	err := m.SendWait(ctx, lan.ToAll, lan.DefaultChannel, message(m.ID(), m.lastMessage+1))
	if err == nil {
		m.lastMessage++
	}
	return err
}

func (m *member) receive(ctx context.Context) error {
	for {
		event, err := m.Next(ctx)
		if err == nil {
			err = m.view.see(&event)
		}
		if err != nil {
			return err
		}
	}
}

// end leaves right behind a last message. To the others, a crash is a socket
// that falls silent.
func (m *member) end(crash bool) {
	m.stop()
	m.playing.Wait()
	m.socket.dead.Store(crash)
	if err := m.sendNext(m.room.intact); err != nil {
		m.room.fail(fmt.Errorf("member %d: %w", m.ID(), err))
	}
	m.room.departures.Store(m.ID(), departure{crashed: crash, lastMessage: m.lastMessage})
	if err := m.Close(); err != nil && !crash {
		m.room.tally.unfinished.Add(1)
	}
}
