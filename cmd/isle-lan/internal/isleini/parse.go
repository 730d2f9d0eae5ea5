package isleini

import (
	"fmt"
	"slices"
	"strings"
)

// maxLineBytes is the longest line that fits the game's buffer with its CRLF.
const maxLineBytes = 1021

type parser struct {
	file    File
	marked  bool // the file began with a byte-order mark, and so was decoded
	lines   []string
	read    int // how many lines, and so the number of the current one
	section string
}

// Parse reads the contents of an isle.ini. Its error is a [Fault].
func Parse(data []byte) (*File, error) {
	var p parser
	if err := p.splitLines(string(data)); err != nil {
		return nil, err
	}
	for i, line := range p.lines {
		if err := p.checkBytes(i+1, line); err != nil {
			return nil, err
		}
	}
	for p.read < len(p.lines) {
		if err := p.readLine(); err != nil {
			return nil, err
		}
	}
	return &p.file, nil
}

func (p *parser) note(line int, text string) {
	p.file.Faults = append(p.file.Faults, Fault{line, text})
}

func (p *parser) checkBytes(number int, line string) error {
	switch {
	case strings.ContainsAny(line, "\x00\x1A"):
		return Fault{number, "this is not plain text, as when a file is UTF-16 without a byte-order mark or mixes encodings: save the file as UTF-8"}
	case strings.HasPrefix(line, byteOrderMark):
		p.note(number, markFault)
	case len(line) > maxLineBytes:
		p.note(number, fmt.Sprintf("the game cannot load a line of over %d bytes: shorten it", maxLineBytes))
	default:
		key, written, _ := strings.Cut(line, "=")
		if !isComment(strings.Trim(line, blanks)) && slices.ContainsFunc([]string{key, written, uncommented(written)}, hasHiddenSpace) {
			p.note(number, "the game misreads an invisible character, such as a no-break space: retype the line")
		}
	}
	return nil
}

func hasHiddenSpace(text string) bool { return trim(text) != strings.Trim(text, blanks) }

func isComment(line string) bool { return line == "" || line[0] == ';' || line[0] == '#' }

func (p *parser) nextLine() string {
	p.read++
	return trim(p.lines[p.read-1])
}

func (p *parser) readLine() error {
	line := p.nextLine()
	if !isComment(line) && line[0] != '[' {
		return p.readSetting(line)
	}
	if strings.HasSuffix(line, `\`) {
		p.noteBackslash()
	}
	if isComment(line) {
		return nil
	}
	return p.readHeader(line)
}

func (p *parser) noteBackslash() {
	p.note(p.read, "the game joins a line that ends in a backslash to the next one: remove the backslash")
}

func (p *parser) readHeader(line string) error {
	name, rest, closed := strings.Cut(line[1:], "]")
	if !closed || trim(name) == "" || len(name)+2 > maxLineBytes || !isComment(trim(rest)) {
		return Fault{p.read, fmt.Sprintf("%.60q is not a section header: write one like [isle], alone on its line", line)}
	}
	if rest != "" || hasHiddenSpace(name) {
		p.note(p.read, "the game cannot load a section header with anything else on its line: leave only the [name]")
	}
	p.section = fold(trim(name))
	return nil
}

func (p *parser) readSetting(line string) error {
	number := p.read
	key, written, found := strings.Cut(line, "=")
	if key = trim(key); !found || key == "" {
		return Fault{number, fmt.Sprintf("%.60q is not a setting: write key = value, or put ; before it to make it a comment", line)}
	}
	written, err := p.continued(trim(written))
	if err != nil {
		return err
	}
	v, mended := readValue(written)
	if mended {
		p.note(number, "the game drops single backslashes between quotes: double them")
	}
	s := setting{key, v, number}
	if p.marked && strings.Contains(s.String(), "\uFFFD") { // what decoding puts for damage
		return Fault{number, "the text is damaged here: retype the line and save the file as UTF-8"}
	}
	if len(s.String()) > maxLineBytes {
		return Fault{number, fmt.Sprintf("the setting %.60q is longer than the %d bytes that the game can load: shorten it", key, maxLineBytes)}
	}
	p.file.add(p.section, s)
	return nil
}

// continued settles what a backslash at the end of a value means: the end of a
// Windows folder, or that the value goes on. The game always takes the second.
func (p *parser) continued(written string) (string, error) {
	for strings.HasSuffix(written, `\`) {
		before := written[:len(written)-1]
		afterWord := before != "" && !strings.ContainsAny(before[len(before)-1:], blanks+",")
		inPath := afterWord && (strings.Contains(before, `\`) || strings.HasSuffix(before, ":"))
		inComment := !isQuote(written[0]) && uncommented(written) != written
		switch standsAlone := p.nextStandsAlone(); {
		case standsAlone && (afterWord || inComment):
			p.noteBackslash()
			return written, nil
		case standsAlone || inPath || inComment || len(written) > maxLineBytes:
			return "", Fault{p.read, "it is unclear whether the backslash at the end joins this line to the next: remove it, and keep the value on one line"}
		}
		p.read++
		written = trim(before + p.lines[p.read-1])
	}
	return written, nil
}

func (p *parser) nextStandsAlone() bool {
	if p.read == len(p.lines) {
		return true
	}
	line := trim(p.lines[p.read])
	return isComment(line) || line[0] == '[' || strings.Contains(line, "=")
}
