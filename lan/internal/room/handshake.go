package room

import (
	"slices"

	"github.com/isle-lan/isle-lan/lan/internal/link"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

func (r *Room) sendHello(to path, id protocol.MemberID, key, echo wire.Key) {
	hello := wire.Hello{
		Key: key, Echo: echo, From: r.cfg.ID, To: id, Fingerprint: r.cfg.Fingerprint, Guest: r.cfg.Guest, Nudges: true,
		Window: link.Window, MaxMessage: uint32(r.cfg.MaxMessage), Channels: r.cfg.Channels, Room: r.cfg.Name,
	}
	r.transmit(to, hello.Append(make([]byte, 0, wire.RequestSize)))
}

// onHello opens a link only when the HELLO echoes a key that is still unused.
// That proves its address, and that it is no replay of an earlier handshake.
func (r *Room) onHello(from path, s wire.Signal) (used bool) {
	h, err := s.Hello()
	if err != nil || h.To != r.cfg.ID || h.Room != r.cfg.Name || r.phase >= leaving || from.via != 0 && from.beyond != h.From {
		return false
	}
	if h.Fingerprint != r.cfg.Fingerprint {
		r.refuse(from, h.Key, wire.RefusedFingerprint)
		return false
	}
	if p := r.byID[h.From]; p != nil && (p.hello.Key == h.Key || r.defend(p, from)) {
		return p.hello.Key == h.Key
	}
	d := r.findDial(h.From)
	if h.Echo != 0 {
		return d != nil && d.key == h.Echo && r.openLink(d, h, from)
	}
	if !r.replies.allow(r.now, from) || r.hasLeft(h.From) {
		return false
	}
	if d == nil {
		d = r.newDial(h.From)
	}
	r.sendHello(from, d.id, d.key, h.Key)
	return true
}

// defend keeps a link that works against a HELLO from somewhere else, since ids
// are no secret. If the member really has started anew, the ping finds that out.
func (r *Room) defend(p *peer, from path) (kept bool) {
	waitingSince := p.link.WaitingSince()
	if !p.arrived || from == p.path || r.now-waitingSince >= detourAfter {
		return false
	}
	if waitingSince == never && r.now >= p.challengedAt+challengePace {
		p.challengedAt = r.now
		p.link.Ping()
		r.touch(p)
	}
	return true
}

func (r *Room) openLink(d *dial, h wire.Hello, from path) (opened bool) {
	r.removeDial(d)
	if old := r.byID[d.id]; old != nil {
		d.addrs.add(old.addrs...)
		r.dropLink(old, wire.Broken, wire.Broken)
		r.doubt(old)
		r.removeDial(r.findDial(d.id))
	}
	if len(r.peers) == maxLinks && !r.dropStranger() {
		return false
	}
	p := &peer{
		room: r, id: d.id, key: d.key, hello: h, linkedAt: r.now, route: route{addrs: d.addrs},
		link: link.New(link.Config{
			Local: d.key, Remote: h.Key, RemoteWindow: int(h.Window), RemoteNudges: h.Nudges, Repair: r.cfg.Repair, Strain: &r.strain,
		}, r.now),
	}
	p.take(from)
	p.link.Ping() // a host in doubt has nothing to say yet, but must finish the handshake
	r.peers = append(r.peers, p)
	r.byID[p.id], r.byToken[p.key.Token()] = p, p
	r.touch(p)
	r.unsettled = true
	return true
}

// dropStranger makes space by ending the oldest link that brought no member.
func (r *Room) dropStranger() bool {
	i := slices.IndexFunc(r.peers, func(p *peer) bool { return !p.greeted && p.id != r.choice })
	if i >= 0 {
		r.endLink(r.peers[i], wire.Broken)
	}
	return i >= 0
}

// refuse speaks only for a room that exists: two newcomers that refused each
// other would both fail.
func (r *Room) refuse(to path, key wire.Key, why wire.Refusal) {
	if r.phase == playing && r.replies.allow(r.now, to) {
		r.transmit(to, wire.AppendRefuse(r.buf[:0], key, why))
	}
}

func (r *Room) onRefuse(from path, s wire.Signal) (used bool) {
	var refused *bool
	if d := r.dialWhere(func(d *dial) bool { return d.key == s.Key }); d != nil {
		refused = &d.refused
	} else if seed := r.findSeed(s.Key); seed != nil {
		refused = &seed.reported
	}
	err := RefusalError(s, from.addr)
	if refused == nil || *refused || err == nil {
		return false
	}
	*refused = true
	if r.phase == joining {
		r.refusal, r.unsettled = err, true
	} else {
		r.emit(Event{Kind: Warning, Err: err})
	}
	return true
}
