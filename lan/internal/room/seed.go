package room

import (
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// seed is an address at which a member may be. It is probed for the member's
// id whenever there is no link to it, so whoever starts first does not matter.
type seed struct {
	addr     netip.AddrPort
	key      wire.Key
	id       protocol.MemberID // who answered last
	tries    int
	nextAt   time.Duration
	answerBy time.Duration
	// Its silence is reported once, and so is an answer that does not let us in.
	silent, reported bool
}

// AddSeed makes the room look for a member at addr. A guess is one of several
// ports of a host: it is asked slowly, and its silence is not reported.
func (r *Room) AddSeed(now time.Duration, addr netip.AddrPort, guess bool) {
	known := slices.ContainsFunc(r.seeds, func(s *seed) bool { return s.addr == addr })
	if known || len(r.seeds) == maxSeeds || !r.begin(now) {
		return
	}
	s := &seed{addr: addr, key: r.newKey(), nextAt: now, answerBy: now + answerTime}
	if guess {
		s.tries, s.answerBy = quickDials+2, never
	}
	r.seeds = append(r.seeds, s)
	r.tickSeeds()
	r.settle()
}

func (r *Room) findSeed(key wire.Key) *seed {
	if i := slices.IndexFunc(r.seeds, func(s *seed) bool { return s.key == key }); i >= 0 {
		return r.seeds[i]
	}
	return nil
}

func (r *Room) tickSeeds() {
	for _, s := range r.seeds {
		if s.id == r.cfg.ID || r.byID[s.id] != nil || !r.due(s.nextAt) {
			continue
		}
		r.out.Send(s.addr, wire.AppendProbe(r.buf[:0], s.key, protocol.MaxMembers, wire.RequestSize))
		s.tries++
		s.nextAt = r.now + backOff(newcomerRetry, s.tries)
		r.due(s.nextAt)
		if r.now >= s.answerBy && !s.silent && !s.reported && !r.hostAnswered(s.addr.Addr()) {
			s.silent = true
			r.emit(Event{Kind: Warning, Err: UnreachableError(s.addr)})
		}
	}
}

func (r *Room) hostAnswered(ip netip.Addr) bool {
	return slices.ContainsFunc(r.seeds, func(s *seed) bool { return s.id != 0 && s.addr.Addr() == ip })
}

func (r *Room) onInfo(from path, s wire.Signal) (used bool) {
	seed := r.findSeed(s.Key)
	if seed == nil || from.via != 0 {
		return false
	}
	info, err := s.Info()
	if err != nil {
		return false
	}
	seed.id, seed.nextAt = info.From, r.now+slowestDial
	if info.Room == r.cfg.Name {
		r.seekMember(info.From, []netip.AddrPort{seed.addr}, info.MaxMembers > 0)
	} else if !seed.reported && seed.answerBy != never {
		seed.reported = true
		r.emit(Event{Kind: Warning, Err: fmt.Errorf("the member at %v is in room %q, not %q", seed.addr, info.Room, r.cfg.Name)})
	}
	return true
}

func (r *Room) onProbe(from path, s wire.Signal, size int) (used bool) {
	first, err := s.Probe()
	if err != nil || from.via != 0 || r.phase >= leaving || !r.replies.allow(r.now, from) {
		return false
	}
	members := r.Members()
	info := wire.Info{
		Key: s.Key, From: r.cfg.ID, Fingerprint: r.cfg.Fingerprint, Host: r.announced.ID,
		MaxMembers: uint8(r.MaxMembers()), Total: uint8(len(members)), First: first, Room: r.cfg.Name,
	}
	for _, m := range members[min(int(first), len(members)):] {
		info.Members = append(info.Members, wire.InfoMember{ID: m.ID, Player: m.Player, Addr: m.Addr})
	}
	r.transmit(from, info.Append(r.buf[:0], size))
	return true
}
