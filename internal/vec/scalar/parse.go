package scalar

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// ParseBool reads true and false, in any case.
func ParseBool(s string) (value, ok bool) {
	value = len(s) == 4 && strings.EqualFold(s, "true")
	return value, value || len(s) == 5 && strings.EqualFold(s, "false")
}

// ParseUUID reads 32 hex digits in groups of 8, 4, 4, 4 and 12, or in one.
func ParseUUID(s string) (id [16]byte, ok bool) {
	if len(s) == 36 && s[8] == '-' && s[13] == '-' && s[18] == '-' && s[23] == '-' {
		s = s[:8] + s[9:13] + s[14:18] + s[19:23] + s[24:]
	}
	if len(s) != 32 {
		return id, false
	}
	_, err := hex.Decode(id[:], []byte(s))
	return id, err == nil
}

// Append parses s as a value of the leaf v's type, and appends it. Bytes that
// are not text are base64. Text that is no such value, or that the type holds
// only with loss, gives ErrSchema and leaves v as it was. Floats take the nearest
// value.
func Append(v *column.Vector, s string) error {
	var hint string
	var ok bool
	switch t := v.Type; t.Kind {
	case column.String, column.Enum:
		v.AppendString(s)
		return nil
	case column.JSON:
		ok = json.Valid([]byte(s))
		if ok {
			v.AppendString(s)
		}
	case column.Bool:
		ok, hint = appendBool(v, s), "write true or false"
	case column.Int8, column.Int16, column.Int32, column.Int64, column.Uint8, column.Uint16, column.Uint32, column.Uint64:
		ok = appendInteger(v, s)
	case column.Float16, column.Float32, column.Float64:
		ok = appendFloat(v, s)
	case column.Decimal:
		ok = appendDecimal(v, s)
	case column.Date, column.Time, column.Timestamp, column.WideTimestamp:
		hint = appendTemporal(v, s)
		ok = hint == ""
	case column.UUID:
		var id [16]byte
		id, ok = ParseUUID(s)
		if ok {
			v.AppendBytes(id[:])
		}
	case column.Null, column.List, column.Map, column.Struct:
	default:
		hint = appendBase64(v, s)
		ok = hint == ""
	}
	switch {
	case ok:
		return nil
	case hint != "":
		hint = ": " + hint
	}
	return fault.Schema("%s does not fit %v%s", Quote(s), v.Type, hint)
}

// AppendCommon is a quick [Append] for the usual forms of the commonest types. It
// reports false for the rest, and for every fraction if the decimal mark is 0.
// What it takes is exact, and is in doubt as neither a number nor a date.
func AppendCommon(v *column.Vector, s string, mark byte) bool {
	switch v.Type.Kind {
	case column.Int64:
		if n, places, ok := Plain(s); ok && places == 0 {
			column.Extend[int64](v, 1)[0] = n
			return true
		}
	case column.Float64:
		if n, places, ok := PlainWithMark(s, mark); ok && (places == 0 || mark != 0) {
			if f, ok := PlainFloat(n, places); ok {
				column.Extend[float64](v, 1)[0] = f
				return true
			}
		}
	case column.Date:
		if days, ok := ParseDate(s); ok && IsLikelyDate(s) {
			column.Extend[int32](v, 1)[0] = days
			return true
		}
	case column.Timestamp:
		if m, ok := ParseTimestamp(s); ok && IsLikelyDate(s) && m.Zoned == v.Type.UTC {
			if ticks, exact, fits := vec.Ticks(m.Time(), v.Type.Unit); exact && fits {
				column.Extend[int64](v, 1)[0] = ticks
				return true
			}
		}
	}
	return false
}

// Quote returns the front of s in quotes, safe to show in a message.
func Quote(s string) string {
	const shown = 48
	n := 0
	for i := range s {
		n++
		if n > shown {
			return strconv.Quote(s[:i]) + "..."
		}
	}
	return strconv.Quote(s)
}

func appendIf[T column.Value](v *column.Vector, x T, ok bool) bool {
	if ok {
		column.Extend[T](v, 1)[0] = x
	}
	return ok
}

// appendBool takes more spellings than ParseBool, since the type is not in doubt.
// They are those of PostgreSQL.
func appendBool(v *column.Vector, s string) bool {
	if b, ok := ParseBool(s); ok {
		return appendIf(v, b, true)
	}
	switch strings.ToLower(s) {
	case "1", "t", "y", "yes", "on":
		return appendIf(v, true, true)
	case "0", "f", "n", "no", "off":
		return appendIf(v, false, true)
	}
	return false
}

