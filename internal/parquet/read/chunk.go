package read

import (
	"strconv"
	"sync"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/crypt"
	"github.com/colophon/colophon/internal/sys/fault"
)

// A chunk is what a scan keeps of one leaf's metadata in one row group.
type chunk struct {
	*leaf
	file         *File
	group, index int // of the row group and the leaf
	rows, values int64
	start, end   int64
	codec        parquet.CompressionCodec
	key          *crypt.Key // nil if it is plain

	hasDictionary bool // the metadata says that the first page is one
	codedPages    int  // data pages that use it, which come first; -1 if unknown
	allCoded      bool

	offsetIndex, columnIndex, bloom format.Extent

	mu           sync.Mutex    // guards the rest, since several readers may share the chunk
	dictionaries []*dictionary // each with more entries than the one before
	users        int           // readers that may hold one
	charged      int64
}

// A metaDecoder decodes the metadata of chunks without allocating.
type metaDecoder struct {
	compact.Decoder
	footer footerCache
	chunk  parquet.ColumnChunk
}

var metaDecoders = sync.Pool{New: func() any { return new(metaDecoder) }}

func (f *File) inChunk(err error, group, leaf int) error {
	if err == nil {
		return nil
	}
	return fault.InColumn(fault.InPart(err, "row group "+strconv.Itoa(group)), f.path(leaf))
}

func (c *chunk) wrap(err error) error { return c.file.inChunk(err, c.group, c.index) }

// withMeta lends a chunk's metadata, decrypted, to use.
func (f *File) withMeta(group, leaf int, use func(*parquet.ColumnChunk, *crypt.Key) error) error {
	d := metaDecoders.Get().(*metaDecoder)
	defer metaDecoders.Put(d)
	l := &f.leaves[leaf]
	start, end := int64(f.chunks[group][l.column]), int64(f.chunks[group][l.column+1])
	stored, err := d.footer.read(f, start, end)
	if err == nil {
		_, err = d.Decode(stored, &d.chunk)
		err = thriftError(err)
	}
	var key *crypt.Key
	if err == nil {
		key, err = f.unlock(&d.chunk, group, leaf)
	}
	switch meta := d.chunk.MetaData; {
	case err != nil:
	case meta == nil:
		err = fault.Corrupt("the chunk has no metadata")
	case meta.Type != l.element.Type.Value:
		err = fault.Corrupt("the chunk holds %v, and the schema says %v", meta.Type, l.element.Type.Value)
	default:
		err = use(&d.chunk, key)
	}
	if err != nil {
		return f.inChunk(fault.AtOffset(err, f.dataEnd+start), group, leaf)
	}
	return nil
}

func (f *File) newChunk(group, leaf int) (*chunk, error) {
	c := &chunk{leaf: &f.leaves[leaf], file: f, group: group, index: leaf, rows: f.Rows(group)}
	return c, f.withMeta(group, leaf, c.describe)
}

func (c *chunk) describe(cc *parquet.ColumnChunk, key *crypt.Key) error {
	if cc.FilePath.Value != "" {
		return fault.Unsupported("the chunk lies in another file, %q", cc.FilePath.Value)
	}
	m := cc.MetaData
	c.key = key
	c.codec = m.Codec
	c.values = m.NumValues
	c.start = m.DataPageOffset
	if d := m.DictionaryPageOffset.Value; d > 0 && (d <= c.start || c.start == 0) {
		c.start, c.hasDictionary = d, true
	}
	if c.values < c.rows || c.values > c.rows && (c.maxRep == 0 || c.rows == 0) {
		return fault.Corrupt("the chunk claims %d values for %d rows", c.values, c.rows)
	}
	if err := format.CheckExtent(c.start, m.TotalCompressedSize, c.file.dataEnd); err != nil && c.values > 0 {
		return err
	}
	c.end = c.start + m.TotalCompressedSize
	if c.file.has(chunkSizes, nil) {
		const dictionaryHeader = 100
		c.end = min(c.end+dictionaryHeader, c.file.dataEnd)
	}
	c.offsetIndex = format.Extent{Offset: cc.OffsetIndexOffset.Value, Length: int64(cc.OffsetIndexLength.Value)}
	c.columnIndex = format.Extent{Offset: cc.ColumnIndexOffset.Value, Length: int64(cc.ColumnIndexLength.Value)}
	c.bloom = format.Extent{Offset: m.BloomFilterOffset.Value, Length: int64(m.BloomFilterLength.Value)}
	c.countCodedPages(m)
	return nil
}

func isCoded(e parquet.Encoding) bool {
	return e == parquet.EncodingRLEDictionary || e == parquet.EncodingPlainDictionary
}

func (c *chunk) countCodedPages(m *parquet.ColumnMetaData) {
	others := 0
	for _, s := range m.EncodingStats {
		switch {
		case s.PageType != parquet.PageTypeDataPage && s.PageType != parquet.PageTypeDataPageV2:
		case isCoded(s.Encoding):
			c.codedPages += int(s.Count)
		case s.Count != 0:
			others++
		}
	}
	c.allCoded = c.codedPages > 0 && others == 0
	if c.codedPages > 0 || others > 0 {
		return
	}
	// Without counts, PLAIN may be the dictionary's encoding or that of later
	// pages, so only a list that lacks it settles the matter.
	for _, e := range m.Encodings {
		switch {
		case isCoded(e):
			c.allCoded = true
		case e != parquet.EncodingBitPacked && (e != parquet.EncodingRLE || m.Type == parquet.TypeBoolean):
			others++
		}
	}
	c.codedPages, c.allCoded = -1, c.allCoded && others == 0
}

func (c *chunk) cipher() *crypt.Cipher { return c.key.For(c.file.ordinal(c.group), int(c.column)) }
