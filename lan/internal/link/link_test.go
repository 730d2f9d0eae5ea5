package link

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

var histories = flag.Uint64("histories", 100, "how many random histories to run")

// pair is two ends of a link in virtual time.
type pair struct {
	t      *testing.T
	now    time.Duration
	a, b   *end
	flying []flying
}

type flying struct {
	at     time.Duration
	to     *end
	packet Packet
}

type end struct {
	*Link
	pair    *pair
	path    *netsim.Path
	stamp   wire.Stamp
	entries [][]byte
	states  []wire.Stamp
	ages    []time.Duration
}

func (e *end) keep(d Delivery) {
	switch d.Type {
	case wire.FrameMessage, wire.FrameControl:
		e.entries = append(e.entries, bytes.Clone(d.Body))
	case wire.FrameState:
		e.states = append(e.states, d.Stamp)
		e.ages = append(e.ages, e.pair.now-time.Duration(d.Stamp.Clock)*time.Millisecond)
	default:
		e.pair.t.Errorf("unexpected frame %d", d.Type)
	}
}

func (e *end) offer() {
	e.stamp = wire.Stamp{Sequence: e.stamp.Sequence + 1, Clock: wire.Millis(e.pair.now.Milliseconds())}
	e.OfferState(wire.State{Stamp: e.stamp, Body: make([]byte, 68)})
}

// newPair starts every counter just below its wrap.
func newPair(t *testing.T, imp netsim.Impairment, seed uint64, change ...func(*Config)) *pair {
	const keyA, keyB wire.Key = 0xFFFFF0_000001, 0xFFFFFA_000002
	p := &pair{t: t}
	newEnd := func(local, remote wire.Key, seed uint64) *end {
		cfg := Config{Local: local, Remote: remote, RemoteWindow: Window, RemoteNudges: true, Budget: wire.MaxFrames, Repair: true, Strain: &Strain{}}
		for _, c := range change {
			c(&cfg)
		}
		return &end{Link: New(cfg, 0), pair: p, path: netsim.NewPath(imp, seed), stamp: wire.Stamp{Sequence: 0xFFFFFFF0}}
	}
	p.a, p.b = newEnd(keyA, keyB, 2*seed), newEnd(keyB, keyA, 2*seed+1)
	return p
}

func (p *pair) run(d time.Duration) {
	for stop := p.now + d; ; {
		next := min(p.flush(p.a, p.b), p.flush(p.b, p.a))
		slices.SortStableFunc(p.flying, func(x, y flying) int { return cmp.Compare(x.at, y.at) })
		if len(p.flying) > 0 && p.flying[0].at <= min(next, stop) {
			f := p.flying[0]
			p.now, p.flying = f.at, p.flying[1:]
			if err := f.to.take(f.packet); err != nil && !errors.Is(err, errOld) {
				p.t.Fatal(err)
			}
			continue
		}
		if p.now = min(next, stop); next > stop {
			return
		}
	}
}

var errOld = errors.New("the packet was not accepted")

func (e *end) take(p Packet) error {
	frames, err := wire.ParseFrames(p.Frames)
	if err != nil {
		return err
	}
	if !e.Accept(e.pair.now, p.Number, frames, wire.PacketHeaderSize+len(p.Frames)) {
		return errOld
	}
	for {
		d, ok, err := e.Next(protocol.MaxMessageBytes)
		if !ok {
			return err
		}
		e.keep(d)
	}
}

func (p *pair) flush(from, to *end) (deadline time.Duration) {
	for packet, due := from.Poll(p.now, nil); due; packet, due = from.Poll(p.now, nil) {
		if len(packet.Frames) > from.cfg.Budget {
			p.t.Fatalf("%d bytes of frames, and the budget is %d", len(packet.Frames), from.cfg.Budget)
		}
		for _, at := range from.path.Send(p.now, wire.PacketHeaderSize+len(packet.Frames)) {
			p.flying = append(p.flying, flying{at, to, packet})
		}
	}
	if deadline = from.Deadline(p.now); deadline <= p.now {
		p.t.Fatalf("at %v the deadline is %v, but there is nothing to send", p.now, deadline)
	}
	return deadline
}

// play sends states both ways at 15 Hz.
func (p *pair) play(states int) {
	for range states {
		p.a.offer()
		p.b.offer()
		p.run(protocol.StateInterval)
	}
}

