package table

import (
	"math"
	"sort"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/vec"
)

// A liveFile is a file without its deleted rows. The rest are numbered anew, so the
// engine's counts, offsets and splits need not know. Bounds stay true, if loose.
type liveFile struct {
	format.File
	groups []liveRows
}

// liveRows are the rows of a group that are not deleted.
type liveRows struct {
	stored format.Ranges
	before []int64 // for each of those, and then for the end, the live rows before it
}

// withoutRows takes the deleted rows of each group from f. Those lie inside their groups.
func withoutRows(f format.File, deleted []format.Ranges) format.File {
	if deleted == nil {
		return f
	}
	live := &liveFile{f, make([]liveRows, f.Groups())}
	for group := range live.groups {
		l, start := &live.groups[group], int64(0)
		for _, r := range deleted[group] {
			l.stored, start = l.stored.Add(start, r.Start), r.End
		}
		l.stored = l.stored.Add(start, f.Rows(group))
		l.before = make([]int64, len(l.stored)+1)
		for i, r := range l.stored {
			l.before[i+1] = l.before[i] + r.End - r.Start
		}
	}
	return live
}

// An emptied file gives a table its columns, and no rows.
type emptied struct{ format.File }

func (emptied) Groups() int { return 0 }

// locate returns the stored number of a live row, and the range that it lies in.
func (l *liveRows) locate(row int64) (stored int64, at int) {
	at = sort.Search(len(l.stored), func(i int) bool { return l.before[i+1] > row })
	return l.stored[at].Start + row - l.before[at], at
}

// rank returns the number of live rows before a stored one.
func (l *liveRows) rank(stored int64) int64 {
	at := sort.Search(len(l.stored), func(i int) bool { return l.stored[i].End > stored })
	if at == len(l.stored) {
		return l.before[at]
	}
	return l.before[at] + max(0, stored-l.stored[at].Start)
}

// spans returns the stored rows that hold live ones, with the deleted rows among them.
func (l *liveRows) spans(rows format.Ranges) (stored format.Ranges) {
	for _, r := range rows {
		first, _ := l.locate(r.Start)
		last, _ := l.locate(r.End - 1)
		stored = stored.Add(first, last+1)
	}
	return stored
}

func (f *liveFile) Rows(group int) int64 { return f.groups[group].rank(math.MaxInt64) }

func (f *liveFile) Bounds(leaf int) (*format.Bounds, error) {
	b, err := f.File.Bounds(leaf)
	if b != nil {
		b = &format.Bounds{Min: b.Min, Max: b.Max, Nulls: b.Nulls} // an extreme may be deleted
	}
	return b, err
}

func (f *liveFile) Open(group int, env *format.Env) (format.Group, error) {
	g, err := f.File.Open(group, env)
	if err != nil || f.Rows(group) == f.File.Rows(group) {
		return g, err
	}
	return &liveGroup{g, &f.groups[group]}, nil
}

type liveGroup struct {
	format.Group
	*liveRows
}

func (g *liveGroup) Narrow(leaf int, p format.Predicate, rows format.Ranges) (kept format.Ranges, err error) {
	stored, err := g.Group.Narrow(leaf, p, g.spans(rows))
	for _, r := range stored {
		kept = kept.Add(g.rank(r.Start), g.rank(r.End))
	}
	return kept, err
}

func (g *liveGroup) Headers(dst []format.Extent, p *format.Projection, rows format.Ranges) []format.Extent {
	return g.Group.Headers(dst, p, g.spans(rows))
}

func (g *liveGroup) Extents(dst []format.Extent, p *format.Projection, rows format.Ranges) ([]format.Extent, error) {
	return g.Group.Extents(dst, p, g.spans(rows))
}

func (g *liveGroup) Column(p *format.Projection, rows format.Ranges) (format.Reader, error) {
	r, err := g.Group.Column(p, g.spans(rows))
	return &liveReader{reader: r, liveRows: g.liveRows}, err
}

// A liveReader decodes across deleted rows, and then drops them.
type liveReader struct {
	*liveRows
	reader    format.Reader
	row, next int64 // the next live row, and the stored row that reader has reached
	scratch   column.Vector
	slots     []int32
}

func (r *liveReader) Skip(n int64) error {
	r.row += n
	return nil
}

func (r *liveReader) Read(v *column.Vector, n, maxBytes int) error {
	first, at := r.locate(r.row)
	last, _ := r.locate(r.row + int64(n) - 1)
	if first > r.next {
		if err := r.reader.Skip(first - r.next); err != nil {
			return err
		}
	}
	if err := r.reader.Read(&r.scratch, int(min(last+1-first, 4*int64(n))), maxBytes); err != nil {
		return err
	}
	r.next = first + int64(r.scratch.Len)
	r.slots = r.slots[:0]
	for ; at < len(r.stored) && r.stored[at].Start < r.next; at++ {
		for row := max(first, r.stored[at].Start); row < min(r.next, r.stored[at].End); row++ {
			r.slots = append(r.slots, int32(row-first))
		}
	}
	r.row += int64(len(r.slots))
	v.Reset(r.scratch.Type)
	vec.Gather(v, &r.scratch, r.slots, vec.Share)
	return nil
}
