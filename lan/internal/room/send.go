package room

import (
	"bytes"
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
		for _, p := range r.peers {
			if p.arrived {
				r.tell(p, wire.Control{Kind: wire.ControlJoin, Player: player})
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
	own.sentAt, own.spent = now, false
	for _, p := range r.peers {
		if p.arrived {
			r.offerState(p)
		}
	}
	return nil
}

func (r *Room) offerState(p *peer) {
	state := wire.State{Stamp: r.own.stamp, Body: r.own.body}
	if !p.stateStreamed {
		p.stateStreamed = true
		r.tell(p, wire.Control{Kind: wire.ControlState, State: state})
		return
	}
	p.link.OfferState(state)
	r.touch(p)
}

// introduceSelf gives a member that has just arrived our JOIN, and our last
// state unless the game would have dropped the player for its age.
func (r *Room) introduceSelf(p *peer) {
	own := &r.own
	if own.player.Actor.Valid() {
		r.tell(p, wire.Control{Kind: wire.ControlJoin, Player: own.player})
	}
	if own.body != nil && !own.spent && r.now < own.sentAt+protocol.Timeout {
		r.offerState(p)
	}
}

func (r *Room) beginSend(now time.Duration) error {
	if r.phase >= leaving {
		return r.farewell.cause
	}
	r.begin(now)
	return nil
}

// SendAll sends a message to every member that has arrived and announced the channel.
func (r *Room) SendAll(now time.Duration, channel wire.Channel, data []byte) error {
	if err := r.beginMessage(now, channel, data); err != nil {
		return err
	}
	defer r.settle()
	recipients := make([]*peer, 0, protocol.MaxMembers)
	for _, p := range r.peers {
		if p.arrived && p.hello.Channels.Has(channel) {
			recipients = append(recipients, p)
		}
	}
	if err := r.checkCapacity(recipients, len(data)); err != nil {
		return err
	}
	entry := messageEntry(channel, data)
	for _, p := range recipients {
		r.queue(p, wire.FrameMessage, entry)
	}
	return nil
}

// SendTo sends a message to one member, which may be this one.
func (r *Room) SendTo(now time.Duration, id protocol.MemberID, channel wire.Channel, data []byte) error {
	if err := r.beginMessage(now, channel, data); err != nil {
		return err
	}
	defer r.settle()
	if id == r.cfg.ID {
		r.emit(Event{Kind: Message, Member: id, Channel: channel, Data: bytes.Clone(data)})
		return nil
	}
	p := r.byID[id]
	if p == nil || !p.arrived {
		return fmt.Errorf("%w: %d is not in the room", ErrNoMember, id)
	}
	if err := r.checkRecipient(p, channel, len(data)); err != nil {
		return err
	}
	r.queue(p, wire.FrameMessage, messageEntry(channel, data))
	return nil
}

// SendMail sends a message to host. If that spell as host is over the mail is
// discarded, here or there, and a HostChanged event follows.
func (r *Room) SendMail(now time.Duration, host Host, channel wire.Channel, data []byte) error {
	if err := r.beginMessage(now, channel, data); err != nil {
		return err
	}
	defer r.settle()
	if host.ID == r.cfg.ID && host == r.announced && r.hosting() {
		r.emit(Event{Kind: Message, Member: host.ID, Channel: channel, Data: bytes.Clone(data), Mail: true})
	}
	if p := r.byID[host.ID]; p != nil && p.arrived {
		if err := r.checkRecipient(p, channel, len(data)); err != nil {
			return err
		}
		r.tell(p, wire.Control{Kind: wire.ControlMail, Term: host.Term, Channel: channel, Data: data})
	}
	return nil
}

func messageEntry(channel wire.Channel, data []byte) []byte {
	return append(append(make([]byte, 0, 1+len(data)), byte(channel)), data...)
}

func (r *Room) beginMessage(now time.Duration, channel wire.Channel, data []byte) error {
	if len(data) > protocol.MaxMessageBytes {
		return fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, len(data), protocol.MaxMessageBytes)
	}
	if !r.cfg.Channels.Has(channel) {
		return fmt.Errorf("%w: add %d to this member's channels", ErrChannel, channel)
	}
	return r.beginSend(now)
}

func (r *Room) checkRecipient(p *peer, channel wire.Channel, size int) error {
	if !p.hello.Channels.Has(channel) {
		return fmt.Errorf("%w: member %d does not use channel %d", ErrChannel, p.id, channel)
	}
	return r.checkCapacity([]*peer{p}, size)
}

// checkCapacity holds a sender back for a link that is slow, but not for one
// that is stuck while others wait.
func (r *Room) checkCapacity(recipients []*peer, size int) error {
	slow, stuck := 0, 0
	for _, p := range recipients {
		switch {
		case uint32(size) > p.hello.MaxMessage:
			return fmt.Errorf("%w: %d bytes, and member %d takes %d", ErrTooLarge, size, p.id, p.hello.MaxMessage)
		case p.link.Backlog() < busyBacklog:
		case r.due(p.link.StuckAt()):
			stuck++
		default:
			slow++
		}
	}
	if slow > 0 || stuck > 0 && stuck == len(recipients) {
		return ErrBusy
	}
	return nil
}
