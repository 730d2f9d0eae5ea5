// Command member is a member of the room "den" that a test scripts. It is built
// on each release's library and on today's, so it uses only released names. What
// needs a newer one goes in a file with the constraint !released.
//
// Its argument is a config as JSON. It reads a command a line, prints events
// as `isle-lan join --json` does, and leaves at the end of its input.
// testdata/member.c is its twin.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

type config struct {
	lan.Config
	OwnConn bool   // it brings a socket with the system's default buffers
	Gateway string // it is a game behind the gateway at this address
}

// A seat is a lan.Session, or a game's socket.
type seat interface {
	ID() protocol.MemberID
	Next(context.Context) (lan.Event, error)
	SendState(protocol.State, []byte) error
	SendWait(context.Context, lan.Recipient, lan.Channel, []byte) error
	Close() error
}

type member struct {
	session seat
	reading sync.Mutex // locked while it reads no events
	state   atomic.Pointer[state]
	pause   atomic.Int64 // the time.Duration to wait after reading a message
}

type state struct {
	protocol.State
	extra []byte
}

// commands are given the rest of their line.
var commands = map[string]func(*member, string) error{
	"state": (*member).setState,
	"send":  (*member).send,
	"pause": (*member).setPause,
	"bulk":  (*member).sendBulk,
	"aside": (*member).sendBulkAside,
	"hold":  (*member).hold,
	"read":  (*member).read,
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	var c config
	if len(os.Args) != 2 || json.Unmarshal([]byte(os.Args[1]), &c) != nil {
		return errors.New("usage: member CONFIG_AS_JSON")
	}
	session, err := c.enter()
	if err != nil {
		return err
	}
	defer session.Close()
	m := &member{session: session}
	report(line{Event: "ready", ID: session.ID()})
	go m.reportEvents()
	go m.repeatState()
	go m.reportSplit()

	input := bufio.NewScanner(os.Stdin)
	input.Buffer(nil, 4<<20)
	for input.Scan() {
		name, rest, _ := strings.Cut(input.Text(), " ")
		command, known := commands[name]
		if !known {
			return fmt.Errorf("unknown command %q", name)
		}
		if err := command(m, rest); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return input.Err()
}

func (c config) enter() (seat, error) {
	if c.Gateway != "" {
		return dialGateway(c.Gateway)
	}
	c.Logger = slog.Default()
	if c.OwnConn {
		conn, err := net.ListenUDP("udp", &net.UDPAddr{Port: protocol.FirstPort})
		if err != nil {
			return nil, err
		}
		c.Conn = conn
	}
	return lan.Join(context.Background(), "den", c.Config)
}

// reportSplit says once that the room is split. The first release cannot tell.
func (m *member) reportSplit() {
	session, canTell := m.session.(interface{ Split() error })
	if !canTell {
		return
	}
	for session.Split() == nil {
		time.Sleep(protocol.StateInterval)
	}
	report(line{Event: "split", Reason: session.Split().Error()})
}

// setState takes ACTOR WORLD VEHICLE, the ten floats, and the extra bytes in hex.
func (m *member) setState(words string) error {
	var s state
	p, d, u := &s.Position, &s.Direction, &s.Up
	_, err := fmt.Sscanf(words, "%d %d %d %g %g %g %g %g %g %g %g %g %g %x",
		&s.Actor, &s.World, &s.Vehicle, &p[0], &p[1], &p[2], &d[0], &d[1], &d[2], &u[0], &u[1], &u[2], &s.Speed, &s.extra)
	m.state.Store(&s)
	return err
}

func (m *member) repeatState() {
	for range time.Tick(protocol.StateInterval) {
		if s := m.state.Load(); s != nil && m.session.SendState(s.State, s.extra) != nil {
			return // the test misses the state
		}
	}
}

// setPause takes a duration, such as 20ms, and makes this a slow reader.
func (m *member) setPause(word string) error {
	pause, err := time.ParseDuration(word)
	m.pause.Store(int64(pause))
	return err
}

// hold stops reading events, as a program does that loads a level.
func (m *member) hold(string) error {
	m.reading.Lock()
	report(line{Event: "holding"})
	return nil
}

// read ends a hold.
func (m *member) read(string) error {
	m.reading.Unlock()
	return nil
}
