package room

import (
	"bytes"
	"fmt"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

func (r *Room) beginSend(now time.Duration) error {
	if r.leaving() {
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
	recipients := make([]*contact, 0, protocol.MaxMembers)
	for _, c := range r.contacts.all {
		if c.arrived && c.uses(channel) {
			recipients = append(recipients, c)
		}
	}
	if err := r.holdBack(recipients, channel, len(data)); err != nil {
		return err
	}
	entry := r.cfg.messageEntry(channel, data)
	for _, c := range recipients {
		if r.pressureOn(c, entry.Lane, len(data)) == hopeless {
			r.giveUpOn(c)
		} else {
			r.mesh.Queue(c.peer, entry)
		}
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
	c := r.contacts.member(id)
	if c == nil {
		return fmt.Errorf("%w: %d is not in the room", ErrNoMember, id)
	}
	if err := r.checkRecipient(c, channel, len(data)); err != nil {
		return err
	}
	r.mesh.Queue(c.peer, r.cfg.messageEntry(channel, data))
	return nil
}

// SendMail sends a message to host. If that spell as host is over the mail is
// discarded, here or there, and a HostChanged event follows.
func (r *Room) SendMail(now time.Duration, host Host, channel wire.Channel, data []byte) error {
	if err := r.beginMessage(now, channel, data); err != nil {
		return err
	}
	defer r.settle()
	if host.ID == r.cfg.ID && r.holdsTerm(host.Term) {
		r.emit(Event{Kind: Message, Member: host.ID, Channel: channel, Data: bytes.Clone(data), Mail: true})
	}
	if c := r.contacts.member(host.ID); c != nil {
		if err := r.checkRecipient(c, channel, len(data)); err != nil {
			return err
		}
		r.mesh.Queue(c.peer, r.cfg.mailEntry(host.Term, channel, data))
	}
	return nil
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

func (r *Room) checkRecipient(c *contact, channel wire.Channel, size int) error {
	if !c.uses(channel) {
		return fmt.Errorf("%w: member %d does not use channel %d", ErrChannel, c.id, channel)
	}
	return r.holdBack([]*contact{c}, channel, size)
}
