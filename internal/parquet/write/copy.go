package write

import (
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/parquet/bloom"
	"github.com/colophon/colophon/internal/parquet/encoding"
	"github.com/colophon/colophon/internal/parquet/read"
	"github.com/colophon/colophon/internal/sys/fault"
)

// MayCopy reports whether a file has the columns and the bounds that CopyGroups needs.
func (w *Writer) MayCopy(file format.File) bool {
	source, ok := file.(*read.File)
	return ok && w.takesCopies && source.Portable() && w.layout.matches(source)
}

// CopyGroups appends all of a file's row groups as they are stored. It reports false,
// having copied nothing, unless its chunks are what this writer's schema and options
// ask for, and their statistics and counts are fit to go out under our name.
func (w *Writer) CopyGroups(file format.File, env *format.Env) (bool, error) {
	if !w.MayCopy(file) || env.SkipChecksums { // a copy would keep a wrong checksum
		return false, nil
	}
	source := file.(*read.File)
	meta, err := source.Footer()
	if err != nil {
		return false, err
	}
	groups := slices.DeleteFunc(slices.Clone(meta.RowGroups), func(g parquet.RowGroup) bool { return g.NumRows == 0 })
	for _, g := range groups {
		for i, l := range w.layout.leaves {
			// The box of a geometry is cheaper to compute than to check.
			if !w.wants(&g.Columns[i], l) || l.typ.Kind == column.Geometry && !source.Ours() {
				return false, nil
			}
		}
	}
	if err := w.Flush(); err != nil {
		return false, err
	}
	forms := w.layout.formsOfCopy(groups)
	if forms == nil || !source.Ours() && !w.audit(source, env) {
		return false, nil
	}
	for i, l := range w.layout.leaves {
		l.forms = forms[i]
	}
	c := copier{Env: env, w: w, source: source, foreign: !source.Ours()}
	for i, order := range source.Orders(w.layout.schema, env) {
		if source.Rows(i) == 0 {
			continue
		}
		if err := c.group(i, &meta.RowGroups[i], sortingColumns(order)); err != nil {
			return false, fault.InPart(err, "row group "+strconv.Itoa(i))
		}
	}
	return true, w.out.flush()
}

// Resemble implements [format.Rewriter]. What an open row group has is settled.
func (w *Writer) Resemble(file format.File) {
	if !w.MayCopy(file) || w.rows > 0 {
		return
	}
	meta, err := file.(*read.File).Footer()
	if err != nil || len(meta.RowGroups) == 0 { // reading the rows reports the error
		return
	}
	for i, c := range meta.RowGroups[0].Columns {
		if c.MetaData == nil {
			continue
		}
		l := w.layout.leaves[i]
		l.bloom = l.bloom || c.MetaData.BloomFilterOffset.Valid && l.physical != parquet.TypeBoolean
		for codec, stored := range codecs {
			if stored == c.MetaData.Codec && codec != compress.None && w.keepsCodec(stored) {
				w.options.Codec = codec
			}
		}
	}
	w.tuning = tuningFor(&w.options)
}

// audit reports whether all of another writer's chunks pass [read.File.Audit].
func (w *Writer) audit(source *read.File, env *format.Env) bool {
	leaves := w.layout.leaves
	err := w.workers.Each(source.Groups()*len(leaves), true, func(i int, _ *scratch) error {
		group, leaf := i/len(leaves), i%len(leaves)
		if !source.Audit(group, leaf, env, w.pageFilter(leaves[leaf])) {
			return errors.ErrUnsupported
		}
		return nil
	})
	return err == nil
}

// takesCopies reports whether the options, as given, leave the shape of chunks open.
func takesCopies(o *format.WriteOptions) bool {
	return o.Encryption == nil && o.Level == compress.Fast && len(o.SortBy)+len(o.Encodings) == 0 &&
		o.RowGroupBytes == 0 && o.PageBytes == 0 && o.DictionaryBytes == 0
}

// matches reports whether a file has the same levels and values.
func (y *layout) matches(source *read.File) bool {
	s := source.Schema()
	if !s.Equal(y.schema) {
		return false
	}
	for _, l := range y.leaves {
		f := &column.Field{Type: column.Type{Fields: s.Fields}}
		for _, st := range l.steps {
			f = &f.Type.Fields[st.index]
			if f.Nullable != st.optional {
				return false
			}
		}
		theirs := source.Element(l.number)
		ours := &y.elements[l.element]
		if theirs == nil || theirs.Type != ours.Type || l.physical == parquet.TypeFixedLenByteArray && theirs.TypeLength != ours.TypeLength {
			return false
		}
		if (l.order == unordered || encoding.IsForeign(l.typ, theirs)) && !theirs.LogicalType.Equal(ours.LogicalType) {
			return false
		}
	}
	return true
}

