package main

import (
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/air"
	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/member"
	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/trial"
)

// method is all that ENet's results depend on, apart from ns-3 and ENet themselves.
//
//go:embed internal/air internal/stats internal/trial internal/member/member.go internal/member/enet*
var method embed.FS

// build is a digest of the code that gave a result.
type build string

// store keeps a file for each cell and seed. One that other code wrote counts as missing.
type store struct {
	dir        string
	method     build
	transports map[member.Transport]build
}

type record[T any] struct {
	Build build `json:"build"`
	Value T     `json:"value"`
}

// openStore also compiles what the transports need, so that the workers do not all do so.
func openStore(out string, transports []member.Transport) (*store, error) {
	s := &store{dir: filepath.Join(out, "runs"), transports: map[member.Transport]build{}}
	var err error
	if s.method, err = methodBuild(); err != nil {
		return nil, err
	}
	for _, t := range transports {
		if s.transports[t], err = s.transportBuild(t); err != nil {
			return nil, err
		}
	}
	return s, os.MkdirAll(s.dir, 0o755)
}

func methodBuild() (build, error) {
	library, err := air.Library.Build()
	if err != nil {
		return "", err
	}
	all := []byte(filepath.Base(library))
	err = fs.WalkDir(method, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(path, "_test.go") {
			return err
		}
		text, err := method.ReadFile(path)
		all = append(all, text...)
		return err
	})
	return digest(all), err
}

func (s *store) transportBuild(t member.Transport) (build, error) {
	if t.IsENet() {
		return s.method, nil
	}
	program, err := os.ReadFile(ownProgram)
	return s.method + digest(program), err
}

func digest(text []byte) build { return build(fmt.Sprintf("%.8x", sha256.Sum256(text))) }

func (s *store) result(k key, seed uint64) (trial.Result, bool) {
	return load[trial.Result](s.resultPath(k, seed), s.transports[k.transport])
}

func (s *store) keepResult(k key, seed uint64, result trial.Result) error {
	return keep(s.resultPath(k, seed), s.transports[k.transport], result)
}

func (s *store) capacity(network air.Network) (trial.Capacity, bool) {
	return load[trial.Capacity](s.path(network, "capacity"), s.method)
}

func (s *store) keepCapacity(network air.Network, capacity trial.Capacity) error {
	return keep(s.path(network, "capacity"), s.method, capacity)
}

func (s *store) resultPath(k key, seed uint64) string {
	return s.path(k.network, fmt.Sprintf("%s-%v-seed%d", k.transport, k.outage, seed))
}

func (s *store) path(network air.Network, name string) string {
	return filepath.Join(s.dir, strings.NewReplacer(", ", "-", " ", "-").Replace(network.String())+"-"+name+".json")
}

// load takes a file that was cut short as missing, too.
func load[T any](path string, wanted build) (T, bool) {
	var r record[T]
	text, err := os.ReadFile(path)
	ok := err == nil && json.Unmarshal(text, &r) == nil && r.Build == wanted
	return r.Value, ok
}

func keep[T any](path string, b build, value T) error {
	text, err := json.Marshal(record[T]{b, value})
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o644)
}
