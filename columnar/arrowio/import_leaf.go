package arrowio

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/cast"
)

// importLeaf reads the slots as the type that [Schema] gives them, and casts that to v's.
func importLeaf(v *column.Vector, data arrow.ArrayData, s slots) error {
	own, err := columnLeafType(data.DataType())
	if err != nil {
		return err
	}
	if own.Kind == column.Time {
		own.UTC = v.Type.UTC // which Arrow's times cannot say
	}
	if vec.DurationOf(&own) != 0 && vec.DurationOf(v.Type) == 0 {
		return fault.Schema("a column of %v has no unit for Arrow's %v; arrowio.Schema gives one that has", v.Type, data.DataType())
	}
	if !cast.Needed(&own, v.Type) || takesBytesAsTheyAre(&own, v.Type) {
		return readLeaf(v, data, s)
	}
	convert := cast.New(&own, v.Type)
	if convert == nil {
		return mismatch(v.Type, data.DataType())
	}
	if len(s.valid) > 0 { // a cast needs zeros in the nulls, which a copy has
		s = s.listed()
	}
	var values column.Vector
	values.Reset(&own)
	if err := readLeaf(&values, data, s); err != nil {
		return err
	}
	return convert(v, &values)
}

// takesBytesAsTheyAre reports whether a column only gives bytes a meaning that Arrow's type
// leaves unsaid. The writer checks their lengths, and that text is UTF-8.
func takesBytesAsTheyAre(from, to *column.Type) bool {
	switch {
	case vec.IsText(from):
		return vec.IsText(to)
	case from.Kind == column.UUID:
		return to.Kind == column.Binary || to.Kind == column.FixedBinary
	}
	isRaw := from.Kind == column.Binary || from.Kind == column.FixedBinary
	return isRaw && vec.StorageOf(to) == vec.Bytes && !vec.SignedBytes(to)
}

func readLeaf(v *column.Vector, data arrow.ArrayData, s slots) (err error) {
	if vec.StorageOf(v.Type) == vec.Bytes && v.Type.Kind != column.Decimal {
		err = readBytes(v, data, s)
	} else {
		err = readNumbers(v, data, s)
	}
	v.Len, v.Valid = s.n, s.valid
	return err
}
