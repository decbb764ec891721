package read

import (
	"bytes"
	"cmp"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// A nestedReader builds lists, maps and structs from the levels of their leaves.
type nestedReader struct {
	typ    *column.Type
	root   node
	leaves []*stage
}

// A node is one field of a nested column.
type node struct {
	// A level starts a slot if its repetition is at most rep and its definition at
	// least slotDef. From validDef up, the slot is not null.
	rep, slotDef, validDef uint8

	stage    *stage // of the first leaf below; nil for a field that has no chunk
	children []node
}

// A stage holds the rows that a leaf has read until its siblings have them too.
type stage struct {
	*leafReader
	dense        column.Vector
	rows         int // not yet taken
	level, value int // where those start

	// What the last take gave.
	defs, reps []uint8
	from       int
}

func (g *group) newNestedReader(p *format.Projection, rows format.Ranges) (*nestedReader, error) {
	r := &nestedReader{typ: p.Type}
	var build func(n *node, p *format.Projection, field *column.Field) error
	build = func(n *node, p *format.Projection, field *column.Field) error {
		n.validDef += level(field.Nullable)
		if !vec.Nested(p.Type) {
			if g.file.leaves[p.Leaf].element == nil {
				return nil
			}
			l, err := g.newLeafReader(p, rows)
			n.stage = &stage{leafReader: l}
			r.leaves = append(r.leaves, n.stage)
			return err
		}
		child := node{rep: n.rep, slotDef: n.slotDef, validDef: n.validDef}
		if p.Type.Kind != column.Struct {
			child = node{rep: n.rep + 1, slotDef: n.validDef + 1, validDef: n.validDef + 1}
		}
		n.children = make([]node, len(p.Children))
		for i := range p.Children {
			n.children[i] = child
			if err := build(&n.children[i], &p.Children[i], &field.Type.Fields[p.Children[i].Index]); err != nil {
				return err
			}
			n.stage = cmp.Or(n.stage, n.children[i].stage)
		}
		if n.stage == nil {
			return fault.Unsupported("a group with no members can be read only beside a column of its parent")
		}
		return nil
	}
	return r, build(&r.root, p, &g.file.schema.Fields[p.Index])
}

// take moves past n of the staged rows.
func (s *stage) take(n int) {
	levels := n
	s.defs = nil
	s.reps = nil
	s.from = s.value
	if len(s.rep) > 0 {
		s.reps = s.rep[s.level:]
		if n < s.rows {
			levels, _ = cutRows(s.reps[:min(len(s.reps), s.reach(n))], int64(n))
			s.reps = s.reps[:levels]
		}
		levels = len(s.reps)
	}
	if len(s.def) > 0 {
		s.defs = s.def[s.level : s.level+levels]
		s.value += bytes.Count(s.defs, []byte{s.chunk.maxDef})
	} else {
		s.value += n
	}
	s.level, s.rows = s.level+levels, s.rows-n
}

// reach returns a number of levels that goes past n rows, and not far past.
func (s *stage) reach(n int) int {
	size := n + 1
	for size < len(s.reps) && bytes.Count(s.reps[:size], []byte{0}) <= n {
		size *= 2
	}
	return size
}

func (r *nestedReader) Read(v *column.Vector, n, maxBytes int) (err error) {
	v.Reset(r.typ)
	for _, s := range r.leaves {
		if s.rows == 0 {
			s.level, s.value = 0, 0
			s.rows, err = s.fill(&s.dense, n, max(1, maxBytes/len(r.leaves)))
			if err != nil {
				return err
			}
		}
		n = min(n, s.rows)
	}
	for _, s := range r.leaves {
		s.take(n)
	}
	return r.root.build(v, n)
}

func (r *nestedReader) Skip(n int64) error {
	for _, s := range r.leaves {
		staged := min(n, int64(s.rows))
		if staged > 0 {
			s.take(int(staged))
		}
		if staged < n {
			if err := s.Skip(n - staged); err != nil {
				return err
			}
		}
	}
	return nil
}

// build fills the empty v, which its parent says has that many slots.
func (n *node) build(v *column.Vector, slots int) (err error) {
	s := n.stage
	switch {
	case s == nil:
		v.Len, v.Valid = slots, vec.Resize(v.Valid, vec.Words(slots))
		clear(v.Valid)
	case n.children == nil:
		n.buildLeaf(v)
	case s.defs == nil: // structs above values alone
		v.Len = s.value - s.from
	case s.reps == nil:
		v.Valid, v.Len = validity(v.Valid, s.defs, 0, n.validDef)
	default:
		err = n.buildSlots(v, slots)
	}
	if err == nil && v.Len != slots {
		err = fault.Corrupt("the levels give %d values, and those of a sibling column %d", v.Len, slots)
	}
	if err != nil {
		return s.locate(err)
	}
	if vec.NullCount(v) == 0 {
		v.Valid = v.Valid[:0]
	}
	if vec.StorageOf(v.Type) == vec.List {
		slots = int(v.Offsets[slots])
	}
	for i := range n.children {
		if err := n.children[i].build(&v.Children[i], slots); err != nil {
			return err
		}
	}
	return nil
}

func (n *node) buildLeaf(v *column.Vector) {
	s := n.stage
	if s.from == 0 && s.rows == 0 {
		s.dense.Type = v.Type
		*v, s.dense = s.dense, *v
	} else {
		vec.AppendRange(v, &s.dense, s.from, s.value, vec.Share)
	}
	if s.defs != nil {
		spread(v, s.defs, n.slotDef, n.validDef)
	}
}

// buildSlots gives a list, map or struct its validity, and its offsets if it has any.
func (n *node) buildSlots(v *column.Vector, slots int) error {
	valid, offsets := vec.Resize(v.Valid, vec.Words(slots)), vec.Resize(v.Offsets, slots+1)
	clear(valid)
	slot := 0
	elements := int32(0)
	open := false
	isList := v.Type.Kind != column.Struct
	defs := n.stage.defs[:len(n.stage.reps)]
	for i, rep := range n.stage.reps {
		switch def := defs[i]; {
		case rep <= n.rep:
			open = def > n.validDef
			if def >= n.slotDef {
				if slot == slots {
					return fault.Corrupt("the levels give more values than those of a sibling column")
				}
				offsets[slot] = elements
				valid[slot>>6] |= uint64(level(def >= n.validDef)) << (slot & 63)
				slot, elements = slot+1, elements+int32(level(open))
			}
		case isList && (!open || def <= n.validDef):
			return fault.Corrupt("the levels add to a list that is null or empty")
		case rep == n.rep+1:
			elements++
		}
	}
	offsets[slot] = elements
	v.Valid = valid
	v.Offsets = offsets
	v.Len = slot
	if !isList {
		v.Offsets = offsets[:0]
	}
	return nil
}
