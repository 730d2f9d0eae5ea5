package discovery

import (
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/isle-lan/isle-lan/protocol"
)

// cache holds the members of other processes. When it is full it refuses new
// ones, so a flood never evicts anybody.
type cache struct {
	entries  []*entry // in order of arrival
	byName   map[string]*entry
	reserved map[protocol.RoomName]int // how many searches name each room
	sizes    map[protocol.RoomName]int
	departed map[string]time.Time // instance names, and when they may return
}

// entry is one member.
type entry struct {
	advert
	instance      string
	sightings     []sighting
	addrs         []netip.Addr // the best of all sightings
	heard         time.Time
	broadcastOnly bool
	chased        time.Time // when anyone last asked for it by name
}

// sighting is what was heard of a member on one link.
type sighting struct {
	ifIndex     int
	heard       time.Time
	byMulticast time.Time
	addrs       []heardAddr
}

type heardAddr struct {
	addr  netip.Addr
	heard time.Time
}

// notifier is told of each room whose members change.
type notifier func(protocol.RoomName)

func newCache() cache {
	return cache{
		byName:   map[string]*entry{},
		reserved: map[protocol.RoomName]int{},
		sizes:    map[protocol.RoomName]int{},
		departed: map[string]time.Time{},
	}
}

func (c *cache) hasSpace(room protocol.RoomName) bool {
	if c.reserved[room] > 0 {
		return c.sizes[room] < maxRoomEntries
	}
	others := len(c.entries)
	for name := range c.reserved {
		others -= c.sizes[name]
	}
	return others < maxOtherEntries
}

func addCount(counts map[protocol.RoomName]int, room protocol.RoomName, change int) {
	if counts[room] += change; counts[room] == 0 {
		delete(counts, room)
	}
}

// hear records a member with those of its addresses that are on the link.
func (c *cache) hear(now time.Time, via path, instance string, ad advert, addrs []netip.Addr, notify notifier) {
	e := c.byName[instance]
	if e != nil && e.room != ad.room {
		c.remove(func(other *entry) bool { return other == e }, notify)
		e = nil
	}
	if e == nil {
		if len(addrs) == 0 || now.Before(c.departed[instance]) || !c.hasSpace(ad.room) {
			return
		}
		e = &entry{instance: instance}
		c.entries, c.byName[instance] = append(c.entries, e), e
		addCount(c.sizes, ad.room, 1)
	}
	if len(addrs) == 0 && e.sighting(via.link) == nil {
		return
	}
	e.see(now, via, addrs)
	if changed := e.summarise(); changed || e.advert != ad {
		e.advert = ad
		notify(ad.room)
	}
}

func (e *entry) sighting(l *link) *sighting {
	for i := range e.sightings {
		if e.sightings[i].ifIndex == l.index {
			return &e.sightings[i]
		}
	}
	return nil
}

func (e *entry) see(now time.Time, via path, addrs []netip.Addr) {
	if e.sighting(via.link) == nil {
		e.sightings = append(e.sightings, sighting{ifIndex: via.link.index})
	}
	s := e.sighting(via.link)
	e.heard, s.heard = now, now
	if via.medium != broadcast {
		s.byMulticast = now
	}
	// A packet replaces only the families that it has: Avahi sends no A over IPv6.
	s.addrs = slices.DeleteFunc(s.addrs, func(old heardAddr) bool {
		return len(addrs) > 0 && now.Sub(old.heard) > addrLifetime ||
			slices.ContainsFunc(addrs, func(addr netip.Addr) bool { return addr.Is4() == old.addr.Is4() })
	})
	for _, addr := range addrs {
		s.addrs = append(s.addrs, heardAddr{addr, now})
	}
	e.sightings = slices.DeleteFunc(e.sightings, func(s sighting) bool { return now.Sub(s.heard) > addrLifetime })
}

// summarise brings addrs and broadcastOnly up to date, and says if they changed.
func (e *entry) summarise() bool {
	addrs := make([]netip.Addr, 0, maxAddrs)
	broadcastOnly := true
	for _, s := range e.sightings {
		for _, a := range s.addrs {
			addrs = append(addrs, a.addr)
		}
		broadcastOnly = broadcastOnly && e.heard.Sub(s.byMulticast) > lifetime
	}
	addrs = bestAddrs(addrs)
	if broadcastOnly == e.broadcastOnly && slices.Equal(addrs, e.addrs) {
		return false
	}
	e.addrs, e.broadcastOnly = slices.Clone(addrs), broadcastOnly
	return true
}

func (c *cache) depart(now time.Time, instance string, notify notifier) {
	if e := c.byName[instance]; e != nil {
		c.remove(func(other *entry) bool { return other == e }, notify)
		c.mourn(now, instance)
	}
}

func (c *cache) mourn(now time.Time, instance string) {
	if len(c.departed) < maxDeparted {
		c.departed[instance] = now.Add(mourning)
	}
}

func (c *cache) expire(now time.Time, notify notifier) {
	c.remove(func(e *entry) bool { return now.Sub(e.heard) >= lifetime }, notify)
	maps.DeleteFunc(c.departed, func(_ string, until time.Time) bool { return !now.Before(until) })
}

// keepLinks forgets what was heard on interfaces that are gone.
func (c *cache) keepLinks(links []*link, notify notifier) {
	for _, e := range c.entries {
		e.sightings = slices.DeleteFunc(e.sightings, func(s sighting) bool {
			return !slices.ContainsFunc(links, func(l *link) bool { return l.index == s.ifIndex })
		})
		if e.summarise() {
			notify(e.room)
		}
	}
	c.remove(func(e *entry) bool { return len(e.sightings) == 0 }, notify)
}

func (c *cache) remove(doomed func(*entry) bool, notify notifier) {
	c.entries = slices.DeleteFunc(c.entries, func(e *entry) bool {
		if !doomed(e) {
			return false
		}
		delete(c.byName, e.instance)
		addCount(c.sizes, e.room, -1)
		notify(e.room)
		return true
	})
}
