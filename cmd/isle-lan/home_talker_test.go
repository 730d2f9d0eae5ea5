//go:build linux

package main

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/isle-lan/isle-lan/bench/lab"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/clitest"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

const (
	talkerVariable = "ISLE_LAN_TALKER"
	talkInterval   = 25 * time.Millisecond
	talkTime       = 5 * time.Minute
)

// With talkerVariable set, the test binary is a member that sends numbered
// messages, which no command does. Given peers as arguments, it uses only those.
func init() {
	if os.Getenv(talkerVariable) != "" {
		fmt.Fprintln(os.Stderr, talk(os.Args[1:]))
		os.Exit(1)
	}
}

// talkReport is a line of a talker's output.
type talkReport struct {
	ID           protocol.MemberID
	Heard        map[protocol.MemberID]uint32 // the number of each member's last message
	Links        map[protocol.MemberID]lan.Link
	Sent         uint32
	SocketErrors uint64
}

// talk ends when a member leaves, or a message is lost or repeated.
func talk(peers []string) error {
	s, err := lan.Join(context.Background(), "den", lan.Config{Peers: peers, NoDiscovery: len(peers) > 0})
	if err != nil {
		return err
	}
	report := talkReport{ID: s.ID(), Heard: map[protocol.MemberID]uint32{}, Links: map[protocol.MemberID]lan.Link{}}
	for start := time.Now(); err == nil && time.Since(start) < talkTime; time.Sleep(talkInterval) {
		if err := report.read(s); err != nil {
			return err
		}
		report.Sent++
		if err := s.Send(lan.ToAll, lan.DefaultChannel, binary.LittleEndian.AppendUint32(nil, report.Sent)); err != nil {
			return err
		}
		for _, m := range s.Members() {
			report.Links[m.ID] = m.Link
		}
		report.SocketErrors = s.Stats().SocketErrors
		err = json.NewEncoder(os.Stdout).Encode(report)
	}
	return err
}

func (r *talkReport) read(s *lan.Session) error {
	for e, ok := s.Poll(); ok; e, ok = s.Poll() {
		switch e.Kind {
		case lan.Left:
			return fmt.Errorf("member %d left: %v", e.Member, e.Reason)
		case lan.Message:
			number, last := binary.LittleEndian.Uint32(e.Data), r.Heard[e.Member]
			if last != 0 && number != last+1 {
				return fmt.Errorf("message %d of member %d came after %d", number, e.Member, last)
			}
			r.Heard[e.Member] = number
		default:
		}
	}
	return nil
}

type talker struct {
	*clitest.Process
	home home
	id   protocol.MemberID
}

func (h home) talker(host lab.Host, peers ...string) *talker {
	h.Helper()
	self, err := os.Executable()
	h.must(err)
	cmd := h.Command(h.Context(), host, self, peers...)
	cmd.Env = append(os.Environ(), talkerVariable+"=1")
	p := &talker{Process: clitest.StartCommand(h.T, cmd), home: h}
	p.Await("admission", func() bool { p.id = p.report().ID; return p.id != 0 })
	return p
}

// report is the newest whole line.
func (p *talker) report() (report talkReport) {
	text := p.Stdout.String()
	if end := strings.LastIndexByte(text, '\n'); end >= 0 {
		p.home.must(json.Unmarshal([]byte(text[strings.LastIndexByte(text[:end], '\n')+1:end]), &report))
	}
	return report
}

func (p *talker) awaitVia(other *talker, via protocol.MemberID) {
	p.home.Helper()
	p.Await(fmt.Sprint("a path through ", via), func() bool { return p.report().Links[other.id].Via == via })
}

// wantTalk waits until every talker has messages that the others sent after the call.
func (h home) wantTalk(talkers ...*talker) {
	h.Helper()
	const margin = 5 // messages may be ahead of the report
	for _, from := range talkers {
		sent := from.report().Sent
		for _, to := range talkers {
			if to != from {
				to.Await("new messages", func() bool { return to.report().Heard[from.id] > sent+margin })
			}
		}
	}
}
