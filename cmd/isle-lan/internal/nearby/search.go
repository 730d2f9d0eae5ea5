// Package nearby finds rooms, by discovery and by asking peers, and lists them.
package nearby

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/cli"
	"github.com/isle-lan/isle-lan/discovery"
	"github.com/isle-lan/isle-lan/lan"
)

// A peer that answers is asked often, so that its room goes within a second of
// its end. A silent one is asked in bursts.
const (
	probeTime     = 700 * time.Millisecond
	answeredPause = 250 * time.Millisecond
	silentPause   = time.Second
	lookUpPause   = 2 * time.Second
)

// Search is a live view of the rooms nearby.
type Search struct {
	browser *discovery.Browser
	stop    context.CancelFunc
	asking  sync.WaitGroup

	mu    sync.Mutex
	peers []*peer
}

// peer is what has come of one --peer.
type peer struct {
	text    string
	answers map[netip.AddrPort]discovery.Room
	trouble error // a failed look-up, or another version
}

// Start searches until Close. Warnings go to the writer.
func Start(network cli.Network, warnings io.Writer) (*Search, error) {
	browser, err := discovery.Browse(discovery.Config{Interfaces: network.Interfaces, Logger: cli.Warnings(warnings)})
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &Search{browser: browser, stop: stop}
	for _, text := range network.Peers {
		p := &peer{text: text, answers: map[netip.AddrPort]discovery.Room{}}
		s.peers = append(s.peers, p)
		s.asking.Go(func() { s.lookUp(ctx, p) })
	}
	return s, nil
}

// Close ends the search.
func (s *Search) Close() {
	s.stop()
	_ = s.browser.Close() // nothing is lost if it fails
	s.asking.Wait()
}

func (s *Search) lookUp(ctx context.Context, p *peer) {
	place, _ := lan.ParsePeer(p.text) // the flag has checked it
	for {
		addrs, err := place.Resolve(ctx)
		s.mu.Lock()
		p.trouble = err
		s.mu.Unlock()
		for _, addr := range addrs {
			s.asking.Go(func() { s.ask(ctx, p, addr) })
		}
		if err == nil || !pause(ctx, lookUpPause) {
			return
		}
	}
}

func (s *Search) ask(ctx context.Context, p *peer, addr netip.AddrPort) {
	for wait := time.Duration(0); pause(ctx, wait); {
		probing, cancel := context.WithTimeout(ctx, probeTime)
		answer, err := lan.Probe(probing, addr)
		cancel()
		s.mu.Lock()
		if err == nil {
			p.answers[addr], wait = answer.Room, answeredPause
		} else {
			delete(p.answers, addr)
			wait = silentPause
		}
		if errors.Is(err, lan.ErrVersion) {
			p.trouble = err
		}
		s.mu.Unlock()
	}
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Rooms returns the rooms known now, in order of name.
func (s *Search) Rooms() []Room {
	members := s.browser.Members()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.peers {
		for _, addr := range slices.SortedFunc(maps.Keys(p.answers), netip.AddrPort.Compare) {
			members = append(members, p.answers[addr].Members...)
		}
	}
	return group(members)
}

// Advice returns a line for each peer that gave no room and, if no room was
// found at all, what was searched and what to try.
func (s *Search) Advice(found []Room) (lines []string) {
	if len(found) == 0 {
		lines = describeSearch(s.browser.Interfaces())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.peers {
		switch {
		case len(p.answers) > 0:
		case p.trouble != nil:
			lines = append(lines, cli.Printable(p.trouble.Error()))
		default:
			lines = append(lines, fmt.Sprintf("no answer from peer %s: check the address, and that its firewall lets isle-lan's UDP ports in", p.text))
		}
	}
	return lines
}

func describeSearch(interfaces []discovery.Interface) []string {
	var searched []string
	network := false
	for _, each := range interfaces {
		text := each.Name
		if len(each.Addrs) > 0 {
			text += fmt.Sprintf(" (%s)", each.Addrs[0])
		}
		searched, network = append(searched, text), network || !each.Loopback
	}
	if len(searched) == 0 {
		return []string{"no rooms found: no interface to search is up and has an address; connect to a network"}
	}
	lines := []string{
		"no rooms found; searched " + strings.Join(searched, ", "),
		`to found a room, run "isle-lan join" or "isle-lan play"`,
	}
	if !network {
		return append(lines, "only this machine was searched: to see others, connect to their network and leave out --interface")
	}
	return append(lines, `if there is one on this network, try "isle-lan list --peer ADDRESS" or "isle-lan doctor"`)
}
