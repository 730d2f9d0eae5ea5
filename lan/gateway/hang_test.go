package gateway_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/lan/gateway"
	model "github.com/isle-lan/isle-lan/lan/internal/gamemodel"
	"github.com/isle-lan/isle-lan/protocol"
)

var (
	askSnapshot = model.New(model.SnapshotRequest, model.ToHost)
	click       = model.New(model.EventRequest, model.ToHost, 0, 0, 7, 0)
)

func snapshotFor(id protocol.MemberID) model.Message { return model.New(model.Snapshot, id, 1) }

// expectHandOver waits for host's leave, which must come after the given time.
func (c *client) expectHandOver(host, successor protocol.MemberID, after time.Duration) {
	c.t.Helper()
	start := time.Now()
	equal(c.t, "leaver", c.next(model.Leave).Sender(), host)
	equal(c.t, "next host", c.next(model.HostAssign).Assigned(), successor)
	equal(c.t, "wait", time.Since(start).Round(time.Second/2), after)
}

func (s *site) expectReports(kind gateway.EventKind, members ...protocol.MemberID) {
	s.t.Helper()
	var got []protocol.MemberID
	for _, e := range s.reported(kind) {
		got = append(got, e.Member)
	}
	if !slices.Equal(got, members) {
		s.t.Errorf("events of kind %d are about %v, want %v", kind, got, members)
	}
}

func TestHostThatLeavesARequestUnansweredHandsOverAndResynchronises(t *testing.T) {
	for name, inbox := range map[string]int{"its socket is read": roomyInbox, "its socket is not": 0} {
		t.Run(name, func(t *testing.T) {
			inHome(t, func(t *testing.T, h *home) {
				sites := []*site{h.gateway(0), h.gateway(1), h.gateway(2)}
				hung, next, asker := sites[0].gameAt("/room/den", inbox), sites[1].game(), sites[2].game()
				filler := stall(next, hung)
				asker.send(askSnapshot)
				asker.expectHandOver(hung.id, next.id, 10*time.Second)
				next.expect(leaveOf(hung.id), hostIs(next.id))
				for _, s := range sites {
					s.expectReports(gateway.HostHung, hung.id)
				}
				equal(t, "is ErrHung", errors.Is(sites[0].reported(gateway.Alone)[0].Err, gateway.ErrHung), true)
				sites[0].expectReports(gateway.Awake)

				id := sites[0].reported(gateway.Entered)[1].Game
				got := hung.drain()
				equal(t, "messages", len(got), len(filler)+5) // with the request and two leaves
				equal(t, "new id", got[len(got)-2].Assigned(), id)
				equal(t, "its host", string(got[len(got)-1]), string(hostIs(next.id)))
				hung.send(snapshotFor(asker.id), askSnapshot)
				asker.expect() // the late answer is no longer the host's
				next.expect(askSnapshot.From(id))
				next.send(snapshotFor(id))
				hung.expect(snapshotFor(id).From(next.id))
				sites[0].expectReports(gateway.Awake, id)
			})
		})
	}
}

func TestUnansweredClickMakesTheHostsGatewayAsk(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		// A member without a gateway asks for nothing, like a console or an older gateway.
		hung, clicker := h.gateway(0).game(), h.member(1, asGame)
		watcher := h.gateway(2).game()
		must(t, clicker.Send(lan.ToHost, gameChannel, click))
		watcher.expectHandOver(hung.id, clicker.ID(), 11*time.Second)
		hung.next(model.EventRequest)
		equal(t, "request", string(hung.next(model.SnapshotRequest)), string(askSnapshot.From(hung.id)))
		messages := 0
		for e, ok := clicker.Poll(); ok; e, ok = clicker.Poll() {
			if e.Kind == lan.Message {
				messages++
			}
		}
		equal(t, "messages to a member without the notices' channel", messages, 0)
	})
}

func TestHostThatAnswersStays(t *testing.T) {
	for name, play := range map[string]func(host, other *client){
		"after loading for 9 s": func(host, other *client) {
			other.send(askSnapshot)
			time.Sleep(9 * time.Second)
			host.send(snapshotFor(host.next(model.SnapshotRequest).Sender()))
			other.next(model.Snapshot)
		},
		"a click": func(host, other *client) {
			other.send(click)
			host.next(model.EventRequest)
			host.send(model.New(model.WorldEvent, model.ToOthers))
			other.next(model.WorldEvent)
		},
		"only its gateway's request": func(host, other *client) {
			other.send(click)
			host.next(model.EventRequest)
			host.send(snapshotFor(host.next(model.SnapshotRequest).Sender()))
		},
		"nothing, being asked nothing": func(_, _ *client) {},
	} {
		t.Run(name, func(t *testing.T) {
			inHome(t, func(_ *testing.T, h *home) {
				host, s := h.gateway(0).game(), h.gateway(1)
				other := s.game()
				play(host, other)
				time.Sleep(time.Minute)
				host.expect()
				other.expect()
				s.expectReports(gateway.HostSilent)
			})
		})
	}
}

