package main

import (
	"context"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/isle-lan/isle-lan/bench"
	"github.com/isle-lan/isle-lan/bench/lab"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/cli"
	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/clitest"
)

const leaveFullScreen = "\x1b[?1049l"

// startInTerminal runs isle-lan on host 1 in an 80x24 terminal. What it draws is its Stdout.
func startInTerminal(t *testing.T, l *lab.Lab, noColor string, args ...string) (p *clitest.Process, keyboard *os.File) {
	t.Helper()
	keyboard, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		terminal.Close()
		keyboard.Close()
	})
	if err := pty.Setsize(keyboard, &pty.Winsize{Cols: 80, Rows: 24}); err != nil {
		t.Fatal(err)
	}
	cmd := clitest.Command(t, l, 1, args...)
	cmd.Env = []string{"TERM=xterm-256color", "NO_COLOR=" + noColor}
	cmd.Stdin, cmd.Stdout = terminal, terminal
	p = clitest.StartCommand(t, cmd)
	go io.Copy(&p.Stdout, keyboard) //nolint:errcheck // it fails when the test closes the terminal
	return p, keyboard
}

func pressKeys(t *testing.T, keyboard *os.File, keys string) {
	t.Helper()
	if _, err := keyboard.WriteString(keys); err != nil {
		t.Fatal(err)
	}
}

// awaitDrawn is AwaitText for a terminal, which holds text back past the process's end.
func awaitDrawn(t *testing.T, p *clitest.Process, text string) {
	t.Helper()
	clitest.Await(t, text, func() bool { return strings.Contains(p.Stdout.String(), text) })
}

func TestJoinInATerminalShowsTheRoomUntilAKeyLeaves(t *testing.T) {
	t.Parallel()
	color := regexp.MustCompile(`\x1b\[([0-9]+;)*(3[0-8]|9[0-7])(;[0-9]+)*m`)
	for name, c := range map[string]struct{ key, noColor string }{"q": {"q", ""}, "Ctrl-C without colour": {"\x03", "yes"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := lab.New(t, 2)
			ann := joinDen(t, l, 2, "--name", "Ann")
			p, keyboard := startInTerminal(t, l, c.noColor, "join", "den", "--name", "Bob")
			for _, text := range []string{"Ann", "Bob", "host", "you", "PING", "LOSS", "ms", "0%", "q leave"} {
				p.AwaitText(text)
			}
			id := ann.AwaitEvents(1, "state", 0)[0].ID
			pressKeys(t, keyboard, c.key)
			p.WantStatus(0)
			ann.wantLeave(t, id, "left")
			awaitDrawn(t, p, leaveFullScreen)
			if got, want := color.MatchString(p.Stdout.String()), c.noColor == ""; got != want {
				t.Errorf("colour is %v, want %v", got, want)
			}
		})
	}
}

func TestListWatchInATerminalRestoresItOnASignal(t *testing.T) {
	t.Parallel()
	l := lab.New(t, 2)
	joinDen(t, l, 2)
	p, _ := startInTerminal(t, l, "", "list", "--watch")
	p.AwaitText("PLAYERS")
	p.Signal(os.Interrupt)
	p.WantStatus(0)
	awaitDrawn(t, p, leaveFullScreen)
}

func TestBenchRedrawsItsProgressOnlyIfStdoutIsATerminal(t *testing.T) {
	t.Setenv("TERM", "xterm")
	for piped, want := range map[bool]string{false: "\rMeasuring wired (1 of 1): 0 s", true: "Measuring wired (1 of 1)\r\n"} {
		keyboard, terminal, err := pty.Open()
		if err != nil {
			t.Skipf("no pseudo-terminal: %v", err)
		}
		cmd := newBenchCommand(func(context.Context, bench.Scenario) (bench.Result, error) { return bench.Result{}, nil })
		cmd.SetArgs([]string{"--profile", "wired"})
		cmd.SetErr(terminal)
		if cmd.SetOut(terminal); piped {
			cmd.SetOut(io.Discard)
		}
		go func() {
			defer terminal.Close()
			_ = cli.Run(cmd) // a failure shows in what the terminal got
		}()
		got, _ := io.ReadAll(keyboard) // it fails when the terminal is closed
		keyboard.Close()
		if !strings.HasPrefix(string(got), want) {
			t.Errorf("the terminal got %q, want it to start with %q", got, want)
		}
	}
}

func TestCommandWithoutAViewDoesNotQueryTheTerminal(t *testing.T) {
	t.Parallel()
	p, _ := startInTerminal(t, lab.New(t, 1), "", "version")
	p.WantStatus(0)
	awaitDrawn(t, p, "\n")
	if out := p.Stdout.String(); strings.Contains(out, "\x1b") {
		t.Errorf("the terminal got %q", out)
	}
}
