package release_test

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/isle-lan/isle-lan/bench/lab"
)

const (
	versionMacro = "ISLE_LAN_API_VERSION"
	probePrefix  = "probe_"
)

var (
	cFunction = regexp.MustCompile(`\b(isle_lan_\w+)\s*\(\s*[^*\s]`) // not the result type of a function pointer
	cMacro    = regexp.MustCompile(`(?m)^#define (ISLE_LAN_\w+)(.*)$`)
)

func cBreaks(t *testing.T, old, later *tree) []string {
	lab.Need(t, "cc", "c++")
	before, after := cSurface(t, old), cSurface(t, later)
	if apiVersion(t, after) > apiVersion(t, before) {
		delete(before, versionMacro)
	}
	return append(before.brokenBy(after), transportBreaks(t, old, later)...)
}

func apiVersion(t *testing.T, s surface) int {
	version, err := strconv.Atoi(cmp.Or(s[versionMacro], "0"))
	must(t, err)
	return version
}

// transportBreaks compiles the old tree's stand-in for the game, which uses the
// C++ class, with the later headers. The class is all inline, so that is its contract.
func transportBreaks(t *testing.T, old, later *tree) []string {
	game := old.path("lan/console/testdata/game")
	if _, err := output(t.TempDir(), "c++", "-std=c++17", "-fsyntax-only",
		"-I", later.includeDir(), "-I", game, "-I", filepath.Dir(game), filepath.Join(game, "game.cpp")); err != nil {
		return []string{"the released game no longer compiles: " + err.Error()}
	}
	return nil
}

// cSurface is what the compiler makes of isle_lan.h. A program with a pointer to
// each function is linked with the library, and its debug information is read.
func cSurface(t *testing.T, tr *tree) surface {
	header, dir := filepath.Join(tr.includeDir(), "isle_lan.h"), t.TempDir()
	s := surface{}
	for _, macro := range cMacro.FindAllStringSubmatch(run(t, "cc", "-E", "-dM", header), -1) {
		s[macro[1]] = strings.TrimSpace(macro[2])
	}

	source := "int main(void) { return 0; }\n"
	probed := map[string]bool{}
	for _, function := range cFunction.FindAllStringSubmatch(run(t, "cc", "-E", "-P", header), -1) {
		if name := function[1]; !probed[name] {
			probed[name] = true
			source += fmt.Sprintf("__typeof__(%[1]s) *%s%[1]s = %[1]s;\n", name, probePrefix)
		}
	}
	probe := filepath.Join(dir, "probe")
	must(t, os.WriteFile(probe+".c", []byte(source), 0o600))
	run(t, "cc", "-g", "-fno-eliminate-unused-debug-types", "-include", header, "-o", probe, probe+".c", tr.cLibrary(t))
	must(t, s.addDebugInfo(probe))
	return s
}

func (s surface) addDebugInfo(program string) error {
	file, err := elf.Open(program)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := file.DWARF()
	if err != nil {
		return err
	}
	for entries := data.Reader(); ; {
		entry, err := entries.Next()
		if entry == nil || err != nil {
			return err
		}
		if entry.Tag == dwarf.TagCompileUnit && !strings.HasSuffix(fmt.Sprint(entry.Val(dwarf.AttrName)), "probe.c") {
			entries.SkipChildren() // the library's own types are not public
		} else if err := s.addEntry(data, entry); err != nil {
			return err
		}
	}
}

func (s surface) addEntry(data *dwarf.Data, entry *dwarf.Entry) error {
	name, _ := entry.Val(dwarf.AttrName).(string)
	name = strings.TrimPrefix(name, probePrefix)
	if !strings.HasPrefix(strings.ToLower(name), "isle_lan") {
		return nil
	}
	switch entry.Tag {
	case dwarf.TagEnumerator:
		s[name] = fmt.Sprint(entry.Val(dwarf.AttrConstValue))
	case dwarf.TagTypedef, dwarf.TagVariable:
		offset, _ := entry.Val(dwarf.AttrType).(dwarf.Offset)
		described, err := data.Type(offset)
		if err != nil {
			return err
		}
		s.addType(name, described)
	}
	return nil
}

// addType leaves out a struct's size and an enum's length, which additions change.
func (s surface) addType(name string, described dwarf.Type) {
	switch described := described.(type) {
	case *dwarf.StructType:
		s[name] = described.Kind
		for _, field := range described.Field {
			s[name+"."+field.Name] = fmt.Sprintf("%s at byte %d", field.Type, field.ByteOffset)
		}
	case *dwarf.EnumType:
		s[name] = "enum"
	default:
		s[name] = described.String()
	}
}
