package release_test

import (
	"slices"
	"testing"

	"github.com/isle-lan/isle-lan/lan"
)

const (
	// slowLink takes over 2 s for a mebibyte, which leaves a loaded machine time to keep any order.
	slowLink = 4_000_000

	bulkChannel, chatChannel lan.Channel = 1, 2
)

var (
	twoChannels     = lan.Config{Channels: []lan.Channel{bulkChannel, chatChannel}}
	independentBulk = lan.Config{Channels: twoChannels.Channels, Independent: []lan.Channel{bulkChannel}}
)

// largestMessage is what a member of that kind takes.
func (k kind) largestMessage() int {
	if k.language == cPeer {
		return consoleMessage
	}
	return mebibyte
}

func TestTrialANewHostIsNamedAheadOfQueuedMessages(t *testing.T) {
	trialOfEachPeer(t, 3, func(r *room, tried kind) {
		line := r.gather(tried, tried.tree.inGo(), tried)
		host, heir, other := line[0], line[1], line[2]
		r.exchangeStates()
		r.limit(slowLink, line...)
		size := tried.largestMessage()
		count := 2 * mebibyte / size
		r.sendBulk(heir, gameChannel, other.id, count, size)
		r.sendBulk(other, gameChannel, heir.id, count, size)
		r.awaitQueued(heir, count*3/4+1)

		r.leave(host)
		r.awaitHost(heir, heir, other)
		if other.lacks(heir, gameChannel) == 0 {
			r.fail("the new host was named only after its messages had come")
		}
		r.limit(0, heir, other)
		r.awaitMessages()
		if named := other.reported("host"); named[len(named)-2].ID != host.id {
			r.fail("%v had another host in between", other)
		}
	})
}

func TestTrialOnlyAnIndependentChannelIsOvertaken(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		config lan.Config
		first  lan.Channel
	}{"independent": {independentBulk, chatChannel}, "by default": {twoChannels, bulkChannel}} {
		t.Run(name, func(t *testing.T) {
			trial(t, 2, func(r *room, tried *tree) {
				pair := r.gather(tried.inGoWith(c.config), tried.inGoWith(twoChannels))
				from, to := pair[0], pair[1]
				r.exchangeStates()
				r.limit(slowLink, from)
				r.sendBulk(from, bulkChannel, to.id, 1, mebibyte)
				r.send(from, chatChannel, to.id, 32)
				r.awaitStream(from, to, c.first)
				r.limit(0, from)
				r.awaitMessages()
				if got := to.reported("message")[0].Channel; got != c.first {
					r.fail("channel %d came first", got)
				}
			})
		})
	}
}

func TestTrialAReaderOutlastsSixSendersAtOnce(t *testing.T) {
	trial(t, 7, func(r *room, tried *tree) {
		line := r.gather(slices.Repeat([]kind{tried.inGo()}, 7)...)
		reader := line[0]
		r.exchangeStates()
		reader.tell("pause 200ms")
		for _, from := range line[1:] {
			r.sendBulk(from, gameChannel, reader.id, 2, mebibyte)
		}
		r.awaitMessages()
		r.exchangeStates()
	})
}

func TestTrialAPausedReaderHoldsUpOnlyTheMessagesAddressedToIt(t *testing.T) {
	trial(t, 3, func(r *room, tried *tree) {
		line := r.gather(slices.Repeat([]kind{tried.inGoWith(twoChannels)}, 3)...)
		sender, loading, other := line[0], line[1], line[2]
		r.exchangeStates()
		r.hold(loading)
		const addressed, untilBusy = 12, 4
		r.sendBulkAside(sender, bulkChannel, loading.id, addressed, mebibyte)
		r.awaitQueued(sender, untilBusy)

		const toAll = 4
		r.sendBulk(sender, chatChannel, toOthers, toAll, mebibyte)
		r.awaitStream(sender, other, chatChannel)
		r.exchangeStatesAmong(sender, other)
		if len(sender.reported("queued")) == addressed+toAll {
			r.fail("the sender did not wait")
		}
		loading.tell("read")
		r.awaitMessages()
	})
}

func TestTrialAReaderThatWouldHoldUpMessagesToAllOverflows(t *testing.T) {
	trial(t, 3, func(r *room, tried *tree) {
		line := r.gather(tried.inGo(), tried.inGo(), tried.inGo())
		sender, other, stuck := line[0], line[1], line[2]
		r.exchangeStates()
		r.hold(stuck)
		const belowTheBound, past = 12, 12
		r.sendBulk(sender, gameChannel, toOthers, belowTheBound, mebibyte)
		r.awaitStream(sender, other, gameChannel)
		r.exchangeStatesAmong(sender, other)

		stuck.gone = true
		r.sendBulk(sender, gameChannel, toOthers, past, mebibyte)
		r.awaitMessages()
		r.awaitLeave(stuck)
		for _, m := range r.present() {
			if reason := m.left[stuck.id]; reason != "overflow" {
				r.fail("%v saw it go with the reason %q", m, reason)
			}
		}
	})
}
