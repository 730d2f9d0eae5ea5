package nearby

import (
	"context"
	"maps"
	"net/netip"
	"sync"
	"time"

	"github.com/isle-lan/isle-lan/discovery"
	"github.com/isle-lan/isle-lan/protocol"
)

const (
	// hailsPerHearing bounds what an advert draws, since it can name anyone's address.
	hailsPerHearing = 4
	hailGap         = 100 * time.Millisecond
	hailTime        = time.Second
)

// hailFunc is lan.Hail.
type hailFunc func(context.Context, netip.AddrPort) (protocol.MemberID, error)

// locator finds the address at which a member answers. Only that one may be probed freely.
type locator struct {
	hail    hailFunc
	alive   context.Context
	hailing sync.WaitGroup

	mu    sync.Mutex
	leads map[protocol.MemberID]*lead
}

// lead is the search for one member.
type lead struct {
	heard     time.Time
	hailsLeft int
	hailedAt  time.Time
	turn      int
	addr      netip.AddrPort
	found     chan struct{} // closed once addr is set
}

func (d *lead) hear(at time.Time) {
	if at.After(d.heard) {
		d.heard, d.hailsLeft = at, hailsPerHearing
	}
}

// follow notes who was heard again, and forgets those that are gone.
func (l *locator) follow(members []discovery.Member) {
	l.mu.Lock()
	defer l.mu.Unlock()
	present := map[protocol.MemberID]bool{}
	for _, m := range members {
		if d := l.leads[m.ID]; d != nil {
			present[m.ID] = true
			d.hear(m.Heard)
		}
	}
	maps.DeleteFunc(l.leads, func(id protocol.MemberID, _ *lead) bool { return !present[id] })
}

// locate hails the member's addresses in turn, as far as it has been heard, until ctx ends.
func (l *locator) locate(ctx context.Context, m *discovery.Member) (addr netip.AddrPort, found bool) {
	for ctx.Err() == nil {
		addr, answered := l.advance(m)
		if addr.IsValid() {
			return addr, true
		}
		select {
		case <-answered:
		case <-time.After(hailGap):
		case <-ctx.Done():
		}
	}
	return netip.AddrPort{}, false
}

// advance sends the hail that is due, unless the address is known.
func (l *locator) advance(m *discovery.Member) (known netip.AddrPort, answered <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	d := l.leads[m.ID]
	if d == nil {
		d = &lead{heard: m.Heard, hailsLeft: hailsPerHearing, found: make(chan struct{})}
		l.leads[m.ID] = d
	}
	if !d.addr.IsValid() && d.hailsLeft > 0 && time.Since(d.hailedAt) >= hailGap {
		id, addr := m.ID, m.Addrs[d.turn%len(m.Addrs)]
		d.hailsLeft, d.hailedAt, d.turn = d.hailsLeft-1, time.Now(), d.turn+1
		l.hailing.Go(func() { l.try(d, id, addr) })
	}
	return d.addr, d.found
}

// try outlasts its locate, so that a slow answer counts for the next.
func (l *locator) try(d *lead, id protocol.MemberID, addr netip.AddrPort) {
	ctx, cancel := context.WithTimeout(l.alive, hailTime)
	defer cancel()
	answerer, _ := l.hail(ctx, addr) // 0 is nobody, whatever the cause
	l.mu.Lock()
	defer l.mu.Unlock()
	if answerer == id && !d.addr.IsValid() {
		d.addr = addr
		close(d.found)
	}
}

// lose starts the search again, for a member that no longer answers where it did.
func (l *locator) lose(id protocol.MemberID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if d := l.leads[id]; d != nil && d.addr.IsValid() {
		d.addr, d.found = netip.AddrPort{}, make(chan struct{})
	}
}
