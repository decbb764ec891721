package bind

import (
	"reflect"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// A filler sets each of dst, which are in a slice's elements, from a slot of v, starting at the slot from. A null
// is no mismatch where the same slot of parent, if that is not nil, is null too;
// the cell may then hold anything.
type filler func(dst cells, v *column.Vector, from int, parent *column.Vector) *mismatch

// A decoder compiles fillers.
type decoder struct {
	partial       bool
	maxDictionary int64 // the bytes of the largest that is copied whole
}

func (d decoder) compile(t reflect.Type, s site) (fill filler, err error) {
	k, kind := t.Kind(), s.Type.Kind
	value, valid, optional := optionalParts(t)
	switch {
	case s.goesAsVariant(t):
		return d.variant(t, s), nil
	case s.proxy(t) != nil:
		fill, err = d.proxied(s.proxy(t), t, s)
	case s.goesAsJSON(t):
		fill = jsonFiller(t, s)
	case k == reflect.Pointer:
		return d.pointer(t, s)
	case storesValidFlag(t, &s.Type):
		fill, err = d.record(t, s)
	case optional:
		return d.optional(value, valid, s)
	case isAny(t):
		return d.dynamic(natural(&s.Type), s)
	case kind == column.Null:
		fill = func(cells, *column.Vector, int, *column.Vector) *mismatch { return nil }
	case kind == column.Struct && isRecord(t):
		fill, err = d.record(t, s)
	case kind == column.Struct && isObject(t):
		fill, err = d.object(s)
	case kind == column.List && (k == reflect.Slice || k == reflect.Array):
		fill, err = d.list(t, s)
	case kind == column.Map && k == reflect.Map:
		fill, err = d.mapping(t, s)
	case kind == column.Map && k == reflect.Slice:
		fill, err = d.entries(t, s)
	default:
		fill = d.leaf(t, s)
	}
	scans := !vec.Nested(&s.Type) && has(t, scannerType) && (fill == nil || k == reflect.Struct && !isTime(t))
	if scans {
		fill, err = d.scanner(t, s, fill)
	}
	switch {
	case err != nil:
		return nil, err
	case fill == nil:
		return nil, s.unfit(t)
	case isNillable(t) || k == reflect.Pointer:
		return fill, nil
	case s.optional:
		return zeroNulls(fill, t), nil
	case scans:
		return fill, nil
	}
	return refuseNulls(fill, t, s), nil
}

// zeroNulls makes a filler give the zero value for null.
func zeroNulls(fill filler, t reflect.Type) filler {
	kind := t.Kind()
	return func(dst cells, v *column.Vector, from int, _ *column.Vector) *mismatch {
		m := fill(dst, v, from, v)
		for i := 0; i < dst.n && len(v.Valid) > 0; i++ {
			if v.IsNull(from + i) {
				dst.setZero(i, t, kind)
			}
		}
		return m
	}
}

// refuseNulls guards the filler of a type that has no way to say null.
func refuseNulls(fill filler, t reflect.Type, s site) filler {
	return func(dst cells, v *column.Vector, from int, parent *column.Vector) *mismatch {
		if len(v.Valid) > 0 && v != parent {
			for i := from; i < from+dst.n; i++ {
				if v.IsNull(i) && (parent == nil || !parent.IsNull(i)) {
					return s.mismatch(i, "null does not fit the Go type %v; a pointer, a sql.Null or a field with the parquet option optional holds it", t)
				}
			}
		}
		return fill(dst, v, from, parent)
	}
}

func (d decoder) inner(t reflect.Type, s site) (filler, error) {
	s, err := s.hop()
	if err != nil {
		return nil, err
	}
	return d.compile(t, s)
}

func (d decoder) pointer(t reflect.Type, s site) (filler, error) {
	fill, err := d.inner(t.Elem(), s)
	slice := reflect.SliceOf(t.Elem())
	return func(dst cells, v *column.Vector, from int, _ *column.Vector) *mismatch {
		pointees := elementsOf(reflect.MakeSlice(slice, dst.n, dst.n))
		dst.setPointers(pointees, v, from)
		return fill(pointees, v, from, v)
	}, err
}

func (d decoder) optional(value, valid *field, s site) (filler, error) {
	fill, err := d.inner(value.typ, s)
	fill = zeroNulls(fill, value.typ)
	return func(dst cells, v *column.Vector, from int, _ *column.Vector) *mismatch {
		flags := dst.member(valid)
		for i := range dst.n {
			*at[bool](flags, i) = !v.IsNull(from + i)
		}
		return fill(dst.member(value), v, from, v)
	}, err
}

func (d decoder) record(t reflect.Type, s site) (filler, error) {
	pairs, err := pairFields(t, s, d.partial)
	fills := make([]filler, len(pairs))
	for i, p := range pairs {
		fills[i], err = d.compile(p.field.typ, p.site)
		if err != nil {
			break
		}
	}
	return func(dst cells, v *column.Vector, from int, _ *column.Vector) *mismatch {
		for i := range pairs {
			if m := fills[i](dst.member(pairs[i].field), &v.Children[pairs[i].member], from, v); m != nil {
				return m
			}
		}
		return nil
	}, err
}

func (d decoder) list(t reflect.Type, s site) (filler, error) {
	fill, err := d.compile(t.Elem(), s.child(0))
	return listFiller(t, s, func(dst cells, v *column.Vector, first int) *mismatch {
		return fill(dst, &v.Children[0], first, nil)
	}), err
}

// entries reads a map as a list of structs of its key and value.
func (d decoder) entries(t reflect.Type, s site) (filler, error) {
	entry := s.entry()
	fill, err := d.compile(t.Elem(), entry)
	view := &column.Vector{Type: &entry.Type}
	return listFiller(t, s, func(dst cells, v *column.Vector, first int) *mismatch {
		view.Len, view.Children = v.Children[0].Len, v.Children
		return fill(dst, view, first, nil)
	}), err
}

// listFiller makes slices or arrays, whose elements fill sets from v's children.
func listFiller(t reflect.Type, s site, fill func(dst cells, v *column.Vector, first int) *mismatch) filler {
	slice := reflect.SliceOf(t.Elem())
	fillLists := func(dst cells, v *column.Vector, from int, _ *column.Vector) *mismatch {
		offsets := v.Offsets[from:][:dst.n+1]
		first := int(offsets[0])
		n := int(offsets[dst.n]) - first
		all := reflect.MakeSlice(slice, n, n)
		elements := elementsOf(all)
		if m := fill(elements, v, first); m != nil {
			return m.within(v)
		}
		if t.Kind() == reflect.Slice {
			dst.setSlices(elements, offsets)
			return nil
		}
		for i := range dst.n {
			start, end := int(offsets[i])-first, int(offsets[i+1])-first
			if end-start != t.Len() && !v.IsNull(from+i) {
				return s.mismatch(from+i, "a list of %d does not fit the Go type %v", end-start, t)
			}
			reflect.Copy(dst.value(i, t), all.Slice(start, end))
		}
		return nil
	}
	return zeroNulls(fillLists, t)
}

func (d decoder) mapping(t reflect.Type, s site) (filler, error) {
	keyType := t.Key()
	if isAny(keyType) {
		keyType = naturalKey(&s.Type.Fields[0].Type)
	}
	if keyType == nil || holdsInterface(keyType) {
		return nil, nil
	}
	fillKeys, err := d.compile(keyType, s.child(0))
	if err != nil {
		return nil, err
	}
	fillValues, err := d.compile(t.Elem(), s.child(1))
	var keys, values scratch
	return func(dst cells, v *column.Vector, from int, _ *column.Vector) *mismatch {
		offsets := v.Offsets[from:][:dst.n+1]
		first, n := int(offsets[0]), int(offsets[dst.n]-offsets[0])
		m := fillKeys(keys.take(keyType, n), &v.Children[0], first, nil)
		if m == nil {
			m = fillValues(values.take(t.Elem(), n), &v.Children[1], first, nil)
		}
		if m != nil {
			return m.within(v)
		}
		for i := range dst.n {
			entries := reflect.Zero(t)
			if !v.IsNull(from + i) {
				entries = reflect.MakeMapWithSize(t, int(offsets[i+1]-offsets[i]))
				for j := int(offsets[i]) - first; j < int(offsets[i+1])-first; j++ {
					entries.SetMapIndex(keys.all.Index(j), values.all.Index(j))
				}
			}
			dst.value(i, t).Set(entries)
		}
		return nil
	}, err
}

// holdsInterface reports whether using a t as a map's key could panic.
func holdsInterface(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return holdsInterface(t.Elem())
	case reflect.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return holdsInterface(f.Type) })
	}
	return t.Kind() == reflect.Interface
}

