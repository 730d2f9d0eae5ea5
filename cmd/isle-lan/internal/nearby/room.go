package nearby

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/cli"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/screen"
	"github.com/isle-lan/isle-lan/discovery"
	"github.com/isle-lan/isle-lan/protocol"
)

// namesShown keeps a full room to one line.
const namesShown = 4

// Room is an element of `list --json`.
type Room struct {
	Name       protocol.RoomName `json:"room"`
	Players    int               `json:"players"`
	MaxPlayers int               `json:"maxPlayers"`
	Members    []Member          `json:"members"`
	Version    uint8             `json:"version"`
	Compatible bool              `json:"compatible"`
}

// Member is one member of a [Room]. Name and Actor are empty before its JOIN.
type Member struct {
	ID      protocol.MemberID `json:"id"`
	Name    string            `json:"name"`
	Actor   string            `json:"actor"`
	Address string            `json:"address"`
}

// group sorts admitted members into rooms, keeping the first mention of each.
// Members of different versions never share a room, whatever its name.
func group(members []discovery.Member) []Room {
	members = slices.DeleteFunc(members, func(m discovery.Member) bool { return m.MaxMembers == 0 })
	order := func(a, b discovery.Member) int {
		return cmp.Or(cmp.Compare(a.Room, b.Room), cmp.Compare(a.Version, b.Version), cmp.Compare(a.ID, b.ID))
	}
	slices.SortStableFunc(members, order)
	rooms := []Room{}
	for _, m := range slices.CompactFunc(members, func(a, b discovery.Member) bool { return order(a, b) == 0 }) {
		if last := len(rooms) - 1; last < 0 || rooms[last].Name != m.Room || rooms[last].Version != m.Version {
			rooms = append(rooms, Room{Name: m.Room, Version: m.Version, Compatible: m.Version == protocol.Version})
		}
		room := &rooms[len(rooms)-1]
		room.Members = append(room.Members, newMember(&m))
		room.Players, room.MaxPlayers = len(room.Members), max(room.MaxPlayers, m.MaxMembers)
	}
	return rooms
}

func newMember(m *discovery.Member) Member {
	member := Member{ID: m.ID}
	if m.Player.Actor.Valid() {
		member.Name, member.Actor = m.Player.DisplayName(), m.Player.Actor.String()
	}
	if len(m.Addrs) > 0 {
		member.Address = m.Addrs[0].String()
	}
	return member
}

// Table returns the rooms as lines for people, and none if there is no room.
func Table(rooms []Room) []string {
	if len(rooms) == 0 {
		return nil
	}
	rows := make([][]string, len(rooms))
	for i, room := range rooms {
		seats := fmt.Sprintf("%d/%d", room.Players, room.MaxPlayers)
		switch {
		case !room.Compatible:
			seats += fmt.Sprintf(" (other version: %d)", room.Version)
		case room.Players >= room.MaxPlayers:
			seats += " (full)"
		}
		rows[i] = []string{cli.Printable(string(room.Name)), seats, room.Members[0].Address, names(room.Members)}
	}
	return screen.Table([]screen.Column{{Title: "ROOM"}, {Title: "PLAYERS"}, {Title: "ADDRESS"}, {Title: "NAMES"}}, rows)
}

func names(members []Member) string {
	var all []string
	for _, m := range members {
		if m.Name != "" {
			all = append(all, cli.Printable(m.Name))
		}
	}
	slices.Sort(all)
	if len(all) > namesShown {
		return fmt.Sprintf("%s and %d more", strings.Join(all[:namesShown], ", "), len(all)-namesShown)
	}
	return strings.Join(all, ", ")
}
