package read

import (
	"encoding/binary"
	"math"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// A nestedReader reads a list, map or struct column, a whole page at a time.
type nestedReader struct {
	root       *branch
	page       column.Vector
	charged    int64
	row        int64
	start, end int64 // the rows of page
}

// A branch decodes one node of a complex column.
//
// Containers have no nulls of their own: a struct is null if all its members
// are, and a list or map if its only element is. So members that were not chosen
// are decoded too, but only in a page where the chosen ones leave that open.
type branch struct {
	pager
	typ    *column.Type
	chosen []*branch
	others []*branch

	elements column.Vector // of a list or map, with those that stand for null
	scratch  column.Vector // where this is one of its parent's others
	slots    []int32
}

func (g *group) newNestedReader(n *node, p *format.Projection, rows format.Ranges) *nestedReader {
	return &nestedReader{root: g.newBranch(n, p, rows)}
}

// newBranch returns the decoder of what p chooses from n. A nil p chooses all.
func (g *group) newBranch(n *node, p *format.Projection, rows format.Ranges) *branch {
	b := &branch{pager: pager{g: g, rows: rows, pageValues: pageValues{node: n}}, typ: n.typ}
	g.closers = append(g.closers, b)
	if p == nil {
		for _, child := range n.children {
			b.chosen = append(b.chosen, g.newBranch(child, nil, rows))
		}
		return b
	}
	b.typ = p.Type
	chosen := p.Children
	if n.stored == carbondata.DataTypeMap {
		entry := &format.Projection{Type: &column.Type{Kind: column.Struct, Fields: p.Type.Fields}, Children: chosen}
		b.chosen = []*branch{g.newBranch(n.children[0], entry, rows)}
		return b
	}
	for i, child := range n.children {
		if len(chosen) > 0 && chosen[0].Index == i {
			b.chosen, chosen = append(b.chosen, g.newBranch(child, &chosen[0], rows)), chosen[1:]
		} else {
			b.others = append(b.others, g.newBranch(child, nil, rows))
		}
	}
	return b
}

func (r *nestedReader) Skip(n int64) error {
	r.row += n
	return nil
}

func (r *nestedReader) Read(v *column.Vector, n, maxBytes int) error {
	v.Reset(r.root.typ)
	if err := r.root.open(); err != nil {
		return err
	}
	for room := int64(maxBytes); v.Len < n && (room > 0 || v.Len == 0); {
		if r.row >= r.end {
			if err := r.load(); err != nil {
				return err
			}
		}
		from := int(r.row - r.start)
		take := min(n-v.Len, int(r.end-r.row))
		size := vec.RangeSize(&r.page, from, from+take, vec.Share)
		for ; size > room && take > 1; size = vec.RangeSize(&r.page, from, from+take, vec.Share) {
			take /= 2
		}
		if size > room {
			if err := r.root.g.env.Fits(size); err != nil {
				return r.root.fail(err, r.root.chunk.pageOf(r.row))
			}
		}
		vec.AppendRange(v, &r.page, from, from+take, vec.Share)
		r.row, room = r.row+int64(take), room-size
	}
	return nil
}

func (r *nestedReader) load() error {
	c := r.root.chunk
	k := c.pageOf(r.row)
	r.page.Reset(r.root.typ)
	if err := r.root.decode(&r.page, k, int(c.ends[k]-c.start(k))); err != nil {
		return err
	}
	// A list's elements are held twice: as stored, and without those that mean null.
	if size := 2 * vec.Size(&r.page); size > r.charged {
		if err := r.root.g.charge(size - r.charged); err != nil {
			return r.root.fail(err, k)
		}
		r.charged = size
	}
	r.start, r.end = c.start(k), c.ends[k]
	return nil
}

// decode fills the empty vector v with the count values of page k.
func (b *branch) decode(v *column.Vector, k, count int) error {
	if err := b.open(); err != nil {
		return err
	}
	err := b.load(k, count, count)
	if err == nil {
		err = b.g.env.Fits(8*int64(count) + int64(len(b.bytes)))
	}
	switch {
	case err != nil:
	case b.node.stored == carbondata.DataTypeStruct:
		err = b.decodeStruct(v, k)
	case b.node.children != nil:
		err = b.decodeList(v, k)
	case count > 0:
		err = b.read(v, count, math.MaxInt32, b.g.env.Budget)
	case len(b.bytes) > 0:
		err = fault.Corrupt("the page has more values than rows")
	}
	return b.fail(err, k)
}

func (b *branch) decodeStruct(v *column.Vector, k int) error {
	for i := range b.count {
		if members := int(binary.BigEndian.Uint16(b.bytes[2*i:])); members != len(b.node.children) {
			return fault.Corrupt("a struct has %d members, not %d", members, len(b.node.children))
		}
	}
	v.Len, v.Valid = b.count, vec.Resize(v.Valid, vec.Words(b.count))
	clear(v.Valid)
	allValid := false
	include := func(member *column.Vector) {
		for i := range min(len(member.Valid), len(v.Valid)) {
			v.Valid[i] |= member.Valid[i]
		}
		allValid = allValid || len(member.Valid) == 0 || vec.Count(v.Valid, v.Len) == v.Len
	}
	for i, child := range b.chosen {
		if err := child.decode(&v.Children[i], k, b.count); err != nil {
			return err
		}
		include(&v.Children[i])
	}
	for i := 0; i < len(b.others) && !allValid; i++ {
		child := b.others[i]
		child.scratch.Reset(child.typ)
		if err := child.decode(&child.scratch, k, b.count); err != nil {
			return err
		}
		include(&child.scratch)
	}
	if allValid {
		v.Valid = v.Valid[:0]
	}
	return nil
}

// length returns the stored number of elements of list i, which is -1 for null.
func (b *branch) length(i int) int32 { return int32(binary.BigEndian.Uint32(b.bytes[8*i:])) }

func (b *branch) decodeList(v *column.Vector, k int) error {
	total := int64(0)
	for i := range b.count {
		n, first := b.length(i), binary.BigEndian.Uint32(b.bytes[8*i+4:])
		if n < -1 || n > 0 && int64(first) != total || total+int64(n) > math.MaxInt32 {
			return fault.Corrupt("a list has %d elements from %d on, after %d others", n, first, total)
		}
		total += int64(max(n, 0))
	}
	child, elements := b.chosen[0], &b.elements
	elements.Reset(child.typ)
	if err := child.decode(elements, k, int(total)); err != nil {
		return err
	}
	b.slots = b.slots[:0]
	for i, at := 0, int32(0); i < b.count; i++ {
		n := b.length(i)
		if n < 0 || n == 1 && elements.IsNull(int(at)) {
			v.AppendNull()
			at += max(n, 0)
			continue
		}
		for end := at + n; at < end; at++ {
			b.slots = append(b.slots, at)
		}
		v.Offsets = append(v.Offsets, int32(len(b.slots)))
		vec.AddSlots(v, 1)
	}
	if b.node.stored == carbondata.DataTypeArray {
		vec.Gather(&v.Children[0], elements, b.slots, vec.Share)
		return nil
	}
	for i := range v.Children {
		vec.Gather(&v.Children[i], &elements.Children[i], b.slots, vec.Share)
	}
	if child.chosen[0].node == child.node.children[0] && vec.NullCount(&v.Children[0]) > 0 {
		return fault.Corrupt("a map has a null key")
	}
	return nil
}
