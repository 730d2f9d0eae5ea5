package main

import (
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

func TestAViewCatchesEachBrokenPromise(t *testing.T) {
	const self, other, gone, crashed = 1, 2, 3, 4
	type events = []lan.Event
	event := func(kind lan.EventKind, id protocol.MemberID) lan.Event {
		return lan.Event{Kind: kind, Member: id, Reason: lan.ReasonLeft}
	}
	stateOf := func(sequence, content protocol.Sequence) lan.Event {
		s, bytes := state(other, content)
		extra, _ := protocol.MakeExtra(bytes)
		return lan.Event{Kind: lan.State, Member: other, Sequence: sequence, State: s, Extra: extra}
	}
	messageOf := func(id protocol.MemberID, number messageNumber) lan.Event {
		return lan.Event{Kind: lan.Message, Member: id, Data: message(id, number)}
	}
	joined, mail, damaged := event(lan.Joined, other), messageOf(other, 1), messageOf(other, 1)
	mail.ToHost, damaged.Data = true, append(damaged.Data, 0)

	for want, story := range map[string]events{
		"arrived already":        {event(lan.Arrived, other)},
		"has not arrived":        {event(lan.Left, gone), messageOf(gone, 1)},
		"before the JOIN":        {stateOf(1, 1)},
		"state 2 came after 2":   {joined, stateOf(2, 2), stateOf(2, 2)},
		"state 1 is damaged":     {joined, stateOf(1, 2)},
		"message 1 is damaged":   {damaged},
		"message 5 came after 5": {messageOf(other, 5), messageOf(other, 5)},
		"message 7 came after 5": {messageOf(other, 5), messageOf(other, 7)},
		"that it is host":        {event(lan.HostChanged, self), mail, event(lan.HostChanged, other), mail},
		"was dropped":            {{Kind: lan.Left, Member: other, Reason: lan.ReasonTimeout}},
		"a crash was shown":      {event(lan.Left, crashed)},
		"after message 8 of 9":   {messageOf(gone, 8), event(lan.Left, gone)},
	} {
		r := &room{}
		r.departures.Store(protocol.MemberID(gone), departure{lastMessage: 9})
		r.departures.Store(protocol.MemberID(crashed), departure{crashed: true})
		v := newView(self, r)
		story = append(events{event(lan.Arrived, other), event(lan.Arrived, gone), event(lan.Arrived, crashed)}, story...)
		for i := range story {
			if err, last := v.see(&story[i]), i == len(story)-1; (err != nil) != last || last && !strings.Contains(err.Error(), want) {
				t.Errorf("%s: event %d gives %v", want, i, err)
			}
		}
	}
}

func TestTwoHostsAreNoAgreement(t *testing.T) {
	v := newView(1, &room{})
	v.host = 1
	alone := []protocol.MemberID{1}
	if v.differs(alone, 1, time.Time{}) != nil || v.differs(alone, 2, time.Time{}) == nil || v.differs(append(alone, 2), 1, time.Time{}) == nil {
		t.Error("a view must match in its host and its members, and only then")
	}
}

func TestGrowingMemoryIsCaught(t *testing.T) {
	var flat, growing heapSamples
	for i := range byteCount(20) {
		flat, growing = append(flat, min(i, 4)<<20), append(growing, 4<<20+i<<17)
	}
	if flat.check() != nil || growing.check() == nil {
		t.Errorf("flat memory gives %v, and growing memory %v", flat.check(), growing.check())
	}
}

func TestALeakedGoroutineAndSocketAreCaught(t *testing.T) {
	before := countResources()
	conn, err := listenOnLoopback()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	// Several, since those of an earlier test may still be ending.
	for range 20 {
		go func() { <-t.Context().Done() }()
	}
	err = before.checkReleased(0)
	if err == nil || strings.HasPrefix(err.Error(), "0 ") || runtime.GOOS == "linux" && !strings.Contains(err.Error(), " 1 sockets") {
		t.Errorf("got %v", err)
	}
}
