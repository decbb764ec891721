package table

import (
	"cmp"
	"sort"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table/metadata"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/cast"
)

// A rangeReader gives the labels of a pandas index.
type rangeReader struct {
	metadata.Range
	typ *column.Type
	row int64 // in the file
}

func (r *rangeReader) Skip(n int64) error {
	r.row += n
	return nil
}

func (r *rangeReader) Read(v *column.Vector, n, _ int) error {
	v.Reset(r.typ)
	for range n {
		column.Append(v, r.Start+r.row*r.Step)
		r.row++
	}
	return nil
}

type conformedReader struct {
	link    *link
	wanted  *format.Projection
	stored  format.Projection
	reader  format.Reader // nil for a constant
	scratch column.Vector
	casts   map[*link]cast.Func

	recoders map[*link]*recoder
	group    *conformedGroup
	row      int64 // the next, in the group
}

func (r *conformedReader) Skip(n int64) error {
	if r.reader == nil {
		return nil
	}
	r.row += n
	return r.reader.Skip(n)
}

func (r *conformedReader) Read(v *column.Vector, n, maxBytes int) error {
	v.Reset(r.wanted.Type)
	if r.reader == nil {
		if value := r.link.value; value != nil && len(value.Data) > 0 {
			n = max(1, min(n, maxBytes/len(value.Data)))
		}
		r.link.appendConstant(v, n)
		return r.link.checkNulls(v, 0)
	}
	if err := r.reader.Read(&r.scratch, n, maxBytes); err != nil {
		return err
	}
	if err := r.move(r.link, v, r.wanted, &r.scratch, &r.stored); err != nil {
		return r.locate(err)
	}
	r.row += int64(v.Len)
	return r.link.checkNulls(v, 0)
}

// move gives the empty vector dst the contents of src, by exchanging memory.
func (r *conformedReader) move(l *link, dst *column.Vector, wanted *format.Projection, src *column.Vector, stored *format.Projection) (err error) {
	if l.casts {
		return r.castOf(l)(dst, src)
	}
	if l.recoded != nil {
		src, err = r.recode(l, src)
		if err != nil {
			return err
		}
		stored = l.recoded
	}
	if len(wanted.Children) == 0 {
		*dst, *src = *src, *dst
		dst.Type, src.Type = src.Type, dst.Type
		return nil
	}
	dst.Len = src.Len
	dst.Valid, src.Valid = src.Valid, dst.Valid
	dst.Offsets, src.Offsets = src.Offsets, dst.Offsets
	slots := src.Children[0].Len
	inherited := 0 // the members of a null struct are null
	if dst.Type.Kind == column.Struct {
		inherited = vec.NullCount(dst)
	}
	for i := 0; i < len(wanted.Children) && err == nil; i++ {
		child := &l.children[wanted.Children[i].Index]
		if child.stored == nil {
			child.appendConstant(&dst.Children[i], slots)
		} else {
			// translate keeps the children in their stored order.
			j := sort.Search(len(stored.Children), func(j int) bool { return stored.Children[j].Index >= child.stored.Index })
			err = r.move(child, &dst.Children[i], &wanted.Children[i], &src.Children[j], &stored.Children[j])
		}
		err = cmp.Or(err, child.checkNulls(&dst.Children[i], inherited))
	}
	return raise(err, dst)
}

func (r *conformedReader) castOf(l *link) cast.Func {
	if r.casts == nil {
		r.casts = map[*link]cast.Func{}
	}
	if r.casts[l] == nil {
		r.casts[l] = cast.New(l.stored.Type, l.typ)
	}
	return r.casts[l]
}

// checkNulls refuses more nulls than the field's parent accounts for.
func (l *link) checkNulls(v *column.Vector, inherited int) error {
	if l.notNull != "" && vec.NullCount(v) > inherited {
		return fault.InColumn(fault.Schema("a value is null, and the schema says that none is"), l.notNull)
	}
	return nil
}
