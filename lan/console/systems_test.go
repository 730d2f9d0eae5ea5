package console_test

import (
	"flag"
	"path/filepath"
	"slices"
	"testing"
)

var zig = flag.String("zig", "", "the zig `program`, to build for other systems")

// zig brings the headers and the C library of each system. Building those takes minutes, so CI does without.
func TestCompilesAndLinksForOtherSystems(t *testing.T) {
	if *zig == "" {
		t.Skip("needs -zig")
	}
	onlyC(t)
	winsock := []string{"src/platform_windows.c", "-lws2_32", "-lbcrypt"}
	for target, platform := range map[string][]string{
		"aarch64-macos": posix, "x86_64-macos": posix, "x86_64-freebsd": posix, "x86_64-linux-musl": posix, "aarch64-windows-gnu": winsock,
	} {
		t.Run(target, func(t *testing.T) {
			compile := []string{"cc", "-target", target, "-o", filepath.Join(t.TempDir(), "user"), "testdata/user/user.c"}
			run(t, *zig, slices.Concat(compile, strict, sources(), secureRandom, platform)...)
		})
	}
}
