// Command transport is a game loop on lan.Transport, in which no call waits. It
// rides in the room "den", and prints the messages of the others.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := play(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func play(ctx context.Context) error {
	var transport lan.Transport
	transport.Connect("den")
	defer transport.Disconnect()

	state := protocol.State{Actor: protocol.Laura, Vehicle: protocol.Skateboard}
	for ; ctx.Err() == nil && transport.Err() == nil; time.Sleep(protocol.StateInterval) {
		transport.Receive(show)
		if !transport.IsConnected() {
			continue
		}
		state.Position[2]++
		message, err := protocol.Message{Type: protocol.TypeState, State: state}.AppendBinary(nil)
		if err == nil {
			err = transport.Send(message)
		}
		if err != nil {
			return err
		}
	}
	return transport.Err()
}

func show(message []byte) {
	var m protocol.Message
	switch err := m.UnmarshalBinary(message); {
	case err != nil:
		log.Print(err)
	case m.Type == protocol.TypeJoin:
		fmt.Println("JOIN", m.Member, m.Player.Name)
	case m.Type == protocol.TypeState:
		fmt.Println("STATE", m.Member, m.State.Position)
	case m.Type == protocol.TypeLeave:
		fmt.Println("LEAVE", m.Member)
	}
}
