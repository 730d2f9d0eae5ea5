package nearby

import (
	"cmp"
	"context"
	"maps"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/isle-lan/isle-lan/discovery"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

const (
	roundInterval = 100 * time.Millisecond
	// A survey may ask everyone at once, but then only so many in a round,
	// however many rooms are made up.
	questionsSaved   = MaxAsked
	questionsInRound = 2
	// settleTime lets rivals that were found at the last moment last for splitTime.
	settleTime = splitTime + 2*disputedPause
)

// Survey asks members for what adverts do not say: their fingerprint and their host.
type Survey struct {
	probe        probeFunc
	locator      *locator
	loopbackOnly bool
	stop         context.CancelFunc
	asking       sync.WaitGroup

	mu        sync.Mutex
	witnesses map[seat]*witness
	allowance int // questions
}

// StartSurvey follows the members that the function returns, until Close. It
// calls that from another goroutine.
func StartSurvey(loopbackOnly bool, members func() []discovery.Member) *Survey {
	return startSurvey(lan.Hail, lan.Probe, loopbackOnly, members)
}

func startSurvey(hail hailFunc, probe probeFunc, loopbackOnly bool, members func() []discovery.Member) *Survey {
	ctx, stop := context.WithCancel(context.Background())
	s := &Survey{probe: probe, loopbackOnly: loopbackOnly, stop: stop, allowance: questionsSaved}
	s.locator = &locator{hail: hail, alive: ctx, leads: map[protocol.MemberID]*lead{}}
	s.asking.Go(func() {
		for pause(ctx, roundInterval) {
			s.round(ctx, members())
		}
	})
	return s
}

// Close ends the survey.
func (s *Survey) Close() {
	s.stop()
	s.asking.Wait()
	s.locator.hailing.Wait()
}

// Locate waits for the address, of the member's one or more, at which it answers.
// The member must be among those that the survey is given.
func (s *Survey) Locate(ctx context.Context, m *discovery.Member) (addr netip.AddrPort, found bool) {
	return s.locator.locate(ctx, m)
}

// Settle waits briefly while a room has two hosts that may be about to merge.
// Otherwise it returns at once.
func (s *Survey) Settle(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, settleTime)
	defer cancel()
	for s.Sightings().undecided() {
		if !pause(ctx, roundInterval) {
			return
		}
	}
}

// Sightings returns what is known now.
func (s *Survey) Sightings() Sightings {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sightings()
}

func (s *Survey) sightings() Sightings {
	all := Sightings{}
	for _, at := range slices.SortedFunc(maps.Keys(s.witnesses), func(a, b seat) int { return cmp.Compare(a.id, b.id) }) {
		if said := s.witnesses[at].said; said != nil {
			all[at.room] = append(all[at.room], *said)
		}
	}
	return all
}

// awaits reports whether one of the members has yet to answer, or fail to.
func (s *Survey) awaits(members []discovery.Member) bool {
	chosen := s.choose(members)
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(chosen, func(m discovery.Member) bool {
		w := s.witnesses[seat{m.Room, m.ID}]
		return w == nil || w.askedAt.IsZero()
	})
}

// choose returns the members to follow, each with the addresses to try.
func (s *Survey) choose(members []discovery.Member) []discovery.Member {
	var askable []discovery.Member
	for _, m := range slices.Concat(byName(members)...) {
		if m.Addrs = Askable(m.Addrs, s.loopbackOnly); m.Version == protocol.Version && len(m.Addrs) > 0 {
			askable = append(askable, m)
		}
	}
	return FairShare(askable, func(m discovery.Member) netip.Addr { return m.Addrs[0].Addr() })
}

// round forgets the members that are gone, and asks those that are due.
func (s *Survey) round(ctx context.Context, members []discovery.Member) {
	s.locator.follow(members)
	chosen := s.choose(members)
	s.mu.Lock()
	defer s.mu.Unlock()
	kept, namesakes := map[seat]*witness{}, map[protocol.RoomName]int{}
	for _, m := range chosen {
		at := seat{m.Room, m.ID}
		kept[at] = cmp.Or(s.witnesses[at], &witness{seat: at})
		namesakes[m.Room]++
	}
	s.witnesses, s.allowance = kept, min(s.allowance+questionsInRound, questionsSaved)

	views := map[protocol.RoomName]roomView{}
	for name, seen := range s.sightings() {
		views[name] = roomView{seen: seen, disputed: len(disputes(seen)) > 0, lone: namesakes[name] == 1}
	}
	for _, m := range chosen {
		if w := kept[seat{m.Room, m.ID}]; s.allowance > 0 && w.due(views[m.Room]) {
			s.allowance--
			w.busy = true
			s.asking.Go(func() { s.ask(ctx, w, &m) })
		}
	}
}

func (s *Survey) ask(ctx context.Context, w *witness, m *discovery.Member) {
	answer, err := s.question(ctx, m)
	s.mu.Lock()
	defer s.mu.Unlock()
	w.busy, w.askedAt = false, time.Now()
	// Another member may have the port by now.
	if err == nil && w.seat == (seat{answer.Room.Name, answer.Member}) {
		w.hear(&answer)
	} else if w.miss(); w.misses >= silentAfter {
		s.locator.lose(w.id)
	}
}

func (s *Survey) question(ctx context.Context, m *discovery.Member) (lan.Answer, error) {
	locating, cancel := context.WithTimeout(ctx, questionTime)
	defer cancel()
	addr, found := s.Locate(locating, m)
	if !found {
		return lan.Answer{}, lan.ErrUnreachable
	}
	probing, cancel := context.WithTimeout(ctx, questionTime)
	defer cancel()
	return s.probe(probing, addr)
}
