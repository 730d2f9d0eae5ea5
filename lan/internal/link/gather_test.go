package link

import (
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
)

func TestSmallMessagesShareAPacketOnlyInCrowdedAir(t *testing.T) {
	const (
		oneWay  = 5 * time.Millisecond
		quarter = wire.MaxSegment/4 + 1
	)
	small := []int{32, 32, 32, 32}
	for name, c := range map[string]struct {
		links   int
		calm    bool
		hold    time.Duration
		leaves  bool
		sizes   []int
		atOnce  int // the messages that leave without waiting for an ack
		packets uint64
	}{
		"a crowd":                     {links: 15, sizes: small, atOnce: 1, packets: 2},
		"a room of six":               {links: 5, sizes: small, atOnce: 3, packets: 4},
		"a pair":                      {links: 1, sizes: small, atOnce: 4, packets: 4},
		"calm air":                    {links: 15, calm: true, sizes: small, atOnce: 4, packets: 4},
		"through a carrier":           {links: 15, hold: 200 * time.Millisecond, sizes: small, atOnce: 4, packets: 4},
		"before a leave":              {links: 15, leaves: true, sizes: small, atOnce: 4, packets: 2},
		"a full packet":               {links: 15, sizes: []int{32, quarter, quarter, quarter, quarter}, atOnce: 4, packets: 3},
		"the end of a larger message": {links: 15, sizes: []int{32, wire.MaxSegment + 100}, atOnce: 2, packets: 3},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPair(t, netsim.Impairment{Delay: oneWay}, 1)
			p.run(time.Second) // the keep-alives measure the round trip
			strain, before := p.a.cfg.Strain, p.a.Stats().PacketsSent
			strain.Links = c.links
			if p.a.SetHold(c.hold); !c.calm {
				strain.Air.NoteOutage(p.now)
			}
			for i, size := range c.sizes {
				entry := Entry{Type: wire.FrameMessage, Bytes: make([]byte, size)}
				if c.leaves && i == len(c.sizes)-1 {
					entry.Order = Last
				}
				p.a.Queue(entry)
				p.run(0)
			}
			if p.run(oneWay); len(p.b.entries) != c.atOnce {
				t.Errorf("%d messages came at once, want %d", len(p.b.entries), c.atOnce)
			}
			p.run(2 * oneWay)
			if packets := p.a.Stats().PacketsSent - before; len(p.b.entries) != len(c.sizes) || packets != c.packets {
				t.Errorf("a round trip later %d messages have come in %d packets, want %d in %d", len(p.b.entries), packets, len(c.sizes), c.packets)
			}
		})
	}
}
