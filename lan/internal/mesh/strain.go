package mesh

import (
	"cmp"
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/link"
)

// strainMeter allows for trouble that is this member's own. When its timers run
// late, or many links fall silent together, the cause is an overloaded machine or
// network and not loss, and trying harder would feed it.
type strainMeter struct {
	link.Strain               // the result, which every link reads
	lag         time.Duration // how late timers have been, smoothed
	measuredAt  time.Duration
}

func (s *strainMeter) measure(now, late time.Duration, peers []*Peer) {
	s.lag >>= now/lagHalfLife - s.measuredAt/lagHalfLife
	s.measuredAt = now
	s.Air.Fade(now)
	s.lag += (min(max(late, 0), maxLag) - s.lag) / 4

	// The harm of a needless resend grows with the number of links that make one.
	s.Slack = max(s.lag-usualLag, 0) * time.Duration(len(peers)) / 16
	s.Links, s.Silent, s.Air.Least = len(peers), 0, 0
	for _, p := range peers {
		if least := p.link.LeastTrip(); least > 0 {
			s.Air.Least = min(cmp.Or(s.Air.Least, least), least)
		}
		if now-p.link.WaitingSince() >= link.SilentAfter+p.link.Hold() {
			s.Silent++
		}
	}
}
