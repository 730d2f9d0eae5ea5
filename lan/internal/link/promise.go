package link

import "time"

// promise is the other end's word for when its next state, or round of values, is due.
// The zero value is not ready for use: start with noPromise.
type promise struct {
	dueAt   time.Duration // when that is overdue, but for the member's patience; only while nudgeAt is set
	nudgeAt time.Duration
	nudges  int
}

func noPromise() promise { return promise{nudgeAt: Never} }

// promisedFor takes the word that something will come at the given time.
func (l *Link) promisedFor(at time.Duration) promise {
	dueAt := at + resendFloor + 2*l.trip.spread + l.cfg.Strain.Slack
	return promise{dueAt: dueAt, nudgeAt: dueAt + l.cfg.Strain.Air.patience}
}

// noteKept takes the arrival of what was promised. If that was asked for and nothing was lost, it was only late.
func (l *Link) noteKept(now time.Duration, p promise) {
	if onlyLate := p.nudges > 0 && !l.skipped; onlyLate && p.nudgeAt != Never {
		l.cfg.Strain.Air.noteLate(now - p.dueAt)
	}
}

// noteNudge sets when to ask again for what is overdue.
func (l *Link) noteNudge(now time.Duration, p *promise) {
	p.nudges++
	if p.nudges == maxNudges || l.congested(now) {
		p.nudgeAt = Never
		return
	}
	p.nudgeAt = now + l.resendAfter(now, p.nudges)
}
