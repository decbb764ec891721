// Package scalar prints and parses single values: numbers, decimals, dates,
// times, UUIDs and bytes. What it prints, it parses to the same value, and it
// refuses text that a type cannot hold rather than rounding it.
package scalar

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// A Formatter appends the text of one slot of the vector it was made for.
type Formatter func(dst []byte, slot int) []byte

// Format returns a formatter for the slots of the leaf v that are not null. It
// holds until v changes. Strings come out as they are stored, with no quotes.
func Format(v *column.Vector) Formatter {
	switch v.Type.Kind {
	case column.Null:
		return func(dst []byte, _ int) []byte { return dst }
	case column.Bool:
		values := column.Values[bool](*v)
		return func(dst []byte, i int) []byte { return strconv.AppendBool(dst, values[i]) }
	case column.Int8:
		return formatSigned[int8](v)
	case column.Int16:
		return formatSigned[int16](v)
	case column.Int32:
		return formatSigned[int32](v)
	case column.Int64:
		return formatSigned[int64](v)
	case column.Uint8:
		return formatUnsigned[uint8](v)
	case column.Uint16:
		return formatUnsigned[uint16](v)
	case column.Uint32:
		return formatUnsigned[uint32](v)
	case column.Uint64:
		return formatUnsigned[uint64](v)
	case column.Float16, column.Float32:
		values := column.Values[float32](*v)
		return func(dst []byte, i int) []byte { return AppendFloat(dst, float64(values[i]), 32) }
	case column.Float64:
		values := column.Values[float64](*v)
		return func(dst []byte, i int) []byte { return AppendFloat(dst, values[i], 64) }
	case column.Decimal:
		return formatDecimal(v)
	case column.Date, column.Time, column.Timestamp, column.WideTimestamp:
		return formatTemporal(v)
	case column.String, column.Enum, column.JSON:
		return func(dst []byte, i int) []byte { return append(dst, v.Bytes(i)...) }
	case column.UUID:
		return func(dst []byte, i int) []byte { return appendUUID(dst, v.Bytes(i)) }
	}
	return func(dst []byte, i int) []byte { return base64.StdEncoding.AppendEncode(dst, v.Bytes(i)) }
}

func formatSigned[T int8 | int16 | int32 | int64](v *column.Vector) Formatter {
	values := column.Values[T](*v)
	return func(dst []byte, i int) []byte { return appendInt(dst, int64(values[i])) }
}

func formatUnsigned[T uint8 | uint16 | uint32 | uint64](v *column.Vector) Formatter {
	values := column.Values[T](*v)
	return func(dst []byte, i int) []byte { return appendPadded(dst, uint64(values[i]), 1) }
}

// AppendFloat appends the shortest digits that give f back at that many bits.
// A whole number ends in ".0", so that it still reads as a float.
func AppendFloat(dst []byte, f float64, size int) []byte {
	// A decimal of at most 15 digits that gives f is the only one, so the shortest.
	if abs := math.Abs(f); size == 64 && abs < 1e9 && (abs >= 1e-4 || abs == 0) {
		if millionths := int64(abs*1e6 + 0.5); float64(millionths)/1e6 == abs {
			if math.Signbit(f) {
				dst = append(dst, '-')
			}
			dst = append(appendPadded(dst, uint64(millionths)/1e6, 1), '.')
			fraction := eightDigits(uint32(uint64(millionths)%1e6)) >> 16
			return appendDigits(dst, fraction, max(1, (bits.Len64(fraction)+7)/8))
		}
	}
	switch abs := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case abs >= 1e16 || abs < 1e-4 && abs != 0:
		return strconv.AppendFloat(dst, f, 'e', -1, size)
	case f == math.Trunc(f):
		return append(strconv.AppendFloat(dst, f, 'f', -1, size), ".0"...)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, size)
}

func formatDecimal(v *column.Vector) Formatter {
	scale := v.Type.Scale
	if vec.StorageOf(v.Type) == vec.Int64 {
		values := column.Values[int64](*v)
		return func(dst []byte, i int) []byte {
			return placePoint(appendInt(dst, values[i]), len(dst), scale)
		}
	}
	var unscaled big.Int
	return func(dst []byte, i int) []byte {
		return placePoint(vec.SetSigned(&unscaled, v.Bytes(i)).Append(dst, 10), len(dst), scale)
	}
}

// placePoint divides the integer at b[start:] by 10 to the power of scale.
func placePoint(b []byte, start, scale int) []byte {
	if scale <= 0 {
		return b
	}
	if b[start] == '-' {
		start++
	}
	for len(b)-start <= scale {
		b = slices.Insert(b, start, '0')
	}
	return slices.Insert(b, len(b)-scale, '.')
}

