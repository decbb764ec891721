package variant

import (
	"bytes"
	"math"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
)

// A Writer appends values to vectors of one type. It is not safe for concurrent use.
type Writer struct {
	encoder
	root      group
	layoutErr error
	buf       []byte
	written   int // bytes
}

// NewWriter returns a writer for t. If that cannot store variants, each Append says so.
func NewWriter(t *column.Type) *Writer {
	w := new(Writer)
	w.root, w.layoutErr = newLayout(t)
	return w
}

// Append adds x to v, shredded as v's type asks, and returns about how many bytes that took.
// It sorts x's objects. After an error v's children may have a part of x.
func (w *Writer) Append(v *column.Vector, x *Value) (size int, err error) {
	if w.layoutErr != nil {
		return 0, w.layoutErr
	}
	if err := w.start(x); err != nil {
		return 0, err
	}
	w.written = 0
	w.buf = w.appendMetadata(w.buf[:0])
	if err := w.store(&v.Children[w.root.metadata], w.buf); err != nil {
		return 0, err
	}
	err = w.group(v, &w.root, x)
	return w.written, err
}

func (w *Writer) store(v *column.Vector, b []byte) error {
	if len(b) > math.MaxInt32-len(v.Data) {
		return fault.Limit("the variants of one batch take more than 2 GiB")
	}
	w.written += len(b) + 8
	v.AppendBytes(b)
	return nil
}

// group appends x to the struct v, or a missing member if x is nil.
func (w *Writer) group(v *column.Vector, g *group, x *Value) (err error) {
	rest := x
	if g.typed >= 0 {
		typed := &v.Children[g.typed]
		if x != nil && holds(typed.Type, x) {
			rest, err = w.shred(typed, g, x)
		} else {
			err = appendAbsent(v, g.typed)
		}
	}
	switch {
	case err != nil:
	case rest != nil && g.value < 0:
		err = fault.Schema("the value does not fit %.200s, which has no binary value", v.Type)
	case rest != nil:
		w.buf = w.appendValue(w.buf[:0], rest)
		err = w.store(&v.Children[g.value], w.buf)
	case g.value >= 0:
		err = appendAbsent(v, g.value)
	}
	v.AppendNested()
	return err
}

func appendAbsent(v *column.Vector, field int) error {
	if f := &v.Type.Fields[field]; !f.Nullable {
		return fault.Schema("the value does not fit %.200s, whose %s cannot be null", v.Type, f.Name)
	}
	v.Children[field].AppendNull()
	return nil
}

// holds reports whether x goes into a typed_value of type t.
func holds(t *column.Type, x *Value) bool {
	switch {
	case x.Kind == column.Null:
		return false
	case x.IsInteger() && t.Kind == column.Int8:
		return x.Bits == int64(int8(x.Bits))
	case x.IsInteger() && t.Kind == column.Int16:
		return x.Bits == int64(int16(x.Bits))
	case x.IsInteger() && t.Kind == column.Int32:
		return x.Bits == int64(int32(x.Bits))
	case x.IsInteger():
		return t.Kind == column.Int64
	case x.Kind == column.Decimal:
		return t.Kind == column.Decimal && t.Scale == int(x.Scale) && x.digits() <= t.Precision
	}
	return x.Kind == t.Kind && x.Unit == t.Unit && x.UTC == t.UTC
}

// shred appends x to g's typed_value v. It returns an object of the members that have no column, or nil.
func (w *Writer) shred(v *column.Vector, g *group, x *Value) (rest *Value, err error) {
	switch x.Kind {
	case column.Struct:
		return w.shredObject(v, g, x)
	case column.List:
		for i := 0; i < len(x.Items) && err == nil; i++ {
			err = w.group(&v.Children[0], &g.parts[0], &x.Items[i])
		}
		v.AppendNested()
	case column.String, column.Binary:
		err = w.store(v, x.Bytes)
	default:
		w.written += 16
		x.appendTo(v)
	}
	return nil, err
}

func (w *Writer) shredObject(v *column.Vector, g *group, x *Value) (rest *Value, err error) {
	for k := range g.parts {
		part := &g.parts[k]
		var member *Value
		at, found := slices.BinarySearchFunc(x.Items, part.key, func(m Value, key []byte) int { return bytes.Compare(m.Key, key) })
		if found {
			member = &x.Items[at]
		}
		if err := w.group(&v.Children[part.position], part, member); err != nil {
			return nil, err
		}
	}
	v.AppendNested()
	for i := range x.Items {
		if g.shreds(x.Items[i].Key) {
			continue
		}
		if rest == nil {
			rest = &Value{Kind: column.Struct}
		}
		rest.Items = append(rest.Items, x.Items[i])
	}
	return rest, nil
}
