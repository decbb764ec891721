// Package bind moves rows between Go values and vectors, a column at a time.
//
// A Go type and a schema are compiled into a tree of functions. Each takes some
// [cells], the Go values of one column for a run of rows, and the matching
// slots of one vector. A pointer, slice or map makes new cells of its contents
// and hands them to the function below it, so types are inspected once a run
// and never once a value.
//
// A field's tags are read into one [tag], whichever library they were written for. A
// [Collector] takes rows for a writer, and a [Reader] gives them from a scan.
package bind

import (
	"encoding"
	"math/big"
	"reflect"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
)

var (
	timeType      = reflect.TypeFor[time.Time]()
	durationType  = reflect.TypeFor[time.Duration]()
	ratType       = reflect.TypeFor[big.Rat]()
	anyType       = reflect.TypeFor[any]()
	objectType    = reflect.TypeFor[map[string]any]()
	marshalerType = reflect.TypeFor[encoding.TextMarshaler]()
	parserType    = reflect.TypeFor[encoding.TextUnmarshaler]()
)

// runLength returns how many rows of a type are moved at a time: few enough
// that they stay in the processor's cache from one column to the next.
func runLength(t reflect.Type) int { return int(max(1, min(256, 64<<10/(t.Size()+1)))) }

// A site is a place in a schema that a Go type is bound to.
type site struct {
	*column.Field
	tag
	path string
	hops int // pointers and optionals that the Go type has had here
}

// child returns the site of field i of a list, map or struct.
func (s site) child(i int) site {
	c := site{Field: &s.Type.Fields[i], path: s.path}
	if s.Type.Kind != column.List {
		c.path = colpath.Append(s.path, c.Name)
	}
	if s.Type.Kind != column.Struct {
		c.tag = s.part(s.Type.Kind, i)
	}
	return c
}

// entry returns the site of a map's entries, taken as structs.
func (s site) entry() site {
	return site{Field: &column.Field{Name: s.Name, Type: column.Type{Kind: column.Struct, Fields: s.Type.Fields}}, path: s.path}
}

// hop returns the site for what a pointer or an optional holds.
func (s site) hop() (site, error) {
	s.hops++
	s.optional = false // what holds it has a null of its own
	if s.hops > vec.MaxDepth {
		return s, s.errorf("the Go type is a pointer to itself")
	}
	return s, nil
}

// as returns s with another type.
func (s site) as(t column.Type) site {
	s.Field = &column.Field{Name: s.Name, Type: t, Nullable: s.Nullable}
	return s
}

func (s site) errorf(format string, args ...any) error {
	return fault.InColumn(fault.Schema(format, args...), s.path)
}

func (s site) unfit(t reflect.Type) error {
	if s.path == "" && s.Name == "" && s.Type.Kind == column.Struct {
		return fault.Schema("a row is a struct, a pointer to one or a map[string]any, not %v", t)
	}
	if d := s.declared; d != nil && !d.Equal(s.Type) {
		return s.errorf("the column is %v, which does not go with the Go type %v that is tagged as %v", s.Type, t, d)
	}
	return s.errorf("the column is %v, which does not go with the Go type %v", s.Type, t)
}

func rootSite(s column.Schema) site {
	return site{Field: &column.Field{Type: column.Type{Kind: column.Struct, Fields: s.Fields}}}
}

// A mismatch is a value that cannot be moved. Each list or map that passes it
// up changes slot to its own.
type mismatch struct {
	slot int
	err  error
}

func (s site) mismatch(slot int, format string, args ...any) *mismatch {
	return &mismatch{slot, s.errorf(format, args...)}
}

// within moves m, unless it is nil, from a child of v to v.
func (m *mismatch) within(v *column.Vector) *mismatch {
	if m != nil {
		m.slot = sort.Search(v.Len, func(i int) bool { return int(v.Offsets[i+1]) > m.slot })
	}
	return m
}

// after moves m, unless it is nil, from a vector of its own to one that has n slots before those.
func (m *mismatch) after(n int) *mismatch {
	if m != nil {
		m.slot += n
	}
	return m
}

