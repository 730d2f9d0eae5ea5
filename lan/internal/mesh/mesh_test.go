package mesh

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/link"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

func TestTwoThatDialEachOtherGetOneLink(t *testing.T) {
	l := newLAN(t)
	a, b := l.start(), l.start()
	a.Dial(b.cfg.ID, b.addr)
	b.Dial(a.cfg.ID, a.addr)
	l.run(time.Second)
	for _, n := range l.nodes {
		if len(n.reports) != 1 || n.reports[0].Kind != Up || len(n.dials.all) > 0 {
			t.Errorf("%d has reports %+v and %d dials", n.cfg.ID, n.reports, len(n.dials.all))
		}
	}
}

func TestStatesAndEntriesAreCarriedAsBytes(t *testing.T) {
	l := newLAN(t)
	nodes := l.linked(2)
	a, b := nodes[0], nodes[1]
	noState, long := bytes.Repeat([]byte{0xFF}, wire.MaxStateBody), bytes.Repeat([]byte("abc"), 5000)
	a.OfferState(a.peer(b), wire.State{Stamp: wire.Stamp{Sequence: 7}, Body: noState})
	a.Queue(a.peer(b), link.Entry{Type: wire.FrameMessage, Bytes: long})
	a.Queue(a.peer(b), link.Entry{Type: wire.FrameControl, Bytes: []byte{0xFF}})
	l.run(10 * step)
	want := []Report{{Kind: Up}, {Kind: State, Data: noState}, {Kind: Message, Data: long}, {Kind: Control, Data: []byte{0xFF}}}
	if len(b.reports) != len(want) {
		t.Fatalf("%d reports", len(b.reports))
	}
	for i, got := range b.reports {
		if got.Kind != want[i].Kind || !bytes.Equal(got.Data, want[i].Data) || got.Peer != b.peer(a) {
			t.Errorf("report %d has kind %d and %d bytes", i, got.Kind, len(got.Data))
		}
	}
}

func TestOnlyATrustedPeerMaySendALargeEntry(t *testing.T) {
	for _, trust := range []bool{true, false} {
		l := newLAN(t)
		a, b := l.start(), l.start()
		b.onReport = func(r Report) {
			if trust && r.Kind == Control {
				r.Peer.Trust()
			}
		}
		a.Dial(b.cfg.ID, b.addr)
		l.run(10 * step)
		a.Queue(a.peer(b), link.Entry{Type: wire.FrameControl, Bytes: []byte{1}})
		a.Queue(a.peer(b), link.Entry{Type: wire.FrameMessage, Bytes: make([]byte, wire.MaxControl+1)})
		l.run(step)
		if delivered, broke := len(b.got(Message)) == 1, len(b.got(Down)) == 1; delivered != trust || broke == trust {
			t.Errorf("trusted %t: delivered %t, link broke %t", trust, delivered, broke)
		}
	}
}

func TestOnlyTheOtherEndIsToldOfALinkThatTheOwnerEnds(t *testing.T) {
	l := newLAN(t)
	nodes := l.linked(2)
	a, b := nodes[0], nodes[1]
	a.End(a.peer(b), wire.Timeout)
	l.run(step)
	if down := b.got(Down); len(a.got(Down)) > 0 || len(down) != 1 || down[0].Reason != wire.Timeout || !down[0].Disowned {
		t.Errorf("the ends got %+v and %+v", a.got(Down), down)
	}
}

func TestASilentLinkGoesDownAndComesBackByItself(t *testing.T) {
	l := newLAN(t)
	nodes := l.linked(2)
	a, b := nodes[0], nodes[1]
	l.cut(a, b)
	l.run(protocol.Timeout + step)
	if down := a.got(Down); len(down) != 1 || down[0].Reason != wire.Timeout || down[0].Disowned {
		t.Fatalf("after the time-out: %+v", down)
	}
	l.run(time.Minute)
	clear(l.cuts)
	l.run(lostDialRetry + 10*step)
	if len(a.got(Up)) != 2 || len(b.got(Up)) != 2 {
		t.Errorf("%d and %d links opened", len(a.got(Up)), len(b.got(Up)))
	}
}

