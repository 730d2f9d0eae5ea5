package mesh

import (
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/link"
)

// Never is the deadline of a timer that is not running.
const Never = link.Never

// Every timer of a mesh is below. None is part of the wire format.

// Dialling.
const (
	// A newcomer repeats its HELLO quickly, since a player is waiting. A whole
	// room dials one newcomer, so members take longer.
	newcomerRetry = 5 * time.Millisecond
	memberRetry   = 25 * time.Millisecond
	// After quickDials tries the wait doubles, up to slowestDial.
	quickDials  = 8
	slowestDial = 500 * time.Millisecond
	// After lostDialAge a lost member is unlikely to return, and is dialled less.
	lostDialAge   = 30 * time.Second
	lostDialRetry = 2 * time.Second
	// dialTime is how long a dial lasts after the last sign of its member.
	dialTime = 5 * time.Second
	// Dials that outlast that are stale. All together send one HELLO in stalePace,
	// or in twice that after lostDialAge.
	stalePace = 100 * time.Millisecond
	// An advertisement proves no address, so each draws only advertHellos, advertPace apart.
	advertHellos = 3
	advertPace   = 150 * time.Millisecond
	// lostDialTime is how long it lasts for a member whose link broke.
	lostDialTime = 10 * time.Minute
	// dialDetourAfter is when a dial also goes through other members.
	dialDetourAfter = 200 * time.Millisecond
	// DialHope is how long a new dial is still likely to be answered.
	DialHope = time.Second
	// answerTime is how long an advertised member, or a seed, has to answer.
	answerTime = 3 * time.Second
)

// Probing a seed.
const (
	// The waits grow with the silence, up to these.
	slowestNamedProbe = 2 * time.Second
	slowestGuess      = 16 * time.Second
	firstGuessRetry   = 20 * time.Millisecond
	// Machines that may be switched off get probeBurst probes at once, and then one
	// in each probeInterval. The last probeReserve are for first tries of named ports.
	probeBurst    = 80
	probeReserve  = 32
	probeInterval = 100 * time.Millisecond
)

// Ending a link, beside the time-out for silence.
const (
	// unheardTime ends a link whose other end forgot the handshake.
	unheardTime = 2 * time.Second
	// strangerTime ends a link whose peer never becomes a member.
	strangerTime = 15 * time.Second
	// jamTime ends a link whose stream does not move. It is longer than the
	// time-out, so that a dead link ends as that.
	jamTime = 7 * time.Second
	// lingerTime is how long an ended link still answers with CLOSE.
	lingerTime = 10 * time.Second
)

// Looking for a path.
const (
	// An ack that is overdue starts a search for another address, then for a detour.
	searchAfter    = 300 * time.Millisecond
	detourAfter    = 600 * time.Millisecond
	searchInterval = 100 * time.Millisecond
	// returnInterval is how often the direct path is tried from a detour that works.
	returnInterval = 300 * time.Millisecond
	// challengePace limits challenges to addresses that a packet came from.
	challengePace = 20 * time.Millisecond
	// directMemory is how long one datagram shows that the direct path is not dead.
	directMemory = 5 * time.Second
)

// Allowing for strain.
const (
	// Timers are up to usualLag late on a healthy machine. What is over that is
	// remembered briefly, up to maxLag.
	usualLag    = 1500 * time.Microsecond
	maxLag      = 200 * time.Millisecond
	lagHalfLife = 500 * time.Millisecond
	// silentAfter is when a link with an overdue ack counts towards the strain.
	silentAfter = 50 * time.Millisecond
)

// The caps on everything that the network or the owner can grow.
const (
	maxLinks         = 160 // two full rooms that merge, and newcomers
	maxEndedLinks    = 128
	maxOwnDials      = 256
	maxStrangerDials = 128
	maxSeeds         = 256
	maxAddresses     = 8 // for one member
	relaysPerTry     = 4

	// MaxBacklog is how many unacknowledged bytes an owner may queue on a link.
	// Controls, which cannot wait, break the link once they add controlMargin to that.
	MaxBacklog    = 16 << 20
	controlMargin = 1 << 20
	// smallPacket is the most frames, in bytes, that are cheap enough to send two ways.
	smallPacket = 300
	// closeCopies is how often a CLOSE is sent when nobody stays to repeat it.
	closeCopies = 3
)
