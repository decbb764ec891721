package table

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table/metadata"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/cast"
	"github.com/colophon/colophon/internal/vec/colpath"
	"github.com/colophon/colophon/internal/vec/variant"
)

// A conformed file presents another schema than it stores. Values of another type are
// cast. What it lacks is a constant: its folder's value for a partition column, its
// catalog's default, or null. The exception is a pandas index that it has as a range.
type conformed struct {
	format.File
	matching
	schema  column.Schema
	fields  []link
	leaves  []*link // of schema
	starts  []int64 // the first row of each group, if some link is a range
	altered bool    // some stored field has another name or type
}

// matching says how fields are tied to those of a file.
type matching struct {
	byID           bool
	checksNulls    bool // the schema may deny nulls that the file has
	skipsConflicts bool // a field that cannot be cast is null, and no query may use it
}

// A link ties a field of the presented schema to the file.
type link struct {
	stored   *format.Projection // all of the stored field; nil for a constant
	children []link
	typ      *column.Type
	casts    bool            // the stored field is a leaf of another type
	notNull  string          // the field's path, if its nulls are to be refused
	value    *column.Vector  // of one slot; nil for null
	labels   *metadata.Range // in place of a constant

	recoded   *format.Projection // all of typ, if that is a variant which is stored in other fields
	path      string             // of such a variant
	inRecoded bool               // the field is a leaf of such a variant
}

// conform returns f's stored rows with the schema s.
func conform(f *File, s column.Schema, m matching) (format.File, error) {
	if own := asStruct(f.stored); s.Equal(f.stored) && sameNotes(new(asStruct(s)), &own) {
		return f.Stored, nil
	}
	c, err := newConformed(f.Stored, f.stored, s, m)
	if err != nil {
		return nil, err
	}
	for _, kv := range f.partition {
		if at := indexOfKey(s, kv.key); at >= 0 && indexOfKey(f.ownSchema(), kv.key) < 0 {
			if err := kv.appendTo(c.fields[at].newValue()); err != nil && !m.skipsConflicts {
				return nil, err
			}
		}
	}
	for name, value := range f.defaults {
		if at := s.Index(name); at >= 0 && f.stored.Index(name) < 0 {
			if err := c.fields[at].setDefault(value); err != nil && !m.skipsConflicts {
				return nil, fault.InColumn(err, name)
			}
		}
	}
	c.linkRanges()
	return c, nil
}

// newConformed ties s to own, which is the schema of file.
func newConformed(file format.File, own, s column.Schema, m matching) (c *conformed, err error) {
	c = &conformed{File: file, matching: m, schema: s}
	c.fields, err = c.link(colpath.Root(s), wholeOf(new(asStruct(own))))
	return c, err
}

func (l *link) newValue() *column.Vector {
	l.value = new(column.Vector)
	l.value.Reset(l.typ)
	return l.value
}

func (l *link) setDefault(value *column.Vector) error {
	if value.IsNull(0) || !cast.Needed(value.Type, l.typ) {
		l.value = value
		return nil
	}
	l.value = castValues(value, value.Type, l.typ)
	if l.value == nil {
		return fault.Schema("the default value, of %v, is no %v", value.Type, l.typ)
	}
	return nil
}

func (l link) mayBeIndex() bool {
	return l.stored == nil && l.value == nil && l.typ.Kind == column.Int64
}

func (c *conformed) linkRanges() {
	if !slices.ContainsFunc(c.fields, link.mayBeIndex) {
		return
	}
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
	return l.labels != nil || l.inRecoded || l.casts && !cast.KeepsOrder(l.stored.Type, l.typ)
}

