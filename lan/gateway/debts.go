package gateway

import "time"

const (
	// clickTime is how long a host may leave a click unanswered before its gateway
	// asks for a snapshot. A game may ignore a click, but never that.
	clickTime = time.Second
	// hangTime is how long a host may leave a snapshot request unanswered.
	hangTime = 10 * time.Second
	// silenceTime is how long another host gets. One that can hand over has by then.
	silenceTime = clickTime + hangTime + 4*time.Second
)

// debt counts the requests of one kind that await an answer.
type debt struct {
	count int
	since time.Time // of the first request, or of the last answer
}

func (d *debt) add(now time.Time) {
	if d.count++; d.count == 1 {
		d.since = now
	}
}

func (d *debt) pay(now time.Time) { d.count, d.since = max(d.count-1, 0), now }

// debts are the answers that are owed between a game and its host, or by the
// game if it is host. Only answers show that a game runs: its socket has a thread
// of its own, and it sends no states in its menus. A new host starts with none.
type debts struct {
	snapshots, clicks debt // owed by the game
	host              debt // owed to the game; any answer settles it
	wantsSnapshot     bool // among what the host owes
	reported          bool // that the host is silent
}

// remedy is what the gateway does about a debt that is overdue.
type remedy uint8

const (
	noRemedy remedy = iota
	askForSnapshot
	handOver
	reportHost
)

// received notes a message that the game gets.
func (d *debts) received(kind messageType, hosting bool, now time.Time) {
	switch {
	case hosting && kind == typeSnapshotRequest:
		d.snapshots.add(now)
	case hosting && kind == typeClick:
		d.clicks.add(now)
	case kind == typeSnapshot || kind == typeWorldEvent:
		d.forgiveHost()
	}
}

// sent notes a message from the game.
func (d *debts) sent(m message, hosting bool, now time.Time) {
	switch {
	case m.kind() == typeSnapshot:
		d.snapshots.pay(now)
	case m.kind() == typeWorldEvent:
		d.clicks.pay(now)
	case m.asksHost() && !hosting && m.target() == toHost:
		d.host.add(now)
		d.wantsSnapshot = d.wantsSnapshot || m.kind() == typeSnapshotRequest
	}
}

func (d *debts) forgiveHost() { d.host, d.wantsSnapshot, d.reported = debt{}, false, false }

// next is the remedy that falls due first, and when. A game that is known to
// hang gets no second period of grace.
func (d *debts) next(hung bool) (remedy, time.Time) {
	switch {
	case d.snapshots.count > 0 && hung:
		return handOver, d.snapshots.since
	case d.snapshots.count > 0:
		return handOver, d.snapshots.since.Add(hangTime)
	case d.clicks.count > 0:
		return askForSnapshot, d.clicks.since.Add(clickTime)
	case d.host.count > 0 && !d.reported:
		return reportHost, d.host.since.Add(silenceTime)
	default:
		return noRemedy, time.Time{}
	}
}
