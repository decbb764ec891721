package scalar

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// powersOfTen holds those that fit a uint64.
var powersOfTen = [...]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// maxExponent is where an exponent saturates: far past every type's range.
const maxExponent = 1 << 24

// A Number is decimal text taken apart: Digits times 10 to the Exponent. Zeros
// at both ends of the digits are dropped, so equal values have equal parts.
type Number struct {
	Negative bool
	Exponent int
	// Whole and Fraction are the digits from before and after the point.
	Whole, Fraction string

	Places     int  // digits that the text had after the point
	Point      bool // the text had a point
	Scientific bool // the text had an exponent
	Padded     bool // the text began with a needless zero or a plus sign
}

func cutSign(s string) (negative bool, rest string) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[0] == '-', s[1:]
	}
	return false, s
}

func spanDigits(s string) (digits, rest string) {
	i := 0
	for i < len(s) && s[i]-'0' <= 9 {
		i++
	}
	return s[:i], s[i:]
}

// ParseNumber reads an optional sign, digits with an optional point, and an
// optional exponent.
func ParseNumber(text string) (n Number, ok bool) {
	var s string
	n.Negative, s = cutSign(text)
	n.Whole, s = spanDigits(s)
	if s != "" && s[0] == '.' {
		n.Fraction, s = spanDigits(s[1:])
		n.Point, n.Places = true, len(n.Fraction)
	}
	if n.Whole == "" && n.Fraction == "" {
		return n, false
	}
	n.Padded = text[0] == '+' || len(n.Whole) > 1 && n.Whole[0] == '0'
	if s != "" && s[0]|0x20 == 'e' {
		negative, rest := cutSign(s[1:])
		digits, rest := spanDigits(rest)
		if digits == "" {
			return n, false
		}
		for i := range len(digits) {
			n.Exponent = min(n.Exponent*10+int(digits[i]-'0'), maxExponent)
		}
		s, n.Scientific = rest, true
		if negative {
			n.Exponent = -n.Exponent
		}
	}
	n.dropZeros()
	return n, s == ""
}

func (n *Number) dropZeros() {
	n.Whole, n.Fraction = strings.TrimLeft(n.Whole, "0"), strings.TrimRight(n.Fraction, "0")
	n.Exponent -= len(n.Fraction)
	switch {
	case n.Whole == "":
		n.Fraction = strings.TrimLeft(n.Fraction, "0")
		if n.Fraction == "" {
			n.Exponent = 0
		}
	case n.Fraction == "":
		whole := strings.TrimRight(n.Whole, "0")
		n.Whole, n.Exponent = whole, n.Exponent+len(n.Whole)-len(whole)
	}
}

// Digits returns the number of significant digits, which is 0 for zero.
func (n *Number) Digits() int { return len(n.Whole) + len(n.Fraction) }

// fits reports whether n has at most precision digits at that scale, and none after it.
func (n *Number) fits(precision, scale int) bool {
	return n.Digits() == 0 || n.Exponent+scale >= 0 && n.Digits()+n.Exponent+scale <= precision
}

// magnitude returns the absolute value of n times 10 to the scale, if that is a uint64.
func (n *Number) magnitude(scale int) (u uint64, ok bool) {
	if n.Digits() == 0 || !n.fits(len(powersOfTen), scale) {
		return 0, n.Digits() == 0
	}
	for _, digits := range [...]string{n.Whole, n.Fraction} {
		for i := range len(digits) {
			d := uint64(digits[i] - '0')
			if u > (math.MaxUint64-d)/10 {
				return 0, false
			}
			u = u*10 + d
		}
	}
	power := powersOfTen[n.Exponent+scale]
	return u * power, u <= math.MaxUint64/power
}

// Uint64 returns n, if it is a uint64.
func (n *Number) Uint64() (uint64, bool) {
	u, ok := n.magnitude(0)
	return u, ok && (u == 0 || !n.Negative)
}

