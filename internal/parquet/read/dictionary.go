package read

import (
	"cmp"
	"math"
	"math/bits"
	"sync"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/parquet/encoding"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
)

// A dictionary is a chunk's entries in the leaf's logical type: all of them or,
// for a lookup, the first.
type dictionary struct {
	column.Vector
	entries int           // in the file
	page    memory.Buffer // that Data lies in, if the entries are bytes as the file has them
	spares  *sync.Pool    // where it goes when it is freed
}

// allEntries asks for a whole dictionary.
const allEntries = math.MaxInt32

var (
	// spareDictionaries holds those whose memory later ones take over, by storage
	// and by the bit length of their size, so that a small one holds no large one's.
	spareDictionaries [vec.Struct][64]sync.Pool
	sparePages        = sync.Pool{New: func() any { return new(pages) }}
)

// loadDictionary is readDictionary for one that ends by the offset limit.
func (c *chunk) loadDictionary(env *format.Env, limit int64, n int) (*dictionary, error) {
	if limit <= c.start {
		return nil, nil
	}
	p := sparePages.Get().(*pages)
	defer sparePages.Put(p)
	p.open(c, env)
	defer p.close()
	p.limit = limit
	return c.readDictionary(p, n)
}

// readDictionary returns at least n entries, if there are so many, or nil if the
// chunk has no dictionary. p is at the start of the chunk, or has just read its
// first header.
func (c *chunk) readDictionary(p *pages, n int) (_ *dictionary, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if last := len(c.dictionaries) - 1; last >= 0 {
		if d := c.dictionaries[last]; d.Len >= min(n, d.entries) {
			return d, nil
		}
		n = allEntries
	}
	if p.next == c.start {
		err = p.advance()
	}
	if err != nil || p.header.Type != parquet.PageTypeDictionaryPage {
		return nil, fault.AtOffset(err, p.at)
	}
	d, err := c.decodeDictionary(p, n)
	if err != nil {
		return nil, fault.AtOffset(err, p.at)
	}
	c.dictionaries = append(c.dictionaries, d)
	return d, nil
}

func (c *chunk) decodeDictionary(p *pages, n int) (*dictionary, error) {
	h := p.header.DictionaryPageHeader
	if h.Encoding != parquet.EncodingPlain && h.Encoding != parquet.EncodingPlainDictionary {
		return nil, fault.Unsupported("a dictionary in the encoding %v", h.Encoding)
	}
	var b body
	defer b.close(p.env.Budget)
	stored, err := p.stored()
	if err == nil {
		err = b.start(c.codec, stored, int(p.header.UncompressedPageSize))
	}
	if err != nil {
		return nil, err
	}
	storage, d := vec.StorageOf(c.typ), &dictionary{entries: int(h.NumValues)}
	if d.entries < 0 || d.entries/8 > b.size {
		return nil, fault.Corrupt("a dictionary of %d bytes claims %d entries", b.size, d.entries)
	}
	reach := b.guess(0, n, d.entries)
	if reach == b.size {
		n = d.entries
	}
	conv := c.file.conversion(c.leaf)
	inPlace := storage == vec.Bytes && conv.convert == nil
	size := int64(n) * int64(cmp.Or(storage.Width(), 4))
	if storage == vec.Bytes && !inPlace {
		size += int64(b.size)
	}
	if err := p.env.Take(size); err != nil {
		return nil, err
	}
	c.charged += size
	d.spares = &spareDictionaries[storage][bits.Len64(uint64(size))]
	if spare, ok := d.spares.Get().(*dictionary); ok {
		d.Vector = spare.Vector
	}
	decode := func(reach int) error {
		d.Reset(c.typ)
		if err := p.decompress(&b, reach); err != nil {
			return err
		}
		if inPlace {
			return d.adopt(&b, n, conv.shape.Length, p.env.Budget)
		}
		return conv.readPlain(&d.Vector, b.plain, n, p.env.Budget)
	}
	err = decode(reach)
	if err != nil && reach < b.size && !b.isWhole() { // the guess fell short
		err = decode(b.size)
	}
	p.dropBefore(p.next)
	return d, err
}

// adopt takes over the memory of b, and makes d the n values of bytes that it starts with. A
// dictionary may be most of its file, and too large to hold twice.
func (d *dictionary) adopt(b *body, n, length int, budget *memory.Budget) error {
	if b.codec == compress.None { // it lies in a window, with other pages
		if err := budget.Alloc(&b.buf, int64(b.size)); err != nil {
			return err
		}
		copy(b.buf.B, b.stored)
	}
	if err := encoding.PlainInPlace(&d.Vector, b.buf.B[:len(b.plain)], n, length); err != nil {
		return err
	}
	d.page, b.buf = b.buf, memory.Buffer{}
	return nil
}

// freeDictionaries needs c.mu, unless the chunk has no readers.
func (c *chunk) freeDictionaries(budget *memory.Budget) {
	budget.Release(c.charged)
	c.charged = 0
	for _, d := range c.dictionaries {
		if d.page.B != nil {
			d.Data = nil
			budget.Free(&d.page)
		}
		d.spares.Put(d)
	}
	c.dictionaries = nil
}
