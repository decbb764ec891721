package read

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// Verify decodes every page, and checks the checksums, the bounds, the order of the
// sort columns and of inverted pages, and that the index agrees with the file.
func (g *group) Verify() error {
	if g.file.indexed && g.index == 0 {
		if err := g.verifyIndex(); err != nil {
			return err
		}
	}
	whole, _ := format.Whole(g.file.schema.Fields, 0)
	for i, n := range g.file.fields {
		if err := g.verifyColumn(n, &whole[i]); err != nil {
			return fault.InColumn(err, n.path)
		}
	}
	return nil
}

// verifyIndex compares what an index file said with the file's own metadata.
func (g *group) verifyIndex() error {
	f := g.file
	own, err := open(g.env, f.room)
	if err != nil {
		return err
	}
	if !slices.EqualFunc(own.blocklets, f.blocklets, agreesWithIndex) || own.footerAt != f.footerAt || !sameEntries(own.entries, f.entries) {
		return fault.AtOffset(fault.Corrupt("the index file does not agree with the data file's header and footer"), own.footerAt)
	}
	// Where only the footer has the checksums of chunk headers, no scan checks them.
	for i, b := range own.blocklets {
		if len(f.blocklets[i].info.ChunkHeaderCRC) > 0 {
			continue
		}
		for chunk := range b.info.ChunkHeaderCRC {
			if _, err := own.ChunkHeader(g.env, i, chunk); err != nil {
				return err
			}
		}
	}
	return nil
}

// agreesWithIndex compares a footer's blocklet with the index's copy. That lacks
// the checksums if Java has decoded the index and written it again.
func agreesWithIndex(own, indexed blocklet) bool {
	info := *own.info
	if len(indexed.info.ChunkHeaderCRC) == 0 {
		info.ChunkHeaderCRC = indexed.info.ChunkHeaderCRC
	}
	return info.Equal(indexed.info) && own.exact == indexed.exact && own.bounds.Equal(indexed.bounds)
}

func (g *group) verifyColumn(n *node, p *format.Projection) error {
	defer g.closeFrom(len(g.closers))
	c, pageBounds, err := g.header(n, n.children == nil)
	if err != nil {
		return err
	}
	r := g.reader(n, p, format.Ranges{}.Add(0, int64(g.info.NumRows)))
	var bounds *format.Bounds
	if n.children == nil {
		bounds = g.file.boundsOf(n, g.file.blocklets[g.index:][:1])
	}
	var v column.Vector
	var order ascent
	for k, end := range c.ends {
		for row := c.start(k); row < end; row += int64(v.Len) {
			err := r.Read(&v, int(end-row), searchBytes(g.env.Budget))
			if err == nil && bounds != nil {
				err = fault.InPart(bounds.Check(0, &v), blockletName(g.index))
			}
			if err == nil && pageBounds != nil {
				err = pageBounds.Check(k, &v)
			}
			if err == nil && g.ascends(n) && !order.continues(&v) {
				err = fault.Corrupt("the values of the first sort column do not ascend")
			}
			if err != nil {
				return g.inPage(err, k)
			}
		}
		if c.pages[k].ids > 0 {
			if err := g.verifyInverted(n, c, k); err != nil {
				return err
			}
		}
	}
	return nil
}

// verifyInverted checks the order that searchStored relies on.
func (g *group) verifyInverted(n *node, c *chunk, k int) error {
	pages := &pager{g: g, chunk: c, pageValues: pageValues{node: n, dict: c.dict}}
	defer pages.close()
	count := int(c.ends[k] - c.start(k))
	_, _, err := pages.loadStored(k, count, count)
	var v column.Vector
	var order ascent
	for err == nil && pages.nulls == nil && pages.sortedByValue() && pages.next < pages.count {
		v.Reset(n.typ)
		err = pages.read(&v, pages.count-pages.next, searchBytes(g.env.Budget), g.env.Budget)
		if err == nil && !order.continues(&v) {
			err = fault.Corrupt("the page has row ids, but its values are not sorted")
		}
	}
	return pages.fail(err, k)
}

// An ascent follows values through several vectors.
type ascent struct{ last column.Vector }

// continues reports whether v's values, nulls apart, go on ascending.
func (a *ascent) continues(v *column.Vector) bool {
	compare := vec.Comparer(v.Type)
	before := &a.last
	at := a.last.Len - 1
	for i := range v.Len {
		if v.IsNull(i) {
			continue
		}
		if at >= 0 && compare(before, at, v, i) > 0 {
			return false
		}
		before, at = v, i
	}
	if before == v {
		a.last.Reset(v.Type)
		vec.AppendRange(&a.last, v, at, at+1, vec.Own)
	}
	return true
}