func message(data []byte) Entry { return Entry{Type: wire.FrameMessage, Bytes: data} }

var wired = netsim.Impairment{Delay: 200 * time.Microsecond}

func lossy(loss float64) netsim.Impairment { return netsim.Impairment{Delay: wired.Delay, Loss: loss} }

func TestRandomTrafficArrivesOnceAndInOrder(t *testing.T) {
	for seed := range *histories {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			imp := netsim.Impairment{
				Loss: r.Float64() * 0.4, Duplicate: r.Float64() * 0.2, Reorder: r.Float64() * 0.2, Burst: 1 + r.Float64(),
				Delay: 5 * time.Millisecond, Jitter: time.Duration(r.IntN(5)) * time.Millisecond,
			}
			window := []int{1, 4, Window}[r.IntN(3)]
			budget := []int{wire.MaxFrames, wire.MaxFrames - 16, 400}[r.IntN(3)]
			p := newPair(t, imp, seed, func(c *Config) { c.RemoteWindow, c.Budget = window, budget })
			var sent [][]byte
			for i := range 200 {
				entry := bytes.Repeat([]byte{byte(i), byte(seed), 3}, 1+r.IntN([]int{10, 10, 1500}[r.IntN(3)]))
				sent = append(sent, entry)
				p.a.Queue(message(entry))
				p.b.Queue(Entry{Type: wire.FrameControl, Bytes: []byte{byte(wire.ControlArrive)}})
				p.a.offer()
				p.run(time.Duration(r.IntN(30)) * time.Millisecond)
			}
			for i := 0; i < 300 && p.a.Backlog()+p.b.Backlog() > 0; i++ {
				p.run(time.Second)
			}
			if !slices.EqualFunc(p.b.entries, sent, bytes.Equal) || len(p.a.entries) != len(sent) {
				t.Fatalf("%d and %d of %d entries arrived, or not as sent", len(p.b.entries), len(p.a.entries), len(sent))
			}
			for i := 1; i < len(p.b.states); i++ {
				if !p.b.states[i].Sequence.After(p.b.states[i-1].Sequence) || p.b.ages[i] < 0 {
					t.Fatalf("state %v came after %v", p.b.states[i], p.b.states[i-1])
				}
			}
		})
	}
}

func TestSegmentNumbersWrapManyTimes(t *testing.T) {
	const count = 140_000
	p := newPair(t, lossy(0.1), 1)
	for i := range count {
		p.a.Queue(message([]byte{byte(i), byte(i >> 8), byte(i >> 16)}))
	}
	p.run(time.Minute)
	if len(p.b.entries) != count {
		t.Fatalf("%d entries arrived", len(p.b.entries))
	}
	for i, e := range p.b.entries {
		if got := int(e[0]) | int(e[1])<<8 | int(e[2])<<16; got != i {
			t.Fatalf("entry %d came as number %d", got, i)
		}
	}
}

func TestACleanLinkPaysNothingForRepair(t *testing.T) {
	const states, ipAndUDP, payload = 900, 28, 68
	p := newPair(t, wired, 1)
	p.play(states)
	s := p.a.Stats()
	overhead := float64(s.BytesSent+ipAndUDP*s.PacketsSent)/states - ipAndUDP - payload
	if overhead > 13 || s.Repairs+s.Resends > 0 || len(p.b.states) != states {
		t.Errorf("%.1f bytes over the payload, %d states arrived, %+v", overhead, len(p.b.states), s)
	}
}

func TestRepairDeliversNearlyEveryStateAtOnce(t *testing.T) {
	const states = 3000
	inTime := func(repair bool) float64 {
		p := newPair(t, lossy(0.3), 1, func(c *Config) { c.Repair = repair })
		p.play(states)
		if loss := p.b.Loss(); loss < 0.2 || loss > 0.4 {
			t.Errorf("the link reports a loss of %.2f", loss)
		}
		return float64(len(slices.DeleteFunc(p.b.ages, func(d time.Duration) bool { return d > 15*time.Millisecond }))) / states
	}
	if with, without := inTime(true), inTime(false); with < 0.99 || without > 0.75 {
		t.Errorf("within 15 ms came %.3f of the states with repair and %.3f without", with, without)
	}
}

