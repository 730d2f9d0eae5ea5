package players_test

import (
	"context"
	"fmt"
	"log"
	"net/netip"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/lan/players"
	"github.com/isle-lan/isle-lan/protocol"
)

// game is one player's side of the game loop.
type game struct {
	session *lan.Session
	me      protocol.State
	others  players.Tracker
	pacer   players.Pacer
}

// frame is all the networking that a frame needs. It returns what to draw.
func (g *game) frame(now time.Time) []players.Pose {
	if g.pacer.Due(now, g.me) {
		if err := g.session.SendState(g.me, nil); err != nil {
			log.Fatal(err)
		}
	}
	for event, ok := g.session.Poll(); ok; event, ok = g.session.Poll() {
		g.others.Handle(event)
	}
	return g.others.Poses(now, g.me.World)
}

// Ann walks three units and stops, and Bob draws her at 60 frames a second.
func Example_gameLoop() {
	network := netsim.NewNetwork(netsim.Impairment{Delay: 2 * time.Millisecond}, 1)
	start := protocol.State{Vehicle: protocol.OnFoot, Direction: protocol.Vector{0, 0, 1}, Up: protocol.Vector{0, 1, 0}}
	ann := game{me: start, session: joinInMemory(context.Background(), network, "10.0.0.1:19970", protocol.Player{Actor: protocol.Laura, Name: "Ann"})}
	defer ann.session.Close()
	bob := game{me: start, session: joinInMemory(context.Background(), network, "10.0.0.2:19970", protocol.Player{Actor: protocol.Nick, Name: "Bob"})}
	defer bob.session.Close()

	frames := time.NewTicker(time.Second / 60)
	defer frames.Stop()
	for range 600 {
		<-frames.C
		ann.me.Position[2], ann.me.Speed = ann.me.Position[2]+0.1, 6
		if ann.me.Position[2] >= 3 {
			ann.me.Position[2], ann.me.Speed = 3, 0
		}
		ann.frame(time.Now())

		for _, pose := range bob.frame(time.Now()) {
			if pose.Visible && pose.Position == ann.me.Position && pose.Motion == players.Standing {
				fmt.Println(pose.Player.Name, "is", pose.Motion, "with the transform", pose.Transform())
				return
			}
		}
	}
	// Output: Ann is standing with the transform [[1 0 0 0] [0 1 0 0] [0 0 1 0] [0 0 3 1]]
}

// joinInMemory keeps the example off the real network. There, Player is all the
// config that a game needs.
func joinInMemory(ctx context.Context, network *netsim.Network, addr string, player protocol.Player) *lan.Session {
	conn, err := network.Listen(netip.MustParseAddrPort(addr))
	if err != nil {
		log.Fatal(err)
	}
	session, err := lan.Join(ctx, "den", lan.Config{Player: player, Conn: conn, NoDiscovery: true, Peers: []string{"10.0.0.1:19970"}})
	if err != nil {
		log.Fatal(err)
	}
	return session
}
