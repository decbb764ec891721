package write

import (
	"slices"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/parquet/bloom"
	"github.com/colophon/colophon/internal/parquet/crypt"
	"github.com/colophon/colophon/internal/sys/memory"
)

// endGroup finishes the open row group, if it has any rows, and leaves it in the output's queue.
func (w *Writer) endGroup() error {
	if w.rows == 0 {
		return nil
	}
	if err := w.eachChunk(w.bytes, 0, (*chunk).finish); err != nil {
		return err
	}
	w.workers.Wait()
	offset := w.out.offset
	for _, c := range w.chunks {
		c.offset = offset
		for _, p := range c.pages {
			offset += int64(len(p.stored.B))
		}
	}
	group := &parquet.RowGroup{NumRows: w.rows, SortingColumns: w.order, Columns: make([]parquet.ColumnChunk, len(w.chunks))}
	indexes := make([]pageIndex, len(w.chunks))
	const describeCost = 2 << 10 // as bytes that are encoded in the same time
	err := w.eachChunk(int64(len(w.chunks))*describeCost, 0, func(c *chunk, _ *scratch) (err error) {
		group.Columns[c.leaf.number].MetaData, indexes[c.leaf.number], err = c.describe()
		return err
	})
	if err != nil {
		return err
	}
	for _, c := range w.chunks {
		for _, p := range c.pages {
			w.out.enqueue(p.stored)
		}
		c.pages = nil
	}
	// Filters follow their group, so that they do not pile up in memory.
	for i, c := range w.chunks {
		if err := w.enqueueBloom(c.filter, group.Columns[i].MetaData, c.cipher()); err != nil {
			return err
		}
		c.reset()
	}
	w.rows = 0
	w.bytes = 0
	w.runStart = 0
	return w.addGroup(group, indexes)
}

// describe returns the metadata and indexes of a chunk whose pages are all stored.
func (c *chunk) describe() (*parquet.ColumnMetaData, pageIndex, error) {
	m := &parquet.ColumnMetaData{
		Type:         c.leaf.physical,
		Encodings:    append(make([]parquet.Encoding, 0, 3), parquet.EncodingRLE),
		PathInSchema: c.leaf.path,
		Codec:        codecs[c.w.options.Codec],

		GeospatialStatistics: c.geospatial.statistics(c.leaf.typ),
	}
	summary := newSummary(c.leaf)
	offsets := &parquet.OffsetIndex{PageLocations: make([]parquet.PageLocation, 0, len(c.pages))}
	var index pageIndex
	for _, p := range c.pages {
		if p.err != nil {
			return nil, index, p.err
		}
		at := c.offset + m.TotalCompressedSize
		m.TotalCompressedSize += int64(len(p.stored.B))
		m.TotalUncompressedSize += int64(p.expanded)
		countPage(m, p.kind, p.encoding)
		if p.kind == parquet.PageTypeDictionaryPage {
			m.DictionaryPageOffset = compact.Some(at)
			continue
		}
		m.NumValues += int64(p.values)
		summary.addPage(p)
		offsets.PageLocations = append(offsets.PageLocations, parquet.PageLocation{Offset: at, CompressedPageSize: int32(len(p.stored.B)), FirstRowIndex: p.firstRow})
	}
	m.DataPageOffset = offsets.PageLocations[0].Offset
	m.Statistics, m.SizeStatistics = summary.statistics(), summary.sizeStatistics()
	offsets.UnencodedByteArrayDataBytes = summary.payloadBytes

	var err error
	index.offsets, err = marshal(offsets, c.cipher(), crypt.OffsetIndex)
	if err != nil {
		return nil, index, err
	}
	if bounds := summary.columnIndex(); bounds != nil {
		index.bounds, err = marshal(bounds, c.cipher(), crypt.ColumnIndex)
	}
	return m, index, err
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

// enqueueBloom takes over a filter, if there is one, and notes its place in m.
func (w *Writer) enqueueBloom(filter bloom.Filter, m *parquet.ColumnMetaData, cipher *crypt.Cipher) error {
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
	m.BloomFilterOffset = compact.Some(w.out.enqueue(memory.Buffer{B: header}))
	m.BloomFilterLength = compact.Some(int32(len(header) + len(filter)))
	w.out.enqueue(memory.Buffer{B: filter})
	return nil
}
