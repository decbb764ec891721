package bind

import (
	"bytes"
	"encoding/json"
	"reflect"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

var (
	rawMessageType    = reflect.TypeFor[json.RawMessage]()
	jsonMarshalerType = reflect.TypeFor[json.Marshaler]()
)

// goesAsJSON reports whether values of t pass through encoding/json. Strings and bytes do
// not: they are the text itself.
func (s site) goesAsJSON(t reflect.Type) bool {
	// CarbonData stores JSON as strings, so there only the tag tells.
	isDeclared := s.declared != nil && s.declared.Kind == column.JSON && vec.IsText(&s.Type)
	if s.Type.Kind != column.JSON && !isDeclared {
		return false
	}
	content := unwrap(t)
	_, _, optional := optionalParts(t)
	switch {
	case optional, content.Kind() == reflect.String, isBytes(content) && content.Kind() == reflect.Slice:
		return false
	case t.Kind() == reflect.Pointer:
		return s.marshals && !has(content, valuerType)
	case isAny(t):
		return s.marshals
	}
	return s.marshals || !hasText(t) || has(t, jsonMarshalerType)
}

// jsonAdder writes nil as null, or as JSON's null if the column is not nullable.
func (e *encoder) jsonAdder(t reflect.Type, s site) adder {
	e.runsMethods = true
	nillable := s.Nullable && (isNillable(t) || t.Kind() == reflect.Pointer)
	var text bytes.Buffer
	marshaler := json.NewEncoder(&text)
	marshaler.SetEscapeHTML(false)
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		for i := range src.n {
			cell := src.value(i, t)
			if isNull(nulls, i) || nillable && cell.IsNil() {
				v.AppendNull()
				continue
			}
			text.Reset()
			if err := marshaler.Encode(cell.Addr().Interface()); err != nil {
				return s.mismatch(v.Len, "%w", err)
			}
			if m := e.take(text.Len(), 1); m != nil {
				return m
			}
			v.AppendBytes(bytes.TrimSuffix(text.Bytes(), []byte("\n")))
		}
		return nil
	}
}

var jsonNull = []byte("null")

// jsonOrNull returns the text in a slice of bytes. As in encoding/json, nil is null.
func jsonOrNull(src cells, i int) []byte {
	if b := src.bytes(i); b != nil {
		return b
	}
	return jsonNull
}

func jsonFiller(t reflect.Type, s site) filler {
	return textFiller(t, s, func(dst cells, i int, text []byte) error {
		cell := dst.value(i, t)
		cell.SetZero() // an earlier row owns what it held
		return json.Unmarshal(text, cell.Addr().Interface())
	})
}
