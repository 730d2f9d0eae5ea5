package mesh

import (
	"bytes"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// lan runs meshes in virtual time. Every datagram takes one step to arrive.
type lan struct {
	t      *testing.T
	now    time.Duration
	nodes  []*node
	flying []datagram
	sent   []datagram // all so far, also those that nobody got
	cuts   map[[2]*node]bool
}

const step = time.Millisecond

type datagram struct {
	at       time.Duration
	from, to netip.AddrPort
	bytes    []byte
}

// node is a mesh with an owner that keeps every report.
type node struct {
	*Mesh
	lan      *lan
	addr     netip.AddrPort
	reports  []Report
	onReport func(Report)
}

func newLAN(t *testing.T) *lan { return &lan{t: t, cuts: map[[2]*node]bool{}} }

func address(host int) netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{10, 0, byte(host >> 8), byte(host)}), protocol.FirstPort)
}

// start adds a member whose id and address count from 1. Its owner trusts every peer.
func (l *lan) start(changes ...func(*Config)) *node {
	number := len(l.nodes) + 1
	cfg := Config{
		ID: protocol.MemberID(number), Room: "den", MaxMessage: protocol.MaxMessageBytes,
		Random: rand.New(rand.NewPCG(uint64(number), 0)).Uint64,
	}
	for _, change := range changes {
		change(&cfg)
	}
	n := &node{lan: l, addr: address(number)}
	n.onReport = func(r Report) {
		switch r.Kind {
		case Up:
			r.Peer.Trust()
		case Probed:
			n.Answer(r.Probe, cfg.ID, protocol.DefaultMembers, nil)
		default:
		}
	}
	n.Mesh = New(cfg, n, l.now)
	n.SetStage(Playing)
	l.nodes = append(l.nodes, n)
	return n
}

// linked starts members that all have links to each other.
func (l *lan) linked(count int) (nodes []*node) {
	for range count {
		n := l.start()
		for _, other := range nodes {
			n.Dial(other.cfg.ID, other.addr)
		}
		nodes = append(nodes, n)
	}
	l.run(20 * step)
	return nodes
}

func (l *lan) cut(a, b *node) { l.cuts[[2]*node{a, b}], l.cuts[[2]*node{b, a}] = true, true }

func (l *lan) at(addr netip.AddrPort) *node {
	if i := slices.IndexFunc(l.nodes, func(n *node) bool { return n.addr == addr }); i >= 0 {
		return l.nodes[i]
	}
	return nil
}

// sentTo lists what has gone to addr since the given time.
func (l *lan) sentTo(addr netip.AddrPort, since time.Duration) []datagram {
	return slices.DeleteFunc(slices.Clone(l.sent), func(d datagram) bool { return d.to != addr || d.at < since })
}

func (l *lan) run(d time.Duration) {
	for end := l.now + d; l.now < end; {
		for _, n := range l.nodes {
			n.settle()
		}
		arriving := l.flying
		l.now, l.flying = l.now+step, nil
		for _, n := range l.nodes {
			if n.Advance(l.now); l.now >= n.Deadline() {
				n.Tick(0)
				n.settle()
			}
		}
		for _, d := range arriving {
			if to := l.at(d.to); to != nil && !l.cuts[[2]*node{l.at(d.from), to}] {
				to.take(d.from, d.bytes)
			}
		}
	}
}

// Send implements Socket.
func (n *node) Send(to netip.AddrPort, b []byte) {
	if len(b) > wire.MaxDatagram {
		n.lan.t.Fatalf("%d sent %d bytes", n.cfg.ID, len(b))
	}
	d := datagram{at: n.lan.now, from: n.addr, to: to, bytes: bytes.Clone(b)}
	n.lan.flying, n.lan.sent = append(n.lan.flying, d), append(n.lan.sent, d)
}

func (n *node) take(from netip.AddrPort, b []byte) {
	n.Receive(from, b)
	n.settle()
}

func (n *node) settle() {
	for again := true; again; again = n.Busy() {
		for r, ok := n.Next(); ok; r, ok = n.Next() {
			r.Data = bytes.Clone(r.Data)
			n.reports = append(n.reports, r)
			n.onReport(r)
		}
		n.Flush()
	}
}

func (n *node) peer(other *node) *Peer {
	n.lan.t.Helper()
	p := n.peers.byID[other.cfg.ID]
	if p == nil {
		n.lan.t.Fatalf("%d has no link to %d", n.cfg.ID, other.cfg.ID)
	}
	return p
}

// got lists the reports of one kind.
func (n *node) got(kind ReportKind) []Report {
	return slices.DeleteFunc(slices.Clone(n.reports), func(r Report) bool { return r.Kind != kind })
}
