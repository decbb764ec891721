package bind

import (
	"bytes"
	"encoding"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// leaf returns nil if the column does not go with t.
func (d decoder) leaf(t reflect.Type, s site) filler {
	if r := s.recoding(t); r != nil {
		return r.filler(d.leaf(t, r.held), s)
	}
	c, mine := &s.Type, storageOf(t)
	switch k := t.Kind(); {
	case isTime(t):
		if holdsInstants(c) {
			return fillTimes
		}
	case t == durationType && ticksPerSecond(c) != 0:
		return durationFiller(s)
	case goesAsNumber(t, s):
		return numberFiller(t, s)
	case has(t, parserType) && goesAsText(t, c):
		return textFiller(t, s, func(dst cells, i int, text []byte) error {
			cell := dst.value(i, t)
			cell.SetZero() // an earlier row owns what it held
			return cell.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText(text)
		})
	case k == reflect.String && spelled(c) && !s.raw:
		return textFiller(t, s, func(dst cells, i int, text []byte) error {
			*at[string](dst, i) = string(text)
			return nil
		})
	case c.Kind == column.Decimal && isFloat(mine):
		return decimalFloatFiller(t, s)
	case c.Kind == column.Decimal && isInteger(mine) && goesAsUnscaled(t, s):
		return wideIntegerFiller(t, s)
	case !holdsBytes(c):
	case k == reflect.String:
		return (&stringFiller{maxDictionary: d.maxDictionary}).fill
	case isBytes(t) && k == reflect.Slice:
		return fillBytes
	case isBytes(t) && (vec.FixedLength(c) < 0 || vec.FixedLength(c) == t.Len()):
		return arrayFiller(t, s)
	}
	return nil
}

// goesAsUnscaled is goesAsNumber for a decimal that is held as bytes.
func goesAsUnscaled(t reflect.Type, s site) bool {
	return goesAsNumber(t, s.as(column.Type{Kind: column.Decimal, Precision: 1, Scale: s.Type.Scale}))
}

func numberFiller(t reflect.Type, s site) filler {
	mine := s.storageOf(t)
	scatter := kernels[mine].scatter
	if mine == vec.StorageOf(&s.Type) {
		return func(dst cells, v *column.Vector, from int, _ *column.Vector) *mismatch {
			scatter(dst, v, from)
			return nil
		}
	}
	var c converter
	var converted column.Vector
	return func(dst cells, v *column.Vector, from int, _ *column.Vector) *mismatch {
		converted.Reset(&plainTypes[mine])
		if n := c.convert(&converted, v, from, dst.n); n < dst.n {
			return s.mismatch(from+n, "%v does not fit the Go type %v", c.numbers[n], t)
		}
		scatter(dst, &converted, 0)
		return nil
	}
}

func fillTimes(dst cells, v *column.Vector, from int, _ *column.Vector) *mismatch {
	switch v.Type.Unit {
	case column.Millis:
		for i, n := range column.Values[int64](*v)[from:][:dst.n] {
			*at[time.Time](dst, i) = time.UnixMilli(n).UTC()
		}
	case column.Micros:
		for i, n := range column.Values[int64](*v)[from:][:dst.n] {
			*at[time.Time](dst, i) = time.UnixMicro(n).UTC()
		}
	default:
		for i := range dst.n {
			*at[time.Time](dst, i) = v.Time(from + i)
		}
	}
	return nil
}

// ticksPerSecond returns the unit of a time or a duration, and 0 for other types.
func ticksPerSecond(t *column.Type) int64 {
	if t.Kind == column.Time {
		return vec.PerSecond(t.Unit)
	}
	return int64(vec.DurationOf(t))
}

func durationFiller(s site) filler {
	nanos := 1e9 / ticksPerSecond(&s.Type)
	most := math.MaxInt64 / nanos
	return func(dst cells, v *column.Vector, from int, _ *column.Vector) *mismatch {
		for i, n := range column.Values[int64](*v)[from:][:dst.n] {
			if n > most || n < -most {
				return s.mismatch(from+i, "%d times %v does not fit a time.Duration", n, time.Duration(nanos))
			}
			*at[int64](dst, i) = n * nanos
		}
		return nil
	}
}

// textFiller gives set the text of each slot that is not null, in memory that it reuses.
func textFiller(t reflect.Type, s site, set func(dst cells, i int, text []byte) error) filler {
	var text []byte
	return func(dst cells, v *column.Vector, from int, _ *column.Vector) *mismatch {
		format := scalar.Format(v)
		for i := range dst.n {
			if v.IsNull(from + i) {
				if isNillable(t) || t.Kind() == reflect.Pointer {
					dst.value(i, t).SetZero()
				}
				continue
			}
			text = format(text[:0], from+i)
			if err := set(dst, i, text); err != nil {
				return s.mismatch(from+i, "%s does not fit the Go type %v: %w", scalar.Quote(string(text)), t, err)
			}
		}
		return nil
	}
}

// decimalFloatFiller accepts a decimal whose float prints as the same number.
func decimalFloatFiller(t reflect.Type, s site) filler {
	const safeDigits = 15 // of a float64
	if t.Kind() == reflect.Float64 && s.Type.Precision <= safeDigits {
		divisor := math.Pow10(s.Type.Scale)
		return func(dst cells, v *column.Vector, from int, _ *column.Vector) *mismatch {
			for i, n := range column.Values[int64](*v)[from:][:dst.n] {
				*at[float64](dst, i) = float64(n) / divisor
			}
			return nil
		}
	}
	var back []byte
	return textFiller(t, s, func(dst cells, i int, text []byte) error {
		if s.Type.Scale > 0 {
			text = bytes.TrimSuffix(bytes.TrimRight(text, "0"), []byte("."))
		}
		f, err := strconv.ParseFloat(string(text), t.Bits())
		back = strconv.AppendFloat(back[:0], f, 'f', -1, t.Bits())
		if err != nil || !bytes.Equal(back, text) {
			return errTooManyDigits
		}
		dst.value(i, t).SetFloat(f)
		return nil
	})
}

func wideIntegerFiller(t reflect.Type, s site) filler {
	return textFiller(t, s, func(dst cells, i int, text []byte) error {
		digits := string(bytes.Replace(text, []byte("."), nil, 1))
		var err error
		if cell := dst.value(i, t); cell.CanInt() {
			var n int64
			n, err = strconv.ParseInt(digits, 10, t.Bits())
			cell.SetInt(n)
		} else {
			var n uint64
			n, err = strconv.ParseUint(digits, 10, t.Bits())
			cell.SetUint(n)
		}
		if err != nil {
			return strconv.ErrRange
		}
		return nil
	})
}

// A stringFiller makes one allocation for the strings of a run, or for a whole
// dictionary once that has been used enough to pay for it.
type stringFiller struct {
	maxDictionary int64

	dict    *column.Vector
	uses    int
	entries []string // of dict; empty until then
	flat    column.Vector
}

func (f *stringFiller) fill(dst cells, v *column.Vector, from int, _ *column.Vector) *mismatch {
	n := dst.n
	if d := v.Dict; d != nil {
		if d != f.dict {
			clear(f.entries)
			f.dict = d
			f.uses = 0
			f.entries = f.entries[:0]
		}
		if len(f.entries) == 0 && dictionarySize(d) <= f.maxDictionary {
			f.uses += n
			if f.uses >= d.Len/4 {
				all := string(d.Data)
				for i := range d.Len {
					f.entries = append(f.entries, all[d.Offsets[i]:d.Offsets[i+1]])
				}
			}
		}
		if len(f.entries) > 0 {
			scatterEntries(dst, f.entries, v.Codes[from:])
			return nil
		}
		f.flat.Reset(v.Type)
		vec.AppendRange(&f.flat, v, from, from+n, vec.Own)
		v, from = &f.flat, 0
	}
	offsets := v.Offsets[from:][:n+1]
	first := offsets[0]
	all, start := string(v.Data[first:offsets[n]]), int32(0)
	for i, end := range offsets[1:] {
		*at[string](dst, i), start = all[start:end-first], end-first
	}
	return nil
}

func fillBytes(dst cells, v *column.Vector, from int, _ *column.Vector) *mismatch {
	size := 0
	for i := range dst.n {
		if !v.IsNull(from + i) {
			size += len(v.Bytes(from + i))
		}
	}
	all := make([]byte, size)
	for i := range dst.n {
		var b []byte
		if !v.IsNull(from + i) {
			n := copy(all, v.Bytes(from+i))
			b, all = all[:n:n], all[n:]
		}
		dst.setBytes(i, b)
	}
	return nil
}

func arrayFiller(t reflect.Type, s site) filler {
	n := t.Len()
	return func(dst cells, v *column.Vector, from int, _ *column.Vector) *mismatch {
		for i := range dst.n {
			b := v.Bytes(from + i)
			if len(b) != n && !v.IsNull(from+i) {
				return s.mismatch(from+i, "%d bytes do not fit the Go type %v", len(b), t)
			}
			copy(dst.array(i, n), b)
		}
		return nil
	}
}
