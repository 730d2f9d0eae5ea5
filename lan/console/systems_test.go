package console_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// zig brings the headers and the C library of each system. CI does without it.
func TestCompilesAndLinksForOtherSystemsIfZigIsThere(t *testing.T) {
	if _, err := exec.LookPath("zig"); err != nil {
		t.Skip("zig is not on PATH")
	}
	onlyC(t)
	winsock := []string{"src/platform_windows.c", "-lws2_32", "-lbcrypt"}
	for target, platform := range map[string][]string{
		"aarch64-macos": posix, "x86_64-macos": posix, "x86_64-freebsd": posix, "x86_64-linux-musl": posix, "aarch64-windows-gnu": winsock,
	} {
		t.Run(target, func(t *testing.T) {
			compile := []string{"cc", "-target", target, "-o", filepath.Join(t.TempDir(), "user"), "testdata/user/user.c"}
			run(t, "zig", slices.Concat(compile, strict, sources(), secureRandom, platform)...)
		})
	}
}
