//go:build unix

package main

import (
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/isle-lan/isle-lan/bench/lab"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/clitest"
	"github.com/isle-lan/isle-lan/protocol"
)

func TestTheMapWalksRidesAndFollowsAResize(t *testing.T) {
	t.Parallel()
	const (
		reportsReleases    = "\x1b[?3u"
		right              = "\x1b[C"
		pressUp, releaseUp = "\x1b[1;1:1A", "\x1b[1;1:3A"
		east, north        = 0, 2
	)
	l := lab.New(t, 2)
	ann := joinDen(t, l, 2, "--name", "Ann with long name")
	p, keyboard := startInTerminal(t, l, "", "join", "den", "--name", "Bob")
	for _, text := range []string{"▄", "Ann wit…", "island", "walk"} {
		p.AwaitText(text)
	}
	start := ann.AwaitEvents(1, "state", 0)[0]
	// awaitStop waits until Bob stands further along an axis than before.
	awaitStop := func(axis int, before clitest.Event) (now clitest.Event) {
		ann.Await("a walk and a stop", func() bool {
			states := ann.Events("state", start.ID)
			now = states[len(states)-1]
			return now.Position[axis] > before.Position[axis] && now.Position == states[max(0, len(states)-4)].Position
		})
		return now
	}

	pressKeys(t, keyboard, right)
	rest := awaitStop(east, start)

	pressKeys(t, keyboard, reportsReleases+pressUp)
	ann.Await("a walk longer than a tap", func() bool {
		states := ann.Events("state", start.ID)
		return states[len(states)-1].Position[north] > rest.Position[north]+5
	})
	pressKeys(t, keyboard, releaseUp+"v")
	if got := awaitStop(north, rest); got.Vehicle != int(protocol.Skateboard) {
		t.Errorf("Bob rests on vehicle %d, want the skateboard", got.Vehicle)
	}

	drawn := len(p.Stdout.String())
	if err := pty.Setsize(keyboard, &pty.Winsize{Cols: 120, Rows: 40}); err != nil {
		t.Fatal(err)
	}
	p.Signal(syscall.SIGWINCH) // the terminal is not its controlling one
	p.Await("the whole name in a wider table", func() bool {
		return strings.Contains(p.Stdout.String()[drawn:], " Ann with long name island")
	})
	pressKeys(t, keyboard, "q")
	p.WantStatus(0)
}
