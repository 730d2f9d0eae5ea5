package console_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan"
	model "github.com/isle-lan/isle-lan/lan/internal/gamemodel"
	"github.com/isle-lan/isle-lan/protocol"
)

var seeds = flag.Uint64("seeds", 1, "how many runs of each world-sync scenario")

var lossy = netsim.Impairment{Loss: 0.2, Delay: 2 * time.Millisecond, Jitter: time.Millisecond}

// mixedRig runs a C peer on each machine whose letter is C, and a gateway on the others.
type mixedRig struct {
	*home
	kinds string
	// hosted has the letter of each kind of peer that has sent world events, as only a host does.
	hosted map[byte]bool
}

func (r mixedRig) Start(m model.Machine) model.Conn {
	if r.kinds[m] == 'C' {
		return watchedConn{r.console(m), func() { r.hosted['C'] = true }}
	}
	return watchedConn{r.desktop(m), func() { r.hosted['G'] = true }}
}

type watchedConn struct {
	model.Conn
	hosting func()
}

func (c watchedConn) Send(m model.Message) {
	if m.Type() == model.WorldEvent {
		c.hosting()
	}
	c.Conn.Send(m)
}

func TestWorldsEndEqualWithConsolesAloneAndMixed(t *testing.T) {
	t.Parallel()
	for _, kinds := range []string{"CCCCC", "CGCGC", "GCGCG"} {
		for seed := range *seeds {
			t.Run(fmt.Sprint(kinds, " seed ", seed), func(t *testing.T) {
				t.Parallel()
				inHome(t, lossy, seed, func(t *testing.T, h *home) { syncWorlds(t, mixedRig{h, kinds, map[byte]bool{}}, seed) })
			})
		}
	}
}

func (r mixedRig) run(seed uint64) (model.Report, error) {
	if !strings.Contains(r.kinds, "G") {
		return model.RunWithoutGuest(r, seed)
	}
	guest := r.member(model.GuestMachine, lan.Config{Guest: true, Player: protocol.Player{Actor: protocol.Laura}})
	go func() {
		for x := float32(0); guest.SendState(protocol.State{Position: protocol.Vector{x}}, nil) == nil; x++ {
			time.Sleep(protocol.StateInterval)
		}
	}()
	return model.Run(r, seed)
}

func syncWorlds(t *testing.T, rig mixedRig, seed uint64) {
	report, err := rig.run(seed)
	t.Logf("%+v", report)
	must(t, err)
	for _, kind := range []byte(rig.kinds) {
		if !rig.hosted[kind] {
			t.Errorf("no peer of kind %c was ever host", kind)
		}
	}
}
