package discovery

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// pausedLog takes no line until resume is closed.
type pausedLog struct {
	resume chan struct{}
	lines  []string
}

func (l *pausedLog) Write(line []byte) (int, error) {
	<-l.resume
	l.lines = append(l.lines, string(line))
	return len(line), nil
}

func TestAQueuedLogNeverWaitsAndKeepsTheOldestRecordsInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		out := &pausedLog{resume: make(chan struct{})}
		log, flush := QueueLog(slog.New(slog.NewTextHandler(out, nil)))
		log = log.WithGroup("room").With("name", "den")
		start := time.Now()
		for i := range 2 * maxLogRecords {
			log.Warn("trouble", "n", i)
			synctest.Wait()
		}
		if flush(time.Second); time.Since(start) != time.Second {
			t.Errorf("logging and a flush of 1s took %v", time.Since(start))
		}

		close(out.resume)
		flush(time.Second)
		if want := 1 + maxLogRecords; len(out.lines) != want {
			t.Errorf("got %d lines, want %d", len(out.lines), want)
		}
		for i, line := range out.lines {
			if want := fmt.Sprintf("room.name=den room.n=%d\n", i); !strings.HasSuffix(line, want) {
				t.Fatalf("got %q, want %q", line, want)
			}
		}
	})
}

func TestAQueuedLogKeepsItsLevelAndGoesOnAfterAFlush(t *testing.T) {
	var out strings.Builder
	log, flush := QueueLog(slog.New(slog.NewTextHandler(&out, nil)))
	log.Debug("routine")
	flush(time.Minute)
	log.Warn("trouble")
	flush(time.Minute)
	if text := out.String(); strings.Contains(text, "routine") || !strings.Contains(text, "trouble") {
		t.Errorf("got %q", text)
	}
}
