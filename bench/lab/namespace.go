package lab

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
)

// namespace is a network namespace, held open by a process that waits for the
// end of its input.
type namespace struct {
	holder *exec.Cmd
	input  io.Closer
	id     string // as /proc shows it: net:[inode]
	closed sync.Once
}

func newNamespace() (*namespace, error) {
	if runtime.GOOS != "linux" {
		return nil, fmt.Errorf("%w: network namespaces need Linux", ErrUnavailable)
	}
	holder := exec.CommandContext(context.Background(), "unshare", "--net", "sh", "-c", "echo ready; exec cat")
	input, err := startHolder(holder)
	if err != nil {
		return nil, fmt.Errorf("%w: network namespaces need root: %w", ErrUnavailable, err)
	}
	space := &namespace{holder: holder, input: input}
	if space.id, err = os.Readlink(space.path()); err != nil {
		space.close()
		return nil, err
	}
	return space, nil
}

// startHolder starts a command and waits for the line that says it is ready.
func startHolder(holder *exec.Cmd) (input io.Closer, err error) {
	var complaint bytes.Buffer
	holder.Stderr = &complaint
	if input, err = holder.StdinPipe(); err != nil {
		return nil, err
	}
	output, err := holder.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := holder.Start(); err != nil {
		return nil, err
	}
	if _, err := bufio.NewReader(output).ReadString('\n'); err != nil {
		err = holder.Wait()
		return nil, fmt.Errorf("%w: %s", err, strings.TrimSpace(complaint.String()))
	}
	return input, nil
}

func (n *namespace) pid() int { return n.holder.Process.Pid }

func (n *namespace) path() string { return fmt.Sprintf("/proc/%d/ns/net", n.pid()) }

func (n *namespace) close() {
	n.closed.Do(func() {
		n.killResidents()
		_ = n.input.Close()
		_ = n.holder.Wait()
	})
}

// killResidents spares the holder, which keeps the namespace's id from being
// given to another while the search runs.
func (n *namespace) killResidents() {
	links, _ := filepath.Glob("/proc/[0-9]*/ns/net")
	for _, link := range links {
		pid, _ := strconv.Atoi(strings.Split(link, "/")[2])
		if id, err := os.Readlink(link); err != nil || id != n.id || pid == n.pid() {
			continue
		}
		if process, err := os.FindProcess(pid); err == nil {
			_ = process.Kill()
			_ = process.Release()
		}
	}
}
