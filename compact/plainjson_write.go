package compact

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/colophon/colophon/compact/wire"
)

// A plainShape says how to walk a Go type. Only what generated code is made of is
// walked. Any other type, such as a caller's own in an Optional, is left to encoding/json.
type plainShape struct {
	kind   reflect.Kind // Struct, Slice, Pointer or Float64; otherwise Invalid
	entry  bool
	fields []plainField
	table  *wire.Table // of a generated struct
}

// A plainField is a field with its json tag.
type plainField struct {
	index                       int
	name                        string
	omitEmpty, omitZero, quoted bool
}

var plainShapes sync.Map // of reflect.Type to *plainShape

func shapeOf(t reflect.Type) *plainShape {
	shape, ok := plainShapes.Load(t)
	if !ok {
		shape = newPlainShape(t)
		plainShapes.Store(t, shape)
	}
	return shape.(*plainShape)
}

func newPlainShape(t reflect.Type) *plainShape {
	var generic string // t's name, if it is a type of this package
	if t.PkgPath() == reflect.TypeFor[UUID]().PkgPath() {
		generic, _, _ = strings.Cut(t.Name(), "[")
	}
	shape := &plainShape{entry: generic == "Entry", table: generatedTable(t)}
	switch {
	case shape.entry, shape.table != nil:
		shape.kind = reflect.Struct
		shape.fields = plainFields(t)
	case t.Kind() == reflect.Slice && (t.Name() == "" || generic != "") && t.Elem().Kind() != reflect.Uint8,
		t.Kind() == reflect.Pointer && generatedTable(t.Elem()) != nil,
		t == reflect.TypeFor[float64]():
		shape.kind = t.Kind()
	}
	return shape
}

// generatedTable returns the table of t, or nil unless t is a generated struct
// itself. One that embeds a generated struct has that one's methods.
func generatedTable(t reflect.Type) *wire.Table {
	v, ok := reflect.Zero(reflect.PointerTo(t)).Interface().(wire.Described)
	if !ok || t.Kind() != reflect.Struct || slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return f.Anonymous }) {
		return nil
	}
	table, _ := v.DescribeThrift()
	return table
}

func plainFields(t reflect.Type) (fields []plainField) {
	for f := range t.Fields() {
		tag := f.Tag.Get("json")
		if tag == "-" || !f.IsExported() {
			continue
		}
		words := strings.Split(tag, ",")
		field := plainField{index: f.Index[0], name: words[0]}
		if field.name == "" {
			field.name = f.Name
		}
		field.omitEmpty = slices.Contains(words[1:], "omitempty")
		field.omitZero = slices.Contains(words[1:], "omitzero")
		// The option is only for the types that the language declares: bool, numbers and string.
		field.quoted = slices.Contains(words[1:], "string") && f.Type.Name() != "" && f.Type.PkgPath() == ""
		fields = append(fields, field)
	}
	return fields
}

func (f plainField) omits(v reflect.Value) bool {
	switch {
	case f.omitEmpty && v.Kind() == reflect.Slice:
		return v.Len() == 0
	case f.omitEmpty && v.Kind() != reflect.Struct && v.Kind() != reflect.Array:
		return v.IsZero()
	}
	return f.omitZero && v.IsZero()
}

// marshalPlain returns the JSON of what pointer points to.
func marshalPlain(pointer any) ([]byte, error) {
	return appendPlain(nil, reflect.ValueOf(pointer).Elem(), maxEncodeDepth)
}

func appendPlain(b []byte, v reflect.Value, depth int) (_ []byte, err error) {
	switch shape := shapeOf(v.Type()); {
	case depth == 0:
		return nil, wire.ErrCycle
	case shape.kind == reflect.Struct:
		return appendPlainStruct(b, v, shape, depth)
	case shape.kind == reflect.Pointer && !v.IsNil():
		return appendPlain(b, v.Elem(), depth)
	case shape.kind == reflect.Slice:
		b = append(b, '[')
		for i := 0; i < v.Len() && err == nil; i++ {
			b, err = appendPlain(separate(b), v.Index(i), depth-1)
		}
		return append(b, ']'), err
	case shape.kind == reflect.Float64 && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)):
		return strconv.AppendQuote(b, strconv.FormatFloat(v.Float(), 'g', -1, 64)), nil
	case v.Type() == reflect.TypeFor[[]byte]() && v.IsNil():
		return append(b, `""`...), nil
	}
	text, err := json.Marshal(v.Addr().Interface())
	return append(b, text...), err
}

// separate appends a comma, unless an array or an object has just begun.
func separate(b []byte) []byte {
	if len(b) == 0 || b[len(b)-1] == '[' || b[len(b)-1] == '{' {
		return b
	}
	return append(b, ',')
}

func appendPlainStruct(b []byte, v reflect.Value, shape *plainShape, depth int) (_ []byte, err error) {
	b = append(b, '{')
	for _, f := range shape.fields {
		value := v.Field(f.index)
		if f.omits(value) {
			continue
		}
		b = append(strconv.AppendQuote(separate(b), f.name), ':')
		start := len(b)
		b, err = appendPlain(b, value, depth-1)
		if err != nil {
			return nil, err
		}
		if f.quoted && (b[start] != '"' || value.Kind() == reflect.String) {
			quoted, _ := json.Marshal(string(b[start:])) // a string cannot fail
			b = append(b[:start], quoted...)
		}
	}
	if shape.table != nil && shape.table.Unknown != nil {
		unknown, _ := wire.JSON(func(p *wire.Printer) { p.Unknown(*shape.table.Unknown(v.Addr().Interface())) })
		if len(unknown) > 0 {
			b = append(separate(b), unknown...)
		}
	}
	return append(b, '}'), nil
}
