package lan

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"time"

	"github.com/isle-lan/isle-lan/discovery"
	"github.com/isle-lan/isle-lan/lan/internal/mesh"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

const (
	probeInterval = 50 * time.Millisecond
	maxProbes     = 60
	// firstProbeSize holds a small room's answer, and costs little where an
	// address from the network turns out to be nobody's.
	firstProbeSize = 256
)

// Answer is what a member says about its room when probed.
type Answer struct {
	// Member is who answered.
	Member protocol.MemberID
	// Room is the room as that member sees it. Its MaxMembers is 0 while the
	// member is not admitted. The other members' addresses are its own view.
	Room discovery.Room
	// Host is whom that member takes for the host, or 0 while it has none.
	Host protocol.MemberID
	// Fingerprint is the hash of that member's [Config.Fingerprint]: 0 for the
	// empty one, and otherwise its 64-bit FNV-1a.
	Fingerprint uint64
	// RoundTrip is that of the first probe that was answered, and Lost the number
	// of probes sent before that one.
	RoundTrip time.Duration
	Lost      int
}

// Probe asks the member at addr about its room, without joining it and without
// mDNS. It asks every 50 ms, for 3 s or until the context ends, and then returns
// ErrUnreachable. A member of another version gives ErrVersion.
func Probe(ctx context.Context, addr netip.AddrPort) (Answer, error) {
	addr = unmap(addr)
	local := &net.UDPAddr{}
	if addr.Addr().IsLoopback() {
		local = net.UDPAddrFromAddrPort(netip.AddrPortFrom(addr.Addr(), 0))
	}
	conn, err := net.ListenUDP("udp", local)
	if err != nil {
		return Answer{}, fmt.Errorf("probing %v: %w", addr, err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	p := prober{conn: conn, addr: addr, firstKey: wire.MakeKey(rand.Uint64() >> 17)}
	for len(p.sentAt) < maxProbes && ctx.Err() == nil {
		if done, err := p.ask(); done || err != nil {
			return p.answer, err
		}
	}
	if p.sendErr != nil && ctx.Err() == nil {
		return Answer{}, fmt.Errorf("%w: cannot send to %v: %w", ErrUnreachable, addr, rootCause(p.sendErr))
	}
	return Answer{}, mesh.UnreachableError(addr)
}

// prober gives each probe the next key, so that an answer says which it is for.
type prober struct {
	conn     *net.UDPConn
	addr     netip.AddrPort
	firstKey wire.Key
	sentAt   []time.Time
	sendErr  error
	answer   Answer
}

// ask sends one probe for the members still missing, and waits for one answer.
func (p *prober) ask() (done bool, err error) {
	key, have := p.firstKey+wire.Key(len(p.sentAt)), len(p.answer.Room.Members)
	size := wire.MaxDatagram
	if have == 0 {
		size = firstProbeSize
	}
	p.sentAt = append(p.sentAt, time.Now())
	_, p.sendErr = p.conn.WriteToUDPAddrPort(wire.AppendProbe(nil, key, uint8(have), size), p.addr)
	deadline := time.Now().Add(probeInterval)
	_ = p.conn.SetReadDeadline(deadline) // it fails only once closed, and so does the read
	buf := make([]byte, wire.MaxDatagram)
	for time.Now().Before(deadline) {
		n, err := p.conn.Read(buf)
		if errors.Is(err, net.ErrClosed) {
			break
		}
		s, err := wire.ParseSignal(buf[:n])
		if err != nil || s.Key < p.firstKey || s.Key > key {
			continue
		}
		if s.Kind == wire.KindRefuse {
			return false, mesh.RefusalError(s, p.addr)
		}
		if info, err := s.Info(); err == nil && s.Kind == wire.KindInfo && int(info.First) == have {
			p.add(&info)
			return len(info.Members) == 0 || len(p.answer.Room.Members) >= int(info.Total), nil
		}
	}
	return false, nil
}

func (p *prober) add(info *wire.Info) {
	a := &p.answer
	if a.Member == 0 {
		a.Member, a.Lost = info.From, int(info.Key-p.firstKey)
		a.RoundTrip = time.Since(p.sentAt[a.Lost])
	}
	a.Host, a.Fingerprint = info.Host, uint64(info.Fingerprint)
	a.Room.Name, a.Room.MaxMembers = info.Room, int(info.MaxMembers)
	for _, m := range info.Members {
		member := discovery.Member{
			ID: m.ID, Room: info.Room, Player: m.Player, MaxMembers: a.Room.MaxMembers, Version: protocol.Version, Heard: time.Now(),
		}
		if m.ID == info.From {
			m.Addr = p.addr
		}
		if m.Addr.IsValid() {
			addr := mesh.Reachable(m.Addr, p.addr.Addr())
			member.Port, member.Addrs = addr.Port(), []netip.AddrPort{addr}
		}
		a.Room.Members = append(a.Room.Members, member)
	}
}
