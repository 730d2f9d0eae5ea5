package gateway

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

const (
	// joinTime leaves the refusal time to reach a game that waits 15 s.
	joinTime = 13 * time.Second
	// greetDelay lets a game notice that it has reconnected, which zeroes its id.
	greetDelay = 100 * time.Millisecond
	retryTime  = 5 * time.Second
	// closeTime is how long a closing gateway waits for a game's last messages.
	closeTime = 2 * time.Second
)

// game is one connected game. One goroutine takes its messages to the room, and
// another the room's events to it. That one reads an event only when the game has
// taken the last, so a slow game's events wait in its session, which bounds them
// and keeps only the newest STATE.
type game struct {
	gateway *Gateway
	room    protocol.RoomName
	socket  *socket

	mu      sync.Mutex
	session *lan.Session // nil while the game is alone
	player  protocol.Player
	view    view

	lastDrop string // the sending goroutine's
}

func (g *Gateway) join(ctx context.Context, room protocol.RoomName) (*lan.Session, error) {
	cfg := g.cfg.LAN
	cfg.Player, cfg.Guest, cfg.Channels = protocol.Player{}, false, []lan.Channel{gameChannel}
	cfg.MaxMembers = g.rooms.limit(room)
	ctx, cancel := context.WithTimeoutCause(ctx, joinTime, lan.ErrUnreachable)
	defer cancel()
	session, err := g.cfg.Join(ctx, string(room), cfg)
	if err == nil {
		g.rooms.add(session)
	}
	return session, err
}

func (g *Gateway) leave(session *lan.Session) {
	g.rooms.remove(session)
	_ = session.Close() // the others learn of an unfinished leave by themselves
}

// play lasts until the game or the gateway hangs up.
func (g *game) play(session *lan.Session) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(g.gateway.alive))
	g.session, g.view.self, g.view.write = session, session.ID(), g.socket.write
	g.notify(Event{Kind: Entered})

	var tasks sync.WaitGroup
	tasks.Go(func() { g.stay(ctx, session) })
	tasks.Go(func() { g.socket.watch(ctx) })
	tasks.Go(func() { g.hangUp(ctx); cancel() })
	for {
		m, err := g.socket.read()
		if err != nil {
			break
		}
		g.send(ctx, m)
	}
	cancel()
	tasks.Wait()
	g.notify(Event{Kind: Disconnected})
}

// hangUp closes the socket when ctx ends, or when the gateway closes and the
// game's last messages have been read. It returns once they are on their way,
// which ends ctx, or have had their time.
func (g *game) hangUp(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-g.gateway.alive.Done():
	}
	ctx, cancel := context.WithTimeout(ctx, closeTime)
	defer cancel()
	g.socket.awaitRead(ctx)
	g.socket.close()
	<-ctx.Done()
}

// stay keeps the game in its room, over as many sessions as that takes.
func (g *game) stay(ctx context.Context, session *lan.Session) {
	sleep(ctx, greetDelay)
	for {
		err := g.follow(ctx, session)
		if ctx.Err() != nil {
			g.gateway.leave(session)
			return
		}
		if errors.Is(err, lan.ErrClosed) {
			err = errStalled // only the sending goroutine closes a session early
		}
		g.mu.Lock()
		g.session = nil
		g.view.isolate()
		g.mu.Unlock()
		g.notify(Event{Kind: Alone, Err: err})
		g.gateway.leave(session)
		if session = g.rejoin(ctx, err); session == nil {
			return
		}
	}
}

var errStalled = fmt.Errorf("%w: the room took none of the game's messages for %v", lan.ErrBusy, protocol.Timeout)

func (g *game) rejoin(ctx context.Context, cause error) *lan.Session {
	next := time.Now().Add(retryTime)
	if errors.Is(cause, lan.ErrOverflow) {
		next = time.Now() // the game has caught up, and its seat is free
	}
	for g.socket.wait(); sleep(ctx, time.Until(next)); {
		next = time.Now().Add(retryTime)
		if session, err := g.gateway.join(ctx, g.room); err == nil {
			return session
		}
	}
	return nil
}

// follow shows the game a session's events, and returns why they ended.
func (g *game) follow(ctx context.Context, session *lan.Session) error {
	// The game expects to hear of the host first. Join has queued that event.
	var early []lan.Event
	for {
		e, err := session.Next(ctx)
		if err != nil {
			return err
		}
		if e.Kind == lan.HostChanged {
			g.greet(session, &e)
			break
		}
		early = append(early, e)
	}
	for i := range early {
		g.show(&early[i])
	}
	for {
		g.socket.wait()
		e, err := session.Next(ctx)
		if err != nil {
			return err
		}
		g.show(&e)
	}
}

// greet changes session, id and host in one step, so that what the game sends
// in answer goes to the room and not back to itself.
func (g *game) greet(session *lan.Session, host *lan.Event) {
	g.mu.Lock()
	again := g.session != session
	if again {
		g.session, g.player = session, protocol.Player{}
	}
	g.view.enter(session.ID())
	g.view.show(host)
	g.mu.Unlock()
	if again {
		g.notify(Event{Kind: Entered})
	}
	g.notify(Event{Kind: HostChanged, Member: host.Member})
}

var reportedKinds = map[lan.EventKind]EventKind{lan.Arrived: Arrived, lan.Joined: Joined, lan.Left: Left, lan.HostChanged: HostChanged}

func (g *game) show(e *lan.Event) {
	if kind, ok := reportedKinds[e.Kind]; ok {
		g.notify(Event{Kind: kind, Member: e.Member, Player: e.Player, Reason: e.Reason})
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.view.show(e)
}

// notify fills in what e leaves out.
func (g *game) notify(e Event) {
	g.mu.Lock()
	e.Room, e.Game = g.room, g.view.self
	if e.Member == 0 || e.Member == e.Game {
		e.Member, e.Player = e.Game, g.player
	} else if e.Kind != Joined {
		e.Player = g.view.members[e.Member]
	}
	g.mu.Unlock()
	if e.Player.Actor.Valid() {
		e.Player.Name = e.Player.DisplayName()
	}
	g.gateway.notify(e)
}
