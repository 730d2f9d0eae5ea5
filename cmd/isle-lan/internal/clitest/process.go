package clitest

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/lab"
)

// patience is far more than anything takes, so that a loaded machine fails no test.
const patience = 45 * time.Second

// Output collects what a process writes. It may be read meanwhile.
type Output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *Output) Write(b []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(b)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Process is a running program. It is killed when its test ends.
type Process struct {
	Stdout, Stderr Output

	t     testing.TB
	cmd   *exec.Cmd
	ended chan struct{}
}

// Command prepares isle-lan on a host, for [StartCommand].
func Command(t testing.TB, l *lab.Lab, h lab.Host, args ...string) *exec.Cmd {
	t.Helper()
	return l.Command(context.Background(), h, Binary(t), args...)
}

// Start starts isle-lan on a host.
func Start(t testing.TB, l *lab.Lab, h lab.Host, args ...string) *Process {
	t.Helper()
	return StartCommand(t, Command(t, l, h, args...))
}

// StartLocal starts isle-lan outside any lab. The arguments must keep it off
// the network.
func StartLocal(t testing.TB, args ...string) *Process {
	t.Helper()
	return StartCommand(t, exec.Command(Binary(t), args...))
}

// StartCommand starts cmd, and collects its stdout and stderr unless they are set.
func StartCommand(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, cmd: cmd, ended: make(chan struct{})}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.Stdout
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &p.Stderr
	}
	cmd.WaitDelay = time.Second // a child of the process may hold the pipes
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait() // Process.Wait reports the status
		close(p.ended)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended
		<-p.ended
	})
	return p
}

// Signal sends the process a signal.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	if err := p.cmd.Process.Signal(signal); err != nil {
		p.fail("sending " + signal.String() + ": " + err.Error())
	}
}

// Ended reports whether the process has ended and all its output is collected.
func (p *Process) Ended() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// Wait returns the exit status, or -1 if a signal ended the process.
func (p *Process) Wait() int {
	p.t.Helper()
	p.Await("its end", p.Ended)
	return p.cmd.ProcessState.ExitCode()
}

// WantStatus waits for the end, and fails the test on any other exit status.
func (p *Process) WantStatus(want int) {
	p.t.Helper()
	if p.Wait() != want {
		p.fail("unexpected " + p.cmd.ProcessState.String())
	}
}

// Await waits for a condition, and fails the test if the process ends first.
func (p *Process) Await(what string, condition func() bool) {
	p.t.Helper()
	met := false
	eventually(func() bool {
		ended := p.Ended()
		met = condition()
		return met || ended
	})
	if !met {
		p.fail("waited in vain for " + what)
	}
}

// Await waits for a condition, and fails the test if it does not come.
func Await(t testing.TB, what string, condition func() bool) {
	t.Helper()
	if !eventually(condition) {
		t.Fatalf("waited in vain for %q", what)
	}
}

func eventually(condition func() bool) bool {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if condition() {
			return true
		}
	}
	return false
}

// AwaitText waits until the process has written text to stdout or stderr.
func (p *Process) AwaitText(text string) {
	p.t.Helper()
	p.Await(text, func() bool {
		return strings.Contains(p.Stdout.String(), text) || strings.Contains(p.Stderr.String(), text)
	})
}

func (p *Process) fail(why string) {
	p.t.Helper()
	tail := func(o *Output) string {
		text := o.String()
		return text[max(0, len(text)-2000):]
	}
	p.t.Fatalf("%s: %s\nstdout ends:\n%s\nstderr ends:\n%s", p.cmd, why, tail(&p.Stdout), tail(&p.Stderr))
}

// JSONLines decodes each whole line that the process has written to stdout.
func JSONLines[T any](p *Process) []T {
	p.t.Helper()
	var values []T
	for line := range bytes.Lines([]byte(p.Stdout.String())) {
		if !bytes.HasSuffix(line, []byte("\n")) {
			break
		}
		var value T
		if err := json.Unmarshal(line, &value); err != nil {
			p.fail("a line is not JSON: " + err.Error())
		}
		values = append(values, value)
	}
	return values
}
