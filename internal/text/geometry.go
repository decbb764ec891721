package text

import (
	"math"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec/scalar"
	"github.com/colophon/colophon/internal/vec/wkb"
)

// withWKT returns v with strings of well-known text for its geometries, at any depth. Bytes
// that are no geometry become the text that bytes have. It does not change v.
func withWKT(v *column.Vector) *column.Vector {
	if v.Type.Kind == column.Geometry || v.Type.Kind == column.Geography {
		return wktStrings(v)
	}
	if len(v.Children) == 0 {
		return v
	}
	view := *v
	view.Children = slices.Clone(v.Children)
	for i := range view.Children {
		view.Children[i] = *withWKT(&v.Children[i])
	}
	return &view
}

func wktStrings(v *column.Vector) *column.Vector {
	if v.Dict != nil {
		view := *v
		view.Dict = wktStrings(v.Dict)
		view.Type = view.Dict.Type
		return &view
	}
	texts := new(column.Vector)
	texts.Reset(&column.Type{Kind: column.String})
	asBytes := scalar.Format(v)
	var text []byte
	for i := range v.Len {
		var ok bool
		text, ok = wkb.AppendText(text[:0], v.Bytes(i))
		if !ok {
			text = asBytes(text, i)
		}
		if len(text) > math.MaxInt32-len(texts.Data) {
			return v // a vector cannot hold so much
		}
		texts.AppendBytes(text)
	}
	texts.Valid = v.Valid
	return texts
}
