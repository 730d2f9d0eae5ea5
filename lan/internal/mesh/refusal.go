package mesh

import "github.com/isle-lan/isle-lan/lan/internal/wire"

// refuse answers the request that carried key. It speaks only for a room that
// exists: two newcomers that refused each other would both fail.
func (m *Mesh) refuse(to path, key wire.Key, why wire.Refusal) {
	if m.stage == Playing && m.replies.allow(m.now, to) {
		m.transmit(to, wire.AppendRefuse(m.datagram[:0], key, why))
	}
}

// onRefuse reports the first REFUSE of each dial and each seed.
func (m *Mesh) onRefuse(from path, s wire.Signal) (used bool) {
	var refused *bool
	if d := m.dials.where(func(d *dial) bool { return d.key == s.Key }); d != nil {
		refused = &d.refused
	} else if seed := m.findSeed(s.Key); seed != nil {
		refused = &seed.reported
	}
	err := RefusalError(s, from.addr)
	if refused == nil || *refused || err == nil {
		return false
	}
	*refused = true
	m.reports.add(Report{Kind: Refused, Err: err})
	return true
}
