package write

import (
	"bufio"
	"encoding/binary"
	"math"
	"slices"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/parquet/bloom"
	"github.com/colophon/colophon/internal/parquet/crypt"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/version"
)

const outputBytes = 32 << 10

// An output counts what it writes, and keeps the first error for flush.
type output struct {
	w      *bufio.Writer
	offset int64
}

// write returns where b starts in the file.
func (o *output) write(b []byte) (offset int64) {
	if len(b) > outputBytes {
		o.w.Flush() // so that b is not copied
	}
	o.w.Write(b)
	o.offset += int64(len(b))
	return o.offset - int64(len(b))
}

func (o *output) flush() error { return o.w.Flush() }

// A pageIndex is the stored form of a chunk's indexes. Either may be nil.
type pageIndex struct{ bounds, offsets []byte }

// writeTo writes the pages of a finished chunk.
func (c *chunk) writeTo(out *output) (*parquet.ColumnMetaData, pageIndex, error) {
	m := &parquet.ColumnMetaData{
		Type:           c.leaf.physical,
		Encodings:      []parquet.Encoding{parquet.EncodingRLE},
		PathInSchema:   c.leaf.path,
		Codec:          codecs[c.w.options.Codec],
		Statistics:     c.summary.statistics(),
		SizeStatistics: c.summary.sizeStatistics(),

		GeospatialStatistics: c.summary.geospatial.statistics(c.leaf.typ),
	}
	if p := c.dictionaryPage; p != nil {
		if p.err != nil {
			return nil, pageIndex{}, p.err
		}
		m.DictionaryPageOffset = compact.Some(p.writeTo(out, m))
	}
	m.DataPageOffset = out.offset
	offsets := &parquet.OffsetIndex{PageLocations: make([]parquet.PageLocation, len(c.pages)), UnencodedByteArrayDataBytes: c.summary.payloadBytes}
	for i, p := range c.pages {
		if p.err != nil {
			return nil, pageIndex{}, p.err
		}
		offsets.PageLocations[i] = parquet.PageLocation{Offset: p.writeTo(out, m), CompressedPageSize: int32(len(p.stored.B)), FirstRowIndex: p.firstRow}
		m.NumValues += int64(p.values)
	}
	var index pageIndex
	var err error
	index.offsets, err = marshal(offsets, c.cipher(), crypt.OffsetIndex)
	if err != nil {
		return nil, index, err
	}
	if bounds := c.summary.columnIndex(); bounds != nil {
		index.bounds, err = marshal(bounds, c.cipher(), crypt.ColumnIndex)
	}
	return m, index, err
}

// writeTo writes p, counts it in m, and returns its offset.
func (p *page) writeTo(out *output, m *parquet.ColumnMetaData) int64 {
	m.TotalCompressedSize += int64(len(p.stored.B))
	m.TotalUncompressedSize += int64(p.expanded)
	countPage(m, p.kind, p.encoding)
	return out.write(p.stored.B)
}

// countPage lists a chunk's next page in its metadata.
func countPage(m *parquet.ColumnMetaData, kind parquet.PageType, e parquet.Encoding) {
	if !slices.Contains(m.Encodings, e) {
		m.Encodings = append(m.Encodings, e)
	}
	i := slices.IndexFunc(m.EncodingStats, func(s parquet.PageEncodingStats) bool { return s.PageType == kind && s.Encoding == e })
	if i < 0 {
		i = len(m.EncodingStats)
		m.EncodingStats = append(m.EncodingStats, parquet.PageEncodingStats{PageType: kind, Encoding: e})
	}
	m.EncodingStats[i].Count++
}

