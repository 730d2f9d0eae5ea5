package lan_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/isle-lan/isle-lan/bench/netsim"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

func expectStory(t testing.TB, s *lan.Session, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, story(s)); diff != "" {
		t.Errorf("events (-want +got):\n%s", diff)
	}
}

func expectError(t testing.TB, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got error %v, want %v", got, want)
	}
}

func TestAMembersEventsComeInOrder(t *testing.T) {
	inHome(t, func(h *home) {
		first := h.join(lan.Config{Player: protocol.Player{Name: "Ann"}})
		must(h, first.SendState(walking, []byte("a")))
		second := h.join(lan.Config{})
		must(h, first.Send(lan.ToAll, 0, []byte("hello")))
		must(h, first.SetPlayer(protocol.Player{Actor: protocol.Mama}))
		must(h, first.Send(lan.To(second.ID()), 0, nil))
		must(h, first.Close())
		expectStory(h, second,
			"arrived", "host changed", "joined Ann as nick", "state 1 a", "message 0 hello", "joined Mama as mama", "message 0 ",
			"left left", "host changed")
		if second.Host() != second.ID() || len(second.Members()) != 1 {
			h.Errorf("host %d, members %v", second.Host(), second.Members())
		}
	})
}

func TestASlowReaderGetsOnlyTheNewestState(t *testing.T) {
	inHome(t, func(h *home) {
		reader, sender := h.join(lan.Config{}), h.join(lan.Config{})
		drain(reader)
		for range 300 { // 20 s, as while a level loads
			must(h, sender.SendState(walking, nil))
			time.Sleep(protocol.StateInterval)
		}
		expectStory(h, reader, "joined Nick as nick", "state 300 ")
		must(h, reader.Err())
	})
}

func TestAStateCarriesItsSendersClock(t *testing.T) {
	inHome(t, func(h *home) {
		reader, sender := h.join(lan.Config{}), h.join(lan.Config{})
		var last lan.Event
		for i, gap := range []time.Duration{0, time.Second, 70 * time.Millisecond, 3 * time.Minute, 70 * time.Millisecond} {
			time.Sleep(gap)
			sentAt := time.Now()
			must(h, sender.SendState(walking, nil))
			e := await(h, reader, lan.State)
			if e.State != walking || e.At.Sub(sentAt) != time.Millisecond || i > 0 && e.Clock-last.Clock != gap+time.Millisecond {
				h.Errorf("after %v: clock %v to %v, arrival after %v", gap, last.Clock, e.Clock, e.At.Sub(sentAt))
			}
			last = e
		}
	})
}

func TestLargeMessagesSurviveABadLink(t *testing.T) {
	inHome(t, func(h *home) {
		reader, sender := h.join(lan.Config{}), h.join(lan.Config{})
		h.Set(netsim.Impairment{Delay: time.Millisecond, Loss: 0.3, Duplicate: 0.05, Reorder: 0.01})
		data := make([]byte, protocol.MaxMessageBytes)
		for i := range data {
			data[i] = byte(i * i >> 7)
		}
		want := bytes.Clone(data)
		must(h, sender.Send(lan.ToHost, 0, data))
		clear(data) // the session has its own copy
		if e := await(h, reader, lan.Message); !bytes.Equal(e.Data, want) || !e.ToHost || e.Member != sender.ID() {
			h.Errorf("got %d bytes from %d", len(e.Data), e.Member)
		}
		link := sender.Members()[0].Link
		if link.Resends == 0 || link.Loss < 0.15 || link.RoundTrip < 2*time.Millisecond || link.BytesSent < 1<<20 || link.Addr != hostAddr(1) {
			h.Errorf("link %+v", link)
		}
	})
}

