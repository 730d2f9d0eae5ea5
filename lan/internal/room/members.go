package room

import (
	"net/netip"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/link"
	"github.com/isle-lan/isle-lan/lan/internal/wire"
	"github.com/isle-lan/isle-lan/protocol"
)

// Member is what this member knows of one, and of the link to it.
type Member struct {
	ID        protocol.MemberID
	Guest     bool
	Player    protocol.Player
	Addr      netip.AddrPort
	Via       protocol.MemberID
	RoundTrip time.Duration
	Loss      float64
	Stats     link.Stats
}

// Members lists this member and those that have arrived, in order of admission.
func (r *Room) Members() []Member {
	members := make([]Member, 1, 1+len(r.peers))
	members[0] = Member{ID: r.cfg.ID, Guest: r.cfg.Guest, Player: r.own.player}
	for _, p := range r.peers {
		if p.arrived && r.phase < leaving {
			stats := p.link.Stats()
			stats.StaleStates += p.staleStates
			members = append(members, Member{
				ID: p.id, Guest: p.hello.Guest, Player: p.player, Addr: p.addrs.first(), Via: p.path.via,
				RoundTrip: p.link.RoundTrip(), Loss: p.link.Loss(), Stats: stats,
			})
		}
	}
	if r.roster != nil {
		// Counted from below zero, so that a member without a seat comes last.
		rank := make(map[protocol.MemberID]int, len(r.roster.Seats))
		for i, seat := range r.roster.Seats {
			rank[seat.ID] = i - len(r.roster.Seats)
		}
		slices.SortStableFunc(members, func(a, b Member) int { return rank[a.ID] - rank[b.ID] })
	}
	return members
}

// Host is the host last announced, or zero once that member has left.
func (r *Room) Host() Host { return r.announced }

// MaxMembers is the room's limit, or 0 before admission.
func (r *Room) MaxMembers() int {
	if r.roster == nil {
		return 0
	}
	return int(r.roster.MaxMembers)
}

// Dropped counts the datagrams that were junk, repeats or for someone else.
func (r *Room) Dropped() uint64 { return r.dropped }

// Uses reports whether this member, or one that has arrived, announced the channel.
func (r *Room) Uses(id protocol.MemberID, channel wire.Channel) bool {
	if id == r.cfg.ID {
		return r.cfg.Channels.Has(channel)
	}
	p := r.byID[id]
	return p != nil && p.arrived && p.hello.Channels.Has(channel)
}

// Links counts the links, to members and to those that may become one.
func (r *Room) Links() int { return len(r.peers) }
