package room

import (
	"net/netip"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// path is a way to a member: an address, or a detour through another member.
type path struct {
	addr   netip.AddrPort
	via    protocol.MemberID
	beyond protocol.MemberID // the far end of the detour
}

// addressList holds the addresses that a member may have, best first.
type addressList []netip.AddrPort

// add reports whether any was new. A full list gives up its worst.
func (l *addressList) add(addrs ...netip.AddrPort) (grew bool) {
	for _, addr := range addrs[:min(len(addrs), maxAddresses)] {
		ip := addr.Addr()
		usable := addr.Port() != 0 && (ip.IsGlobalUnicast() || ip.IsLinkLocalUnicast() || ip.IsLoopback())
		if usable && !slices.Contains(*l, addr) {
			if len(*l) == maxAddresses {
				*l = slices.Delete(*l, 1, 2) // the oldest but for the best
			}
			*l, grew = append(*l, addr), true
		}
	}
	return grew
}

func (l addressList) first() netip.AddrPort {
	if len(l) == 0 {
		return netip.AddrPort{}
	}
	return l[0]
}

// route is how a link's packets travel, and the search for a better way.
type route struct {
	path         path
	addrs        addressList
	nonce        wire.Nonce // 0 while no challenge is open
	searchAt     time.Duration
	challengedAt time.Duration
	relayTurn    int
}

func (t *route) take(p path) {
	t.path, t.nonce = p, 0
	if p.via == 0 {
		others := slices.DeleteFunc(t.addrs, func(a netip.AddrPort) bool { return a == p.addr })
		t.addrs = slices.Insert(others[:min(len(others), maxAddresses-1)], 0, p.addr)
	}
}

func (t *route) reachable(addr netip.AddrPort) netip.AddrPort {
	return Reachable(addr, t.addrs.first().Addr())
}

// Reachable turns an address that the member at tellerIP uses for a third member
// into one that works from here.
func Reachable(addr netip.AddrPort, tellerIP netip.Addr) netip.AddrPort {
	ip := addr.Addr()
	switch {
	case ip.IsLoopback() && !tellerIP.IsLoopback():
		ip = tellerIP
	case ip.Is6() && ip.IsLinkLocalUnicast():
		ip = ip.WithZone(tellerIP.Zone())
	}
	return netip.AddrPortFrom(ip, addr.Port())
}

func (r *Room) transmit(to path, datagram []byte) {
	if to.via == 0 {
		r.out.Send(to.addr, datagram)
	} else {
		r.wrap(to.via, wire.FrameForward, to.beyond, datagram)
	}
}

// wrap sends datagram inside a packet to a member that is reached directly.
func (r *Room) wrap(to protocol.MemberID, t wire.FrameType, about protocol.MemberID, datagram []byte) {
	if p := r.byID[to]; p != nil && p.path.via == 0 && len(datagram) <= wire.MaxOwnDatagram {
		r.out.Send(p.path.addr, p.link.Detour(r.now, r.wrapBuf[:], t, about, datagram))
	}
}

func (r *Room) onDetour(p *peer, f wire.Frame) {
	member, datagram := f.Detour()
	switch {
	case member == p.id:
	case f.Type == wire.FrameForward:
		r.wrap(member, wire.FrameForwarded, p.id, datagram)
	default:
		r.receive(path{via: p.id, beyond: member}, datagram)
	}
}

// eachRelay offers the next few members that could carry a detour to target.
// Nobody keeps a map of who hears whom: a detour that answers is one that works.
func (r *Room) eachRelay(target protocol.MemberID, turn *int, try func(path)) {
	for tried, seen := 0, 0; tried < relaysPerTry && seen < len(r.peers); seen++ {
		*turn = (*turn + 1) % len(r.peers)
		p := r.peers[*turn]
		if p.id != target && p.path.via == 0 && p.link.Heard() && r.now-searchAfter < p.link.WaitingSince() {
			try(path{via: p.id, beyond: target})
			tried++
		}
	}
}

// searchPaths challenges p's other paths while its acks are overdue or it is on
// a detour. It returns when to look again.
func (r *Room) searchPaths(p *peer) time.Duration {
	waitingSince := p.link.WaitingSince()
	overdue := r.now - min(waitingSince, r.now) - r.strain.Slack
	switch {
	case p.path.via == 0 && waitingSince == never:
		return never
	case p.path.via == 0 && overdue < searchAfter:
		return r.now + searchAfter - overdue
	case r.now < p.searchAt:
		return p.searchAt
	}
	for _, addr := range p.addrs {
		r.challenge(p, path{addr: addr})
	}
	if relayGone := p.path.via != 0 && r.byID[p.path.via] == nil; overdue >= detourAfter || relayGone {
		r.eachRelay(p.id, &p.relayTurn, func(via path) { r.challenge(p, via) })
	}
	if p.searchAt = r.now + returnInterval; overdue >= searchAfter {
		p.searchAt = r.now + searchInterval*time.Duration(max(r.strain.Silent/2, 1))
	}
	return p.searchAt
}

// noticeSource learns from the way that a fresh packet came.
func (r *Room) noticeSource(p *peer, from path, size int) {
	switch {
	case from == p.path:
	case from.via != 0:
		// The other end has found a detour, and we need one too.
		if p.path.via == 0 && r.now-p.link.WaitingSince() >= detourAfter {
			p.link.PathChanged()
			p.take(from)
		}
	case slices.Contains(p.addrs, from.addr):
		// Two members with two addresses each would otherwise swap for ever.
	case size >= wire.ChallengeSize && r.now >= p.challengedAt+challengePace:
		p.challengedAt = r.now
		r.challenge(p, from)
	}
}

func (r *Room) challenge(p *peer, to path) {
	if p.nonce == 0 {
		p.nonce = wire.Nonce(r.cfg.Random() | 1)
	}
	r.transmit(to, wire.AppendChallenge(r.buf[:0], wire.KindChallenge, p.hello.Key, p.nonce))
}

func (r *Room) onChallenge(from path, s wire.Signal) (used bool) {
	nonce, err := s.Nonce()
	p := r.byToken[s.Key.Token()]
	if err != nil || p == nil || p.key != s.Key || !p.live() || from.via != 0 && from.beyond != p.id {
		return false
	}
	if s.Kind == wire.KindChallenge {
		if r.replies.allow(r.now, from) {
			r.transmit(from, wire.AppendChallenge(r.buf[:0], wire.KindResponse, p.hello.Key, nonce))
		}
		return true
	}
	if nonce != p.nonce || nonce == 0 {
		return false
	}
	if from != p.path {
		p.link.PathChanged()
		r.touch(p)
	}
	if from.via == 0 && from.addr != p.addrs.first() && r.hosting() {
		r.rosterChanged()
	}
	p.take(from)
	return true
}
