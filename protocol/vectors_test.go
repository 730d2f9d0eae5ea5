package protocol_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/isle-lan/isle-lan/protocol"
)

type hexBytes []byte

func (h *hexBytes) UnmarshalText(text []byte) (err error) {
	*h, err = hex.AppendDecode(nil, text)
	return err
}

// vector is a row of testdata/messages.json. Each list there uses some fields.
type vector struct {
	Case      string
	Hex       hexBytes
	Reason    string
	Canonical bool

	Type     protocol.MessageType
	Member   protocol.MemberID
	Sequence protocol.Sequence
	Name     string
	protocol.State
	ExtraHex hexBytes
}

type vectorFile struct {
	About                                             []string
	Messages, RefusedMessages, RoomNames, PlayerNames []vector
}

// reasonWords is what an error must say for each reason in the file.
var reasonWords = map[string]string{
	"length":   "bytes, not",
	"type":     "message type",
	"actor":    "not playable",
	"name":     "player name",
	"vehicle":  "vehicle",
	"float":    "finite",
	"extra":    "extra bytes",
	"empty":    "is empty",
	"long":     "bytes long",
	"encoding": "is not UTF-8",
	"control":  "control character",
}

func loadVectors(tb testing.TB) vectorFile {
	tb.Helper()
	text, err := os.ReadFile("testdata/messages.json")
	if err != nil {
		tb.Fatal(err)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	var file vectorFile
	if err := decoder.Decode(&file); err != nil {
		tb.Fatal(err)
	}
	if min(len(file.Messages), len(file.RefusedMessages), len(file.RoomNames), len(file.PlayerNames)) == 0 {
		tb.Fatal("a list of vectors is missing")
	}
	return file
}

func (v vector) message(t *testing.T) protocol.Message {
	t.Helper()
	extra, err := protocol.MakeExtra(v.ExtraHex)
	if err != nil {
		t.Fatal(err)
	}
	m := protocol.Message{Type: v.Type, Member: v.Member, Sequence: v.Sequence, Extra: extra}
	if v.Type == protocol.TypeJoin {
		m.Player = protocol.Player{Actor: v.Actor, Name: v.Name}
	} else {
		m.State = v.State
	}
	return m
}

// checkVerdict wants no error from a vector without a reason, and otherwise one that gives it.
func (v vector) checkVerdict(t *testing.T, err error) {
	t.Helper()
	words, known := reasonWords[v.Reason]
	switch {
	case v.Reason == "" && err != nil:
		t.Errorf("%s: refused: %v", v.Case, err)
	case v.Reason != "" && (!known || err == nil || !strings.Contains(err.Error(), words)):
		t.Errorf("%s: got error %v, want a refusal for %q", v.Case, err, v.Reason)
	}
}

func TestGoldenMessagesDecodeToTheirFields(t *testing.T) {
	for _, v := range loadVectors(t).Messages {
		var got protocol.Message
		v.checkVerdict(t, got.UnmarshalBinary(v.Hex))
		if diff := cmp.Diff(v.message(t), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", v.Case, diff)
		}
	}
}

func TestGoldenMessagesEncodeByteForByte(t *testing.T) {
	for _, v := range loadVectors(t).Messages {
		got, err := v.message(t).AppendBinary(nil)
		v.checkVerdict(t, err)
		if bytes.Equal(got, v.Hex) != v.Canonical {
			t.Errorf("%s (canonical: %v):\n got %x\nfile %x", v.Case, v.Canonical, got, v.Hex)
		}
	}
}

func TestBadMessagesAreRefusedForTheirReason(t *testing.T) {
	for _, v := range loadVectors(t).RefusedMessages {
		v.checkVerdict(t, new(protocol.Message).UnmarshalBinary(v.Hex))
	}
}

func TestRoomNamesAreNormalizedOrRefused(t *testing.T) {
	for _, v := range loadVectors(t).RoomNames {
		got, err := protocol.ParseRoomName(string(v.Hex))
		v.checkVerdict(t, err)
		if string(got) != v.Name {
			t.Errorf("%s: got %q, want %q", v.Case, got, v.Name)
		}
	}
}

func TestPlayerNamesAreAcceptedOrRefused(t *testing.T) {
	for _, v := range loadVectors(t).PlayerNames {
		v.checkVerdict(t, protocol.CheckPlayerName(string(v.Hex)))
	}
}
