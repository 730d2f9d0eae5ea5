package gamemodel

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/isle-lan/isle-lan/protocol"
)

const (
	// worldSize makes a snapshot 1,153 bytes, as in the game.
	worldSize   = 1153 - headerSize
	frameTime   = 16 * time.Millisecond
	stateFrames = 4
	clickFrames = 5 // on average
)

// world counts the clicks on each thing. An event that is lost or applied twice shows.
type world [worldSize]byte

// game is as trusting as the real one: it believes every message, asks for a
// snapshot only when the host's id changes, and never asks again.
type game struct {
	conn   Conn
	random *rand.Rand

	self, host protocol.MemberID
	hosting    bool
	world      world
	waiting    bool
	queued     []byte
	frames     int
	hung       bool // its main loop stands still

	players map[protocol.MemberID]float32 // where each was last seen
	fault   error
	report  *Report
}

func (g *game) frame(clicking bool) {
	if g.hung {
		return
	}
	if g.frames++; g.frames%stateFrames == 0 {
		g.conn.Send(NewState(protocol.Player{Actor: protocol.Pepper, Name: "MODEL"}, float32(g.frames)))
	}
	for _, m := range g.conn.Receive() {
		g.handle(m)
	}
	if clicking && g.random.IntN(clickFrames) == 0 {
		g.click(byte(g.random.Uint32()))
	}
}

func (g *game) click(thing byte) {
	if !g.hosting {
		g.conn.Send(New(EventRequest, ToHost, 0, 0, thing, 0))
		return
	}
	g.report.Events++
	g.world[thing]++
	g.conn.Send(New(WorldEvent, ToOthers, 0, 0, thing, 0))
}

// load is a saved game, which replaces the world.
func (g *game) load() {
	g.world = world{byte(g.random.Uint32()), byte(g.random.Uint32())}
	if g.hosting {
		g.conn.Send(New(Snapshot, ToOthers, g.world[:]...))
	} else {
		g.ask()
	}
}

func (g *game) ask() {
	g.waiting, g.queued = true, nil
	g.conn.Send(New(SnapshotRequest, ToHost))
}

func (g *game) handle(m Message) {
	switch m.Type() {
	case AssignID:
		g.self = m.Assigned()
	case HostAssign:
		g.setHost(m.Assigned())
	case Leave:
		delete(g.players, m.Sender())
	case State:
		g.see(m)
	case SnapshotRequest:
		if g.hosting {
			g.conn.Send(New(Snapshot, m.Sender(), g.world[:]...))
		}
	case Snapshot:
		g.restore(world(m.Body()))
	case WorldEvent:
		if thing := m.Body()[2]; g.waiting {
			g.queued = append(g.queued, thing)
		} else {
			g.world[thing]++
		}
	case EventRequest:
		if g.hosting {
			g.click(m.Body()[2])
		}
	default:
	}
}

func (g *game) setHost(id protocol.MemberID) {
	changed := id != g.host
	g.host, g.hosting = id, id == g.self && id != 0
	if id == 0 {
		g.report.Resyncs++
	}
	if changed && !g.hosting {
		g.ask()
	}
}

func (g *game) restore(snapshot world) {
	g.world = snapshot
	for _, thing := range g.queued {
		g.world[thing]++
	}
	g.report.Replayed += len(g.queued)
	g.waiting, g.queued = false, nil
}

func (g *game) see(m Message) {
	if len(m) < stateSize {
		return
	}
	if last, known := g.players[m.Sender()]; known && m.X() <= last {
		g.fault = fmt.Errorf("game %d saw player %d at %v after %v", g.self, m.Sender(), m.X(), last)
	}
	g.players[m.Sender()] = m.X()
}
