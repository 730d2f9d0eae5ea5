package discovery_test

import (
	"context"
	"fmt"
	"log"

	"github.com/isle-lan/isle-lan/discovery"
)

func ExampleList() {
	rooms, err := discovery.List(context.Background(), discovery.Config{})
	if err != nil {
		log.Fatal(err)
	}
	for _, room := range rooms {
		fmt.Printf("%s: %d of %d\n", room.Name, len(room.Members), room.MaxMembers)
	}
}
