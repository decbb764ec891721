package table

import (
	"sort"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec/colpath"
	"github.com/colophon/colophon/internal/vec/variant"
)

// A variant that is stored in other fields than the presented one is decoded and encoded
// again. Matching the fields by name would lose the values that only one side shreds.

// linkRecoded ties the fields of the variant n to those that its values are encoded into.
func (c *conformed) linkRecoded(l *link, n colpath.Node) (err error) {
	l.path = n.Path
	first := len(c.leaves)
	l.children, err = c.link(n, l.recoded)
	for _, leaf := range c.leaves[first:] {
		leaf.inRecoded = true
	}
	return err
}

func wholeOf(t *column.Type) *format.Projection {
	children, _ := format.Whole(t.Fields, 0)
	return &format.Projection{Type: t, Children: children}
}

// A recoder is what a reader keeps for one such variant.
type recoder struct {
	from *variant.Reader
	to   *variant.Writer
	out  column.Vector
}

// recode returns the variants of src in the link's type.
func (r *conformedReader) recode(l *link, src *column.Vector) (*column.Vector, error) {
	if r.recoders == nil {
		r.recoders = map[*link]*recoder{}
	}
	if r.recoders[l] == nil {
		r.recoders[l] = &recoder{from: variant.NewReader(l.stored.Type), to: variant.NewWriter(l.typ)}
	}
	c := r.recoders[l]
	c.out.Reset(l.typ)
	for i := range src.Len {
		if src.IsNull(i) {
			c.out.AppendNull()
			continue
		}
		x, err := c.from.Read(src, i)
		if err == nil {
			_, err = c.to.Append(&c.out, x)
		}
		if err != nil {
			return nil, &slotError{fault.InColumn(err, l.path), i}
		}
	}
	return &c.out, nil
}

// A slotError is that of one value. Each list or map that passes it up changes slot to its own.
type slotError struct {
	error
	slot int
}

// raise moves err, if it has a slot, from a child of v to v.
func raise(err error, v *column.Vector) error {
	if e, ok := err.(*slotError); ok && v.Type.Kind != column.Struct {
		e.slot = sort.Search(v.Len, func(i int) bool { return int(v.Offsets[i+1]) > e.slot })
	}
	return err
}

// locate gives err, if it has a slot, its row in the file.
func (r *conformedReader) locate(err error) error {
	e, ok := err.(*slotError)
	if !ok {
		return err
	}
	row := r.row + int64(e.slot)
	for group := range r.group.index {
		row += r.group.file.Rows(group)
	}
	return fault.AtRow(e.error, row)
}
