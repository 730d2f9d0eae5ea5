// Package link is the ack layer between two members: one reliable stream each
// way, newest-only states beside it, and the measurements that pace both. It
// has no I/O and no clock: times are durations since any fixed moment.
package link

import (
	"errors"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// Errors from Receive.
var (
	// ErrOld is a packet that was seen before or is far out of sequence. The link goes on.
	ErrOld = errors.New("repeated or out-of-sequence packet")
	// ErrViolation is stream data beyond the announced limits. The link must end.
	ErrViolation = errors.New("stream data beyond the announced limits")
)

// Config is what the handshake settled.
type Config struct {
	Local, Remote wire.Key
	RemoteWindow  int
	RemoteNudges  bool
	Repair        bool
	Strain        *Strain
}

// Strain is shared by all of a member's links, and makes them more patient
// while the trouble is not theirs.
type Strain struct {
	// Slack is added to every wait for an ack.
	Slack time.Duration
	// Silent counts the links whose acks are overdue.
	Silent int
}

func (l *Link) timeout() time.Duration { return l.trip.timeout() + l.cfg.Strain.Slack }

func (l *Link) late() time.Duration { return l.trip.late() + l.cfg.Strain.Slack }

// ceiling is the longest wait between tries. Many silent links share the rate of a few.
func (l *Link) ceiling() time.Duration {
	return resendCeiling * time.Duration(max(l.cfg.Strain.Silent/silentShare, 1))
}

func (l *Link) congested() bool {
	return l.trip.growing() || l.trip.smoothed+l.cfg.Strain.Slack > hopelessTrip
}

// Receiver takes what a link delivers. The bytes are valid only during the call.
type Receiver interface {
	// Entry is the stream's next message or control.
	Entry(t wire.FrameType, entry []byte)
	// State is newer than every state that the link delivered before.
	State(s wire.State)
	// Frame is one that the link does not handle itself.
	Frame(f wire.Frame)
	// MaxEntry is the size of the largest entry to accept now.
	MaxEntry() int
}

// Stats counts what a link has done.
type Stats struct {
	PacketsSent, PacketsReceived uint64
	BytesSent, BytesReceived     uint64
	Resends                      uint64 // segments sent again
	Repairs                      uint64 // states sent again
	StaleStates                  uint64 // refused as repeated or overtaken
}

// Link is one end of a link.
type Link struct {
	cfg   Config
	stats Stats
	trip  roundTrip

	sent     sentPackets
	received receivedPackets
	out      sendStream
	in       receiveStream
	stateOut stateSender
	stateIn  stateReceiver

	heardAt    time.Duration
	sentAt     time.Duration
	lossyUntil time.Duration
	ackOwed    bool
	pingOwed   bool
}

// New starts a link.
func New(cfg Config, now time.Duration) *Link {
	return &Link{
		cfg:      cfg,
		sent:     sentPackets{first: cfg.Remote.FirstPacket(), askedAt: now, waitingSince: Never},
		received: receivedPackets{next: cfg.Local.FirstPacket()},
		out:      sendStream{base: cfg.Remote.FirstSegment(), window: min(cfg.RemoteWindow, Window), flightLimit: firstFlight * wire.MaxSegment},
		in:       receiveStream{next: cfg.Local.FirstSegment()},
		stateIn:  stateReceiver{nudgeAt: Never},
		heardAt:  now,
		sentAt:   now,
	}
}

// Queue appends a message or a control to the stream. The entry must not be
// empty, and must not change afterwards; several links may share it.
func (l *Link) Queue(now time.Duration, t wire.FrameType, entry []byte) { l.out.add(now, t, entry) }

// OfferState replaces the state to send. Its body must stay as it is until the next offer.
func (l *Link) OfferState(s wire.State) { l.stateOut.offer(s) }

// Ping asks for an ack in the next packet.
func (l *Link) Ping() { l.pingOwed = true }

// Receive acts on a packet that carries this link's token.
func (l *Link) Receive(now time.Duration, p wire.Packet, size int, to Receiver) error {
	skipped, fresh := l.received.add(p.Number)
	if !fresh {
		l.countStale(p)
		return ErrOld
	}
	if skipped {
		l.lossyUntil = now + lossMemory
	}
	l.heardAt = now
	l.stats.PacketsReceived++
	l.stats.BytesReceived += uint64(size)
	for f, ok := p.Next(); ok; f, ok = p.Next() {
		l.ackOwed = l.ackOwed || f.WantsAck
		switch f.Type {
		case wire.FrameAck:
			l.onAck(now, f.Ack())
		case wire.FrameState, wire.FrameShortState, wire.FrameSteadyState:
			l.onState(now, l.received.index(p.Number), f, to)
		case wire.FrameNudge:
			l.onNudge(now, f)
		case wire.FramePart, wire.FrameMessage, wire.FrameControl:
			if err := l.in.add(f.Segment(), to); err != nil {
				return err
			}
		case wire.FramePing:
		default:
			to.Frame(f)
		}
	}
	return nil
}

func (l *Link) countStale(p wire.Packet) {
	for f, ok := p.Next(); ok; f, ok = p.Next() {
		if f.IsState() {
			l.stats.StaleStates++
		}
	}
}

func (l *Link) onAck(now time.Duration, ack wire.Ack) {
	lost := l.sent.acknowledge(now, ack, func(p *sentPacket, largest bool) {
		if largest {
			l.trip.add(now, now-p.at)
			l.out.adjustFlight(l.trip.growing())
		}
		l.out.acknowledge(now, p.firstSegment, p.segments)
		if p.hasState {
			l.stateOut.acknowledge(p.stamp)
		}
	})
	if lost {
		l.lossyUntil = now + lossMemory
	}
}

// Poll writes the next packet that is due into buf, or returns nil.
func (l *Link) Poll(now time.Duration, buf []byte) []byte {
	b := l.builder(buf)
	if l.ackOwed {
		b.Ack(l.received.ack())
		l.ackOwed = false
	}
	l.writeNudge(now, &b)
	record := sentPacket{index: l.sent.count, at: now}
	l.writeState(now, &b, &record)
	l.writeSegments(now, &b, &record)
	asks := record.hasState || record.segments > 0
	if !asks && (l.pingOwed || b.Bytes() == nil && now >= l.pingAt()) {
		b.Ping()
		asks = true
	}
	if asks {
		l.sent.await(record)
		l.pingOwed = false
	}
	return l.finish(now, &b)
}

// Close writes a packet that tells the other end that the link has ended.
func (l *Link) Close(now time.Duration, buf []byte, why wire.Reason) []byte {
	b := l.builder(buf)
	b.Close(why)
	return l.finish(now, &b)
}

// Detour writes a packet that carries another link's datagram.
func (l *Link) Detour(now time.Duration, buf []byte, t wire.FrameType, member protocol.MemberID, datagram []byte) []byte {
	b := l.builder(buf)
	b.Detour(t, member, datagram)
	return l.finish(now, &b)
}

func (l *Link) builder(buf []byte) wire.Builder {
	return wire.NewBuilder(buf, l.cfg.Remote.Token(), l.sent.first.Add(l.sent.count))
}

func (l *Link) finish(now time.Duration, b *wire.Builder) []byte {
	datagram := b.Bytes()
	if datagram != nil {
		l.sent.count++
		l.sentAt = now
		l.stats.PacketsSent++
		l.stats.BytesSent += uint64(len(datagram))
	}
	return datagram
}

func (l *Link) pingAt() time.Duration {
	if l.sent.waitingSince != Never {
		waited := l.sent.askedAt - l.sent.waitingSince
		if waited > alarmAfter {
			return l.sent.askedAt + l.ceiling()/2
		}
		return l.sent.askedAt + max(2*l.timeout(), min(max(waited/2, pingRetry), l.ceiling()))
	}
	return min(l.sentAt+idleInterval, l.sent.askedAt+pingInterval)
}

// resendAfter is the wait for an ack after the given number of unanswered resends.
func (l *Link) resendAfter(now time.Duration, tries int) time.Duration {
	timeout, quick := l.timeout(), quickTriesClean
	switch {
	case tries == 0:
		return timeout
	case l.congested():
		quick = 0
	case now < l.lossyUntil:
		quick = quickTriesLossy
	}
	if tries <= quick {
		// The first wait showed that the packet was lost, so this one can be short.
		return max(resendFloor, timeout/2)
	}
	return min(timeout<<min(tries-quick, 8), max(timeout, l.ceiling()))
}

// Deadline is when Poll next has something to do, if nothing else happens.
func (l *Link) Deadline(now time.Duration) time.Duration {
	return min(l.pingAt(), l.repairAt(now), l.resendAt(), l.stateIn.nudgeAt)
}

// ExpiresAt is when the other end will have been silent, or deaf, for too long.
func (l *Link) ExpiresAt() time.Duration {
	return min(l.heardAt, l.sent.waitingSince) + protocol.Timeout
}

// WaitingSince is when the link began to wait for an ack, or Never.
func (l *Link) WaitingSince() time.Duration { return l.sent.waitingSince }

// AnsweredSince reports whether a packet sent at or after t has been acknowledged.
func (l *Link) AnsweredSince(t time.Duration) bool {
	return l.sent.answered > 0 && l.sent.answeredAt >= t
}

// Heard reports whether any packet has arrived.
func (l *Link) Heard() bool { return l.stats.PacketsReceived > 0 }

// PathChanged forgets what was measured on the old path, and resends at once.
func (l *Link) PathChanged() {
	l.trip = roundTrip{}
	l.out.tries, l.out.quietUntil = 0, 0
	l.pingOwed = true
}

// Release drops the buffers of a link that has ended. Close still works.
func (l *Link) Release() {
	l.out, l.in, l.sent.awaited = sendStream{}, receiveStream{}, nil
}

// Backlog is the size of what is queued and not yet acknowledged.
func (l *Link) Backlog() int { return l.out.backlog }

// StuckAt is when the stream counts as stuck, unless it moves before.
func (l *Link) StuckAt() time.Duration {
	if l.out.backlog == 0 {
		return Never
	}
	return l.out.movedAt + stallTime
}

// RoundTrip is the smoothed round trip, or 0 before the first ack.
func (l *Link) RoundTrip() time.Duration { return l.trip.smoothed }

// Loss is the share of the other end's recent packets that has not arrived.
func (l *Link) Loss() float64 { return l.received.loss() }

// Stats returns the counters.
func (l *Link) Stats() Stats { return l.stats }
