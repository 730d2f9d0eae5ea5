// Package mesh decides which links exist, and by what path: it dials, shakes
// hands, finds detours and ends links. It is the one way in (receive.go) and out
// (transmit.go) for datagrams. It has no I/O and no clock, and does not know what
// its links carry.
//
// A mesh never calls its owner, who drives it in rounds:
//
//  1. Advance sets the time.
//  2. Any calls: Receive, Tick, Dial, a peer's Queue, and so on.
//  3. Next, until it has no report. The owner may make further calls in between,
//     except Receive and Flush.
//  4. Flush sends what is due. If that leaves work or reports, Busy says so, and
//     the round goes on at 3.
//
// A Mesh is for one goroutine at a time.
package mesh

import (
	"net/netip"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/link"
	"github.com/isle-lan/isle-lan/lan/internal/seal"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// Config describes the member that a Mesh acts for. Most of it goes into its HELLO.
type Config struct {
	ID         protocol.MemberID
	Room       protocol.RoomName
	Game       wire.Game
	Guest      bool
	Wired      bool // it is on a cable, and so the better carrier
	MaxMessage int
	Channels   wire.ChannelSet
	Repair     bool
	ShortQueue bool // see link.Config
	// Password makes the room private. It is nil for an open one.
	Password seal.Password
	// Random must be fit for keys.
	Random func() uint64
}

// Socket takes the datagrams that a mesh sends. It must copy what it keeps.
type Socket interface {
	Send(to netip.AddrPort, datagram []byte)
}

// Stage is how far the owner is in its stay. It only moves forward.
type Stage uint8

// The stages.
const (
	// Joining dials quickly, since a player is waiting, and refuses only some (refusal.go).
	Joining Stage = iota
	// Playing refuses other versions and fingerprints.
	Playing
	// Leaving opens no more links and answers no probe.
	Leaving
)

// Mesh is one member's links.
type Mesh struct {
	cfg    Config
	socket Socket
	stage  Stage

	now      time.Duration
	deadline time.Duration // nothing is due before it; only Tick moves it back

	peers  peerTable
	dials  dialTable
	seeds  []*seed
	wanted []protocol.MemberID // see Want
	hub    protocol.MemberID   // see SetHub

	expectedTimeout time.Duration // see ExpectTimeout

	replies replyLimiter
	guesses guessBudget
	probes  probeBudget
	strain  strainMeter
	outage  outage

	carriage carriage
	posts    posts
	rounds   rounds
	pacer    pacer

	reports reportQueue
	reading []reading // the packets that Next is in; a detour's is inside the one before
	dropped uint64    // datagrams that belonged to nothing

	// A packet's frames are written to frames, and then go behind their header in
	// datagram. Each wrapping for a detour repeats both steps, so two buffers do for any path.
	frames, datagram [wire.MaxDatagram]byte
	// opened has the frames of each sealed packet that is being read.
	opened [][]byte
}

// New starts a mesh with no links.
func New(cfg Config, socket Socket, now time.Duration) *Mesh {
	return &Mesh{
		cfg: cfg, socket: socket, now: now, deadline: Never, peers: newPeerTable(), probes: probeBudget{fullAt: now},
		guesses: guessBudget{paidAt: now}, outage: outage{heardAt: now}, carriage: carriage{fullSince: Never, load: loadMeter{since: now}},
		strain: strainMeter{Strain: link.Strain{Timeout: protocol.Timeout}},
	}
}

// Advance sets the time. It never goes back.
func (m *Mesh) Advance(now time.Duration) { m.now = max(m.now, now) }

// Now is the time that Advance set.
func (m *Mesh) Now() time.Duration { return m.now }

// Stage is what SetStage set.
func (m *Mesh) Stage() Stage { return m.stage }

// SetStage tells the mesh how far its owner is.
func (m *Mesh) SetStage(stage Stage) {
	m.stage, m.dials.changed = stage, true
	if stage != Leaving {
		return
	}
	m.dials, m.seeds = dialTable{}, nil
	if m.carriage.role == carried {
		m.goStraight() // the carrier takes no posts after our LEAVE
	}
}

// Want names the members that the owner counts on, in place of the last call's.
// A dial to one of them does not expire, and its link is never ended to make space.
func (m *Mesh) Want(ids []protocol.MemberID) { m.wanted = append(m.wanted[:0], ids...) }

// Deadline is when Tick must be called next. Any other call may bring it forward.
func (m *Mesh) Deadline() time.Duration { return m.deadline }

// tickBy makes sure of a Tick at t, or before.
func (m *Mesh) tickBy(t time.Duration) { m.deadline = min(m.deadline, t) }

// Tick runs the timers that are due. Late is how long after the owner's own
// deadline it is called, which shows how busy the machine is.
func (m *Mesh) Tick(late time.Duration) {
	m.strain.measure(m.now, late, m.peers.live)
	m.deadline = Never
	for _, p := range m.peers.live {
		if m.now >= p.deadline {
			m.peers.touch(p)
		} else {
			m.tickBy(p.deadline)
		}
	}
	m.tickDials()
	m.tickSeeds()
	m.peers.forgetEndedBefore(m.now - lingerTime)
}

// Dropped counts the datagrams that were junk, repeats or for someone else.
func (m *Mesh) Dropped() uint64 { return m.dropped }
