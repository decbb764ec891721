package vec

import "github.com/colophon/colophon/columnar/column"

// Repeated is the Origin of a list that Parquet is to store as a bare repeated field, with no
// LIST group around it. Other Go libraries read a slice that is tagged so from no other layout.
type Repeated struct{}

// IsRepeatedField reports whether f asks for that layout, and fits it.
func IsRepeatedField(f *column.Field) bool {
	if _, asks := f.Type.Origin.(Repeated); !asks || f.Type.Kind != column.List {
		return false
	}
	element := &f.Type.Fields[0]
	return !f.Nullable && !element.Nullable && StorageOf(&element.Type) != List
}