func appendInteger(v *column.Vector, s string) bool {
	x, places, ok := Plain(s)
	if !ok || places > 0 {
		n, isNumber := ParseNumber(s)
		if v.Type.Kind == column.Uint64 {
			u, ok := n.Uint64()
			return appendIf(v, u, isNumber && ok)
		}
		x, ok = n.Int64(0)
		ok = ok && isNumber
	}
	switch v.Type.Kind {
	case column.Int8:
		return appendIf(v, int8(x), ok && int64(int8(x)) == x)
	case column.Int16:
		return appendIf(v, int16(x), ok && int64(int16(x)) == x)
	case column.Int32:
		return appendIf(v, int32(x), ok && int64(int32(x)) == x)
	case column.Uint8:
		return appendIf(v, uint8(x), ok && int64(uint8(x)) == x)
	case column.Uint16:
		return appendIf(v, uint16(x), ok && int64(uint16(x)) == x)
	case column.Uint32:
		return appendIf(v, uint32(x), ok && int64(uint32(x)) == x)
	case column.Uint64:
		return appendIf(v, uint64(x), ok && x >= 0)
	}
	return appendIf(v, x, ok)
}

func appendFloat(v *column.Vector, s string) bool {
	if v.Type.Kind == column.Float64 {
		if x, places, ok := Plain(s); ok {
			if f, ok := PlainFloat(x, places); ok {
				return appendIf(v, f, true)
			}
		}
		f, ok := ParseFloat(s, 64)
		return appendIf(v, f, ok)
	}
	f, ok := ParseFloat(s, 32)
	if v.Type.Kind == column.Float32 {
		return appendIf(v, float32(f), ok)
	}
	h, _ := vec.ToFloat16(float32(f))
	half := vec.FromFloat16(h)
	return appendIf(v, half, ok && (half == 0) == (f == 0) && math.IsInf(float64(half), 0) == math.IsInf(f, 0))
}

func appendDecimal(v *column.Vector, s string) bool {
	precision, scale := v.Type.Precision, v.Type.Scale
	small := precision <= vec.MaxInt64Precision
	if x, places, ok := Plain(s); ok && small && places == scale {
		return appendIf(v, x, max(x, -x) < int64(powersOfTen[precision]))
	}
	n, ok := ParseNumber(s)
	if !ok || !n.fits(precision, scale) {
		return false
	}
	if small {
		x, ok := n.Int64(scale)
		return appendIf(v, x, ok)
	}
	v.AppendBytes(vec.AppendSigned(nil, n.unscaled(scale)))
	return true
}

// appendTemporal returns why s does not fit, or "" if it has appended it.
func appendTemporal(v *column.Vector, s string) (reason string) {
	t := v.Type
	parse, example := ParseTimestamp, "write it like 2024-02-29T13:05:00"
	switch t.Kind {
	case column.Time:
		parse, example = ParseTime, "write it like 13:05:00"
	case column.Date:
		example = "write it like 2024-02-29"
	}
	m, ok := parse(s)
	switch {
	case !ok:
		return example
	case m.Zoned && !t.UTC:
		return "it has a time zone, and the type has none"
	case t.Kind == column.WideTimestamp:
		var wide [12]byte
		v.AppendBytes(vec.AppendWideTimestamp(wide[:0], m.Time()))
	case t.Kind == column.Date:
		days := m.Seconds / secondsPerDay
		if m.Seconds%secondsPerDay != 0 || m.Nanos != 0 {
			return "it has a time of day"
		}
		if !appendIf(v, int32(days), int64(int32(days)) == days) {
			return "it is out of range"
		}
	default:
		ticks, exact, fits := vec.Ticks(m.Time(), t.Unit)
		if !exact {
			return "it is finer than the unit"
		}
		if !appendIf(v, ticks, fits) {
			return "it is out of range"
		}
	}
	return ""
}

// appendBase64 returns why s does not fit, or "" if it has appended it.
func appendBase64(v *column.Vector, s string) (reason string) {
	data, err := base64.StdEncoding.Strict().AppendDecode(v.Data, []byte(s))
	if err != nil {
		return "bytes are written in base64"
	}
	value := data[len(v.Data):]
	if want := vec.FixedLength(v.Type); want >= 0 && len(value) != want {
		return "it has " + strconv.Itoa(len(value)) + " bytes"
	}
	v.Data = data[:len(v.Data)]
	v.AppendBytes(value)
	return ""
}
