package filter

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
)

// BindKnown returns a filter on the columns of s that passes every row which c can pass,
// whatever its other columns hold. It returns nil if that is all rows.
func (c *Condition) BindKnown(s column.Schema) *Filter {
	known := c.restrict(c.root, s)
	if known == nil {
		return nil
	}
	f, _ := (&Condition{known}).Bind(s)
	return f
}

// restrict returns n without the tests that do not bind, each taken to be true. No "not"
// stands above a test, so that can only let more rows pass.
func (c *Condition) restrict(n *syntax, s column.Schema) *syntax {
	if n.parts == nil {
		if _, err := (&Condition{n}).Bind(s); err != nil {
			return nil
		}
		return n
	}
	known := &syntax{op: n.op}
	for _, part := range n.parts {
		if kept := c.restrict(part, s); kept != nil {
			known.parts = append(known.parts, kept)
		} else if n.op == opOr {
			return nil
		}
	}
	if known.parts == nil {
		return nil
	}
	return known
}

// HasDuration reports whether c compares something with a time.Duration.
func (c *Condition) HasDuration() bool { return c.root.has(durationLiteral) }

func (n *syntax) has(kind literalKind) bool {
	return slices.ContainsFunc(n.parts, func(part *syntax) bool { return part.has(kind) }) ||
		slices.ContainsFunc(n.values, func(o operand) bool { return o.path == nil && o.kind == kind })
}
