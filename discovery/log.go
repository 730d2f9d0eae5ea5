package discovery

import (
	"context"
	"log/slog"
	"time"
)

// logPatience is how long closing waits for the caller's logger.
const logPatience = 50 * time.Millisecond

// logQueue keeps the caller's logger, which may block, outside the engine's locks.
type logQueue struct {
	slog.Handler
	records       chan slog.Record
	stop, stopped chan struct{}
}

func newLogQueue(logger *slog.Logger) *logQueue {
	q := &logQueue{slog.DiscardHandler, make(chan slog.Record, maxLogRecords), make(chan struct{}), make(chan struct{})}
	if logger != nil {
		q.Handler = logger.Handler()
	}
	go q.run()
	return q
}

func (q *logQueue) Handle(_ context.Context, record slog.Record) error {
	select {
	case q.records <- record.Clone():
	default:
	}
	return nil
}

func (q *logQueue) run() {
	defer close(q.stopped)
	for {
		select {
		case record := <-q.records:
			_ = q.Handler.Handle(context.Background(), record) // there is nobody else to tell
		case <-q.stop:
			if len(q.records) == 0 {
				return
			}
		}
	}
}

// close leaves behind a logger that blocks.
func (q *logQueue) close() {
	close(q.stop)
	select {
	case <-q.stopped:
	case <-time.After(logPatience):
	}
}
