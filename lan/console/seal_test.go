package console_test

import (
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"github.com/isle-lan/isle-lan/lan/internal/seal"
)

// startSeal runs testdata/seal.c.
func startSeal(t *testing.T) codec {
	onlyC(t)
	return codec{startProcess(t, command(sanitized.build(t, "seal", posix, "testdata/seal.c")))}
}

func TestSealMatchesTheGoldenVectors(t *testing.T) {
	c := startSeal(t)
	expect := func(kind string, arguments []string, want ...string) {
		t.Helper()
		c.expect(kind, strings.Join(arguments, " "), strings.Join(want, " ")+" ")
	}
	v := readVectors[struct {
		PRS, CI, SID, G, ScalarA, DataA, ShareA, ScalarB, DataB, ShareB, K, ISK, Scalar, Point, Product string
		Invalid                                                                                         []string
	}](t, "../internal/seal/testdata/cpace.json")
	expect("generator", []string{v.PRS, v.CI, v.SID}, v.G)
	for _, product := range [][]string{
		{v.ScalarA, v.G, v.ShareA}, {v.ScalarB, v.G, v.ShareB}, {v.ScalarA, v.ShareB, v.K}, {v.ScalarB, v.ShareA, v.K}, {v.Scalar, v.Point, v.Product},
	} {
		expect("multiply", product[:2], product[2])
	}
	expect("isk", []string{v.SID, v.K, v.ShareA, v.DataA, v.ShareB, v.DataB}, v.ISK)
	withTopBit := unhex(t, v.Point)
	withTopBit[31] |= 0x80
	for _, share := range append(v.Invalid, hex.EncodeToString(withTopBit)) {
		c.expect("multiply", v.Scalar+" "+share, "refused")
	}

	link := readVectors[struct{ FirstHello, Answer, LastHello, Packet, LatePacket, Signal string }](t, "../internal/seal/testdata/link.json")
	expect("link", nil, link.FirstHello, link.Answer, link.LastHello, link.Packet, link.LatePacket, link.Signal)
}

// comparePassword fails if the C peer takes a text for another password than Go does. It returns whether it could tell.
func (c codec) comparePassword(text string) (composable bool) {
	c.t.Helper()
	want := "refused"
	if password, err := seal.ParsePassword(text); err == nil {
		want = hex.EncodeToString(password) + " "
	}
	c.tell("password %x", text)
	got := c.line()
	if got != want && got != "uncomposable" {
		c.t.Fatalf("%+q is %q in C, and %q in Go", text, got, want)
	}
	return got == want
}

// ordinaryWords have marks, in NFC's order and in others that keyboards give.
var ordinaryWords = []string{
	"น้ำแข็ง", "\u0e1c\u0e39\u0e49", "\u0e1c\u0e49\u0e39", "ນ້ຳ", // Thai and Lao
	"हिन्दी", "\u092a\u093f\u095b\u094d\u095b\u093e", "\u091c\u094d\u093c", // Hindi
	"বাংলা", "\u09ae\u09c7\u09df\u09c7", "\u0995\u09c7\u09be", // Bengali
	"தமிழ்நாடு", "\u0b95\u0bc6\u0bbe", "മലയാളം", "\u0c95\u0cc6\u0cc2\u0cd5", "\u0d9a\u0dd9\u0dcf\u0dca", // Tamil, Malayalam, Kannada and Sinhala
	"\u05e9\u05c1\u05b8\u05dc\u05d5\u05b9\u05dd", "\u0645\u064f\u062d\u064e\u0645\u0651\u064e\u062f", "\u0627\u064e\u0654", // Hebrew and Arabic
	"မြန်မာ", "ខ្មែរ", "བོད་སྐད", "ㅠㅠ", "ｶﾞ", // Burmese, Khmer, Tibetan, and Korean and Japanese forms
}

func TestPasswordIsTheSameAsInGoOrRefusedByName(t *testing.T) {
	c := startSeal(t)
	typed := []string{
		"pizza", "\uFEFF cafe\u0301 42\r\n\r\n", "Vi\u00ea\u0323t", "\u0439\u0451\u0457", "\u03b1\u0301\u0390", "\u304b\u3099\u30cf\u309a", "\u5cf6\U0001F355", "\ud55c\uae00", "\u0301x",
		"", " \r\n", "a\tb", "a\xff", "\xed\xa0\x80", "\xf4\x90\x80\x80", "a\u0085",
		strings.Repeat("x", 100), strings.Repeat("x", 101), strings.Repeat("e\u0301", 50), strings.Repeat("e\u0301", 51),
	}
	typed = append(typed, ordinaryWords...)
	for _, pair := range slices.Concat(tables().compositions, tables().exclusions) {
		typed = append(typed, string(pair.composed), norm.NFD.String(string(pair.composed)), string([]rune{pair.base, pair.mark}))
	}
	for _, text := range typed {
		if !c.comparePassword(text) {
			t.Errorf("%+q is refused", text)
		}
	}
	for _, text := range []string{
		"\u1112\u1161", "\u212b", "a" + strings.Repeat("\u0301", 31), strings.Repeat("\u09be", 31), strings.Repeat("\u3160", 31),
		"\U00010041\u0301", "a\u09be\u0316\u0301", // Go makes an accented letter of both
	} {
		if c.comparePassword(text) {
			t.Errorf("%+q is not refused", text)
		}
	}

	random, all := rand.New(rand.NewPCG(1, 2)), tables()
	const tries = 20000
	composable := 0
	for range tries {
		var text []rune
		pair := pick(random, all.compositions)
		for range 1 + random.IntN(6) {
			excluded, marks, refused := pick(random, all.exclusions), pick(random, all.marks), pick(random, all.refused)
			if random.IntN(2) == 0 {
				pair = pick(random, all.compositions)
			}
			mark := marks.first + random.Int32N(marks.last-marks.first+1)
			nearRefused := pick(random, []rune{refused.first, refused.last}) + random.Int32N(3) - 1
			text = append(text, pick(random, []rune{
				pair.base, pair.base, pair.composed, pair.mark, pair.mark, excluded.composed, mark, mark, random.Int32N(0x3200), nearRefused, pair.base + 0x10000,
			}))
		}
		if c.comparePassword(string(text)) {
			composable++
		}
	}
	if composable < tries/2 {
		t.Errorf("only %d of %d were compared", composable, tries)
	}
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }
