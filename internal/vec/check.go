package vec

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
)

// Limits on a schema, for readers and writers alike.
const (
	MaxDepth     = 100       // lists, maps and structs inside each other
	MaxLeaves    = 1_000_000 // leaf columns
	MaxPrecision = 1000      // digits of a decimal
)

// CheckSchema reports the first thing that makes s unfit to be written.
func CheckSchema(s column.Schema) error {
	if len(s.Fields) == 0 {
		return fault.Schema("the schema has no columns")
	}
	leaves := 0
	return checkFields(s.Fields, "", true, 0, &leaves)
}

func checkFields(fields []column.Field, prefix string, named bool, depth int, leaves *int) error {
	if depth > MaxDepth {
		return fault.Limit("types nest more than %d deep", MaxDepth)
	}
	seen := make(map[string]bool, len(fields))
	for i := range fields {
		f := &fields[i]
		err := checkType(&f.Type)
		switch {
		case named && seen[f.Name]:
			err = fault.Schema("two columns have this name")
		case f.Type.Kind == column.Null && !f.Nullable:
			err = fault.Schema("a column of the null type must be nullable")
		case err == nil && Nested(&f.Type):
			err = checkFields(f.Type.Fields, prefix+f.Name+".", f.Type.Kind == column.Struct, depth+1, leaves)
		case err == nil:
			*leaves++
			if *leaves > MaxLeaves {
				err = fault.Limit("more than %d columns", MaxLeaves)
			}
		}
		if err != nil {
			return fault.InColumn(err, prefix+f.Name)
		}
		seen[f.Name] = true
	}
	return nil
}

func checkType(t *column.Type) error {
	k := t.Kind
	switch {
	case !slices.Contains(Kinds, k):
		return fault.Schema("%v is not a kind of column", k)
	case k == column.Decimal && (t.Precision < 1 || t.Precision > MaxPrecision || t.Scale < 0 || t.Scale > t.Precision):
		return fault.Schema("%v needs a precision from 1 to %d, and a scale from 0 to the precision", t, MaxPrecision)
	case (k == column.Time || k == column.Timestamp) && (t.Unit < column.Millis || t.Unit > column.Nanos):
		return fault.Schema("a %v needs a unit", k)
	case k == column.FixedBinary && (t.Length < 1 || t.Length > 1<<30):
		return fault.Schema("%v needs a length from 1 byte to 1 GiB", t)
	case k == column.List && len(t.Fields) != 1, k == column.Map && len(t.Fields) != 2,
		k == column.Struct && len(t.Fields) == 0, !Nested(t) && len(t.Fields) > 0:
		return fault.Schema("a %v cannot have %d fields", k, len(t.Fields))
	}
	return nil
}
