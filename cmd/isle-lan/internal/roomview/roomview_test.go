package roomview

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"charm.land/lipgloss/v2"

	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/walk"
	"github.com/isle-lan/isle-lan/lan"
	"github.com/isle-lan/isle-lan/protocol"
)

func TestFullRoomFits80By24AndScrollsToItsEnd(t *testing.T) {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	session, err := lan.Join(t.Context(), strings.Repeat("r", protocol.MaxRoomNameBytes), lan.Config{Conn: conn, NoDiscovery: true})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	view := New(&walk.Walker{Session: session}, nil)
	view.news = []string{strings.Repeat("long news ", 40)}
	for i := 1; i <= protocol.MaxMembers; i++ {
		view.members = append(view.members, lan.Member{
			ID: session.ID() + protocol.MemberID(i), Host: i == 1,
			Player: protocol.Player{Actor: protocol.Pepper, Name: fmt.Sprintf("the longest name %02d", i)},
			Link:   lan.Link{RoundTrip: protocol.Timeout, Loss: 1},
		})
	}
	for _, step := range []struct{ key, want string }{{"up", "name 16"}, {"pgdown", "name 32"}, {"end", "name 64"}, {"down", "name 49"}} {
		view.Press(step.key)
		page := strings.Join(view.Lines(80, 24), "\n")
		if width, height := lipgloss.Size(page); width > 80 || height != 24 || !strings.Contains(page, step.want) {
			t.Errorf("after %s the page is %dx%d, and should show %q:\n%s", step.key, width, height, step.want, page)
		}
	}
}
