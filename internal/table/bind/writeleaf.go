package bind

import (
	"encoding"
	"errors"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

var errTooManyDigits = errors.New("it has too many digits")

// leafAdder returns nil if the column does not go with t.
func (e *encoder) leafAdder(t reflect.Type, s site) adder {
	c, mine := &s.Type, storageOf(t)
	eager := e.eager
	e.eager = true
	switch k := t.Kind(); {
	case c.Kind == column.Null:
		return nullAdder(t, s)
	case isTime(t):
		if holdsInstants(c) {
			return e.timeAdder(s)
		}
	case t == durationType && ticksPerSecond(c) != 0:
		return e.durationAdder(s)
	case goesAsNumber(t, s) && mine == vec.StorageOf(c) && c.Kind != column.Float16:
		e.eager = eager
		gather := kernels[mine].gather
		return func(v *column.Vector, src cells, nulls []bool) *mismatch {
			gather(v, src)
			markNulls(v, nulls)
			return nil
		}
	case goesAsNumber(t, s):
		return e.numberAdder(mine, s)
	case t == ratType && goesAsText(t, c) && !vec.IsText(c):
		return e.textAdder(t, s, func(cell reflect.Value) (string, error) {
			r := cell.Addr().Interface().(*big.Rat)
			if digits, exact := r.FloatPrec(); !e.lossy && (!exact || digits > c.Scale) {
				return "", fault.Schema("%s has more decimal places than %v holds", scalar.Quote(r.RatString()), c)
			}
			return r.FloatString(c.Scale), nil
		})
	case reflect.PointerTo(t).Implements(marshalerType) && goesAsText(t, c) && !isRecord(t):
		return e.textAdder(t, s, func(cell reflect.Value) (string, error) {
			text, err := cell.Addr().Interface().(encoding.TextMarshaler).MarshalText()
			return string(text), err
		})
	case k == reflect.String && spelled(c):
		return e.textAdder(t, s, func(cell reflect.Value) (string, error) { return cell.String(), nil })
	case c.Kind == column.Decimal && isFloat(mine):
		places := -1
		if e.lossy {
			places = c.Scale
		}
		return e.textAdder(t, s, func(cell reflect.Value) (string, error) {
			return strconv.FormatFloat(cell.Float(), 'f', places, t.Bits()), nil
		})
	case c.Kind == column.Decimal && isInteger(mine) && goesAsUnscaled(t, s):
		exponent := "e-" + strconv.Itoa(c.Scale)
		return e.textAdder(t, s, func(cell reflect.Value) (string, error) {
			if cell.CanInt() {
				return strconv.FormatInt(cell.Int(), 10) + exponent, nil
			}
			return strconv.FormatUint(cell.Uint(), 10) + exponent, nil
		})
	case !holdsBytes(c):
	case k == reflect.String:
		e.eager = eager
		return e.addStrings
	case isBytes(t) && k == reflect.Slice:
		return e.bytesAdder(s, cells.bytes)
	case isBytes(t) && (vec.FixedLength(c) < 0 || vec.FixedLength(c) == t.Len()):
		e.eager = eager
		n := t.Len()
		return e.bytesAdder(s, func(src cells, i int) []byte { return src.array(i, n) })
	}
	return nil
}

func nullAdder(t reflect.Type, s site) adder {
	nillable := t.Kind() == reflect.Slice || t.Kind() == reflect.Map
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		for i := range src.refs {
			if !isNull(nulls, i) && !(nillable && src.value(i, t).IsNil()) {
				return s.mismatch(v.Len, "a column of the null type holds no value")
			}
			v.AppendNull()
		}
		return nil
	}
}

func (e *encoder) numberAdder(mine vec.Storage, s site) adder {
	c := converter{round: e.lossy}
	var gathered column.Vector
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		gathered.Reset(&plainTypes[mine])
		kernels[mine].gather(&gathered, src)
		start := v.Len
		if n := c.convert(v, &gathered, 0, len(src.refs)); n < len(src.refs) {
			return s.mismatch(start+n, "%v does not fit %v", c.numbers[n], s.Type)
		}
		markNulls(v, nulls)
		return nil
	}
}

func (e *encoder) addStrings(v *column.Vector, src cells, nulls []bool) *mismatch {
	var size int64
	for i := range src.refs {
		size += int64(len(*at[string](src, i)))
	}
	if size > int64(e.room) {
		return &mismatch{err: errFull}
	}
	e.room -= int(size)
	end, n := len(v.Data), len(v.Offsets)
	data := slices.Grow(v.Data, int(size))[:end+int(size)]
	v.Offsets = slices.Grow(v.Offsets, len(src.refs))[:n+len(src.refs)]
	offsets := v.Offsets[n:]
	for i := range offsets {
		if s := *at[string](src, i); len(s) == 1 {
			data[end] = s[0]
			end++
		} else {
			end += copy(data[end:], s)
		}
		offsets[i] = int32(end)
	}
	v.Data = data
	vec.AddSlots(v, len(src.refs))
	markNulls(v, nulls)
	return nil
}

