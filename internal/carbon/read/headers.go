package read

import (
	"sync"
	"sync/atomic"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
)

// A cacheRoom is how many more bytes of chunk headers a table may keep.
type cacheRoom struct{ atomic.Int64 }

// newCacheRoom allows a thirty-second of the memory limit.
func newCacheRoom(b *memory.Budget) *cacheRoom {
	room := new(cacheRoom)
	room.Store(b.Limit() / 32)
	return room
}

// keep stores v in an empty slot if there is room, and reports whether there was.
func keep[T any](r *cacheRoom, slot *atomic.Pointer[T], v *T, size int64) bool {
	fits := r.Add(-size) >= 0
	if !fits || !slot.CompareAndSwap(nil, v) {
		r.Add(size)
	}
	return fits
}

// A headerDecoder is the memory that a chunk's header is decoded into.
type headerDecoder struct {
	compact.Decoder
	header carbondata.DataChunk3
}

var headerDecoders = sync.Pool{New: func() any { return new(headerDecoder) }}

// chunkOf returns the header of n's chunk.
func (g *group) chunkOf(n *node) (*chunk, error) {
	c, _, err := g.header(n, false)
	return c, err
}

// header returns the header of n's chunk and, if bounded, n's bounds in each page.
// The file keeps both for later scans while it has room.
func (g *group) header(n *node, bounded bool) (c *chunk, bounds *format.Bounds, err error) {
	owner := n
	if n.group != nil {
		owner = n.group.members[0]
	}
	c = g.known(owner)
	if c != nil {
		bounds = c.bounds[n.member].Load()
		if bounds != nil || !bounded {
			return c, bounds, nil
		}
	}
	d := headerDecoders.Get().(*headerDecoder)
	defer headerDecoders.Put(d)
	var stored memory.Buffer
	defer g.env.Free(&stored)
	err = g.decodeHeader(d, &stored, owner)
	if err == nil && c == nil {
		c, err = g.parseChunk(owner, &d.header)
		if err == nil {
			c, err = g.hold(owner, c)
		}
	}
	if err != nil {
		return nil, nil, fault.AtOffset(fault.InColumn(fault.InPart(err, blockletName(g.index)), n.path), g.extent(owner.chunk).Offset)
	}
	if bounded {
		bounds = g.pageBounds(n, c, &d.header)
		if g.cached[owner.chunk].Load() == c {
			const emptyBounds = 400
			keep(g.file.room, &c.bounds[n.member], bounds, emptyBounds+vec.Size(&bounds.Min)+vec.Size(&bounds.Max))
		}
	}
	return c, bounds, nil
}

// decodeHeader fills d.header, which borrows from stored.
func (g *group) decodeHeader(d *headerDecoder, stored *memory.Buffer, n *node) error {
	if err := g.env.Alloc(stored, int64(g.info.ColumnDataChunksLength[n.chunk])); err != nil {
		return err
	}
	if err := g.env.ReadAt(stored.B, g.extent(n.chunk).Offset); err != nil {
		return err
	}
	if err := g.checkChunkHeader(g.env, n.chunk, stored.B); err != nil {
		return err
	}
	if _, err := decodeWith(&d.Decoder, g.env.Budget, stored.B, &d.header, "chunk's header"); err != nil {
		return err
	}
	if h, count := &d.header, int(g.info.NumberNumberOfPages); len(h.DataChunkList) != count || len(h.PageOffset) != count || len(h.PageLength) != count {
		return fault.Corrupt("the chunk has %d pages, %d offsets and %d lengths, and the blocklet has %d pages", len(h.DataChunkList), len(h.PageOffset), len(h.PageLength), count)
	}
	return nil
}

// hold keeps c in the file, or else until the group is closed. It returns the
// copy that is kept.
func (g *group) hold(n *node, c *chunk) (*chunk, error) {
	if slot := &g.cached[n.chunk]; keep(g.file.room, slot, c, c.size) {
		return slot.Load(), nil
	}
	if err := g.charge(c.size); err != nil {
		return nil, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.held == nil {
		g.held = map[int]*chunk{}
	}
	g.held[n.chunk] = c
	return c, nil
}

// known returns the header of n's chunk if it has been read, and else nil.
func (g *group) known(n *node) *chunk {
	if c := g.cached[n.chunk].Load(); c != nil {
		return c
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.held[n.chunk]
}
