package table

import (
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
		if err != nil {
			return nil, r.locate(err)
		}
		if _, err := c.to.Append(&c.out, x); err != nil {
			return nil, err
		}
	}
	return &c.out, nil
}

// locate gives the error of a corrupt variant its column, and its row in the file.
func (r *conformedReader) locate(err error) error {
	file := r.group.file
	s := column.Schema{Fields: file.schema.Fields[r.wanted.Index:]}
	good, located := variant.Check(s, &column.Batch{Len: r.scratch.Len, Columns: []column.Vector{r.scratch}})
	if located == nil {
		return err
	}
	row := r.row + int64(good)
	for group := range r.group.index {
		row += file.Rows(group)
	}
	return fault.AtRow(located, row)
}
