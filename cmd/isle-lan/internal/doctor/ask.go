package doctor

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

const (
	// probeGap stays well under the rate at which a member answers strangers.
	probeGap     = 20 * time.Millisecond
	enoughProbes = 40
	// A member's further addresses are tried one headStart after another.
	headStart = 200 * time.Millisecond
	maxAddrs  = 4
)

// askPeer asks all of a peer's addresses until ctx ends.
func askPeer(ctx context.Context, text string) peer {
	p := peer{text: text}
	place, _ := lan.ParsePeer(text) // the flag has checked it
	if p.addrs, _ = place.Resolve(ctx); len(p.addrs) == 0 {
		return p
	}
	listen := p.knock(p.addrs[0])
	answers, errs := make([]lan.Answer, len(p.addrs)), make([]error, len(p.addrs))
	var asking sync.WaitGroup
	for i, addr := range p.addrs {
		asking.Go(func() { answers[i], errs[i] = lan.Probe(ctx, addr) })
	}
	asking.Wait()
	listen()
	for i, answer := range answers {
		switch {
		case errs[i] == nil:
			p.answering, p.named = append(p.answering, answer.Member), append(p.named, answer.Room.Members...)
		case errors.Is(errs[i], lan.ErrVersion):
			p.versionErr = cmp.Or(p.versionErr, errs[i])
		}
	}
	return p
}

// askMember measures the first address at which this very member answers.
func askMember(ctx context.Context, id protocol.MemberID, addrs []netip.AddrPort) contact {
	var c contact
	listen := c.knock(addrs[0])
	addr, answer, found := firstToAnswer(ctx, id, addrs[:min(len(addrs), maxAddrs)])
	listen()
	if !found {
		return c
	}
	c.addr, c.named = addr, answer.Room.Members
	var pings []time.Duration
	for err := error(nil); err == nil; answer, err = lan.Probe(ctx, addr) {
		c.sent, c.answered, pings = c.sent+answer.Lost+1, c.answered+1, append(pings, answer.RoundTrip)
		if c.sent >= enoughProbes || !pause(ctx, probeGap) {
			break
		}
	}
	slices.Sort(pings)
	c.ping = pings[len(pings)/2]
	return c
}

func firstToAnswer(ctx context.Context, id protocol.MemberID, addrs []netip.AddrPort) (at netip.AddrPort, first lan.Answer, found bool) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var asking sync.WaitGroup
	var once sync.Once
	for i, addr := range addrs {
		asking.Go(func() {
			if !pause(ctx, time.Duration(i)*headStart) {
				return
			}
			if answer, err := lan.Probe(ctx, addr); err == nil && answer.Member == id {
				once.Do(func() { at, first, found = addr, answer, true })
				stop()
			}
		})
	}
	asking.Wait()
	return at, first, found
}

// knock sends a byte from a connected socket, the only kind that hears of ICMP
// errors. It must go before the probes, which use up the few that a machine
// sends. The result collects the error, if one has come by then.
func (c *contact) knock(addr netip.AddrPort) (listen func()) {
	c.addr = addr
	conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(addr))
	if err != nil {
		c.sendErr = err
		return func() {}
	}
	_, c.sendErr = conn.Write([]byte{0})
	var reading sync.WaitGroup
	reading.Go(func() {
		_, err := conn.Read(make([]byte, 1))
		c.rejected = err != nil && !errors.Is(err, net.ErrClosed)
	})
	return func() {
		_ = conn.Close() // it ends the read
		reading.Wait()
	}
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
