package nearby

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/isle-lan/isle-lan/discovery"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

// street is a survey of made-up members, in virtual time.
type street struct {
	*Survey
	t *testing.T

	mu        sync.Mutex
	adverts   map[protocol.MemberID]discovery.Member
	answers   map[netip.AddrPort]lan.Answer // any other address is silent
	questions int
	hails     int
}

func inStreet(t *testing.T, loopbackOnly bool, test func(*street)) {
	synctest.Test(t, func(t *testing.T) {
		s := &street{t: t, adverts: map[protocol.MemberID]discovery.Member{}, answers: map[netip.AddrPort]lan.Answer{}}
		s.Survey = startSurvey(s.hail, s.reply, loopbackOnly, s.members)
		defer s.Close()
		test(s)
	})
}

func (s *street) reply(ctx context.Context, addr netip.AddrPort) (lan.Answer, error) {
	s.mu.Lock()
	s.questions++
	answer, ok := s.answers[addr]
	s.mu.Unlock()
	if !ok {
		<-ctx.Done()
		return lan.Answer{}, lan.ErrUnreachable
	}
	return answer, nil
}

func (s *street) hail(ctx context.Context, addr netip.AddrPort) (protocol.MemberID, error) {
	s.mu.Lock()
	s.hails++
	answer, ok := s.answers[addr]
	s.mu.Unlock()
	if !ok {
		<-ctx.Done()
		return 0, lan.ErrUnreachable
	}
	return answer.Member, nil
}

func (s *street) members() []discovery.Member {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.adverts))
}

func houseOf(id protocol.MemberID) netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{10, 0, 0, byte(id)}), protocol.FirstPort)
}

func (s *street) advertise(room protocol.RoomName, id protocol.MemberID, addrs ...netip.AddrPort) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.adverts[id] = discovery.Member{ID: id, Room: room, MaxMembers: protocol.MaxMembers, Version: protocol.Version, Addrs: addrs, Heard: time.Now()}
}

// say has a member of the den answer with that side and those members.
func (s *street) say(id protocol.MemberID, side Side, listed ...protocol.MemberID) {
	s.advertise("den", id, houseOf(id))
	answer := lan.Answer{Member: id, Host: side.Host, Fingerprint: uint64(side.Fingerprint), Room: discovery.Room{Name: "den"}}
	for _, each := range listed {
		answer.Room.Members = append(answer.Room.Members, discovery.Member{ID: each})
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answers[houseOf(id)] = answer
}

// play has the members agree that the first is their host.
func (s *street) play(fingerprint Fingerprint, members ...protocol.MemberID) {
	for _, id := range members {
		s.say(id, Side{fingerprint, members[0]}, members...)
	}
}

func (s *street) silence(id protocol.MemberID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.answers, houseOf(id))
}

func (s *street) questionsIn(d time.Duration) int {
	count := func() int {
		synctest.Wait()
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.questions + s.hails
	}
	before := count()
	time.Sleep(d)
	return count() - before
}

func (s *street) rooms() []Room {
	synctest.Wait() // a round that is due at this instant has all its answers
	return group(s.members(), s.Sightings())
}

// want takes the den's parts, as their members' ids and their marks.
func (s *street) want(parts ...string) {
	s.t.Helper()
	var got []string
	for _, r := range slices.DeleteFunc(s.rooms(), func(r Room) bool { return r.Name != "den" }) {
		var text strings.Builder
		for _, m := range r.Members {
			fmt.Fprint(&text, m.ID, " ")
		}
		_, marks, _ := strings.Cut(r.seats(), " ")
		got = append(got, strings.TrimSpace(text.String()+marks))
	}
	if !slices.Equal(got, parts) {
		s.t.Fatalf("got %q, want %q", got, parts)
	}
}

func (s *street) wantThroughout(d time.Duration, parts ...string) {
	s.t.Helper()
	for range d / roundInterval {
		time.Sleep(roundInterval)
		s.want(parts...)
	}
}

func (s *street) wantWarning(words string) {
	s.t.Helper()
	if got := Warnings(s.rooms()); len(got) != 1 || !strings.Contains(got[0], words) {
		s.t.Errorf("got %q, want one with %q", got, words)
	}
}

func TestTwoHostsThatLastAreASplitUntilTheyMerge(t *testing.T) {
	inStreet(t, false, func(s *street) {
		s.play(0, 1, 3)
		s.play(0, 4, 2)
		s.wantThroughout(splitTime, "1 2 3 4")
		time.Sleep(ListenTime - splitTime)
		s.wantThroughout(time.Minute, "1 3 (split)", "2 4 (split)")
		s.wantWarning("2 hosts cannot reach each other")
		s.play(0, 1, 3, 4, 2)
		time.Sleep(time.Second)
		s.wantThroughout(time.Minute, "1 2 3 4")
	})
}

