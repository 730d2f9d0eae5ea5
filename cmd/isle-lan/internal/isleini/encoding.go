package isleini

import (
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const byteOrderMark = "\uFEFF"

const markFault = `the game cannot load a file with a byte-order mark, such as "Unicode" or "UTF-8 with BOM": save it as plain UTF-8`

// Text-mode copies of a CRLF file leave more than one CR before the LF.
var lineEnd = regexp.MustCompile(`\r{0,3}\n|\r`)

// splitLines obeys a byte-order mark, and notes what the game would stumble
// over. Without a mark the bytes stay as they are, since nothing tells their code page.
func (p *parser) splitLines(data string) error {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return Fault{1, err.Error() + ": save the file as UTF-8"}
	}
	if p.marked = text != data; p.marked {
		p.note(1, markFault)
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
