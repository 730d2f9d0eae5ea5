package isleini

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/isle-lan/isle-lan/bench/lab"
)

// values is settings by "section:key", as iniparser keeps them.
type values map[string]string

// iniparser is the real library, in a process of its own.
type iniparser struct {
	path    string
	request io.Writer
	answer  *bufio.Reader
}

type failer interface{ Fatal(...any) }

func startIniparser(t *testing.T) *iniparser {
	t.Helper()
	lab.Need(t, "cc")
	dir := t.TempDir()
	program := filepath.Join(dir, "dump")
	if out, err := exec.CommandContext(t.Context(), "cc", "-o", program, "testdata/dump.c", "-liniparser").CombinedOutput(); err != nil {
		if os.Getenv("CI") != "true" {
			t.Skipf("needs libiniparser-dev: %s", out)
		}
		t.Fatalf("needs libiniparser-dev: %s", out)
	}
	dump := exec.CommandContext(t.Context(), program)
	request, err := dump.StdinPipe()
	must(t, err)
	answer, err := dump.StdoutPipe()
	must(t, err)
	must(t, dump.Start())
	t.Cleanup(func() { _ = dump.Wait() })
	return &iniparser{filepath.Join(dir, "isle.ini"), request, bufio.NewReader(answer)}
}

// load is nil if iniparser refuses the file.
func (p *iniparser) load(t failer, data []byte) values {
	must(t, os.WriteFile(p.path, data, 0o600))
	fmt.Fprintln(p.request, p.path)
	line, err := p.answer.ReadString('\n')
	must(t, err)
	if line == "failed\n" {
		return nil
	}
	loaded := values{}
	for word := range strings.FieldsSeq(line) {
		hexKey, hexText, _ := strings.Cut(word, "=")
		key, err := hex.DecodeString(hexKey)
		must(t, err)
		text, err := hex.DecodeString(hexText)
		must(t, err)
		loaded[string(key)] = string(text)
	}
	return loaded
}

func must(t failer, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func (f *File) values() values {
	all := values{}
	for section, settings := range f.settings {
		for _, s := range settings {
			all[section+":"+fold(s.key)] = s.text
		}
	}
	return all
}