func TestARoomThatSplitsLaterIsNoticed(t *testing.T) {
	inStreet(t, false, func(s *street) {
		s.play(0, 1, 2, 3)
		time.Sleep(5 * time.Second)
		s.play(0, 1, 2)
		s.play(0, 3)
		time.Sleep(3 * time.Second)
		s.want("1 2 (split)", "3 (split)")
	})
}

func TestAHandOverIsNoSplit(t *testing.T) {
	inStreet(t, false, func(s *street) {
		s.play(0, 1, 2, 3, 4)
		time.Sleep(time.Second)
		s.silence(1)
		s.say(2, Side{Host: 2}, 2, 3, 4)
		s.say(4, Side{}, 2, 3, 4)
		s.wantThroughout(time.Minute, "1 2 3 4") // while 3 has not missed the old host
	})
}

func TestAHostThatCrashedIsNoRivalOfTheNext(t *testing.T) {
	inStreet(t, false, func(s *street) {
		s.play(0, 1)
		time.Sleep(time.Minute)
		s.silence(1)
		s.play(0, 2)
		s.wantThroughout(10*time.Second, "1 2")
	})
}

func TestHostsThatListEachOtherAreStillRivals(t *testing.T) {
	inStreet(t, false, func(s *street) {
		s.say(1, Side{Host: 1}, 1, 2)
		s.say(2, Side{Host: 2}, 1, 2)
		time.Sleep(ListenTime)
		s.want("1 (split)", "2 (split)")
	})
}

func TestASilentHostNeitherMakesNorHidesASplit(t *testing.T) {
	inStreet(t, false, func(s *street) {
		s.play(0, 3, 2)
		s.silence(3)
		s.wantThroughout(5*time.Second, "2 3")
		s.play(0, 1)
		time.Sleep(ListenTime)
		s.want("1 (split)", "2 3 (split)")
	})
}

func TestAMemberThatFallsSilentStaysInItsPart(t *testing.T) {
	inStreet(t, false, func(s *street) {
		s.play(0, 1)
		s.play(0, 2, 3, 4)
		time.Sleep(ListenTime)
		s.silence(4)
		s.wantThroughout(time.Minute, "1 (split)", "2 3 4 (split)")
	})
}

func TestAnswersThatContradictEachOtherLeaveNoEmptyPart(t *testing.T) {
	inStreet(t, false, func(s *street) {
		s.say(1, Side{Fingerprint: 0xabc}, 1)
		s.say(2, Side{Host: 2}, 2, 1)
		s.wantThroughout(5*time.Second, "1 2")
	})
}

func TestANewMemberIsAwaitedUntilItAnswersOrFailsTo(t *testing.T) {
	inStreet(t, false, func(s *street) {
		s.play(0, 1, 2)
		s.silence(2)
		time.Sleep(2 * roundInterval)
		if !s.awaits(s.members()) {
			s.t.Error("a member that is still being asked is not awaited")
		}
		time.Sleep(questionTime)
		if s.awaits(s.members()) {
			s.t.Error("a silent member is still awaited")
		}
	})
}

func TestAnotherFingerprintIsShownAloneAndBesideOurs(t *testing.T) {
	inStreet(t, false, func(s *street) {
		s.play(0xabc, 1, 2)
		s.silence(2)
		time.Sleep(2 * roundInterval)
		s.want("1 2 (other fingerprint)")
		s.wantWarning("needs another game or build: it has fingerprint 0000000000000abc")
		s.play(0, 3)
		time.Sleep(ListenTime)
		s.want("3 (split)", "1 2 (split, other fingerprint)")
		s.wantWarning("split between games or builds")
	})
}

func TestAnAnswerFromAnotherMemberSaysNothingOfTheAdvertisedOne(t *testing.T) {
	inStreet(t, false, func(s *street) {
		s.play(0xabc, 1)
		s.advertise("attic", 1, houseOf(1))
		s.advertise("den", 2, houseOf(1))
		s.wantThroughout(5*time.Second, "2")
	})
}

func TestAMemberIsAskedAtItsNextAddress(t *testing.T) {
	inStreet(t, false, func(s *street) {
		s.play(0xabc, 1)
		s.advertise("den", 1, houseOf(9), houseOf(1))
		time.Sleep(ListenTime)
		s.want("1 (other fingerprint)")
	})
}

