// Command member is a member of the room "den" that a test scripts. It is built
// on each release's library and on today's, so it uses only released names. What
// needs a newer one goes in a file with the constraint !released.
//
// Its argument is a lan.Config as JSON. It reads a command a line, prints events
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
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

type member struct {
	session *lan.Session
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
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	var config lan.Config
	if len(os.Args) != 2 || json.Unmarshal([]byte(os.Args[1]), &config) != nil {
		return errors.New("usage: member CONFIG_AS_JSON")
	}
	session, err := lan.Join(context.Background(), "den", config)
	if err != nil {
		return err
	}
	defer session.Close()
	m := &member{session: session}
	report(line{Event: "ready", ID: session.ID()})
	go m.reportEvents()
	go m.repeatState()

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

// send takes CHANNEL TARGET HEX, and waits while the links are busy. The target
// is the game's: 0 for the others, 0xFFFFFFFF for the host, or a member.
func (m *member) send(words string) error {
	var (
		channel lan.Channel
		target  protocol.MemberID
		data    []byte
	)
	if _, err := fmt.Sscanf(words, "%d %d %x", &channel, &target, &data); err != nil {
		return err
	}
	to := lan.To(target)
	switch target {
	case 0:
		to = lan.ToAll
	case 0xFFFFFFFF:
		to = lan.ToHost
	}
	return m.session.SendWait(context.Background(), to, channel, data)
}

// setPause takes a duration, such as 20ms, and makes this a slow reader.
func (m *member) setPause(word string) error {
	pause, err := time.ParseDuration(word)
	m.pause.Store(int64(pause))
	return err
}
