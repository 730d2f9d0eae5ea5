package protocol

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// RoomName is a room's name in the form that members compare. ParseRoomName
// makes one.
type RoomName string

// DefaultRoom is where players meet when they name no room.
const DefaultRoom RoomName = "isle"

// ParseRoomName trims outer spaces, folds ASCII letters to lower case, and
// refuses what is not then 1 to 48 bytes of printable UTF-8.
func ParseRoomName(text string) (RoomName, error) {
	trimmed := strings.Trim(text, " ")
	if fault := textFault(trimmed, MaxRoomNameBytes); fault != "" {
		return "", fmt.Errorf("room name %.60q %s: use 1 to %d bytes of printable UTF-8", text, fault, MaxRoomNameBytes)
	}
	return RoomName(strings.Map(foldASCII, trimmed)), nil
}

// CheckPlayerName refuses a name that is not at most 19 bytes of printable
// UTF-8. The empty name stands for the character's own.
func CheckPlayerName(name string) error {
	if fault := textFault(name, MaxPlayerNameBytes); name != "" && fault != "" {
		return fmt.Errorf("player name %.60q %s: use up to %d bytes of printable UTF-8", name, fault, MaxPlayerNameBytes)
	}
	return nil
}

func textFault(text string, limit int) string {
	switch {
	case text == "":
		return "is empty"
	case len(text) > limit:
		return fmt.Sprintf("is %d bytes long", len(text))
	case !utf8.ValidString(text):
		return "is not UTF-8"
	}
	for _, r := range text {
		if !printable(r) {
			return fmt.Sprintf("holds the control character %U", r)
		}
	}
	return ""
}

// printable refuses a fixed list instead of asking the Unicode tables, so that
// every release and the C peer accept the same names.
func printable(r rune) bool {
	const lineSeparator, lastOverride, firstIsolate, lastIsolate = 0x2028, 0x202E, 0x2066, 0x2069
	return !unicode.IsControl(r) && (r < lineSeparator || r > lastOverride) && (r < firstIsolate || r > lastIsolate)
}

func foldASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}
