package isleini

import "strings"

// blanks is what the game trims.
const blanks = " \t\v\f"

// value is what a setting means, and how to write that for the game.
type value struct{ text, spelling string }

// readValue reads what follows the equals sign, already trimmed. It keeps the
// spelling unless the game would misread that, which mended reports.
func readValue(written string) (v value, mended bool) {
	if written == "" || !isQuote(written[0]) {
		return spell(trim(uncommented(written))), false
	}
	quote := written[:1]
	switch text, length, ok := unescape(written[1:], quote[0]); {
	case !ok:
		text, _, _ = strings.Cut(written[1:], quote)
		return spell(text), true
	case written == quote: // which the game does not take as a quote
		return value{quote, quote}, false
	case text == "":
		return value{}, false
	default:
		return value{text, written[:1+length] + quote}, false
	}
}

func uncommented(written string) string {
	if comment := strings.IndexAny(written, ";#"); comment >= 0 {
		return written[:comment]
	}
	return written
}

// unescape reads up to the closing quote or the end. The game itself writes a
// backslash only before a quote or another backslash. Any other is from a
// person, who meant "C:\Games\" as it stands, and then ok is false.
func unescape(quoted string, quote byte) (text string, length int, ok bool) {
	var out []byte
	for ; length < len(quoted) && quoted[length] != quote; length++ {
		if quoted[length] == '\\' {
			length++
			if length == len(quoted) || quoted[length] != '\\' && quoted[length] != quote {
				return "", 0, false
			}
			if quoted[length] == quote && strings.IndexByte(quoted[length+1:], quote) < 0 {
				return "", 0, false
			}
		}
		out = append(out, quoted[length])
	}
	return string(out), length, true
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// spell avoids quotes where it can: iniparser 4.1 and 4.2 disagree about
// backslashes inside them.
func spell(text string) value {
	switch {
	case text == "":
		return value{}
	case isQuote(text[0]) || trim(text) != text || strings.ContainsAny(text, ";#"):
		return value{text, `"` + escaper.Replace(text) + `"`}
	case strings.HasSuffix(text, `\`):
		return value{text, text + " ;"} // so that the backslash does not end the line
	}
	return value{text, text}
}

func isQuote(b byte) bool { return b == '"' || b == '\'' }

// trim also drops the invisible characters that come with text from a web page.
func trim(text string) string { return strings.Trim(text, blanks+"\u00A0\u200B"+byteOrderMark) }
