package release_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const cHeader = "lan/console/src/include/isle_lan.h"

// edits change a copy of the first release, whose text never changes.
var edits = []struct{ file, from, to string }{
	// Breaks.
	{"lan/transport.go", "Transport) IsConnected()", "Transport) Connected()"},
	{"bench/internal/load/stats.go", "func (m Millis) MarshalJSON() ([]byte, error)", "func (m Millis) marshalJSON() ([]byte, error)"},
	{cHeader, "isle_lan_memory_size(unsigned", "isle_lan_memory_size(short"},
	{"lan/console/src/isle_lan.c", "isle_lan_memory_size(unsigned", "isle_lan_memory_size(short"},
	{cHeader, "uint16_t port;", "uint16_t spare, port;"},
	{cHeader, "ISLE_LAN_UNFINISHED\n", "ISLE_LAN_UNFINISHED = 99\n"},
	{"lan/console/src/include/isle_lan_transport.h", "\nnamespace IsleLan", "\nnamespace Isle"},
	{"cmd/isle-lan/list.go", `"watch", false`, `"follow", false`},
	{"cmd/isle-lan/main.go", "versionCommand(),", ""},
	{"cmd/isle-lan/internal/nearby/room.go", `json:"compatible"`, `json:"usable"`},
	{"cmd/isle-lan/internal/feed/json.go", `json:"port"`, `json:"port,string"`},
	{"cmd/isle-lan/internal/doctor/report.go", `json:"pingMs,`, `json:"ping,`},
	{"bench/result.go", `json:"resends"`, `json:"resent"`},
	{"lan/gateway/routes.go", `[]string{"health"}`, `[]string{"healthy"}`},
	// Members of the copy still understand each other.
	{"protocol/state.go", "p, d, u := &s.Position, &s.Direction, &s.Up", "p, u, d := &s.Position, &s.Direction, &s.Up"},

	// Additions, which no guard may report.
	{"lan/config.go", "type Config struct {", "type Config struct {\nAdded int"},
	{cHeader, "} isle_lan_config;", "int added;\n} isle_lan_config;\n#define ISLE_LAN_ADDED 1"},
	{cHeader, "} isle_lan_status;", ", ISLE_LAN_ASLEEP } isle_lan_status;"},
	{"cmd/isle-lan/doctor.go", "o.network.AddFlags(cmd)", `o.network.AddFlags(cmd); cmd.Flags().Bool("added", false, "new")`},
	{"cmd/isle-lan/internal/doctor/report.go", "type Report struct {", "type Report struct {\nAdded int"},
}

func brokenCopy(t *testing.T) (first, broken *tree) {
	first = released(t, releases[0])
	broken = &tree{name: "broken", dir: filepath.Join(buildDir, "broken")}
	once(t, broken.dir, func() error {
		if err := extract(releases[0], broken.dir); err != nil {
			return err
		}
		for _, e := range edits {
			text, err := os.ReadFile(broken.path(e.file))
			if err != nil || strings.Count(string(text), e.from) != 1 {
				return fmt.Errorf("%s must hold %q once", e.file, e.from)
			}
			if err := os.WriteFile(broken.path(e.file), []byte(strings.Replace(string(text), e.from, e.to, 1)), 0o600); err != nil {
				return err
			}
		}
		return nil
	})
	return first, broken
}

func TestGuardsReportEachBreakAndNoAddition(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		guard guard
		want  []string // how each line starts
	}{
		"Go": {goBreaks, []string{
			"github.com/isle-lan/isle-lan/bench/internal/load: Millis.MarshalJSON: removed",
			"github.com/isle-lan/isle-lan/lan: (*Transport).IsConnected: removed",
		}},
		"C": {cBreaks, []string{
			"ISLE_LAN_UNFINISHED: changed from 17 to 99",
			"isle_lan_config.port: changed from uint16_t at byte",
			"isle_lan_memory_size: changed from *func(unsigned int) size_t to *func(short",
			"the released game no longer compiles",
		}},
		"flags": {flagBreaks, []string{
			"isle-lan list --watch: removed",
			"isle-lan version: removed",
			"isle-lan version --help: removed",
			"isle-lan version -h: removed",
		}},
		"JSON": {jsonBreaks, []string{
			"bench --json: $[].resends: removed",
			"doctor --json: $.checks[].members[].pingMs: removed",
			"join --json, event ready: $.port: changed from a number to a string",
			"list --json: $[].compatible: removed",
			"serve, GET /health: $: removed",
			"serve, GET /health: $.status: removed",
			"serve, status of GET /health: changed from 200 to 404",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			first, broken := brokenCopy(t)
			got := c.guard(t, first, broken)
			for i := range min(len(got), len(c.want)) {
				if strings.HasPrefix(got[i], c.want[i]) {
					got[i] = c.want[i]
				}
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestMixedRoomFailsOnAChangedWire(t *testing.T) {
	t.Parallel()
	first, broken := brokenCopy(t)
	r, failure := newRoom(t, first, 2), make(chan string, 1)
	pair := r.gather(first.inGo(), broken.inGo())
	r.t = failureCatcher{t, failure}
	go func() {
		defer close(failure)
		r.play(pair[0])
	}()
	if said := <-failure; !strings.Contains(said, "sent no such state") {
		t.Errorf("the room did not fail for the changed state, but said %q", said)
	}
}

// failureCatcher hands over a fatal failure, and does not fail the test.
type failureCatcher struct {
	testing.TB
	failure chan<- string
}

func (c failureCatcher) Fatalf(format string, args ...any) {
	c.failure <- fmt.Sprintf(format, args...)
	runtime.Goexit()
}
