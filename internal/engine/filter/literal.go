package filter

import (
	"database/sql/driver"
	"encoding/json"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/colophon/colophon/internal/sys/fault"
)

type literalKind uint8

const (
	nullLiteral literalKind = iota
	boolLiteral
	numberLiteral
	nonFiniteLiteral
	stringLiteral
	bytesLiteral
	instantLiteral
	durationLiteral
)

// A literal is a value before it meets a column's type.
type literal struct {
	kind   literalKind
	truth  bool
	text   string   // a string or bytes, or the digits that a number was parsed from
	number *big.Rat // a number, or the seconds of a duration or since 1970
	float  float64  // NaN or an infinity
	offset int      // the seconds by which an instant's zone is ahead of UTC
}

func (l literal) String() string {
	switch l.kind {
	case stringLiteral:
		return "the text " + quoteFront(l.text)
	case bytesLiteral:
		return strconv.Itoa(len(l.text)) + " bytes"
	case boolLiteral:
		return strconv.FormatBool(l.truth)
	case instantLiteral:
		return "a time.Time"
	case durationLiteral:
		return "a time.Duration"
	}
	return "a number"
}

// quoteFront quotes the first few characters of s.
func quoteFront(s string) string {
	const shown = 32
	n := 0
	for i := range s {
		n++
		if n > shown {
			return strconv.Quote(s[:i] + "...")
		}
	}
	return strconv.Quote(s)
}

// maxDigits bounds a number's length and its exponent, and so its cost.
const maxDigits = 2000

func parseNumber(s string) (literal, error) {
	if s == "" || numberPattern.FindString(s) != s {
		return literal{}, fault.Schema("%s is not a number", quoteFront(s))
	}
	exponent := 0
	if i := strings.IndexAny(s, "eE"); i >= 0 {
		exponent, _ = strconv.Atoi(s[i+1:]) // an overflow gives the nearest int
	}
	if len(s) > maxDigits || exponent > maxDigits || exponent < -maxDigits {
		return literal{}, fault.Limit("a number may have at most %d digits", maxDigits)
	}
	r, _ := new(big.Rat).SetString(s)
	return literal{kind: numberLiteral, number: r, text: s}, nil
}

// fromFloat takes a fraction to mean its shortest digits, so that 0.1 equals
// the decimal 0.10 and the float32 0.1.
func fromFloat(f float64, bits int) (literal, error) {
	switch {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return literal{kind: nonFiniteLiteral, float: f}, nil
	case f == math.Trunc(f):
		return literal{kind: numberLiteral, number: new(big.Rat).SetFloat64(f)}, nil
	}
	return parseNumber(strconv.FormatFloat(f, 'g', -1, bits))
}

func fromTime(t time.Time) literal {
	seconds := big.NewRat(int64(t.Nanosecond()), 1e9)
	_, offset := t.Zone()
	return literal{kind: instantLiteral, number: seconds.Add(seconds, big.NewRat(t.Unix(), 1)), offset: offset}
}

func fromDuration(d time.Duration) literal {
	return literal{kind: durationLiteral, number: big.NewRat(int64(d), 1e9)}
}

func isBytes(v reflect.Value) bool {
	return (v.Kind() == reflect.Slice || v.Kind() == reflect.Array) && v.Type().Elem().Kind() == reflect.Uint8
}

func fromValue(v reflect.Value) (literal, error) {
	const maxIndirections = 16
	for range maxIndirections {
		indirect := v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface
		if !v.IsValid() || indirect && v.IsNil() {
			return literal{}, nil
		}
		switch x := v.Interface().(type) {
		case time.Time:
			return fromTime(x), nil
		case time.Duration:
			return fromDuration(x), nil
		case big.Int:
			return literal{kind: numberLiteral, number: new(big.Rat).SetInt(&x)}, nil
		case big.Rat:
			return literal{kind: numberLiteral, number: new(big.Rat).Set(&x)}, nil
		case json.Number:
			return parseNumber(string(x))
		case driver.Valuer:
			value, err := x.Value()
			if err != nil {
				return literal{}, err
			}
			v = reflect.ValueOf(value)
			continue
		}
		if !indirect {
			return fromBasic(v)
		}
		v = v.Elem()
	}
	return literal{}, fault.Schema("too many pointers lead to its value")
}

func fromBasic(v reflect.Value) (literal, error) {
	switch {
	case v.Kind() == reflect.Bool:
		return literal{kind: boolLiteral, truth: v.Bool()}, nil
	case v.Kind() == reflect.String:
		return literal{kind: stringLiteral, text: v.String()}, nil
	case v.CanInt():
		return literal{kind: numberLiteral, number: new(big.Rat).SetInt64(v.Int())}, nil
	case v.CanUint():
		return literal{kind: numberLiteral, number: new(big.Rat).SetUint64(v.Uint())}, nil
	case v.CanFloat():
		return fromFloat(v.Float(), v.Type().Bits())
	case isBytes(v):
		b := make([]byte, v.Len())
		for i := range b {
			b[i] = byte(v.Index(i).Uint())
		}
		return literal{kind: bytesLiteral, text: string(b)}, nil
	case v.Kind() == reflect.Slice:
		return literal{}, fault.Schema("a %v can follow only in", v.Type())
	}
	return literal{}, fault.Schema("a filter cannot take a %v", v.Type())
}
