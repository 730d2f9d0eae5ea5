package link

import (
	"slices"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
)

// Entry is a message or a control to send.
type Entry struct {
	Type  wire.FrameType // FrameMessage or FrameControl
	Lane  wire.Lane      // below Lanes
	Order Order
	// Bytes must not be empty, and must not change afterwards; several links may share them.
	Bytes []byte
}

// Order ties an entry of the main lane to those of the independent lanes. Whatever
// it says, a lane keeps its own order, and the membership lane goes before all.
type Order uint8

// The orders.
const (
	// Free entries may overtake those of other lanes, and be overtaken.
	Free Order = iota
	// Fence is overtaken by no later entry.
	Fence
	// Last overtakes nothing. No entry may be queued after it.
	Last
)

type queuedEntry struct {
	Entry         // its bytes are those not yet cut
	serial uint64 // counts the entries of all lanes
}

type laneQueue struct {
	entries []queuedEntry
	begun   bool // the first entry is partly cut
	// served is the cost cut from it so far, on a scale that all lanes share.
	served   int64
	backlog  int // the cost of what is queued or unacknowledged
	underWay int // segments cut and unacknowledged
}

// lanes holds the entries that have not been cut into segments yet, and decides
// whose turn it is.
type lanes struct {
	all [Lanes]laneQueue
	// interleave is clear for a receiver without lanes. The membership lane then
	// overtakes only between entries, and travels as the main lane.
	interleave bool

	serial       uint64   // of the newest entry
	fences       []uint64 // the serials of the queued entries with that order, oldest first
	served       int64    // of the lane that last had its turn
	waiting      int      // entries, in all lanes
	waitingBytes int      // of those, not cut yet
	backlog      int      // of all lanes
}

func (s *lanes) add(e Entry) {
	q := &s.all[e.Lane]
	if len(q.entries) == 0 {
		q.served = max(q.served, s.served) // time spent idle earns no extra turns
	}
	s.serial++
	q.entries = append(q.entries, queuedEntry{Entry: e, serial: s.serial})
	if e.Order == Fence {
		s.fences = append(s.fences, s.serial)
	}
	s.waiting++
	s.waitingBytes += len(e.Bytes)
	cost := len(e.Bytes) + wire.EntryCost
	q.backlog, s.backlog = q.backlog+cost, s.backlog+cost
}

// hasData reports whether an entry that needs credit is waiting.
func (s *lanes) hasData() bool { return s.waiting > len(s.all[wire.MembershipLane].entries) }

// anyBegun reports whether an entry is partly cut.
func (s *lanes) anyBegun() bool {
	return slices.ContainsFunc(s.all[:], func(q laneQueue) bool { return q.begun })
}

// next picks the lane to cut a segment from. Membership goes first, and needs
// neither credit nor room in the flight. The others share by bytes, and one with
// nothing under way needs no room, so a short message never waits for a transfer.
func (s *lanes) next(hasCredit, flightHasRoom bool) (lane wire.Lane, ok bool) {
	mayInterrupt := s.interleave || !s.all[wire.MainLane].begun
	if len(s.all[wire.MembershipLane].entries) > 0 && mayInterrupt {
		return wire.MembershipLane, true
	}
	if !hasCredit {
		return 0, false
	}
	for candidate := range wire.Lane(Lanes) {
		q := &s.all[candidate]
		if candidate == wire.MembershipLane || len(q.entries) == 0 || s.heldByOrder(candidate) {
			continue
		}
		fits := flightHasRoom || q.underWay == 0
		if leastServed := !ok || q.served < s.all[lane].served; fits && leastServed {
			lane, ok = candidate, true
		}
	}
	return lane, ok
}

// heldByOrder reports whether a lane's first entry must wait for one in another lane.
func (s *lanes) heldByOrder(lane wire.Lane) bool {
	first := &s.all[lane].entries[0]
	if first.Order == Last {
		return s.waiting > 1
	}
	return len(s.fences) > 0 && s.fences[0] < first.serial
}

// rest is how many bytes of a lane's first entry are not cut yet.
func (s *lanes) rest(lane wire.Lane) int { return len(s.all[lane].entries[0].Bytes) }

// cut takes size bytes off a lane's first entry. The segment has no number yet.
func (s *lanes) cut(lane wire.Lane, size int) wire.Segment {
	q := &s.all[lane]
	first := &q.entries[0]
	seg := wire.Segment{Type: wire.FramePart, Data: first.Bytes[:size]}
	if s.interleave {
		seg.Lane = lane
	}
	first.Bytes = first.Bytes[size:]
	s.waitingBytes -= size
	if q.begun = len(first.Bytes) > 0; !q.begun {
		seg.Type = first.Type
		if first.Order == Fence {
			s.fences = s.fences[1:]
		}
		*first, q.entries = queuedEntry{}, q.entries[1:]
		s.waiting--
	}
	if lane != wire.MembershipLane {
		s.served = q.served
		q.served += int64(seg.Cost())
	}
	q.underWay++
	return seg
}

func (s *lanes) acknowledge(lane wire.Lane, cost int) {
	q := &s.all[lane]
	q.underWay--
	q.backlog, s.backlog = q.backlog-cost, s.backlog-cost
}
