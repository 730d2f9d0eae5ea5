package main

import (
	"embed"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/air"
	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/member"
	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/native"
	"github.com/isle-lan/isle-lan/lan/bench/wifi/internal/trial"
)

// method is what every result depends on. It leaves out isle-lan, so that ENet's results outlast a change there.
//
//go:embed internal/air internal/stats internal/trial internal/member/member.go internal/member/enet*
var method embed.FS

//go:embed internal/member/console.go
var consoleDriver []byte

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
	ns3, err := compile(air.Library())
	if err != nil {
		return "", err
	}
	sources, err := native.ReadSources(method)
	maps.DeleteFunc(sources, func(name string, _ []byte) bool { return strings.HasSuffix(name, "_test.go") })
	return build(sources.Digest(ns3)), err
}

func (s *store) transportBuild(t member.Transport) (build, error) {
	switch t {
	case member.ENetMesh, member.ENetStar:
		return s.method, nil
	case member.Console, member.ConsoleEachFrame:
		peer, err := compile(member.ConsoleLibrary())
		return build(native.Sources{"driver": consoleDriver}.Digest(s.method, peer)), err
	default: // the Go core is somewhere in this program
		program, err := os.ReadFile(ownProgram)
		return build(native.Sources{"program": program}.Digest(s.method)), err
	}
}

func compile(library native.Library, err error) (build, error) {
	if err != nil {
		return "", err
	}
	path, err := library.Build()
	return build(filepath.Base(path)), err
}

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
