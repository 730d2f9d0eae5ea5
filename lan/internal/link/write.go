package link

import (
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// Packet is a packet to send, without its header. Frames lies in the buffer that
// the caller gave.
type Packet struct {
	Number wire.PacketNumber
	Index  uint64 // counted from 0, so it never wraps
	Frames []byte
	// HasSegments says that it carries part of the stream.
	HasSegments bool
}

// Poll writes the next packet that is due into buf, if there is one.
func (l *Link) Poll(now time.Duration, buf []byte) (p Packet, due bool) {
	b := wire.NewBuilder(buf, l.cfg.Budget)
	if hasCompany := l.stateOut.unsent || l.out.lanes.waiting > 0 || l.HasLatest(); now >= l.ackAt || l.ackAt != Never && hasCompany {
		b.Ack(l.received.ack())
		l.ackAt = Never
	}
	l.writeNudge(now, &b)
	l.writeOverdue(now, &b)
	record := sentPacket{index: l.sent.count, at: now, held: l.hold > 0}
	l.writeState(now, &b, &record)
	valuesAsk := l.writeLatest(now, &b)
	record.latestSent = l.latestOut.sent
	l.grant()
	l.writeSegments(now, &b, &record)
	asks := record.hasState || record.segments > 0 || valuesAsk
	idle := b.Empty() && now >= l.pingAt()
	if !asks && (l.pingOwed || idle) {
		b.Ping()
		asks = true
	}
	if asks {
		l.sent.await(record)
		l.pingOwed = false
	}
	if b.Empty() {
		return Packet{}, false
	}
	l.writeReceipt(now, &b)
	p = l.number(now, &b)
	p.HasSegments = record.segments > 0
	return p, true
}

// oweAck has an ack sent at once, except on a link so thin that a packet's headers count.
// There one ack may wait a little for a state that is due.
func (l *Link) oweAck(now time.Duration) {
	s := &l.stateOut
	stateIsNear := s.cadence.steady() && now < s.nextAt && s.nextAt < now+ackWait
	if thin := l.trip.smoothed > hopelessTrip && l.trip.growing(); thin && stateIsNear && l.ackAt == Never {
		l.ackAt = s.nextAt + steadySpread
	} else {
		l.ackAt = now
	}
}

// Close writes a packet that tells the other end that the link has ended.
func (l *Link) Close(now time.Duration, buf []byte, c wire.Close) Packet {
	b := wire.NewBuilder(buf, l.cfg.Budget)
	b.Close(c)
	return l.number(now, &b)
}

// Detour writes a packet that carries another link's datagram. That may use the
// space between the budget and the largest datagram, which is kept for it.
func (l *Link) Detour(now time.Duration, buf []byte, t wire.FrameType, member protocol.MemberID, datagram []byte) Packet {
	b := wire.NewBuilder(buf, l.cfg.Budget)
	b.Detour(t, member, datagram)
	return l.number(now, &b)
}

// Begin starts a packet whose frames the owner writes. Finish ends it.
func (l *Link) Begin(buf []byte) wire.Builder { return wire.NewBuilder(buf, l.cfg.Budget) }

// Finish makes a packet of what was written since Begin. It asks for an ack if asks is set.
func (l *Link) Finish(now time.Duration, b *wire.Builder, asks bool) Packet {
	if asks {
		b.AskForAck()
		l.sent.await(sentPacket{index: l.sent.count, at: now, behindOthers: true})
	}
	return l.number(now, b)
}

// number makes the frames in b the link's next packet.
func (l *Link) number(now time.Duration, b *wire.Builder) Packet {
	p := Packet{Number: l.sent.first.Add(l.sent.count), Index: l.sent.count, Frames: b.Bytes()}
	l.sent.count++
	l.sentAt = now
	l.stats.PacketsSent++
	l.stats.BytesSent += uint64(wire.PacketHeaderSize + len(p.Frames) + l.cfg.Overhead)
	return p
}
