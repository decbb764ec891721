package read

import (
	"cmp"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/encoding"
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
	defs, reps         *encoding.Levels
	from               int
	someDefs, someReps encoding.Levels // copies, if it gave only some of the rows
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
	s.from = s.value
	if s.level == 0 && n == s.rows {
		s.defs, s.reps = &s.def, &s.rep
		s.value = s.dense.Len
		s.rows = 0
		return
	}
	s.defs, s.reps = &s.someDefs, &s.someReps
	s.defs.Reset(s.chunk.maxDef)
	s.reps.Reset(s.chunk.maxRep)
	levels, _ := s.rep.CutRows(s.level, s.def.Len(), int64(n))
	s.defs.AppendRange(&s.def, s.level, s.level+levels)
	s.reps.AppendRange(&s.rep, s.level, s.level+levels)
	s.value += s.defs.CountTop()
	s.level += levels
	s.rows -= n
}

func (r *nestedReader) Read(v *column.Vector, n, maxBytes int) (err error) {
	v.Reset(r.typ)
	for _, s := range r.leaves {
		if s.rows == 0 {
			s.level, s.value = 0, 0
			s.rows, err = s.fill(&s.dense, n, max(1, maxBytes/len(r.leaves)))
			if err == nil { // dense and the caller's vector change places, so there are two
				err = s.locate(s.charge(vec.Size(&s.dense)))
			}
			if err != nil {
				return err
			}
		}
		n = min(n, s.rows)
	}
	for _, s := range r.leaves {
		s.take(n)
	}
	m := spareMasks.Get().(*masks)
	defer spareMasks.Put(m)
	return r.root.build(v, n, m)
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
func (n *node) build(v *column.Vector, slots int, m *masks) (err error) {
	switch {
	case n.stage == nil:
		v.Len, v.Valid = slots, vec.Resize(v.Valid, vec.Words(slots))
		clear(v.Valid)
		return nil
	case n.children == nil:
		err = n.buildLeaf(v, slots, m)
	default:
		err = n.buildGroup(v, slots, m)
	}
	if err != nil {
		return n.stage.locate(err)
	}
	if vec.StorageOf(v.Type) == vec.List {
		slots = int(v.Offsets[slots])
	}
	for i := range n.children {
		if err := n.children[i].build(&v.Children[i], slots, m); err != nil {
			return err
		}
	}
	return nil
}

func checkSlots(found, want int) error {
	if found != want {
		return fault.Corrupt("the levels give %d values, and those of a sibling column %d", found, want)
	}
	return nil
}

func (n *node) buildLeaf(v *column.Vector, slots int, m *masks) error {
	s := n.stage
	if s.from == 0 && s.rows == 0 {
		s.dense.Type = v.Type
		*v, s.dense = s.dense, *v
	} else {
		vec.AppendRange(v, &s.dense, s.from, s.value, vec.Share)
	}
	if v.Len == s.defs.Len() { // every level has a value
		return checkSlots(v.Len, slots)
	}
	// No repetition level is above a leaf's own, so the definition level alone starts a slot.
	m.starts = s.defs.AtLeast(m.starts, int(n.slotDef))
	if err := checkSlots(vec.Count(m.starts, s.defs.Len()), slots); err != nil {
		return err
	}
	if v.Len < slots {
		spread(v, m.validity(v.Valid, n, slots), slots)
	}
	return nil
}

// buildGroup gives a list, map or struct its validity, and its offsets if it has any.
func (n *node) buildGroup(v *column.Vector, slots int, m *masks) error {
	found := m.findSlots(n)
	if v.Type.Kind != column.Struct {
		if err := m.setOffsets(v, n, found); err != nil {
			return err
		}
	}
	v.Valid = m.validity(v.Valid, n, found)
	v.Len = found
	if vec.NullCount(v) == 0 {
		v.Valid = v.Valid[:0]
	}
	return checkSlots(found, slots)
}
