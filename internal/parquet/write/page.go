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
	repBytes, defBytes  int   // of a V2 page
	payload             int64 // bytes in its byte arrays

	// Set by store, perhaps on another goroutine.
	pageStatistics
	stored   memory.Buffer // the header and the body
	expanded int           // what that would take without compression
	err      error
}

// A draft is the contents of a data page that is yet to be encoded. Its buffers are the
// chunk's until it is detached.
type draft struct {
	page *page
	levels
	values  values // nil for a page of codes
	codes   []uint32
	entries int // in the dictionary when the page ended
}

func (d *draft) size() int64 {
	n := len(d.reps) + len(d.defs) + 4*len(d.codes)
	if d.values != nil {
		n += d.values.size(0, d.values.len())
	}
	return int64(n)
}

// detach leaves the open page's buffers to d, and gives the chunk new ones.
func (c *chunk) detach(d draft) *draft {
	c.reps, c.defs = another(c.reps), another(c.defs)
	if d.values != nil {
		c.values = c.values.another()
	} else {
		c.codes = another(c.codes)
	}
	return &d
}

// release gives up the buffers of a detached draft.
func (d *draft) release() {
	release(d.reps)
	release(d.defs)
	release(d.codes)
	if d.values != nil {
		d.values.release()
	}
}

// defers reports whether a page of that size should be left to the next idle worker. Once
// enough are waiting, each worker stores its own pages, while they are in its cache.
func (w *Writer) defers(size int64) bool {
	const worthDeferring = 32 << 10
	others := int64(w.options.Concurrency - 1)
	return others > 0 && size >= worthDeferring && w.workers.Backlog()+size <= (others+1)*backlogPerWorker
}

func (c *chunk) storeLater(d *draft, size int64) {
	c.w.workers.Defer(size, func(s *scratch) {
		c.store(d, s)
		d.release()
	})
}

// store encodes and compresses a data page. It touches nothing in c that changes within
// a row group.
func (c *chunk) store(d *draft, s *scratch) {
	p, l := d.page, c.leaf
	v2 := p.kind == parquet.PageTypeDataPageV2
	s.page = appendLevels(s.page[:0], d.reps, l.maxRep, !v2)
	repBytes := len(s.page)
	s.page = appendLevels(s.page, d.defs, l.maxDef, !v2)
	if v2 {
		p.repBytes = repBytes
		p.defBytes = len(s.page) - repBytes
	}
	p.reps, p.defs = histogram(d.reps, l.maxRep), histogram(d.defs, l.maxDef)
	if p.encoding == parquet.EncodingRLEDictionary {
		s.page = encoding.AppendCodes(s.page, d.codes, d.entries)
	} else {
		p.setBounds(l, d.values)
		s.page = d.values.encode(s.page, p.encoding, 0, d.values.len(), s)
	}
	p.err = c.compress(p, s)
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

// compress fills p.stored from s.page.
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
	for _, p := range c.pages {
		c.w.buffers.Free(&p.stored)
	}
	c.pages = nil
}
