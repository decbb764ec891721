package read

import (
	"slices"
	"sort"
	"strconv"
	"sync"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
)

// A group is one scan's view of a blocklet, and a [format.Group].
type group struct {
	*blocklet
	file  *File
	index int
	env   *format.Env

	closers []interface{ close() }
	records map[*columnGroup]*recordPages

	mu      sync.Mutex
	held    map[int]*chunk // headers that the file had no room to keep
	charged int64
}

func (g *group) inPage(err error, k int) error {
	return fault.InPart(err, blockletName(g.index)+", page "+strconv.Itoa(k))
}

// charge counts n bytes against the budget until the group is closed.
func (g *group) charge(n int64) error {
	if err := g.env.Take(n); err != nil {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.charged += n
	return nil
}

// Close returns all memory to the budget.
func (g *group) Close() {
	g.closeFrom(0)
	g.env.Release(g.charged)
	g.charged = 0
}

// closeFrom frees the readers that were opened after the first n.
func (g *group) closeFrom(n int) {
	for _, c := range slices.Backward(g.closers[n:]) {
		c.close()
	}
	g.closers = g.closers[:n]
}

// Column returns a reader of one top-level column.
func (g *group) Column(p *format.Projection, rows format.Ranges) (format.Reader, error) {
	return g.reader(g.file.fields[p.Index], p, rows), nil
}

func (g *group) reader(n *node, p *format.Projection, rows format.Ranges) format.Reader {
	switch {
	case n.group != nil:
		return g.newMemberReader(n, p.Type, rows)
	case n.children != nil:
		return g.newNestedReader(n, p, rows)
	}
	r := &flatReader{pager: pager{g: g, rows: rows, pageValues: pageValues{node: n}}, typ: p.Type}
	g.closers = append(g.closers, r)
	return r
}

// smallChunk is the size up to which fetching all of a chunk from a slow source
// beats a request for its header and then another for some pages.
const smallChunk = 512 << 10

// chunkNodes returns a node for each chunk that p reads, the top-level one first.
func (g *group) chunkNodes(p *format.Projection) []*node {
	top := g.file.fields[p.Index]
	if top.group != nil {
		top = top.group.members[0]
	}
	return chosenNodes(nil, top, p)
}

// fetchedWhole reports whether a slow source is asked for all of n's chunk.
func (g *group) fetchedWhole(n *node, rows format.Ranges) bool {
	return g.known(n) == nil && (2*rows.Count() > int64(g.info.NumRows) || g.extent(n.chunk).Length <= smallChunk)
}

// Headers appends the chunk headers that Extents will read.
func (g *group) Headers(dst []format.Extent, p *format.Projection, rows format.Ranges) []format.Extent {
	nodes := g.chunkNodes(p)
	for _, n := range nodes {
		for _, needed := range [...]*node{nodes[0], n} {
			if !g.fetchedWhole(n, rows) && g.known(needed) == nil {
				dst = append(dst, format.Extent{Offset: g.extent(needed.chunk).Offset, Length: int64(g.info.ColumnDataChunksLength[needed.chunk])})
			}
		}
	}
	return dst
}

// Extents appends the bytes that a column's reader will need.
func (g *group) Extents(dst []format.Extent, p *format.Projection, rows format.Ranges) ([]format.Extent, error) {
	nodes := g.chunkNodes(p)
	for _, n := range nodes {
		if g.fetchedWhole(n, rows) {
			dst = append(dst, g.extent(n.chunk))
			continue
		}
		rowsOf, err := g.chunkOf(nodes[0])
		if err != nil {
			return nil, err
		}
		c, err := g.chunkOf(n)
		if err != nil {
			return nil, err
		}
		first := len(dst)
		for k := range c.pages {
			switch pg, last := &c.pages[k], len(dst)-1; {
			case !rows.Overlaps(rowsOf.start(k), rowsOf.ends[k]):
			case last >= first && dst[last].Offset+dst[last].Length == pg.offset:
				dst[last].Length += pg.length()
			default:
				dst = append(dst, format.Extent{Offset: pg.offset, Length: pg.length()})
			}
		}
	}
	return dst, nil
}

// chosenNodes appends n and those of its descendants that p chooses.
func chosenNodes(dst []*node, n *node, p *format.Projection) []*node {
	dst = append(dst, n)
	if n.stored == carbondata.DataTypeMap {
		n = n.children[0]
		dst = append(dst, n)
	}
	for i := range p.Children {
		dst = chosenNodes(dst, n.children[p.Children[i].Index], &p.Children[i])
	}
	return dst
}

// A flatReader reads a top-level column that is not nested.
type flatReader struct {
	pager
	typ        *column.Type
	row        int64
	k          int   // the page that is loaded
	start, end int64 // its rows
}

func (r *flatReader) Skip(n int64) error {
	r.row += n
	return nil
}

func (r *flatReader) Read(v *column.Vector, n, maxBytes int) error {
	v.Reset(r.typ)
	if err := r.open(); err != nil {
		return err
	}
	for v.Len < n {
		before, take := v.Len, 0
		err := r.seek()
		if err == nil {
			take = min(n-v.Len, int(r.end-r.row))
			err = r.read(v, take, maxBytes, r.g.env.Budget)
		}
		r.row += int64(v.Len - before)
		if err == errValuesShort && r.partial {
			// The wanted rows lie further into the page than was guessed.
			err = r.load(r.k, r.count, r.count)
			if err == nil {
				continue
			}
		}
		if err != nil {
			return r.fail(err, r.k)
		}
		if v.Len-before < take || len(v.Data) >= maxBytes {
			break
		}
	}
	return nil
}

// seek moves to the current row, in the page that holds it.
func (r *flatReader) seek() error {
	if r.row >= r.end {
		r.k, r.partial = r.chunk.pageOf(r.row), false
		start, end := r.chunk.start(r.k), r.chunk.ends[r.k]
		if err := r.load(r.k, int(end-start), int(lastWanted(r.rows, end)-start)); err != nil {
			return err
		}
		r.start, r.end = start, end
	}
	return r.skip(int(r.row-r.start) - r.next)
}

// lastWanted returns the row after the last of rows that is before end.
func lastWanted(rows format.Ranges, end int64) int64 {
	i := sort.Search(len(rows), func(i int) bool { return rows[i].Start >= end })
	return min(end, rows[i-1].End)
}
