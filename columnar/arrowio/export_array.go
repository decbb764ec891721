package arrowio

import (
	"encoding/binary"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// A node is a field at any depth, and how its vectors become arrays.
type node struct {
	field    arrow.Field
	storage  arrow.DataType // the field's type, unless that is an extension
	path     string
	children []*node

	dictionary atomic.Pointer[dictionary] // the latest, if the type is a dictionary
}

// A layout is the parts of an array. It holds a reference to each but the dictionary.
type layout struct {
	buffers    []*memory.Buffer // after the validity bitmap
	children   []arrow.ArrayData
	dictionary *array.Data
}

func layoutOf(buffers ...*memory.Buffer) layout { return layout{buffers: buffers} }

// newData returns an array's data, and gives up a's references.
func (a layout) newData(t arrow.DataType, n int, valid *memory.Buffer, nulls int) *array.Data {
	buffers := make([]*memory.Buffer, 1+len(a.buffers))
	buffers[0] = valid
	copy(buffers[1:], a.buffers)
	data := array.NewData(t, n, buffers, a.children, nulls, 0)
	if a.dictionary != nil {
		data.SetDictionary(a.dictionary)
	}
	for _, b := range buffers {
		if b != nil {
			b.Release()
		}
	}
	for _, child := range a.children {
		child.Release()
	}
	return data
}

// export returns v as an array. After an error some buffers stay unreleased, which only keeps l
// from being used again.
func (n *node) export(v *column.Vector, l *lease) (*array.Data, error) {
	if v.Type.Kind == column.Null {
		return layout{}.newData(n.field.Type, v.Len, nil, v.Len), nil
	}
	var a layout
	var err error
	switch {
	case vec.Nested(v.Type):
		a, err = n.exportNested(v, l)
	case vec.StorageOf(v.Type) == vec.Bytes && !vec.SignedBytes(v.Type):
		a, err = n.exportBytes(v, l)
	default:
		var values *memory.Buffer
		values, err = exportNumbers(n.storage, v, l)
		a = layoutOf(values)
	}
	if err != nil {
		return nil, fault.InColumn(err, n.path)
	}
	nulls := vec.NullCount(v)
	if nulls == 0 {
		return a.newData(n.field.Type, v.Len, nil, 0), nil
	}
	bitmap := allocate[byte](l, 8*vec.Words(v.Len))
	for i, word := range v.Valid[:vec.Words(v.Len)] {
		binary.LittleEndian.PutUint64(bitmap[8*i:], word)
	}
	return a.newData(n.field.Type, v.Len, bufferOf(l, bitmap), nulls), nil
}

func (n *node) exportNested(v *column.Vector, l *lease) (a layout, err error) {
	children := v.Children
	if t, ok := n.storage.(*arrow.FixedSizeListType); ok {
		children, err = fixedSizeElements(v, int(t.Len()), l)
		if err != nil {
			return a, err
		}
	}
	a.children = make([]arrow.ArrayData, len(children))
	for i := range children {
		a.children[i], err = n.children[i].export(&children[i], l)
		if err != nil {
			return a, err
		}
	}
	switch t := n.storage.(type) {
	case *arrow.ListType:
		a.buffers = append(a.buffers, borrow(l, v.Offsets))
	case *arrow.LargeListType:
		a.buffers = append(a.buffers, widen(l, v.Offsets))
	case *arrow.ListViewType:
		a.buffers = append(a.buffers, borrow(l, v.Offsets[:v.Len]), sizes[int32](l, v.Offsets))
	case *arrow.LargeListViewType:
		a.buffers = append(a.buffers, widen(l, v.Offsets[:v.Len]), sizes[int64](l, v.Offsets))
	case *arrow.MapType:
		if a.children[0].NullN() > 0 {
			return a, fault.Schema("a key of the map is null, which Arrow does not allow")
		}
		entries := a.newData(t.Elem(), children[0].Len, nil, 0)
		a = layout{buffers: []*memory.Buffer{borrow(l, v.Offsets)}, children: []arrow.ArrayData{entries}}
	}
	return a, nil
}

func widen(l *lease, offsets []int32) *memory.Buffer {
	wide := allocate[int64](l, len(offsets))
	for i, offset := range offsets {
		wide[i] = int64(offset)
	}
	return bufferOf(l, wide)
}

func sizes[T int32 | int64](l *lease, offsets []int32) *memory.Buffer {
	out := allocate[T](l, len(offsets)-1)
	for i := range out {
		out[i] = T(offsets[i+1] - offsets[i])
	}
	return bufferOf(l, out)
}

// fixedSizeElements returns the child of a list as Arrow lays it out, where even a null list
// has its elements.
func fixedSizeElements(v *column.Vector, size int, l *lease) ([]column.Vector, error) {
	for i := range v.Len {
		n := int(v.Offsets[i+1] - v.Offsets[i])
		if n != size && !v.IsNull(i) {
			return nil, fault.Schema("a list has %d elements, and the file's Arrow schema says %d", n, size)
		}
	}
	elements, nulls := &v.Children[0], vec.NullCount(v)
	if nulls == 0 && v.Offsets[0] == 0 {
		return v.Children, nil
	}
	padding := 16 * int64(size) * int64(format.Leaves(elements.Type)) // about the bytes for a null
	var padded column.Vector
	padded.Reset(elements.Type)
	for i := range v.Len {
		if !v.IsNull(i) {
			from, to := int(v.Offsets[i]), int(v.Offsets[i+1])
			if err := l.spend(vec.ExpandedSize(elements, from, to)); err != nil {
				return nil, err
			}
			vec.AppendRange(&padded, elements, from, to, vec.Own)
			continue
		}
		if err := l.spend(padding); err != nil {
			return nil, err
		}
		appendNulls(&padded, size)
	}
	return []column.Vector{padded}, nil
}
