//go:build linux

package main

import (
	"bufio"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/isle-lan/isle-lan/bench/lab"
	"github.com/isle-lan/isle-lan/protocol"
)

// With commandVariable set, the test binary is the command.
const commandVariable = "ISLE_LAN_SOAK"

func TestMain(m *testing.M) {
	if os.Getenv(commandVariable) != "" {
		main()
	}
	m.Run()
}

// soakInLab runs the command, and calls met once its members have met.
func soakInLab(t *testing.T, args string, met func(*os.Process)) (status int, output string) {
	t.Parallel()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := lab.New(t, 1).Command(t.Context(), 1, self, strings.Fields(args)...)
	cmd.Env = append(os.Environ(), commandVariable+"=1")
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(pipe); lines.Scan(); {
		if output += lines.Text() + "\n"; strings.Contains(lines.Text(), "have met") {
			met(cmd.Process)
		}
	}
	_ = cmd.Wait() // the status tells
	return cmd.ProcessState.ExitCode(), output
}

func TestAShortRunPasses(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]string{
		"churn -members 5 -for 10s":          "slowest leave",
		"flood -datagrams 20000 -rooms 1000": "nobody was dropped",
	} {
		t.Run(args, func(t *testing.T) {
			status, output := soakInLab(t, args, func(*os.Process) {})
			if status != 0 || !strings.Contains(output, want) || !strings.HasSuffix(output, "no promise was broken\n") {
				t.Errorf("status %d:\n%s", status, output)
			}
		})
	}
}

func TestARunFailsWhenItsMembersLoseEachOther(t *testing.T) {
	t.Parallel()
	for _, args := range []string{"churn -here -members 5 -for 30s", "flood -here"} {
		t.Run(args, func(t *testing.T) {
			status, output := soakInLab(t, args, func(p *os.Process) {
				_ = p.Signal(syscall.SIGSTOP) // the status tells if these failed
				time.Sleep(protocol.Timeout + time.Second/2)
				_ = p.Signal(syscall.SIGCONT)
			})
			if status != statusFailed || !strings.Contains(output, "a live member was dropped") {
				t.Errorf("status %d:\n%s", status, output)
			}
		})
	}
}
