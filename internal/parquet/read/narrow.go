package read

import (
	"encoding/binary"
	"math"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/kernel/xxhash"
	"github.com/colophon/colophon/internal/parquet/bloom"
	"github.com/colophon/colophon/internal/parquet/crypt"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// Narrow goes from the cheapest evidence to the dearest. Sorted data needs no
// step of its own: its pages' bounds do not overlap. A file's claim to be sorted
// is not relied on, because common writers record it without checking.
func (g *group) Narrow(leaf int, p format.Predicate, rows format.Ranges) (format.Ranges, error) {
	c, err := g.chunk(leaf)
	if err != nil {
		return nil, err
	}
	rows, err = c.narrow(g.env, p, rows)
	return rows, c.wrap(err)
}

func (c *chunk) narrow(env *format.Env, p format.Predicate, rows format.Ranges) (format.Ranges, error) {
	x, err := c.usableOffsetIndex(env)
	if err != nil {
		return nil, err
	}
	pages, err := c.readColumnIndex(env, x)
	if c.optional(err) != nil {
		return nil, err
	}
	if pages != nil {
		rows = format.NarrowByPages(p, pages, x.ends, rows)
	}
	if len(rows) == 0 || p.MatchesNull() {
		return rows, nil
	}
	if points := p.Points(); points != nil {
		may, err := c.bloomMayHold(env, points)
		if !may && (err == nil || c.optional(err) != nil) {
			return nil, err
		}
	}
	if c.allCoded && !c.wantsFew(rows) && !c.hasMatchingBound(p) {
		limit := c.end
		if x != nil {
			limit = x.offsets[0]
		}
		dict, err := c.loadDictionary(env, limit, allEntries)
		if x != nil {
			err = c.blameIndex(err)
		}
		if err != nil || dict != nil && !p.MayMatchAny(&dict.Vector) {
			return nil, err
		}
	}
	return rows, nil
}

// hasMatchingBound reports whether the chunk's least or greatest value satisfies p. Its dictionary
// would then rule nothing out, and is not worth a request of its own.
func (c *chunk) hasMatchingBound(p format.Predicate) bool {
	b := c.file.newBoundsBuilder(chunkBounds, c.index, 1)
	err := c.file.withMeta(c.group, c.index, func(stored *parquet.ColumnChunk, _ *crypt.Key) error {
		b.addStatistics(stored.MetaData.Statistics, stored.MetaData.NumValues)
		return nil
	})
	return err == nil && !b.Min.IsNull(0) && (p.MayMatchAny(&b.Min) || p.MayMatchAny(&b.Max))
}

// hash returns the Bloom filter key of a slot, if its stored form is known.
func (c *chunk) hash(v *column.Vector, i int) (hash uint64, ok bool) {
	if c.file.calendar.rebases(c.typ) && isEarly(v, i) {
		return 0, false
	}
	var x uint64
	switch vec.StorageOf(v.Type) {
	case vec.Int8:
		x = uint64(column.Values[int8](*v)[i])
	case vec.Int16:
		x = uint64(column.Values[int16](*v)[i])
	case vec.Int32:
		x = uint64(column.Values[int32](*v)[i])
	case vec.Int64:
		x = uint64(column.Values[int64](*v)[i])
	case vec.Uint8:
		x = uint64(column.Values[uint8](*v)[i])
		if x > math.MaxInt8 {
			return 0, false // see fromUnsigned
		}
	case vec.Uint16:
		x = uint64(column.Values[uint16](*v)[i])
		if x > math.MaxInt16 {
			return 0, false
		}
	case vec.Uint32:
		x = uint64(column.Values[uint32](*v)[i])
	case vec.Uint64:
		x = column.Values[uint64](*v)[i]
	case vec.Float32:
		x = uint64(math.Float32bits(column.Values[float32](*v)[i]))
	case vec.Float64:
		x = math.Float64bits(column.Values[float64](*v)[i])
	case vec.Bytes:
		if !vec.SignedBytes(v.Type) {
			return xxhash.Sum64(v.Bytes(i)), true
		}
		return c.hashDecimal(v.Bytes(i))
	default:
		return 0, false
	}
	switch c.element.Type.Value {
	case parquet.TypeInt32, parquet.TypeFloat:
		return xxhash.Uint32(uint32(x)), true
	case parquet.TypeInt64, parquet.TypeDouble:
		return xxhash.Uint64(x), true
	}
	return c.hashDecimal(binary.BigEndian.AppendUint64(nil, x))
}

// hashDecimal hashes a big-endian number at the column's fixed length. At a
// varying length it has many spellings.
func (c *chunk) hashDecimal(b []byte) (uint64, bool) {
	n := int(c.element.TypeLength.Value)
	if c.typ.Kind != column.Decimal || c.element.Type.Value != parquet.TypeFixedLenByteArray || len(b) == 0 || n > vec.MaxPrecision {
		return 0, false
	}
	return xxhash.Sum64(vec.AppendExtended(nil, b, n)), true
}

func (c *chunk) hasFlawedBloom() bool {
	fellBack := c.codedPages != 0 && !c.allCoded
	return c.file.has(bloomFilters, c.leaf) || fellBack && c.file.has(bloomAfterFallback, nil)
}

// bloomHeader returns where the chunk's Bloom filter lies, or nothing if it has
// none that can be read.
func (c *chunk) bloomHeader(w *window) (format.Extent, error) {
	if c.bloom.Offset <= 0 || c.hasFlawedBloom() {
		return format.Extent{}, nil
	}
	var h parquet.BloomFilterHeader
	size, err := w.decode(new(compact.Decoder), &h, c.bloom.Offset, c.file.dataEnd, c.cipher(), crypt.BloomHeader, 0)
	e := format.Extent{Offset: c.bloom.Offset + size, Length: int64(h.NumBytes)}
	switch {
	case err != nil:
	case h.Algorithm.Block == nil || h.Hash.Xxhash == nil || h.Compression.Uncompressed == nil:
		return format.Extent{}, nil
	case e.Length <= 0 || e.Length%bloom.BlockBytes != 0 || e.Length > c.file.dataEnd-e.Offset:
		err = fault.Corrupt("a Bloom filter claims %d bytes", e.Length)
	}
	return e, fault.AtOffset(err, c.bloom.Offset)
}

// readBloom returns the whole of the filter at e.
func (c *chunk) readBloom(w *window, e format.Extent) (bloom.Filter, error) {
	cipher := c.cipher()
	if cipher == nil {
		return w.read(e.Offset, e.Length, 0)
	}
	stored, err := w.read(e.Offset, e.Length+int64(cipher.Overhead(crypt.BloomBitset)), 0)
	if err == nil {
		stored, err = cipher.Open(stored, crypt.BloomBitset, 0)
	}
	return stored, fault.AtOffset(err, e.Offset)
}

// bloomMayHold reports false if the chunk has none of the points.
func (c *chunk) bloomMayHold(env *format.Env, points *column.Vector) (bool, error) {
	const fewPoints = 4 // for which single blocks are read
	w := window{env: env}
	defer w.close()
	e, err := c.bloomHeader(&w)
	if err != nil || e.Length == 0 {
		return err == nil, err
	}
	var whole bloom.Filter
	if c.key != nil || points.Len > fewPoints {
		whole, err = c.readBloom(&w, e)
		if err != nil {
			return false, err
		}
	}
	for i := range points.Len {
		hash, ok := c.hash(points, i)
		filter := whole
		if ok && filter == nil {
			block := (hash >> 32) * uint64(e.Length/bloom.BlockBytes) >> 32
			filter, err = w.read(e.Offset+int64(block)*bloom.BlockBytes, bloom.BlockBytes, 0)
			if err != nil {
				return false, err
			}
		}
		if !ok || filter.MayContain(hash) {
			return true, nil
		}
	}
	return false, nil
}
