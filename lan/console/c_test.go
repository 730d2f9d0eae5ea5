package console_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/isle-lan/isle-lan/bench/lab"
)

var (
	histories     = flag.Int("histories", 25, "how many random histories of a room of consoles")
	fuzzSeconds   = flag.Int("fuzz-seconds", 2, "for how long each libFuzzer target runs")
	analyzerNodes = flag.Int("analyzer-nodes", 10000, "clang-tidy's budget for each function; its own default, 225000, takes a minute")
)

func (c *toolchain) inWorld(t *testing.T, program string, flags ...string) string {
	return c.build(t, program, append([]string{"testdata/world.c", "testdata/world_facts.c", "testdata/world_keys.c"}, simulated...), append(flags, "testdata/"+program+".c")...)[0]
}

// runScenarios runs each that the program lists.
func runScenarios(t *testing.T, program string) {
	names := strings.Fields(run(t, program))
	if len(names) == 0 {
		t.Fatalf("no scenarios in %s", program)
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) { t.Log(run(t, program, name)) })
	}
}

func TestRoomOfConsoles(t *testing.T) {
	onlyC(t)
	for _, file := range []string{"scenarios", "load", "cuts", "facts", "finding", "door", "keys", "repair", "restraint"} {
		runScenarios(t, sanitized.inWorld(t, file))
	}
}

func TestRoomOfConsolesWithAPassword(t *testing.T) {
	onlyC(t)
	runScenarios(t, sanitized.inWorld(t, "private", "-Wl,--wrap=crypto_scalarmult_ristretto255"))
}

func TestRoomOfConsolesBuiltWithoutSealing(t *testing.T) {
	onlyC(t)
	runScenarios(t, plain.inWorld(t, "door"))
}

// These rooms are large, so they do without the sanitizers. The histories and the fuzzer take bundles through those.
func TestRoomOfConsolesOnSharedAir(t *testing.T) {
	onlyC(t)
	runScenarios(t, plain.inWorld(t, "air"))
	runScenarios(t, plain.inWorld(t, "chatter"))
}

func TestPromisesHoldThroughRandomHistories(t *testing.T) {
	onlyC(t)
	run(t, sanitized.inWorld(t, "histories"), "0", fmt.Sprint(*histories))
}

func TestLinkKeepsToItsBudget(t *testing.T) {
	onlyC(t)
	program := sanitized.build(t, "budget", posix, "testdata/budget.c")[0]
	for _, budget := range []string{"300", "1146", "1162"} {
		run(t, program, budget)
	}
}

// datagramCorpus has each golden vector as a step of testdata/fuzz_datagram.c.
func datagramCorpus(t *testing.T) (corpus [][]byte) {
	const onLink, raw, control, role, door, sealed, writesKey, operations = 0, 3, 6, 7, 8, 9, 10, 11
	encode := func(operation byte, data []byte) []byte {
		return append(binary.LittleEndian.AppendUint16([]byte{operation}, uint16(len(data))), data...)
	}
	step := func(operation byte, data []byte) { corpus = append(corpus, encode(operation, data)) }
	vectors := readWireVectors(t)
	for _, v := range slices.Concat(vectors.Datagrams, vectors.LaneDatagrams, vectors.BundleDatagrams, vectors.SkillDatagrams, vectors.DoorDatagrams, vectors.SealedDatagrams,
		vectors.NudgeDatagrams, vectors.LatestDatagrams) {
		step(raw, unhex(t, v.Hex))
		step(onLink, unhex(t, v.Hex)[6:])
	}
	for _, v := range slices.Concat(vectors.BundleDatagrams, vectors.LatestDatagrams) {
		for choice := range byte(3) {
			corpus = append(corpus, slices.Concat(encode(role+choice*operations, nil), encode(onLink, unhex(t, v.Hex)[6:])))
		}
	}
	for choice := range byte(4) {
		corpus = append(corpus, slices.Concat(encode(writesKey, []byte{1, 2}), encode(writesKey+choice*operations, []byte{1, 3})))
	}
	for _, v := range slices.Concat(vectors.Controls, vectors.LaneControls, vectors.SkillControls, vectors.DoorControls, vectors.LatestControls) {
		step(control, unhex(t, v.Hex))
	}
	shareAndTag := unhex(t, vectors.SealedDatagrams[0].Hex)[127:]
	for choice := range byte(4) {
		step(door+choice*operations, nil)
		step(sealed+choice*operations, shareAndTag)
		step(sealed+choice*operations, []byte{4 + choice/2, 1})
	}
	return corpus
}

func passwordCorpus(*testing.T) [][]byte {
	return [][]byte{[]byte("\uFEFF Vie\u0302\u0323t \u304B\u3099 \u1F86\u0301 \U0001F355\r\n")}
}

