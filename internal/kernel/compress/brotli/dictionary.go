package brotli

import _ "embed"

// dictionary is the standard's static dictionary (appendix A): words in order
// of length. See dictionary.LICENSE.
//
//go:embed dictionary.bin
var dictionary string

const minWord = 4

// wordBits is the logarithm of the number of words of each length (8).
var wordBits = [...]uint8{minWord: 10, 10, 11, 11, 10, 10, 10, 10, 10, 9, 9, 8, 7, 7, 8, 7, 7, 6, 6, 5, 5}

var wordStart = func() (start [len(wordBits) + 1]int) {
	for n := minWord; n < len(wordBits); n++ {
		start[n+1] = start[n] + n<<wordBits[n]
	}
	return start
}()

// dictionaryWord writes a word of n bytes, transformed as id says, to the front
// of dst, and returns its new length (8).
func (d *decoder) dictionaryWord(dst []byte, n, id int) (int, error) {
	if n < minWord || n >= len(wordBits) || id>>wordBits[n] >= len(transforms) {
		return 0, errDistance
	}
	t := &transforms[id>>wordBits[n]]
	word := dictionary[wordStart[n]+id&(1<<wordBits[n]-1)*n:][:n]
	switch {
	case t.kind > omitLast:
		word = word[:max(0, n-(t.kind-omitLast))]
	case t.kind > omitFirst:
		word = word[min(n, t.kind-omitFirst):]
	}
	d.word = append(append(d.word[:0], t.prefix...), word...)
	rest := d.word[len(t.prefix):]
	if t.kind == fermentFirst {
		ferment(rest)
	}
	for t.kind == fermentAll && len(rest) > 0 {
		rest = ferment(rest)
	}
	d.word = append(d.word, t.suffix...)
	if len(d.word) > len(dst) {
		return 0, errCommand
	}
	return copy(dst, d.word), nil
}

// ferment roughly turns the first character of word to upper case, and returns
// the others.
func ferment(word []byte) []byte {
	size, flip := 1, byte(0)
	switch c := word[0]; {
	case c >= 0xe0:
		size, flip = 3, 5
	case c >= 0xc0:
		size, flip = 2, 32
	case 'a' <= c && c <= 'z':
		flip = 32
	}
	if size > len(word) {
		return nil
	}
	word[size-1] ^= flip
	return word[size:]
}

// The kinds of transform, numbered as in appendix B. The last two take a number
// of bytes, from 1 to 9, added to them.
const (
	identity     = 0
	fermentFirst = 1
	fermentAll   = 2
	omitFirst    = 2
	omitLast     = 11
)

var transforms = [...]struct {
	prefix string
	kind   int
	suffix string
}{
	{"", identity, ""}, {"", identity, " "}, {" ", identity, " "}, {"", omitFirst + 1, ""},
	{"", fermentFirst, " "}, {"", identity, " the "}, {" ", identity, ""}, {"s ", identity, " "},
	{"", identity, " of "}, {"", fermentFirst, ""}, {"", identity, " and "}, {"", omitFirst + 2, ""},
	{"", omitLast + 1, ""}, {", ", identity, " "}, {"", identity, ", "}, {" ", fermentFirst, " "},
	{"", identity, " in "}, {"", identity, " to "}, {"e ", identity, " "}, {"", identity, "\""},
	{"", identity, "."}, {"", identity, "\">"}, {"", identity, "\n"}, {"", omitLast + 3, ""},
	{"", identity, "]"}, {"", identity, " for "}, {"", omitFirst + 3, ""}, {"", omitLast + 2, ""},
	{"", identity, " a "}, {"", identity, " that "}, {" ", fermentFirst, ""}, {"", identity, ". "},
	{".", identity, ""}, {" ", identity, ", "}, {"", omitFirst + 4, ""}, {"", identity, " with "},
	{"", identity, "'"}, {"", identity, " from "}, {"", identity, " by "}, {"", omitFirst + 5, ""},
	{"", omitFirst + 6, ""}, {" the ", identity, ""}, {"", omitLast + 4, ""}, {"", identity, ". The "},
	{"", fermentAll, ""}, {"", identity, " on "}, {"", identity, " as "}, {"", identity, " is "},
	{"", omitLast + 7, ""}, {"", omitLast + 1, "ing "}, {"", identity, "\n\t"}, {"", identity, ":"},
	{" ", identity, ". "}, {"", identity, "ed "}, {"", omitFirst + 9, ""}, {"", omitFirst + 7, ""},
	{"", omitLast + 6, ""}, {"", identity, "("}, {"", fermentFirst, ", "}, {"", omitLast + 8, ""},
	{"", identity, " at "}, {"", identity, "ly "}, {" the ", identity, " of "}, {"", omitLast + 5, ""},
	{"", omitLast + 9, ""}, {" ", fermentFirst, ", "}, {"", fermentFirst, "\""}, {".", identity, "("},
	{"", fermentAll, " "}, {"", fermentFirst, "\">"}, {"", identity, "=\""}, {" ", identity, "."},
	{".com/", identity, ""}, {" the ", identity, " of the "}, {"", fermentFirst, "'"}, {"", identity, ". This "},
	{"", identity, ","}, {".", identity, " "}, {"", fermentFirst, "("}, {"", fermentFirst, "."},
	{"", identity, " not "}, {" ", identity, "=\""}, {"", identity, "er "}, {" ", fermentAll, " "},
	{"", identity, "al "}, {" ", fermentAll, ""}, {"", identity, "='"}, {"", fermentAll, "\""},
	{"", fermentFirst, ". "}, {" ", identity, "("}, {"", identity, "ful "}, {" ", fermentFirst, ". "},
	{"", identity, "ive "}, {"", identity, "less "}, {"", fermentAll, "'"}, {"", identity, "est "},
	{" ", fermentFirst, "."}, {"", fermentAll, "\">"}, {" ", identity, "='"}, {"", fermentFirst, ","},
	{"", identity, "ize "}, {"", fermentAll, "."}, {"\u00a0", identity, ""}, {" ", identity, ","},
	{"", fermentFirst, "=\""}, {"", fermentAll, "=\""}, {"", identity, "ous "}, {"", fermentAll, ", "},
	{"", fermentFirst, "='"}, {" ", fermentFirst, ","}, {" ", fermentAll, "=\""}, {" ", fermentAll, ", "},
	{"", fermentAll, ","}, {"", fermentAll, "("}, {"", fermentAll, ". "}, {" ", fermentAll, "."},
	{"", fermentAll, "='"}, {" ", fermentAll, ". "}, {" ", fermentFirst, "=\""}, {" ", fermentAll, "='"},
	{" ", fermentFirst, "='"},
}
