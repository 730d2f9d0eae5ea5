package netsim_test

import (
	"fmt"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
)

// Three full datagrams at once are one too many for a slow link's short queue.
func ExamplePath() {
	path := netsim.NewPath(netsim.Impairment{
		Delay:     5 * time.Millisecond,
		Bandwidth: 1_000_000,
		Queue:     10 * time.Millisecond,
	}, 1)
	for range 3 {
		fmt.Println(path.Send(0, 1200))
	}
	// Output:
	// [14.824ms]
	// [24.648ms]
	// []
}
