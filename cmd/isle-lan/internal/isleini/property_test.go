package isleini

import (
	"errors"
	"flag"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/isle-lan/isle-lan/protocol"
)

// Flags on the command line are parsed later, and so win.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1997")
	_ = flag.Set("rapid.checks", "1500")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func anyFile() *rapid.Generator[string] {
	oneOf := func(choices ...string) *rapid.Generator[string] { return rapid.SampledFrom(choices) }
	scraps := rapid.SliceOfN(oneOf("a", "B", " ", "\t", `\`, `"`, "'", ";", "#", "=", "[", "]", ",", "C:", "é", "\xE9", "\u00A0"), 0, 5)
	line := rapid.Custom(func(t *rapid.T) string {
		start := oneOf("k = ", "K=", " Two Words =", "room = ", `q = "`, "[isle]\nk = ", "[ MultiPlayer ]\nk=", "; ", "[s]", "").Draw(t, "start")
		return start + strings.Join(scraps.Draw(t, "scraps"), "") + oneOf("\n", "\n", "\r\n", "\n\n", "\r", "").Draw(t, "end")
	})
	return rapid.Map(rapid.SliceOfN(line, 0, 5), func(lines []string) string { return strings.Join(lines, "") })
}

// Between quotes, iniparser 4.2 unescapes and ends an empty value at its second
// quote, and 4.1 does neither. The installed one may be either.
var versionsDisagree = regexp.MustCompile(`=\s*(["'].*\\|""|'')`)

func TestFilesMeanHereWhatTheyMeanToIniparser(t *testing.T) {
	game := startIniparser(t)
	var files, copies, originals int
	compare := func(t *rapid.T, file *File, data []byte, count *int) {
		got := game.load(t, data)
		if got == nil {
			t.Fatalf("iniparser refuses %q", data)
		}
		if versionsDisagree.Match(data) {
			return
		}
		if diff := cmp.Diff(file.values(), got); diff != "" {
			t.Fatalf("%q, -here +iniparser:\n%s", data, diff)
		}
		*count += min(len(got), 1)
	}
	rapid.Check(t, func(t *rapid.T) {
		files++
		original := []byte(anyFile().Draw(t, "file"))
		file, err := Parse(original)
		if err != nil {
			return
		}
		compare(t, file, file.Bytes(), &copies)
		if len(file.Faults) == 0 {
			compare(t, file, original, &originals)
		}
	})
	if least := max(files*2/15, 1); copies < least || originals < least {
		t.Errorf("of %d files, only %d copies and %d originals with settings were compared", files, copies, originals)
	}
}

func TestAnyRoomSurvivesTheParserAndTheURL(t *testing.T) {
	game := startIniparser(t)
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringOfN(rapid.RuneFrom([]rune(`aZ0 .%/?#;\"'=+é🏝`)), 1, 12, -1).Draw(t, "name")
		room, err := protocol.ParseRoomName(name)
		if err != nil {
			return
		}
		var file File
		file.Connect(relayURL, room)
		loaded := game.load(t, file.Bytes())
		address, err := url.Parse(loaded["multiplayer:relay url"] + "/room/" + loaded["multiplayer:room"])
		must(t, err)
		if again, _ := file.Room(); address.Path != "/room/"+string(room) || again != room {
			t.Fatalf("%q became %q and %q", room, address, again)
		}
	})
}

func FuzzCopyHasTheSameSettingsAndNoFault(f *testing.F) {
	for _, ordinary := range ordinaryFiles(f) {
		f.Add([]byte(ordinary.text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Parse(data)
		if err != nil {
			if fault := (Fault{}); !errors.As(err, &fault) || fault.Line < 1 {
				t.Fatalf("no line number in %v", err)
			}
			return
		}
		_, _ = file.Room()
		file.Connect(relayURL, "den")
		again := parse(t, string(file.Bytes()))
		if string(again.Bytes()) != string(file.Bytes()) || again.Faults != nil {
			t.Fatalf("%q was read as %q with the faults %v", file.Bytes(), again.Bytes(), again.Faults)
		}
		if !again.Multiplayer() || again.RelayURL() != relayURL {
			t.Fatalf("%q does not connect", file.Bytes())
		}
	})
}
