package lan_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

func countMessages(events []lan.Event) (count int) {
	for _, e := range events {
		if e.Kind == lan.Message {
			count++
		}
	}
	return count
}

func TestSixSendersDoNotOverflowAReaderThatDrainsOnceASecond(t *testing.T) {
	inHome(t, func(h *home) {
		const senders, each = 6, 3
		reader, failures := h.join(lan.Config{}), make(chan error, senders*each)
		sessions := h.gather(senders)
		for _, s := range sessions {
			go func() {
				for range each {
					failures <- s.SendWait(h.Context(), lan.To(reader.ID()), 0, make([]byte, protocol.MaxMessageBytes))
				}
			}()
		}
		got := 0
		for range 5 {
			time.Sleep(time.Second)
			got += countMessages(drain(reader))
		}
		if must(h, reader.Err()); got != senders*each {
			h.Errorf("%d messages came", got)
		}
		for range senders * each {
			must(h, <-failures)
		}
	})
}

func TestSendWaitWaitsForAMemberThatIsLoading(t *testing.T) {
	inHome(t, func(h *home) {
		const messages = 24
		sender, loading := h.join(lan.Config{}), h.join(lan.Config{})
		done := make(chan error, 1)
		go func() {
			var err error
			for i := 0; i < messages && err == nil; i++ {
				err = sender.SendWait(h.Context(), lan.To(loading.ID()), 0, make([]byte, 1<<18))
			}
			done <- err
		}()
		time.Sleep(time.Minute)
		if len(done) > 0 {
			h.Fatalf("the sender did not wait: %v", <-done)
		}
		for range messages {
			await(h, loading, lan.Message)
		}
		must(h, <-done)
	})
}

func TestAMemberThatNeverReadsOverflowsWhenItWouldHoldOthersUp(t *testing.T) {
	inHome(t, func(h *home) {
		sender, other, deaf := h.join(lan.Config{}), h.join(lan.Config{}), h.join(lan.Config{})
		drain(sender)
		var seen []string
		for sent := 0; sent < 30 && deaf.Err() == nil; sent++ {
			must(h, sender.Send(lan.ToAll, 0, make([]byte, protocol.MaxMessageBytes)))
			time.Sleep(200 * time.Millisecond)
			seen = append(seen, story(other)...)
		}
		if expectStory(h, sender, "left overflow"); !slices.Contains(seen, "left overflow") {
			h.Errorf("the other member saw %q", seen)
		}
		if countMessages(drain(deaf)) == 0 {
			h.Error("what came before cannot be read")
		}
		_, err := deaf.Next(h.Context())
		expectError(h, err, lan.ErrOverflow)
	})
}

func TestAnIndependentChannelLetsOthersPass(t *testing.T) {
	const files lan.Channel = 7
	for _, independent := range []bool{true, false} {
		inHome(t, func(h *home) {
			both := lan.Config{Channels: []lan.Channel{lan.DefaultChannel, files}}
			reader, cfg := h.join(both), both
			if independent {
				cfg = lan.Config{Independent: []lan.Channel{files}}
			}
			sender := h.join(cfg)
			h.Set(netsim.Impairment{Delay: time.Millisecond, Bandwidth: 20_000_000})
			must(h, sender.Send(lan.ToAll, files, make([]byte, protocol.MaxMessageBytes)))
			must(h, sender.Send(lan.ToAll, lan.DefaultChannel, []byte("jump")))
			if passed := await(h, reader, lan.Message).Channel != files; passed != independent {
				h.Errorf("independent %t, and the later message passed %t", independent, passed)
			}
			await(h, reader, lan.Message)
		})
	}
}

func TestTooManyIndependentChannelsAreRefused(t *testing.T) {
	inHome(t, func(h *home) {
		h.join(lan.Config{Independent: []lan.Channel{1, 2, 3, 4, 5, 6, 7, 8, 8}})
		_, err := lan.Join(context.Background(), "den", h.config(lan.Config{Independent: []lan.Channel{1, 2, 3, 4, 5, 6, 7, 8, 9}}))
		if err == nil || !strings.Contains(err.Error(), "at most 8") {
			h.Errorf("got %v", err)
		}
	})
}

func TestASplitRoomSaysSo(t *testing.T) {
	inHome(t, func(h *home) {
		chain := h.gather(4)
		for _, pair := range [][2]byte{{1, 3}, {1, 4}, {2, 4}} {
			h.Cut(hostAddr(pair[0]).Addr(), hostAddr(pair[1]).Addr())
			h.Cut(hostAddr(pair[1]).Addr(), hostAddr(pair[0]).Addr())
		}
		time.Sleep(30 * time.Second)
		if far := chain[3]; !errors.Is(far.Split(), lan.ErrUnreachable) || len(far.Members()) != 1 || len(chain[0].Members()) != 3 {
			h.Errorf("the far end says %v, and has %d members", far.Split(), len(far.Members()))
		}
		must(h, chain[0].Split())
	})
}
