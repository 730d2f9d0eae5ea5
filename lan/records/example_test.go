package records_test

import (
	"context"
	"fmt"
	"log"
	"net/netip"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/lan/records"
)

type racer struct {
	session *lan.Session
	store   *records.Store
}

func enterRace(cfg lan.Config) *racer {
	cfg.Channels = []lan.Channel{lan.DefaultChannel, records.Channel}
	session, err := lan.Join(context.Background(), "race", cfg)
	check(err)
	store, err := records.New(session)
	check(err)
	return &racer{session, store}
}

// update runs once a frame.
func (r *racer) update() {
	for e, ok := r.session.Poll(); ok; e, ok = r.session.Poll() {
		r.store.Handle(e)
	}
}

// lobby is what the screen shows. Whoever has no record yet is not ready, but
// a member without records, such as a bot, is not waited for.
func (r *racer) lobby() string {
	racers, ready := 0, 0
	for _, m := range r.session.Members() {
		if r.session.Uses(m.ID, records.Channel) {
			racers++
		}
		if _, ok := r.store.Get(m.ID, "ready"); ok {
			ready++
		}
	}
	return fmt.Sprintf("%d of %d ready", ready, racers)
}

// A ready check: each member sets one record, and everyone counts them.
func Example_readyCheck() {
	// Three machines in memory. On a real network the zero Config does.
	network := netsim.NewNetwork(netsim.Impairment{}, 1)
	machine := func(addr string) lan.Config {
		conn, err := network.Listen(netip.MustParseAddrPort(addr))
		check(err)
		return lan.Config{Conn: conn, NoDiscovery: true, Peers: []string{"10.0.0.1:19970"}}
	}

	ann, bob := enterRace(machine("10.0.0.1:19970")), enterRace(machine("10.0.0.2:19970"))
	defer ann.session.Close()
	check(ann.store.Set("ready", nil))
	runUntil("1 of 2 ready", bob, ann)

	// Cat comes late, and still learns that Ann is ready.
	cat := enterRace(machine("10.0.0.3:19970"))
	defer cat.session.Close()
	check(bob.store.Set("ready", nil))
	runUntil("2 of 3 ready", cat, ann, bob)

	// Bob's record leaves with him.
	_ = bob.session.Close()
	runUntil("1 of 2 ready", cat, ann)

	check(cat.store.Set("ready", nil))
	runUntil("2 of 2 ready", ann, cat)

	// Output:
	// 1 of 2 ready
	// 2 of 3 ready
	// 1 of 2 ready
	// 2 of 2 ready
}

// runUntil runs everyone's frames until the first racer's screen shows the text.
func runUntil(text string, racers ...*racer) {
	for frame := 0; racers[0].lobby() != text && frame < 3600; frame++ {
		time.Sleep(time.Second / 60)
		for _, r := range racers {
			r.update()
		}
	}
	fmt.Println(racers[0].lobby())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
