package room

import (
	"fmt"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// ownState is this member as a player.
type ownState struct {
	player protocol.Player
	stamp  wire.Stamp
	body   []byte // every link sends from this one copy
	buf    [wire.MaxStateBody]byte
	sentAt time.Duration
	// spent is set once a link has broken: its member may have had this state already.
	spent bool
	// linkBroke stays set. That member may not know, and go on getting our states from a carrier.
	linkBroke bool
}

// Player is this member's last JOIN.
func (r *Room) Player() protocol.Player { return r.own.player }

// SetPlayer sends a JOIN if player, which must pass its Check, is a change.
func (r *Room) SetPlayer(now time.Duration, player protocol.Player) error {
	if err := r.beginSend(now); err != nil {
		return err
	}
	if player != r.own.player {
		r.own.player = player
		for _, c := range r.contacts.all {
			if c.arrived {
				tell(r.mesh, c, wire.Control{Kind: wire.ControlJoin, Player: player})
			}
		}
	}
	r.settle()
	return nil
}

// SendState sends a state to every member. SetPlayer must have come before.
func (r *Room) SendState(now time.Duration, state protocol.State, extra []byte) error {
	if len(extra) > protocol.MaxExtraBytes {
		return fmt.Errorf("%w: a STATE carries up to %d extra bytes, not %d", ErrTooLarge, protocol.MaxExtraBytes, len(extra))
	}
	if err := r.beginSend(now); err != nil {
		return err
	}
	defer r.settle()
	own := &r.own
	body, err := state.AppendBinary(own.buf[:0])
	if err != nil {
		return err
	}
	body = append(body, extra...)
	own.body = body
	own.stamp = wire.Stamp{Sequence: own.stamp.Sequence + 1, Clock: wire.Millis(now.Milliseconds())}
	own.sentAt, own.spent = now, own.linkBroke && r.mesh.Air().Carrier != 0
	for _, c := range r.contacts.all {
		if c.arrived {
			r.offerState(c)
		}
	}
	return nil
}

func (r *Room) offerState(c *contact) {
	state := wire.State{Stamp: r.own.stamp, Body: r.own.body}
	wouldWait := c.peer.Link().LaneBacklog(wire.MainLane) > wire.MaxSegment
	c.firstStateWaits = wouldWait && (c.firstStateWaits || !c.stateStreamed)
	switch {
	case c.firstStateWaits:
		// A member ignores carried states until it has had a first. Whichever copy comes second is refused as stale.
		r.mesh.OfferStateStraight(c.peer, state)
	case c.stateStreamed:
		r.mesh.OfferState(c.peer, state)
	}
	if !c.stateStreamed {
		c.stateStreamed = true
		tell(r.mesh, c, wire.Control{Kind: wire.ControlState, State: state})
	}
}

// introduceSelf gives a member that has just arrived our JOIN, and our last
// state unless the game would have dropped the player for its age.
func (r *Room) introduceSelf(c *contact) {
	own := &r.own
	if own.player.Actor.Valid() {
		tell(r.mesh, c, wire.Control{Kind: wire.ControlJoin, Player: own.player})
	}
	if own.body != nil && !own.spent && r.now() < own.sentAt+protocol.Timeout {
		r.offerState(c)
	}
}
