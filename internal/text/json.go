// Package text prints batches as JSON Lines, CSV or an aligned table, and parses
// schema text. Package scalar has single values, and package ingest reads text.
package text

import (
	"encoding/binary"
	"math"
	"unicode"
	"unicode/utf8"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

func isNull(v *column.Vector, i int) bool { return v.IsNull(i) || v.Type.Kind == column.Null }

// plainValue formats the slots that are not null: leaves bare, the rest as JSON.
func plainValue(v *column.Vector) scalar.Formatter {
	if vec.Nested(v.Type) {
		return jsonValue(v)
	}
	return scalar.Format(v)
}

func jsonValue(v *column.Vector) scalar.Formatter {
	value := jsonNotNull(v)
	if len(v.Valid) == 0 {
		return value
	}
	return func(dst []byte, i int) []byte {
		if v.IsNull(i) {
			return append(dst, "null"...)
		}
		return value(dst, i)
	}
}

func jsonNotNull(v *column.Vector) scalar.Formatter {
	switch k := v.Type.Kind; {
	case k == column.Null:
		return func(dst []byte, _ int) []byte { return append(dst, "null"...) }
	case v.Type.IsVariant():
		return jsonVariant(v)
	case k == column.Struct:
		return jsonObject(v.Type.Fields, v.Children)
	case k == column.List:
		return jsonSequence(v, '[', ']', jsonValue(&v.Children[0]))
	case k == column.Map:
		return jsonSequence(v, '{', '}', jsonEntry(v))
	case vec.IsText(v.Type):
		return func(dst []byte, i int) []byte { return AppendJSONString(dst, v.Bytes(i)) }
	case k == column.Float64:
		return jsonFloat[float64](v, 64)
	case k == column.Float32, k == column.Float16:
		return jsonFloat[float32](v, 32)
	case k == column.Bool, vec.IsInteger(v.Type):
		return scalar.Format(v)
	}
	format := scalar.Format(v)
	return func(dst []byte, i int) []byte { return append(format(append(dst, '"'), i), '"') }
}

func jsonFloat[T float32 | float64](v *column.Vector, bits int) scalar.Formatter {
	values := column.Values[T](*v)
	return func(dst []byte, i int) []byte { return appendJSONFloat(dst, float64(values[i]), bits) }
}

func appendJSONFloat(dst []byte, f float64, bits int) []byte {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return append(scalar.AppendFloat(append(dst, '"'), f, bits), '"')
	}
	return scalar.AppendFloat(dst, f, bits)
}

func jsonObject(fields []column.Field, vectors []column.Vector) scalar.Formatter {
	type member struct {
		prefix []byte
		value  scalar.Formatter
	}
	members := make([]member, len(vectors))
	for i := range members {
		var prefix []byte
		if i > 0 {
			prefix = append(prefix, ',')
		}
		members[i] = member{append(AppendJSONString(prefix, []byte(fields[i].Name)), ':'), jsonValue(&vectors[i])}
	}
	return func(dst []byte, i int) []byte {
		dst = append(dst, '{')
		for _, m := range members {
			dst = m.value(append(dst, m.prefix...), i)
		}
		return append(dst, '}')
	}
}

func jsonSequence(v *column.Vector, open, end byte, element scalar.Formatter) scalar.Formatter {
	return func(dst []byte, i int) []byte {
		dst = append(dst, open)
		for j := v.Offsets[i]; j < v.Offsets[i+1]; j++ {
			if j > v.Offsets[i] {
				dst = append(dst, ',')
			}
			dst = element(dst, int(j))
		}
		return append(dst, end)
	}
}

// jsonEntry formats a map's entries. A key that is not a JSON string becomes one.
func jsonEntry(v *column.Vector) scalar.Formatter {
	key, value := jsonValue(&v.Children[0]), jsonValue(&v.Children[1])
	var scratch []byte
	return func(dst []byte, i int) []byte {
		start := len(dst)
		dst = key(dst, i)
		if dst[start] != '"' {
			scratch = append(scratch[:0], dst[start:]...)
			dst = AppendJSONString(dst[:start], scratch)
		}
		return value(append(dst, ':'), i)
	}
}

// plainInJSON marks the bytes that stand for themselves in a JSON string.
var plainInJSON = func() (plain [256]bool) {
	for c := ' '; c < 0x7f; c++ {
		plain[c] = c != '"' && c != '\\'
	}
	return plain
}()

// allPlainInJSON is plainInJSON for eight bytes. A sum or difference sets a byte's
// high bit if it is above '~', below ' ', a quote or a backslash.
func allPlainInJSON(w uint64) bool {
	const ones = 0x0101010101010101
	return (w|(w+ones)|(w-' '*ones)|((w^'"'*ones)-ones)|((w^'\\'*ones)-ones))&(0x80*ones) == 0
}

// AppendJSONString appends s as a JSON string that is safe to show on a
// terminal. Each byte that is not valid UTF-8 becomes U+FFFD.
func AppendJSONString(dst, s []byte) []byte {
	dst = append(dst, '"')
	for {
		i := 0
		for i+8 <= len(s) && allPlainInJSON(binary.LittleEndian.Uint64(s[i:])) {
			i += 8
		}
		for i < len(s) && plainInJSON[s[i]] {
			i++
		}
		dst = append(dst, s[:i]...)
		if i == len(s) {
			return append(dst, '"')
		}
		r, size := utf8.DecodeRune(s[i:])
		if r == '"' || r == '\\' {
			dst = append(dst, '\\')
		}
		dst, s = appendRune(dst, r), s[i+size:]
	}
}

// AppendPrintable appends s with its control characters written as in JSON, and
// U+FFFD for each byte that is not valid UTF-8.
func AppendPrintable(dst, s []byte) []byte {
	for _, r := range string(s) {
		dst = appendRune(dst, r)
	}
	return dst
}

// Printable is [AppendPrintable] for a string.
func Printable(s string) string { return string(AppendPrintable(nil, []byte(s))) }

// appendRune escapes what could move a terminal's cursor or reorder its text.
func appendRune(dst []byte, r rune) []byte {
	const digits = "0123456789abcdef"
	switch {
	case r == '\n':
		return append(dst, `\n`...)
	case r == '\r':
		return append(dst, `\r`...)
	case r == '\t':
		return append(dst, `\t`...)
	case unicode.IsControl(r), r >= 0x2028 && r <= 0x202e, r >= 0x2066 && r <= 0x2069:
		return append(dst, '\\', 'u', digits[r>>12], digits[r>>8&15], digits[r>>4&15], digits[r&15])
	}
	return utf8.AppendRune(dst, r)
}
