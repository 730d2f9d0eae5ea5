package link

import (
	"time"

	"github.com/isle-lan/isle-lan/lan/internal/wire"
)

// A receiver whose application does not read makes its senders wait, by sending
// them no CREDIT. It goes on acknowledging, so the link stays alive, and states
// and the membership lane pass.

// credit is the sender's side.
type credit struct {
	required    bool // the other end grants credit; otherwise there is no limit
	used, limit wire.Credit
	// leaving lets a member that is closing finish, although the other end has paused.
	leaving bool

	blockedSince time.Duration // see Link.BlockedSince
	behind       bool          // see Link.Behind
}

func (c *credit) available() bool {
	reserve := 0
	if c.leaving {
		reserve = wire.LeavingCredit
	}
	return !c.required || c.used.Since(c.limit) < reserve
}

// noteWaiting follows each attempt to send.
func (c *credit) noteWaiting(now time.Duration, hasData bool) {
	if hasData && !c.available() {
		c.blockedSince, c.behind = min(c.blockedSince, now), true
	} else {
		c.blockedSince = Never
	}
}

// noteBacklog follows each ack.
func (c *credit) noteBacklog(backlog int) {
	if caughtUp := c.blockedSince == Never && backlog < wire.CreditWindow; caughtUp {
		c.behind = false
	}
}

func (l *Link) onCredit(entry []byte) error {
	control, err := wire.ParseControl(entry)
	if err != nil {
		return ErrViolation
	}
	if c := &l.out.credit; control.Limit.Since(c.limit) > 0 {
		c.limit, c.blockedSince = control.Limit, Never
	}
	return nil
}

// granter is the receiver's side.
type granter struct {
	used, limit wire.Credit
	paused      bool
}

// Pause stops granting credit, while the application has messages from this link to read.
func (l *Link) Pause() { l.granter.paused = true }

// Resume ends a Pause, and reports whether Poll now has credit to grant.
func (l *Link) Resume() (due bool) {
	l.granter.paused = false
	return l.grantDue()
}

// Withholding reports whether the other end has had to stop because of a Pause.
func (l *Link) Withholding() bool {
	g := &l.granter
	return l.cfg.hasLanes() && g.paused && g.used.Since(g.limit) >= 0
}

// grantDue waits until a quarter of the window is used, so that most messages draw no CREDIT.
func (l *Link) grantDue() bool {
	g := &l.granter
	return l.cfg.hasLanes() && !g.paused && g.limit.Since(g.used) <= wire.CreditWindow*3/4
}

func (l *Link) grant() {
	if g := &l.granter; l.grantDue() {
		g.limit = g.used + wire.CreditWindow
		l.Queue(Entry{Type: wire.FrameControl, Lane: wire.MembershipLane, Bytes: wire.Control{Kind: wire.ControlCredit, Limit: g.limit}.Append(nil)})
	}
}

// needsCredit reports whether an entry waits for the application to read it.
func needsCredit(t wire.FrameType, entry []byte) bool {
	kind := wire.ControlKind(entry[0])
	return t == wire.FrameMessage || kind == wire.ControlMail || kind == wire.ControlJoin
}

// charge counts a segment that has come, against what its sender was allowed.
func (l *Link) charge(seg wire.Segment) error {
	if seg.Lane == wire.MembershipLane || !l.cfg.hasLanes() {
		return nil
	}
	g := &l.granter
	if g.used.Since(g.limit) >= wire.LeavingCredit {
		return ErrViolation
	}
	g.used += wire.Credit(seg.Cost())
	return nil
}