func TestSettlingWaitsOnlyForRivalsThatAreNew(t *testing.T) {
	inStreet(t, false, func(s *street) {
		s.play(0, 1, 2)
		s.silence(2)
		time.Sleep(ListenTime)
		start := time.Now()
		if s.Settle(s.t.Context()); time.Since(start) > 0 {
			s.t.Errorf("a healthy room took %v", time.Since(start))
		}
		s.play(0, 3)
		time.Sleep(2 * roundInterval)
		s.Settle(s.t.Context())
		s.want("1 2 (split)", "3 (split)")
	})
}

func TestAFullRoomCostsAFewQuestionsASecond(t *testing.T) {
	inStreet(t, false, func(s *street) {
		var all []protocol.MemberID
		for id := range protocol.MemberID(protocol.MaxMembers) {
			all = append(all, id+1)
		}
		s.play(0, all...)
		time.Sleep(time.Minute)
		if got := s.questionsIn(time.Minute); got == 0 || got > 4*60 {
			s.t.Errorf("%d questions in a minute", got)
		}
	})
}

func TestMadeUpRoomsCostLittleAndHideNoSplit(t *testing.T) {
	inStreet(t, false, func(s *street) {
		flood := func(round int) {
			for id := range protocol.MemberID(400) {
				s.advertise(protocol.RoomName(fmt.Sprint("a room ", round, id)), 1000+id, houseOf(9))
			}
		}
		flood(0)
		s.play(0, 1)
		s.play(0, 2)
		const seconds = 10
		asked := 0
		for round := range seconds {
			asked += s.questionsIn(time.Second)
			flood(round + 1)
		}
		if most := (MaxAsked + 20*seconds) * hailsPerHearing; asked > most {
			s.t.Errorf("%d questions, want at most %d", asked, most)
		}
		s.want("1 (split)", "2 (split)")
		s.Close()
		if len(s.witnesses) > MaxAsked {
			s.t.Errorf("%d members are remembered", len(s.witnesses))
		}
	})
}

func TestASilentMemberIsAskedLessAndLess(t *testing.T) {
	inStreet(t, false, func(s *street) {
		askedIn := func(seconds int) (asked int) {
			for range seconds {
				s.advertise("den", 1, houseOf(1))
				asked += s.questionsIn(time.Second)
			}
			return asked
		}
		askedIn(60)
		if got := askedIn(5 * 60); got == 0 || got > 50 {
			s.t.Errorf("%d hails in 5 minutes", got)
		}
	})
}

func TestEachHearingOfASilentMemberAllowsAFewHailsToAllItsAddresses(t *testing.T) {
	inStreet(t, false, func(s *street) {
		for range 3 {
			s.advertise("den", 1, houseOf(1), houseOf(2), houseOf(3))
			if got := s.questionsIn(5 * time.Minute); got != hailsPerHearing || s.questions > 0 {
				s.t.Errorf("%d were sent, and %d of them were full questions", got, s.questions)
			}
		}
	})
}

func TestAMemberIsFoundAgainAtANewAddress(t *testing.T) {
	inStreet(t, false, func(s *street) {
		s.play(0, 1, 2)
		time.Sleep(ListenTime)
		s.play(0, 2)
		s.play(0, 1)
		s.mu.Lock()
		s.answers[houseOf(7)] = s.answers[houseOf(1)]
		s.mu.Unlock()
		s.silence(1)
		s.advertise("den", 1, houseOf(7))
		time.Sleep(time.Minute)
		s.want("1 (split)", "2 (split)")
	})
}

func TestOnlyPermittedAddressesAreAsked(t *testing.T) {
	for _, c := range []struct {
		addr                string
		loopbackOnly, asked bool
	}{
		{"127.0.0.1:19970", true, true},
		{"10.0.0.1:19970", true, false},
		{"10.0.0.1:19970", false, true},
		{"224.0.0.251:5353", false, false},
		{"255.255.255.255:9", false, false},
	} {
		inStreet(t, c.loopbackOnly, func(s *street) {
			s.advertise("den", 1, netip.MustParseAddrPort(c.addr))
			if got := s.questionsIn(time.Second); (got > 0) != c.asked {
				s.t.Errorf("%+v: %d questions", c, got)
			}
		})
	}
}

func TestWarningsAreFewAndPrintable(t *testing.T) {
	var rooms []Room
	for n := range 100 {
		rooms = append(rooms, Room{Name: protocol.RoomName(fmt.Sprint("d\x1b\u202een", n)), Fingerprint: 1})
	}
	if got := Warnings(rooms); len(got) != maxWarnings || !strings.HasPrefix(got[0], `room "den0" `) {
		t.Errorf("got %q", got)
	}
}
