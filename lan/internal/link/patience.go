package link

import "time"

// Strain is shared by all of a member's links, and makes them more patient
// while the trouble is not theirs.
type Strain struct {
	// Slack is added to every wait for an ack.
	Slack time.Duration
	// Silent counts the links whose acks are overdue.
	Silent int
}

// timeout is the wait for an ack when nothing else hints at loss.
func (l *Link) timeout() time.Duration { return l.trip.timeout() + l.cfg.Strain.Slack }

// late is the age at which a packet that a later one overtook counts as lost.
func (l *Link) late() time.Duration { return l.trip.late() + l.cfg.Strain.Slack }

// ceiling is the longest wait between tries. Many silent links share the rate of a few.
func (l *Link) ceiling() time.Duration {
	return resendCeiling * time.Duration(max(l.cfg.Strain.Silent/silentShare, 1))
}

// congested reports whether packets are waiting in a queue, which resends would feed.
func (l *Link) congested() bool {
	return l.trip.growing() || l.trip.smoothed+l.cfg.Strain.Slack > hopelessTrip
}

// pingAt is when to ask for an ack if nothing else has by then.
func (l *Link) pingAt() time.Duration {
	if l.sent.waitingSince != Never {
		waited := l.sent.askedAt - l.sent.waitingSince
		if waited > alarmAfter {
			return l.sent.askedAt + l.ceiling()/2
		}
		return l.sent.askedAt + max(2*l.timeout(), min(max(waited/2, pingRetry), l.ceiling()))
	}
	return min(l.sentAt+idleInterval, l.sent.askedAt+pingInterval)
}

// resendAfter is the wait for an ack after the given number of unanswered resends.
func (l *Link) resendAfter(now time.Duration, tries int) time.Duration {
	timeout, quick := l.timeout(), quickTriesClean
	switch {
	case tries == 0:
		return timeout
	case l.congested():
		quick = 0
	case now < l.lossyUntil:
		quick = quickTriesLossy
	}
	if tries <= quick {
		// The first wait showed that the packet was lost, so this one can be short.
		return max(resendFloor, timeout/2)
	}
	return min(timeout<<min(tries-quick, 8), max(timeout, l.ceiling()))
}
