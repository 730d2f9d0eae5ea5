package room

import "time"

// measureStrain allows for trouble that is this member's own. When its timers
// run late, or many links fall silent together, the cause is an overloaded
// machine or network and not loss, and trying harder would feed it.
func (r *Room) measureStrain() {
	r.lag >>= r.now/lagHalfLife - r.laggedAt/lagHalfLife
	r.laggedAt = r.now
	r.lag += (min(max(r.now-r.deadline, 0), maxLag) - r.lag) / 4

	// The harm of a needless resend grows with the number of links that make one.
	r.strain.Slack = max(r.lag-usualLag, 0) * time.Duration(len(r.peers)) / 16
	r.strain.Silent = 0
	for _, p := range r.peers {
		if r.now-p.link.WaitingSince() >= silentAfter {
			r.strain.Silent++
		}
	}
}
