package cli

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestRunTurnsErrorsIntoStatusesAndOneLine(t *testing.T) {
	for _, c := range []struct {
		err    error
		status Status
		stderr string
	}{
		{nil, Done, ""},
		{errors.New("two\nlines\x1b"), Failed, "isle-lan: two lines\n"},
		{fmt.Errorf("bad: %w", Usagef("flag")), WrongUsage, "isle-lan: bad: flag\n"},
		{Status(42), 42, ""},
	} {
		var stderr strings.Builder
		root := &cobra.Command{Use: "isle-lan", RunE: func(*cobra.Command, []string) error { return c.err }}
		root.SetArgs([]string{})
		root.SetErr(&stderr)
		if status := Run(root); status != c.status || stderr.String() != c.stderr {
			t.Errorf("%v gives %d and %q, want %d and %q", c.err, status, &stderr, c.status, c.stderr)
		}
	}
}

func TestWarningsArePlainLines(t *testing.T) {
	var out strings.Builder
	notes := NewNotes(&out)
	log := Warnings(notes).With("interface", "eth0")
	log.Info("routine")
	log.Warn("no port\u009b", "port", 5353)
	notes.Flush()
	if want := "isle-lan: no port (interface eth0, port 5353)\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}

func TestDivertedNotesComeBack(t *testing.T) {
	var stderr, view strings.Builder
	notes := NewNotes(&stderr)
	fmt.Fprintln(notes, "before")
	restore := notes.Divert(&view)
	fmt.Fprintln(notes, "during")
	notes.Flush()
	restore()
	fmt.Fprintln(notes, "after")
	notes.Flush()
	if stderr.String() != "before\nafter\n" || view.String() != "during\n" {
		t.Errorf("stderr got %q, and the view %q", &stderr, &view)
	}
}
