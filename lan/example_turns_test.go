package lan_test

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"log"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

const boardCells = 100_000

// game is all that there is to know. Players claim a free cell each turn, and
// nobody has two turns in a row.
type game struct {
	Turn  int
	Last  byte // the mark of the last move
	Board [boardCells]byte
}

// move names its turn. So however often it is sent, it is applied at most once.
type move struct {
	Turn, Cell int
	Mark       byte
}

func (g *game) allows(m move) bool {
	return m.Turn == g.Turn && m.Mark != 0 && m.Mark != g.Last && m.Cell >= 0 && m.Cell < boardCells && g.Board[m.Cell] == 0
}

func (g *game) apply(m move) bool {
	if !g.allows(m) {
		return false
	}
	g.Board[m.Cell], g.Last, g.Turn = m.Mark, m.Mark, g.Turn+1
	return true
}

// note is one message, with one field set. To the host, a Move is a command and a
// Game is how far the sender has got. From the host they are an event and a snapshot.
type note struct {
	Move *move
	Game *game
}

// seat is one member's program. Any of them may become the host.
type seat struct {
	session *lan.Session
	mark    byte
	game    game
	pending *move // our last command

	// These follow the events. Session.Host and Session.Members may be ahead of them.
	host    protocol.MemberID
	present map[protocol.MemberID]bool
	awaited map[protocol.MemberID]bool // as a new host: whose games have yet to come
}

func takeSeat(ctx context.Context, cfg lan.Config, mark byte) (*seat, error) {
	// A new host waits for every member, so keep other programs out of the room.
	cfg.Fingerprint = "cells 1"
	session, err := lan.Join(ctx, "cells", cfg)
	if err != nil {
		return nil, err
	}
	return &seat{session: session, mark: mark, present: map[protocol.MemberID]bool{}}, nil
}

// play asks for a cell. The board changes only when the host says so.
func (s *seat) play(ctx context.Context, cell int) error {
	s.pending = &move{Turn: s.game.Turn, Cell: cell, Mark: s.mark}
	return s.sendPending(ctx)
}

func (s *seat) sendPending(ctx context.Context) error {
	if s.pending == nil || !s.game.allows(*s.pending) {
		return nil // it was applied, or the turn went to someone else
	}
	return s.send(ctx, lan.ToHost, note{Move: s.pending})
}

// update runs once a frame.
func (s *seat) update(ctx context.Context) error {
	for e, ok := s.session.Poll(); ok; e, ok = s.session.Poll() {
		if err := s.handle(ctx, e); err != nil {
			return err
		}
	}
	return s.session.Err()
}

func (s *seat) handle(ctx context.Context, e lan.Event) error {
	switch e.Kind {
	case lan.Arrived:
		s.present[e.Member] = true
	case lan.Left:
		delete(s.present, e.Member)
		if s.awaited[e.Member] {
			return s.stopAwaiting(ctx, e.Member)
		}
	case lan.HostChanged:
		// The old host's last events may have reached some members and not others,
		// and the new host may be among those that missed them. So all report to it.
		// That is also how a late joiner, or one whose link broke, gets its snapshot.
		s.host, s.awaited = e.Member, nil
		if s.host != s.session.ID() {
			return s.send(ctx, lan.ToHost, note{Game: &s.game})
		}
		s.awaited = maps.Clone(s.present)
		return s.stopAwaiting(ctx, s.host)
	case lan.Message:
		var n note
		switch err := gob.NewDecoder(bytes.NewReader(e.Data)).Decode(&n); {
		case err != nil:
			log.Printf("ignoring a message from member %d: %v", e.Member, err)
		case e.ToHost:
			return s.serve(ctx, e.Member, n)
		case e.Member == s.host:
			return s.follow(ctx, n)
		}
	}
	return nil
}

