package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/cli"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/lan/gateway"
	"github.com/isle-lan/isle-lan/protocol"
)

// runGateway serves games on listener for as long as work runs, and tells log
// what happens. If serving ends early, work hears of it on failed.
func runGateway(listener net.Listener, network cli.Network, origins []string, log *gatewayLog, work func(failed <-chan error) error) error {
	// A closed stdout must fail the write, not kill the process before it has tidied up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	defer log.news.Flush()
	defer log.trouble.Flush()

	watcher := newRoomWatcher()
	watching, stopWatching := context.WithCancel(context.Background())
	defer stopWatching()
	go watcher.run(watching, log.tell)

	g, err := gateway.New(gateway.Config{
		LAN:          lan.Config{Interfaces: network.Interfaces, Peers: network.Peers, Logger: cli.Warnings(log.trouble)},
		AllowOrigins: origins,
		Join:         watcher.join,
		Notify:       log.notify,
	})
	if err != nil {
		return err
	}
	defer g.Close()
	failed := make(chan error, 1)
	go func() { failed <- g.Serve(listener) }()
	return work(failed)
}

// gatewayLog tells a gateway's events in a player's words. Games in one room
// each report the same members, so it tells only what is new.
type gatewayLog struct {
	// Games wait for notify, so lines queue: a paused terminal must not stop play.
	news, trouble *cli.Notes
	nameRooms     bool

	members          map[protocol.MemberID]loggedMember
	lastHung         protocol.MemberID // which every game in its room reports
	entered, refused bool              // whether any game was; read them once the gateway is closed
}

type loggedMember struct {
	room   protocol.RoomName
	player protocol.Player
	local  bool // a game on this gateway
}

func newGatewayLog(news, trouble io.Writer) *gatewayLog {
	return &gatewayLog{
		news: cli.NewNotes(news), trouble: cli.NewNotes(trouble),
		members: map[protocol.MemberID]loggedMember{},
	}
}

func (l *gatewayLog) notify(e gateway.Event) {
	switch e.Kind {
	case gateway.Refused:
		l.refusal(e)
	case gateway.Dropped:
		cli.Notef(l.trouble, "a message from the game did not reach everyone: %v", e.Err)
	case gateway.Alone:
		l.forget(e)
		if !errors.Is(e.Err, gateway.ErrHung) { // which HostHung has told
			cli.Notef(l.trouble, "the game plays on alone, and will go back to room %q when it can: %s", e.Room, whyAlone(e.Err))
		}
	case gateway.HostHung, gateway.HostSilent:
		l.hostTrouble(e)
	case gateway.Awake:
		cli.Notef(l.trouble, "the game answers again, and catches up with room %q", e.Room)
	default:
		if line := l.follow(e); line != "" {
			l.tell(e.Room, line)
		}
	}
}

// tell may be called from any goroutine.
func (l *gatewayLog) tell(room protocol.RoomName, line string) {
	if l.nameRooms {
		line = fmt.Sprintf("%s: %s", room, line)
	}
	fmt.Fprintln(l.news, cli.Printable(line))
}

// whyAlone replaces the advice that lan has for programmers.
func whyAlone(cause error) string {
	if errors.Is(cause, lan.ErrOverflow) {
		return "it was paused or too slow, and fell too far behind the room"
	}
	return cause.Error()
}

func (l *gatewayLog) hostTrouble(e gateway.Event) {
	name := cli.MemberName(e.Member, e.Player)
	switch {
	case e.Kind == gateway.HostSilent:
		cli.Notef(l.trouble, "%s is host of room %q, but that game does not answer, so clicks do nothing: ask its player to wake it or to quit", name, e.Room)
	case e.Member == e.Game:
		cli.Notef(l.trouble, "the game does not answer, so another takes over as host of room %q: see whether it is paused or shows an error", e.Room)
	case l.lastHung != e.Member:
		cli.Notef(l.trouble, "%s's game does not answer, so another takes over as host of room %q", name, e.Room)
	}
	if e.Kind == gateway.HostHung {
		l.lastHung = e.Member
	}
}

func (l *gatewayLog) refusal(e gateway.Event) {
	if errors.Is(e.Err, gateway.ErrOrigin) || errors.Is(e.Err, gateway.ErrHost) {
		cli.Notef(l.trouble, "refused a request: %v", e.Err)
		return
	}
	l.refused = true
	cli.Notef(l.trouble, "the game was refused: %v", e.Err)
}

// follow returns the line for a coming or going, or "" if it is old news.
func (l *gatewayLog) follow(e gateway.Event) string {
	member, known := l.members[e.Member]
	name := cli.MemberName(e.Member, e.Player)
	switch {
	case e.Kind == gateway.Entered:
		l.entered = true
		l.members[e.Member] = loggedMember{room: e.Room, local: true}
		return "The game is in the room as " + name
	case e.Kind == gateway.Disconnected:
		l.forget(e)
		return name + " disconnected"
	case e.Kind == gateway.Arrived && !known:
		l.members[e.Member] = loggedMember{room: e.Room}
		return name + " arrived"
	case e.Kind == gateway.Joined && known && member.player != e.Player:
		l.members[e.Member] = loggedMember{e.Room, e.Player, member.local}
		return fmt.Sprintf("%s joined as %s", name, e.Player.Actor)
	case e.Kind == gateway.Left && known && !member.local:
		delete(l.members, e.Member)
		if e.Reason != lan.ReasonLeft {
			return fmt.Sprintf("%s is gone (%s)", name, e.Reason)
		}
		return name + " left"
	}
	return ""
}

// forget drops a game, and its room if no other game here is in it.
func (l *gatewayLog) forget(e gateway.Event) {
	delete(l.members, e.Game)
	for _, member := range l.members {
		if member.local && member.room == e.Room {
			return
		}
	}
	maps.DeleteFunc(l.members, func(_ protocol.MemberID, member loggedMember) bool { return member.room == e.Room })
}
