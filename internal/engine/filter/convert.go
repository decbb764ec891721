package filter

import (
	"math"
	"math/big"
	"regexp"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

func mismatch(t *column.Type, l literal) error {
	hint := ""
	switch k := t.Kind; {
	case l.kind == numberLiteral && vec.IsText(t):
		hint = "; text goes in single quotes"
	case l.kind == stringLiteral && vec.IsPrimitive(t):
		hint = "; write it without quotes"
	case k == column.Date || k == column.Timestamp || k == column.WideTimestamp:
		hint = "; write it like '2024-02-29' or '2024-02-29 13:05:00'"
	case k == column.Time:
		hint = "; write it like '13:05:00'"
	}
	return fault.Schema("a column of %v cannot be compared with %v%s", t, l, hint)
}

// convert returns l as the kind of literal that a column of type t is compared
// with. Text stands for a value of any type that has no syntax of its own.
func convert(t *column.Type, l literal) (literal, error) {
	out, ok := l, false
	isText := l.kind == stringLiteral
	if l.kind == nonFiniteLiteral && math.IsInf(l.float, 0) && (vec.IsInteger(t) || t.Kind == column.Decimal) {
		return beyond(l.float), nil
	}
	switch t.Kind {
	case column.Float16, column.Float32, column.Float64:
		if f, parsed := scalar.ParseNonFinite(l.text); isText && parsed {
			out, _ = fromFloat(f, 64)
		}
		ok = out.kind == numberLiteral || out.kind == nonFiniteLiteral
	case column.Decimal:
		if isText {
			out, _ = parseNumber(l.text)
		}
		ok = out.kind == numberLiteral
	case column.Date, column.Timestamp, column.WideTimestamp:
		if m, parsed := scalar.ParseTimestamp(l.text); isText && parsed {
			if m.Zoned && !t.UTC && !endsInUTC(l.text) {
				return literal{}, fault.Schema("a column of %v has no time zone, so leave out the offset", t)
			}
			out = fromTime(m.Time())
		}
		ok = out.kind == instantLiteral
		if ok && t.Kind == column.Date {
			out.number = asDate(out)
		}
	case column.Time:
		if m, parsed := scalar.ParseTime(l.text); isText && parsed {
			out = fromTime(m.Time())
			out.kind = durationLiteral
		}
		ok = out.kind == durationLiteral
	case column.UUID:
		if id, parsed := scalar.ParseUUID(l.text); isText && parsed {
			out = literal{kind: bytesLiteral, text: string(id[:])}
		}
		ok = out.kind == bytesLiteral && len(out.text) == 16
	default:
		if unit := vec.DurationOf(t); unit != 0 && l.kind == durationLiteral {
			return literal{kind: numberLiteral, number: new(big.Rat).Mul(l.number, big.NewRat(int64(unit), 1))}, nil
		}
		ok = l.kind == numberLiteral
		if vec.StorageOf(t) == vec.Bytes {
			ok = isText || l.kind == bytesLiteral
		}
	}
	if !ok {
		return literal{}, mismatch(t, l)
	}
	return out, nil
}

// asDate takes midnight in an instant's own zone to mean that day, as a writer does.
func asDate(l literal) *big.Rat {
	clock := new(big.Rat).Add(l.number, big.NewRat(int64(l.offset), 1))
	if new(big.Rat).Quo(clock, big.NewRat(86400, 1)).IsInt() {
		return clock
	}
	return l.number
}

// beyond returns a number with the sign of f that is past every integer and decimal.
func beyond(f float64) literal {
	n := new(big.Int).Lsh(big.NewInt(int64(math.Copysign(1, f))), 4*vec.MaxPrecision)
	return literal{kind: numberLiteral, number: new(big.Rat).SetInt(n)}
}

// endsInUTC reports whether a zoned timestamp's clock reading is its time in UTC.
var endsInUTC = regexp.MustCompile(`([Zz]|UTC|[-+]00(:?00)?)$`).MatchString

// ceilInteger returns the least integer at or above l, counted in t's unit.
func ceilInteger(t *column.Type, l literal) (*big.Int, placement, error) {
	l, err := convert(t, l)
	if err != nil {
		return nil, 0, err
	}
	if vec.IsInteger(t) && l.number.IsInt() {
		return l.number.Num(), onValue, nil
	}
	unit := big.NewRat(1, 1)
	switch t.Kind {
	case column.Decimal:
		unit.SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.Scale)), nil))
	case column.Date:
		unit.SetFrac64(1, 86400)
	case column.Time, column.Timestamp:
		unit.SetInt64(vec.PerSecond(t.Unit))
	case column.WideTimestamp:
		unit.SetInt64(1e9)
	}
	r := unit.Mul(unit, l.number)
	if r.IsInt() {
		return r.Num(), onValue, nil
	}
	floor := new(big.Int).Div(r.Num(), r.Denom())
	return floor.Add(floor, big.NewInt(1)), belowValue, nil
}
