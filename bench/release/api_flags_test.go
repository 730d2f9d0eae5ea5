package release_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	commandSection = regexp.MustCompile(`(?m)^(?:\w+ )*Commands:\n((?:  .*\n)+)`)
	// One space leads to a flag's placeholder, and more to its description.
	flagLine = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)( \S)?`)
)

func flagBreaks(t *testing.T, old, later *tree) []string {
	before, after := surface{}, surface{}
	before.addCommand(t, old.binary(t))
	after.addCommand(t, later.binary(t))
	return before.brokenBy(after)
}

// addCommand adds a command with its flags and subcommands, as its help shows them.
func (s surface) addCommand(t *testing.T, binary string, words ...string) {
	name := strings.Join(slices.Concat([]string{"isle-lan"}, words), " ")
	help := run(t, binary, slices.Concat(words, []string{"--help"})...)
	s[name] = "a command"
	for _, flag := range flagLine.FindAllStringSubmatch(help, -1) {
		short, long, takesValue := flag[1], flag[2], flag[3] != ""
		s[name+" "+long] = "a switch"
		if takesValue {
			s[name+" "+long] = "a flag with a value"
		}
		if short != "" {
			s[name+" "+short] = long
		}
	}
	for _, section := range commandSection.FindAllStringSubmatch(help, -1) {
		for line := range strings.Lines(section[1]) {
			s.addCommand(t, binary, slices.Concat(words, strings.Fields(line)[:1])...)
		}
	}
}
