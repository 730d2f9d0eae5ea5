package room

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/link"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// peer is whoever is at the other end of a link: a member once it has arrived.
type peer struct {
	room     *Room
	id       protocol.MemberID
	key      wire.Key // ours
	hello    wire.Hello
	link     *link.Link
	linkedAt time.Duration
	deadline time.Duration
	touched  bool
	route
	standing

	greeted, greetedUs bool // ARRIVE sent, and received
	arrived            bool
	player             protocol.Player
	stateStreamed      bool
	leaveSent          bool

	hasState    bool
	sequence    protocol.Sequence
	heldState   *wire.State // the newest that overtook the JOIN
	staleStates uint64
	direct      bool // the packet being read did not come by a detour

	closeReason wire.Reason // set once the link has ended
	endedAt     time.Duration
}

func (p *peer) live() bool { return p.closeReason == 0 }

func (r *Room) onPacket(from path, datagram []byte) (used bool) {
	packet, err := wire.ParsePacket(datagram)
	p := r.byToken[packet.Token]
	if err != nil || p == nil || from.via != 0 && from.beyond != p.id {
		return false
	}
	if !p.live() {
		// Answering a CLOSE with a CLOSE would never stop.
		if first, _ := packet.Next(); first.Type != wire.FrameClose && r.replies.allow(r.now, p.path) {
			r.sendClose(p)
		}
		return false
	}
	p.direct = from.via == 0
	err = p.link.Receive(r.now, packet, len(datagram), p)
	if errors.Is(err, link.ErrViolation) {
		r.endLink(p, wire.Broken)
	}
	if err == nil && p.live() {
		r.noticeSource(p, from, len(datagram))
		r.unsettled = r.unsettled || r.inDoubt
		r.touch(p)
	}
	return err == nil
}

// serve sends what p's link has due, or ends the link.
func (r *Room) serve(p *peer) {
	switch {
	case !p.live():
		return
	case r.now >= p.expiresAt():
		r.endLink(p, wire.Timeout)
		return
	case p.link.Backlog() > maxBacklog || r.now >= p.jammedAt():
		r.endLink(p, wire.Broken)
		return
	}
	introduce := !p.link.Heard()
	for datagram := p.link.Poll(r.now, r.buf[:]); datagram != nil; datagram = p.link.Poll(r.now, r.buf[:]) {
		if introduce {
			// The other end may still lack the HELLO that proves our address.
			r.sendHello(p.path, p.id, p.key, p.hello.Key)
			introduce = false
		}
		r.transmit(p.path, datagram)
	}
	p.deadline = min(p.link.Deadline(r.now), p.expiresAt(), p.jammedAt(), r.searchPaths(p))
	r.deadline = min(r.deadline, p.deadline)
}

func (p *peer) expiresAt() time.Duration {
	switch {
	case !p.link.Heard():
		return p.linkedAt + unheardTime
	case !p.arrived:
		return min(p.link.ExpiresAt(), p.linkedAt+strangerTime)
	default:
		return p.link.ExpiresAt()
	}
}

// jammedAt ends a stream that does not move although acks do, as on a path that
// drops only large datagrams.
func (p *peer) jammedAt() time.Duration {
	return min(p.link.StuckAt(), never-jamTime) + jamTime
}

func (r *Room) queue(p *peer, t wire.FrameType, entry []byte) {
	p.link.Queue(r.now, t, entry)
	r.touch(p)
}

func (r *Room) tell(p *peer, c wire.Control) { r.queue(p, wire.FrameControl, c.Append(nil)) }

// endLink ends a link for a reason of our own, and tells the other end.
func (r *Room) endLink(p *peer, why wire.Reason) {
	if p.live() {
		r.dropLink(p, why, why)
		r.sendClose(p)
	}
}

func (r *Room) sendClose(p *peer) { r.transmit(p.path, p.link.Close(r.now, r.buf[:], p.closeReason)) }

// dropLink shows the member as left for one reason, and keeps another to answer
// its further packets with.
func (r *Room) dropLink(p *peer, shown, answer wire.Reason) {
	p.closeReason, p.endedAt = answer, r.now
	p.link.Release()
	delete(r.byID, p.id)
	r.peers = slices.DeleteFunc(r.peers, func(q *peer) bool { return q == p })
	if len(r.ended) == maxEndedLinks {
		r.forgetOldestEnded()
	}
	r.ended = append(r.ended, p)
	r.unsettled = true
	if r.phase >= leaving {
		r.farewell.note(p, answer)
		return
	}
	if answer != wire.Left {
		r.redial(p, shown)
	}
	if p.arrived {
		r.own.spent = r.own.spent || answer != wire.Left
		r.emit(Event{Kind: Left, Member: p.id, Reason: shown})
	}
	r.onLinkEnded(p, shown)
}