func (e *encoder) bytesAdder(s site, content func(src cells, i int) []byte) adder {
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		for i := range src.refs {
			b := content(src, i)
			if isNull(nulls, i) || b == nil && s.Nullable {
				v.AppendNull()
				continue
			}
			if m := e.take(len(b), 1); m != nil {
				return m
			}
			v.AppendBytes(b)
		}
		return nil
	}
}

// textAdder parses the text that spell gives for each cell.
func (e *encoder) textAdder(t reflect.Type, s site, spell func(cell reflect.Value) (string, error)) adder {
	nillable := s.Nullable && (t.Kind() == reflect.Slice || t.Kind() == reflect.Map)
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		for i := range src.refs {
			cell := src.value(i, t)
			if isNull(nulls, i) || nillable && cell.IsNil() {
				v.AppendNull()
				continue
			}
			text, err := spell(cell)
			if m := e.take(len(text), 1); m != nil {
				return m
			}
			if err == nil {
				err = scalar.Append(v, text)
			}
			if err != nil {
				return s.mismatch(v.Len, "%w", err)
			}
		}
		return nil
	}
}

const secondsPerDay = 86400

func (e *encoder) timeAdder(s site) adder {
	var add func(v *column.Vector, t time.Time) (exact, fits bool)
	switch s.Type.Kind {
	case column.Timestamp:
		return e.timestampAdder(s)
	case column.Date:
		add = func(v *column.Vector, t time.Time) (exact, fits bool) {
			days, exact := dateOf(t)
			column.Extend[int32](v, 1)[0] = int32(days)
			return exact, days >= math.MinInt32 && days <= math.MaxInt32
		}
	default:
		add = func(v *column.Vector, t time.Time) (exact, fits bool) {
			var wide [12]byte
			v.AppendBytes(vec.AppendWideTimestamp(wide[:0], t))
			return true, true
		}
	}
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		for i := range src.refs {
			t := *at[time.Time](src, i)
			if isNull(nulls, i) {
				v.AppendNull()
			} else if exact, fits := add(v, t); !fits || !exact && !e.lossy {
				return s.badTime(v.Len-1, t, fits)
			}
		}
		return nil
	}
}

// dateOf returns the day that starts at t, in UTC or else in t's own zone. If
// none does, it returns the day that t is in, in that zone.
func dateOf(t time.Time) (days int64, exact bool) {
	seconds := t.Unix()
	if seconds%secondsPerDay != 0 || t.Nanosecond() != 0 {
		_, offset := t.Zone()
		seconds += int64(offset)
	}
	days, rest := seconds/secondsPerDay, seconds%secondsPerDay
	if rest < 0 {
		days--
	}
	return days, rest == 0 && t.Nanosecond() == 0
}

func (e *encoder) timestampAdder(s site) adder {
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		start := v.Len
		values := column.Extend[int64](v, len(src.refs))
		for i := range values {
			t := at[time.Time](src, i)
			ticks, exact, fits := vec.Ticks(*t, s.Type.Unit)
			if isNull(nulls, i) {
				ticks = 0
			} else if !fits || !exact && !e.lossy {
				return s.badTime(start+i, *t, fits)
			}
			values[i] = ticks
		}
		markNulls(v, nulls)
		return nil
	}
}

func (s site) badTime(slot int, t time.Time, fits bool) *mismatch {
	text := t.Format(time.RFC3339Nano)
	if !fits {
		return s.mismatch(slot, "%s is outside the range of %v", text, s.Type)
	}
	return s.mismatch(slot, "%s is finer than %v holds; round it first, choose a finer type, or set Lossy", text, s.Type)
}

func (e *encoder) durationAdder(s site) adder {
	nanos := 1e9 / ticksPerSecond(&s.Type)
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		start := v.Len
		values := column.Extend[int64](v, len(src.refs))
		for i := range values {
			d := *at[int64](src, i)
			switch isTooFine := d%nanos != 0 && !e.lossy; {
			case s.Type.Kind == column.Time && (d < 0 || d > secondsPerDay*1e9 || isTooFine):
				return s.mismatch(start+i, "%v is not a time of day that %v holds", time.Duration(d), s.Type)
			case isTooFine:
				return s.mismatch(start+i, "%v is finer than %v holds; round it first, or set Lossy", time.Duration(d), vec.DurationOf(&s.Type))
			}
			values[i] = d / nanos
		}
		markNulls(v, nulls)
		return nil
	}
}
