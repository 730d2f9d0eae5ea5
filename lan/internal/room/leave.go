package room

import (
	"fmt"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// farewell is the progress of leaving.
type farewell struct {
	reason      wire.Reason
	cause       error
	since       time.Duration
	unconfirmed []protocol.MemberID
}

func (f *farewell) note(p *peer, answer wire.Reason) {
	if p.arrived && answer != wire.Left {
		f.unconfirmed = append(f.unconfirmed, p.id)
	}
}

// Leave sends what is pending and then LEAVE. The Ended event follows within a second.
func (r *Room) Leave(now time.Duration, why wire.Reason, cause error) {
	if r.begin(now) {
		r.leave(why, cause)
		r.settle()
	}
}

// Cause says why the room is ending, or is nil while it is not.
func (r *Room) Cause() error { return r.farewell.cause }

func (r *Room) leave(why wire.Reason, cause error) {
	if r.phase >= leaving {
		return
	}
	if r.hosting() {
		// The successor goes by the last roster.
		r.publishAt = 0
		r.publish()
	}
	r.phase, r.unsettled = leaving, true
	r.farewell = farewell{reason: why, cause: cause, since: r.now}
	r.dials, r.seeds = nil, nil
}

func (r *Room) reviewLeaving() {
	if r.phase == ended {
		return
	}
	inTime := r.waiting(r.farewell.since + leaveTime)
	for _, p := range slices.Clone(r.peers) {
		switch {
		case inTime && r.carriesDetour(p) && r.waiting(r.farewell.since+leaveTime/2):
		case !p.greeted:
			r.abandon(p, wire.Left)
		case !inTime:
			r.abandon(p, wire.Broken)
		case !p.leaveSent:
			p.leaveSent = true
			r.tell(p, wire.Control{Kind: wire.ControlLeave, Reason: r.farewell.reason})
		}
	}
	if len(r.peers) > 0 {
		return
	}
	r.phase = ended
	var err error
	if ids := r.farewell.unconfirmed; len(ids) > 0 {
		err = fmt.Errorf("%w: members %v did not confirm it within a second, and may lack the last messages", ErrUnfinished, ids)
	}
	r.emit(Event{Kind: Ended, Member: r.cfg.ID, Err: err})
}

func (r *Room) carriesDetour(relay *peer) bool {
	return slices.ContainsFunc(r.peers, func(p *peer) bool { return p.path.via == relay.id })
}

// abandon ends a link that this member will not be there to close again.
func (r *Room) abandon(p *peer, why wire.Reason) {
	r.dropLink(p, why, why)
	for range closeCopies {
		r.sendClose(p)
	}
}

// onLeave confirms a LEAVE with a CLOSE, which the ended link goes on repeating.
func (r *Room) onLeave(p *peer, why wire.Reason) {
	if r.phase >= leaving {
		r.abandon(p, wire.Left)
		return
	}
	r.dropLink(p, why, wire.Left)
	r.sendClose(p)
}

// onClose ends a link that the other end has ended.
func (r *Room) onClose(p *peer, why wire.Reason) {
	if why == wire.Left && p.arrived && r.phase < leaving {
		why = wire.Broken // only a LEAVE shows that the stream is whole
	}
	r.dropLink(p, why, why)
	if why == wire.Timeout {
		r.doubt(p)
	}
}
