package bind

import (
	"encoding/json"
	"math/big"
	"reflect"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// Schema returns the schema that holds the values of a struct type.
func Schema(t reflect.Type) (column.Schema, error) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if !isRecord(t) {
		return column.Schema{}, fault.Schema("a schema is made from a struct, not from %v", t)
	}
	root, err := deriveField(t, nil, "", nil)
	s := column.Schema{Fields: root.Type.Fields}
	if err == nil {
		err = vec.CheckSchema(s)
	}
	if err == nil { // do the types in tags suit their fields?
		_, err = new(encoder).compile(t, rootSite(s))
	}
	if err != nil {
		return column.Schema{}, err
	}
	return s, nil
}

// deriveField returns the column for a Go type, without its name. outer are the
// types that hold t.
func deriveField(t reflect.Type, declared *column.Type, path string, outer []reflect.Type) (f column.Field, err error) {
	if slices.Contains(outer, t) {
		return f, site{path: path}.errorf("%v contains itself, and a schema cannot", t)
	}
	outer = append(outer, t)
	k := t.Kind()
	f.Nullable = k == reflect.Pointer || k == reflect.Slice || k == reflect.Map || k == reflect.Interface
	value, _, optional := optionalParts(t)
	switch {
	case k == reflect.Pointer:
		f, err = deriveField(t.Elem(), declared, path, outer)
		f.Nullable = true
	case optional:
		f, err = deriveField(value.typ, declared, path, outer)
		f.Nullable = true
	case declared != nil:
		f.Type = *declared
		f.Type.Fields = vec.CloneFields(f.Type.Fields)
	case isRecord(t):
		f.Type, err = deriveStruct(t, path, outer)
	case k == reflect.Map:
		var key, element column.Field
		key, err = deriveField(t.Key(), nil, path+".key", outer)
		if err == nil {
			element, err = deriveField(t.Elem(), nil, path+".value", outer)
		}
		key.Name = "key"
		key.Nullable = false
		element.Name = "value"
		f.Type = column.Type{Kind: column.Map, Fields: []column.Field{key, element}}
	case (k == reflect.Slice || k == reflect.Array) && !isBytes(t):
		var element column.Field
		element, err = deriveField(t.Elem(), nil, path, outer)
		element.Name = "element"
		f.Type = column.Type{Kind: column.List, Fields: []column.Field{element}}
	default:
		f.Type = deriveLeaf(t)
		if f.Type.Kind == 0 {
			err = site{path: path}.errorf("the Go type %v does not tell the column's type; name one in the tag, as in `column:\"price,decimal(9, 2)\"`, or skip the field with `column:\"-\"`", t)
		}
	}
	return f, err
}

func deriveStruct(t reflect.Type, path string, outer []reflect.Type) (column.Type, error) {
	fields, err := fieldsOf(t)
	s := column.Type{Kind: column.Struct, Fields: make([]column.Field, len(fields))}
	if path != "" {
		path += "."
	}
	for i, f := range fields {
		c, err := deriveField(f.typ, f.declared, path+f.name, outer)
		if err != nil {
			return s, err
		}
		c.Name = f.name
		c.Nullable = c.Nullable && !f.notNull
		c.HasID = f.hasID
		c.ID = f.id
		s.Fields[i] = c
	}
	return s, err
}

// deriveLeaf returns the zero Type if t has no natural one.
func deriveLeaf(t reflect.Type) column.Type {
	switch k := t.Kind(); {
	case k == reflect.Int:
		return column.Type{Kind: column.Int64}
	case k == reflect.Uint:
		return column.Type{Kind: column.Uint64}
	case storageOf(t) != vec.None:
		return plainTypes[storageOf(t)]
	case isTime(t):
		return column.Type{Kind: column.Timestamp, Unit: column.Micros, UTC: true}
	case t == reflect.TypeFor[json.RawMessage]():
		return column.Type{Kind: column.JSON}
	case k == reflect.Array && t.Len() == 16 && t.Name() == "UUID":
		return column.Type{Kind: column.UUID}
	case k == reflect.Array:
		return column.Type{Kind: column.FixedBinary, Length: t.Len()}
	case k == reflect.Slice:
		return column.Type{Kind: column.Binary}
	case k == reflect.String, k == reflect.Struct && t != ratType && t != reflect.TypeFor[big.Int]():
		return column.Type{Kind: column.String}
	}
	return column.Type{}
}
