package discovery

import (
	"errors"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/isle-lan/isle-lan/protocol"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// nowhere keeps a test that should fail early from reaching a real network.
var nowhere = Config{Interfaces: []string{"no-such-device"}}

func TestAnUnknownInterfaceIsRefusedWithThoseThatExist(t *testing.T) {
	interfaces, err := net.Interfaces()
	must(t, err)
	_, advertiseErr := Advertise(nowhere, Member{ID: 1, Room: "den", Port: 1})
	_, listErr := List(t.Context(), nowhere)
	for _, err := range []error{advertiseErr, listErr} {
		if !errors.Is(err, ErrNoSuchInterface) || !strings.Contains(err.Error(), interfaces[0].Name) {
			t.Errorf("got %v", err)
		}
	}
}

func TestABadMemberIsRefusedWithTheCause(t *testing.T) {
	for cause, self := range map[string]Member{
		"member id":   {Room: "den", Port: 1},
		"room name":   {ID: 1, Room: "\x1b", Port: 1},
		"port":        {ID: 1, Room: "den"},
		"2 to 64":     {ID: 1, Room: "den", Port: 1, MaxMembers: 65},
		"player name": {ID: 1, Room: "den", Port: 1, Player: protocol.Player{Actor: protocol.Papa, Name: "\x1b"}},
	} {
		if _, err := Advertise(nowhere, self); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error about %q", err, cause)
		}
	}
}

func TestRoomsLeaveOutMembersThatAreNotAdmitted(t *testing.T) {
	members := []Member{{ID: 1, Room: "attic"}, {ID: 2, Room: "den"}, {ID: 3, Room: "den", MaxMembers: 4}, {ID: 4, Room: "den", MaxMembers: 4}}
	if diff := cmp.Diff([]Room{{"den", 4, members[2:]}}, groupRooms(members)); diff != "" {
		t.Error(diff)
	}
}

func TestReadErrorsNeitherStopNorSpinTheLoop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, reads, delivered := time.Now(), 0, 0
		readLoop(func([]byte) (incoming, error) {
			switch reads++; {
			case delivered > 0 || reads > 1000:
				return incoming{}, net.ErrClosed
			case time.Since(start) < time.Second:
				return incoming{}, errors.New("message too long")
			default:
				return incoming{}, nil
			}
		}, func(incoming) { delivered++ })
		if delivered != 1 || reads > 100 {
			t.Errorf("%d reads delivered %d packets", reads, delivered)
		}
	})
}
