package table

import (
	"encoding/binary"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/table/metadata"
	"github.com/colophon/colophon/internal/vec"
)

// A conformed file presents a wider schema than it stores. What it lacks is a
// constant: its folder's value for a partition column, its catalog's default, or
// null. The exception is a pandas index that it has as a range.
type conformed struct {
	format.File
	schema column.Schema
	fields []link
	leaves []*link // of schema
	starts []int64 // the first row of each group, if some link is a range
}

// A link ties a field of the wider schema to the file.
type link struct {
	stored   *format.Projection // all of the stored field; nil for a constant
	children []link
	typ      *column.Type
	value    *column.Vector  // of one slot; nil for null
	labels   *metadata.Range // in place of a constant
}

func conform(f *File, s column.Schema) *conformed {
	c := &conformed{File: f.Stored, schema: s}
	wide, stored := asStruct(s), asStruct(f.Stored.Schema())
	whole, _ := format.Whole(stored.Fields, 0)
	c.fields = c.link(&wide, &format.Projection{Type: &stored, Children: whole})
	for _, kv := range f.partition {
		if f.ownSchema().Index(kv.key) < 0 {
			kv.appendTo(c.fields[s.Index(kv.key)].newValue())
		}
	}
	for name, value := range f.defaults {
		if f.Stored.Schema().Index(name) < 0 {
			c.fields[s.Index(name)].setDefault(value)
		}
	}
	if slices.ContainsFunc(c.fields, link.mayBeIndex) {
		c.linkRanges()
	}
	return c
}

func (l *link) newValue() *column.Vector {
	l.value = new(column.Vector)
	l.value.Reset(l.typ)
	return l.value
}

func (l *link) setDefault(value *column.Vector) {
	if value.IsNull(0) || vec.StorageOf(value.Type) == vec.StorageOf(l.typ) {
		l.value = value
	} else {
		lengthen(l.newValue(), value)
	}
}

func (l link) mayBeIndex() bool {
	return l.stored == nil && l.value == nil && l.typ.Kind == column.Int64
}

func (c *conformed) linkRanges() {
	for _, r := range metadata.Ranges(c.File) {
		if at := c.schema.Index(r.Column); at >= 0 && c.fields[at].mayBeIndex() {
			c.fields[at].labels = &r
		}
	}
	c.starts = make([]int64, c.Groups()+1)
	for group := range c.Groups() {
		c.starts[group+1] = c.starts[group] + c.Rows(group)
	}
}

// unbounded reports whether neither the file's indexes nor a constant describe the leaf.
func (l *link) unbounded() bool {
	if l.value != nil && vec.IsFloat(l.typ) {
		return true // it may be NaN, which is never a bound
	}
	return l.labels != nil || l.stored != nil && vec.StorageOf(l.stored.Type) != vec.StorageOf(l.typ)
}

// link ties the fields of t to the children of stored, which may be nil.
func (c *conformed) link(t *column.Type, stored *format.Projection) []link {
	links := make([]link, len(t.Fields))
	var match []int
	if stored != nil {
		match, _ = matchFields(t, stored.Type)
	}
	for i := range links {
		l := &links[i]
		l.typ = &t.Fields[i].Type
		if stored != nil && match[i] >= 0 && stored.Children[match[i]].Type.Kind == l.typ.Kind {
			l.stored = &stored.Children[match[i]]
		}
		if vec.Nested(l.typ) {
			l.children = c.link(l.typ, l.stored)
		} else {
			c.leaves = append(c.leaves, l)
		}
	}
	return links
}

func (c *conformed) Schema() column.Schema { return c.schema }

// appendConstant adds n copies of the link's constant to v.
func (l *link) appendConstant(v *column.Vector, n int) {
	if l.value == nil || l.value.IsNull(0) {
		for range n {
			v.AppendNull()
		}
		return
	}
	vec.AppendRange(v, l.value, 0, min(1, n), vec.Own)
	for v.Len < n {
		vec.AppendRange(v, v, 0, min(v.Len, n-v.Len), vec.Own)
	}
}

func (c *conformed) Bounds(leaf int) (*format.Bounds, error) {
	l := c.leaves[leaf]
	if l.unbounded() {
		return nil, nil
	}
	if l.stored != nil {
		return c.File.Bounds(l.stored.Leaf)
	}
	return l.bounds(c.Groups()), nil
}

// bounds returns those of a constant in n groups.
func (l *link) bounds(n int) *format.Bounds {
	b := &format.Bounds{Nulls: make([]format.Nulls, n)}
	b.Min.Reset(l.typ)
	l.appendConstant(&b.Min, n)
	b.Max = b.Min
	for i := range b.Nulls {
		b.Nulls[i] = format.NoNulls
		if b.Min.IsNull(i) {
			b.Nulls[i] = format.OnlyNulls
		}
	}
	return b
}

