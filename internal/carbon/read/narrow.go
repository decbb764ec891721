package read

import (
	"math/bits"
	"sync"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
)

// minGap is the fewest rows that are worth leaving out between two matches.
const minGap = 256

// A search is the memory for looking inside pages. Scans reuse it.
type search struct {
	values column.Vector
	bits   []uint64
	rows   [encoding.MaxPageRows / 64]uint64
}

var searches = sync.Pool{New: func() any { return new(search) }}

// Narrow leaves out the rows where a leaf cannot satisfy p: by page bounds and
// the dictionary, and then inside the pages that are sorted or have runs.
func (g *group) Narrow(leaf int, p format.Predicate, rows format.Ranges) (format.Ranges, error) {
	n := g.file.leaves[leaf]
	if n.inner || len(rows) == 0 {
		return rows, nil
	}
	c, bounds, err := g.header(n, true)
	if err != nil {
		return nil, err
	}
	rows = format.NarrowByPages(p, bounds, c.ends, rows)
	if len(rows) == 0 || c.dict != nil && !p.MayMatchAny(&c.dict.values) {
		return nil, nil
	}
	s := searches.Get().(*search)
	defer searches.Put(s)
	defer func() { s.values.Dict = nil }()
	defer g.closeFrom(len(g.closers))
	pages := &pager{g: g, chunk: c, rows: rows, pageValues: pageValues{node: n, dict: c.dict}}
	g.closers = append(g.closers, pages)

	var keep format.Ranges
	for k := c.pageOf(rows[0].Start); k < len(c.pages) && c.start(k) < rows[len(rows)-1].End; k++ {
		start, end := c.start(k), c.ends[k]
		switch pg := &c.pages[k]; {
		case !rows.Overlaps(start, end):
		case pg.ids > 0 || pg.runs > 0:
			keep, err = s.searchStored(keep, pages, k, p)
		case g.ascends(n) && (p.Points() != nil || !rows.Overlaps(start-1, start) || !rows.Overlaps(end, end+1)):
			// Between the first and last pages of a range, all rows are likely to match.
			keep, err = s.bisect(keep, g, n, format.Range{Start: start, End: end}, p)
		default:
			keep = keep.Add(start, end)
		}
		if err != nil {
			return nil, err
		}
	}
	return keep.Intersect(rows), nil
}

// ascends reports whether the values of n that are not null ascend through the file.
func (g *group) ascends(n *node) bool {
	return g.file.sorted && n.chunk == 0 && len(g.file.sortBy) > 0 && n.hasBounds() && !n.isFloat()
}

// bisect adds the rows of one page of the first sort column that satisfy p.
func (s *search) bisect(keep format.Ranges, g *group, n *node, page format.Range, p format.Predicate) (format.Ranges, error) {
	defer g.closeFrom(len(g.closers))
	r := g.reader(n, &format.Projection{Type: n.typ}, format.Ranges{page})
	if err := r.Skip(page.Start); err != nil {
		return nil, err
	}
	for start := page.Start; start < page.End; start += int64(s.values.Len) {
		if err := r.Read(&s.values, int(page.End-start), searchBytes(g.env.Budget)); err != nil {
			return nil, err
		}
		for _, found := range s.find(p, true) {
			keep = addNear(keep, start+found.Start, start+found.End)
		}
	}
	return keep, nil
}

// searchBytes returns the most bytes of strings that a search holds.
func searchBytes(b *memory.Budget) int { return int(max(1, min(1<<20, b.Limit()/64))) }

// find returns the slots of s.values that satisfy p.
func (s *search) find(p format.Predicate, sorted bool) (found format.Ranges) {
	if sorted && vec.NullCount(&s.values) == 0 {
		return p.Search(&s.values)
	}
	s.bits = vec.Resize(s.bits, vec.Words(s.values.Len))
	p.Match(s.bits, &s.values)
	vec.Trim(s.bits, s.values.Len)
	eachBit(s.bits, func(i int) { found = found.Add(int64(i), int64(i+1)) })
	return found
}

func eachBit(set []uint64, visit func(int)) {
	for i, word := range set {
		for ; word != 0; word &= word - 1 {
			visit(i<<6 + bits.TrailingZeros64(word))
		}
	}
}

// addNear adds a range, and the gap before it if that is small.
func addNear(r format.Ranges, start, end int64) format.Ranges {
	if n := len(r); n > 0 && start-r[n-1].End < minGap {
		start = r[n-1].End
	}
	return r.Add(start, end)
}

// searchStored adds the rows of page k that satisfy p, from its values as they
// are stored: one for each run, and sorted if there are row ids.
func (s *search) searchStored(keep format.Ranges, pages *pager, k int, p format.Predicate) (format.Ranges, error) {
	start, end := pages.chunk.start(k), pages.chunk.ends[k]
	if pages.chunk.pages[k].nulls != nil {
		return keep.Add(start, end), nil // their slots are sorted as zeros
	}
	count, budget := int(end-start), pages.g.env.Budget
	ids, runs, err := pages.loadStored(k, count, count)
	if err == nil && len(ids) > 0 {
		err = pages.readIDs(ids, count)
	}
	clear(s.rows[:])
	run, covered := 0, 0
	place := func(value int) int { // counts the rows of the runs before a value
		if len(runs) == 0 {
			return value
		}
		for ; run < value; run++ {
			covered += runLength(runs, run)
		}
		return covered
	}
	for err == nil && pages.next < pages.count {
		first := pages.next
		s.values.Reset(pages.node.typ)
		if err = pages.read(&s.values, pages.count-first, searchBytes(budget), budget); err != nil {
			break
		}
		for _, found := range s.find(p, len(ids) > 0 && pages.sortedByValue()) {
			from, to := place(first+int(found.Start)), place(first+int(found.End))
			if len(ids) == 0 {
				keep = addNear(keep, start+int64(from), start+int64(to))
				continue
			}
			for i := from; i < to; i++ {
				row := pages.rowOf(i)
				s.rows[row>>6] |= 1 << (row & 63)
			}
		}
	}
	eachBit(s.rows[:vec.Words(count)], func(row int) { keep = addNear(keep, start+int64(row), start+int64(row)+1) })
	return keep, pages.fail(err, k)
}

// sortedByValue reports whether the page's row ids put its values in our order.
// Codes are sorted as codes.
func (p *pageValues) sortedByValue() bool {
	return p.form != formCodes && p.node.hasBounds() && !p.node.isFloat()
}
