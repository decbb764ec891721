package scalar

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/colophon/colophon/internal/sys/fault"
)

// ErrSyntax means that text is not JSON.
var ErrSyntax = errors.New("not JSON")

// PlainRun returns the length of s up to the first a, b or control character. It
// tests eight bytes at once: the lowest that borrows is the first such.
func PlainRun(s string, a, b byte) (n int) {
	const ones = 0x0101010101010101
	for ; n+8 <= len(s); n += 8 {
		w := binary.LittleEndian.Uint64([]byte(s[n : n+8]))
		x, y := w^uint64(a)*ones, w^uint64(b)*ones
		if found := ((w-' '*ones)&^w | (x-ones)&^x | (y-ones)&^y) & (0x80 * ones); found != 0 {
			return n + bits.TrailingZeros64(found)/8
		}
	}
	for n < len(s) && s[n] >= ' ' && s[n] != a && s[n] != b {
		n++
	}
	return n
}

// Unescape reads the escape of JSON at the front of s.
func Unescape(s string) (r rune, size int, err error) {
	unit := func(s string) (rune, bool) {
		if len(s) < 6 || s[:2] != `\u` {
			return 0, false
		}
		n, err := strconv.ParseUint(s[2:6], 16, 16)
		return rune(n), err == nil
	}
	if len(s) > 1 {
		if i := strings.IndexByte(`"\/bfnrt`, s[1]); i >= 0 {
			return rune("\"\\/\b\f\n\r\t"[i]), 2, nil
		}
	}
	r, ok := unit(s)
	if !ok {
		return 0, 0, ErrSyntax
	} else if !utf16.IsSurrogate(r) {
		return r, 6, nil
	}
	low, _ := unit(s[6:])
	r = utf16.DecodeRune(r, low)
	if r == utf8.RuneError {
		return 0, 0, fault.Corrupt("%s is half of a surrogate pair, which UTF-8 cannot hold", s[:6])
	}
	return r, 12, nil
}