func (r *Room) forgetOldestEnded() {
	delete(r.byToken, r.ended[0].key.Token())
	r.ended = slices.Delete(r.ended, 0, 1)
}

func (r *Room) hasLeft(id protocol.MemberID) bool {
	return slices.ContainsFunc(r.ended, func(p *peer) bool { return p.id == id && p.closeReason == wire.Left })
}

// arriveIfGreeted shows p as a member once both ends have sent ARRIVE. So
// whatever one end sends from now on finds itself arrived at the other.
func (r *Room) arriveIfGreeted(p *peer) {
	if p.arrived || !p.greeted || !p.greetedUs {
		return
	}
	p.arrived = true
	r.emit(Event{Kind: Arrived, Member: p.id, Guest: p.hello.Guest})
	r.introduceSelf(p)
}

// MaxEntry implements link.Receiver.
func (p *peer) MaxEntry() int {
	if !p.arrived {
		return wire.MaxControl
	}
	return max(wire.MaxControl, p.room.cfg.MaxMessage+wire.MailOverhead)
}

// Entry implements link.Receiver.
func (p *peer) Entry(t wire.FrameType, entry []byte) {
	r := p.room
	if !p.live() {
		return
	}
	if t == wire.FrameMessage {
		r.deliver(p, wire.Channel(entry[0]), entry[1:], false)
		return
	}
	c, err := wire.ParseControl(entry)
	switch {
	case err != nil:
		r.endLink(p, wire.Broken) // skipping it would leave a silent gap
	case c.Kind == wire.ControlLeave:
		r.onLeave(p, c.Reason)
	case r.phase < leaving:
		r.onControl(p, c)
	}
}

func (r *Room) onControl(p *peer, c wire.Control) {
	switch c.Kind {
	case wire.ControlJoin:
		r.onJoin(p, c.Player)
	case wire.ControlState:
		p.State(c.State)
	case wire.ControlMail:
		if r.hosting() && r.announced == (Host{r.cfg.ID, c.Term}) {
			r.deliver(p, c.Channel, c.Data, true)
		}
	default:
		r.onElectionControl(p, c)
		// The next entry may rely on it, as a new host's message does on its roster.
		r.review()
	}
}

func (r *Room) deliver(p *peer, channel wire.Channel, data []byte, mail bool) {
	if p.arrived && r.phase < leaving && r.cfg.Channels.Has(channel) {
		r.emit(Event{Kind: Message, Member: p.id, Channel: channel, Data: bytes.Clone(data), Mail: mail})
	}
}

func (r *Room) onJoin(p *peer, player protocol.Player) {
	if !p.arrived {
		return
	}
	p.player = player
	r.emit(Event{Kind: Joined, Member: p.id, Player: player})
	if held := p.heldState; held != nil {
		p.heldState = nil
		p.State(*held)
	}
}

// State implements link.Receiver. It also takes the state that came in the stream.
func (p *peer) State(s wire.State) {
	var state protocol.State
	switch {
	case !p.live() || p.room.phase >= leaving || state.UnmarshalBinary(s.Body[:protocol.StateSize]) != nil:
	case p.hasState && !s.Sequence.After(p.sequence):
		p.staleStates++
	case !p.player.Actor.Valid():
		p.heldState = &wire.State{Stamp: s.Stamp, Body: bytes.Clone(s.Body)}
	default:
		p.hasState, p.sequence = true, s.Sequence
		p.room.emit(Event{Kind: State, Member: p.id, State: state, Stamp: s.Stamp, Extra: s.Body[protocol.StateSize:]})
	}
}

// Frame implements link.Receiver.
func (p *peer) Frame(f wire.Frame) {
	switch {
	case !p.live():
	case f.Type == wire.FrameClose:
		p.room.onClose(p, f.Reason())
	case p.direct && (f.Type == wire.FrameForward || f.Type == wire.FrameForwarded):
		p.room.onDetour(p, f)
	}
}
