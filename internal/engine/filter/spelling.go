package filter

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"time"

	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// spelling returns the text of l in a condition. Plain text takes its meaning from the column
// that it meets, so a value that has no syntax of its own is written after the name of its kind.
func (l literal) spelling() string {
	switch l.kind {
	case boolLiteral:
		return strconv.FormatBool(l.truth)
	case stringLiteral:
		return quote("'", l.text)
	case bytesLiteral:
		return "x'" + hex.EncodeToString([]byte(l.text)) + "'"
	case numberLiteral:
		return l.spellNumber()
	case nonFiniteLiteral:
		return "number '" + spellNonFinite(l.float) + "'"
	case durationLiteral:
		return "duration '" + time.Duration(nanoseconds(l.number).Int64()).String() + "'"
	case instantLiteral:
		return "instant '" + l.spellInstant() + "'"
	}
	return "null"
}

func (l literal) spellNumber() string {
	if l.text != "" {
		return l.text
	}
	if digits, exact := l.number.FloatPrec(); exact {
		return l.number.FloatString(digits)
	}
	return "number '" + l.number.String() + "'"
}

func spellNonFinite(f float64) string {
	switch {
	case math.IsNaN(f):
		return "NaN"
	case f < 0:
		return "-Infinity"
	}
	return "Infinity"
}

func nanoseconds(seconds *big.Rat) *big.Int {
	return new(big.Rat).Mul(seconds, big.NewRat(1e9, 1)).Num()
}

// spellInstant keeps the zone's offset, which decides whether the instant stands for a date.
func (l literal) spellInstant() string {
	const farthest = 1e17 // seconds; beyond every date, and within the years that can be parsed
	seconds, nanos := new(big.Int).DivMod(nanoseconds(l.number), big.NewInt(1e9), new(big.Int))
	if seconds.CmpAbs(big.NewInt(farthest)) > 0 {
		return l.number.FloatString(9)
	}
	clock := time.Unix(seconds.Int64()+int64(l.offset), nanos.Int64()).UTC().Format("2006-01-02T15:04:05.999999999")
	sign, offset := "+", l.offset
	if offset < 0 {
		sign, offset = "-", -offset
	}
	switch {
	case offset == 0:
		return clock + "Z"
	case offset%60 == 0:
		return fmt.Sprintf("%s%s%02d:%02d", clock, sign, offset/3600, offset/60%60)
	}
	return fmt.Sprintf("%s%s%02d:%02d:%02d", clock, sign, offset/3600, offset/60%60, offset%60)
}

// namedKinds has the parsers of the text that follows the name of a kind.
var namedKinds = map[string]func(string) (literal, error){
	"number": parseAnyNumber, "duration": parseDuration, "instant": parseInstant,
}

var (
	fractionPattern = regexp.MustCompile(`^(-?\d+)/(\d+)$`)
	offsetPattern   = regexp.MustCompile(`^(.+)([-+])(\d{2,5}):([0-5]\d)(?::([0-5]\d))?$`)
)

// parseAnyNumber also reads a fraction, NaN and the infinities.
func parseAnyNumber(s string) (literal, error) {
	if f, ok := scalar.ParseNonFinite(s); ok {
		return fromFloat(f, 64)
	}
	terms := fractionPattern.FindStringSubmatch(s)
	if terms == nil {
		return parseNumber(s)
	}
	numerator, err := parseNumber(terms[1])
	if err != nil {
		return literal{}, err
	}
	denominator, err := parseNumber(terms[2])
	if err != nil {
		return literal{}, err
	}
	if denominator.number.Sign() == 0 {
		return literal{}, fault.Schema("%s divides by zero", quoteFront(s))
	}
	return literal{kind: numberLiteral, number: new(big.Rat).Quo(numerator.number, denominator.number)}, nil
}

func parseDuration(s string) (literal, error) {
	d, err := time.ParseDuration(s)
	if err != nil {
		return literal{}, fault.Schema("%s is not a duration; write it like '1h30m' or '250ms'", quoteFront(s))
	}
	return fromDuration(d), nil
}

// parseInstant reads a timestamp and perhaps its offset from UTC, or the seconds since 1970.
func parseInstant(s string) (literal, error) {
	if n, err := parseNumber(s); err == nil && new(big.Rat).Mul(n.number, big.NewRat(1e9, 1)).IsInt() {
		return literal{kind: instantLiteral, number: n.number}, nil
	}
	clock, offset := s, 0
	parts := offsetPattern.FindStringSubmatch(s)
	if parts != nil {
		clock = parts[1]
		for _, digits := range parts[3:] {
			n, _ := strconv.Atoi(parts[2] + digits) // 0 for seconds that are left out
			offset = 60*offset + n
		}
	}
	m, ok := scalar.ParseTimestamp(clock)
	if !ok || m.Zoned && (parts != nil || !endsInUTC(clock)) {
		return literal{}, fault.Schema("%s is not an instant; write it like '2024-02-29T13:05:00+01:00'", quoteFront(s))
	}
	m.Seconds -= int64(offset)
	return fromTime(m.Time().In(time.FixedZone("", offset))), nil
}
