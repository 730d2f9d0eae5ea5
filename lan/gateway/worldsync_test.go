package gateway_test

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan"
	model "github.com/isle-lan/isle-lan/lan/internal/gamemodel"
	"github.com/isle-lan/isle-lan/protocol"
)

var seeds = flag.Uint64("seeds", 3, "how many runs of the world-sync scenario")

func seedCount() uint64 {
	if testing.Short() {
		return 1
	}
	return *seeds
}

// omission reports whether to withhold m from a game, which was last sent previous.
type omission func(m, previous model.Message) bool

// modelRig gives each model game a gateway of its own.
type modelRig struct {
	*home
	omit omission
}

func (r modelRig) Heal() { r.network.Heal() }

func (r modelRig) Cut(a, b model.Machine) { r.cut(int(a), int(b)) }

func (r modelRig) Start(m model.Machine) model.Conn {
	conn := &modelConn{site: r.gateway(int(m)), omit: r.omit}
	go func() {
		c, err := conn.site.open("/room/den", roomyInbox)
		if err != nil {
			r.t.Errorf("machine %d: %v", m, err)
		}
		conn.client.Store(c)
	}()
	return conn
}

type modelConn struct {
	site     *site
	client   atomic.Pointer[client]
	omit     omission
	previous model.Message
}

func (c *modelConn) Send(m model.Message) {
	if game := c.client.Load(); game != nil {
		if err := game.ws.Write(game.t.Context(), websocket.MessageBinary, m); err != nil {
			game.t.Errorf("a game lost its socket: %v", err)
		}
	}
}

func (c *modelConn) Receive() (messages []model.Message) {
	for game := c.client.Load(); game != nil && len(game.inbox) > 0; {
		m := <-game.inbox
		if !c.omit(m, c.previous) {
			messages = append(messages, m)
		}
		c.previous = m
	}
	return messages
}

func (c *modelConn) Quit() {
	if game := c.client.Load(); game != nil {
		game.hangUp()
	}
}

func (c *modelConn) Crash() { c.site.dead.Store(true); c.Quit() }

func runWorldSync(t *testing.T, run func(model.Rig, uint64) (model.Report, error), seed uint64, omit omission) (report model.Report, err error) {
	synctest.Test(t, func(t *testing.T) {
		lossy := netsim.Impairment{Loss: 0.2, Delay: 2 * time.Millisecond, Jitter: time.Millisecond}
		h := &home{t, netsim.NewNetwork(lossy, seed), model.Machines + 1}
		guest := h.member(int(model.GuestMachine), lan.Config{Guest: true, Player: protocol.Player{Actor: protocol.Laura}})
		go func() {
			for x := float32(0); guest.SendState(protocol.State{Position: protocol.Vector{x}}, nil) == nil; x++ {
				time.Sleep(protocol.StateInterval)
			}
		}()
		report, err = run(modelRig{h, omit}, seed)
		_ = guest.Close() // it may time out at this loss
		time.Sleep(time.Second)
	})
	return report, err
}

func TestWorldsEndEqualThroughQuitsCrashesSplitsAndMerges(t *testing.T) {
	for seed := range seedCount() {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			report, err := runWorldSync(t, model.Run, seed, func(_, _ model.Message) bool { return false })
			t.Logf("%+v", report)
			must(t, err)
		})
	}
}

func TestWorldsEndEqualAfterHostsHangAndWake(t *testing.T) {
	for seed := range seedCount() {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			_, err := runWorldSync(t, model.RunHangs, seed, func(_, _ model.Message) bool { return false })
			must(t, err)
		})
	}
}

func TestWorldsDriftWithoutEitherRemedy(t *testing.T) {
	if testing.Short() {
		t.Skip("it may take many seeds to drift")
	}
	for name, omit := range map[string]omission{
		"second snapshot": func(m, previous model.Message) bool {
			return m.Type() == model.Snapshot && slices.Equal(m, previous)
		},
		"resynchronisation": func(m, _ model.Message) bool { return slices.Equal(m, hostIs(0)) },
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(20) {
				if _, err := runWorldSync(t, model.Run, seed, omit); errors.Is(err, model.ErrDiverged) || errors.Is(err, model.ErrWaiting) {
					t.Logf("seed %d: %v", seed, err)
					return
				}
			}
			t.Error("the scenario passes without it")
		})
	}
}
