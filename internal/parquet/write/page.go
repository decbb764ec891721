package write

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/parquet/crypt"
	"github.com/colophon/colophon/internal/parquet/encoding"
	"github.com/colophon/colophon/internal/sys/memory"
)

// A page is a page of the open row group.
type page struct {
	kind                parquet.PageType
	encoding            parquet.Encoding
	number              int // among the chunk's data pages
	firstRow            int64
	rows, values, nulls int
	repBytes, defBytes  int    // of a V2 page
	levels              []byte // of a page that waits for its encoding

	// Set by compress, perhaps on another goroutine.
	stored   memory.Buffer // the header and the body
	expanded int           // what that would take without compression
	err      error
}

// startPage describes the open page, and makes s.page its levels.
func (c *chunk) startPage(s *scratch) *page {
	p := &page{kind: parquet.PageTypeDataPage, number: len(c.pages), firstRow: c.pagedRows, rows: c.rows, values: max(c.rows, len(c.defs))}
	v2 := c.w.options.PageV2
	s.page = appendLevels(s.page[:0], c.reps, c.leaf.maxRep, !v2)
	repBytes := len(s.page)
	s.page = appendLevels(s.page, c.defs, c.leaf.maxDef, !v2)
	if v2 {
		p.kind = parquet.PageTypeDataPageV2
		p.repBytes = repBytes
		p.defBytes = len(s.page) - repBytes
	}
	return p
}

func appendLevels(dst []byte, levels []uint8, highest uint8, withLength bool) []byte {
	switch {
	case highest == 0:
		return dst
	case !withLength:
		return encoding.AppendHybrid(dst, levels, bits.Len8(highest))
	}
	start := len(dst)
	dst = encoding.AppendHybrid(append(dst, 0, 0, 0, 0), levels, bits.Len8(highest))
	binary.LittleEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
	return dst
}

// pack stores the page whose body is s.page. If a worker is idle, it
// takes the body and finishes in the background.
func (c *chunk) pack(p *page, s *scratch) {
	const worthHandingOver = 32 << 10
	if len(s.page) >= worthHandingOver && c.w.options.Codec != compress.None {
		if other := c.w.workers.Idle(); other != nil {
			s.page, other.page = other.page, s.page
			c.w.workers.Go(other, func() { p.err = c.compress(p, other) })
			return
		}
	}
	p.err = c.compress(p, s)
}

// compress fills p.stored from s.page. It touches nothing in c that changes within
// a row group.
func (c *chunk) compress(p *page, s *scratch) (err error) {
	o := &c.w.options
	body := s.page
	compressed := false
	if levels := p.repBytes + p.defBytes; o.Codec != compress.None {
		s.compressed = compress.Encode(o.Codec, o.Level, append(s.compressed[:0], body[:levels]...), body[levels:])
		compressed = p.kind != parquet.PageTypeDataPageV2 || len(s.compressed) < len(body)
		if compressed {
			body = s.compressed
		}
	}
	cipher := c.cipher()
	bodyModule := crypt.DataPage
	headerModule := crypt.DataPageHeader
	if p.kind == parquet.PageTypeDictionaryPage {
		bodyModule, headerModule = crypt.DictionaryPage, crypt.DictionaryPageHeader
	}
	body, err = seal(cipher, &s.sealed, body, bodyModule, p.number)
	if err != nil {
		return err
	}
	h := s.headers.describe(p, compressed)
	h.UncompressedPageSize, h.CompressedPageSize = int32(len(s.page)), int32(len(body))
	h.CRC = compact.Some(int32(crc32.ChecksumIEEE(body)))
	s.header, err = compact.Append(s.header[:0], h)
	if err != nil {
		return err
	}
	header, err := seal(cipher, &s.sealedHeader, s.header, headerModule, p.number)
	if err != nil {
		return err
	}
	if err := c.w.buffers.Alloc(&p.stored, int64(len(header)+len(body))); err != nil {
		return err
	}
	copy(p.stored.B[copy(p.stored.B, header):], body)
	p.expanded = len(header) + len(s.page)
	return nil
}

// headers is room for a page header of any kind.
type headers struct {
	page       parquet.PageHeader
	v1         parquet.DataPageHeader
	v2         parquet.DataPageHeaderV2
	dictionary parquet.DictionaryPageHeader
}

// describe returns p's header, but for its sizes and checksum.
func (h *headers) describe(p *page, compressed bool) *parquet.PageHeader {
	h.page = parquet.PageHeader{Type: p.kind}
	switch p.kind {
	case parquet.PageTypeDictionaryPage:
		h.dictionary = parquet.DictionaryPageHeader{NumValues: int32(p.values), Encoding: p.encoding}
		h.page.DictionaryPageHeader = &h.dictionary
	case parquet.PageTypeDataPage:
		h.v1 = parquet.DataPageHeader{
			NumValues: int32(p.values), Encoding: p.encoding,
			DefinitionLevelEncoding: parquet.EncodingRLE, RepetitionLevelEncoding: parquet.EncodingRLE,
		}
		h.page.DataPageHeader = &h.v1
	default:
		h.v2 = parquet.DataPageHeaderV2{
			NumValues: int32(p.values), NumNulls: int32(p.nulls), NumRows: int32(p.rows), Encoding: p.encoding,
			DefinitionLevelsByteLength: int32(p.defBytes), RepetitionLevelsByteLength: int32(p.repBytes),
			IsCompressed: compact.Some(compressed),
		}
		h.page.DataPageHeaderV2 = &h.v2
	}
	return &h.page
}

func (c *chunk) freePages() {
	if c.dictionaryPage != nil {
		c.w.buffers.Free(&c.dictionaryPage.stored)
	}
	for _, p := range c.pages {
		c.w.buffers.Free(&p.stored)
	}
	c.dictionaryPage, c.pages = nil, c.pages[:0]
}