func (c *conformed) Open(group int, env *format.Env) (format.Group, error) {
	g, err := c.File.Open(group, env)
	if err != nil {
		return nil, err
	}
	return &conformedGroup{g, c, group}, nil
}

type conformedGroup struct {
	format.Group
	file  *conformed
	index int
}

func (g *conformedGroup) Narrow(leaf int, p format.Predicate, rows format.Ranges) (format.Ranges, error) {
	switch l := g.file.leaves[leaf]; {
	case l.unbounded():
		return rows, nil
	case l.stored != nil:
		return g.Group.Narrow(l.stored.Leaf, p, rows)
	case p.MayMatch(l.bounds(1), 0):
		return rows, nil
	}
	return nil, nil
}

// translate returns the projection of the stored field that p needs.
func (l *link) translate(p *format.Projection) format.Projection {
	if len(p.Children) == 0 {
		return *l.stored
	}
	out := format.Projection{Index: l.stored.Index, Leaf: l.stored.Leaf, Type: &column.Type{Kind: p.Type.Kind}}
	for i, whole := range l.stored.Children {
		child, wanted := whole, p.Type.Kind != column.Struct && i < len(p.Children)
		for j := range p.Children {
			if from := &l.children[p.Children[j].Index]; from.stored != nil && from.stored.Index == i {
				child, wanted = from.translate(&p.Children[j]), true
			}
		}
		// A struct's nulls are stored with its members, so one of them is read.
		if wanted || i == len(l.stored.Children)-1 && out.Children == nil {
			field := l.stored.Type.Fields[i]
			field.Type = *child.Type
			out.Children, out.Type.Fields = append(out.Children, child), append(out.Type.Fields, field)
		}
	}
	return out
}

func (g *conformedGroup) Headers(dst []format.Extent, p *format.Projection, rows format.Ranges) []format.Extent {
	if l := &g.file.fields[p.Index]; l.stored != nil {
		return g.Group.Headers(dst, new(l.translate(p)), rows)
	}
	return dst
}

func (g *conformedGroup) Extents(dst []format.Extent, p *format.Projection, rows format.Ranges) ([]format.Extent, error) {
	if l := &g.file.fields[p.Index]; l.stored != nil {
		return g.Group.Extents(dst, new(l.translate(p)), rows)
	}
	return dst, nil
}

func (g *conformedGroup) Column(p *format.Projection, rows format.Ranges) (_ format.Reader, err error) {
	r := &conformedReader{link: &g.file.fields[p.Index], wanted: p}
	if r.link.labels != nil {
		return &rangeReader{*r.link.labels, p.Type, g.file.starts[g.index]}, nil
	}
	if r.link.stored != nil {
		r.stored = r.link.translate(p)
		r.reader, err = g.Group.Column(&r.stored, rows)
	}
	return r, err
}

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
}

func (r *conformedReader) Skip(n int64) error {
	if r.reader == nil {
		return nil
	}
	return r.reader.Skip(n)
}

func (r *conformedReader) Read(v *column.Vector, n, maxBytes int) error {
	v.Reset(r.wanted.Type)
	if r.reader == nil {
		if value := r.link.value; value != nil && len(value.Data) > 0 {
			n = max(1, min(n, maxBytes/len(value.Data)))
		}
		r.link.appendConstant(v, n)
		return nil
	}
	if err := r.reader.Read(&r.scratch, n, maxBytes); err != nil {
		return err
	}
	r.link.move(v, r.wanted, &r.scratch, &r.stored)
	return nil
}

// move gives the empty vector dst the contents of src, by exchanging memory.
func (l *link) move(dst *column.Vector, wanted *format.Projection, src *column.Vector, stored *format.Projection) {
	if l.unbounded() {
		lengthen(dst, src)
		return
	}
	if len(wanted.Children) == 0 {
		*dst, *src = *src, *dst
		dst.Type, src.Type = src.Type, dst.Type
		return
	}
	dst.Len = src.Len
	dst.Valid, src.Valid = src.Valid, dst.Valid
	dst.Offsets, src.Offsets = src.Offsets, dst.Offsets
	slots := src.Children[0].Len
	for i := range wanted.Children {
		child := &l.children[wanted.Children[i].Index]
		if child.stored == nil {
			child.appendConstant(&dst.Children[i], slots)
			continue
		}
		for j := range stored.Children {
			if stored.Children[j].Index == child.stored.Index {
				child.move(&dst.Children[i], &wanted.Children[i], &src.Children[j], &stored.Children[j])
			}
		}
	}
}

// lengthen appends decimals that are held as integers to a vector that holds bytes.
func lengthen(dst, src *column.Vector) {
	var word [8]byte
	for i, x := range column.Values[int64](*src) {
		if src.IsNull(i) {
			dst.AppendNull()
		} else {
			dst.AppendBytes(binary.BigEndian.AppendUint64(word[:0], uint64(x)))
		}
	}
}
