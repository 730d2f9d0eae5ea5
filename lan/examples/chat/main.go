// Command chat sends each line of its input to everyone in the room "chat".
//
//	go run ./lan/examples/chat NAME
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: chat NAME")
	}
	if err := chat(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func chat(name string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	session, err := lan.Join(ctx, "chat", lan.Config{
		Player:      protocol.Player{Actor: protocol.Pepper, Name: name},
		Fingerprint: "example chat 1", // keeps other programs out
	})
	if err != nil {
		return err
	}

	go func() {
		defer stop()
		if err := sendLines(ctx, session); err != nil {
			log.Print(err)
		}
	}()
	if err = printEvents(ctx, session); errors.Is(err, context.Canceled) {
		err = nil
	}
	return errors.Join(err, session.Close())
}

func sendLines(ctx context.Context, session *lan.Session) error {
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		if err := session.SendWait(ctx, lan.ToAll, lan.DefaultChannel, lines.Bytes()); err != nil {
			return err
		}
	}
	return lines.Err()
}

func printEvents(ctx context.Context, session *lan.Session) error {
	names := map[protocol.MemberID]string{}
	for {
		e, err := session.Next(ctx)
		if err != nil {
			return err
		}
		switch e.Kind {
		case lan.Joined:
			names[e.Member] = e.Player.Name
			fmt.Println(e.Player.Name, "is here")
		case lan.Message:
			fmt.Printf("%s: %q\n", names[e.Member], e.Data) // quoted, since it may hold any bytes
		case lan.Left:
			fmt.Printf("%s is gone (%v)\n", names[e.Member], e.Reason)
			delete(names, e.Member)
		}
	}
}
