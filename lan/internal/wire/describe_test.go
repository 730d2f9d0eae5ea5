package wire

import (
	"fmt"
	"net/netip"
	"strings"

	"github.com/isle-lan/isle-lan/protocol"
)

// describe parses a datagram into the words of the golden vectors, and encodes
// what it parsed again.
func describe(datagram []byte) (says string, again []byte, err error) {
	if IsSignal(datagram) {
		s, err := ParseSignal(datagram)
		if err != nil {
			return "", nil, err
		}
		return describeSignal(s)
	}
	header, body, err := ParseHeader(datagram)
	if err != nil {
		return "", nil, err
	}
	frames, err := ParseFrames(body)
	if err != nil {
		return "", nil, err
	}
	says = fmt.Sprintf("PACKET token=%06x number=%06x", header.Token, header.Number)
	b := NewBuilder(nil, 2*MaxDatagram)
	for f, ok := frames.Next(); ok; f, ok = frames.Next() {
		name, fields := describeFrame(f, &b)
		if f.WantsAck {
			name += "!"
		}
		says += strings.TrimSuffix(" | "+name+" "+fields, " ")
	}
	return says, AppendPacket(nil, header, b.Bytes()), nil
}

func describeSignal(s Signal) (says string, again []byte, err error) {
	key := fmt.Sprintf("key=%012x", s.Key)
	switch s.Kind {
	case KindRefuse:
		says, again = fmt.Sprintf("REFUSE version=%d %s cause=%d", s.Version, key, s.Refusal()), AppendRefuse(nil, s.Key, s.Refusal())
		if game, said := s.NeededGame(); said {
			says, again = says+fmt.Sprintf(" fingerprint=%016x text=%x", game.Fingerprint, game.Text), AppendRefuseGame(nil, s.Key, game)
		}
		again[len(magic)] = s.Version
		return says, again, nil
	case KindHello:
		h, err := s.Hello()
		var channels []string
		for c := range 256 {
			if h.Channels.Has(Channel(c)) {
				channels = append(channels, fmt.Sprint(c))
			}
		}
		if h.Skills != 0 {
			key = fmt.Sprintf("skills=%d %s", h.Skills, key)
		}
		if h.Lanes != 0 {
			key = fmt.Sprintf("lanes=%d %s", h.Lanes, key)
		}
		if h.PolledNudges {
			key = "polled_nudges " + key
		}
		if h.Wired {
			key = "wired " + key
		}
		if h.Bundles {
			key = "bundles " + key
		}
		if h.FarDetours {
			key = "far " + key
		}
		if h.Grants {
			key = "grants " + key
		}
		if h.Nudges {
			key = "nudges " + key
		}
		return fmt.Sprintf("HELLO %s echo=%012x from=%d to=%d fingerprint=%016x guest=%d window=%d largest=%d channels=%s room=%s",
			key, h.Echo, h.From, h.To, h.Fingerprint, flag(h.Guest), h.Window, h.MaxMessage, strings.Join(channels, ","), h.Room,
		), h.Append(nil), err
	case KindProbe:
		first, err := s.Probe()
		return fmt.Sprintf("PROBE %s first=%d", key, first), AppendProbe(nil, s.Key, first, RequestSize), err
	case KindInfo:
		i, err := s.Info()
		says = fmt.Sprintf("INFO %s from=%d fingerprint=%016x host=%d max=%d total=%d first=%d room=%s",
			key, i.From, i.Fingerprint, i.Host, i.MaxMembers, i.Total, i.First, i.Room)
		for _, m := range i.Members {
			says += fmt.Sprintf(" member=%d/%d/%s/%s", m.ID, m.Player.Actor, m.Player.Name, describeAddress(m.Addr))
		}
		return says, i.Append(nil, s.size()), err
	case KindAir:
		a, err := s.Air()
		return fmt.Sprintf("AIR %s full=%d wired=%d carrier=%d pace=%d", key, flag(a.Full), flag(a.Wired), a.Carrier, a.Pace.Milliseconds()), a.Append(nil), err
	case KindSealedHello:
		return describeSealedHello(s)
	case KindSealedSignal:
		return describeSealedSignal(s)
	case KindFacts:
		f, err := s.Facts()
		return "FACTS " + key + " " + describeFacts(f), AppendFacts(nil, s.Key, f), err
	case KindChallenge, KindResponse:
		nonce, err := s.Nonce()
		name := map[SignalKind]string{KindChallenge: "CHALLENGE", KindResponse: "RESPONSE"}[s.Kind]
		return fmt.Sprintf("%s %s nonce=%08x", name, key, nonce), AppendChallenge(nil, s.Kind, s.Key, nonce), err
	default:
		return "", nil, ErrMalformed
	}
}

var frameNames = map[FrameType]string{
	FrameState: "STATE", FrameShortState: "SHORT", FramePart: "PART", FrameMessage: "MESSAGE", FrameControl: "CONTROL",
	FrameForward: "FORWARD", FrameForwarded: "FORWARDED", FramePost: "POST", FramePosted: "POSTED",
}

