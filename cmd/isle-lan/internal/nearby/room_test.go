package nearby

import (
	"net/netip"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/isle-lan/isle-lan/discovery"
	"github.com/isle-lan/isle-lan/protocol"
)

func TestTableMarksFullRoomsAndOtherVersions(t *testing.T) {
	addrs := []netip.AddrPort{netip.MustParseAddrPort("10.0.0.1:19970")}
	mama := protocol.Player{Actor: protocol.Mama, Name: "Ma\x1b\u202e"}
	got := Table(group([]discovery.Member{
		{ID: 3, Room: "den", Version: protocol.Version + 1, MaxMembers: 16, Addrs: addrs},
		{ID: 1, Room: "den", Version: protocol.Version, MaxMembers: 2, Addrs: addrs, Player: mama},
		{ID: 2, Room: "den", Version: protocol.Version, MaxMembers: 2},
		{ID: 1, Room: "den", Version: protocol.Version, MaxMembers: 2},
		{ID: 4, Room: "not admitted", Version: protocol.Version},
		{ID: 5, Room: "島島島", Version: protocol.Version, MaxMembers: 16, Addrs: addrs},
	}, nil))
	want := []string{
		"ROOM    PLAYERS                  ADDRESS         NAMES",
		"den     2/2 (full)               10.0.0.1:19970  Ma",
		"den     1/16 (other version: 2)  10.0.0.1:19970",
		"島島島  1/16                     10.0.0.1:19970",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
