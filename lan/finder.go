package lan

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/discovery"
	"github.com/isle-lan/isle-lan/protocol"
)

// finder advertises this member and passes the room's other members to it.
type finder struct {
	s          *Session
	advertiser *discovery.Advertiser
	browser    *discovery.Browser
	known      map[protocol.MemberID]bool
}

// openFinder returns nil if discovery is switched off.
func (s *Session) openFinder(cfg *Config) (*finder, error) {
	if cfg.NoDiscovery {
		for _, name := range cfg.Interfaces {
			if _, err := net.InterfaceByName(name); err != nil {
				return nil, fmt.Errorf("%w: %q", discovery.ErrNoSuchInterface, name)
			}
		}
		return nil, nil
	}
	where := discovery.Config{Interfaces: cfg.Interfaces, Room: s.name, Logger: cfg.Logger}
	browser, err := discovery.Browse(where)
	if err != nil {
		return nil, err
	}
	// Advertising before admission makes the members dial us, which opens their firewalls.
	self := s.advertisement()
	if cfg.Player.Actor.Valid() {
		self.Player = cfg.Player
	}
	advertiser, err := discovery.Advertise(where, self)
	if err != nil {
		_ = browser.Close() // the cause is err
		return nil, err
	}
	return &finder{s: s, advertiser: advertiser, browser: browser}, nil
}

func (s *Session) advertisement() discovery.Member {
	s.mu.Lock()
	defer s.mu.Unlock()
	return discovery.Member{
		ID: s.id, Room: s.name, Player: s.room.Player(), MaxMembers: s.room.MaxMembers(),
		Version: protocol.Version, Port: s.socket.port,
	}
}

func (f *finder) run() {
	defer f.advertiser.Close()
	defer f.browser.Close()
	// The room forgets a member that it is not reminded of. While joining it must
	// also learn soon that a known one was heard again, which is not a change.
	const whileJoining, afterwards = 100 * time.Millisecond, 2 * time.Second
	remind := time.NewTicker(whileJoining)
	defer remind.Stop()
	ready := f.s.ready
	f.report()
	for {
		select {
		case <-f.browser.Changed():
			f.report()
		case <-remind.C:
			f.report()
		case <-f.s.restated:
			f.advertiser.Update(f.s.advertisement())
		case <-ready:
			ready = nil
			remind.Reset(afterwards)
			// A founder may only have missed the room, so it goes on searching fast.
			if len(f.s.Members()) > 1 {
				f.browser.Settle()
			}
		case <-f.s.alive.Done():
			return
		}
	}
}

func (f *finder) report() {
	s, members := f.s, f.browser.Members()
	present := make(map[protocol.MemberID]bool, len(members))
	s.lock()
	defer s.unlock()
	for _, m := range members {
		present[m.ID] = true
		s.room.Discovered(s.now, m.ID, loopbackFirst(m.Addrs), m.MaxMembers > 0 && !m.Heard.Before(s.start))
	}
	for id := range f.known {
		if !present[id] {
			s.room.Withdrawn(s.now, id)
		}
	}
	f.known = present
}

// loopbackFirst links the members of one machine by loopback. Others who are told
// that address take it for the machine's, whereas a bridge's would mislead them.
func loopbackFirst(addrs []netip.AddrPort) []netip.AddrPort {
	if i := slices.IndexFunc(addrs, func(a netip.AddrPort) bool { return a.Addr().IsLoopback() }); i > 0 {
		return slices.Concat(addrs[i:], addrs[:i])
	}
	return addrs
}