// wants reports whether a chunk is stored as the options ask.
func (w *Writer) wants(c *parquet.ColumnChunk, l *leaf) bool {
	m := c.MetaData
	if m == nil || c.FilePath.Value != "" || m.Type != l.physical || l.bloom && !m.BloomFilterOffset.Valid {
		return false
	}
	if m.Codec != codecs[w.options.Codec] && !w.keepsCodec(m.Codec) {
		return false
	}
	var pages int32
	for _, s := range m.EncodingStats {
		if s.PageType != parquet.PageTypeDictionaryPage {
			pages += s.Count
		}
	}
	simple := l.maxRep == 0 && (pages == 1 || m.Statistics != nil && m.Statistics.NullCount == compact.Some[int64](0))
	return !slices.ContainsFunc(m.EncodingStats, func(s parquet.PageEncodingStats) bool { return !w.pageFilter(l)(s.PageType, s.Encoding, simple) })
}

// keepsCodec reports whether a copy may have a codec that the options do not name.
func (w *Writer) keepsCodec(codec parquet.CompressionCodec) bool {
	if codec == parquet.CompressionCodecLZ4Raw && !w.options.Modern {
		return false // older engines lack it
	}
	return w.options.AnyCodec && slices.Contains(slices.Collect(maps.Values(codecs)), codec)
}

// pageFilter returns the pages of a leaf that the options allow.
func (w *Writer) pageFilter(l *leaf) read.PageFilter {
	o := &w.options
	return func(kind parquet.PageType, e parquet.Encoding, simple bool) bool {
		// fastparquet fails on a V2 page that is not simple, or is of a categorical.
		takesV2 := o.PageV2 || o.Modern || simple && l.categories == nil
		if kind == parquet.PageTypeDataPage && o.PageV2 || kind == parquet.PageTypeDataPageV2 && !takesV2 {
			return false
		}
		switch e {
		case parquet.EncodingPlain, parquet.EncodingPlainDictionary, parquet.EncodingRLEDictionary:
			return true
		case parquet.EncodingByteStreamSplit, parquet.EncodingRLE: // Spark 3.2 refuses bools in RLE
			return o.Modern
		}
		return o.Modern && isDelta(e)
	}
}

// A copier moves the chunks of one file.
type copier struct {
	*format.Env
	w       *Writer
	source  *read.File
	indexes []pageIndex // of the group's chunks so far
	foreign bool        // what the audit did not check is left behind
}

func (c *copier) group(index int, g *parquet.RowGroup, order []parquet.SortingColumn) error {
	leaves := c.w.layout.leaves
	c.indexes = c.indexes[:0]
	copied := parquet.RowGroup{NumRows: g.NumRows, SortingColumns: order, Columns: make([]parquet.ColumnChunk, len(leaves))}
	for i, l := range leaves {
		if err := c.chunk(index, i, &g.Columns[i], g.NumRows); err != nil {
			return fault.InColumn(err, l.name())
		}
		copied.Columns[i].MetaData = g.Columns[i].MetaData
	}
	for i, l := range leaves {
		if err := c.bloom(copied.Columns[i].MetaData); err != nil {
			return fault.InColumn(err, l.name())
		}
	}
	return c.w.addGroup(&copied, c.indexes)
}

// chunk copies the pages and indexes of a chunk, and updates its metadata.
func (c *copier) chunk(group, leaf int, chunk *parquet.ColumnChunk, rows int64) error {
	m, l := chunk.MetaData, c.w.layout.leaves[leaf]
	if m.NumValues < rows || l.maxRep == 0 && m.NumValues != rows {
		return fault.Corrupt("the chunk has %d values for %d rows", m.NumValues, rows)
	}
	pages, shift, err := c.pages(group, leaf, m)
	if err != nil {
		return err
	}
	m.PathInSchema, m.IndexPageOffset = l.path, compact.Optional[int64]{}
	if c.foreign {
		m.SizeStatistics = nil
	}
	if s := m.Statistics; s != nil {
		if c.foreign {
			s.DistinctCount, s.NanCount = compact.Optional[int64]{}, compact.Optional[int64]{}
		}
		if c.foreign && l.maxRep > 0 {
			s.NullCount = compact.Optional[int64]{} // writers differ on the nulls of a list
		}
		// What a reader makes of the older bounds depends on who wrote the file.
		s.Min, s.Max = nil, nil
		if l.order == unordered {
			m.Statistics = &parquet.Statistics{NullCount: s.NullCount}
		}
	}

	var index pageIndex
	var offsets parquet.OffsetIndex
	if _, err := c.decode(chunk.OffsetIndexOffset, chunk.OffsetIndexLength, &offsets); err != nil {
		return err
	}
	// Indexes that do not tell of these very pages are left behind.
	if slices.EqualFunc(offsets.PageLocations, pages, func(a parquet.PageLocation, b format.Extent) bool { return a.Offset == b.Offset }) {
		for i, p := range pages {
			offsets.PageLocations[i].Offset, offsets.PageLocations[i].CompressedPageSize = p.Offset+shift, int32(p.Length)
		}
		if c.foreign {
			offsets.UnencodedByteArrayDataBytes = nil
		}
		index.offsets, err = compact.Marshal(&offsets)
		if err == nil && l.order != unordered {
			index.bounds, err = c.columnIndex(chunk)
		}
	}
	c.indexes = append(c.indexes, index)
	return err
}

