package link

import (
	"time"

	"github.com/isle-lan/isle-lan/protocol"
)

// Strain is shared by all of a member's links, and makes them more patient
// while the trouble is not theirs.
type Strain struct {
	// Slack is added to every wait for an ack.
	Slack time.Duration
	// Burst is how long an ack may wait behind what this member sends to all the others at once.
	Burst time.Duration
	// Links counts the member's links, and Silent those whose acks are overdue.
	Links, Silent int
	// Thrift slows the tries on a link that does not answer by that factor, if it is above 1.
	Thrift int
	// Timeout is the room's, or 0 for the usual. A short one makes a link ask sooner for an ack that is owed.
	Timeout time.Duration
	// Air is filled in by the links themselves.
	Air Air
}

// crowdedShare is one link's part of crowdedSegments, in a room whose members each have as many links.
func (s *Strain) crowdedShare() int { return max(crowdedSegments/(s.Links*(s.Links+1)), 1) }

// timeout is the wait for an ack when nothing else hints at loss.
func (l *Link) timeout() time.Duration {
	strain := l.cfg.Strain
	return max(l.trip.timeout()+strain.Air.patience+strain.Burst, l.leastWait()) + strain.Slack
}

// leastWait keeps a link from sending again into a queue that only the others have measured
// yet, or that keeps many of them from being answered at all.
func (l *Link) leastWait() (wait time.Duration) {
	air := &l.cfg.Strain.Air
	queued := air.Queue() >= noticeableQueue || air.Trip() >= hopelessTrip
	if behind := !l.trip.measured || air.Trip() > l.trip.late(); queued && behind {
		wait = min(2*air.Trip(), longestWait)
	}
	if unanswered := !l.trip.measured || l.sent.askedAt-l.sent.waitingSince >= SilentAfter; unanswered {
		wait = max(wait, silentPace*time.Duration(l.cfg.Strain.Silent-fewSilent))
	}
	return wait
}

// late is the age at which a packet that a later one overtook counts as lost.
func (l *Link) late() time.Duration { return l.trip.late() + l.cfg.Strain.Slack }

// ceiling is the longest wait between tries. Many silent links share the rate of a few.
func (l *Link) ceiling() time.Duration {
	return resendCeiling * time.Duration(max(l.cfg.Strain.Silent/silentShare, l.cfg.Strain.Thrift, 1))
}

// congested reports whether packets are waiting in a queue, which resends would feed.
func (l *Link) congested(now time.Duration) bool {
	return l.cfg.Strain.Air.crowded(now) || l.trip.growing() || l.trip.smoothed+l.cfg.Strain.Slack > hopelessTrip
}

// pingAt is when to ask for an ack if nothing else has by then.
func (l *Link) pingAt() time.Duration {
	alarm := alarmAfter
	if timeout := l.cfg.Strain.Timeout; timeout > 0 && timeout < protocol.Timeout {
		alarm = timeout / 4
	}
	switch waited := l.sent.askedAt - l.sent.waitingSince; {
	case l.sent.waitingSince == Never && l.hold > 0:
		return l.sent.askedAt + pingInterval // the carrier shows that the member is there
	case l.sent.waitingSince == Never:
		return min(l.sentAt+idleInterval, l.sent.askedAt+pingInterval)
	case waited > alarm && l.heardAt+2*idleInterval > l.sent.askedAt:
		return l.sent.askedAt + l.hold + max(l.ceiling()/4, l.leastWait()) // the other end is there, so enough tries will get through
	case waited > alarm:
		return l.sent.askedAt + l.hold + max(l.ceiling()/2, l.leastWait())
	default:
		retryAt := l.sent.askedAt + l.hold + max(2*l.timeout(), min(max(waited/2, pingRetry), l.ceiling()))
		if alarm < alarmAfter {
			retryAt = min(retryAt, l.sent.waitingSince+l.hold+alarm+pingRetry)
		}
		return l.afterOutage(l.sent.askedAt, retryAt)
	}
}

// afterOutage puts off the retry of something that was sent before an outage ended.
func (l *Link) afterOutage(sentAt, retryAt time.Duration) time.Duration {
	if end := l.cfg.Strain.Air.outageEnd; sentAt < end {
		return max(retryAt, end+outageGrace)
	}
	return retryAt
}

// resendAfter is the wait for an ack after the given number of unanswered resends.
func (l *Link) resendAfter(now time.Duration, tries int) time.Duration {
	// The first wait showed that the packet was lost, so the next can be short. Losses come
	// in bursts, and on a long round trip that is what gets through one in time.
	timeout := l.timeout()
	quick, quickWait := quickTriesClean, timeout/2
	switch {
	case tries == 0:
		return timeout
	case l.congested(now):
		quick = 0
	case now < l.lossyUntil:
		quick, quickWait = quickTriesLossy, timeout/4
	}
	if tries <= quick {
		return max(resendFloor, quickWait)
	}
	return min(timeout<<min(tries-quick, 8), max(timeout, l.ceiling()))
}
