package isleini

import (
	"encoding/binary"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/isle-lan/isle-lan/protocol"
)

const relayURL = "ws://127.0.0.1:8787"

func cleanFile(t failer) string {
	data, err := os.ReadFile("testdata/clean.ini")
	must(t, err)
	return string(data)
}

func parse(t failer, text string) *File {
	file, err := Parse([]byte(text))
	must(t, err)
	return file
}

func toUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

// ordinaryFile is the clean file as some player saved it.
type ordinaryFile struct {
	name, text string
	faultLine  int    // 0 if the game reads the original as it was meant
	differs    values // from the clean file, on purpose
}

func ordinaryFiles(t failer) []ordinaryFile {
	clean := cleanFile(t)
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	crlf, disk := with("\n", "\r\n"), `C:\Games\LEGO Island`
	return []ordinaryFile{
		{"clean", clean, 0, nil},
		{"CRLF", crlf, 0, nil},
		{"CRCRLF", with("\n", "\r\r\n"), 0, nil},
		{"lone CR", with("\n", "\r"), 1, nil},
		{"no final newline", strings.TrimSpace(clean), 0, nil},
		{"byte-order mark", byteOrderMark + crlf, 1, nil},
		{"two files joined", with("[multiplayer]", byteOrderMark+"[multiplayer]"), 14, nil},
		{"UTF-16 LE", toUTF16(byteOrderMark+crlf, binary.LittleEndian), 1, nil},
		{"UTF-16 BE", toUTF16(byteOrderMark+crlf, binary.BigEndian), 1, nil},
		{"UTF-16 emoji", toUTF16(byteOrderMark+with("ann", "🏝"), binary.BigEndian), 1, values{"isle:savepath": "/home/🏝/saves"}},
		{"Latin-1 path", with("ë", "\xEB"), 0, values{"isle:cdpath": "/media/Zo\xEB/lego"}},
		{"Windows-1251 path", with("ann", "\xC0\xED\xFF"), 0, values{"isle:savepath": "/home/\xC0\xED\xFF/saves"}},
		{"Shift-JIS path", with("ann", "\x95\x5C\x8E\xA6"), 0, values{"isle:savepath": "/home/\x95\x5C\x8E\xA6/saves"}},
		{"code page after a UTF-8 mark", byteOrderMark + with("ë", "\xEB"), 1, values{"isle:cdpath": "/media/Zo\xEB/lego"}},
		{"code page in a comment", "; Zo\xEB\n" + clean, 0, nil},
		{"letter case", with("[isle]", "[ISLE]", "[multiplayer]", "[MultiPlayer]", "room", "ROOM", "Active in B", "active IN b"), 0, nil},
		{"indented", with("\n", " \n\t", " = ", "\t=", "[isle]", "[ isle ]"), 0, nil},
		{"no-break spaces", with("room = ", "room\u00A0=\u00A0"), 16, nil},
		{"duplicates", "[multiplayer]\nroom = old\nactor = mama\n[isle]\nMax LOD = 1\n" + clean + "[EXTENSIONS]\nMultiplayer = no\n", 0, nil},
		{"commented-out keys", clean + ";room = old\n  # actor = mama\n;[isle]\n", 0, nil},
		{"comments after values", with("den", "den ; ours", "= 2", "= 2# best"), 0, nil},
		{"comment after header", with("[extensions]", "[extensions] ; mods"), 10, nil},
		{"comment with = after header", with("[multiplayer]", "[multiplayer]# a=b"), 14, nil},
		{"folder ends in backslash", with(disk, disk+`\`), 2, values{"isle:diskpath": disk + `\`}},
		{"backslash before header", with("\n\n[ext", "\nmediapath = D:\\\n[ext"), 9, values{"isle:mediapath": `D:\`}},
		{"backslash ends file", clean + "[isle]\nmediapath = D:\\", 19, values{"isle:mediapath": `D:\`}},
		{"comment ends in backslash", with("cdpath", "; was D:\\\ncdpath"), 3, nil},
		{"trailing comment ends in backslash", with(disk, disk+` ; was D:\`), 2, nil},
		{"continued value", with("/home/ann/", "/home/ann/\\\n"), 0, nil},
		{"quoted", with("den", `"den" ; ours`, "pepper", "'pepper'"), 0, nil},
		{"quoted comment signs", with("ann", "a;n#n", "= /home", `= "/home`, "saves", `saves "`), 0, values{"isle:savepath": "/home/a;n#n/saves "}},
		{"quoted Windows path", with(disk, `"`+disk+`"`), 2, nil},
		{"quoted drive", with(disk, `"D:\"`), 2, values{"isle:diskpath": `D:\`}},
		{"quoted share", with(disk, `"\\nas\lego"`), 2, values{"isle:diskpath": `\\nas\lego`}},
		{"overlong comment", "; " + strings.Repeat("-", 2000) + "\n" + clean, 1, nil},
		{"overlong padding", with("Screen =", "Screen"+strings.Repeat(" ", 2000)+"="), 5, nil},
	}
}

func TestCopiesOfOrdinaryFilesLoadLikeTheCleanFile(t *testing.T) {
	game := startIniparser(t)
	clean := game.load(t, []byte(cleanFile(t)))
	for _, ordinary := range ordinaryFiles(t) {
		t.Run(ordinary.name, func(t *testing.T) {
			file := parse(t, ordinary.text)
			room, err := file.Room()
			must(t, err)
			file.Connect(relayURL, room)
			want := maps.Clone(clean)
			maps.Copy(want, ordinary.differs)
			maps.Copy(want, values{"isle:active in background": "true", "extensions:multiplayer": "true", "multiplayer:relay url": relayURL})
			if diff := cmp.Diff(want, game.load(t, file.Bytes())); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestFaultsNameTheLineThatTheGameStumblesOver(t *testing.T) {
	for _, ordinary := range ordinaryFiles(t) {
		faults, line := parse(t, ordinary.text).Faults, 0
		if len(faults) > 0 {
			line = faults[0].Line
		}
		if line != ordinary.faultLine || len(faults) > 1 {
			t.Errorf("%s: faults %v, want one on line %d", ordinary.name, faults, ordinary.faultLine)
		}
	}
}

func TestUnclearLinesAreRefusedByNumber(t *testing.T) {
	for text, want := range map[string]string{
		"[isle]\r\n\r\nMusic true\r\n":         `line 3: "Music true" is not a setting`,
		"[isle]\r= 1":                          `line 2: "= 1" is not a setting`,
		"\x1B[2J":                              `line 1: "\x1b[2J" is not a setting`,
		"\n[isle\n":                            `line 2: "[isle" is not a section header`,
		"[isle] Music = true":                  "line 1: \"[isle] Music = true\" is not a section",
		"[]":                                   `line 1: "[]" is not a section`,
		"[isle]\nMusic = true \\\nWASD = true": "line 2: it is unclear",
		"[isle]\ndiskpath = C:\\Games\\\nisle": "line 2: it is unclear",
		"[isle]\ncdpath = " + strings.Repeat("x", 1100):                     `line 2: the setting "cdpath" is longer`,
		"[isle]\n" + toUTF16("a = b\n", binary.LittleEndian):                "line 2: this is not plain text",
		toUTF16("[isle]\n", binary.LittleEndian):                            "line 1: this is not plain text, as when a file is UTF-16",
		toUTF16("[isle]\n", binary.BigEndian):                               "line 1: this is not plain text, as when a file is UTF-16",
		toUTF16("\uFEFF[isle]\na = b", binary.LittleEndian) + "c":           "line 2: the text is damaged",
		toUTF16("\uFEFF[isle]\n\na = ", binary.BigEndian) + "\xD8\x00\x00a": "line 3: the text is damaged",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestValuesThatTheGameWroteKeepTheirSpelling(t *testing.T) {
	const written = `"C:\\Games\\the \"isle\"\\"`
	file := parse(t, "[isle]\ndiskpath                       = "+written+"\n")
	if got := file.Value("ISLE", "DiskPath"); got != `C:\Games\the "isle"\` || file.Faults != nil {
		t.Errorf("read %s with the faults %v", got, file.Faults)
	}
	if got := string(file.Bytes()); got != "[isle]\ndiskpath = "+written+"\n" {
		t.Errorf("wrote %s", got)
	}
}

func TestLongestSettingFitsTheGamesBuffer(t *testing.T) {
	text := strings.Repeat("x", maxLineBytes-len("k = "))
	if got := startIniparser(t).load(t, parse(t, "[s]\nk="+text).Bytes()); got["s:k"] != text {
		t.Errorf("loaded %.40q", got)
	}
}

func TestRoomInTheFileMeansWhatItMeansToAGateway(t *testing.T) {
	for written, want := range map[string]protocol.RoomName{
		"": "", `" "`: "", "Den": "den", "my%20den": "my den", "my den": "my den", "a+b": "a+b",
		"100%": "100%", "50%de": "50%de", "caf%C3%A9": "café", "café": "café",
	} {
		if got, err := parse(t, "[multiplayer]\nroom = "+written).Room(); got != want || err != nil {
			t.Errorf("room = %s: got %q, %v, want %q", written, got, err, want)
		}
	}
	_, err := parse(t, "[multiplayer]\n\nroom = a%1Bb").Room()
	if fault := (Fault{}); !errors.As(err, &fault) || fault.Line != 3 {
		t.Errorf("a control character gave %v", err)
	}
}

func TestARoomInACodePageIsNotGuessed(t *testing.T) {
	for _, written := range []string{"caf\xE9", "\xE4\xEE\xEC", "\x93\x87"} {
		room, err := parse(t, "[multiplayer]\n\nroom = "+written).Room()
		if err == nil || err.Error() != "line 3: the room's name is not UTF-8: save the file as UTF-8" {
			t.Errorf("room = %q: got %q, %v", written, room, err)
		}
	}
}

func TestMultiplayerIsOnByTheGamesRule(t *testing.T) {
	for written, want := range map[string]bool{"true": true, "Yes": true, "1": true, `"T"`: true, "on": false, "false": false, "": false} {
		if got := parse(t, "[extensions]\nmultiplayer = "+written).Multiplayer(); got != want {
			t.Errorf("multiplayer = %s: got %v", written, got)
		}
	}
}

func TestAPathKeepsItsBytesWhateverIsOnTheDisk(t *testing.T) {
	dir := t.TempDir()
	path, text := filepath.Join(dir, "isle.ini"), "[isle]\ncdpath = "+dir+"/Zo\xEB\n"
	must(t, os.Mkdir(filepath.Join(dir, "Zoë"), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
	file, err := Load(path)
	must(t, err)
	if got := string(file.Bytes()); got != text || file.Faults != nil {
		t.Errorf("got %q with the faults %v", got, file.Faults)
	}
}

func TestLoadRefusesAHugeFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "isle.ini")
	must(t, os.WriteFile(path, []byte(strings.Repeat("\n", maxFileBytes+1)), 0o600))
	if _, err := Load(path); err == nil || !strings.Contains(err.Error(), "over 1 MiB") {
		t.Errorf("got %v", err)
	}
}
