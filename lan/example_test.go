package lan_test

import (
	"context"
	"fmt"
	"log"
	"net/netip"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

// twoMachines returns configs that meet in memory, so that examples use no network.
func twoMachines() (first, second lan.Config) {
	network := netsim.NewNetwork(netsim.Impairment{}, 1)
	machine := func(addr string) lan.Config {
		conn, err := network.Listen(netip.MustParseAddrPort(addr))
		if err != nil {
			log.Fatal(err)
		}
		return lan.Config{Conn: conn, NoDiscovery: true, Peers: []string{"10.0.0.1:19970"}}
	}
	return machine("10.0.0.1:19970"), machine("10.0.0.2:19970")
}

// Ann tells whoever arrives where she is, and greets them.
func Example() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	annsConfig, bobsConfig := twoMachines() // on a real network, lan.Config{} does
	annsConfig.Player = protocol.Player{Actor: protocol.Pepper, Name: "Ann"}

	ann, err := lan.Join(ctx, "den", annsConfig)
	if err != nil {
		log.Panic(err)
	}
	defer ann.Close()
	go func() {
		for e, err := ann.Next(ctx); err == nil; e, err = ann.Next(ctx) {
			if e.Kind != lan.Arrived {
				continue
			}
			state := protocol.State{Vehicle: protocol.OnFoot, Position: protocol.Vector{1.5, 0, -3}}
			if err := ann.SendState(state, nil); err != nil {
				log.Print(err)
			}
			if err := ann.Send(lan.To(e.Member), lan.DefaultChannel, []byte("Pizza?")); err != nil {
				log.Print(err)
			}
		}
	}()

	bob, err := lan.Join(ctx, "den", bobsConfig)
	if err != nil {
		log.Panic(err)
	}
	defer bob.Close()
	for e, err := bob.Next(ctx); err == nil; e, err = bob.Next(ctx) {
		switch e.Kind {
		case lan.Joined:
			fmt.Println(e.Player.Name, "plays", e.Player.Actor)
		case lan.State:
			fmt.Println("she is at", e.State.Position)
		case lan.Message:
			fmt.Printf("she says %q\n", e.Data)
			return
		}
	}

	// Output:
	// Ann plays pepper
	// she is at [1.5 0 -3]
	// she says "Pizza?"
}

// Two games poll their transports once a frame, and no call waits.
func ExampleTransport() {
	var ann, bob lan.Transport
	ann.Config, bob.Config = twoMachines() // on a real network, leave Config zero
	ann.Connect("den")
	bob.Connect("den")
	defer bob.Disconnect()

	send := func(m protocol.Message) {
		data, err := m.AppendBinary(nil)
		if err == nil {
			err = ann.Send(data)
		}
		if err != nil {
			log.Panic(err)
		}
	}
	send(protocol.Message{Type: protocol.TypeJoin, Player: protocol.Player{Actor: protocol.Pepper, Name: "Ann"}})

	var last protocol.Message
	for frame := 0; frame < 3600 && last.Type != protocol.TypeLeave; frame++ {
		time.Sleep(time.Second / 60)
		if ann.IsConnected() && frame%4 == 0 {
			state := protocol.State{Actor: protocol.Pepper, Vehicle: protocol.Skateboard}
			send(protocol.Message{Type: protocol.TypeState, State: state})
		}
		bob.Receive(func(data []byte) {
			before := last.Type
			if err := last.UnmarshalBinary(data); err != nil {
				log.Panic(err)
			}
			switch last.Type {
			case before: // a further state
			case protocol.TypeJoin:
				fmt.Println("JOIN", last.Player.Name)
			case protocol.TypeState:
				fmt.Println("STATE", last.State.Vehicle)
				ann.Disconnect()
			case protocol.TypeLeave:
				fmt.Println("LEAVE")
			}
		})
	}

	// Output:
	// JOIN Ann
	// STATE skateboard
	// LEAVE
}
