// Package game finds LEGO Island (isle-portable) and its isle.ini on this
// machine, and runs it.
package game

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const flatpakID = "org.legoisland.Isle"

// Game is a way to start the game. The zero Game only knows where an ordinary
// installation keeps its isle.ini.
type Game struct {
	// Command is the program and its arguments, without --ini.
	Command []string
	// Flatpak means that the game runs in a sandbox with its own folders.
	Flatpak bool
}

// FromCommand takes a player's own command, which must not be empty. The game
// gets only the copy of the settings, so an --ini is taken out and returned.
func FromCommand(command []string) (g Game, iniPath string, err error) {
	kept := []string{command[0]}
	for rest := command[1:]; len(rest) > 0; rest = rest[1:] {
		flag, path, joined := strings.Cut(rest[0], "=")
		if flag != "--ini" {
			kept = append(kept, rest[0])
			continue
		}
		if !joined && len(rest) > 1 {
			rest = rest[1:]
			path = rest[0]
		}
		if path == "" {
			return Game{}, "", errors.New("--ini in the game's command needs a path")
		}
		iniPath = path
	}
	return adapt(kept), iniPath, nil
}

// adapt makes a command for a packaged game do what the player wants of it.
func adapt(command []string) Game {
	switch name := filepath.Base(command[0]); {
	case name == flatpakID: // Flatpak's own launcher script, which takes no options
		return adapt(slices.Concat([]string{"flatpak", "run", flatpakID}, command[1:]))
	case name == "flatpak" && slices.Contains(command, "run") && strings.Contains(strings.Join(command, " "), flatpakID):
		if !slices.Contains(command, "--share=network") {
			command = slices.Insert(command, slices.Index(command, "run")+1, "--share=network")
		}
		return Game{Command: command, Flatpak: true}
	case filepath.Ext(name) == ".app":
		command[0] = filepath.Join(command[0], "Contents", "MacOS", "isle")
	}
	return Game{Command: command}
}

func (g Game) String() string { return strings.Join(g.Command, " ") }

// INIPath is where this game keeps its isle.ini. The file need not exist.
func (g Game) INIPath() string { return thisMachine().iniPath(g) }

// machine is what decides where things are.
type machine struct {
	system     string // as in GOOS
	home       string
	ownFolder  string // the one that isle-lan is in
	workFolder string
	root       string // above the system's own folders
	getenv     func(string) string
}

// thisMachine leaves empty what it cannot find out.
func thisMachine() machine {
	m := machine{system: runtime.GOOS, root: "/", getenv: os.Getenv}
	m.home, _ = os.UserHomeDir()
	m.workFolder, _ = os.Getwd()
	if self, err := os.Executable(); err == nil {
		m.ownFolder = filepath.Dir(self)
	}
	return m
}

func (m machine) dataFolder() string {
	switch m.system {
	case "windows":
		return cmp.Or(m.getenv("APPDATA"), filepath.Join(m.home, "AppData", "Roaming"))
	case "darwin":
		return filepath.Join(m.home, "Library", "Application Support")
	}
	return cmp.Or(m.getenv("XDG_DATA_HOME"), filepath.Join(m.home, ".local", "share"))
}

// sandboxFolder has the same path inside the Flatpak and outside.
func (m machine) sandboxFolder() string { return filepath.Join(m.home, ".var", "app", flatpakID) }

func (m machine) iniPath(g Game) string {
	data := m.dataFolder()
	if g.Flatpak {
		data = filepath.Join(m.sandboxFolder(), "data")
	}
	return filepath.Join(data, "isledecomp", "isle", "isle.ini")
}
