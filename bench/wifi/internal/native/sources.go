package native

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// Sources are files by their paths.
type Sources map[string][]byte

// ReadSources lays the trees over each other.
func ReadSources(trees ...fs.FS) (Sources, error) {
	sources := Sources{}
	for _, tree := range trees {
		err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				sources[name], err = fs.ReadFile(tree, name)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return sources, nil
}

// Digest changes with any name or byte of the sources, and with any of the facts.
func (s Sources) Digest(facts ...any) string {
	hash := sha256.New()
	fmt.Fprintln(hash, facts...)
	for _, name := range slices.Sorted(maps.Keys(s)) {
		fmt.Fprintln(hash, name, len(s[name]))
		hash.Write(s[name])
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// units are the files that a compiler is given.
func (s Sources) units() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(name string) bool {
		return path.Ext(name) != ".c" && path.Ext(name) != ".cc"
	})
}

func (s Sources) writeTo(dir string) error {
	for name, text := range s {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, text, 0o644); err != nil {
			return err
		}
	}
	return nil
}
