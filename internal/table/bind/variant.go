package bind

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec/variant"
)

// A variant's values each have a type of their own, so they are moved one at a time.

var (
	jsonNumberType = reflect.TypeFor[json.Number]()
	jsonParserType = reflect.TypeFor[json.Unmarshaler]()
	// storedVariantType is the stored form of a variant that is not shredded.
	storedVariantType = reflect.TypeFor[struct{ Metadata, Value []byte }]()
)

func (g *tag) isVariant() bool { return g.declared != nil && g.declared.IsVariant() }

// goesAsVariant reports whether values of t stand for the values of a variant, and not for the
// fields that store it.
func (s site) goesAsVariant(t reflect.Type) bool {
	switch {
	case s.isVariant():
		// CarbonData has no annotation, so there only the tag tells.
		isStored := s.Type.IsVariant() || variant.CheckType(&s.Type) == nil
		return isStored && !unwrap(t).ConvertibleTo(storedVariantType)
	case s.declared != nil && s.declared.Kind == column.Struct:
		return false
	}
	return s.Type.IsVariant() && !isStoredVariant(unwrap(t))
}

// isStoredVariant reports whether t is a struct of some of the fields that store a variant.
func isStoredVariant(t reflect.Type) bool {
	if !isRecord(t) {
		return false
	}
	fields, _ := fieldsOf(t)
	found := false
	for _, f := range fields {
		content := unwrap(f.typ)
		isBinary := isBytes(content) && content != rawMessageType
		isString := content.Kind() == reflect.String
		switch name := strings.ToLower(f.name); {
		case name == "typed_value", name == "metadata" && (isBinary || isString), name == "value" && isBinary:
			found = true
		case name == "value" && isString, f.allowMissing:
		default:
			return false
		}
	}
	return found
}

// A variantField is a field of a struct that stands for a member of an object.
type variantField struct {
	key   []byte
	index []int
}

var variantFieldCache sync.Map // of []variantField, by reflect.Type

// variantFields returns the fields of t and of the structs that it embeds, the shallowest first.
func variantFields(t reflect.Type) []variantField {
	if fields, ok := variantFieldCache.Load(t); ok {
		return fields.([]variantField)
	}
	all := appendVariantFields(nil, []reflect.Type{t}, nil)
	slices.SortStableFunc(all, func(a, b variantField) int { return len(a.index) - len(b.index) })
	var fields []variantField
	depths := map[string]int{}
	for _, f := range all {
		if depth, isTaken := depths[string(f.key)]; !isTaken || depth == len(f.index) {
			depths[string(f.key)] = len(f.index)
			fields = append(fields, f)
		}
	}
	variantFieldCache.Store(t, fields)
	return fields
}

// appendVariantFields appends those of the last of some structs, each of which embeds the next.
func appendVariantFields(all []variantField, nested []reflect.Type, outer []int) []variantField {
	for f := range nested[len(nested)-1].Fields() {
		key, isSkipped := variantKey(f.Tag)
		index := slices.Concat(outer, f.Index)
		inner := f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch {
		case isSkipped:
		case key == "" && f.Anonymous && isRecord(inner):
			if !slices.Contains(nested, inner) {
				all = appendVariantFields(all, append(slices.Clip(nested), inner), index)
			}
		case f.IsExported():
			all = append(all, variantField{[]byte(cmp.Or(key, f.Name)), index})
		}
	}
	return all
}

// variantKey returns the first name that the tags give. As in encoding/json, `json:"-,"` is the key "-".
func variantKey(tags reflect.StructTag) (key string, isSkipped bool) {
	for _, tag := range [...]string{"variant", "column", "json"} {
		name, _, hasOptions := strings.Cut(tags.Get(tag), ",")
		if name != "" {
			return name, name == "-" && !(hasOptions && tag == "json")
		}
	}
	return "", false
}

func (d decoder) variant(t reflect.Type, s site) filler {
	r := variant.NewReader(&s.Type)
	return func(dst cells, v *column.Vector, from int, parent *column.Vector) *mismatch {
		for i := range dst.n {
			cell := dst.value(i, t)
			cell.SetZero() // an earlier row owns what it held
			if v.IsNull(from+i) && (isNillable(t) || parent != nil && parent.IsNull(from+i)) {
				continue
			}
			x, err := r.Read(v, from+i)
			if err != nil {
				return &mismatch{from + i, fault.InColumn(err, s.path)}
			}
			if x.Kind == column.Null && s.optional {
				continue
			}
			if err := assignVariant(cell, x); err != nil {
				return s.mismatch(from+i, "%w", err)
			}
		}
		return nil
	}
}

// variant writes nil as the column's null, or as the variant's own if the column is not nullable.
func (e *encoder) variant(t reflect.Type, s site) adder {
	e.runsMethods = true
	w := variant.NewWriter(&s.Type)
	add := func(v *column.Vector, src cells, nulls []bool) *mismatch {
		for i := range src.n {
			if isNull(nulls, i) {
				v.AppendNull()
				continue
			}
			slot, cell := v.Len, src.value(i, t)
			x, err := new(variantBuilder).value(cell, 0)
			if err != nil {
				return s.mismatch(slot, "%w", err)
			}
			isJSONNull := t == rawMessageType && !cell.IsNil()
			if s.Nullable && x.Kind == column.Null && !isJSONNull {
				v.AppendNull()
				continue
			}
			size, err := w.Append(v, &x)
			if err != nil {
				return s.mismatch(slot, "%w", err)
			}
			if m := e.take(size, 1); m != nil {
				return m
			}
		}
		return nil
	}
	if s.Nullable && (s.optional && !isRecord(t) || isNillable(t)) {
		return nullIfZero(add, t)
	}
	return add
}
