package release_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// A guard lists what a later tree breaks of an older one's interface.
type guard func(t *testing.T, old, later *tree) []string

func TestReleasedGoNamesHold(t *testing.T)          { holdTo(t, goBreaks) }
func TestReleasedCHeadersHold(t *testing.T)         { holdTo(t, cBreaks) }
func TestReleasedCommandsAndFlagsHold(t *testing.T) { holdTo(t, flagBreaks) }
func TestReleasedJSONAndRoutesHold(t *testing.T)    { holdTo(t, jsonBreaks) }

func holdTo(t *testing.T, breaks guard) {
	forEachRelease(t, func(t *testing.T, old *tree) {
		if found := breaks(t, old, today); len(found) > 0 {
			t.Errorf("this breaks the release %s:\n%s", old.name, strings.Join(found, "\n"))
		}
	})
}

func goBreaks(t *testing.T, old, later *tree) []string {
	apidiff := today.program(t, "apidiff", func(path string) error { return goBuild("apidiff", path, ".") })
	return strings.FieldsFunc(run(t, apidiff, old.dir, later.dir), func(r rune) bool { return r == '\n' })
}

// A surface says, for each name that a user can depend on, what it is.
type surface map[string]string

// brokenBy lists the names that are gone or different. Further names break nothing.
func (old surface) brokenBy(later surface) (breaks []string) {
	for _, name := range slices.Sorted(maps.Keys(old)) {
		switch now, kept := later[name]; {
		case !kept:
			breaks = append(breaks, name+": removed")
		case now != old[name]:
			breaks = append(breaks, name+": changed from "+old[name]+" to "+now)
		}
	}
	return breaks
}
