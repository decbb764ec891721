package read

import (
	"hash/crc32"
	"sync"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/crypt"
	"github.com/colophon/colophon/internal/sys/fault"
)

const (
	headerGuess = 512      // bytes read for a header whose size is not known
	smallPage   = 8 << 10  // after a page below this size,
	smallAhead  = 64 << 10 // this much is read at once
	copyAhead   = 8 << 20  // and this much when all of a chunk is wanted
)

// pages walks the pages of a chunk: each is a PageHeader and then the body that it sizes
// (README.md, "Data Pages" and "Column chunks").
//
// After advance, at < body <= next <= limit, so the walk ends whatever the headers say,
// and the header has the part that its type requires. seen is exact even where an index
// has led past pages, since it goes into a page's AAD (Encryption.md, 4.4.2).
type pages struct {
	window
	chunk  *chunk
	cipher *crypt.Cipher
	next   int64 // the offset of the next page
	limit  int64 // of the pages that are wanted from there on
	seen   int   // data pages before that one

	// The current page. Its header's statistics last until the body is read.
	at, body int64
	header   parquet.PageHeader
	decoder  *compact.Decoder // which header borrows from, until keepHeader
	v1       parquet.DataPageHeader
	v2       parquet.DataPageHeaderV2
}

// headerDecoders are shared, since each holds several times the memory of a reader.
var headerDecoders = sync.Pool{New: func() any { return new(compact.Decoder) }}

// keepHeader copies the header of a data page, but for its statistics, and gives back its decoder.
func (p *pages) keepHeader() {
	h := &p.header
	if h.Type == parquet.PageTypeDataPage {
		p.v1 = *h.DataPageHeader
		p.v1.Statistics = nil
	} else {
		p.v2 = *h.DataPageHeaderV2
		p.v2.Statistics = nil
	}
	h.DataPageHeader, h.DataPageHeaderV2 = &p.v1, &p.v2
	h.DictionaryPageHeader, h.IndexPageHeader = nil, nil
	p.releaseDecoder()
}

func (p *pages) releaseDecoder() {
	if p.decoder != nil {
		headerDecoders.Put(p.decoder)
		p.decoder = nil
	}
}

func (p *pages) close() {
	p.releaseDecoder()
	p.window.close()
}

func (p *pages) open(c *chunk, env *format.Env) {
	p.window = window{env: env}
	p.chunk = c
	p.cipher = c.cipher()
	p.next = c.start
	p.at = c.start
	p.limit = c.end
	p.seen = 0
}

// isData reports whether the current page is a data page, of either version.
func (p *pages) isData() bool {
	return p.header.Type == parquet.PageTypeDataPage || p.header.Type == parquet.PageTypeDataPageV2
}

// values returns the number of levels in the current data page.
func (p *pages) values() int {
	if p.header.Type == parquet.PageTypeDataPage {
		return int(p.header.DataPageHeader.NumValues)
	}
	return int(p.header.DataPageHeaderV2.NumValues)
}

// valueEncoding returns the encoding of the current data page's values.
func (p *pages) valueEncoding() parquet.Encoding {
	if p.header.Type == parquet.PageTypeDataPage {
		return p.header.DataPageHeader.Encoding
	}
	return p.header.DataPageHeaderV2.Encoding
}

