package bind

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// An adder appends a slot to v for each of src. Those that nulls marks, if it is
// not nil, are null, and their cells hold zero values. A mismatch has a slot of v.
type adder func(v *column.Vector, src cells, nulls []bool) *mismatch

// An encoder compiles adders, and is the state that they share.
type encoder struct {
	lossy        bool
	milliseconds bool // the format stores no finer timestamp
	// runsMethods is set by compiling an adder that may run the code of a value's own type.
	runsMethods bool

	isChecked bool // the rows in hand are known to fit
	room      int  // bytes of strings and elements that the batch can still take
}

// errFull says that the values are too large for the room that is left.
var errFull = errors.New("the batch is full")

// An element takes this much room, whatever its type.
const elementBytes = 8

// take uses up room for n things of that size.
func (e *encoder) take(n, size int) *mismatch {
	if n > e.room/size {
		return &mismatch{err: errFull}
	}
	e.room -= n * size
	return nil
}

func (e *encoder) compile(t reflect.Type, s site) (add adder, err error) {
	if s.goesAsVariant(t) {
		return e.variant(t, s), nil
	}
	if p := s.proxy(t); p != nil {
		return e.proxied(p, t, s)
	}
	k, kind := t.Kind(), s.Type.Kind
	value, valid, optional := optionalParts(t)
	switch {
	case s.goesAsJSON(t):
		return e.leaf(t, s)
	case k == reflect.Pointer:
		return e.indirect(t.Elem(), s, cells.pointee)
	case optional:
		return e.optional(value, valid, s)
	case isAny(t):
		return e.dynamic(s), nil
	case kind == column.Struct && isRecord(t):
		return e.record(t, s)
	case kind == column.Struct && isObject(t):
		return e.object(s), nil
	case kind == column.List && (k == reflect.Slice || k == reflect.Array):
		return e.list(t, s)
	case kind == column.Map && k == reflect.Slice:
		return e.entries(t, s.withKeysNotNull())
	case kind == column.Map && k == reflect.Map:
		return e.mapping(t, s.withKeysNotNull())
	}
	return e.leaf(t, s)
}

// withKeysNotNull returns the site of a map as it is stored. Schema text makes keys nullable
// unless it is told otherwise, but Parquet has no null key.
func (s site) withKeysNotNull() site {
	t := s.Type
	t.Fields = slices.Clone(t.Fields)
	t.Fields[0].Nullable = false
	return s.as(t)
}

// markNulls marks the nulls among the last slots of v.
func markNulls(v *column.Vector, nulls []bool) {
	start := v.Len - len(nulls)
	for i, null := range nulls {
		if null {
			vec.SetNull(v, start+i)
		}
	}
}

// A nullSet adds a run's own nulls to those that it inherits.
type nullSet struct {
	nulls     []bool // nil while there are none
	memory    []bool
	n         int
	inherited bool // nulls belongs to the caller
}

func (s *nullSet) reset(n int, inherited []bool) {
	s.n = n
	s.nulls = inherited
	s.inherited = true
}

func (s *nullSet) add(i int) {
	if s.inherited {
		s.memory = vec.Resize(s.memory, s.n)
		clear(s.memory[copy(s.memory, s.nulls):])
		s.nulls, s.inherited = s.memory, false
	}
	s.nulls[i] = true
}

func isNull(nulls []bool, i int) bool { return nulls != nil && nulls[i] }

// indirect returns an adder of the values, of type t, that follow finds in cells.
func (e *encoder) indirect(t reflect.Type, s site, follow func(src cells, i int) (ref, bool)) (adder, error) {
	s, err := s.hop()
	if err != nil {
		return nil, err
	}
	add, err := e.compile(t, s)
	zero := refTo(reflect.New(t))
	var set nullSet
	var refs []ref
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		set.reset(src.n, nulls)
		refs = vec.Resize(refs, src.n)
		for i := range refs {
			r, ok := follow(src, i)
			if !ok {
				if !s.Nullable && !isNull(nulls, i) {
					return s.notNullable(v.Len + i)
				}
				r = zero
				set.add(i)
			}
			refs[i] = r
		}
		return add(v, cellsAt(refs), set.nulls)
	}, err
}

func (s site) notNullable(slot int) *mismatch {
	if s.path == "" {
		return s.mismatch(slot, "the row is nil")
	}
	return s.mismatch(slot, "null in a column that is not nullable")
}

func (e *encoder) optional(value, valid *field, s site) (adder, error) {
	return e.indirect(value.typ, s, func(src cells, i int) (ref, bool) {
		return src.member(value).ref(i), *at[bool](src.member(valid), i)
	})
}

