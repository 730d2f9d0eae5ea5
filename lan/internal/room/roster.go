package room

import (
	"iter"
	"slices"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// rightful is the member that a roster makes host: the first of its succession.
func rightful(roster *wire.Roster) protocol.MemberID {
	return roster.Seats[max(0, slices.IndexFunc(roster.Seats, func(s wire.Seat) bool { return !s.Guest }))].ID
}

// succession gives the members in the order in which they would become host.
func succession(roster *wire.Roster) iter.Seq[protocol.MemberID] {
	return func(yield func(protocol.MemberID) bool) {
		for _, guests := range []bool{false, true} {
			for _, s := range roster.Seats {
				if s.Guest == guests && !yield(s.ID) {
					return
				}
			}
		}
	}
}
