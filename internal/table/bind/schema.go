package bind

import (
	"cmp"
	"math/big"
	"reflect"
	"slices"
	"strings"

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
	root, err := deriveStruct(t, colophon, "", []reflect.Type{t})
	s := column.Schema{Fields: root.Fields}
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
func deriveField(t reflect.Type, g tag, path string, outer []reflect.Type) (f column.Field, err error) {
	if slices.Contains(outer, t) {
		return f, site{path: path}.errorf("%v contains itself, and a schema cannot", t)
	}
	outer = append(outer, t)
	k := t.Kind()
	f.Nullable = g.optional || isNillable(t) && (g.dialect == colophon || t == rawMessageType && g.declared == nil)
	content := nullableContent(t)
	switch {
	case content != nil:
		g.list = g.list || !isBytes(content) // a repeated field cannot be null
		f, err = deriveField(content, g, path, outer)
		here := site{Field: &f, tag: g}
		hasOwnNull := g.marshals && here.goesAsJSON(t) || g.dialect == parquetGo && here.goesAsVariant(t)
		f.Nullable = g.optional || !hasOwnNull
	case g.declared != nil:
		f.Type = *g.declared
		f.Type.Fields = vec.CloneFields(f.Type.Fields)
	case isOpaque(t):
		f.Type = deriveLeaf(reflect.TypeOf(zeroValue(t)))
	case isRecord(t):
		f.Type, err = deriveStruct(t, g.dialect, path, outer)
	case k == reflect.Map:
		f.Type, err = deriveMap(t, g, path, outer)
	case (k == reflect.Slice || k == reflect.Array) && (!isBytes(t) || g.list):
		err = deriveList(&f, t, g, path, outer)
	default:
		f.Type = deriveLeaf(t)
	}
	if err == nil && f.Type.Kind == 0 {
		err = site{path: path}.errorf("the Go type %v does not tell the column's type; name one in the tag, as in `column:\"price,decimal(9, 2)\"`, or skip the field with `column:\"-\"`", t)
	}
	f.Nullable = (f.Nullable || !vec.Nested(&f.Type) && zeroIsNull(t)) && !g.notNull
	f.HasID, f.ID = g.hasID, g.id
	return f, err
}

// nullableContent returns what a pointer, an optional, or a driver.Valuer that is shaped
// like an optional holds. It returns nil for other types.
func nullableContent(t reflect.Type) reflect.Type {
	value, _, optional := optionalParts(t)
	switch {
	case t.Kind() == reflect.Pointer:
		return t.Elem()
	case optional:
		return value.typ
	case !zeroIsNull(t):
	case t.NumField() == 1 && t.Field(0).Anonymous:
		return t.Field(0).Type
	case t.NumField() == 2 && t.Field(1).Name == "Valid":
		return t.Field(0).Type
	}
	return nil
}

func deriveMap(t reflect.Type, g tag, path string, outer []reflect.Type) (column.Type, error) {
	key, err := deriveField(t.Key(), g.part(column.Map, 0), path+".key", outer)
	if err != nil {
		return column.Type{}, err
	}
	value, err := deriveField(t.Elem(), g.part(column.Map, 1), path+".value", outer)
	key.Name = "key"
	key.Nullable = false
	value.Name = "value"
	return column.Type{Kind: column.Map, Fields: []column.Field{key, value}}, err
}

func deriveList(f *column.Field, t reflect.Type, g tag, path string, outer []reflect.Type) error {
	part := g.part(column.List, 0)
	part.list = part.list || !isBytes(unwrap(t.Elem()))
	element, err := deriveField(t.Elem(), part, path, outer)
	element.Name = "element"
	isBare := g.repeated || g.dialect == parquetGo && !g.list && t.Kind() == reflect.Slice
	if isBare && vec.StorageOf(&element.Type) != vec.List {
		f.Type.Origin = vec.Repeated{}
		f.Nullable = false
		element.Nullable = false
	}
	f.Type.Kind = column.List
	f.Type.Fields = []column.Field{element}
	return err
}

// deriveStruct takes the dialect of the field that holds the struct, for one that has no tags.
func deriveStruct(t reflect.Type, holder dialect, path string, outer []reflect.Type) (column.Type, error) {
	fields, err := fieldsOf(t)
	s := column.Type{Kind: column.Struct}
	if path != "" {
		path += "."
	}
	inherits := holder == parquetGo && commonDialect(t, holder) == holder
	for _, f := range fields {
		if f.unlisted {
			continue
		}
		if inherits {
			f.dialect = cmp.Or(f.dialect, holder)
		}
		c, err := deriveField(f.typ, f.tag, path+f.name, outer)
		if err != nil {
			return s, err
		}
		c.Name = f.name
		s.Fields = append(s.Fields, c)
	}
	return s, fault.InColumn(err, strings.TrimSuffix(path, "."))
}

// deriveLeaf returns the zero Type if t has no natural one.
func deriveLeaf(t reflect.Type) column.Type {
	if t == nil {
		return column.Type{}
	}
	switch k := t.Kind(); {
	case k == reflect.Int:
		return column.Type{Kind: column.Int64}
	case k == reflect.Uint:
		return column.Type{Kind: column.Uint64}
	case storageOf(t) != vec.None:
		return plainTypes[storageOf(t)]
	case isTime(t):
		return column.Type{Kind: column.Timestamp, Unit: column.Micros, UTC: true}
	case t == rawMessageType:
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
