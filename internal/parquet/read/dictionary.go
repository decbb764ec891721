package read

import (
	"math"
	"math/bits"
	"sync"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/encoding"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
)

// A dictionary is a chunk's entries in the leaf's logical type: all of them or,
// for a lookup, the first.
type dictionary struct {
	column.Vector
	entries int        // in the file
	spares  *sync.Pool // where it goes when its chunk closes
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
	size := int64(n) * int64(storage.Width())
	if storage == vec.Bytes {
		size = 4*int64(n) + int64(b.size)
	}
	if err := p.env.Take(size); err != nil {
		return nil, err
	}
	c.charged += size
	d.spares = &spareDictionaries[storage][bits.Len64(uint64(size))]
	if spare, ok := d.spares.Get().(*dictionary); ok {
		d.Vector = spare.Vector
	}
	err = c.decodeEntries(&d.Vector, n, &b, reach, p.env.Budget)
	if err != nil && reach < b.size {
		err = c.decodeEntries(&d.Vector, n, &b, b.size, p.env.Budget)
	}
	return d, err
}

// decodeEntries resets v to the n entries within the first size bytes of b.
func (c *chunk) decodeEntries(v *column.Vector, n int, b *body, size int, budget *memory.Budget) error {
	v.Reset(c.typ)
	conv := c.file.conversion(c.leaf)
	d, err := encoding.New(parquet.EncodingPlain, conv.shape, budget)
	if err == nil {
		err = b.reach(size, budget)
	}
	if err == nil {
		err = d.Start(b.plain)
	}
	if err != nil || n == 0 {
		return err
	}
	return conv.read(v, d, n, new(column.Vector))
}

func (c *chunk) close(budget *memory.Budget) {
	budget.Release(c.charged)
	for _, d := range c.dictionaries {
		d.spares.Put(d)
	}
}

// A lookup appends to v the entries of dict that checked codes name.
type lookup func(v, dict *column.Vector, codes []uint32)

func lookUp[T column.Value](v, dict *column.Vector, codes []uint32) {
	encoding.Gather(column.Extend[T](v, len(codes)), column.Values[T](*dict), codes)
}

var lookups = [vec.Bytes]lookup{
	vec.Bool: lookUp[bool], vec.Int8: lookUp[int8], vec.Int16: lookUp[int16], vec.Int32: lookUp[int32], vec.Int64: lookUp[int64],
	vec.Uint8: lookUp[uint8], vec.Uint16: lookUp[uint16], vec.Uint32: lookUp[uint32], vec.Uint64: lookUp[uint64],
	vec.Float32: lookUp[float32], vec.Float64: lookUp[float64],
}

// appendEntries is a lookup for bytes, into a vector that is not coded.
func appendEntries(v, dict *column.Vector, codes []uint32, budget *memory.Budget) error {
	var size int64
	for _, code := range codes {
		size += int64(dict.Offsets[code+1] - dict.Offsets[code])
	}
	if err := encoding.Reserve(v, size, budget); err != nil {
		return err
	}
	for _, code := range codes {
		v.AppendBytes(dict.Bytes(int(code)))
	}
	return nil
}
