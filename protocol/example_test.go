package protocol_test

import (
	"fmt"
	"log"

	"github.com/isle-lan/isle-lan/protocol"
)

func ExampleMessage() {
	sent := protocol.Message{
		Type:     protocol.TypeState,
		Member:   7,
		Sequence: 41,
		State: protocol.State{
			Actor:     protocol.Pepper,
			World:     protocol.Island,
			Vehicle:   protocol.Skateboard,
			Position:  protocol.Vector{1.5, 0, -3},
			Direction: protocol.Vector{0, 0, 1},
			Up:        protocol.Vector{0, 1, 0},
		},
	}
	encoded, err := sent.AppendBinary(nil)
	if err != nil {
		log.Fatal(err)
	}

	var got protocol.Message
	if err := got.UnmarshalBinary(encoded); err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(encoded), "bytes:", got.State.Actor, "on a", got.State.Vehicle, "at", got.State.Position)
	// Output: 52 bytes: pepper on a skateboard at [1.5 0 -3]
}

func ExampleParseRoomName() {
	room, _ := protocol.ParseRoomName("  Pizza Den ")
	fmt.Println(room)
	_, err := protocol.ParseRoomName("den\n")
	fmt.Println(err)
	// Output:
	// pizza den
	// room name "den\n" holds the control character U+000A: use 1 to 48 bytes of printable UTF-8
}
