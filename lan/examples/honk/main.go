// Command honk is the README's example: it walks east in the room "den", honks
// at every step, and prints what the others do. Run it twice.
package main

import (
	"context"
	"errors"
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
	session, err := lan.Join(ctx, "den", lan.Config{}) // finds the room, or founds it
	if err != nil {
		return err
	}
	defer session.Close()

	state := protocol.State{Actor: protocol.Pepper, Vehicle: protocol.OnFoot}
	for ; err == nil && ctx.Err() == nil; time.Sleep(protocol.StateInterval) {
		for e, ok := session.Poll(); ok; e, ok = session.Poll() {
			switch e.Kind {
			case lan.State:
				fmt.Println(e.Member, "is at", e.State.Position)
			case lan.Message:
				fmt.Println(e.Member, "says", string(e.Data))
			}
		}
		state.Position[0]++
		err = errors.Join(
			session.SendState(state, nil),                               // newest-only
			session.Send(lan.ToAll, lan.DefaultChannel, []byte("honk")), // once and in order, up to 1 MiB
		)
	}
	return err
}