func TestNudgesRepairASteadySenderWithFewerBytes(t *testing.T) {
	const states, ipAndUDP = 3000, 28
	run := func(nudges bool, unsteadiness time.Duration) (late int, wireBytes float64) {
		p := newPair(t, lossy(0.3), 1, func(c *Config) { c.RemoteNudges = nudges })
		for i := range states {
			p.a.offer()
			p.run(protocol.StateInterval + unsteadiness*time.Duration(i%3))
		}
		a, b := p.a.Stats(), p.b.Stats()
		late = states - len(slices.DeleteFunc(p.b.ages, func(d time.Duration) bool { return d > 20*time.Millisecond }))
		return late, float64(a.BytesSent + b.BytesSent + ipAndUDP*(a.PacketsSent+b.PacketsSent))
	}
	_, acked := run(false, 0)
	if late, nudged := run(true, 0); late > states/100 || nudged > 0.75*acked {
		t.Errorf("steady: %d states were late, at %.2f of the bytes that acks take", late, nudged/acked)
	}
	if late, nudged := run(true, 16*time.Millisecond); late > states/100 || nudged > 1.05*acked {
		t.Errorf("unsteady: %d states were late, at %.2f of the bytes that acks take", late, nudged/acked)
	}
}

func TestStateThatAPolledMemberAsksForIsRepairedUntilItsAck(t *testing.T) {
	for polled, want := range map[bool]uint64{false: 1, true: maxRepairs} {
		p := newPair(t, lossy(0.1), 1, func(c *Config) { c.RemotePolled = polled })
		p.play(100)
		p.b.path = netsim.NewPath(wired, 1)
		p.a.path = netsim.NewPath(lossy(1), 1)
		before := p.a.Stats().Repairs
		p.a.offer()
		for p.a.Stats().Repairs == before && p.now < time.Minute {
			p.run(wired.Delay)
		}
		p.b.path = netsim.NewPath(lossy(1), 1) // one nudge came, and no other will
		p.run(protocol.StateInterval)
		if repairs := p.a.Stats().Repairs - before; repairs != want {
			t.Errorf("polled %v: %d repairs, want %d", polled, repairs, want)
		}
	}
}

func TestRepairStopsWhenLossIsCongestion(t *testing.T) {
	p := newPair(t, netsim.Impairment{Delay: time.Millisecond, Bandwidth: 12_000, Queue: 200 * time.Millisecond}, 1)
	p.play(150)
	before := p.a.Stats().Repairs
	p.play(900)
	if repairs := p.a.Stats().Repairs - before; repairs > 0 || p.a.path.Stats().Overflowed == 0 {
		t.Errorf("%d repairs on a link with %+v", repairs, p.a.path.Stats())
	}
}

func TestStatesDoNotWaitBehindALargeMessage(t *testing.T) {
	p := newPair(t, netsim.Impairment{Delay: time.Millisecond, Bandwidth: 10_000_000, Queue: time.Second}, 1)
	p.play(5)
	p.a.Queue(message(make([]byte, protocol.MaxMessageBytes)))
	p.play(16)
	// The message takes 0.9 s. Only what is in flight can be ahead of a state.
	if worst := slices.Max(p.b.ages); worst > protocol.StateInterval || len(p.b.entries) != 1 || p.a.Stats().Resends > 45 {
		t.Errorf("a state took %v; %d messages arrived; %+v", worst, len(p.b.entries), p.a.Stats())
	}
}

func TestALinkExpiresWhenEitherDirectionIsDead(t *testing.T) {
	p := newPair(t, wired, 1)
	p.run(time.Minute)
	if p.a.expiresAt() < p.now+3*time.Second {
		t.Fatalf("an idle link expires at %v", p.a.expiresAt())
	}
	p.a.path.Set(lossy(1))
	p.play(95)
	if p.a.expiresAt() > p.now || p.b.expiresAt() > p.now {
		t.Errorf("at %v the ends expire at %v and %v", p.now, p.a.expiresAt(), p.b.expiresAt())
	}
}

