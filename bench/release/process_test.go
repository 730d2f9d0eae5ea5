package release_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/lab"
)

// patience is far more than anything takes, so that a loaded machine fails no test.
const patience = 60 * time.Second

// A process runs on a host of a lab until its test ends.
type process struct {
	cmd            *exec.Cmd
	stdin          io.WriteCloser
	stdout, stderr transcript
	done           chan struct{}
}

func start(t testing.TB, l *lab.Lab, h lab.Host, program string, args ...string) *process {
	t.Helper()
	p := &process{cmd: l.Command(context.Background(), h, program, args...), done: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = &p.stdout, &p.stderr
	var err error
	p.stdin, err = p.cmd.StdinPipe()
	must(t, err)
	must(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // callers judge by the output
		close(p.done)
	}()
	t.Cleanup(func() {
		_ = p.cmd.Process.Kill() // it may have ended
		<-p.done
	})
	return p
}

// interrupt is Ctrl-C.
func (p *process) interrupt() { _ = p.cmd.Process.Signal(os.Interrupt) }

// signal takes a name such as STOP, which not every system's package syscall has.
func (p *process) signal(t testing.TB, name string) {
	t.Helper()
	run(t, "sh", "-c", fmt.Sprint("kill -", name, " ", p.cmd.Process.Pid))
}

// ended reports whether the process is gone and all its output is collected.
func (p *process) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// A transcript collects what a process writes. It may be read meanwhile.
type transcript struct {
	mu    sync.Mutex
	text  []byte
	taken int
}

func (tr *transcript) Write(b []byte) (int, error) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.text = append(tr.text, b...)
	return len(b), nil
}

func (tr *transcript) String() string {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return string(tr.text)
}

func (tr *transcript) has(text string) bool { return strings.Contains(tr.String(), text) }

// newLines takes the whole lines that have come since the last call.
func (tr *transcript) newLines() string {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	rest := tr.text[tr.taken:]
	whole := rest[:bytes.LastIndexByte(rest, '\n')+1]
	tr.taken += len(whole)
	return string(whole)
}

func eventually(condition func() bool) bool {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if condition() {
			return true
		}
	}
	return false
}