// optionalParts returns the two fields of a compact.Optional, or of a sql.Null
// or one of its older relatives.
func optionalParts(t reflect.Type) (value, valid *field, ok bool) {
	optional := t.PkgPath() == "database/sql" && strings.HasPrefix(t.Name(), "Null") ||
		strings.HasSuffix(t.PkgPath(), "/colophon/compact") && strings.HasPrefix(t.Name(), "Optional[")
	if !optional || t.Kind() != reflect.Struct || t.NumField() != 2 {
		return nil, nil, false
	}
	part := func(f reflect.StructField) *field { return &field{typ: f.Type, index: f.Index, offset: f.Offset} }
	return part(t.Field(0)), part(t.Field(1)), true
}

// isBytes reports whether t is a slice or an array of bytes.
func isBytes(t reflect.Type) bool {
	return (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && t.Elem().Kind() == reflect.Uint8
}

func isAny(t reflect.Type) bool { return t.Kind() == reflect.Interface && t.NumMethod() == 0 }

func isTime(t reflect.Type) bool { return t.Kind() == reflect.Struct && t.ConvertibleTo(timeType) }

func isObject(t reflect.Type) bool { return t.Kind() == reflect.Map && t.ConvertibleTo(objectType) }

// isRecord reports whether t is a struct whose fields stand for columns.
func isRecord(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || isTime(t) {
		return false
	}
	_, _, optional := optionalParts(t)
	return !optional && !hasText(t)
}

func hasText(t reflect.Type) bool { return has(t, marshalerType) || has(t, parserType) }

// has reports whether a value of t has the methods of an interface. Those of a struct do not
// count if they may be those of one embedded field among others.
func has(t, methods reflect.Type) bool {
	if !reflect.PointerTo(t).Implements(methods) {
		return false
	}
	if t.Kind() != reflect.Struct || t.NumField() == 1 {
		return true
	}
	return !slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return f.Anonymous })
}

// unwrap returns what t's pointers and optionals hold.
func unwrap(t reflect.Type) reflect.Type {
	for range vec.MaxDepth { // a pointer may point to itself
		value, _, optional := optionalParts(t)
		switch {
		case optional:
			t = value.typ
		case t.Kind() == reflect.Pointer:
			t = t.Elem()
		default:
			return t
		}
	}
	return t
}

// isNillable reports whether a value of t that is not a pointer can be nil.
func isNillable(t reflect.Type) bool {
	return t.Kind() == reflect.Slice || t.Kind() == reflect.Map || t.Kind() == reflect.Interface
}

// holdsInstants reports whether a column goes with time.Time.
func holdsInstants(t *column.Type) bool {
	return t.Kind == column.Date || t.Kind == column.Timestamp || t.Kind == column.WideTimestamp
}

// holdsBytes reports whether a column's bytes mean something as they are.
func holdsBytes(t *column.Type) bool {
	return vec.StorageOf(t) == vec.Bytes && t.Kind != column.Decimal && t.Kind != column.WideTimestamp
}

// storageOf returns the storage whose values those of t are here, or None.
func (s site) storageOf(t reflect.Type) vec.Storage {
	mine := storageOf(t)
	switch {
	case s.raw && mine == vec.Int32 && s.declared.Kind == column.Uint32:
		return vec.Uint32
	case s.raw && mine == vec.Int64 && s.declared.Kind == column.Uint64:
		return vec.Uint64
	}
	return mine
}

// spelled reports whether a column goes with a string by way of its text form.
func spelled(t *column.Type) bool { return t.Kind == column.Decimal || t.Kind == column.UUID }

// goesAsText reports whether a column goes with a type that has a text form.
func goesAsText(t reflect.Type, c *column.Type) bool {
	if t.Kind() == reflect.Struct {
		return vec.IsText(c) || spelled(c) || vec.IsInteger(c)
	}
	return vec.IsText(c) || c.Kind == column.Decimal
}

// A scratch is Go values that are used again and again.
type scratch struct{ all reflect.Value }

// take returns n cells of type t that hold anything. They are the first of s.all.
func (s *scratch) take(t reflect.Type, n int) cells {
	if !s.all.IsValid() || n > s.all.Len() {
		s.all = reflect.MakeSlice(reflect.SliceOf(t), 2*n, 2*n)
	}
	c := elementsOf(s.all)
	c.n = n
	return c
}