// advance reads the next page's header.
func (p *pages) advance() error {
	afterSmall := p.at < p.next && p.next-p.at < smallPage
	p.at = p.next
	if p.at >= p.limit {
		return fault.Corrupt("the chunk ends before its last row")
	}
	if afterSmall { // or else pages smaller than headerGuess would take a read each
		if _, err := p.read(p.at, min(headerGuess, p.limit-p.at), min(p.at+smallAhead, p.limit)); err != nil {
			return err
		}
	}
	module, page := crypt.DataPageHeader, p.seen
	if p.at == p.chunk.start && p.chunk.hasDictionary {
		module = crypt.DictionaryPageHeader
	}
	if p.decoder == nil {
		p.decoder = headerDecoders.Get().(*compact.Decoder)
	}
	h := &p.header
	size, err := p.decode(p.decoder, h, p.at, p.limit, p.cipher, module, page)
	if err != nil {
		return err
	}
	p.body = p.at + size
	p.next = p.body + int64(h.CompressedPageSize)
	switch {
	case h.CompressedPageSize < 0 || p.next > p.limit:
		return fault.Corrupt("a page of %d bytes runs past its place, which ends at offset %d", h.CompressedPageSize, p.limit)
	case h.Type == parquet.PageTypeDataPage && h.DataPageHeader == nil, h.Type == parquet.PageTypeDataPageV2 && h.DataPageHeaderV2 == nil,
		h.Type == parquet.PageTypeDictionaryPage && h.DictionaryPageHeader == nil:
		return fault.Corrupt("a %v lacks the header of its kind", h.Type)
	case p.isData():
		p.seen++
		if p.values() < 0 {
			return fault.Corrupt("a page claims %d values", p.values())
		}
	}
	return nil
}

// stored returns the current page's body, checked and decrypted.
func (p *pages) stored() ([]byte, error) {
	size, ahead := p.next-p.body, int64(headerGuess)
	if size < smallPage {
		ahead = smallAhead
	}
	b, err := p.read(p.body, size, min(p.next+ahead, p.limit))
	if err != nil {
		return nil, err
	}
	if want := p.header.CRC; want.Valid && !p.env.SkipChecksums {
		got := crc32.ChecksumIEEE(b)
		if got != uint32(want.Value) && (want.Value != 0 || !p.chunk.file.has(zeroChecksums, nil)) {
			return nil, fault.Corrupt("the page's checksum is %08x, and its header says %08x", got, uint32(want.Value))
		}
	}
	switch {
	case p.cipher == nil:
		return b, nil
	case p.isData():
		return p.cipher.Open(b, crypt.DataPage, p.seen-1)
	}
	return p.cipher.Open(b, crypt.DictionaryPage, 0)
}

// walk calls visit at each page of a chunk, until that returns false or the pages have
// all of the chunk's values. It returns how many they had.
func (c *chunk) walk(env *format.Env, visit func(*pages) (bool, error)) (values int64, err error) {
	var p pages
	p.open(c, env)
	defer p.close()
	for more := true; more && values < c.values; {
		err := p.advance()
		if err == nil {
			more, err = visit(&p)
		}
		if err != nil {
			return 0, c.wrap(fault.AtOffset(err, p.at))
		}
		if p.isData() {
			values += int64(p.values())
		}
	}
	return values, nil
}

// Pages lends each page header of a chunk to yield, with the offsets of the
// header and the body. column counts the chunks of the row group.
func (f *File) Pages(env *format.Env, group, column int, yield func(h *parquet.PageHeader, at, body int64) bool) error {
	leaf := column
	for f.leaves[leaf].element == nil || int(f.leaves[leaf].column) != column {
		leaf++
	}
	c, err := f.newChunk(group, leaf)
	if err != nil {
		return err
	}
	_, err = c.walk(env, func(p *pages) (bool, error) { return yield(&p.header, p.at, p.body), nil })
	return err
}

// StoredPages lends visit each page of a chunk that is not encrypted: its header, without
// statistics that last, its offset, and all of its bytes. It checks their checksums,
// and that they have the chunk's values.
func (f *File) StoredPages(env *format.Env, group, leaf int, visit func(h *parquet.PageHeader, at int64, stored []byte)) error {
	c, err := f.newChunk(group, leaf)
	if err != nil {
		return err
	}
	ahead := min(copyAhead, env.Limit()/8)
	values, err := c.walk(env, func(p *pages) (bool, error) {
		stored, err := p.read(p.at, p.next-p.at, min(p.next+ahead, p.limit))
		if err == nil {
			_, err = p.stored()
		}
		if err == nil {
			visit(&p.header, p.at, stored)
		}
		return true, err
	})
	if err == nil && values != c.values {
		return c.wrap(fault.AtOffset(fault.Corrupt("the chunk claims %d values, and its pages %d", c.values, values), c.start))
	}
	return err
}
