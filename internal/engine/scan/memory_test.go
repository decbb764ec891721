package scan

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/vec"
)

var errBadRow = errors.New("bad row")

// A memoryPart is a format that does all that the interface allows: its reads
// stop short at random, and its strings are sometimes dictionary-coded.
type memoryPart struct {
	schema column.Schema
	data   *column.Batch
	starts []int // of each group, and the end
	badRow int   // reading the last column there fails; -1 for none
	steady bool  // reads never stop short

	groupBytes int64 // that each group takes of the budget more than the one before

	held, decoded atomic.Int64
}

func (m *memoryPart) Schema() column.Schema              { return m.schema }
func (m *memoryPart) Metadata() []format.KeyValue        { return nil }
func (m *memoryPart) Groups() int                        { return len(m.starts) - 1 }
func (m *memoryPart) Rows(g int) int64                   { return int64(m.starts[g+1] - m.starts[g]) }
func (m *memoryPart) Bounds(int) (*format.Bounds, error) { return nil, nil }
func (m *memoryPart) Name() string                       { return "memory" }
func (m *memoryPart) Release()                           { m.held.Add(-1) }

func (m *memoryPart) Acquire(context.Context) (fetch.Source, bool, error) {
	m.held.Add(1)
	return bytes.NewReader(nil), true, nil
}

func (m *memoryPart) Open(g int, env *format.Env) (format.Group, error) {
	if err := env.Take(m.groupBytes * int64(g)); err != nil {
		return nil, err
	}
	m.held.Add(1)
	return &memoryGroup{m, env, m.groupBytes * int64(g), m.starts[g], m.starts[g+1]}, nil
}

type memoryGroup struct {
	*memoryPart
	env        *format.Env
	charged    int64
	start, end int
}

func (g *memoryGroup) Verify() error { return nil }
func (g *memoryGroup) Close() {
	g.held.Add(-1)
	g.env.Release(g.charged)
}

func (g *memoryGroup) Headers(dst []format.Extent, _ *format.Projection, _ format.Ranges) []format.Extent {
	return dst
}

func (g *memoryGroup) Extents(dst []format.Extent, _ *format.Projection, _ format.Ranges) ([]format.Extent, error) {
	return dst, nil
}

func leaves(all []*column.Vector, vectors []column.Vector) []*column.Vector {
	for i := range vectors {
		if v := &vectors[i]; vec.Nested(v.Type) {
			all = leaves(all, v.Children)
		} else {
			all = append(all, v)
		}
	}
	return all
}

// Narrow keeps each page of 50 rows that has a match.
func (g *memoryGroup) Narrow(leaf int, p format.Predicate, rows format.Ranges) (format.Ranges, error) {
	v := leaves(nil, g.data.Columns)[leaf]
	bits := make([]uint64, vec.Words(v.Len))
	p.Match(bits, v)
	var keep format.Ranges
	for _, row := range vec.Indexes(nil, bits) {
		if page := (int64(row) - int64(g.start)) / 50 * 50; int(row) >= g.start {
			keep = keep.Add(page, page+50)
		}
	}
	return keep.Intersect(rows), nil
}

func (g *memoryGroup) Column(p *format.Projection, rows format.Ranges) (format.Reader, error) {
	return &memoryReader{memoryGroup: g, p: p, rows: rows, random: rand.New(rand.NewPCG(uint64(g.start), uint64(p.Index)))}, nil
}

type memoryReader struct {
	*memoryGroup
	p      *format.Projection
	rows   format.Ranges
	row    int
	random *rand.Rand
}

func (r *memoryReader) Skip(n int64) error {
	r.row += int(n)
	return nil
}

func (r *memoryReader) Read(v *column.Vector, n, _ int) error {
	if !r.steady && (n < 1 || r.rows.Intersect(format.Ranges{{Start: int64(r.row), End: int64(r.row + n)}}).Count() != int64(n)) {
		return errors.New("the engine asked for rows that it had not announced")
	}
	if !r.steady && r.random.IntN(3) == 0 {
		n = 1 + r.random.IntN(n)
	}
	from := r.start + r.row
	if r.p.Index == len(r.schema.Fields)-1 && from <= r.badRow && r.badRow < from+n {
		return errBadRow
	}
	r.row += n
	r.decoded.Add(int64(n))
	v.Reset(r.p.Type)
	r.copy(v, r.p, &r.data.Columns[r.p.Index], from, from+n)
	return nil
}

func (r *memoryReader) copy(dst *column.Vector, p *format.Projection, src *column.Vector, from, to int) {
	if len(p.Children) == 0 {
		if vec.StorageOf(p.Type) == vec.Bytes && r.random.IntN(2) == 0 && from < to {
			coded := column.Vector{Type: src.Type, Len: src.Len, Valid: src.Valid, Dict: src, Codes: make([]uint32, src.Len)}
			for i := from; i < to; i++ {
				coded.Codes[i] = uint32(i)
			}
			src = &coded
		}
		vec.AppendRange(dst, src, from, to, vec.Share)
		return
	}
	shell := *src
	shell.Children = nil
	vec.AppendRange(dst, &shell, from, to, vec.Share)
	if len(src.Offsets) > 0 {
		from, to = int(src.Offsets[from]), int(src.Offsets[to])
	}
	for i := range p.Children {
		r.copy(&dst.Children[i], &p.Children[i], &src.Children[p.Children[i].Index], from, to)
	}
}

func (*memoryPart) CheckUnchanged() error { return nil }
