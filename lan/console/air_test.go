package console_test

import (
	"bytes"
	"encoding/binary"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan"
	model "github.com/isle-lan/isle-lan/lan/internal/gamemodel"
	"github.com/isle-lan/isle-lan/protocol"
)

// radio is the one channel of a home.
type radio struct {
	mu      sync.Mutex
	channel *netsim.Channel
	start   time.Time
}

// station is a socket whose datagrams wait for the radio.
type station struct {
	net.PacketConn
	radio *radio
}

func (s station) WriteTo(datagram []byte, to net.Addr) (int, error) {
	s.radio.mu.Lock()
	defer s.radio.mu.Unlock()
	now, kept := time.Since(s.radio.start), bytes.Clone(datagram)
	if arrival, ok := s.radio.channel.Send(now, len(datagram), 2); ok {
		time.AfterFunc(arrival-now, func() { _, _ = s.PacketConn.WriteTo(kept, to) })
	}
	return len(datagram), nil
}

// walkers are Go members and consoles whose states say when they were sent.
type walkers struct {
	*home
	sessions []*lan.Session
	consoles []*console
	ids      []protocol.MemberID // the sessions', and then the consoles'
	frame    int

	sentAt     map[[2]protocol.MemberID]time.Duration // of the newest state, by receiver and sender
	messages   int
	lastValues int // how many members have had the keyed value "last"
}

const tailSize = 17

// tail has the time in its last word, and in its first one that follows from that but changes seldom.
func tail(at time.Duration) []byte {
	b := make([]byte, tailSize)
	b[0] = byte(at / (2500 * time.Millisecond))
	binary.LittleEndian.PutUint32(b[tailSize-4:], uint32(at.Milliseconds()))
	return b
}

func (w *walkers) note(receiver int, sender protocol.MemberID, extra []byte) {
	at := time.Duration(binary.LittleEndian.Uint32(extra[tailSize-4:])) * time.Millisecond
	if !bytes.Equal(extra, tail(at)) {
		w.t.Fatalf("a state of %v ends in %x", at, extra)
	}
	w.sentAt[[2]protocol.MemberID{w.ids[receiver], sender}] = at
}

func (w *walkers) playFrame() {
	const framesPerState = 4
	now := time.Since(w.start)
	w.frame++
	for i, s := range w.sessions {
		if (w.frame+i)%framesPerState == 0 {
			must(w.t, s.SendState(protocol.State{}, tail(now)))
		}
		for e, more := s.Poll(); more; e, more = s.Poll() {
			switch e.Kind {
			case lan.State:
				w.note(i, e.Member, e.Extra.Bytes())
			case lan.Message:
				w.messages++
			case lan.Latest:
				if string(e.Data) == "last" {
					w.lastValues++
				}
			case lan.Left:
				w.t.Fatalf("%+v", e)
			default:
			}
		}
	}
	for i, c := range w.consoles {
		if state := model.NewState(protocol.Player{Actor: protocol.Mama}, 1); (w.frame+i)%framesPerState == 0 {
			c.Send(slices.Concat(state[:len(state)-tailSize], tail(now)))
		}
		got := c.Receive()
		for _, m := range ofType(got, model.AssignID) {
			w.ids[len(w.sessions)+i] = m.Assigned()
		}
		for _, m := range ofType(got, model.State) {
			w.note(len(w.sessions)+i, m.Sender(), m[len(m)-tailSize:])
		}
		w.messages += len(ofType(got, model.Emote))
	}
	time.Sleep(frameTime)
}

// play returns the oldest that anyone's newest state of anyone was.
func (w *walkers) play(d time.Duration) (worst time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); w.playFrame() {
		for _, receiver := range w.ids {
			for _, sender := range w.ids {
				if receiver != sender {
					worst = max(worst, time.Since(w.start)-w.sentAt[[2]protocol.MemberID{receiver, sender}])
				}
			}
		}
	}
	return worst
}

// The radio is so slow that nine members who send straight overfill it, so fresh states show that all of them use bundles.
func TestBundlesGoThroughEitherKindOfMember(t *testing.T) {
	t.Parallel()
	const goMembers, consoles = 6, 3
	for name, consoleIsWired := range map[string]bool{"Go carries": false, "C carries": true} {
		t.Run(name, func(t *testing.T) {
			openAndPrivate(t, func(t *testing.T, h *home) {
				slow := netsim.Radio80211g()
				slow.FrameTime = 500 * time.Microsecond
				h.radio = &radio{channel: netsim.NewChannel(slow), start: h.start}
				w := &walkers{home: h, sentAt: map[[2]protocol.MemberID]time.Duration{}}
				for m := range model.Machine(goMembers) {
					s := h.member(m, lan.Config{Channels: asGame.Channels, Player: protocol.Player{Actor: protocol.Nick}})
					w.sessions, w.ids = append(w.sessions, s), append(w.ids, s.ID())
				}
				for i := range model.Machine(consoles) {
					c := h.console(goMembers + i)
					if consoleIsWired && i == 0 {
						c.must("wired")
					}
					w.consoles, w.ids = append(w.consoles, c), append(w.ids, 0)
					w.play(time.Second)
				}
				w.play(5 * time.Second)

				must(t, w.sessions[1].Send(lan.ToAll, gameChannel, numbered(1, 32)))
				w.consoles[1].Send(numbered(2, 32))
				if worst := w.play(3 * time.Second); worst > 200*time.Millisecond || w.messages != 2*(len(w.ids)-1) {
					t.Errorf("a state was %v old, and %d messages came", worst, w.messages)
				}
				for _, value := range append(slices.Repeat([]string{"moving"}, 30), "last") {
					must(t, w.sessions[1].SendLatest(lan.ToAll, 1, []byte(value)))
					w.playFrame()
				}
				if worst := w.play(time.Second); worst > 200*time.Millisecond || w.lastValues != goMembers-1 {
					t.Errorf("beside keyed values a state was %v old, and %d members have the last", worst, w.lastValues)
				}
				carriers := w.ids[:goMembers]
				if consoleIsWired {
					carriers = w.ids[goMembers : goMembers+1]
				}
				for _, c := range w.consoles {
					if got := c.carrier(); !slices.Contains(carriers, got) {
						t.Errorf("%d carries, of %v", got, w.ids)
					}
				}
			})
		})
	}
}

// By acks alone the console would send a packet for each state that it gets, beside its own.
func TestConsoleAsksAGoMemberForLostStates(t *testing.T) {
	t.Parallel()
	inHome(t, netsim.Impairment{Delay: time.Millisecond}, 1, func(t *testing.T, h *home) {
		const duration = 30 * time.Second
		const states = float64(duration / (4 * frameTime))
		s := h.member(0, lan.Config{Channels: asGame.Channels, Player: protocol.Player{Actor: protocol.Nick}})
		w := &walkers{home: h, sessions: []*lan.Session{s}, ids: []protocol.MemberID{s.ID(), 0}, sentAt: map[[2]protocol.MemberID]time.Duration{}}
		w.consoles = []*console{h.console(1)}
		w.play(2 * time.Second)
		h.network.Set(netsim.Impairment{Delay: time.Millisecond, Loss: 0.1})
		w.play(3 * time.Second)
		before := s.Members()[1].Link
		w.play(duration)
		after := s.Members()[1].Link
		packets, repairs := float64(after.PacketsReceived-before.PacketsReceived)/states, float64(after.Repairs-before.Repairs)/states
		if packets > 1.5 || repairs < 0.08 {
			t.Errorf("for each state, %.2f packets came from the console and %.2f repairs went to it", packets, repairs)
		}
	})
}