func formatTemporal(v *column.Vector) Formatter {
	switch v.Type.Kind {
	case column.Date:
		values := column.Values[int32](*v)
		return func(dst []byte, i int) []byte { return appendDate(dst, int64(values[i])) }
	case column.WideTimestamp:
		return func(dst []byte, i int) []byte {
			b := v.Bytes(i)
			return appendTimestamp(dst, int64(binary.BigEndian.Uint64(b)), int64(binary.BigEndian.Uint32(b[8:])), 9)
		}
	}
	values := column.Values[int64](*v)
	per := vec.PerSecond(v.Type.Unit)
	digits := 3 * int(v.Type.Unit)
	if v.Type.Kind == column.Time {
		return func(dst []byte, i int) []byte {
			ticks := uint64(values[i])
			if values[i] < 0 {
				dst, ticks = append(dst, '-'), -ticks
			}
			return appendClock(dst, ticks/uint64(per), ticks%uint64(per), digits)
		}
	}
	zone := ""
	if v.Type.UTC {
		zone = "Z"
	}
	return func(dst []byte, i int) []byte {
		seconds, fraction := floorDiv(values[i], per)
		return append(appendTimestamp(dst, seconds, fraction, digits), zone...)
	}
}

func appendTimestamp(dst []byte, seconds, fraction int64, digits int) []byte {
	days, seconds := floorDiv(seconds, secondsPerDay)
	return appendClock(append(appendDate(dst, days), 'T'), uint64(seconds), uint64(fraction), digits)
}

func appendDate(dst []byte, days int64) []byte {
	year, month, day := civil(days)
	if year < 0 {
		dst, year = append(dst, '-'), -year
	}
	if year <= 9999 {
		d := eightDigits(uint32(year)*1e4 + month*100 + day)
		dst = binary.LittleEndian.AppendUint64(dst, d&0xffffffff|d>>32&0xffff<<40|0x2d30302d30303030) // 0000-00-
		return append(dst, '0'+byte(d>>48), '0'+byte(d>>56))
	}
	dst = appendPadded(dst, uint64(year), 4)
	return append(dst, '-', '0'+byte(month/10), '0'+byte(month%10), '-', '0'+byte(day/10), '0'+byte(day%10))
}

func appendClock(dst []byte, seconds, fraction uint64, digits int) []byte {
	m, s := byte(seconds/60%60), byte(seconds%60)
	dst = append(appendPadded(dst, seconds/3600, 2), ':', '0'+m/10, '0'+m%10, ':', '0'+s/10, '0'+s%10, '.')
	return appendPadded(dst, fraction, digits)
}

func appendInt(dst []byte, n int64) []byte {
	if n < 0 {
		return appendPadded(append(dst, '-'), -uint64(n), 1)
	}
	return appendPadded(dst, uint64(n), 1)
}

// appendPadded appends n with at least width digits, and width is at least 1.
func appendPadded(dst []byte, n uint64, width int) []byte {
	if n >= 1e8 || width > 8 {
		return appendDigits(appendPadded(dst, n/1e8, max(width-8, 1)), eightDigits(uint32(n%1e8)), 8)
	}
	digits := eightDigits(uint32(n))
	zeros := min(bits.TrailingZeros64(digits)/8, 8-width)
	return appendDigits(dst, digits>>(8*zeros&63), 8-zeros)
}

// eightDigits returns the digits of n, which is below 1e8, one in each byte and
// the first in the lowest. It halves the number, then both halves at once, and
// then all four quarters; each product with a shift is a division, by 100 or 10.
func eightDigits(n uint32) uint64 {
	halves := uint64(n/1e4) | uint64(n%1e4)<<32
	hundreds := halves * 10486 >> 20 & 0x7f_0000007f
	quarters := hundreds | (halves-100*hundreds)<<16
	tens := quarters * 103 >> 10 & 0x000f_000f_000f_000f
	return tens | (quarters-10*tens)<<8
}

// appendDigits appends the first n of such digits.
func appendDigits(dst []byte, digits uint64, n int) []byte {
	return binary.LittleEndian.AppendUint64(dst, digits|0x3030303030303030)[:len(dst)+n]
}

func appendUUID(dst, b []byte) []byte {
	for _, n := range [...]int{4, 2, 2, 2} {
		dst, b = append(hex.AppendEncode(dst, b[:n]), '-'), b[n:]
	}
	return hex.AppendEncode(dst, b)
}
