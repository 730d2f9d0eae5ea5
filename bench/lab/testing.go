package lab

import (
	"errors"
	"os"
	"testing"
)

// New is Up for a test, which it cleans up after. Where there can be no lab it
// skips the test with the reason, or fails it if CI=true.
func New(t testing.TB, hosts int) *Lab {
	t.Helper()
	l, err := Up(hosts)
	check(t, err)
	t.Cleanup(l.Close)
	return l
}

// Avahi is StartAvahi for a test, by the same rule as New.
func (l *Lab) Avahi(t testing.TB, h Host) *Avahi {
	t.Helper()
	avahi, err := l.StartAvahi(h)
	check(t, err)
	t.Cleanup(avahi.Close)
	return avahi
}

// Need skips the test if a program is not installed, or fails it if CI=true.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	check(t, findPrograms(programs...))
}

func check(t testing.TB, err error) {
	t.Helper()
	switch {
	case errors.Is(err, ErrUnavailable) && os.Getenv("CI") != "true":
		t.Skip(err)
	case err != nil:
		t.Fatal(err)
	}
}
