package encoding

import (
	"cmp"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/carbondata"
)

const (
	MaxPrecision = 38
	SortProperty = "sort_columns"
	// NameProperty keeps a name that Java cannot take as it is.
	NameProperty = "colophon.name"

	// RowGroup marks the members of a column group in the schema, and its
	// pages. Apache CarbonData does not know the number, and so refuses the file.
	// A new layout must take a new number, which this release then refuses.
	RowGroup carbondata.Encoding = 100
)

var LeafKinds = map[carbondata.DataType]column.Kind{
	carbondata.DataTypeString:    column.String,
	carbondata.DataTypeVarchar:   column.String,
	carbondata.DataTypeBinary:    column.Binary,
	carbondata.DataTypeBoolean:   column.Bool,
	carbondata.DataTypeByte:      column.Int8,
	carbondata.DataTypeShort:     column.Int16,
	carbondata.DataTypeInt:       column.Int32,
	carbondata.DataTypeLong:      column.Int64,
	carbondata.DataTypeFloat:     column.Float32,
	carbondata.DataTypeDouble:    column.Float64,
	carbondata.DataTypeDecimal:   column.Decimal,
	carbondata.DataTypeDate:      column.Date,
	carbondata.DataTypeTimestamp: column.Timestamp,
}

// JavaName returns a name in the form that Java needs: lower case, with no dot.
func JavaName(name string) string {
	return cmp.Or(strings.ReplaceAll(strings.ToLower(name), ".", "_"), "_")
}
