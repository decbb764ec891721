package filter

import (
	"slices"

	"github.com/colophon/colophon/internal/sys/fault"
)

// And returns the condition that both hold.
func (c *Condition) And(d *Condition) (*Condition, error) { return combined(opAnd, c.root, d.root) }

// Or returns the condition that either holds.
func (c *Condition) Or(d *Condition) (*Condition, error) { return combined(opOr, c.root, d.root) }

// Not returns the condition that c is false.
func (c *Condition) Not() (*Condition, error) { return limited(c.root.negated()) }

// combined merges junctions of one kind, so that a loop can add any number of parts.
func combined(o op, a, b *syntax) (*Condition, error) {
	return limited(&syntax{op: o, parts: slices.Concat(a.partsIn(o), b.partsIn(o))})
}

// partsIn returns what s adds to a junction of that kind.
func (s *syntax) partsIn(o op) []*syntax {
	if s.op == o {
		return s.parts
	}
	return []*syntax{s}
}

func (s *syntax) negated() *syntax {
	if s.parts == nil {
		test := *s
		test.not = !s.not
		return &test
	}
	parts := make([]*syntax, len(s.parts))
	for i, part := range s.parts {
		parts[i] = part.negated()
	}
	return join(s.op, true, parts...)
}

// limited refuses a condition whose text Parse would refuse for its depth.
func limited(root *syntax) (*Condition, error) {
	if root.depth() > MaxDepth {
		return nil, fault.Limit("filter: nested more than %d deep", MaxDepth)
	}
	return &Condition{root}, nil
}

// depth returns how deep the parser goes for the text of s, or one more.
func (s *syntax) depth() int {
	deepest := 2 // a test, and a "not" before it
	for _, part := range s.parts {
		depth := part.depth()
		if s.encloses(part) {
			depth++
		}
		deepest = max(deepest, depth)
	}
	return deepest
}
