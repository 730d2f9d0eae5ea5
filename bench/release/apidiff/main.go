// Command apidiff prints a line for each exported name of one tree of a module
// that another tree breaks.
//
//	apidiff OLD_DIRECTORY NEW_DIRECTORY
//
// It is a module of its own, so that its libraries choose no version for the
// product. Unlike x/exp's command, it follows a public alias into an internal package.
package main

import (
	"errors"
	"fmt"
	"go/types"
	"log"
	"os"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: apidiff OLD_DIRECTORY NEW_DIRECTORY")
	}
	before, err := load(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	after, err := load(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	for _, line := range breaks(before, after) {
		fmt.Println(line)
	}
}

// module holds the packages that can be imported, by path.
type module map[string]*types.Package

func load(dir string) (module, error) {
	loaded, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedTypes}, "./...")
	if err != nil {
		return nil, err
	}
	if packages.PrintErrors(loaded) > 0 || len(loaded) == 0 {
		return nil, errors.New("cannot load the packages in " + dir)
	}
	m := module{}
	for _, p := range loaded {
		if p.Name != "main" {
			m[p.PkgPath] = p.Types
		}
	}
	return m, nil
}

func breaks(before, after module) (lines []string) {
	exposed := exposedTypes(before)
	for path, old := range before {
		counts := func(message string) bool { return !isInternal(path) || exposed[path+"."+subject(message)] }
		current := after[path]
		if current == nil {
			current = types.NewPackage(path, old.Name())
		}
		for _, change := range apidiff.Changes(old, current).Changes {
			if !change.Compatible && counts(change.Message) {
				lines = append(lines, path+": "+change.Message)
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func isInternal(path string) bool { return slices.Contains(strings.Split(path, "/"), "internal") }

// subject is the T of a message that starts "T:", "T.Field:" or "(*T).Method:".
func subject(message string) string {
	name := strings.TrimPrefix(message, "(*")
	if end := strings.IndexAny(name, ").:["); end >= 0 {
		return name[:end]
	}
	return name
}

// exposedTypes has "path.Name" for each type that is exported by a public
// package, or is found in the exported fields of one that is.
func exposedTypes(m module) map[string]bool {
	exposed := map[string]bool{}
	var visit func(types.Type)
	visit = func(t types.Type) {
		switch t := types.Unalias(t).(type) {
		case *types.Named:
			if name := t.String(); !exposed[name] {
				exposed[name] = true
				visit(t.Underlying())
			}
		case *types.Struct:
			for field := range t.Fields() {
				if field.Exported() {
					visit(field.Type())
				}
			}
		case interface{ Elem() types.Type }:
			visit(t.Elem())
		}
	}
	for path, p := range m {
		for _, name := range p.Scope().Names() {
			if object := p.Scope().Lookup(name); object.Exported() && !isInternal(path) {
				visit(object.Type())
			}
		}
	}
	return exposed
}
