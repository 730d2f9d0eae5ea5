package release_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/protocol"
)

const gameBulk = 64 << 10

func TestTrialAStoppedMemberFreezesNoGame(t *testing.T) {
	trial(t, 3, func(r *room, tried *tree) {
		line := r.gather(tried.game(), tried.game(), tried.game())
		sender, other, stopped := line[0], line[1], line[2]
		r.exchangeStates()
		stopped.gateway.signal(r.t, "STOP")
		r.sendBulk(sender, gameChannel, toOthers, 40, gameBulk)
		r.send(sender, gameChannel, stopped.id, 20)
		r.exchangeStatesAmong(sender, other) // a state that waited would come with the time-out
		stopped.gateway.signal(r.t, "CONT")
		r.awaitMessages()
	})
}

func TestTrialAGameThatLoadsALevelKeepsItsSeat(t *testing.T) {
	trial(t, 3, func(r *room, tried *tree) {
		line := r.gather(tried.inGo(), tried.game(), tried.game())
		sender, other, loading := line[0], line[1], line[2]
		r.exchangeStates()
		r.hold(loading)
		r.sendBulk(other, gameChannel, toOthers, 8, mebibyte)
		r.awaitStream(other, sender, gameChannel)
		r.sendBulkAside(sender, gameChannel, loading.id, 16, mebibyte)
		const untilBusy = 4
		r.awaitQueued(sender, untilBusy)
		loaded := time.Now().Add(protocol.Timeout + 2*time.Second)
		r.exchangeStatesAmong(sender, other)
		r.await("the level to load", func() bool { return time.Now().After(loaded) })
		loading.tell("read")
		r.awaitMessages()
		r.exchangeStates()
	})
}

func TestTrialAHungGameHandsOverAndCatchesUp(t *testing.T) {
	trial(t, 2, func(r *room, tried *tree) {
		pair := r.gather(tried.game(), tried.game())
		hung, other := pair[0], pair[1]
		r.hold(hung)
		hung.gone = true // it comes back as another member
		other.tell("send %d %d %x", gameChannel, toHost, gameHeader(click, other, toHost))
		r.awaitHost(other, other)
		for _, m := range pair {
			r.await(fmt.Sprint("the terminal of ", m, " to say so"), func() bool { return m.warnings().has("another takes over as host") })
		}

		hung.tell("read")
		r.await("the hung game to get a new id, and then the new host", func() bool {
			stays := strings.Split(hung.stdout.String(), `"event":"ready"`)[1:]
			return len(stays) == 2 && strings.Contains(stays[1], fmt.Sprintf(`"event":"host","id":%d`, other.id))
		})
	})
}
