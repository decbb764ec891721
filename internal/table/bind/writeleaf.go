package bind

import (
	"encoding"
	"errors"
	"math/big"
	"reflect"
	"strconv"
	"time"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

var errTooManyDigits = errors.New("it has too many digits")

// leaf compiles the adder of a column with no children, which tests each value against all
// the rules of the column's type.
func (e *encoder) leaf(t reflect.Type, s site) (add adder, err error) {
	add = e.leafAdder(t, s)
	if !vec.Nested(&s.Type) && has(t, valuerType) && (add == nil || t.Kind() == reflect.Struct && !isTime(t)) {
		add, err = e.valuer(t, s, add)
	}
	switch {
	case err != nil:
		return nil, err
	case add == nil:
		return nil, s.unfit(t)
	case s.optional && s.Nullable && !(isRecord(t) && s.goesAsJSON(t)):
		return nullIfZero(add, t), nil
	}
	return add, nil
}

// nullIfZero makes an adder write null for the zero value, which the float -0 is not.
func nullIfZero(add adder, t reflect.Type) adder {
	size := t.Size()
	isZero := func(src cells, i int) bool { return src.isZero(i, size) }
	switch {
	case t.Kind() == reflect.String:
		isZero = func(src cells, i int) bool { return *at[string](src, i) == "" }
	case isTime(t):
		isZero = func(src cells, i int) bool { return at[time.Time](src, i).IsZero() }
	case storageOf(t) == vec.None:
		isZero = func(src cells, i int) bool { return src.value(i, t).IsZero() }
	}
	var set nullSet
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		set.reset(src.n, nulls)
		for i := range src.n {
			if isZero(src, i) {
				set.add(i)
			}
		}
		return add(v, src, set.nulls)
	}
}

// leafAdder returns nil if the column does not go with t.
func (e *encoder) leafAdder(t reflect.Type, s site) adder {
	add := e.uncheckedAdder(t, s)
	if add == nil || !vec.DeniesValues(&s.Type) {
		return add
	}
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		start := v.Len
		m := add(v, src, nulls)
		if m != nil || e.isChecked {
			return m
		}
		if slot, err := vec.CheckSlots(v, start, e.lossy); err != nil {
			return &mismatch{slot, fault.InColumn(err, s.path)}
		}
		return nil
	}
}

func (e *encoder) uncheckedAdder(t reflect.Type, s site) adder {
	if r := s.recoding(t); r != nil {
		return r.adder(e.leafAdder(t, r.held), s)
	}
	c, mine := &s.Type, s.storageOf(t)
	switch k := t.Kind(); {
	case c.Kind == column.Null:
		return nullAdder(t, s)
	case s.goesAsJSON(t):
		return e.jsonAdder(t, s)
	case isTime(t):
		if holdsInstants(c) {
			return e.timeAdder(s)
		}
	case t == durationType && ticksPerSecond(c) != 0:
		return durationAdder(s)
	case goesAsNumber(t, s) && mine == vec.StorageOf(c) && c.Kind != column.Float16:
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
	case has(t, marshalerType) && goesAsText(t, c):
		e.runsMethods = true
		return e.textAdder(t, s, func(cell reflect.Value) (string, error) {
			text, err := cell.Addr().Interface().(encoding.TextMarshaler).MarshalText()
			return string(text), err
		})
	case k == reflect.String && spelled(c) && !s.raw:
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
		return e.addStrings
	case isBytes(t) && k == reflect.Slice && c.Kind == column.JSON && !s.Nullable:
		return e.bytesAdder(s, jsonOrNull)
	case isBytes(t) && k == reflect.Slice:
		return e.bytesAdder(s, cells.bytes)
	case isBytes(t) && (vec.FixedLength(c) < 0 || vec.FixedLength(c) == t.Len()):
		n := t.Len()
		return e.bytesAdder(s, func(src cells, i int) []byte { return src.array(i, n) })
	}
	return nil
}

func nullAdder(t reflect.Type, s site) adder {
	nillable := s.Nullable && isNillable(t)
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		for i := range src.n {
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
		if n := c.convert(v, &gathered, 0, src.n); n < src.n {
			return s.mismatch(start+n, "%v does not fit %v", c.numbers[n], s.Type)
		}
		markNulls(v, nulls)
		return nil
	}
}

func (e *encoder) bytesAdder(s site, content func(src cells, i int) []byte) adder {
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		for i := range src.n {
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
	nillable := s.Nullable && isNillable(t)
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		for i := range src.n {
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
