package filter

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/cast"
	"github.com/colophon/colophon/internal/vec/colpath"
)

type binder struct {
	*Filter
	schema column.Schema
	types  []*column.Type // of Columns
}

// Bind checks c against s, and converts its literals to the columns' types.
func (c *Condition) Bind(s column.Schema) (*Filter, error) {
	b := binder{Filter: new(Filter), schema: s}
	var err error
	b.root, err = b.bind(c.root)
	if err != nil {
		return nil, err
	}
	b.finish(b.root)
	return b.Filter, nil
}

func (b *binder) finish(n *node) {
	for _, part := range n.parts {
		b.finish(part)
	}
	if n.parts == nil {
		n.id, b.tests = b.tests, b.tests+1
	}
	if n.set != nil {
		n.set.finish()
		n.match, n.null = n.set.Match, n.set.MatchesNull()
	}
}

func (b *binder) bind(s *syntax) (*node, error) {
	if s.parts == nil {
		return b.bindTest(s)
	}
	parts := make([]*node, len(s.parts))
	for i, part := range s.parts {
		var err error
		parts[i], err = b.bind(part)
		if err != nil {
			return nil, err
		}
	}
	return junction(s.op, parts...), nil
}

// junction joins parts, and makes one set of all the sets of a column.
func junction(o op, parts ...*node) *node {
	n := &node{op: o}
	sets := map[int][]valueSet{}
	for _, part := range parts {
		flat := []*node{part}
		if part.parts != nil && part.op == o {
			flat = part.parts
		}
		for _, part := range flat {
			if part.set == nil || sets[part.column] == nil {
				n.parts = append(n.parts, part)
			}
			if part.set != nil {
				sets[part.column] = append(sets[part.column], part.set)
			}
		}
	}
	for _, part := range n.parts {
		if part.set != nil {
			part.set = combineAll(o, sets[part.column])
		}
	}
	if len(n.parts) == 1 {
		return n.parts[0]
	}
	return n
}

// column returns the position of o in Columns.
func (b *binder) column(o operand) (int, error) {
	route, err := colpath.Resolve(b.schema, o.path)
	if name := strings.Join(o.path, "."); err != nil && len(o.path) > 1 && b.schema.Index(name) >= 0 {
		route, err = colpath.Resolve(b.schema, []string{name})
	}
	if err != nil {
		return 0, err
	}
	if i := slices.IndexFunc(b.Columns, func(r []int) bool { return slices.Equal(r, route) }); i >= 0 {
		return i, nil
	}
	t := &b.schema.Fields[route[0]].Type
	for _, i := range route[1:] {
		if t.Kind != column.Struct {
			return 0, fault.Schema("a filter cannot look inside a %v", t.Kind)
		}
		t = &t.Fields[i].Type
	}
	b.Columns, b.types = append(b.Columns, route), append(b.types, t)
	return len(b.Columns) - 1, nil
}

func (b *binder) bindTest(s *syntax) (*node, error) {
	c, err := b.column(s.column)
	if err != nil {
		return nil, mistake(s.source, s.column.pos, err)
	}
	n := &node{column: c}
	t := b.types[c]
	source, at := s.source, s.column
	s, err = respell(t, s)
	switch {
	case err != nil:
	case vec.Nested(t) && s.op != opIsNull:
		err = fault.Schema("a %v can be tested only with is null and is not null", t.Kind)
	case vec.Nested(t) || t.Kind == column.Null:
		n.null = s.op == opIsNull && !s.not
		n.match = func(out []uint64, v *column.Vector) {
			clear(out)
			if s.not {
				invert(out)
			}
		}
	case s.op == opLike:
		at = s.values[0]
		n, err = bindLike(n, t, s)
	case len(s.values) == 1 && s.values[0].path != nil:
		at = s.values[0]
		err = b.bindColumns(n, s)
	default:
		n.set, at, err = domainOf(t).build(s)
	}
	if err != nil {
		return nil, mistake(source, at.pos, err)
	}
	return n, nil
}

// bindColumns makes n compare two columns.
func (b *binder) bindColumns(n *node, s *syntax) (err error) {
	n.other, err = b.column(s.values[0])
	if err != nil {
		return fmt.Errorf("%w (text goes in single quotes)", err)
	}
	t, u := b.types[n.column], b.types[n.other]
	if cast.Needed(t, u) {
		return fault.Schema("columns of the types %v and %v cannot be compared", t, u)
	}
	order := vec.Comparer(t)
	accept := accepted[s.op]
	n.compare = func(x, y *column.Vector, i int) bool {
		return s.not != (accept[order(x, i, y, i)+1] && !vec.IsNaN(x, i) && !vec.IsNaN(y, i))
	}
	return nil
}

// bindLike turns the pattern's fixed start into a set, which prunes, and tests
// whatever follows on the rows.
func bindLike(n *node, t *column.Type, s *syntax) (*node, error) {
	if !vec.IsText(t) && t.Kind != column.Binary {
		return nil, fault.Schema("like needs a column of text, not of %v", t)
	}
	d, escape := bytesDomain(t), ""
	for i, v := range s.values {
		switch {
		case v.kind == nullLiteral:
			n.set = &set[[]byte]{domain: d}
			return n, nil
		case v.kind != stringLiteral && v.kind != bytesLiteral:
			return nil, fault.Schema("like needs text, not %v", v.literal)
		case i == 1:
			escape = v.text
			if utf8.RuneCountInString(escape) != 1 {
				return nil, fault.Schema("the escape must be one character")
			}
		}
	}
	p, err := parsePattern(s.values[0].text, escape)
	if err != nil {
		return nil, err
	}
	prefix, rest := p.cut()
	start := &set[[]byte]{domain: d, edges: [][]byte{prefix}, first: s.not}
	if len(rest) == 0 {
		end, _ := d.next(prefix)
		start.edges = append(start.edges, end)
	} else if end, ok := prefixEnd(prefix); ok {
		start.edges = append(start.edges, end)
	}
	n.set = start
	if len(rest) == 0 || len(rest) == 1 && rest[0] == anyText {
		return n, nil
	}
	whole := &node{column: n.column, match: func(out []uint64, v *column.Vector) {
		clear(out)
		for i := range v.Len {
			out[i>>6] |= bit(p.matches(v.Bytes(i)) != s.not) << (i & 63)
		}
	}}
	if s.not || len(prefix) == 0 {
		return whole, nil
	}
	return junction(opAnd, n, whole), nil
}
