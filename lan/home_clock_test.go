package lan_test

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A time.Time from time.Now also holds the monotonic clock, and these are the
// only methods that keep to it. Every other one reads the wall clock or drops
// the monotonic one, and the makers give a time that has none.
var (
	monotonicMethods = []string{"Add", "Sub", "Before", "After", "Equal", "Compare", "IsZero"}
	wallTimeMakers   = []string{"Date", "Parse", "ParseInLocation", "Unix", "UnixMicro", "UnixMilli"}
)

type listedPackage struct {
	ImportPath, Dir, Export string
	GoFiles                 []string
}

// A test cannot step the machine's clock, so this one shows that nothing could notice.
func TestNothingInARoomReadsTheWallClock(t *testing.T) {
	const module = "github.com/isle-lan/isle-lan/"
	listing, err := exec.Command("go", "list", "-export", "-deps", "-json=ImportPath,Dir,Export,GoFiles",
		module+"lan/...", module+"cmd/isle-lan/internal/nearby").Output()
	must(t, err)
	packages := map[string]listedPackage{}
	for lines := json.NewDecoder(bytes.NewReader(listing)); lines.More(); {
		var p listedPackage
		must(t, lines.Decode(&p))
		packages[p.ImportPath] = p
	}
	files := token.NewFileSet()
	checker := types.Config{Importer: importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(packages[path].Export)
	})}
	readings := func(sources ...*ast.File) (places []string) {
		info := types.Info{Uses: map[*ast.Ident]types.Object{}}
		_, err := checker.Check("", files, sources, &info)
		must(t, err)
		for name, object := range info.Uses {
			if f, ok := object.(*types.Func); ok && readsWallClock(f) {
				places = append(places, files.Position(name.Pos()).String()+": "+f.FullName())
			}
		}
		return places
	}

	bad, err := parser.ParseFile(files, "bad.go", `package bad; import "time"; var _ = time.Unix(time.Now().Round(0).Unix(), 0)`, 0)
	must(t, err)
	if got := readings(bad); len(got) != 3 || packages[module+"discovery"].Dir == "" {
		t.Fatalf("the check is blind: it found %q in %d packages", got, len(packages))
	}
	for path, p := range packages {
		if !strings.HasPrefix(path, module) {
			continue
		}
		sources := make([]*ast.File, len(p.GoFiles))
		for i, name := range p.GoFiles {
			sources[i], err = parser.ParseFile(files, filepath.Join(p.Dir, name), nil, 0)
			must(t, err)
		}
		for _, place := range readings(sources...) {
			t.Error(place, "depends on the wall clock")
		}
	}
}

func readsWallClock(f *types.Func) bool {
	if strings.Contains(f.FullName(), "time.Time).") {
		return !slices.Contains(monotonicMethods, f.Name())
	}
	return f.FullName() == "time."+f.Name() && slices.Contains(wallTimeMakers, f.Name())
}
