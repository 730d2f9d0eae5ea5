package smooth

import (
	"cmp"
	"context"
	"net"
	"sync"
	"time"

	"github.com/isle-lan/isle-lan/bench/internal/load"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/lan/players"
	"github.com/isle-lan/isle-lan/protocol"
)

const (
	frame = time.Second / 60
	// Each path is taken by this many players, from evenly spread starts, so that
	// a short run still covers all of it.
	copies = 4
	warmup = 600 * time.Millisecond
)

// Result has a comparison for each path.
type Result struct {
	Walker     Comparison `json:"walker"`
	Motorcycle Comparison `json:"motorcycle"`
}

// Comparison is both methods on the same received states.
type Comparison struct {
	// Frames is how many were measured. With none, the figures are 0.
	Frames  int     `json:"frames"`
	Players Figures `json:"players"`
	Game    Figures `json:"game"`
}

// pair is a room of two: one moves, and the other records what arrives.
type pair struct {
	path           *path
	lead           time.Duration // how far along the path it starts
	phase          time.Duration // of the watcher's frames
	conns          [2]net.PacketConn
	mover, watcher *lan.Session
	pacer          players.Pacer
	events         []lan.Event
}

// Measure takes about a second more than duration, once the members have met. It
// waits for that as long as meeting. Listen opens each member's socket.
func Measure(ctx context.Context, listen func() (net.PacketConn, error), meeting, duration time.Duration) (Result, error) {
	pairs, err := openPairs(listen)
	if err != nil {
		return Result{}, err
	}
	var recording sync.WaitGroup
	var start time.Time
	if err = each(pairs, func(p *pair) error { return p.join(ctx) }); err == nil {
		deadline := time.Now().Add(meeting)
		for _, p := range pairs {
			recording.Go(p.record)
			p.awaitMeeting(ctx, deadline)
		}
		start = time.Now()
		move(ctx, pairs, start, warmup+duration)
	}
	_ = each(pairs, (*pair).leave) // nothing is measured any more
	recording.Wait()
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return Result{}, err
	}
	return Result{compare(pairs[:copies], start, duration), compare(pairs[copies:], start, duration)}, nil
}

func openPairs(listen func() (net.PacketConn, error)) ([]*pair, error) {
	var conns []net.PacketConn
	for range 2 * 2 * copies {
		conn, err := listen()
		if err != nil {
			for _, open := range conns {
				open.Close()
			}
			return nil, err
		}
		conns = append(conns, conn)
	}
	var pairs []*pair
	for _, path := range []*path{walker(), motorcycle()} {
		for i := range copies {
			pairs = append(pairs, &pair{
				path: path, lead: time.Duration(i) * lap / copies, phase: time.Duration(2*i+1) * frame / (2 * copies),
				conns: [2]net.PacketConn(conns[2*len(pairs):]),
			})
		}
	}
	return pairs, nil
}

func each(pairs []*pair, do func(*pair) error) error {
	errs := make([]error, len(pairs))
	var all sync.WaitGroup
	for i, p := range pairs {
		all.Go(func() { errs[i] = do(p) })
	}
	all.Wait()
	return cmp.Or(errs...)
}

func (p *pair) join(ctx context.Context) (err error) {
	if p.watcher, err = lan.Join(ctx, "smoothing", lan.Config{Conn: p.conns[0], NoDiscovery: true}); err != nil {
		p.conns[1].Close()
		return err
	}
	p.mover, err = lan.Join(ctx, "smoothing", lan.Config{
		Player: protocol.Player{Actor: protocol.Pepper},
		Conn:   p.conns[1], NoDiscovery: true, Peers: []string{p.conns[0].LocalAddr().String()},
	})
	return err
}

// awaitMeeting is for a mover that heard nobody in time, and founded a room of its own.
func (p *pair) awaitMeeting(ctx context.Context, deadline time.Time) {
	for min(len(p.mover.Members()), len(p.watcher.Members())) < 2 && time.Now().Before(deadline) && ctx.Err() == nil {
		load.SleepUntil(ctx, time.Now().Add(frame))
	}
}

func (p *pair) leave() (err error) {
	for _, s := range []*lan.Session{p.mover, p.watcher} {
		if s != nil {
			err = cmp.Or(s.Close(), err)
		}
	}
	return err
}

// record ends with the session.
func (p *pair) record() {
	for e, err := p.watcher.Next(context.Background()); err == nil; e, err = p.watcher.Next(context.Background()) {
		p.events = append(p.events, e)
	}
}

// move is the movers' game loop.
func move(ctx context.Context, pairs []*pair, start time.Time, duration time.Duration) {
	for at := time.Duration(0); at <= duration && load.SleepUntil(ctx, start.Add(at)); at = time.Since(start).Truncate(frame) + frame {
		for _, p := range pairs {
			now := time.Now()
			if state := p.path.state(now.Sub(start) + p.lead); p.pacer.Due(now, state) {
				_ = p.mover.SendState(state, nil) // a failure shows as error
			}
		}
	}
}