func TestAMemberThatLeftIsNotDialled(t *testing.T) {
	l := newLAN(t)
	nodes := l.linked(2)
	a, b := nodes[0], nodes[1]
	b.SetStage(Leaving)
	a.End(a.peer(b), wire.Left)
	l.run(10 * step)
	since := l.now
	a.Dial(b.cfg.ID, b.addr)
	l.run(time.Second)
	if sent := l.sentTo(b.addr, since); len(sent) > 0 || !a.HasLeft(b.cfg.ID) {
		t.Errorf("%d datagrams went to it", len(sent))
	}
}

func TestACutLinkTakesADetourAndReturns(t *testing.T) {
	l := newLAN(t)
	nodes := l.linked(3)
	a, relay, b := nodes[0], nodes[1], nodes[2]
	l.cut(a, b)
	a.Queue(a.peer(b), link.Entry{Type: wire.FrameMessage, Bytes: make([]byte, 5000)})
	l.run(2 * time.Second)
	if len(b.got(Message)) != 1 || a.peer(b).Via() != relay.cfg.ID || !a.Relays(a.peer(relay)) || len(relay.got(Message)) > 0 {
		t.Fatalf("%d messages came, by way of %d", len(b.got(Message)), a.peer(b).Via())
	}
	clear(l.cuts)
	l.run(returnInterval + 10*step)
	if a.peer(b).Via() != 0 || len(a.got(Down)) > 0 {
		t.Errorf("after healing the link goes through %d", a.peer(b).Via())
	}
}

func TestADialGoesThroughAThirdMember(t *testing.T) {
	l := newLAN(t)
	nodes := l.linked(2)
	a, relay, late := nodes[0], nodes[1], l.start()
	l.cut(a, late)
	late.Dial(relay.cfg.ID, relay.addr)
	late.Dial(a.cfg.ID, a.addr)
	l.run(time.Second)
	if via := late.peer(a).Via(); via != relay.cfg.ID {
		t.Errorf("the link goes through %d", via)
	}
}

func TestANewAddressIsReportedOnceProven(t *testing.T) {
	l := newLAN(t)
	nodes := l.linked(2)
	a, b := nodes[0], nodes[1]
	b.addr = address(99)
	b.Ping(b.peer(a))
	l.run(step)
	if a.peer(b).Addr() == b.addr {
		t.Error("the address was adopted unproven")
	}
	l.run(2 * step)
	if len(a.got(Moved)) != 1 || a.peer(b).Addr() != b.addr {
		t.Errorf("%d moves, to %v", len(a.got(Moved)), a.peer(b).Addr())
	}
}

func TestASeedLeadsToALink(t *testing.T) {
	l := newLAN(t)
	a := l.start()
	a.AddSeed(address(2), false)
	l.run(answerTime + time.Second)
	if trouble := a.got(Trouble); len(trouble) != 1 || !errors.Is(trouble[0].Err, ErrUnreachable) {
		t.Errorf("while nobody is there: %+v", trouble)
	}
	b := l.start()
	l.run(3 * time.Second)
	if a.peer(b).Addr() != b.addr {
		t.Errorf("the link goes to %v", a.peer(b).Addr())
	}
}

func TestAnotherFingerprintIsRefusedOnce(t *testing.T) {
	l := newLAN(t)
	a, b := l.start(), l.start(func(c *Config) { c.Game.Fingerprint = 7 })
	b.Dial(a.cfg.ID, a.addr)
	l.run(time.Second)
	if len(b.reports) != 1 || !errors.Is(b.reports[0].Err, ErrFingerprint) || len(a.dials.all) > 0 {
		t.Errorf("reports %+v; the refuser keeps %d dials", b.reports, len(a.dials.all))
	}
}