func describeFrame(f Frame, b *Builder) (name, fields string) {
	switch f.Type {
	case FrameAck:
		b.Ack(f.Ack())
		return "ACK", fmt.Sprintf("largest=%d missing=%x", f.Ack().Largest, f.Ack().Missing)
	case FrameState, FrameShortState:
		s := f.State(Stamp{})
		b.State(s, f.Type == FrameShortState, f.WantsAck)
		return frameNames[f.Type], describeState(s)
	case FramePart, FrameMessage, FrameControl:
		b.Segment(f.Segment())
		return frameNames[f.Type], fmt.Sprintf("segment=%d data=%x", f.Segment().Number, f.Segment().Data)
	case FrameLane:
		s := f.Segment()
		b.Segment(s)
		return "LANE", fmt.Sprintf("lane=%d %s segment=%d data=%x", s.Lane, frameNames[s.Type], s.Number, s.Data)
	case FrameSteadyState:
		b.SteadyState(f.State(Stamp{}), f.NextState(), f.WantsAck)
		return "STEADY", fmt.Sprintf("next=%d %s", f.NextState().Milliseconds(), describeState(f.State(Stamp{})))
	case FrameNudge:
		b.Nudge(protocol.Sequence(f.Body[0]))
		return "NUDGE", fmt.Sprintf("sequence=%d", f.Body[0])
	case FramePing:
		b.Ping()
		return "PING", ""
	case FrameClose:
		b.Close(f.Close())
		if fields = fmt.Sprintf("reason=%d", f.Close().Reason); f.Close().Final {
			fields += " final"
		}
		return "CLOSE", fields
	case FrameCarry:
		c, _ := f.Carry()
		b.Carry(c)
		return "CARRY", describeCarried(c)
	case FrameBundle:
		return "BUNDLE", describeBundle(f, b)
	case FrameLatest, FrameDue, FrameReceipt, FrameCarriedLatest, FrameAskTime, FrameTime:
		return describeSkillFrame(f, b)
	case FrameRefresh:
		b.Refresh()
		return "REFRESH", ""
	case FrameForward, FrameForwarded, FramePost, FramePosted:
		member, inner := f.Detour()
		b.Detour(f.Type, member, inner)
		return frameNames[f.Type], fmt.Sprintf("member=%d datagram=%x", member, inner)
	default:
		b.begin(f.Type, f.WantsAck)
		return "UNKNOWN", fmt.Sprintf("type=%d", f.Type)
	}
}

func describeCarried(c Carried) string {
	return fmt.Sprintf("low_sequence=%d low_clock=%d size=%d steady=%x words=%x", c.Stamp.Sequence, c.Stamp.Clock, c.Size, c.Steady, c.Data)
}

func describeBundle(f Frame, b *Builder) string {
	bundle := f.Bundle()
	says := fmt.Sprintf("pace=%d", bundle.Pace.Milliseconds())
	b.Bundle(bundle.Pace)
	for from, c, ok := bundle.Next(); ok; from, c, ok = bundle.Next() {
		says += fmt.Sprintf(" member=%d %s", from, describeCarried(c))
		b.Bundled(from, c)
	}
	if f.WantsAck {
		b.AskForAck()
	}
	return says
}

func describeState(s State) string {
	return fmt.Sprintf("sequence=%d clock=%d body=%x", s.Sequence, s.Clock, s.Body)
}

func describeAddress(addr netip.AddrPort) string {
	if !addr.IsValid() {
		return "none"
	}
	return addr.String()
}

func describeControl(entry []byte) (says string, again []byte, err error) {
	c, err := ParseControl(entry)
	if err != nil {
		return "", nil, err
	}
	switch c.Kind {
	case ControlStatus:
		says = fmt.Sprintf("STATUS choice=%d address=%s", c.Status.Choice, describeAddress(c.Status.Addr))
	case ControlRoster:
		r := c.Roster
		says = fmt.Sprintf("ROSTER term=%d served=%d present=%d max=%d", r.Term, r.Served.Milliseconds(), r.Present.Milliseconds(), r.MaxMembers)
		for _, s := range r.Seats {
			says += fmt.Sprintf(" seat=%d/%d/%s", s.ID, flag(s.Guest), describeAddress(s.Addr))
		}
	case ControlYield:
		says = fmt.Sprintf("YIELD term=%d", c.Term)
	case ControlFull:
		if says = fmt.Sprintf("FULL max=%d", c.MaxMembers); c.Bar != NoBar {
			says += fmt.Sprintf(" bar=%d", c.Bar)
		}
	case ControlArrive:
		says = "ARRIVE"
	case ControlJoin:
		says = fmt.Sprintf("JOIN actor=%d name=%s", c.Player.Actor, c.Player.Name)
	case ControlState:
		says = "STATE " + describeState(c.State)
	case ControlMail:
		says = fmt.Sprintf("MAIL term=%d channel=%d data=%x", c.Term, c.Channel, c.Data)
	case ControlLeave:
		says = fmt.Sprintf("LEAVE reason=%d", c.Reason)
	case ControlCredit:
		says = fmt.Sprintf("CREDIT limit=%d", c.Limit)
	case ControlLatest:
		says = "LATEST " + describeBatch(c.Batch)
	case ControlFacts:
		says = "FACTS " + describeFacts(c.Facts)
	case ControlClock:
		says = fmt.Sprintf("CLOCK room=%d", c.Time.Microseconds())
	case ControlIdentity:
		says = fmt.Sprintf("IDENTITY identity=%x age=%d signature=%x", c.Proof.Identity, c.Proof.Age.Milliseconds(), c.Proof.Signature)
	}
	return says, c.Append(nil), nil
}
