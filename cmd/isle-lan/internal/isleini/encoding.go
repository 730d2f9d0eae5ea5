package isleini

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

// Text-mode copies of a CRLF file leave more than one CR before the LF.
var lineEnd = regexp.MustCompile(`\r{0,3}\n|\r`)

// utf16Order is nil unless data is UTF-16. Without a mark it goes by the first
// character, which in an isle.ini is ASCII.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case len(data) < 2:
		return nil
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}), data[0] != 0 && data[1] == 0:
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}), data[0] == 0 && data[1] != 0:
		return binary.BigEndian
	}
	return nil
}

// fromUTF16 returns what came before the damage if there is any.
func fromUTF16(data []byte, order binary.ByteOrder) (text string, whole bool) {
	var out strings.Builder
	for len(data) >= 2 {
		r := rune(order.Uint16(data))
		data = data[2:]
		if utf16.IsSurrogate(r) {
			if len(data) < 2 {
				return out.String(), false
			}
			if r = utf16.DecodeRune(r, rune(order.Uint16(data))); r == utf8.RuneError {
				return out.String(), false
			}
			data = data[2:]
		}
		out.WriteRune(r)
	}
	return out.String(), len(data) == 0
}

// windows1252 is what Windows puts at 0x80 to 0x9F of Latin-1.
var windows1252 = []rune("€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008DŽ\u008F\u0090‘’“”•–—˜™š›œ\u009DžŸ")

func fromLatin1(text string) string {
	runes := make([]rune, len(text))
	for i, b := range []byte(text) {
		if runes[i] = rune(b); 0x80 <= b && b <= 0x9F {
			runes[i] = windows1252[b-0x80]
		}
	}
	return string(runes)
}

// splitLines decodes the file and notes what the game would stumble over.
func (p *parser) splitLines(data []byte) error {
	text := string(data)
	if order := utf16Order(data); order != nil {
		var whole bool
		if text, whole = fromUTF16(data, order); !whole {
			return Fault{len(lineEnd.Split(text, -1)), "the UTF-16 text is damaged here: save the file as UTF-8"}
		}
		text = strings.TrimPrefix(text, byteOrderMark)
		p.note(1, "the game cannot load UTF-16: save the file as UTF-8 without a byte-order mark")
	}
	text = strings.TrimSuffix(text, "\x1A") // how DOS editors end a file
	start, loneCR := 0, false
	for _, end := range lineEnd.FindAllStringIndex(text, -1) {
		p.lines = append(p.lines, text[start:end[0]])
		if start = end[1]; text[start-1] == '\r' && !loneCR {
			loneCR = true
			p.note(len(p.lines), "the game does not take a lone CR as the end of a line: save the file with LF or CRLF")
		}
	}
	p.lines = append(p.lines, text[start:])
	return nil
}
