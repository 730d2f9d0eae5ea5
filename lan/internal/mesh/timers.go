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
	// A member opens openingWindow links at a time, and ever fewer as round trips grow past
	// crowdedTrip. One that takes longer than leastOpeningTime and four round trips counts no more.
	openingWindow    = 8
	crowdedTrip      = 20 * time.Millisecond
	leastOpeningTime = 25 * time.Millisecond
	// After deafRounds of HELLOs with nothing heard from anyone, all dials together send one in deafPace.
	deafRounds = 24
	deafPace   = 125 * time.Millisecond
	// yieldTime, for each of its links, is how long a member of a large room leaves the dialling to a newcomer.
	yieldTime = 4 * time.Millisecond
	// dialDetourAfter is when a dial also goes through other members.
	dialDetourAfter = 200 * time.Millisecond
	// DialHope is how long a new dial is still likely to be answered.
	DialHope = time.Second
	// answerTime is how long an advertised member, or a seed, has to answer.
	answerTime = 3 * time.Second
)

// The password exchange (exchange.go).
const (
	// exchangeTime is how long one may take.
	exchangeTime = 3 * time.Second
	// leastAnswerPatience is how long one outlasts a message that contradicts it.
	leastAnswerPatience = 60 * time.Millisecond
	// wrongAfter exchanges that were contradicted, a member has another password. One may have been damaged.
	wrongAfter = 2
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
	// A link whose peer never becomes a member ends strangerMargin after the time-out, for which a newcomer may have to wait.
	strangerMargin = 10 * time.Second
	// A link whose stream does not move ends jamMargin after the time-out, so that a dead link ends as that.
	jamMargin = 2 * time.Second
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

// Outages (outage.go).
const (
	// Silence counts as an outage once it is half as long again as any of the last
	// gapPeriod or two, and silenceMargin more. With fewer than outageLinks links it proves too little.
	gapPeriod     = time.Second
	silenceMargin = 8 * time.Millisecond
	outageLinks   = 4
	// The whole room sends one probe in outageProbePace, after each member's first.
	outageProbePace = 20 * time.Millisecond
	// After a silence of rollCallAfter, each member probes all its links in each rollCallTime.
	rollCallAfter = 600 * time.Millisecond
	rollCallTime  = time.Second
	// realOutage without an answer to a probe shows that it was not just a lull.
	realOutage = 30 * time.Millisecond
)

// Choosing a carrier (carrier.go).
const (
	carrierReview = 25 * time.Millisecond
	// The air is full when answers have typically waited fullQueue for fullTime, while the
	// room sends fullLoad datagrams a second. Behind a jammedQueue, jammedLoad is enough.
	fullQueue   = 12 * time.Millisecond
	fullTime    = 300 * time.Millisecond
	fullLoad    = 700
	jammedQueue = 100 * time.Millisecond
	jammedLoad  = 300
	// samplePace is how often the member that would carry measures the queue at such a load.
	samplePace = 60 * time.Millisecond
	// leastBundlers is how many others must take bundles for those to save frames.
	leastBundlers = 5
	// Each member waits startStep longer to start carrying than the one before it in
	// rank, and takeOverStep longer to take over.
	startStep    = 400 * time.Millisecond
	takeOverStep = 100 * time.Millisecond
	lastTurn     = 10
	// A carrier sends each member something every bundleHeartbeat, or every round if that is longer.
	// It is overdue after carrierSilence and two rounds.
	bundleHeartbeat = 100 * time.Millisecond
	carrierSilence  = 160 * time.Millisecond
	// Once a witness has answered, the carrier gets carrierGrace and a round more. An outage
	// may have ended just then, and the carrier has the most to send.
	carrierGrace = 30 * time.Millisecond
	// usurpTime is how long a member that is better placed than the carrier waits to take over.
	usurpTime = 2 * time.Second
	// A carrier stops when states sent straight would take under roomyPercent of the air
	// for leastCalm. That wait doubles, up to mostCalm, if the air is full again within relapseTime.
	roomyPercent = 55
	leastCalm    = 3 * time.Second
	mostCalm     = 200 * time.Second
	relapseTime  = time.Minute
	// It is at least doubtfulCalm while the load is much as it was, and would take emptyPercent or more.
	emptyPercent = 20
	doubtfulCalm = time.Minute
	// ceaseTime is how long it then goes on saying so.
	ceaseTime = 350 * time.Millisecond
	// While the air is full, each thriftShare members slow the search for a silent one by its usual pace.
	thriftShare = 3
	mostThrift  = 10
	// loadPeriod is the time over which the room's states are counted.
	loadPeriod = 500 * time.Millisecond
)

// Carrying (bundle.go, pace.go) and being carried (post.go).
const (
	// A round of bundles goes out in slices of up to sliceSize members, and takes at least quickestRound.
	sliceSize     = 8
	quickestRound = 8 * time.Millisecond
	slowestRound  = time.Second
	// refreshPace is how often a member may ask for whole states, and how long it then gets them.
	refreshPace = 250 * time.Millisecond
	// keepTime is how long a state is worth passing on.
	keepTime = 2 * time.Second
	// A key's values go by the carrier while they come less than carriedGap apart.
	carriedGap = 250 * time.Millisecond
	// roundPause is the most that the pauses between one round's slices add up to.
	roundPause = 3 * time.Millisecond
	// What a datagram between two stations costs on 802.11g, which is the slowest radio expected.
	slowDatagramTime = 310 * time.Microsecond
	slowByteTime     = 300 * time.Nanosecond
	// A member whose state came in a bundle within carriedMemory gets ours so too, however its packets fare.
	carriedMemory = time.Second
	// leastPostWait is a little over the gap between a moving player's states.
	leastPostWait = 70 * time.Millisecond
	// holdMargin is added to what the members in between may keep a packet and its ack.
	holdMargin = 25 * time.Millisecond
	// A link whose ack is postPatience overdue, with no queue to blame, does without the carrier for exemptTime.
	postPatience = 500 * time.Millisecond
	exemptTime   = 5 * time.Second
	mostExempt   = 3
	// After lastPost its packets go straight whatever the cause, so that it does not time out untried.
	lastPost = 2500 * time.Millisecond
)

// Allowing for strain.
const (
	// Timers are up to usualLag late on a healthy machine. What is over that is
	// remembered briefly, up to maxLag.
	usualLag    = 1500 * time.Microsecond
	maxLag      = 200 * time.Millisecond
	lagHalfLife = 500 * time.Millisecond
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
	// maxPosted is the most frames, in bytes, of a packet that goes by the carrier, and
	// postBacklog the backlog from which a link sends straight. Bytes cost air twice that way.
	maxPosted   = 256
	postBacklog = 1000
	// A carrier passes on up to maxCarriedKeys values of a member, with maxCarriedBytes in all.
	// Bundles have no window, so the rest go on the links, which do.
	maxCarriedKeys  = 128
	maxCarriedBytes = 4 << 10
	// closeCopies is how often a CLOSE is sent when nobody stays to repeat it.
	closeCopies = 3
)
