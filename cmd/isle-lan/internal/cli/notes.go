package cli

import (
	"io"
	"time"
)

// Notes is a writer that never waits, for warnings from code that must keep
// running. Each Write is one line; while 64 are unread, more are dropped.
type Notes chan string

// NewNotes returns empty Notes.
func NewNotes() Notes { return make(Notes, 64) }

func (n Notes) Write(line []byte) (int, error) {
	select {
	case n <- string(line):
	default:
	}
	return len(line), nil
}

// CopyTo passes lines on to w until stop is called, which gives w a moment to
// take those that remain.
func (n Notes) CopyTo(w io.Writer) (stop func()) {
	stopped, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for {
			select {
			case line := <-n:
				_, _ = io.WriteString(w, line) // there is nowhere else to report
			case <-stopped:
				if len(n) == 0 {
					return
				}
			}
		}
	}()
	return func() {
		close(stopped)
		AwaitOutput(done)
	}
}

// AwaitOutput waits for a goroutine that prints its last words, but not for
// long: whoever reads them may have stopped.
func AwaitOutput(done <-chan struct{}) {
	select {
	case <-done:
	case <-time.After(time.Second):
	}
}
