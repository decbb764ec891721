package variant

import (
	"encoding/binary"
	"math"
	"sort"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// A Reader decodes the slots of vectors of one type. It is not safe for concurrent use.
type Reader struct {
	decoder
	root      group
	layoutErr error
	result    Value
}

// NewReader returns a reader for t. If that cannot store variants, each Read says so.
func NewReader(t *column.Type) *Reader {
	r := new(Reader)
	r.root, r.layoutErr = newLayout(t)
	return r
}

// Read returns slot i of v, which for a null slot is the variant's own null. The value holds
// until v changes or the next call.
func (r *Reader) Read(v *column.Vector, i int) (*Value, error) {
	x := &r.result
	*x = Value{Kind: column.Null}
	if r.layoutErr != nil || v.IsNull(i) {
		return x, r.layoutErr
	}
	if err := r.start(v.Children[r.root.metadata].Bytes(i)); err != nil {
		return x, err
	}
	return x, r.group(x, &r.root, v, i, 0)
}

// child returns a field of the struct v, or nil if it has no such field or that is null in slot i.
func child(v *column.Vector, field, i int) *column.Vector {
	if field < 0 || v.IsNull(i) {
		return nil
	}
	if c := &v.Children[field]; !c.IsNull(i) && c.Type.Kind != column.Null {
		return c
	}
	return nil
}

// group follows "Reconstructing a Shredded Variant". It leaves x as it is if the value is missing.
func (r *Reader) group(x *Value, g *group, v *column.Vector, i, depth int) error {
	value, typed := child(v, g.value, i), child(v, g.typed, i)
	if value != nil {
		if err := r.decode(x, value.Bytes(i), depth); err != nil {
			return err
		}
	}
	switch {
	case typed == nil:
		return nil
	case value != nil && (typed.Type.Kind != column.Struct || x.Kind != column.Struct):
		return fault.Corrupt("the variant has both a value and a typed_value, and they are not both objects")
	case typed.Type.Kind == column.Struct:
		return r.object(x, g, typed, i, depth)
	case typed.Type.Kind == column.List:
		return r.array(x, &g.parts[0], typed, i, depth)
	}
	return r.typed(x, typed, i)
}

// object adds the shredded members to those that x has.
func (r *Reader) object(x *Value, g *group, v *column.Vector, i, depth int) error {
	members, err := r.newItems(len(g.parts) + len(x.Items))
	if err != nil {
		return err
	}
	n := 0
	for k := range g.parts {
		part, m := &g.parts[k], &members[n]
		if err := r.group(m, part, &v.Children[part.position], i, depth+1); err != nil {
			return err
		}
		if err := r.spend(len(part.key), 1); err != nil {
			return err
		}
		if m.Kind != 0 {
			m.Key = part.key
			n++
		}
	}
	for k := range x.Items {
		if key := x.Items[k].Key; g.shreds(key) {
			return fault.Corrupt("the variant's key %s is shredded, and is also in the value", scalar.Quote(string(key)))
		}
	}
	n += copy(members[n:], x.Items)
	x.Kind, x.Items = column.Struct, members[:n]
	return settleObject(x)
}

func (r *Reader) array(x *Value, element *group, v *column.Vector, i, depth int) (err error) {
	first := int(v.Offsets[i])
	x.Kind = column.List
	x.Items, err = r.newItems(int(v.Offsets[i+1]) - first)
	for k := 0; k < len(x.Items) && err == nil; k++ {
		x.Items[k].Kind = column.Null // if it is missing
		err = r.group(&x.Items[k], element, &v.Children[0], first+k, depth+1)
	}
	return err
}

// typed sets x to a shredded primitive.
func (r *Reader) typed(x *Value, v *column.Vector, i int) error {
	t := v.Type
	x.Kind, x.Scale = t.Kind, uint8(t.Scale)
	x.Unit, x.UTC = t.Unit, t.UTC
	switch vec.StorageOf(t) {
	case vec.Bool:
		if column.Values[bool](*v)[i] {
			x.Bits = 1
		}
	case vec.Int8:
		x.Bits = int64(column.Values[int8](*v)[i])
	case vec.Int16:
		x.Bits = int64(column.Values[int16](*v)[i])
	case vec.Int32:
		x.Bits = int64(column.Values[int32](*v)[i])
	case vec.Int64:
		x.Bits = column.Values[int64](*v)[i]
	case vec.Float32:
		x.Bits = int64(int32(math.Float32bits(column.Values[float32](*v)[i])))
	case vec.Float64:
		x.Bits = int64(math.Float64bits(column.Values[float64](*v)[i]))
	default:
		x.Bytes = v.Bytes(i)
		if t.Kind == column.Decimal && len(vec.TrimSigned(x.Bytes)) > 16 {
			return fault.Corrupt("the variant has a decimal of more than %d digits", MaxDigits)
		}
		return r.spend(len(x.Bytes), 1) // a dictionary's entry may be used any number of times
	}
	if t.Kind == column.Decimal {
		start := len(r.digits)
		r.digits = binary.BigEndian.AppendUint64(r.digits, uint64(x.Bits))
		x.Bytes, x.Bits = r.digits[start:], 0
	}
	return checkTime(x)
}

// Check decodes every variant in a batch of the schema s. It returns how many rows come before
// the first bad one, and an error that has its column.
func Check(s column.Schema, b *column.Batch) (rows int, err error) {
	rows = b.Len
	for c := range b.Columns {
		if v := &b.Columns[c]; Within(v.Type) {
			good, bad := check(v, 0, rows, colpath.Append("", s.Fields[c].Name))
			if bad != nil {
				rows, err = good, bad
			}
		}
	}
	return rows, err
}

// check returns the first bad slot in a range of v, or the end of the range.
func check(v *column.Vector, from, to int, path string) (slot int, err error) {
	if v.Type.IsVariant() {
		r := NewReader(v.Type)
		for i := from; i < to; i++ {
			if _, err := r.Read(v, i); err != nil {
				return i, fault.InColumn(err, path)
			}
		}
		return to, nil
	}
	isStruct := v.Type.Kind == column.Struct
	for c := range v.Children {
		if !Within(v.Children[c].Type) {
			continue
		}
		first, end, below := from, to, path
		if !isStruct {
			first, end = int(v.Offsets[from]), int(v.Offsets[to])
		}
		if v.Type.Kind != column.List {
			below = colpath.Append(path, v.Type.Fields[c].Name)
		}
		good, bad := check(&v.Children[c], first, end, below)
		if bad != nil && !isStruct {
			good = sort.Search(to, func(i int) bool { return int(v.Offsets[i+1]) > good })
		}
		if bad != nil {
			to, err = good, bad
		}
	}
	return to, err
}