// writeBloom writes a filter, if there is one, and notes its place in m.
func (w *Writer) writeBloom(filter bloom.Filter, m *parquet.ColumnMetaData, cipher *crypt.Cipher) error {
	if filter == nil {
		return nil
	}
	header, err := marshal(&parquet.BloomFilterHeader{
		NumBytes:    int32(len(filter)),
		Algorithm:   parquet.BloomFilterAlgorithm{Block: &parquet.SplitBlockAlgorithm{}},
		Hash:        parquet.BloomFilterHash{Xxhash: &parquet.XxHash{}},
		Compression: parquet.BloomFilterCompression{Uncompressed: &parquet.Uncompressed{}},
	}, cipher, crypt.BloomHeader)
	if err != nil {
		return err
	}
	filter, err = seal(cipher, new([]byte), filter, crypt.BloomBitset, 0)
	if err != nil {
		return err
	}
	m.BloomFilterOffset, m.BloomFilterLength = compact.Some(w.out.write(header)), compact.Some(int32(len(header)+len(filter)))
	w.out.write(filter)
	return nil
}

func newFooter(y *layout) parquet.FileMetaData {
	f := parquet.FileMetaData{Version: 1, Schema: y.elements, CreatedBy: compact.Some(version.CreatedBy())}
	f.ColumnOrders = slices.Repeat([]parquet.ColumnOrder{{TypeOrder: &parquet.TypeDefinedOrder{}}}, len(y.leaves))
	return f
}

// setMetadata asks for the footer's key-value pairs, now that all the rows are stored.
func (w *Writer) setMetadata() error {
	if w.options.Metadata == nil {
		return nil
	}
	pairs, err := w.options.Metadata(w)
	for _, kv := range pairs {
		value := compact.Optional[string]{Value: kv.Value, Valid: !kv.NoValue}
		w.footer.KeyValueMetadata = append(w.footer.KeyValueMetadata, parquet.KeyValue{Key: kv.Key, Value: value})
	}
	return err
}

// addGroup enters a row group, whose chunks have been written, in the footer.
func (w *Writer) addGroup(g parquet.RowGroup) error {
	first := g.Columns[0].MetaData
	g.FileOffset = first.DictionaryPageOffset
	if !g.FileOffset.Valid {
		g.FileOffset = compact.Some(first.DataPageOffset)
	}
	g.TotalCompressedSize.Valid = true
	for _, c := range g.Columns {
		g.TotalByteSize += c.MetaData.TotalUncompressedSize
		g.TotalCompressedSize.Value += c.MetaData.TotalCompressedSize
	}
	if n := len(w.footer.RowGroups); n <= math.MaxInt16 {
		g.Ordinal = compact.Some(int16(n))
	}
	for i, l := range w.layout.leaves {
		m := g.Columns[i].MetaData
		l.hasNulls = l.hasNulls || m.Statistics != nil && m.Statistics.NullCount.Value > 0
		l.hasDeltas = l.hasDeltas || slices.ContainsFunc(m.Encodings, isDelta)
		if err := w.encryptor.hide(&g.Columns[i], l, len(w.footer.RowGroups)); err != nil {
			return err
		}
	}
	w.footer.RowGroups = append(w.footer.RowGroups, g)
	w.footer.NumRows += g.NumRows
	return nil
}

// writeIndexes writes all column indexes and then all offset indexes, so that a
// reader gets those of a row group in one piece.
func (w *Writer) writeIndexes() {
	chunk := func(i int) *parquet.ColumnChunk {
		return &w.footer.RowGroups[i/len(w.layout.leaves)].Columns[i%len(w.layout.leaves)]
	}
	place := func(b []byte) (offset compact.Optional[int64], length compact.Optional[int32]) {
		if b == nil {
			return offset, length
		}
		return compact.Some(w.out.write(b)), compact.Some(int32(len(b)))
	}
	for i, index := range w.indexes {
		chunk(i).ColumnIndexOffset, chunk(i).ColumnIndexLength = place(index.bounds)
	}
	for i, index := range w.indexes {
		chunk(i).OffsetIndexOffset, chunk(i).OffsetIndexLength = place(index.offsets)
	}
}

func (w *Writer) writeFooter() error {
	footer, err := w.encryptor.footer(&w.footer)
	if err != nil {
		return err
	}
	if int64(len(footer)) > math.MaxInt32 {
		return fault.Limit("the footer has %d bytes, and the most is 2 GiB", len(footer))
	}
	w.out.write(footer)
	w.out.write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), w.encryptor.magic()...))
	return nil
}
