package gateway_test

import (
	"errors"
	"math/rand/v2"
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/lan/gateway"
	model "github.com/isle-lan/isle-lan/lan/internal/gamemodel"
	"github.com/isle-lan/isle-lan/lan/internal/room"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// console is a member with a small message limit, which package lan cannot make.
type console struct {
	conn  net.PacketConn
	sizes chan int
}

func (c console) Send(to netip.AddrPort, datagram []byte) {
	_, _ = c.conn.WriteTo(datagram, net.UDPAddrFromAddrPort(to))
}

func (c console) Event(e *room.Event) {
	if e.Kind == room.Message {
		c.sizes <- len(e.Data)
	}
}

func (c console) run(t *testing.T, cfg room.Config) {
	cfg.Channels.Add(wire.Channel(gameChannel))
	r, start, buf := room.New(cfg, c, 0), time.Now(), make([]byte, wire.MaxDatagram)
	r.AddSeed(0, netip.AddrPortFrom(address(0), protocol.FirstPort), false)
	for t.Context().Err() == nil {
		_ = c.conn.SetReadDeadline(time.Now().Add(time.Millisecond))
		if n, from, err := c.conn.ReadFrom(buf); err == nil {
			r.Receive(time.Since(start), from.(*net.UDPAddr).AddrPort(), buf[:n])
		}
		r.Tick(time.Since(start))
	}
}

func TestMessageTooLargeForAConsoleStillReachesTheOthers(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		const limit = 8 << 10
		s := h.gateway(0)
		a, b := s.game(), h.gateway(1).game()
		small := console{h.config(2, lan.Config{}).Conn, make(chan int, 2)}
		stopped := make(chan struct{})
		go func() {
			defer close(stopped)
			small.run(t, room.Config{ID: 7, Name: "den", MaxMembers: 16, MaxMessage: limit, Random: rand.Uint64})
		}()
		t.Cleanup(func() { <-stopped })
		time.Sleep(time.Second)

		fits := model.New(model.Emote, model.ToOthers, make([]byte, limit-14)...)
		tooLarge := append(fits.From(a.id), 0)
		a.send(tooLarge, fits)
		b.expect(tooLarge, fits.From(a.id))
		equal(t, "first at the console", <-small.sizes, limit)
		equal(t, "is ErrTooLarge", errors.Is(s.reported(gateway.Dropped)[0].Err, lan.ErrTooLarge), true)
	})
}
