package game

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	// quitTime is how long a game that was asked to quit has to save.
	quitTime = 10 * time.Second
	// signalLag covers a Ctrl-C that ends the game before it ends the context.
	signalLag = 200 * time.Millisecond
)

// Run runs the game with settings as its isle.ini, in a private file that is
// gone afterwards. The status is the game's, or 128 plus the signal that ended
// it. When ctx ends, Run asks the game to quit, waits, and returns ctx's error.
func (g Game) Run(ctx context.Context, settings []byte, stdout, stderr io.Writer) (status int, err error) {
	iniPath, err := g.writePrivate(settings)
	if err != nil {
		return 0, fmt.Errorf("cannot write the game's copy of isle.ini: %w", err)
	}
	defer os.Remove(iniPath)

	cmd := exec.CommandContext(ctx, g.Command[0], slices.Concat(g.Command[1:], []string{"--ini", iniPath})...)
	if errors.Is(cmd.Err, exec.ErrDot) {
		cmd.Err = nil // the player named this program, and on Windows means the one here
	}
	if strings.EqualFold(filepath.Ext(cmd.Path), ".AppImage") {
		cmd.Args[0] = "isle" // under any other name it starts the settings tool
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, stdout, stderr
	cmd.Cancel = func() error { return askToQuit(cmd.Process) }
	cmd.WaitDelay = quitTime
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("cannot start the game: %w", explainStart(cmd.Path, err))
	}
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return 0, fmt.Errorf("waiting for the game: %w", err)
	}
	if status = exitStatus(cmd.ProcessState); status != 0 {
		select {
		case <-ctx.Done():
		case <-time.After(signalLag):
		}
	}
	return status, ctx.Err()
}

// explainStart tells apart the slips that the system calls "permission denied".
func explainStart(program string, err error) error {
	switch info, statErr := os.Stat(program); {
	case statErr != nil:
		return err
	case info.IsDir():
		return fmt.Errorf("%s is a folder: name the game's program in it", program)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not an ordinary file: name the game's program", program)
	case errors.Is(err, os.ErrPermission) && runtime.GOOS != "windows" && info.Mode()&0o111 == 0:
		return notMarkedError(program)
	default:
		return err
	}
}

func notMarkedError(program string) error {
	return fmt.Errorf("%s is not marked as executable: if it is the game, run chmod +x on it", program)
}

func (g Game) writePrivate(settings []byte) (path string, err error) {
	folder := os.TempDir()
	if g.Flatpak { // which has a /tmp of its own
		folder = filepath.Join(thisMachine().sandboxFolder(), "cache")
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return "", err
		}
	}
	if folder, err = filepath.Abs(folder); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(folder, "isle-lan-*.ini")
	if err != nil {
		return "", err
	}
	_, err = file.Write(settings)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

// askToQuit has the effect of closing the game's window, so the game saves.
func askToQuit(process *os.Process) error {
	if runtime.GOOS == "windows" {
		return exec.Command("taskkill", "/PID", strconv.Itoa(process.Pid)).Run()
	}
	return process.Signal(syscall.SIGTERM)
}

func exitStatus(state *os.ProcessState) int {
	if wait, ok := state.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return 128 + int(wait.Signal())
	}
	return state.ExitCode()
}
