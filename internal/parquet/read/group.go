package read

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/vec"
)

// A group is one scan's view of a row group.
type group struct {
	file    *File
	env     *format.Env
	index   int
	chunks  map[int]*chunk // by leaf
	readers []*leafReader
	weights format.Weights

	adjacent []*adjacentChunks
	planned  bool // the engine has asked for extents, and joins the reads itself
}

// Open implements [format.File].
func (f *File) Open(index int, env *format.Env) (format.Group, error) {
	return &group{file: f, env: env, index: index, chunks: map[int]*chunk{}}, nil
}

func (g *group) chunk(leaf int) (c *chunk, err error) {
	c = g.chunks[leaf]
	if c == nil {
		c, err = g.file.newChunk(g.index, leaf)
		if err == nil {
			g.chunks[leaf] = c
		}
	}
	return c, err
}

func (g *group) newLeafReader(p *format.Projection, rows format.Ranges) (*leafReader, error) {
	c, err := g.chunk(p.Leaf)
	if err != nil {
		return nil, err
	}
	if err := g.env.Take(c.readerSize()); err != nil {
		return nil, c.wrap(err)
	}
	l := newLeafReader(c, g.env, p.Type, rows)
	g.weights.Add(c.end - c.start)
	if rows.Count() == c.rows {
		l.lookahead.weights = &g.weights
	}
	if !g.planned && c.rows > 0 && c.end-c.start <= smallChunk && rows.Count() == c.rows {
		l.adjacent = g.joinAdjacent(c)
	}
	g.readers = append(g.readers, l)
	return l, nil
}

func (g *group) Column(p *format.Projection, rows format.Ranges) (format.Reader, error) {
	if vec.Nested(p.Type) {
		return g.newNestedReader(p, rows)
	}
	if g.file.leaves[p.Leaf].element == nil {
		return nullReader{p.Type}, nil
	}
	return g.newLeafReader(p, rows)
}

// A nullReader reads a column that has no chunk.
type nullReader struct{ typ *column.Type }

func (nullReader) Skip(int64) error { return nil }

func (r nullReader) Read(v *column.Vector, n, _ int) error {
	v.Reset(r.typ)
	for range n {
		v.AppendNull()
	}
	return nil
}

// Headers has none to add: a row group's offset indexes lie together.
func (g *group) Headers(dst []format.Extent, _ *format.Projection, _ format.Ranges) []format.Extent {
	return dst
}

func (g *group) Extents(dst []format.Extent, p *format.Projection, rows format.Ranges) (_ []format.Extent, err error) {
	g.planned = true
	for i := 0; i < len(p.Children) && err == nil; i++ {
		dst, err = g.Extents(dst, &p.Children[i], rows)
	}
	if vec.Nested(p.Type) || g.file.leaves[p.Leaf].element == nil {
		return dst, err
	}
	c, err := g.chunk(p.Leaf)
	if err != nil {
		return nil, err
	}
	var x *offsetIndex
	if rows.Count() < c.rows {
		x, err = c.usableOffsetIndex(g.env)
	}
	if x == nil {
		return append(dst, format.Extent{Offset: c.start, Length: c.end - c.start}), c.wrap(err)
	}
	if c.dictionaries == nil && c.needsDictionary(x, rows) {
		dst = append(dst, format.Extent{Offset: c.start, Length: x.offsets[0] - c.start})
	}
	for page, end := range x.ends {
		if rows.Overlaps(x.firstRow(page), end) {
			dst = append(dst, format.Extent{Offset: x.offsets[page], Length: int64(x.sizes[page])})
		}
	}
	return dst, nil
}

func (g *group) Close() {
	for _, l := range g.readers {
		g.env.Release(l.chunk.readerSize())
		l.close()
	}
	for _, c := range g.chunks {
		c.freeDictionaries(g.env.Budget)
	}
	for _, a := range g.adjacent {
		g.env.Free(&a.buf)
	}
	g.adjacent = nil
	g.readers = nil
	clear(g.chunks)
}
