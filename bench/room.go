package bench

import (
	"context"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/isle-lan/isle-lan/bench/internal/load"
	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

const (
	// patience outlasts a time-out, so that a slow step is measured and not cut off.
	patience = 2 * protocol.Timeout
	// meetingTrips is more one-way trips than it takes to found a room and merge it.
	meetingTrips = 30
	// socketBuffer is what a session asks for when it opens its own socket.
	socketBuffer = 2 << 20
)

// deliverFunc passes an event's payload to its check. Tests put faults in here.
type deliverFunc func(e *lan.Event, to load.Receiver, scratch []byte)

// openFunc opens a member's socket. Tests put theirs in memory.
type openFunc func() (net.PacketConn, error)

// room is the members of one scenario.
type room struct {
	scenario Scenario
	open     openFunc
	air      *netsim.Network // nil unless the members share a channel
	deliver  deliverFunc
	members  []*member
	sockets  uint64 // opened so far
	readers  sync.WaitGroup
}

type member struct {
	session *lan.Session
	conn    *netsim.Conn

	mu      sync.Mutex
	present map[protocol.MemberID]bool
	leaves  int
	leftAt  time.Time // when it last saw a member leave
}

func openLoopback() (net.PacketConn, error) {
	udp, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	_ = udp.SetReadBuffer(socketBuffer) // the default works too
	return udp, nil
}

// listen opens an impaired socket. Each number has a seed of its own.
func (r *room) listen(number uint64) (*netsim.Conn, error) {
	conn, err := r.open()
	if err != nil {
		return nil, err
	}
	return netsim.Wrap(conn, r.scenario.Impairment, r.scenario.Seed<<16+number), nil
}

// meetingTime is how long members may take to meet.
func (s Scenario) meetingTime() time.Duration {
	return patience + (meetingTrips * (s.Impairment.Delay + s.Impairment.Jitter)).Truncate(time.Second)
}

// join adds a member, and returns once everyone has seen everyone.
func (r *room) join(ctx context.Context, player *load.Player) (took time.Duration, err error) {
	r.sockets++
	conn, err := r.listen(r.sockets)
	if err != nil {
		return 0, err
	}
	m := &member{conn: conn, present: map[protocol.MemberID]bool{}}
	cfg := lan.Config{Player: protocol.Player{Actor: protocol.Pepper}, MaxMembers: protocol.MaxMembers, Conn: m.conn, NoDiscovery: true}
	if len(r.members) > 0 {
		cfg.Peers = []string{r.members[0].conn.LocalAddr().String()}
	}
	ctx, cancel := context.WithTimeout(ctx, r.scenario.meetingTime())
	defer cancel()
	start := time.Now()
	if m.session, err = lan.Join(ctx, "bench", cfg); err != nil {
		return 0, err
	}
	took = time.Since(start)
	// Having heard nobody in time, it founded a room. It is in once the two have merged.
	apart := len(r.members) > 0 && len(m.session.Members()) == 1
	player.Sender = load.SessionSender{Session: m.session}
	r.members = append(r.members, m)
	r.readers.Go(func() { m.read(player, r.deliver) })
	if !r.settle(ctx) {
		return 0, fmt.Errorf("%d members did not all meet within %v; use less loss or delay, or more bandwidth", len(r.members), r.scenario.meetingTime())
	}
	if apart {
		took = time.Since(start)
	}
	return took, nil
}

// leave removes the newest member, and says how long the others took to see that.
func (r *room) leave(ctx context.Context) load.Millis {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	leaver := r.members[len(r.members)-1]
	r.members = r.members[:len(r.members)-1]
	start := time.Now()
	_ = leaver.session.Close() // an unfinished leave shows as a slow one
	if !r.settle(ctx) {
		return load.Never
	}
	var took time.Duration
	for _, m := range r.members {
		m.mu.Lock()
		took = max(took, m.leftAt.Sub(start))
		m.mu.Unlock()
	}
	return load.ToMillis(took)
}

// settle waits until each member sees as many others as there are.
func (r *room) settle(ctx context.Context) bool {
	for _, m := range r.members {
		for m.others() != len(r.members)-1 {
			if !load.SleepUntil(ctx, time.Now().Add(time.Millisecond)) {
				return false
			}
		}
	}
	return true
}

func (r *room) close() {
	for _, m := range r.members {
		m.conn.Set(netsim.Impairment{})
		r.readers.Go(func() { _ = m.session.Close() }) // nothing is measured any more
	}
	r.readers.Wait()
}

func (m *member) others() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.present)
}

// read ends with the session.
func (m *member) read(player *load.Player, deliver deliverFunc) {
	scratch := make([]byte, load.StateSize)
	for e, err := m.session.Next(context.Background()); err == nil; e, err = m.session.Next(context.Background()) {
		deliver(&e, player, scratch)
		m.note(&e)
	}
}

func (m *member) note(e *lan.Event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch e.Kind {
	case lan.Arrived:
		m.present[e.Member] = true
	case lan.Left:
		delete(m.present, e.Member)
		m.leaves++
		m.leftAt = time.Now()
	}
}
