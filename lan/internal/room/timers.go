package room

import (
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/mesh"
)

// never is the time of something that is not planned.
const never = mesh.Never

// Every timer of a room is below. None is part of the wire format. A timer is a
// time that some field holds or implies. Code compares it with now, and if it is
// still to come asks for a review by then, so no timer has to be cancelled.

// Joining.
const (
	// listenTime is how long a newcomer looks for a room before it founds one.
	listenTime = 300 * time.Millisecond
	// hostWait outlasts a crashed host's time-out and the hand-over after it.
	hostWait = 8 * time.Second
	// meetTime is how long joining waits for members other than the host.
	meetTime = 250 * time.Millisecond
)

// Succession.
const (
	// patience covers the spread between members noticing that the host is gone.
	patience = 2500 * time.Millisecond
	// deadlockTime lets a hand-over arrive before it is taken for a deadlock.
	deadlockTime = 500 * time.Millisecond
)

// Being host.
const (
	// reserveTime is how long a seat waits for a member that has not asked for it.
	reserveTime = 2 * time.Second
	// rosterPace, for each member, folds a rush of admissions into few rosters.
	rosterPace = 500 * time.Microsecond
	// sameService is the difference below which two hosts have served equally long.
	sameService = time.Second
	// doubtTime is how long a host that one member gave up on waits to hear from another.
	doubtTime = 500 * time.Millisecond
)

const (
	// leaveTime keeps closing under the promised second.
	leaveTime = 900 * time.Millisecond
	// heartbeat lets even a lone member notice that it was stalled.
	heartbeat = time.Second
)
