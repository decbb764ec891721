package bind

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// This file binds types that are made for database/sql, such as uuid.NullUUID.

// A scanner is a sql.Scanner.
type scanner interface{ Scan(src any) error }

var (
	valuerType  = reflect.TypeFor[driver.Valuer]()
	scannerType = reflect.TypeFor[scanner]()
)

// zeroValue returns what the Value method gives for the zero value of t, or an error if
// it fails or panics, as one that expects a constructor may.
func zeroValue(t reflect.Type) (value any) {
	defer func() {
		if recover() != nil {
			value = errors.ErrUnsupported
		}
	}()
	value, err := reflect.New(t).Interface().(driver.Valuer).Value()
	if err != nil {
		return errors.ErrUnsupported
	}
	return value
}

// zeroIsNull reports whether t is a struct whose Value method calls its zero value null.
func zeroIsNull(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && !isTime(t) && has(t, valuerType) && zeroValue(t) == nil
}

// isOpaque reports whether t is a struct that shows its content only through Value.
func isOpaque(t reflect.Type) bool {
	if !isRecord(t) || !has(t, valuerType) {
		return false
	}
	return !slices.ContainsFunc(reflect.VisibleFields(t), reflect.StructField.IsExported)
}

// valuer writes what Value returns. If the type has a form that goes with the column, whose
// adder is own, Value tells only which are null.
func (e *encoder) valuer(t reflect.Type, s site, own adder) (adder, error) {
	s, err := s.hop()
	if err != nil {
		return nil, err
	}
	s.marshals = false
	addValues := e.dynamic(s)
	var values scratch
	var set nullSet
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		set.reset(src.n, nulls)
		boxes := values.take(anyType, src.n)
		for i := range src.n {
			*at[any](boxes, i) = nil
			if isNull(nulls, i) {
				continue
			}
			value, err := src.value(i, t).Addr().Interface().(driver.Valuer).Value()
			switch {
			case err != nil:
				return s.mismatch(v.Len+i, "%w", err)
			case value != nil:
				*at[any](boxes, i) = value
			case s.Nullable:
				set.add(i)
			default:
				return s.notNullable(v.Len + i)
			}
		}
		if own != nil {
			return own(v, src, set.nulls)
		}
		return addValues(v, boxes, set.nulls)
	}, nil
}

// scanner gives Scan each value, or only the nulls if own is not nil and fills the rest.
func (d decoder) scanner(t reflect.Type, s site, own filler) (filler, error) {
	fillValues, err := d.dynamic(driverType(&s.Type), s)
	var values scratch
	return func(dst cells, v *column.Vector, from int, parent *column.Vector) (m *mismatch) {
		boxes := values.take(anyType, dst.n)
		if own != nil {
			m = own(dst, v, from, parent)
		} else {
			m = fillValues(boxes, v, from, parent)
		}
		for i := 0; i < dst.n && m == nil; i++ {
			var value any
			switch {
			case parent != nil && parent.IsNull(from+i):
				continue
			case v.IsNull(from + i):
			case own != nil:
				continue
			default:
				value = *at[any](boxes, i)
			}
			cell := dst.value(i, t)
			cell.SetZero() // an earlier row owns what it held
			if err := cell.Addr().Interface().(scanner).Scan(value); err != nil {
				m = s.mismatch(from+i, "the Go type %v refuses %s: %w", t, scalar.Quote(fmt.Sprint(value)), err)
			}
		}
		return m
	}, err
}

// driverType returns the type of the driver.Value that stands for a leaf.
func driverType(c *column.Type) reflect.Type {
	switch {
	case vec.IsInteger(c) || c.Kind == column.Time:
		return reflect.TypeFor[int64]()
	case vec.IsFloat(c):
		return reflect.TypeFor[float64]()
	}
	return natural(c)
}

// storesValidFlag reports whether a column has the two fields of a type such as sql.NullString,
// which is how parquet-go stores one.
func storesValidFlag(t reflect.Type, c *column.Type) bool {
	if t.Kind() != reflect.Struct || t.NumField() != 2 || c.Kind != column.Struct || len(c.Fields) != 2 {
		return false
	}
	return t.Field(1).Name == "Valid" && c.Fields[1].Name == "Valid" && c.Fields[0].Name == t.Field(0).Name
}
