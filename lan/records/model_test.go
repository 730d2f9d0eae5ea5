package records

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

type memberID = protocol.MemberID

// pair is two members and a link that keeps lan's promises and no more. As with a
// session, Send uses the link as it is now, however many events are unread.
type pair struct {
	*testing.T
	*rand.Rand
	ends [2]*end

	mu     sync.Mutex // the stores' timers send too
	linked bool
}

type end struct {
	*pair
	id             memberID
	other          *end
	store          *Store
	model, watched table // what it has set, and what Handle has told it

	busy            bool
	inFlight, inbox []lan.Event // towards this end
}

func (e *end) Err() error { return nil }

func (e *end) Send(_ lan.Recipient, channel lan.Channel, data []byte) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case !e.linked:
		return lan.ErrNoMember
	case e.busy:
		return lan.ErrBusy
	}
	e.other.inFlight = append(e.other.inFlight, lan.Event{Kind: lan.Message, Member: e.id, Channel: channel, Data: data})
	return nil
}

func (p *pair) setLinked(linked bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.linked == linked {
		return
	}
	p.linked = linked
	kind := map[bool]lan.EventKind{true: lan.Arrived, false: lan.Left}[linked]
	for _, e := range p.ends {
		e.inFlight, e.inbox = nil, append(e.inbox, lan.Event{Kind: kind, Member: e.other.id})
	}
}

func (e *end) setBusy(busy bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.busy = busy
}

func (e *end) read(limit int) {
	e.mu.Lock()
	landed := min(limit, len(e.inFlight))
	e.inbox, e.inFlight = append(e.inbox, e.inFlight[:landed]...), e.inFlight[landed:]
	e.mu.Unlock()
	for ; limit > 0 && len(e.inbox) > 0; limit-- {
		for _, c := range e.store.Handle(e.inbox[0]) {
			if _, held := e.watched[c.Key]; c.Deleted && !held || !c.Deleted && e.watched.has(c.Key, string(c.Value)) {
				e.Fatalf("a change that changes nothing: %+v", c)
			}
			e.watched.follow(c)
		}
		e.inbox = e.inbox[1:]
		if err := e.store.Refused(e.other.id); err != nil {
			e.Fatal(err)
		}
	}
}

var sampleValues = []string{"", "a", "b", strings.Repeat("c", 300), strings.Repeat("d", MaxValueBytes)}

// write changes a run of keys, of which there are more than fit.
func (e *end) write(deleting bool) {
	first := e.IntN(2 * MaxKeys)
	for i := range 1 << e.IntN(10) {
		n := (first + i) % (2 * MaxKeys)
		key := fmt.Sprintf("%0*d", 1+n%MaxKeyBytes, n)
		if deleting {
			e.store.Delete(key)
			delete(e.model, key)
			continue
		}
		value, want := sampleValues[e.IntN(len(sampleValues))], ErrTooManyKeys
		if _, exists := e.model[key]; exists || len(e.model) < MaxKeys {
			e.model[key], want = value, nil
		}
		if err := e.store.Set(key, []byte(value)); !errors.Is(err, want) {
			e.Fatalf("Set gave %v, want %v", err, want)
		}
	}
}

func (p *pair) step() {
	switch e, dice := p.ends[p.IntN(2)], p.IntN(20); {
	case dice < 6:
		e.write(dice < 2)
	case dice < 13:
		e.read(p.IntN(6))
	case dice < 15:
		e.setBusy(p.IntN(3) == 0)
	case dice < 16:
		p.setLinked(false)
		p.setLinked(p.IntN(4) > 0)
	default:
		time.Sleep(time.Duration(p.IntN(40)) * time.Millisecond)
		synctest.Wait()
	}
}

func (p *pair) settle() {
	p.setLinked(true)
	for range 50 {
		for _, e := range p.ends {
			e.setBusy(false)
			e.read(1000)
		}
		time.Sleep(roundInterval)
		synctest.Wait()
	}
}

func TestCopiesEndEqualToAPlainMap(t *testing.T) {
	for seed := range uint64(60) {
		synctest.Test(t, func(t *testing.T) {
			p := &pair{T: t, Rand: rand.New(rand.NewPCG(seed, 0))}
			for i := range p.ends {
				e := &end{pair: p, id: memberID(i + 1), model: table{}, watched: table{}}
				p.ends[i], e.store = e, newStore(e, e.id)
			}
			p.ends[0].other, p.ends[1].other = p.ends[1], p.ends[0]
			p.setLinked(true)
			for range 120 {
				p.step()
			}
			p.settle()
			for _, e := range p.ends {
				for name, got := range map[string]table{"own": e.store.copyOf(e.id), "read": e.other.store.copyOf(e.id), "watched": e.other.watched} {
					if !maps.Equal(got, e.model) {
						t.Fatalf("seed %d: the %s records of member %d (%d keys) differ from the map (%d keys)", seed, name, e.id, len(got), len(e.model))
					}
				}
				if e.store.resting {
					t.Fatalf("seed %d: the timer still runs with nothing to send", seed)
				}
			}
		})
	}
}