func TestChannelsKeepTrafficApart(t *testing.T) {
	inHome(t, func(h *home) {
		plain, both := h.join(lan.Config{}), h.join(lan.Config{Channels: []lan.Channel{0, 7}})
		sender := h.join(lan.Config{Channels: []lan.Channel{7}})
		drain(plain)
		drain(both)
		if !sender.Uses(both.ID(), 7) || sender.Uses(plain.ID(), 7) || sender.Uses(sender.ID(), 0) || sender.Uses(0, 7) {
			h.Error("Uses does not match the configs")
		}
		must(h, sender.Send(lan.ToAll, 7, []byte("seven")))
		expectError(h, sender.Send(lan.ToAll, 0, nil), lan.ErrChannel)
		expectError(h, sender.Send(lan.To(plain.ID()), 7, nil), lan.ErrChannel)
		expectError(h, sender.Send(lan.ToHost, 7, nil), lan.ErrChannel)
		h.settle()
		expectStory(h, plain)
		expectStory(h, both, "message 7 seven")
	})
}

func TestBadSendsAreRefusedAndSendNothing(t *testing.T) {
	inHome(t, func(h *home) {
		reader, s := h.join(lan.Config{}), h.join(lan.Config{})
		drain(reader)
		expectError(h, s.Send(lan.ToAll, 0, make([]byte, protocol.MaxMessageBytes+1)), lan.ErrTooLarge)
		expectError(h, s.Send(lan.To(0), 0, nil), lan.ErrNoMember)
		expectError(h, s.SendState(walking, make([]byte, 201)), lan.ErrTooLarge)
		lost := walking
		lost.Position[1] = float32(math.NaN())
		for want, err := range map[string]error{
			"position": s.SendState(lost, nil),
			"actor 0":  s.SendState(protocol.State{}, nil),
			"U+001B":   s.SetPlayer(protocol.Player{Actor: protocol.Papa, Name: "\x1b[2J"}),
		} {
			if err == nil || !strings.Contains(err.Error(), want) {
				h.Errorf("got %v, want an error about %s", err, want)
			}
		}
		h.settle()
		expectStory(h, reader)
	})
}

func TestMailGoesToTheHostLastToldOf(t *testing.T) {
	inHome(t, func(h *home) {
		old, successor, sender := h.join(lan.Config{}), h.join(lan.Config{}), h.join(lan.Config{})
		drain(sender)
		must(h, old.Close())
		h.settle()
		drain(successor)
		must(h, sender.Send(lan.ToHost, 0, []byte("for the old host")))
		expectStory(h, sender, "left left", "host changed")
		must(h, sender.Send(lan.ToHost, 0, []byte("for the new")))
		h.settle()
		must(h, successor.Send(lan.ToHost, 0, []byte("for itself")))
		expectStory(h, successor, "message 0 for the new", "message 0 for itself")
	})
}

func TestSendWaitWaitsWhereSendIsBusy(t *testing.T) {
	inHome(t, func(h *home) {
		reader, sender := h.join(lan.Config{}), h.join(lan.Config{})
		h.Set(netsim.Impairment{Delay: time.Millisecond, Bandwidth: 20_000_000})
		data := make([]byte, protocol.MaxMessageBytes)
		must(h, sender.Send(lan.ToAll, 0, data))
		must(h, sender.Send(lan.ToAll, 0, data))
		expectError(h, sender.Send(lan.ToAll, 0, data), lan.ErrBusy)
		brief, cancel := context.WithTimeout(h.Context(), time.Microsecond)
		defer cancel()
		expectError(h, sender.SendWait(brief, lan.ToAll, 0, data), context.DeadlineExceeded)
		must(h, sender.SendWait(h.Context(), lan.ToAll, 0, []byte("last")))
		for _, want := range []int{len(data), len(data), len("last")} {
			if got := len(await(h, reader, lan.Message).Data); got != want {
				h.Errorf("a message of %d bytes, not %d", got, want)
			}
		}
	})
}