func TestHostThatHangsBetweenTwoAnswersHandsOver(t *testing.T) {
	inHome(t, func(_ *testing.T, h *home) {
		host, other := h.gateway(0).game(), h.gateway(1).game()
		other.send(askSnapshot, askSnapshot)
		host.next(model.SnapshotRequest)
		host.next(model.SnapshotRequest)
		host.send(snapshotFor(other.id))
		other.next(model.Snapshot)
		other.expectHandOver(host.id, other.id, 10*time.Second)
	})
}

func TestHungHostStaysUntilAnotherGameComes(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		s := h.gateway(0)
		hung := s.game()
		guest := h.member(1, lan.Config{Guest: true, Channels: asGame.Channels})
		must(t, guest.Send(lan.ToHost, gameChannel, askSnapshot))
		time.Sleep(time.Minute)
		hung.expect(askSnapshot.From(guest.ID()))
		s.expectReports(gateway.HostHung)

		newcomer := h.gateway(2).game()
		newcomer.send(askSnapshot)
		newcomer.expectHandOver(hung.id, newcomer.id, 0)
	})
}

func TestGameThatStillHangsWhenItsTurnComesAgainHandsOverAtOnce(t *testing.T) {
	inHome(t, func(_ *testing.T, h *home) {
		s := h.gateway(0)
		hung, second := s.game(), h.gateway(1).game()
		second.send(askSnapshot)
		second.expectHandOver(hung.id, second.id, 10*time.Second)
		second.expect()
		id := s.reported(gateway.Entered)[1].Game
		third := h.gateway(2).game()
		second.hangUp()
		third.expectHandOver(second.id, id, 0)
		third.send(askSnapshot)
		third.expectHandOver(id, third.id, 0)
	})
}

func TestHungGameThatIsRefusedItsNewSeatPlaysAloneAndTriesAgain(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		joins := 0
		s := h.gatewayWith(0, gateway.Config{Join: func(ctx context.Context, room string, cfg lan.Config) (*lan.Session, error) {
			if joins++; joins == 2 {
				return nil, lan.ErrRoomFull
			}
			return lan.Join(ctx, room, h.config(0, cfg))
		}})
		hung, other := s.game(), h.gateway(1).game()
		other.send(askSnapshot)
		other.expectHandOver(hung.id, other.id, 10*time.Second)
		time.Sleep(6 * time.Second)
		equal(t, "is ErrRoomFull", errors.Is(s.reported(gateway.Alone)[1].Err, lan.ErrRoomFull), true)
		got := hung.drain()
		equal(t, "its host", string(got[len(got)-1]), string(hostIs(other.id)))
	})
}

func TestHostThatCannotHandOverIsReportedOnceForEachSilence(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		host, s := h.member(0, asGame), h.gateway(1)
		game := s.game()
		game.send(click)
		time.Sleep(14 * time.Second)
		s.expectReports(gateway.HostSilent)
		game.send(click)
		time.Sleep(time.Minute)
		s.expectReports(gateway.HostSilent, host.ID())

		must(t, host.Send(lan.ToAll, gameChannel, model.New(model.WorldEvent, model.ToOthers)))
		time.Sleep(time.Minute)
		s.expectReports(gateway.HostSilent, host.ID())
		game.send(askSnapshot)
		time.Sleep(16 * time.Second)
		s.expectReports(gateway.HostSilent, host.ID(), host.ID())
	})
}

func TestNoticesCountOnlyFromTheHostAndNeverReachTheGame(t *testing.T) {
	inHome(t, func(t *testing.T, h *home) {
		const notices lan.Channel = 242
		s := h.gateway(0)
		game, member := s.game(), h.member(1, lan.Config{Channels: []lan.Channel{notices}})
		for _, data := range [][]byte{{}, {1}, model.New(model.Emote, model.ToOthers)} {
			must(t, member.Send(lan.To(game.id), notices, data))
		}
		game.expect()
		s.expectReports(gateway.HostHung)
	})
}