func (d decoder) object(s site) (filler, error) {
	members := s.Type.Fields
	fills, seen := make([]filler, len(members)), map[string]bool{}
	for i := range members {
		var err error
		fills[i], err = d.dynamic(natural(&members[i].Type), s.child(i))
		if err != nil {
			return nil, err
		}
		if seen[members[i].Name] {
			return nil, s.child(i).errorf("two columns have this name, and a Go map holds only one")
		}
		seen[members[i].Name] = true
	}
	var values scratch
	return func(dst cells, v *column.Vector, from int, _ *column.Vector) *mismatch {
		for i := range dst.n {
			var object map[string]any
			if !v.IsNull(from + i) {
				object = make(map[string]any, len(members))
			}
			*at[map[string]any](dst, i) = object
		}
		boxes := values.take(anyType, dst.n)
		for c, fill := range fills {
			if m := fill(boxes, &v.Children[c], from, v); m != nil {
				return m
			}
			for i := range dst.n {
				if object := *at[map[string]any](dst, i); object != nil {
					object[members[c].Name] = *at[any](boxes, i)
				}
			}
		}
		return nil
	}, nil
}

// dynamic fills interfaces with values of type t.
func (d decoder) dynamic(t reflect.Type, s site) (filler, error) {
	if s.goesAsVariant(anyType) {
		return d.variant(anyType, s), nil
	}
	s.tag = tag{}
	if s.Type.IsVariant() { // whose stored form was asked for
		s = s.as(column.Type{Kind: column.Struct, Fields: s.Type.Fields})
	}
	fill, err := d.compile(t, s)
	var values scratch
	return func(dst cells, v *column.Vector, from int, _ *column.Vector) *mismatch {
		if m := fill(values.take(t, dst.n), v, from, v); m != nil {
			return m
		}
		for i := range dst.n {
			var x any
			if !v.IsNull(from + i) {
				x = values.all.Index(i).Interface()
			}
			*at[any](dst, i) = x
		}
		return nil
	}, err
}

// natural returns the Go type that stands for a column in an interface.
func natural(t *column.Type) reflect.Type {
	switch s := vec.StorageOf(t); {
	case holdsInstants(t):
		return timeType
	case t.Kind == column.Time:
		return durationType
	case vec.IsText(t) || spelled(t):
		return reflect.TypeFor[string]()
	case s == vec.Bytes || s == vec.None:
		return reflect.TypeFor[[]byte]()
	case s <= vec.Float64:
		return kernels[s].typ
	case t.Kind == column.Struct:
		return objectType
	case t.Kind == column.Map:
		if key := naturalKey(&t.Fields[0].Type); key != nil {
			return reflect.MapOf(key, anyType)
		}
	}
	return reflect.TypeFor[[]any]()
}

// naturalKey is natural for the key of a map, or nil if no Go type will do.
func naturalKey(t *column.Type) reflect.Type {
	switch {
	case vec.Nested(t) || t.Kind == column.Null:
		return nil
	case holdsBytes(t):
		return reflect.TypeFor[string]()
	}
	return natural(t)
}