func dnsCorpus(*testing.T) [][]byte {
	const service = "\x05_isle\x04_udp\x05local\x00"
	return [][]byte{
		[]byte("IB\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00" + service + "\x00\x0c\x00\x01"),
		[]byte("IB\x84\x00\x00\x00\x00\x02\x00\x00\x00\x00\x080000002a" + service +
			"\x00\x21\x80\x01\x00\x00\x00\x0a\x00\x08\x00\x0a\x00\x01\x4e\x02\xc0\x0c" +
			"\xc0\x0c\x00\x10\x80\x01\x00\x00\x00\x0a\x00\x1a\x03v=1\x05id=42\x08room=den\x06max=16"),
	}
}

func TestParsersSurviveFuzzing(t *testing.T) {
	onlyC(t)
	for name, target := range map[string]struct {
		corpus func(*testing.T) [][]byte
		own    []string
	}{
		"datagram": {datagramCorpus, []string{"testdata/fuzz_datagram.c"}},
		"private":  {datagramCorpus, []string{"testdata/fuzz_datagram.c", "-DPRIVATE"}},
		"dns":      {dnsCorpus, []string{"testdata/fuzz_dns.c"}},
		"password": {passwordCorpus, []string{"testdata/fuzz_password.c"}},
	} {
		t.Run(name, func(t *testing.T) {
			program := fuzzing.build(t, name, posix, append(target.own, "-fsanitize=fuzzer")...)[0]
			dir := t.TempDir()
			for i, input := range target.corpus(t) {
				must(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), input, 0o600))
			}
			run(t, program, "-seed=1", "-max_len=4096", fmt.Sprint("-max_total_time=", *fuzzSeconds), "-artifact_prefix="+dir+"/", dir)
		})
	}
}

// The fuzzers start below the public calls, and clang finds undefined behaviour that gcc does not.
func TestPublicCallsAreCleanUnderClangsSanitizers(t *testing.T) {
	onlyC(t)
	d := driver{process: startProcess(t, command(fuzzing.build(t, "simulated", simulated, "-DSIMULATED", "testdata/driver.c"))), transmit: func(string) {}}
	for _, call := range []string{"open 2", "close", "open 2", "poll", "leave", "peer 10.0.0.2", "join den", "poll", "private den pizza", "poll", "leave", "poll", "close"} {
		d.must("%s", call)
	}
}

// The other tests build it with gcc, clang and for ARM, and take every warning as an error too.
func TestBuildsForWindowsWithoutWarnings(t *testing.T) {
	onlyC(t)
	buildForWindows(t)
}

func TestPassesClangTidy(t *testing.T) {
	onlyC(t)
	lab.Need(t, "clang-tidy")
	needSodium(t)
	depth := []string{"-Xclang", "-analyzer-config", "-Xclang", fmt.Sprint("max-nodes=", *analyzerNodes)}
	run(t, "clang-tidy", slices.Concat([]string{"--quiet", "src/platform_posix.c"}, secureRandom, sources(), []string{"--", sealing}, strict, depth)...)
}

func TestCoreAllocatesOnlyAtOpeningAndReachesTheSystemOnlyThroughItsPlatform(t *testing.T) {
	onlyC(t)
	arm32.build(t, "driver", posix, "testdata/driver.c")
	lab.Need(t, "arm-linux-gnueabihf-nm")
	for line := range strings.Lines(run(t, "arm-linux-gnueabihf-nm", append([]string{"-A", "-u"}, arm32.objects(t, sources())...)...)) {
		symbol := line[strings.LastIndexByte(line, ' ')+1 : len(line)-1]
		pure := slices.ContainsFunc([]string{"isl_", "isle_lan_", "mem", "strlen", "strcmp", "__aeabi_", "_GLOBAL_"}, func(prefix string) bool {
			return strings.HasPrefix(symbol, prefix)
		})
		if opening := strings.Contains(line, "isle_lan.c") && (symbol == "malloc" || symbol == "free"); !pure && !opening {
			t.Errorf("%s", line)
		}
	}
}

func TestCMakeBuildsTheTransportAndGamesPlayThroughItOnLoopback(t *testing.T) {
	onlyC(t)
	dir := buildGames(t)

	// The games are confined to 127.0.0.1, so not even a default route may draw a packet out.
	l := lab.New(t, 1)
	must(t, l.Run(1, `ip route add default dev eth0
		nft 'add table ip t; add chain ip t out { type filter hook output priority 0; }; add rule ip t out oifname != lo counter'`))
	if output, err := l.Command(t.Context(), 1, filepath.Join(dir, "game")).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	must(t, l.Run(1, "nft list table ip t | grep 'packets 0 '"))
}
