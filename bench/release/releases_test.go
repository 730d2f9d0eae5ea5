package release_test

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
)

// releases are the released commits, oldest first. A new release is one more line.
var releases = []string{
	"49cc116d0650c5b37f0761a25931f7c2f7fc0f1b",
}

var onRelease = flag.Bool("on-release", false, "put the first release through the trials in place of today's tree, to see it fail them")

var (
	today    *tree
	buildDir string
)

func TestMain(m *testing.M) {
	root, err := filepath.Abs("../..")
	if err != nil {
		panic(err)
	}
	if buildDir, err = os.MkdirTemp("", "isle-lan-release"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(buildDir)
	today = &tree{name: "today", dir: root}
	// The tests mostly wait for a network. A -parallel flag still wins.
	if err := flag.Set("test.parallel", "12"); err != nil {
		panic(err)
	}
	m.Run()
}

// forEachRelease runs a parallel subtest for each release.
func forEachRelease(t *testing.T, test func(t *testing.T, old *tree)) {
	t.Parallel()
	for _, commit := range releases {
		t.Run(commit[:7], func(t *testing.T) {
			t.Parallel()
			test(t, released(t, commit))
		})
	}
}

// trial runs a parallel test of how today's tree keeps a promise under strain.
func trial(t *testing.T, hosts int, test func(r *room, tried *tree)) {
	t.Parallel()
	test(newTrial(t, hosts))
}

func newTrial(t testing.TB, hosts int) (r *room, tried *tree) {
	old := released(t, releases[0])
	if tried = today; *onRelease {
		tried = old
	}
	return newRoom(t, old, hosts), tried
}

// lanedPeers are the kinds of member that have lanes, credit and far detours.
var lanedPeers = map[language]func(*tree) kind{
	goLibrary: (*tree).inGo,
	cPeer:     (*tree).inC,
}

// trialOfEachPeer is a trial for each of lanedPeers.
func trialOfEachPeer(t *testing.T, hosts int, test func(r *room, tried kind)) {
	t.Parallel()
	for name, peer := range lanedPeers {
		t.Run(string(name), func(t *testing.T) {
			trial(t, hosts, func(r *room, tried *tree) { test(r, peer(tried)) })
		})
	}
}

// released is the tree of a commit. Without the history it skips the test, also
// under CI=true, since a checkout may be shallow or have no .git.
func released(t testing.TB, commit string) *tree {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the releases are compared on Linux")
	}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("it runs without -race, which cannot see into other processes")
	}
	once(t, "touch", touchSources)
	if _, err := output(today.dir, "git", "cat-file", "-e", commit+"^{commit}"); err != nil {
		t.Skipf("the release %.7s is not in this checkout's history; it needs a full clone: %v", commit, err)
	}
	old := &tree{name: commit[:7], dir: filepath.Join(buildDir, commit)}
	once(t, old.dir, func() error { return extract(commit, old.dir) })
	return old
}

// touchSources makes go test run again after any change. It reuses a result
// unless a file that the test itself touched has changed, and compilers do not count.
func touchSources() error {
	return filepath.WalkDir(today.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		_, _ = os.Stat(path) // a file may go meanwhile
		return nil
	})
}
