package read

import (
	"cmp"
	"slices"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

func isKnown(e carbondata.Encoding) bool {
	return e >= 0 && e <= carbondata.EncodingIntLengthComplexChildByteArray || e == encoding.RowGroup
}

// A node is one entry of the stored schema, and owns one chunk of each blocklet.
type node struct {
	typ      *column.Type // as presented
	stored   carbondata.DataType
	path, id string
	chunk    int
	children []*node // a map has one: the struct of its key and value

	dimension bool
	inner     bool // below a list, map or struct

	group  *columnGroup // nil for a column stored alone
	member int          // its place in the group
}

// A layout is a schema, and where its columns are stored. Files share it.
type layout struct {
	entries []carbondata.ColumnSchema
	schema  column.Schema
	fields  []*node // of schema
	leaves  []*node
	sortBy  []*node
}

// A schemaParser turns the flat list of entries into trees.
type schemaParser struct {
	entries []carbondata.ColumnSchema
	next    int
}

// newLayout reads a stored schema, which it keeps.
func newLayout(entries []carbondata.ColumnSchema) (*layout, error) {
	if len(entries) == 0 {
		return nil, fault.Corrupt("the schema has no columns")
	}
	if len(entries) > vec.MaxLeaves {
		return nil, fault.Limit("the schema has more than %d columns", vec.MaxLeaves)
	}
	l, p := &layout{entries: entries}, schemaParser{entries: entries}
	for p.next < len(entries) {
		e := &entries[p.next]
		n, err := p.parse(givenName(e, e.ColumnName), 0)
		if err != nil {
			return nil, err
		}
		if _, sorted := compact.Lookup(e.ColumnProperties, encoding.SortProperty); sorted && n.chunk == len(l.sortBy) && n.children == nil {
			l.sortBy = append(l.sortBy, n)
		}
		l.fields = append(l.fields, n)
	}
	if err := linkGroups(entries, l.fields); err != nil {
		return nil, err
	}
	slices.SortStableFunc(l.fields, func(a, b *node) int {
		return cmp.Compare(entries[a.chunk].SchemaOrdinal.Value, entries[b.chunk].SchemaOrdinal.Value)
	})
	l.present()
	return l, nil
}

// givenName returns the name that a column had before it was stored as own.
func givenName(e *carbondata.ColumnSchema, own string) string {
	if name, ok := compact.Lookup(e.ColumnProperties, encoding.NameProperty); ok && strings.TrimRight(own, "_") == strings.TrimRight(encoding.JavaName(name), "_") {
		return name
	}
	return own
}

// present derives the schema and the leaves from the fields.
func (l *layout) present() {
	l.schema.Fields, l.leaves = make([]column.Field, len(l.fields)), make([]*node, 0, len(l.fields))
	for i, n := range l.fields {
		l.schema.Fields[i] = column.Field{Name: n.path, Type: *n.typ, Nullable: true}
		n.walk(func(n *node) {
			if n.children == nil {
				l.leaves = append(l.leaves, n)
			}
		})
	}
}

// walk visits n and its descendants, depth first.
func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, child := range n.children {
		child.walk(visit)
	}
}

func (p *schemaParser) parse(path string, depth int) (*node, error) {
	e := &p.entries[p.next]
	n := &node{typ: new(column.Type), stored: e.DataType, path: path, id: e.ColumnID, chunk: p.next, dimension: e.Dimension, inner: depth > 0}
	p.next++
	for _, kind := range e.Encoders {
		if !isKnown(kind) || kind == encoding.RowGroup && n.inner {
			return nil, fault.InColumn(fault.Unsupported("the encoding %v, perhaps from a later release", kind), path)
		}
	}
	var err error
	switch e.DataType {
	case carbondata.DataTypeArray, carbondata.DataTypeMap, carbondata.DataTypeStruct:
		err = p.parseChildren(n, e, depth+1)
	default:
		err = parseLeaf(n.typ, e)
	}
	return n, fault.InColumn(err, path)
}

func parseLeaf(t *column.Type, e *carbondata.ColumnSchema) error {
	t.Kind = encoding.LeafKinds[e.DataType]
	switch t.Kind {
	case 0:
		return fault.Unsupported("the data type %v", e.DataType)
	case column.String:
		if e.DataType == carbondata.DataTypeVarchar {
			t.Origin = e.DataType
		}
	case column.Timestamp:
		t.Unit, t.UTC = column.Millis, true
	case column.Decimal:
		t.Precision, t.Scale = int(e.Precision.Value), int(e.Scale.Value)
		if t.Precision < 1 || t.Precision > encoding.MaxPrecision || t.Scale < 0 || t.Scale > t.Precision {
			return fault.Corrupt("the type is %v", t)
		}
	}
	if t.Kind != column.Date && slices.Contains(e.Encoders, carbondata.EncodingDictionary) {
		return fault.Unsupported("a global dictionary, which CarbonData dropped in version 2.0")
	}
	return nil
}

func (p *schemaParser) parseChildren(n *node, e *carbondata.ColumnSchema, depth int) error {
	count := int(e.NumChild.Value)
	switch {
	case depth > vec.MaxDepth:
		return fault.Limit("types nest more than %d deep", vec.MaxDepth)
	case count < 1 || count > 1 && n.stored != carbondata.DataTypeStruct:
		return fault.Corrupt("a column of type %v has %d children", n.stored, count)
	}
	for range count {
		if p.next == len(p.entries) {
			return fault.Corrupt("the schema ends before the column's %d children do", count)
		}
		name, path := "element", n.path
		if n.stored == carbondata.DataTypeStruct {
			member := &p.entries[p.next]
			name = givenName(member, strings.TrimPrefix(member.ColumnName, e.ColumnName+"."))
			path += "." + name
		}
		child, err := p.parse(path, depth)
		if err != nil {
			return err
		}
		n.children = append(n.children, child)
		n.typ.Fields = append(n.typ.Fields, column.Field{Name: name, Type: *child.typ, Nullable: true})
	}
	switch n.stored {
	case carbondata.DataTypeArray:
		n.typ.Kind = column.List
	case carbondata.DataTypeStruct:
		n.typ.Kind = column.Struct
	default:
		entry := n.children[0]
		if entry.stored != carbondata.DataTypeStruct || len(entry.children) != 2 {
			return fault.Corrupt("a map's entries are %v, not a key and a value", entry.typ)
		}
		key, value := entry.children[0], entry.children[1]
		key.path, value.path = n.path+".key", n.path+".value"
		*n.typ = column.Type{Kind: column.Map, Fields: []column.Field{{Name: "key", Type: *key.typ}, {Name: "value", Type: *value.typ, Nullable: true}}}
	}
	return nil
}