func TestCloseSaysWhenItCouldNotFinish(t *testing.T) {
	inHome(t, func(h *home) {
		other, s := h.join(lan.Config{}), h.join(lan.Config{})
		drain(other)
		h.Cut(hostAddr(2).Addr(), hostAddr(1).Addr())
		start := time.Now()
		expectError(h, s.Close(), lan.ErrUnfinished)
		if took := time.Since(start); took > time.Second {
			h.Errorf("closing took %v", took)
		}
		expectError(h, s.Send(lan.ToAll, 0, nil), lan.ErrClosed)
		expectError(h, s.SendState(walking, nil), lan.ErrClosed)
		time.Sleep(protocol.Timeout)
		expectStory(h, other, "left timeout")
	})
}

func TestCloseWakesEveryReader(t *testing.T) {
	inHome(t, func(h *home) {
		s := h.join(lan.Config{})
		drain(s)
		errs := make(chan error)
		for range 3 {
			go func() {
				_, err := s.Next(h.Context())
				errs <- err
			}()
		}
		h.settle()
		must(h, s.Close())
		for range 3 {
			expectError(h, <-errs, lan.ErrClosed)
		}
	})
}

func TestJoinIsRefusedByName(t *testing.T) {
	inHome(t, func(h *home) {
		h.join(lan.Config{MaxMembers: 2, Fingerprint: "1.1"})
		_, err := lan.Join(h.Context(), "den", h.config(lan.Config{Fingerprint: "1.2"}))
		expectError(h, err, lan.ErrFingerprint)
		if s := h.join(lan.Config{MaxMembers: 9, Fingerprint: "1.1"}); s.MaxMembers() != 2 {
			h.Errorf("the limit is %d", s.MaxMembers())
		}
		_, err = lan.Join(h.Context(), " DEN ", h.config(lan.Config{Fingerprint: "1.1"}))
		expectError(h, err, lan.ErrRoomFull)
	})
}

func TestJoinEndsWithItsContext(t *testing.T) {
	inHome(t, func(h *home) {
		ctx, cancel := context.WithTimeout(h.Context(), 10*time.Millisecond)
		defer cancel()
		_, err := lan.Join(ctx, "den", h.config(lan.Config{}))
		expectError(h, err, context.DeadlineExceeded)
	})
}

func TestSilentPeersAndOtherRoomsAreLogged(t *testing.T) {
	inHome(t, func(h *home) {
		h.join(lan.Config{})
		var log bytes.Buffer
		s := join(h, "attic", h.config(lan.Config{Peers: []string{"10.0.0.99"}, Logger: slog.New(slog.NewTextHandler(&log, nil))}))
		time.Sleep(time.Minute)
		must(h, s.Close())
		if text := log.String(); strings.Count(text, "\n") != 2 || !strings.Contains(text, "allow UDP port 19970") || !strings.Contains(text, `in room \"den\"`) {
			h.Errorf("the log:\n%s", text)
		}
	})
}

func TestAHostCannotOverflowItselfWithMail(t *testing.T) {
	inHome(t, func(h *home) {
		s, data := h.join(lan.Config{}), make([]byte, protocol.MaxMessageBytes)
		must(h, s.Send(lan.ToHost, 0, data))
		must(h, s.Send(lan.To(s.ID()), 0, data))
		expectError(h, s.Send(lan.ToHost, 0, data), lan.ErrBusy)
		go await(h, s, lan.Message)
		must(h, s.SendWait(h.Context(), lan.ToHost, 0, data))
	})
}

type blockedWriter chan struct{}

func (w blockedWriter) Write(p []byte) (int, error) {
	<-w
	return len(p), nil
}

func TestABlockedLoggerDoesNotHoldUpClose(t *testing.T) {
	inHome(t, func(h *home) {
		stderr := make(blockedWriter)
		defer close(stderr)
		s := h.join(lan.Config{Peers: []string{"10.0.0.99:1"}, Logger: slog.New(slog.NewTextHandler(stderr, nil))})
		time.Sleep(time.Minute)
		start := time.Now()
		if must(h, s.Close()); time.Since(start) > time.Second {
			h.Errorf("closing took %v", time.Since(start))
		}
	})
}
