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
	"errors"
	"fmt"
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
	Sources  Sources
	Compiler string
	Flags    []string
	Needs    Package
}

func (l Library) digest() (string, error) {
	if l.Needs == (Package{}) {
		return l.Sources.Digest(l.Compiler, l.Flags), nil
	}
	header, err := os.Stat(filepath.Join("/usr/include", l.Needs.Header))
	if err != nil {
		return "", fmt.Errorf("%s is %w", l.Needs.Name, ErrUnavailable)
	}
	version := header.ModTime().Unix() // a package dates its files by its release
	return l.Sources.Digest(l.Compiler, l.Flags, version), nil
}

// Build returns the library's path in the user's cache, and compiles it if it is not there.
// The file's name changes whenever the library would.
func (l Library) Build() (string, error) {
	digest, err := l.digest()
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
	if err := l.Sources.writeTo(scratch); err != nil {
		return err
	}
	const output = "library.so"
	compiler := exec.Command(l.Compiler, slices.Concat([]string{"-shared", "-fPIC", "-Wl,-z,defs", "-o", output}, l.Sources.units(), l.Flags)...)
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