// Int64 returns n times 10 to the scale, if that is an int64.
func (n *Number) Int64(scale int) (int64, bool) {
	u, ok := n.magnitude(scale)
	if n.Negative {
		return -int64(u), ok && u <= 1<<63
	}
	return int64(u), ok && u < 1<<63
}

// unscaled returns n times 10 to the scale, which the caller knows to fit a decimal.
func (n *Number) unscaled(scale int) *big.Int {
	z := new(big.Int)
	if n.Digits() > 0 {
		z.SetString(n.Whole+n.Fraction+strings.Repeat("0", n.Exponent+scale), 10)
	}
	if n.Negative {
		z.Neg(z)
	}
	return z
}

// Plain reads the common case quickly: an optional minus sign and at most 18
// digits, with no needless zero in front and perhaps a point inside. The value
// is unscaled divided by 10 to the places. It refuses a negative zero.
func Plain(s string) (unscaled int64, places int, ok bool) { return PlainWithMark(s, '.') }

// PlainWithMark is [Plain] with mark in the place of the point.
func PlainWithMark(s string, mark byte) (unscaled int64, places int, ok bool) {
	negative := s != "" && s[0] == '-'
	if negative {
		s = s[1:]
	}
	if s == "" || len(s) > 18 || s[0] == '0' && len(s) > 1 && s[1] != mark {
		return 0, 0, false
	}
	for i := range len(s) {
		if d := s[i] - '0'; d <= 9 {
			unscaled = unscaled*10 + int64(d)
		} else if s[i] == mark && places == 0 && i > 0 && i < len(s)-1 {
			places = len(s) - 1 - i
		} else {
			return 0, 0, false
		}
	}
	if negative {
		return -unscaled, places, unscaled != 0
	}
	return unscaled, places, true
}

// PlainFloat returns the float64 nearest to a result of [Plain], if that has at
// most 15 digits. Both operands are then exact, so the one division rounds right.
func PlainFloat(unscaled int64, places int) (f float64, ok bool) {
	return float64(unscaled) / float64(int64(powersOfTen[places])), -1e15 < unscaled && unscaled < 1e15
}

// ParseNonFinite reads NaN, Inf and Infinity, in any case and with any sign.
func ParseNonFinite(s string) (float64, bool) {
	negative, s := cutSign(s)
	switch {
	case len(s) != len("nan") && len(s) != len("infinity"):
		return 0, false
	case strings.EqualFold(s, "nan"):
		return math.NaN(), true
	case !strings.EqualFold(s, "inf") && !strings.EqualFold(s, "infinity"):
		return 0, false
	case negative:
		return math.Inf(-1), true
	}
	return math.Inf(1), true
}

// ParseFloat returns the nearest float of that many bits. It fails for a number
// that would become an infinity, or zero when it is not.
func ParseFloat(s string, bits int) (float64, bool) {
	n, ok := ParseNumber(s)
	if !ok {
		return ParseNonFinite(s)
	}
	f, err := strconv.ParseFloat(s, bits)
	return f, err == nil && (f != 0 || n.Digits() == 0)
}

// IsFloat reports whether the float64 nearest to n, whose text is s, prints as n
// again: in the fewest digits or, unless n is written as a whole number, in as
// many as n has.
func (n *Number) IsFloat(s string) bool {
	f, err := strconv.ParseFloat(s, 64)
	if err != nil || n.Digits() == 0 || n.Digits() <= 15 && math.Abs(f) > 1e-300 {
		return err == nil
	}
	printsAs := func(precision int) bool {
		var buf [48]byte
		m, _ := ParseNumber(string(strconv.AppendFloat(buf[:0], f, 'e', precision, 64)))
		return m.Exponent == n.Exponent && m.Whole+m.Fraction == n.Whole+n.Fraction
	}
	const mostDigits = 38 // beyond which no program prints a float
	return printsAs(-1) || (n.Point || n.Scientific) && n.Digits() <= mostDigits && printsAs(n.Digits()-1)
}
