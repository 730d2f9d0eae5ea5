package discovery

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// logPatience is how long closing waits for the caller's logger.
const logPatience = 50 * time.Millisecond

// QueueLog returns a logger that never waits, for use in a loop or under a
// lock. Its records reach logger in order, from another goroutine; while 256
// are waiting, more are dropped. A nil logger is silent.
//
// Nothing needs closing. flush waits until logger has taken every record, and
// leaves it behind if that takes longer than patience.
func QueueLog(logger *slog.Logger) (queued *slog.Logger, flush func(patience time.Duration)) {
	q := &logQueue{}
	if logger == nil {
		return slog.New(slog.DiscardHandler), q.flush
	}
	return slog.New(queueHandler{q, logger.Handler()}), q.flush
}

type logQueue struct {
	mu      sync.Mutex
	waiting []logEntry
	drained chan struct{} // nil unless a goroutine is draining, which closes it
}

type logEntry struct {
	to     slog.Handler
	record slog.Record
}

func (q *logQueue) put(entry logEntry) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == maxLogRecords {
		return
	}
	q.waiting = append(q.waiting, entry)
	if q.drained == nil {
		q.drained = make(chan struct{})
		go q.drain()
	}
}

func (q *logQueue) drain() {
	ctx := context.Background()
	for entry, ok := q.take(); ok; entry, ok = q.take() {
		if entry.to.Enabled(ctx, entry.record.Level) {
			_ = entry.to.Handle(ctx, entry.record) // there is nobody else to tell
		}
	}
}

// take ends the draining when it finds nothing.
func (q *logQueue) take() (entry logEntry, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 {
		close(q.drained)
		q.waiting, q.drained = nil, nil
		return entry, false
	}
	entry, q.waiting = q.waiting[0], q.waiting[1:]
	return entry, true
}

func (q *logQueue) flush(patience time.Duration) {
	q.mu.Lock()
	drained := q.drained
	q.mu.Unlock()
	if drained == nil {
		return
	}
	select {
	case <-drained:
	case <-time.After(patience):
	}
}

type queueHandler struct {
	queue *logQueue
	to    slog.Handler
}

// Enabled leaves the question to drain, since asking may block too.
func (queueHandler) Enabled(context.Context, slog.Level) bool { return true }

func (h queueHandler) Handle(_ context.Context, record slog.Record) error {
	h.queue.put(logEntry{h.to, record.Clone()})
	return nil
}

func (h queueHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return queueHandler{h.queue, h.to.WithAttrs(attrs)}
}

func (h queueHandler) WithGroup(name string) slog.Handler {
	return queueHandler{h.queue, h.to.WithGroup(name)}
}