func (e *encoder) record(t reflect.Type, s site) (adder, error) {
	pairs, err := pairFields(t, s, false)
	if err != nil {
		return nil, err
	}
	adders, paired := make([]adder, len(pairs)), make([]bool, len(s.Type.Fields))
	for i, p := range pairs {
		adders[i], err = e.compile(p.field.typ, p.site)
		if err != nil {
			return nil, err
		}
		paired[p.member] = true
	}
	var absent []int
	for i, f := range s.Type.Fields {
		switch {
		case paired[i]:
		case !f.Nullable:
			return nil, s.child(i).errorf("%v has no field for this column, which is not nullable", t)
		default:
			absent = append(absent, i)
		}
	}
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		for i := range pairs {
			if m := adders[i](&v.Children[pairs[i].member], src.member(pairs[i].field), nulls); m != nil {
				return m
			}
		}
		for _, member := range absent {
			for range src.n {
				v.Children[member].AppendNull()
			}
		}
		vec.AddSlots(v, src.n)
		markNulls(v, nulls)
		return nil
	}, nil
}

func (e *encoder) list(t reflect.Type, s site) (adder, error) {
	add, err := e.compile(t.Elem(), s.child(0))
	return e.listAdder(t, s, func(v *column.Vector, src cells) *mismatch { return add(&v.Children[0], src, nil) }), err
}

// entries writes a slice of structs of a key and a value as a map.
func (e *encoder) entries(t reflect.Type, s site) (adder, error) {
	entry := s.entry()
	add, err := e.compile(t.Elem(), entry)
	view := &column.Vector{Type: &entry.Type}
	return e.listAdder(t, s, func(v *column.Vector, src cells) *mismatch {
		view.Len, view.Children = v.Children[0].Len, v.Children
		return add(view, src, nil)
	}), err
}

// addRanges appends the slots of a list or a map, and returns how many elements
// they have. A nil container is null, or empty if the column is not nullable.
func (e *encoder) addRanges(v *column.Vector, s *site, set *nullSet, length func(i int) (n int, isNil bool)) (int, *mismatch) {
	first := v.Offsets[v.Len]
	end := first
	for i := range set.n {
		n, isNil := length(i)
		if isNil && s.Nullable || isNull(set.nulls, i) {
			n = 0
			set.add(i)
		}
		if m := e.take(n, elementBytes); m != nil {
			return 0, m
		}
		end += int32(n)
		v.Offsets = append(v.Offsets, end)
	}
	vec.AddSlots(v, set.n)
	markNulls(v, set.nulls)
	return int(end - first), nil
}

// listAdder takes slices or arrays, whose elements add appends to v's children.
func (e *encoder) listAdder(t reflect.Type, s site, add func(v *column.Vector, src cells) *mismatch) adder {
	size, array := t.Elem().Size(), t.Kind() == reflect.Array
	var set nullSet
	var refs []ref
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		set.reset(src.n, nulls)
		n, m := e.addRanges(v, &s, &set, func(i int) (int, bool) {
			if array {
				return t.Len(), false
			}
			return src.sliceLen(i)
		})
		if m != nil {
			return m
		}
		refs = slices.Grow(refs[:0], n)
		for i := range src.n {
			var elements cells
			if !array {
				elements = src.slice(i, size)
			} else if !isNull(nulls, i) {
				elements = src.elements(i, t.Len(), size)
			}
			for k := range elements.n {
				refs = append(refs, elements.ref(k))
			}
		}
		return add(v, cellsAt(refs)).within(v)
	}
}

// mapping writes each map's entries in the order of their keys, so that the same
// values give the same file.
func (e *encoder) mapping(t reflect.Type, s site) (adder, error) {
	addKeys, err := e.compile(t.Key(), s.child(0))
	if err != nil {
		return nil, err
	}
	addValues, err := e.compile(t.Elem(), s.child(1))
	var (
		set          nullSet
		keys, values scratch
		iter         reflect.MapIter
		unsorted     column.Vector
		order        []int32
		sorted       []ref
	)
	compare := func(a, b int32) int {
		if vec.Nested(unsorted.Type) {
			return compareNested(&unsorted, int(a), int(b))
		}
		return vec.Comparer(unsorted.Type)(&unsorted, int(a), &unsorted, int(b))
	}
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		set.reset(src.n, nulls)
		first := v.Children[0].Len
		n, m := e.addRanges(v, &s, &set, func(i int) (int, bool) { return src.value(i, t).Len(), src.value(i, t).IsNil() })
		if m != nil {
			return m
		}
		keyCells, valueCells := keys.take(t.Key(), n), values.take(t.Elem(), n)
		order = order[:0]
		for i := range src.n {
			for iter.Reset(src.value(i, t)); iter.Next(); order = append(order, int32(len(order))) {
				keys.all.Index(len(order)).SetIterKey(&iter)
				values.all.Index(len(order)).SetIterValue(&iter)
			}
		}
		unsorted.Reset(v.Children[0].Type)
		if m := addKeys(&unsorted, keyCells, nil); m != nil {
			return m.after(first).within(v)
		}
		for i := v.Len - src.n; i < v.Len; i++ {
			own := order[int(v.Offsets[i])-first : int(v.Offsets[i+1])-first]
			slices.SortFunc(own, compare)
			for k := 1; k < len(own); k++ {
				if compare(own[k-1], own[k]) == 0 {
					return s.mismatch(i, "two keys of the map are the same %v, and other programs would refuse the file", unsorted.Type)
				}
			}
		}
		vec.Gather(&v.Children[0], &unsorted, order, vec.Own)
		sorted = sorted[:0]
		for _, i := range order {
			sorted = append(sorted, valueCells.ref(int(i)))
		}
		return addValues(&v.Children[1], cellsAt(sorted), nil).within(v)
	}, err
}

