// Package native compiles C and C++ into shared libraries when they are first needed, and loads them.
// Unlike cgo, that lets the module build without ns-3, and compiles once for vet, lint and every kind of test.
package native

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdlib.h>
*/
import "C"

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unsafe"
)

// ErrUnavailable says that a compiler or a package is not installed.
var ErrUnavailable = errors.New("not installed")

// Package is a Debian package, and a header that shows that it is there.
type Package struct{ Name, Header string }

// Library says how to build one.
type Library struct {
	Name     string
	Sources  fs.FS
	Compiler string
	Units    []string // the sources to compile
	Flags    []string
	Needs    Package
}

// Digest changes whenever the library would.
func (l Library) Digest() (string, error) {
	hash := sha256.New()
	fmt.Fprintln(hash, l.Compiler, l.Units, l.Flags)
	if l.Needs.Header != "" {
		header, err := os.Stat(filepath.Join("/usr/include", l.Needs.Header))
		if err != nil {
			return "", fmt.Errorf("%s is %w", l.Needs.Name, ErrUnavailable)
		}
		fmt.Fprintln(hash, header.ModTime().Unix()) // stands for the package's version
	}
	err := fs.WalkDir(l.Sources, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(l.Sources, path)
		fmt.Fprintf(hash, "%s %d %s", path, len(text), text)
		return err
	})
	return fmt.Sprintf("%.8x", hash.Sum(nil)), err
}

// Build returns the library's path in the user's cache, and compiles it if it is not there.
func (l Library) Build() (string, error) {
	digest, err := l.Digest()
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, "isle-lan", "wifi", l.Name+"-"+digest+".so")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	return path, l.compile(path)
}

func (l Library) compile(path string) error {
	if _, err := exec.LookPath(l.Compiler); err != nil {
		return fmt.Errorf("%s is %w", l.Compiler, ErrUnavailable)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(path), "build")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := os.CopyFS(scratch, l.Sources); err != nil {
		return err
	}
	const output = "library.so"
	compiler := exec.Command(l.Compiler, slices.Concat([]string{"-shared", "-fPIC", "-Wl,-z,defs", "-o", output}, l.Units, l.Flags)...)
	compiler.Dir = scratch
	if complaints, err := compiler.CombinedOutput(); err != nil {
		return fmt.Errorf("compiling %s: %w\n%s", l.Name, err, strings.TrimSpace(string(complaints)))
	}
	return os.Rename(filepath.Join(scratch, output), path) // so that nobody loads half a file
}

// Load builds the library, and returns the address of one of its symbols.
func (l Library) Load(symbol string) (unsafe.Pointer, error) {
	path, err := l.Build()
	if err != nil {
		return nil, err
	}
	cPath, cSymbol := C.CString(path), C.CString(symbol)
	defer C.free(unsafe.Pointer(cPath))
	defer C.free(unsafe.Pointer(cSymbol))
	runtime.LockOSThread() // dlerror is the thread's
	defer runtime.UnlockOSThread()
	if handle := C.dlopen(cPath, C.RTLD_LAZY); handle != nil {
		if address := C.dlsym(handle, cSymbol); address != nil {
			return address, nil
		}
	}
	return nil, fmt.Errorf("loading %s: %s", l.Name, C.GoString(C.dlerror()))
}
