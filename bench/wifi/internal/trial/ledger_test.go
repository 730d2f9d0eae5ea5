package trial

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/stats"
	"github.com/isle-lan/isle-lan/protocol"
)

const ms = time.Millisecond

func newLedger(players int) (*ledger, *time.Duration) {
	now := new(time.Duration)
	l := &ledger{now: func() time.Duration { return *now }}
	for range players {
		l.addPlayer()
	}
	return l, now
}

func TestAgeCountsFromTheSendOrWithNoStateFromJoining(t *testing.T) {
	l, now := newLedger(1)
	*now = 5 * ms
	sender, receiver := l.players[0], l.addPlayer()
	*now = 10 * ms
	arrives := sender.nextState()
	*now = 30 * ms
	sender.nextState()
	receiver.State(arrives)
	*now = 50 * ms
	var ages stats.Histogram
	l.sampleAges(&ages)
	if want := (stats.Histogram{40_000: 1, 45_000: 1}); !maps.Equal(ages, want) || l.acquainted() != 1 {
		t.Errorf("ages %v with %d acquainted, want %v with 1", ages, l.acquainted(), want)
	}
}

func TestAMessageThatNeverCameCountsWithItsAge(t *testing.T) {
	l, now := newLedger(3)
	l.players[0].nextMessage() // before the window
	*now = 10 * ms
	message := l.players[0].nextMessage()
	*now = 13 * ms
	l.players[1].Message(message)
	*now = 510 * ms
	latencies, undelivered := l.latencies(1, 2)
	if want := (stats.Histogram{3000: 1, 500_000: 1}); !maps.Equal(latencies, want) || undelivered != 1 {
		t.Errorf("latencies %v with %d undelivered, want %v with 1", latencies, undelivered, want)
	}
}

func TestWhatIsCorruptRepeatedOrLateIsAFault(t *testing.T) {
	for name, c := range map[string]struct {
		send    func(*player) []byte
		receive func(*player, []byte)
	}{
		"state":   {(*player).nextState, (*player).State},
		"message": {(*player).nextMessage, (*player).Message},
	} {
		l, _ := newLedger(2)
		sender, receiver := l.players[0], l.players[1]
		first, second, third := c.send(sender), c.send(sender), c.send(sender)
		if c.receive(receiver, second); l.faults != 0 {
			t.Fatalf("a sound %s is a fault", name)
		}
		corrupt := slices.Clone(third)
		corrupt[len(corrupt)-1] ^= 1
		for i, bad := range [][]byte{first, second, corrupt, third[:10]} {
			if c.receive(receiver, bad); l.faults != i+1 {
				t.Fatalf("bad %s %d was not noticed", name, i)
			}
		}
	}
}

func TestAStateIsTheGamesSizeAndNamesItsSenderAndNumber(t *testing.T) {
	const gameStateBody = 60
	for sender := range protocol.MaxMembers {
		for _, number := range []int{0, 1, 54321} {
			body := stateBody(sender, number)
			if s, n, ok := parseState(body); !ok || s != sender || n != number || len(body) != gameStateBody {
				t.Fatalf("state %d of %d, in %d bytes, reads as %d of %d", number, sender, len(body), n, s)
			}
		}
	}
}
