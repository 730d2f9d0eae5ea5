package protocol_test

import (
	"bytes"
	"encoding"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/isle-lan/isle-lan/protocol"
)

const headerSize = 9

func seedMessages(f *testing.F, skip int) {
	file := loadVectors(f)
	for _, v := range slices.Concat(file.Messages, file.RefusedMessages) {
		f.Add([]byte(v.Hex[min(skip, len(v.Hex)):]))
	}
}

func seedNames(f *testing.F) {
	file := loadVectors(f)
	for _, v := range slices.Concat(file.RoomNames, file.PlayerNames) {
		f.Add(string(v.Hex))
	}
}

func safeToPrint(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool {
		return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) || r == '\u202e'
	})
}

// refused also holds err to one short line that is safe in a terminal.
func refused(t *testing.T, err error) bool {
	t.Helper()
	if err != nil && (!safeToPrint(err.Error()) || len(err.Error()) > 800) {
		t.Fatalf("the error is not one short, printable line: %q", err)
	}
	return err != nil
}

type codec[T any] interface {
	*T
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

// checkDecode reads input over an earlier value. A refusal must leave that value
// alone; otherwise the result must encode to input, with its padding cleared.
func checkDecode[T comparable, P codec[T]](t *testing.T, earlier T, input, want []byte) {
	t.Helper()
	got := earlier
	if refused(t, P(&got).UnmarshalBinary(input)) {
		if got != earlier {
			t.Fatalf("a refusal changed the value to %+v", got)
		}
		return
	}
	if out, err := P(&got).AppendBinary(nil); err != nil || !bytes.Equal(out, want) {
		t.Fatalf("%x encodes back to %x, error %v", input, out, err)
	}
}

func clearPadding(input []byte, nameAt int) []byte {
	out := bytes.Clone(input)
	name := out[min(nameAt, len(out)):]
	if end := bytes.IndexByte(name, 0); end >= 0 {
		clear(name[end:])
	}
	return out
}

func FuzzMessage(f *testing.F) {
	seedMessages(f, 0)
	f.Fuzz(func(t *testing.T, input []byte) {
		want := input
		if bytes.HasPrefix(input, []byte{byte(protocol.TypeJoin)}) {
			want = clearPadding(input, headerSize+1)
		}
		checkDecode(t, protocol.Message{Type: protocol.TypeState, Member: 3, State: walker}, input, want)
	})
}

func FuzzPlayer(f *testing.F) {
	seedMessages(f, headerSize)
	f.Fuzz(func(t *testing.T, input []byte) {
		checkDecode(t, protocol.Player{Actor: protocol.Nick, Name: "earlier"}, input, clearPadding(input, 1))
	})
}

func FuzzState(f *testing.F) {
	seedMessages(f, headerSize)
	f.Fuzz(func(t *testing.T, input []byte) { checkDecode(t, walker, input, input) })
}

func FuzzRoomName(f *testing.F) {
	seedNames(f)
	f.Fuzz(func(t *testing.T, text string) {
		room, err := protocol.ParseRoomName(text)
		if refused(t, err) {
			return
		}
		name := string(room)
		if name == "" || len(name) > 48 || !safeToPrint(name) || !strings.EqualFold(name, strings.Trim(text, " ")) {
			t.Fatalf("%q became %q", text, name)
		}
		if again, err := protocol.ParseRoomName(name); again != room {
			t.Fatalf("%q parses again to %q, error %v", name, again, err)
		}
	})
}

func FuzzPlayerName(f *testing.F) {
	seedNames(f)
	f.Fuzz(func(t *testing.T, name string) {
		if !refused(t, protocol.CheckPlayerName(name)) && (len(name) > 19 || !safeToPrint(name)) {
			t.Fatalf("accepted %q", name)
		}
	})
}

func FuzzActor(f *testing.F) {
	for _, name := range []string{"pepper", "LAURA", "brickster", "", "\x1b[2J", strings.Repeat("x", 1000)} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		actor, err := protocol.ParseActor(name)
		if !refused(t, err) && (!actor.Valid() || !strings.EqualFold(actor.String(), name)) {
			t.Fatalf("%q became %v", name, actor)
		}
	})
}