func TestABlackoutCostsFewPackets(t *testing.T) {
	p := newPair(t, wired, 1)
	p.play(15)
	p.a.path.Set(lossy(1))
	before := p.a.Stats().PacketsSent
	p.a.Queue(message(make([]byte, protocol.MaxMessageBytes)))
	p.run(4 * time.Second)
	sent := p.a.Stats().PacketsSent - before
	p.a.path.Set(wired)
	p.run(200 * time.Millisecond)
	if sent > 250 || len(p.b.entries) != 1 {
		t.Errorf("%d packets went into the blackout, and %d messages came after it", sent, len(p.b.entries))
	}
}

func TestAReceiverRefuses(t *testing.T) {
	segment := func(packet uint64, ahead wire.SegmentNumber) func(*end) Packet {
		return func(e *end) Packet {
			b := wire.NewBuilder(nil, wire.MaxFrames)
			b.Segment(wire.Segment{Type: wire.FrameMessage, Number: e.cfg.Local.FirstSegment() + ahead, Data: []byte{1}})
			return Packet{Number: e.cfg.Local.FirstPacket().Add(packet), Frames: b.Bytes()}
		}
	}
	for name, c := range map[string]struct {
		second func(*end) Packet
		want   error
	}{
		"a repeated packet":           {segment(100, 1), errOld},
		"a packet from long ago":      {segment(35, 1), errOld},
		"a packet far ahead":          {segment(101+maxPacketJump, 1), errOld},
		"a segment beyond the window": {segment(101, 1+Window), ErrViolation},
		"nothing that is in range":    {segment(36, Window), nil},
	} {
		e := newPair(t, wired, 1).b
		if err := e.take(segment(100, 0)(e)); err != nil {
			t.Fatal(err)
		}
		if err := e.take(c.second(e)); !errors.Is(err, c.want) || len(e.entries) != 1 {
			t.Errorf("%s: %v, and %d entries", name, err, len(e.entries))
		}
	}
}

func TestAFloodOfStatesSurvivesAnOutage(t *testing.T) {
	p := newPair(t, wired, 1)
	p.play(5)
	p.a.path.Set(lossy(1))
	for range 2 * maxPacketJump {
		p.a.offer()
		p.run(50 * time.Microsecond)
	}
	p.a.path.Set(wired)
	p.run(time.Second)
	if newest := p.b.states[len(p.b.states)-1]; newest != p.a.stamp {
		t.Errorf("the newest state is %v, not %v", newest, p.a.stamp)
	}
}

func TestOnlyOnAThinLinkDoAcksTravelWithStates(t *testing.T) {
	const rounds = 600
	packets := func(imp netsim.Impairment) uint64 {
		p := newPair(t, imp, 1)
		for range rounds {
			p.a.offer()
			p.a.Queue(message(make([]byte, 32)))
			p.run(protocol.StateInterval * 3 / 4)
			p.b.offer()
			p.run(protocol.StateInterval / 4)
			p.b.Queue(message(make([]byte, 32)))
		}
		return p.a.Stats().PacketsSent + p.b.Stats().PacketsSent
	}
	thin := packets(netsim.Impairment{Delay: time.Millisecond, Bandwidth: 21_000, Queue: time.Second})
	if quick := packets(wired); thin > quick*95/100 {
		t.Errorf("%d packets on the thin link, and %d on the quick one", thin, quick)
	}
}

func TestAMemberLearnsPatienceFromLateAcksAndLosesItToLoss(t *testing.T) {
	needless := func(p *pair) uint64 {
		before := p.a.Stats().Resends
		for i := range 200 {
			// Now and then the channel is busy for far longer than the round trip.
			p.a.path.Set(netsim.Impairment{Delay: wired.Delay + time.Duration(i%20/19)*15*time.Millisecond})
			p.a.Queue(message([]byte{1}))
			p.run(20 * time.Millisecond)
		}
		return p.a.Stats().Resends - before
	}
	p := newPair(t, wired, 1)
	if first, later := needless(p), needless(p); later > first/3 {
		t.Errorf("%d needless resends at first, and %d later", first, later)
	}
	p.a.path.Set(lossy(0.2))
	p.b.path.Set(lossy(0.2))
	if p.play(30); p.a.cfg.Strain.Air.patience > 0 {
		t.Errorf("under loss the patience is still %v", p.a.cfg.Strain.Air.patience)
	}
}

func (e *end) expiresAt() time.Duration { return e.ExpiresAt(protocol.Timeout) }
