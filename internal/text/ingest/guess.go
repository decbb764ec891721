package ingest

import (
	"net"
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// kinds is a set of the kinds of value that a column has shown, and of their traits.
type kinds uint32

const (
	bools kinds = 1 << iota
	numbers
	nonFinite
	dates
	localStamps
	zonedStamps
	clocks
	words // any other text
	arrays
	objects

	fractions // a number has a decimal mark or an exponent
	exponents
	wide     // a whole number is no int64
	unfloats // a number has more digits than a float64 keeps
	nanos    // a time needs nanoseconds
	distant  // a time is beyond what nanoseconds reach

	pointMark   // the decimal mark must be a point, as in 0.5 and 1,234,567
	commaMark   // it must be a comma
	pointGroup  // a number is like 1.500, which either mark reads
	commaGroup  // a number is like 1,500
	spaced      // a number is like 1 500, as telephone numbers are too
	dayFirst    // the order of a date must be dmy
	monthFirst  // it must be mdy
	eitherOrder // a date is like 03/04/2025
	unresolved  // one file's values can be read in two ways, which another file cannot settle

	codes     // a word is digits with a zero or a plus sign in front
	nullWords // a word is like NA
	oddDates  // a word starts like a date with its year last

	valueKinds = objects<<1 - 1
	marks      = pointMark | commaMark
	needsMark  = pointGroup | commaGroup | spaced
	orders     = dayFirst | monthFirst
)

// spellings has the trait that each value of DecimalMark and DateOrder stands for.
var spellings = map[string]kinds{".": pointMark, ",": commaMark, "dmy": dayFirst, "mdy": monthFirst}

func (o *Options) spelling() kinds { return spellings[o.DecimalMark] | spellings[o.DateOrder] }

func (k kinds) all(of kinds) bool { return k&of == of }

// ambiguous reports whether values can be read in two ways.
func (k kinds) ambiguous() bool {
	return k&unresolved != 0 || k&needsMark != 0 && k&marks == 0 || k&eitherOrder != 0 && k&orders == 0
}

// maxDigits is the precision of the widest decimal that other programs read.
const maxDigits = 38

// A guess sums up one value, or those of a column.
type guess struct {
	kinds        kinds
	whole, scale int // the most digits before and after a number's decimal mark
}

func (g *guess) merge(h guess) {
	*g = guess{g.kinds | h.kinds, max(g.whole, h.whole), max(g.scale, h.scale)}
}

// spell imposes the decimal mark and date order of k, where they matter.
func (g *guess) spell(k kinds) {
	if g.kinds&(marks|needsMark) != 0 {
		g.kinds |= k & marks
	}
	if g.kinds&(orders|eitherOrder) != 0 {
		g.kinds |= k & orders
	}
}

// scalarType returns the narrowest usual type that holds all the values, none
// of which is an array or an object.
func (g guess) scalarType() column.Type {
	if g.kinds.all(pointMark|pointGroup) || g.kinds.all(commaMark|commaGroup) {
		g.merge(guess{kinds: fractions, scale: 3})
	}
	unit := column.Micros
	if g.kinds&nanos != 0 {
		unit = column.Nanos
	}
	switch k := g.kinds & valueKinds; {
	case g.kinds.ambiguous(), g.kinds.all(marks), g.kinds.all(orders):
	case k == bools:
		return column.Type{Kind: column.Bool}
	case k == numbers && g.kinds&(fractions|wide) == 0:
		return column.Type{Kind: column.Int64}
	case k&^nonFinite == numbers && g.kinds&(fractions|nonFinite) != 0 && g.kinds&unfloats == 0:
		return column.Type{Kind: column.Float64}
	case k == numbers && g.kinds&exponents == 0 && g.whole+g.scale <= maxDigits:
		return column.Type{Kind: column.Decimal, Precision: maxDigits, Scale: g.scale}
	case k == dates:
		return column.Type{Kind: column.Date}
	case k == clocks:
		return column.Type{Kind: column.Time, Unit: unit}
	case (k&^dates == localStamps || k == zonedStamps) && !g.kinds.all(nanos|distant):
		return column.Type{Kind: column.Timestamp, Unit: unit, UTC: k == zonedStamps}
	}
	return column.Type{Kind: column.String}
}

// settled reports whether the type is a string, whatever single values follow.
func (g guess) settled() bool {
	g.kinds &^= needsMark | eitherOrder | unresolved
	return g.kinds&valueKinds&^nonFinite != 0 && g.scalarType().Kind == column.String
}

// holds reports whether one more value would leave the type as it is, and also
// what the column tells others about decimal marks and date orders.
func (g guess) holds(value guess) bool {
	value.merge(g)
	if value == g || g.settled() {
		return true
	}
	return g.kinds&valueKinds != 0 && (g.kinds^value.kinds)&(marks|needsMark|orders) == 0 &&
		!value.settled() && g.scalarType().Equal(value.scalarType())
}

var commonNulls = []string{"na", "n/a", "#n/a", "null", "none", "nil", `\n`, "-", "?", "."}

// guessCell sums up a cell of CSV, which is not empty.
func guessCell(s string) guess {
	if c := s[0]; c-'0' <= 9 || c == '-' || c == '+' || c == '.' || c == ',' {
		if g := guessDigits(s); g.kinds != 0 {
			return g
		}
	}
	if _, ok := scalar.ParseBool(s); ok {
		return guess{kinds: bools}
	}
	if _, ok := scalar.ParseNonFinite(s); ok {
		return guess{kinds: nonFinite}
	}
	if len(s) <= len("#N/A") && slices.Contains(commonNulls, strings.ToLower(s)) {
		return guess{kinds: words | nullWords}
	}
	return guess{kinds: words}
}

// guessDigits returns the zero guess if s is not like a number or a date in any spelling.
func guessDigits(s string) guess {
	switch {
	case scalar.IsGroup(s, '.'):
		return guess{kinds: numbers | pointGroup, whole: 6}
	case scalar.IsGroup(s, ','):
		return guess{kinds: numbers | commaGroup, whole: 6}
	}
	if g := guessNumber(s); g.kinds != 0 {
		return g
	}
	if g := guessTime(s); g.kinds != 0 {
		return g
	}
	if strings.Count(s, ".") == 3 && net.ParseIP(s) != nil {
		return guess{} // 192.168.100.200 is hardly 192 billion
	}
	if usual, ok := scalar.RespellNumber(s, ','); ok {
		g := guessNumber(usual)
		if strings.ContainsAny(s, ".,") {
			g.kinds = g.kinds&^pointMark | commaMark
		} else {
			g.kinds |= spaced
		}
		return g
	}
	if usual, ok := scalar.RespellNumber(s, '.'); ok {
		g := guessNumber(usual)
		g.kinds |= pointMark
		return g
	}
	return guess{}
}

// guessString sums up a string of JSON. Digits in quotes are meant as text, and
// so is a date that is not in ISO form, unless the user has named its order.
func guessString(s string, spelling kinds) guess {
	if s == "NaN" || s == "Infinity" || s == "-Infinity" {
		return guess{kinds: nonFinite}
	}
	g := guessTime(s)
	yearLast := g.kinds & (orders | eitherOrder | oddDates)
	if g.kinds != 0 && scalar.StartsAsISO(s) || yearLast != 0 && spelling&orders != 0 {
		return g
	}
	return guess{kinds: words | yearLast}
}

// guessLiteral sums up a value of JSON that has no quotes or brackets, and is not null.
func guessLiteral(s string) guess {
	switch s {
	case "true", "false":
		return guess{kinds: bools}
	case "NaN", "Infinity", "-Infinity":
		return guess{kinds: nonFinite | numbers}
	}
	return guessNumber(s)
}

// guessNumber returns the zero guess if s is not a number in the usual form.
func guessNumber(s string) guess {
	if n, places, ok := scalar.Plain(s); ok && -1e15 < n && n < 1e15 {
		digits := len(strings.TrimPrefix(s, "-"))
		if places > 0 {
			return guess{numbers | fractions | pointMark, digits - places - 1, places}
		}
		return guess{numbers, digits, 0}
	}
	n, ok := scalar.ParseNumber(s)
	if !ok {
		return guess{}
	}
	if n.Padded {
		return guess{kinds: words | codes}
	}
	g := guess{numbers, n.Digits() + n.Exponent, n.Places}
	if n.Point {
		g.kinds |= fractions | pointMark
	}
	if n.Scientific {
		g.kinds |= fractions | exponents
	}
	if _, isInt := n.Int64(0); !isInt && g.kinds == numbers {
		g.kinds |= wide
	}
	if !n.IsFloat(s) {
		g.kinds |= unfloats
	}
	return g
}

// guessTime returns the zero guess if s is not like a date, a time or both.
func guessTime(s string) guess {
	if len(s) < len("00:00") || s[0]-'0' > 9 { // 3:16 may be a score or a verse
		return guess{}
	}
	if m, ok := scalar.ParseTimestamp(s); ok && scalar.IsLikelyDate(s) {
		return guessMoment(m, 0)
	}
	if m, ok := scalar.ParseTime(s); ok && m.Seconds < 24*60*60 {
		return guess{kinds: clocks | guessMoment(m, 0).kinds&nanos}
	}
	asDMY, ok := scalar.RespellDate(s, false)
	if !ok {
		return guess{}
	}
	asMDY, _ := scalar.RespellDate(s, true)
	dmy, isDMY := scalar.ParseTimestamp(asDMY)
	mdy, isMDY := scalar.ParseTimestamp(asMDY)
	switch {
	case isDMY && isMDY:
		return guessMoment(dmy, eitherOrder|guessMoment(mdy, 0).kinds)
	case isDMY:
		return guessMoment(dmy, dayFirst)
	case isMDY:
		return guessMoment(mdy, monthFirst)
	}
	return guess{kinds: words | oddDates}
}

func guessMoment(m scalar.Moment, k kinds) guess {
	switch {
	case m.Zoned:
		k |= zonedStamps
	case m.Clock:
		k |= localStamps
	default:
		k |= dates
	}
	if m.Unit() == column.Nanos {
		k |= nanos
	}
	if _, _, fits := vec.Ticks(m.Time(), column.Nanos); !fits {
		k |= distant
	}
	return guess{kinds: k}
}
