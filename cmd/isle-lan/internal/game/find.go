package game

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/isle-lan/isle-lan/cmd/isle-lan/internal/isleini"
)

// NotFoundError means that the game is in none of its usual places.
type NotFoundError struct {
	// Places are the files that were looked for, in order.
	Places []string

	passedOver error // why the first file with the game's name did not count
}

func (e *NotFoundError) Error() string {
	places := strings.Join(e.Places, ", ")
	if e.passedOver != nil {
		return fmt.Sprintf("%v. LEGO Island is nowhere else in these places: %s", e.passedOver, places)
	}
	return "LEGO Island is in none of these places: " + places
}

// Find looks for the game in its usual places. Its error is a *[NotFoundError].
func Find() (Game, error) { return thisMachine().find() }

// search remembers where it looked, and stops looking at the first find.
type search struct {
	machine
	places     []string
	found      []string // the command
	passedOver error
}

func (m machine) find() (Game, error) {
	s := search{machine: m}
	program := "isle"
	if m.system == "windows" {
		program = "isle.exe"
	}
	s.inFolders(program, m.ownFolder)
	s.onPath(program)
	s.inFolders(program, m.diskPath(), m.workFolder)
	applications := filepath.Join(m.home, "Applications")
	switch m.system {
	case "darwin":
		inBundle := filepath.Join("Isle Portable.app", "Contents", "MacOS", "isle")
		s.inFolders(inBundle, m.ownFolder, filepath.Join(m.root, "Applications"), applications, m.workFolder)
	case "linux":
		s.inFlatpak(m.dataFolder(), filepath.Join(m.root, "var", "lib"))
		s.inFolders("Isle_Portable*.AppImage", m.ownFolder, applications, m.workFolder)
		s.inFolders("LEGO_Island*.AppImage", m.ownFolder, applications, m.workFolder)
	}
	if s.found == nil {
		return Game{}, &NotFoundError{s.places, s.passedOver}
	}
	return adapt(s.found), nil
}

// diskPath is a good hint, because the game sets it to its own folder at first.
func (m machine) diskPath() string {
	file, err := isleini.Load(m.iniPath(Game{}))
	if err != nil {
		return ""
	}
	return file.Value("isle", "diskpath")
}

func (s *search) note(place string) {
	if !slices.Contains(s.places, place) {
		s.places = append(s.places, place)
	}
}

func (s *search) inFolders(pattern string, folders ...string) {
	for _, folder := range folders {
		if filepath.IsAbs(folder) {
			s.note(filepath.Join(folder, pattern))
			s.try(folder, pattern)
		}
	}
}

func (s *search) onPath(program string) {
	s.note(program + " on the PATH")
	for _, folder := range filepath.SplitList(s.getenv("PATH")) {
		if filepath.IsAbs(folder) {
			s.try(folder, program)
		}
	}
}

func (s *search) inFlatpak(dataFolders ...string) {
	for _, folder := range dataFolders {
		installed := filepath.Join(folder, "flatpak", "app", flatpakID)
		s.note(installed)
		if _, err := os.Stat(installed); err == nil && s.found == nil {
			s.found = []string{flatpakID}
		}
	}
}

func (s *search) try(folder, pattern string) {
	for _, name := range matches(folder, pattern) {
		if path := filepath.Join(folder, name); s.found == nil && s.isGame(path) {
			s.found = []string{path}
		}
	}
}

// matches is not filepath.Glob, which would read the folder as a pattern too.
func matches(folder, pattern string) []string {
	if !strings.Contains(pattern, "*") {
		return []string{pattern}
	}
	var names []string
	entries, _ := os.ReadDir(folder) // a missing folder has no game
	for _, entry := range entries {
		if ok, _ := filepath.Match(pattern, entry.Name()); ok {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (s *search) isGame(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	if s.system == "windows" {
		// The ISLE.EXE of 1997 lies with the game's assets.
		if program, readErr := os.ReadFile(path); !bytes.Contains(program, []byte("isledecomp")) {
			err = cmp.Or(readErr, fmt.Errorf("%s is not isle-portable, and the game of 1997 has no multiplayer", path))
		}
	} else if info.Mode()&0o111 == 0 {
		err = notMarkedError(path)
	}
	s.passedOver = cmp.Or(s.passedOver, err)
	return err == nil
}
