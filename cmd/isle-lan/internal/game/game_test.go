//go:build unix

package game

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func emptyMachine(t *testing.T, system string) machine {
	root := filepath.Join(t.TempDir(), "[x]") // not to be read as a pattern
	env := map[string]string{"PATH": root + "/none:" + root + "/bin", "APPDATA": root + "/roaming"}
	return machine{system, root + "/home", root + "/own", root + "/work", root, func(name string) string { return env[name] }}
}

func write(t *testing.T, path, text string, mode os.FileMode) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), mode)); err != nil {
		t.Fatal(err)
	}
}

func TestFindsTheGameInItsUsualPlaces(t *testing.T) {
	for system, places := range map[string][]string{
		"linux":   {"own/isle", "bin/isle", "work/isle", "disk/isle", "home/Applications/Isle_Portable-x86_64.AppImage", "own/LEGO_Island-aarch64.AppImage"},
		"darwin":  {"Applications/Isle Portable.app/Contents/MacOS/isle", "home/Applications/Isle Portable.app/Contents/MacOS/isle"},
		"windows": {"own/isle.exe", "bin/isle.exe", "disk/isle.exe"},
	} {
		for _, place := range places {
			m := emptyMachine(t, system)
			path := filepath.Join(m.root, place)
			write(t, path, "isledecomp", 0o700)
			write(t, m.iniPath(Game{}), "[isle]\ndiskpath = "+m.root+"/disk/", 0o600)
			if got, err := m.find(); err != nil || got.String() != path {
				t.Errorf("%s on %s: got %v, %v", place, system, got, err)
			}
		}
	}
}

func TestFindsTheFlatpakAndGivesItTheNetwork(t *testing.T) {
	for _, data := range []string{"var/lib", "home/.local/share"} {
		m := emptyMachine(t, "linux")
		write(t, filepath.Join(m.root, data, "flatpak/app", flatpakID, "current"), "", 0o600)
		if got, err := m.find(); err != nil || !got.Flatpak || got.String() != "flatpak run --share=network org.legoisland.Isle" {
			t.Errorf("%s: got %+v, %v", data, got, err)
		}
	}
}

func TestPassesOverFilesThatAreNotTheGame(t *testing.T) {
	for system, place := range map[string]string{"windows": "own/isle.exe", "linux": "own/isle", "darwin": "own/isle/folder"} {
		m := emptyMachine(t, system)
		write(t, filepath.Join(m.root, place), "Mindscape 1997", 0o600)
		got, err := m.find()
		var notFound *NotFoundError
		if !errors.As(err, &notFound) || !slices.Contains(notFound.Places, filepath.Join(m.root, strings.TrimSuffix(place, "/folder"))) {
			t.Errorf("%s: got %v, %v", system, got, err)
		}
	}
}

func TestSaysWhyAFileWithTheGamesNameWasPassedOver(t *testing.T) {
	for _, c := range []struct{ system, place, says string }{
		{"linux", "home/Applications/Isle_Portable-x86_64.AppImage", " is not marked as executable: if it is the game, run chmod +x on it"},
		{"windows", "own/isle.exe", " is not isle-portable, and the game of 1997 has no multiplayer"},
	} {
		m := emptyMachine(t, c.system)
		path := filepath.Join(m.root, c.place)
		write(t, path, "Mindscape 1997", 0o600)
		if _, err := m.find(); err == nil || !strings.Contains(err.Error(), path+c.says) {
			t.Errorf("%s: got %v", c.system, err)
		}
	}
}

func TestINIPathIsWhereTheGameKeepsIt(t *testing.T) {
	for _, c := range []struct {
		system  string
		flatpak bool
		want    string
	}{
		{"windows", false, "roaming"},
		{"darwin", false, "home/Library/Application Support"},
		{"linux", false, "home/.local/share"},
		{"linux", true, "home/.var/app/org.legoisland.Isle/data"},
	} {
		m := emptyMachine(t, c.system)
		if got := m.iniPath(Game{Flatpak: c.flatpak}); got != filepath.Join(m.root, c.want, "isledecomp/isle/isle.ini") {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestPlayersCommandIsAdaptedToItsPackage(t *testing.T) {
	type result struct {
		Command, INI string
		Flatpak      bool
	}
	for command, want := range map[string]result{
		"flatpak run org.winehq.Wine":                     {"flatpak run org.winehq.Wine", "", false},
		"wine isle.exe":                                   {"wine isle.exe", "", false},
		"isle --ini a.ini --ini b.ini --help":             {"isle --help", "b.ini", false},
		"isle --ini=a.ini":                                {"isle", "a.ini", false},
		"/Games/Isle.app/":                                {"/Games/Isle.app/Contents/MacOS/isle", "", false},
		"org.legoisland.Isle":                             {"flatpak run --share=network org.legoisland.Isle", "", true},
		"/bin/flatpak --user run org.legoisland.Isle":     {"/bin/flatpak --user run --share=network org.legoisland.Isle", "", true},
		"flatpak run --share=network org.legoisland.Isle": {"flatpak run --share=network org.legoisland.Isle", "", true},
	} {
		g, ini, err := FromCommand(strings.Fields(command))
		if diff := cmp.Diff(want, result{g.String(), ini, g.Flatpak}); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", command, err, diff)
		}
	}
	if _, _, err := FromCommand([]string{"isle", "--ini"}); err == nil {
		t.Error("--ini without a path was accepted")
	}
}

func output(t *testing.T, g Game) string {
	t.Helper()
	var out strings.Builder
	if status, err := g.Run(t.Context(), []byte("[isle]\n"), &out, &out); status != 0 || err != nil {
		t.Fatalf("status %d, %v: %s", status, err, &out)
	}
	return out.String()
}

func TestFlatpakGetsItsCopyInsideTheSandbox(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	got := output(t, Game{Command: []string{"sh", "-c", `dirname "$1"; cat "$1"`}, Flatpak: true})
	if want := home + "/.var/app/org.legoisland.Isle/cache\n[isle]\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAppImageIsStartedUnderTheGamesName(t *testing.T) {
	image := filepath.Join(t.TempDir(), "Isle_Portable-x86_64.AppImage")
	if err := os.Symlink("/bin/sh", image); err != nil {
		t.Fatal(err)
	}
	if got := output(t, Game{Command: []string{image, "-c", `ps -o args= -p $$ 2>/dev/null || cat /proc/$$/cmdline`}}); !strings.HasPrefix(got, "isle") {
		t.Errorf("it ran as %q", got)
	}
}
