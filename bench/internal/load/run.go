package load

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/isle-lan/isle-lan/protocol"
)

const (
	// MessageInterval is the slot in which a player sends one message.
	MessageInterval = 100 * time.Millisecond
	// States go on for afterglow past the measured window, because many
	// transports notice a loss by the traffic that follows it.
	afterglow = 3 * time.Second
)

// Plan says how long the workload runs.
type Plan struct {
	// Warmup is sent and checked, but not timed. Duration follows it.
	Warmup, Duration time.Duration
	// Drain is how much longer messages may take before they count as lost.
	Drain      time.Duration
	StatesOnly bool
	Seed       uint64
}

func (p Plan) messagesIn(d time.Duration) int {
	if p.StatesOnly {
		return 0
	}
	return int(d / MessageInterval)
}

// Run is a workload in progress.
type Run struct {
	plan     Plan
	players  []*Player
	from, to time.Time // the measured window
	stop     context.CancelFunc
}

// Start makes every player send states at a steady 15 Hz, each in a phase of its
// own, and one message at a random moment of every MessageInterval. Call Finish.
func Start(ctx context.Context, plan Plan, players []*Player) *Run {
	ctx, stop := context.WithCancel(ctx)
	start := time.Now()
	r := &Run{plan: plan, players: players, from: start.Add(plan.Warmup), to: start.Add(plan.Warmup + plan.Duration), stop: stop}
	for _, p := range players {
		dice := rand.New(rand.NewPCG(plan.Seed, uint64(p.id)))
		go p.sendStates(ctx, start.Add(within(dice, protocol.StateInterval)), r.to.Add(afterglow))
		go p.sendMessages(ctx, start, plan.messagesIn(plan.Warmup+plan.Duration), dice)
	}
	return r
}

func within(dice *rand.Rand, d time.Duration) time.Duration {
	return time.Duration(dice.Int64N(int64(d)))
}

func (p *Player) sendStates(ctx context.Context, at, end time.Time) {
	buf := make([]byte, StateSize)
	for ; at.Before(end) && SleepUntil(ctx, at); at = at.Add(protocol.StateInterval) {
		_ = p.Sender.SendState(p.stamp(&p.statesSent).state(buf)) // a failure shows as age
	}
}

func (p *Player) sendMessages(ctx context.Context, slot time.Time, count int, dice *rand.Rand) {
	buf := make([]byte, MessageSize)
	for ; count > 0 && SleepUntil(ctx, slot.Add(within(dice, MessageInterval))); count-- {
		_ = p.Sender.SendMessage(p.stamp(&p.messagesSent).message(buf)) // a failure shows as a loss
		slot = slot.Add(MessageInterval)
	}
}

// SleepUntil reports whether t came before the context ended.
func SleepUntil(ctx context.Context, t time.Time) bool {
	select {
	case <-time.After(time.Until(t)):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Window is the measured time.
func (r *Run) Window() (from, to time.Time) { return r.from, r.to }

// Finish waits for the window to end and for the last messages, and stops the
// sending. A send that is blocked ends when its transport is closed.
func (r *Run) Finish(ctx context.Context) error {
	const pollInterval = 10 * time.Millisecond
	defer r.stop()
	SleepUntil(ctx, r.to)
	deadline, messages := r.to.Add(r.plan.Drain), r.plan.messagesIn(r.plan.Warmup+r.plan.Duration)
	for _, p := range r.players {
		for !p.hasAll(messages) && time.Now().Before(deadline) && ctx.Err() == nil {
			SleepUntil(ctx, time.Now().Add(pollInterval))
		}
	}
	return ctx.Err()
}
