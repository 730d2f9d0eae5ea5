// Package room decides who is in a room and who is its host, and carries
// states and messages between the members over one link each. It has no I/O and
// no clock: it takes datagrams and the time, and gives datagrams, events and
// the next deadline. A Room is for one goroutine at a time.
package room

import (
	"net/netip"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/link"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// Config describes the member that a Room acts for.
type Config struct {
	ID          protocol.MemberID
	Name        protocol.RoomName
	Fingerprint wire.Fingerprint
	Guest       bool
	MaxMembers  int // counts only if this member founds the room
	MaxMessage  int
	Channels    wire.ChannelSet
	Repair      bool
	// LastSequence is the number before that of the first state.
	LastSequence protocol.Sequence
	Random       func() uint64
}

type phase uint8

const (
	joining phase = iota
	playing
	leaving
	ended
)

// Room is one member's view of a room.
type Room struct {
	cfg   Config
	out   Output
	phase phase

	now      time.Duration
	deadline time.Duration

	peers    []*peer // in order of creation, which keeps a seeded run repeatable
	byID     map[protocol.MemberID]*peer
	byToken  map[wire.Token]*peer // with the ended ones
	ended    []*peer
	touched  []*peer // those that may have something to send
	dials    []*dial
	dialsDue bool
	seeds    []*seed
	replies  replyLimiter

	strain        link.Strain
	lag, laggedAt time.Duration

	election
	own      ownState
	farewell farewell
	dropped  uint64 // datagrams that belonged to nothing

	event        Event
	buf, wrapBuf [wire.MaxDatagram]byte
}

// New starts to join.
func New(cfg Config, out Output, now time.Duration) *Room {
	r := &Room{cfg: cfg, out: out, now: now, byID: map[protocol.MemberID]*peer{}, byToken: map[wire.Token]*peer{}}
	r.own.stamp.Sequence = cfg.LastSequence
	r.listenUntil = now + listenTime
	r.deadline = r.listenUntil
	r.version = 1
	r.reserved = map[protocol.MemberID]time.Duration{}
	return r
}

// Deadline is when Tick must be called next. Any other call may bring it forward.
func (r *Room) Deadline() time.Duration { return r.deadline }

// Tick runs the timers that are due.
func (r *Room) Tick(now time.Duration) {
	if !r.begin(now) {
		return
	}
	r.measureStrain()
	r.deadline = now + heartbeat
	for _, p := range r.peers {
		if r.due(p.deadline) {
			r.touch(p)
		}
	}
	r.tickDials()
	r.tickSeeds()
	for len(r.ended) > 0 && now >= r.ended[0].endedAt+lingerTime {
		r.forgetOldestEnded()
	}
	r.unsettled = r.unsettled || r.due(r.reviewAt)
	r.settle()
}

// Receive acts on a datagram.
func (r *Room) Receive(now time.Duration, from netip.AddrPort, datagram []byte) {
	if r.begin(now) {
		r.receive(path{addr: from}, datagram)
		r.settle()
	}
}

func (r *Room) receive(from path, datagram []byte) {
	var used bool
	if wire.IsSignal(datagram) {
		used = r.onSignal(from, datagram)
	} else {
		used = r.onPacket(from, datagram)
	}
	if !used {
		r.dropped++
	}
}

func (r *Room) onSignal(from path, datagram []byte) (used bool) {
	s, err := wire.ParseSignal(datagram)
	switch {
	case err != nil || len(datagram) > wire.MaxDatagram:
		return false
	case s.Kind == wire.KindRefuse:
		return r.onRefuse(from, s)
	case s.Version != protocol.Version:
		r.refuse(from, s.Key, wire.RefusedVersion)
		return false
	}
	switch s.Kind {
	case wire.KindHello:
		return r.onHello(from, s)
	case wire.KindProbe:
		return r.onProbe(from, s, len(datagram))
	case wire.KindInfo:
		return r.onInfo(from, s)
	case wire.KindChallenge, wire.KindResponse:
		return r.onChallenge(from, s)
	default:
		return false
	}
}

// begin starts every call from outside, and reports whether the room still runs.
func (r *Room) begin(now time.Duration) bool {
	if r.phase == ended {
		return false
	}
	stalled := now-r.now >= protocol.Timeout
	r.now = max(r.now, now)
	if stalled {
		r.wakeFromStall()
	}
	return true
}

// settle ends every call from outside: it draws the consequences and sends.
func (r *Room) settle() {
	for r.unsettled || r.dialsDue || len(r.touched) > 0 {
		if r.unsettled {
			r.review()
		}
		if r.dialsDue {
			r.tickDials()
		}
		count := len(r.touched) // serving one peer can touch more
		for _, p := range r.touched[:count] {
			p.touched = false
			r.serve(p)
		}
		r.touched = slices.Delete(r.touched, 0, count)
	}
	if r.phase == ended {
		r.deadline = never
	}
}

func (r *Room) touch(p *peer) {
	if !p.touched {
		p.touched = true
		r.touched = append(r.touched, p)
	}
}

// due reports whether t has come, and otherwise makes sure of a Tick at t.
func (r *Room) due(t time.Duration) bool {
	if r.now < t {
		r.deadline = min(r.deadline, t)
	}
	return r.now >= t
}

// wakeFromStall starts afresh: the others have given this member up, and what
// waits in the socket is stale.
func (r *Room) wakeFromStall() {
	alone := len(r.peers) == 0
	for _, p := range slices.Clone(r.peers) {
		r.endLink(p, wire.Timeout)
	}
	r.restartCount()
	if !alone || !r.hosting() {
		r.choose(0)
		r.line, r.seated = nil, false
		r.listenUntil = r.now + dialHope
	}
}