// link ties the fields of n to the children of stored, which may be nil.
func (c *conformed) link(n colpath.Node, stored *format.Projection) (links []link, err error) {
	links = make([]link, len(n.Type.Fields))
	var match []int
	if stored != nil {
		match, err = matchFields(&n.Type, stored.Type, c.byID)
	}
	for i := 0; i < len(links) && err == nil; i++ {
		l, field := &links[i], &n.Type.Fields[i]
		l.typ = &field.Type
		isNullable := true
		if stored != nil && match[i] >= 0 {
			twin := &stored.Type.Fields[match[i]]
			err = c.tie(l, &stored.Children[match[i]])
			c.altered = c.altered || l.casts || l.recoded != nil || n.Type.Kind == column.Struct && twin.Name != field.Name
			isNullable = twin.Nullable
		}
		if err != nil {
			return nil, fault.InColumn(err, n.Child(i).Path)
		}
		if c.checksNulls && isNullable && !field.Nullable {
			l.notNull = n.Child(i).Path
		}
		switch {
		case l.recoded != nil:
			err = c.linkRecoded(l, n.Child(i))
		case vec.Nested(l.typ):
			l.children, err = c.link(n.Child(i), l.stored)
		default:
			c.leaves = append(c.leaves, l)
		}
	}
	return links, fault.InColumn(err, n.Path)
}

// tie makes l read a stored field, unless that has only nulls.
func (c *conformed) tie(l *link, stored *format.Projection) error {
	switch from := stored.Type; {
	case from.Kind == column.Null:
	case l.typ.IsVariant() && from.Kind == column.Struct && !from.Equal(*l.typ):
		if variant.CheckType(from) != nil {
			return fault.Schema("the type is %v, which cannot be read as %v", from, l.typ)
		}
		l.stored, l.recoded = stored, wholeOf(l.typ)
	case from.Kind == l.typ.Kind && (vec.Nested(from) || !cast.Needed(from, l.typ)):
		l.stored = stored
	case cast.New(from, l.typ) != nil:
		l.stored, l.casts = stored, true
	case !c.skipsConflicts:
		return fault.Schema("the type is %v, which cannot be read as %v", from, l.typ)
	}
	return nil
}

func (c *conformed) Schema() column.Schema { return c.schema }

// appendConstant adds n copies of the link's constant to v.
func (l *link) appendConstant(v *column.Vector, n int) {
	if l.value == nil || l.value.Len == 0 || l.value.IsNull(0) {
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
		b, err := c.File.Bounds(l.stored.Leaf)
		return l.castBounds(b), err
	}
	return l.bounds(c.Groups()), nil
}

// bounds returns those of a constant in n groups.
func (l *link) bounds(n int) *format.Bounds {
	b := &format.Bounds{Nulls: make([]format.Nulls, n), Exact: true}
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
	case l.casts:
		return g.Group.Narrow(l.stored.Leaf, &castPredicate{Predicate: p, link: l}, rows)
	case l.stored != nil:
		return g.Group.Narrow(l.stored.Leaf, p, rows)
	case p.MayMatch(l.bounds(1), 0):
		return rows, nil
	}
	return nil, nil
}

// translate returns the projection of the stored field that p needs.
func (l *link) translate(p *format.Projection) format.Projection {
	if len(p.Children) == 0 || l.recoded != nil {
		return *l.stored
	}
	out := format.Projection{Index: l.stored.Index, Leaf: l.stored.Leaf, Type: &column.Type{Kind: p.Type.Kind}}
	askedBy := make([]*format.Projection, len(l.stored.Children)) // for each stored child, the one of p that reads it
	for j := range p.Children {
		if from := l.children[p.Children[j].Index].stored; from != nil {
			askedBy[from.Index] = &p.Children[j]
		}
	}
	for i, whole := range l.stored.Children {
		child, wanted := whole, p.Type.Kind != column.Struct && i < len(p.Children)
		if asking := askedBy[i]; asking != nil {
			child, wanted = l.children[asking.Index].translate(asking), true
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
	r := &conformedReader{link: &g.file.fields[p.Index], wanted: p, group: g}
	if r.link.labels != nil {
		return &rangeReader{*r.link.labels, p.Type, g.file.starts[g.index]}, nil
	}
	if r.link.stored != nil {
		r.stored = r.link.translate(p)
		r.reader, err = g.Group.Column(&r.stored, rows)
	}
	return r, err
}