// pages copies a chunk's pages, and gives m their encodings and new offsets. It returns
// where the data pages were, and how far they have moved.
func (c *copier) pages(group, leaf int, m *parquet.ColumnMetaData) (pages []format.Extent, shift int64, err error) {
	out := &c.w.out
	start := out.offset
	m.DictionaryPageOffset = compact.Optional[int64]{}
	m.Encodings, m.EncodingStats = []parquet.Encoding{parquet.EncodingRLE}, nil
	err = c.source.StoredPages(c.Env, group, leaf, func(h *parquet.PageHeader, at int64, stored []byte) {
		to := out.write(stored)
		shift = to - at
		switch h.Type {
		case parquet.PageTypeDictionaryPage:
			countPage(m, h.Type, h.DictionaryPageHeader.Encoding)
			if to == start {
				m.DictionaryPageOffset = compact.Some(to)
			}
			return
		case parquet.PageTypeDataPage:
			countPage(m, h.Type, h.DataPageHeader.Encoding)
		case parquet.PageTypeDataPageV2:
			countPage(m, h.Type, h.DataPageHeaderV2.Encoding)
		default:
			return
		}
		pages = append(pages, format.Extent{Offset: at, Length: int64(len(stored))})
	})
	if err != nil {
		return nil, 0, err
	}
	m.DataPageOffset, m.TotalCompressedSize = pages[0].Offset+shift, out.offset-start
	return pages, shift, nil
}

// columnIndex returns the chunk's, or nil if it has none.
func (c *copier) columnIndex(chunk *parquet.ColumnChunk) ([]byte, error) {
	var x parquet.ColumnIndex
	stored, err := c.decode(chunk.ColumnIndexOffset, chunk.ColumnIndexLength, &x)
	if stored == nil || !c.foreign {
		return stored, err
	}
	return compact.Marshal(&parquet.ColumnIndex{
		NullPages: x.NullPages, MinValues: x.MinValues, MaxValues: x.MaxValues, BoundaryOrder: x.BoundaryOrder, NullCounts: x.NullCounts,
	})
}

func (c *copier) read(offset, length int64) ([]byte, error) {
	err := format.CheckExtent(offset, length, c.Size())
	if err == nil {
		err = c.Fits(length)
	}
	if err != nil {
		return nil, err
	}
	b := make([]byte, length)
	return b, c.ReadAt(b, offset)
}

// decode reads an index into v and returns its bytes, or nil if there is none.
func (c *copier) decode(offset compact.Optional[int64], length compact.Optional[int32], v compact.Struct) ([]byte, error) {
	if !offset.Valid || !length.Valid {
		return nil, nil
	}
	b, err := c.read(offset.Value, int64(length.Value))
	if err != nil {
		return nil, err
	}
	if _, err := new(compact.Decoder).Decode(slices.Clone(b), v); err != nil {
		return nil, fault.AtOffset(fault.Corrupt("page index: %v", err), offset.Value)
	}
	return b, nil
}

// bloom copies a chunk's filter, if it has one of the known kind.
func (c *copier) bloom(m *parquet.ColumnMetaData) error {
	const headerBytes = 256
	at := m.BloomFilterOffset
	m.BloomFilterOffset, m.BloomFilterLength = (compact.Optional[int64]{}), (compact.Optional[int32]{})
	if !at.Valid {
		return nil
	}
	b, err := c.read(at.Value, min(headerBytes, c.Size()-at.Value))
	if err != nil {
		return err
	}
	var h parquet.BloomFilterHeader
	n, err := new(compact.Decoder).Decode(b, &h)
	if err != nil || h.NumBytes <= 0 || h.NumBytes%bloom.BlockBytes != 0 {
		return fault.AtOffset(fault.Corrupt("the header of a Bloom filter is damaged"), at.Value)
	}
	if h.Algorithm.Block == nil || h.Hash.Xxhash == nil || h.Compression.Uncompressed == nil {
		return nil
	}
	b, err = c.read(at.Value+int64(n), int64(h.NumBytes))
	if err != nil {
		return err
	}
	err = c.w.enqueueBloom(b, m, nil)
	c.w.out.drain(0)
	return err
}