// compareNested gives some fixed order to two slots of any vector.
func compareNested(v *column.Vector, a, b int) (order int) {
	switch x, y := v.IsNull(a), v.IsNull(b); {
	case x && y:
		return 0
	case x:
		return -1
	case y:
		return 1
	case !vec.Nested(v.Type):
		return vec.Comparer(v.Type)(v, a, v, b)
	}
	n := 1
	if v.Type.Kind != column.Struct {
		n = int(v.Offsets[a+1] - v.Offsets[a])
		order = cmp.Compare(n, int(v.Offsets[b+1]-v.Offsets[b]))
		a = int(v.Offsets[a])
		b = int(v.Offsets[b])
	}
	for i := 0; i < n*len(v.Children) && order == 0; i++ {
		order = compareNested(&v.Children[i/n], a+i%n, b+i%n)
	}
	return order
}

// object writes a map[string]any as a struct. A member that it lacks is null.
func (e *encoder) object(s site) adder {
	members := column.Schema{Fields: s.Type.Fields}
	adders := make([]adder, len(members.Fields))
	for i := range adders {
		adders[i] = e.dynamic(s.child(i))
	}
	var set nullSet
	var values scratch
	var found []int
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		set.reset(src.n, nulls)
		found = vec.Resize(found, src.n)
		clear(found)
		for i := range src.n {
			if *at[map[string]any](src, i) == nil && s.Nullable {
				set.add(i)
			}
		}
		boxes := values.take(anyType, src.n)
		var failed *mismatch
		for c, add := range adders {
			for i := range src.n {
				x, ok := (*at[map[string]any](src, i))[members.Fields[c].Name]
				*at[any](boxes, i) = x
				if ok {
					found[i]++
				}
			}
			if failed == nil { // a misspelt key, below, may be the cause
				failed = add(&v.Children[c], boxes, set.nulls)
			}
		}
		for i, n := range found {
			if object := *at[map[string]any](src, i); n < len(object) {
				return &mismatch{v.Len + i, fault.InColumn(unknownKey(members, object), s.path)}
			}
		}
		if failed == nil {
			vec.AddSlots(v, src.n)
			markNulls(v, set.nulls)
		}
		return failed
	}
}

// unknownKey reports the least of an object's keys that is not a column.
func unknownKey(members column.Schema, object map[string]any) error {
	var unknown []string
	for key := range object {
		if members.Index(key) < 0 {
			unknown = append(unknown, key)
		}
	}
	_, err := colpath.Resolve(members, []string{slices.Min(unknown)})
	return err
}

// dynamic writes interfaces, compiling an adder for each type that it meets.
func (e *encoder) dynamic(s site) adder {
	if s.goesAsVariant(anyType) {
		return e.variant(anyType, s)
	}
	type known struct {
		add    adder
		values scratch
	}
	types := map[reflect.Type]*known{}
	s.optional = false // an interface has a null of its own
	e.runsMethods = true
	return func(v *column.Vector, src cells, nulls []bool) *mismatch {
		for from, to := 0, 0; from < src.n; from = to {
			t := reflect.TypeOf(*at[any](src, from))
			for to++; to < src.n && reflect.TypeOf(*at[any](src, to)) == t; {
				to++
			}
			if t == nil {
				for i := from; i < to; i++ {
					if !s.Nullable && !isNull(nulls, i) {
						return s.notNullable(v.Len)
					}
					v.AppendNull()
				}
				continue
			}
			k := types[t]
			if k == nil {
				add, err := e.compile(t, s)
				if err != nil {
					return &mismatch{v.Len, err}
				}
				k = &known{add: add}
				types[t] = k
			}
			run := k.values.take(t, to-from)
			for i := range run.n {
				k.values.all.Index(i).Set(reflect.ValueOf(*at[any](src, from+i)))
			}
			if m := k.add(v, run, nil); m != nil {
				return m
			}
		}
		return nil
	}
}