// serve is the host's part. It trusts the members, as friends on a LAN may.
func (s *seat) serve(ctx context.Context, from protocol.MemberID, n note) error {
	takingOver := len(s.awaited) > 0
	if n.Game == nil {
		// A command that is dropped during a takeover comes again after the snapshot.
		if n.Move == nil || takingOver || !s.game.apply(*n.Move) {
			return nil
		}
		return s.send(ctx, lan.ToAll, note{Move: n.Move})
	}
	ahead := n.Game.Turn > s.game.Turn
	if ahead {
		s.game = *n.Game
	}
	if takingOver || ahead { // outside a takeover, a longer game comes from a merged room
		return s.stopAwaiting(ctx, from)
	}
	return s.send(ctx, lan.To(from), note{Game: &s.game})
}

// stopAwaiting resumes play, from the longest game, once nobody is awaited.
func (s *seat) stopAwaiting(ctx context.Context, member protocol.MemberID) error {
	if delete(s.awaited, member); len(s.awaited) > 0 {
		return nil
	}
	if err := s.send(ctx, lan.ToAll, note{Game: &s.game}); err != nil {
		return err
	}
	return s.sendPending(ctx)
}

// follow is everyone else's part. A snapshot and the events after it share one
// stream, so none is missed or repeated.
func (s *seat) follow(ctx context.Context, n note) error {
	if n.Game != nil {
		s.game = *n.Game
		return s.sendPending(ctx) // it may have been lost with the old host
	}
	if n.Move != nil {
		s.game.apply(*n.Move)
	}
	return nil
}

func (s *seat) send(ctx context.Context, to lan.Recipient, n note) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(n); err != nil {
		return err
	}
	err := s.session.SendWait(ctx, to, lan.DefaultChannel, data.Bytes())
	if errors.Is(err, lan.ErrNoMember) {
		return nil // it has just left, and will report again if it returns
	}
	return err
}

// A turn-based game. Members send commands to the host, which answers everyone
// with events and a late joiner with a 100 KB snapshot. Play survives the host
// leaving: no move that a remaining member has seen is lost, and none is applied
// twice. If a room splits and merges, the longer game wins.
func Example_turnBasedGame() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	check := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	// Three machines in memory. On a real network the zero Config does.
	network := netsim.NewNetwork(netsim.Impairment{}, 1)
	sit := func(addr string, mark byte) *seat {
		conn, err := network.Listen(netip.MustParseAddrPort(addr))
		check(err)
		s, err := takeSeat(ctx, lan.Config{Conn: conn, NoDiscovery: true, Peers: []string{"10.0.0.1:19970"}}, mark)
		check(err)
		return s
	}
	runToTurn := func(turn int, seats ...*seat) {
		for slices.ContainsFunc(seats, func(s *seat) bool { return s.game.Turn < turn }) {
			check(ctx.Err())
			time.Sleep(time.Second / 60)
			for _, s := range seats {
				check(s.update(ctx))
			}
		}
	}
	show := func(who string, s *seat) {
		fmt.Printf("%s: turn %d, %s\n", who, s.game.Turn, bytes.TrimRight(s.game.Board[:], "\x00"))
	}

	ann, bob := sit("10.0.0.1:19970", 'A'), sit("10.0.0.2:19970", 'B')
	defer bob.session.Close()
	check(bob.play(ctx, 0))
	runToTurn(1, ann, bob)
	check(ann.play(ctx, 1))
	runToTurn(2, ann, bob)

	cat := sit("10.0.0.3:19970", 'C')
	defer cat.session.Close()
	runToTurn(2, ann, bob, cat)
	show("Cat joins late", cat)

	// Ann, the host, leaves without having read Cat's command.
	check(cat.play(ctx, 2))
	_ = ann.session.Close()
	runToTurn(3, bob, cat)
	check(bob.play(ctx, 3))
	runToTurn(4, bob, cat)
	show("Bob", bob)
	show("Cat", cat)

	// Output:
	// Cat joins late: turn 2, BA
	// Bob: turn 4, BACB
	// Cat: turn 4, BACB
}
