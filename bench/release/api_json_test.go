package release_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/isle-lan/isle-lan/bench/lab"
)

func jsonBreaks(t *testing.T, old, later *tree) []string {
	before := jsonSurface(t, old)
	if missed := unseenKeys(t, old, before); len(missed) > 0 {
		t.Errorf("the release %s has JSON keys that jsonSurface does not make it print: %q", old.name, missed)
	}
	return before.brokenBy(jsonSurface(t, later))
}

// jsonSurface makes a tree's binary print every key that it has, and notes the
// place and type of each.
func jsonSurface(t *testing.T, tr *tree) surface {
	lab.Need(t, "curl")
	binary, l := tr.binary(t), lab.New(t, 3)
	p := &jsonProbe{t: t, lab: l, binary: binary, seen: surface{}}
	ann := start(t, l, 1, binary, "join", "den", "--name", "Ann", "--json")
	p.await(ann, "its room", func() bool { return ann.stdout.has("\n") })

	// A visitor who walks and leaves causes every event.
	bob := start(t, l, 2, binary, "join", "den", "--name", "Bob")
	p.await(ann, "the visitor", func() bool { return ann.stdout.has("Bob") && ann.stdout.has(`"state"`) })
	bob.interrupt()
	p.await(bob, "its end", bob.ended)

	const silentPeer = "10.77.0.3:9" // makes doctor give advice
	var all sync.WaitGroup
	all.Go(func() { p.ask("", "bench", "--json", "--players", "2", "--loss", "0", "--duration", "1s") })
	all.Go(func() { p.ask("Ann", "list", "--json") })
	all.Go(func() { p.ask("Ann", "doctor", "--json", "--peer", silentPeer) })
	all.Wait()
	p.routes()
	p.await(ann, "the visitor's leave", func() bool { return ann.stdout.has(`"leave"`) })
	for line := range strings.Lines(ann.stdout.newLines()) {
		var head struct{ Event string }
		must(t, json.Unmarshal([]byte(line), &head))
		p.add("join --json, event "+head.Event, line)
	}
	return p.seen
}

// A jsonProbe asks on host 2 about a room on host 1.
type jsonProbe struct {
	t      *testing.T
	lab    *lab.Lab
	binary string

	mu   sync.Mutex
	seen surface
}

func (p *jsonProbe) await(on *process, what string, condition func() bool) {
	p.t.Helper()
	if !eventually(func() bool { return on.ended() || condition() }) || !condition() {
		p.t.Fatalf("%s: waited in vain for %s\n%s", on.cmd, what, &on.stderr)
	}
}

// ask repeats a command while it prints something without the wanted text,
// since a search that is cut short on a loaded machine has fewer keys.
func (p *jsonProbe) ask(wanted string, args ...string) {
	var text []byte
	eventually(func() bool {
		text, _ = p.lab.Command(p.t.Context(), 2, p.binary, args...).Output() // doctor ends with 1
		return len(text) == 0 || strings.Contains(string(text), wanted)
	})
	p.add(args[0]+" --json", string(text))
}

func (p *jsonProbe) routes() {
	serve := start(p.t, p.lab, 2, p.binary, "serve")
	p.await(serve, "its settings", func() bool { return serve.stdout.has("ws://") })
	// The gateway lists the room once it has found it.
	eventually(func() bool {
		status, body := p.request("GET /rooms")
		return status != http.StatusOK || strings.Contains(body, "den")
	})
	for name, options := range map[string][]string{
		"GET /":                  nil,
		"GET /health":            nil,
		"GET /rooms":             nil,
		"GET /room/den":          nil,
		"POST /room/attic":       {"--data", `{"maxPlayers":5}`},
		"OPTIONS /room/den":      nil,
		"GET /room/attic (game)": {"-H", "Connection: Upgrade", "-H", "Upgrade: websocket", "-H", "Sec-WebSocket-Version: 13", "-H", "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ=="},
	} {
		status, body := p.request(name, options...)
		p.seen["serve, status of "+name] = fmt.Sprint(status)
		p.add("serve, "+name, body)
	}
	var limit struct{ MaxPlayers int }
	_, body := p.request("POST /room/loft", "--data", `{"maxPlayers":7}`)
	_ = json.Unmarshal([]byte(body), &limit) // 0 then shows as a change
	p.seen[`serve, the limit after POST {"maxPlayers":7}`] = fmt.Sprint(limit.MaxPlayers)
}

// request does not wait for curl to end, which it would not after an upgrade.
func (p *jsonProbe) request(line string, options ...string) (status int, body string) {
	words := strings.Fields(line)
	args := []string{"--disable", "--silent", "--include", "--raw", "--no-buffer", "--noproxy", "*", "--max-time", fmt.Sprint(patience.Seconds())}
	curl := p.lab.Command(p.t.Context(), 2, "curl", slices.Concat(args, options, []string{"-X", words[0], "http://127.0.0.1:8787" + words[1]})...)
	stdout, err := curl.StdoutPipe()
	must(p.t, err)
	must(p.t, curl.Start())
	defer func() { _, _ = curl.Process.Kill(), curl.Wait() }()
	response, err := http.ReadResponse(bufio.NewReader(stdout), nil)
	must(p.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(p.t, err)
	return response.StatusCode, string(text)
}

// add ignores what is not JSON, whose keys then count as removed.
func (p *jsonProbe) add(source, text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var value any
	if json.Unmarshal([]byte(text), &value) == nil {
		p.seen.addJSON(source+": $", value)
	}
}

func (s surface) addJSON(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		s[path] = "an object"
		for key, inner := range value {
			s.addJSON(path+"."+key, inner)
		}
	case []any:
		s[path] = "an array"
		for _, inner := range value {
			s.addJSON(path+"[]", inner)
		}
	case string:
		s[path] = "a string"
	case float64, nil: // bench writes "never" as null, which a loaded machine can cause
		s[path] = "a number"
	case bool:
		s[path] = "a boolean"
	}
}

var jsonTag = regexp.MustCompile("`json:\"(\\w+)")

// unseenKeys lists the keys in the struct tags of the binary's own packages that
// are not on the surface. They would be unguarded.
func unseenKeys(t *testing.T, tr *tree, s surface) (unseen []string) {
	files, err := output(tr.dir, "go", "list", "-deps", "-f",
		`{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`, "./cmd/isle-lan")
	must(t, err)
	paths := slices.Collect(maps.Keys(s))
	for file := range strings.Lines(files) {
		source, err := os.ReadFile(strings.TrimSuffix(file, "\n"))
		must(t, err)
		for _, tag := range jsonTag.FindAllStringSubmatch(string(source), -1) {
			if !slices.ContainsFunc(paths, func(path string) bool { return strings.HasSuffix(path, "."+tag[1]) }) {
				unseen = append(unseen, tag[1])
			}
		}
	}
	return unseen
}
