package diff

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// TextSchema returns the schema to read text with, to compare it with a table, and whether that is
// not the inferred one. Inference takes the string 1.50 for a number, and a map or a variant for a
// struct. Where the table has those types, the text gets them.
func TextSchema(inferred, table column.Schema) (s column.Schema, changed bool) {
	s.Fields = vec.CloneFields(inferred.Fields)
	return s, retypeMembers(s.Fields, table)
}

func retypeMembers(fields []column.Field, like column.Schema) (changed bool) {
	for i := range fields {
		if j := like.Index(fields[i].Name); j >= 0 && retype(&fields[i].Type, &like.Fields[j].Type) {
			changed = true
		}
	}
	return changed
}

func retype(t, like *column.Type) (changed bool) {
	switch {
	case like.IsVariant():
		*t = *like
	case vec.IsText(t):
		return false // it holds whatever the text has
	case vec.IsText(like) && !vec.Nested(t):
		*t = column.Type{Kind: column.String}
	case like.Kind == column.Map && t.Kind == column.Struct:
		*t = column.Type{Kind: column.Map, Fields: vec.CloneFields(like.Fields)}
		widenFloats(t)
	case like.Kind == column.List && t.Kind == column.List:
		return retype(&t.Fields[0].Type, &like.Fields[0].Type)
	case like.Kind == column.Struct && t.Kind == column.Struct:
		return retypeMembers(t.Fields, column.Schema{Fields: like.Fields})
	default:
		return false
	}
	return true
}

// widenFloats keeps digits that differ from being rounded to the same short float.
func widenFloats(t *column.Type) {
	if vec.IsFloat(t) {
		t.Kind = column.Float64
	}
	for i := range t.Fields {
		widenFloats(&t.Fields[i].Type)
	}
}
