package roomview

import (
	"strings"
	"sync"
)

// warnings are the newest lines since the last frame, as many as it can show.
type warnings struct {
	mu    sync.Mutex
	lines []string
}

func (w *warnings) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lines = append(w.lines, strings.TrimSpace(string(line)))
	w.lines = w.lines[max(0, len(w.lines)-newsLines):]
	return len(line), nil
}

func (w *warnings) take() (lines []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	lines, w.lines = w.lines, nil
	return lines
}
