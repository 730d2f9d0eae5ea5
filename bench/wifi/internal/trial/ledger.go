package trial

import (
	"bytes"
	"time"

	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/stats"
)

// ledger knows what each member has sent, and what each has received.
type ledger struct {
	now      func() time.Duration
	players  []*player // those that have begun to join
	messages []sentMessage
	drops    int
	// faults are payloads that were corrupt, repeated or out of order.
	faults int
}

type sentState struct {
	at   time.Duration
	body []byte
}

type sentMessage struct {
	at        time.Duration
	sender    int
	latencies []time.Duration // one for each member that has it
}

// player is one member's game.
type player struct {
	ledger   *ledger
	index    int
	joinedAt time.Duration
	states   []sentState
	// The numbers of the last state and message from each sender.
	newestState, newestMessage map[int]int
}

func (l *ledger) addPlayer() *player {
	p := &player{ledger: l, index: len(l.players), joinedAt: l.now(), newestState: map[int]int{}, newestMessage: map[int]int{}}
	l.players = append(l.players, p)
	return p
}

func (p *player) nextState() []byte {
	body := stateBody(p.index, len(p.states))
	p.states = append(p.states, sentState{p.ledger.now(), body})
	return body
}

func (p *player) nextMessage() []byte {
	l := p.ledger
	l.messages = append(l.messages, sentMessage{at: l.now(), sender: p.index})
	return messageBytes(len(l.messages) - 1)
}

// State implements member.Game.
func (p *player) State(body []byte) {
	sender, number, ok := parseState(body)
	if !ok || !p.ledger.wasSent(sender, number, body) || !p.advance(p.newestState, sender, number) {
		p.ledger.faults++
	}
}

// Message implements member.Game.
func (p *player) Message(message []byte) {
	l := p.ledger
	number, ok := parseMessage(message)
	if !ok || number >= len(l.messages) || !p.advance(p.newestMessage, l.messages[number].sender, number) {
		l.faults++
		return
	}
	sent := &l.messages[number]
	sent.latencies = append(sent.latencies, l.now()-sent.at)
}

// Dropped implements member.Game.
func (p *player) Dropped() { p.ledger.drops++ }

// advance notes a payload, if it is another member's and later than that one's last.
func (p *player) advance(newest map[int]int, sender, number int) bool {
	if last, heard := newest[sender]; sender == p.index || heard && number <= last {
		return false
	}
	newest[sender] = number
	return true
}

func (l *ledger) wasSent(sender, number int, body []byte) bool {
	if sender < 0 || sender >= len(l.players) {
		return false
	}
	states := l.players[sender].states
	return number >= 0 && number < len(states) && bytes.Equal(body, states[number].body)
}

// sampleAges adds one sample for each receiver and sender. With no state yet, the age is from when the later of them began to join.
func (l *ledger) sampleAges(ages *stats.Histogram) {
	for _, receiver := range l.players {
		for _, sender := range l.players {
			if number, heard := receiver.newestState[sender.index]; heard {
				ages.Add(l.now() - sender.states[number].at)
			} else if sender != receiver {
				ages.Add(l.now() - max(sender.joinedAt, receiver.joinedAt))
			}
		}
	}
}

// acquainted counts the members that have had a state from every other one.
func (l *ledger) acquainted() (count int) {
	for _, p := range l.players {
		if len(p.newestState) == len(l.players)-1 {
			count++
		}
	}
	return count
}

// latencies has a sample for each receiver of the messages numbered from first to before end.
// One that has not come counts with its age now.
func (l *ledger) latencies(first, end int) (all stats.Histogram, undelivered int) {
	for _, m := range l.messages[first:end] {
		for _, latency := range m.latencies {
			all.Add(latency)
		}
		for range len(l.players) - 1 - len(m.latencies) {
			all.Add(l.now() - m.at)
			undelivered++
		}
	}
	return all, undelivered
}

// slowestMessage is the longest latency of those that came within the last d.
func (l *ledger) slowestMessage(d time.Duration) (slowest time.Duration) {
	for _, m := range l.messages {
		if n := len(m.latencies); n > 0 && m.at+m.latencies[n-1] > l.now()-d {
			slowest = max(slowest, m.latencies[n-1])
		}
	}
	return slowest
}
