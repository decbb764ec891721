package write

import (
	"bytes"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/bloom"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// A mode is what a chunk does with its next values.
type mode uint8

const (
	sampling mode = iota // holds them until the first page is full, and then chooses
	coding               // looks them up in the dictionary
	direct               // encodes them page by page
)

// A chunk is one leaf's part of the open row group.
//
// Its mode only moves forward until reset. A page holds whole rows, which an offset index
// requires (PageIndex.md). The dictionary page comes first in the file and is finished
// last, so entries only grows while pages refer to it (Encodings.md, "Dictionary Encoding").
type chunk struct {
	w    *Writer
	leaf *leaf
	load int64 // bytes of the job in hand
	err  error // of that job

	mode       mode
	encoding   parquet.Encoding // of values outside the dictionary
	entries    values
	dictionary dictionary // of entries

	// The open page. While coding, values is working memory.
	levels
	values  values
	codes   []uint32
	rows    int
	size    int64
	payload int64 // bytes in the values that codes stand for
	// Of numbers that codes stand for: the extremes of each batch, and how many are NaN.
	// Finding those at once costs less than looking the page's codes up again.
	extremes values
	nans     int

	// The pages before it.
	pages      []*page  // once it is finished, with the dictionary page first
	waiting    []*draft // those of only nulls, while the mode is sampling
	pagedRows  int64
	geospatial *geospatial // nil for other types
	hashes     []uint64
	filter     bloom.Filter
	offset     int64 // in the file, once the group has ended
}

func newChunk(w *Writer, l *leaf) *chunk {
	c := &chunk{w: w, leaf: l, values: l.newValues(), entries: l.newValues()}
	c.dictionary = c.entries.asDictionary()
	c.reset()
	return c
}

// reset readies c for the next row group.
func (c *chunk) reset() {
	c.freePages()
	c.dictionary.reset()
	c.pagedRows = 0
	c.geospatial = newGeospatial(c.leaf.typ)
	c.filter = nil
	c.encoding, _ = c.leaf.direct(c.leaf.encoding)
	switch {
	case c.leaf.encoding == format.Dictionary:
		c.mode = coding
	case c.leaf.encoding == format.Auto && c.leaf.physical != parquet.TypeBoolean:
		c.mode = sampling
	default:
		c.mode = direct
	}
	c.startWithCategories()
}

// pageBytes returns the size at which the open page ends.
func (c *chunk) pageBytes(b *column.Batch, from, to int) int64 {
	usual := c.w.tuning.pageBytes
	if c.leaf.physical == parquet.TypeByteArray {
		usual = c.w.tuning.textPageBytes
	}
	if n := min(fewRows-c.rows, to-from); n > 0 && c.w.options.PageBytes == 0 {
		return min(max(c.size+c.leaf.extent(b, from, from+n), usual), roomyPageBytes)
	}
	return usual
}

// write adds some rows of b. Pages end only between rows.
func (c *chunk) write(b *column.Batch, from, to int, s *scratch) error {
	for from < to {
		room := c.pageBytes(b, from, to) - c.size
		if c.mode == coding {
			room = min(room, int64(c.w.options.DictionaryBytes))
		}
		want := min(to-from, c.w.tuning.pageRows-c.rows)
		n, size := fit(want, max(room, 0), func(n int) int64 { return c.leaf.extent(b, from, from+n) })
		if size > maxPageBytes {
			return fault.Limit("a row has %d bytes in this column, and the most is %d", size, maxPageBytes)
		}
		if size > room && c.rows > 0 && (c.mode != coding || size > roomyPageBytes) {
			c.endPage(s)
			continue
		}
		added, err := c.add(b, from, from+n, size, s)
		if err != nil {
			return err
		}
		if added {
			from += n
		}
		full := n < want
		if c.mode == coding {
			full = c.size >= c.w.tuning.pageBytes
		}
		if !added || full || c.rows == c.w.tuning.pageRows {
			c.endPage(s)
		}
		if !added {
			c.mode = direct
		}
	}
	return nil
}

// add puts rows of about size bytes into the open page. It reports false, and
// adds nothing, if they would overfill the dictionary.
func (c *chunk) add(b *column.Batch, from, to int, size int64, s *scratch) (bool, error) {
	reps, defs := len(c.reps), len(c.defs)
	v, sel, err := c.leaf.shred(&c.levels, b, from, to, s)
	switch {
	case err != nil || sel.len() == 0:
	case c.mode == coding:
		entries := c.entries.len()
		codes := len(c.codes)
		payload := c.payload
		err = c.code(v, sel, s)
		if err == nil && c.dictionaryBytes() > c.dictionaryLimit() {
			c.entries.truncate(entries)
			c.reps, c.defs = c.reps[:reps], c.defs[:defs]
			c.codes = c.codes[:codes]
			c.payload = payload
			c.values.truncate(0)
			return false, nil
		}
		c.dropCoded()
	default:
		err = c.values.add(v, sel)
	}
	c.rows, c.size = c.rows+to-from, c.size+size
	if c.mode == coding {
		c.size = 4 * int64(max(c.rows, len(c.defs)))
	}
	return err == nil, err
}

func (c *chunk) dictionaryBytes() int { return c.entries.size(0, c.entries.len()) }

// code appends the codes of the selected values.
func (c *chunk) code(v *column.Vector, sel selection, s *scratch) error {
	var codes []uint32
	c.codes, codes = extend(c.codes, sel.len())
	if v.Dict != nil && v.Dict.Len <= sel.len() {
		return c.recode(codes, v, sel, s)
	}
	if d, ok := c.dictionary.(*bytesDictionary); ok && v.Dict == nil && sel.slots == nil && c.leaf.heldAsStored() {
		d.codeRange(codes, v.Data, v.Offsets[sel.from:])
		c.payload += int64(v.Offsets[sel.to] - v.Offsets[sel.from])
		return nil
	}
	if err := c.values.add(v, sel); err != nil {
		return err
	}
	c.dictionary.code(codes, c.values)
	c.payload += payloadOf(c.values)
	return nil
}

// dropCoded empties values, which the open page now has as codes.
func (c *chunk) dropCoded() {
	if n, ok := c.values.(interface{ keepExtremes(values) int }); ok && c.values.len() > 0 {
		if c.extremes == nil {
			c.extremes = c.leaf.newValues()
		}
		c.nans += n.keepExtremes(c.extremes)
	}
	c.values.truncate(0)
}

// recode is code for a vector with a small dictionary of its own, whose entries
// it looks up once each.
func (c *chunk) recode(codes []uint32, v *column.Vector, sel selection, s *scratch) error {
	if sel.slots == nil {
		copy(codes, v.Codes[sel.from:])
	}
	for i, slot := range sel.slots {
		codes[i] = v.Codes[slot]
	}
	s.seen, s.lengths = vec.Resize(s.seen, v.Dict.Len), s.lengths[:0]
	clear(s.seen)
	for _, code := range codes {
		if s.seen[code] == 0 {
			s.seen[code], s.lengths = 1, append(s.lengths, int32(code))
			if len(s.lengths) == len(s.seen) {
				break
			}
		}
	}
	entries := *v.Dict
	entries.Type = v.Type
	if err := c.values.add(&entries, selection{slots: s.lengths}); err != nil {
		return err
	}
	s.distinct, s.remap = vec.Resize(s.distinct, len(s.lengths)), vec.Resize(s.remap, v.Dict.Len)
	c.dictionary.code(s.distinct, c.values)
	c.values.truncate(0)
	remap := s.remap
	for i, code := range s.lengths {
		remap[code] = s.distinct[i]
	}
	for i, code := range codes {
		codes[i] = remap[code]
	}
	if a, ok := c.entries.(*byteArrays); ok {
		c.payload += a.total(codes)
	}
	return nil
}

// payloadOf returns the bytes in values that are byte arrays, without lengths.
func payloadOf(v values) int64 {
	if a, ok := v.(*byteArrays); ok {
		return int64(len(a.data))
	}
	return 0
}

// endPage closes the open page, if it has any rows. It does only what needs the chunk's
// state, and leaves the rest to the page's draft.
func (c *chunk) endPage(s *scratch) {
	if c.rows == 0 {
		return
	}
	if c.mode == sampling && c.values.len() > 0 {
		c.choose(c.expectedValues(), s)
	}
	c.storeWaiting(s)
	p := &page{kind: parquet.PageTypeDataPage, number: len(c.pages), firstRow: c.pagedRows, rows: c.rows, values: max(c.rows, len(c.defs))}
	if c.w.options.PageV2 {
		p.kind = parquet.PageTypeDataPageV2
	}
	c.pages, c.pagedRows = append(c.pages, p), c.pagedRows+int64(c.rows)
	d := draft{page: p, levels: c.levels}
	if c.mode == coding {
		p.nulls, p.payload = p.values-len(c.codes), c.payload
		d.codes = c.codes
		c.boundCodes(p, s)
	} else {
		p.nulls, p.payload = p.values-c.values.len(), payloadOf(c.values)
		d.values = c.values
	}
	if c.geospatial != nil {
		c.geospatial.add(c.values.(*byteArrays))
	}
	if c.mode != coding && c.leaf.bloom {
		c.hashes = c.values.hashes(c.hashes)
	}
	c.setEncoding(&d)
	size := d.size()
	switch {
	case c.mode == sampling:
		c.waiting = append(c.waiting, c.detach(d))
	case c.w.defers(size):
		c.storeLater(c.detach(d), size)
	default:
		c.store(&d, s)
	}
	c.values.truncate(0)
	c.reps = c.reps[:0]
	c.defs = c.defs[:0]
	c.codes = c.codes[:0]
	c.rows = 0
	c.size = 0
	c.payload = 0
}

// setEncoding makes a page one of the chunk's present mode.
func (c *chunk) setEncoding(d *draft) {
	d.page.encoding = c.encoding
	if c.mode == coding {
		d.page.encoding, d.entries = parquet.EncodingRLEDictionary, c.entries.len()
	}
}

// storeWaiting gives the pages of nulls before the first value the encoding of the
// pages after them, once that is chosen. Some readers cannot take a change of it.
func (c *chunk) storeWaiting(s *scratch) {
	if c.mode == sampling {
		return
	}
	for _, d := range c.waiting {
		c.setEncoding(d)
		c.store(d, s)
		d.release()
	}
	c.waiting = nil
}

// boundCodes finds the bounds of a page of codes. It leaves byte arrays in values, each at least once.
func (c *chunk) boundCodes(p *page, s *scratch) {
	if c.extremes != nil {
		p.setBounds(c.leaf, c.extremes)
		p.nans = c.nans
		c.extremes.truncate(0)
		c.nans = 0
		return
	}
	c.gatherDistinct(s)
	p.setBounds(c.leaf, c.values)
	if p.nans > 0 {
		c.values.gather(c.entries, c.codes) // to count the NaNs with their repeats
		p.setBounds(c.leaf, c.values)
	}
}

// gatherDistinct makes values the entries that the open page uses.
func (c *chunk) gatherDistinct(s *scratch) {
	s.seen, s.distinct = vec.Resize(s.seen, c.entries.len()), s.distinct[:0]
	seen := s.seen
	clear(seen)
	for some := range slices.Chunk(c.codes, 8*len(seen)+64) {
		mark(seen, some)
		if bytes.IndexByte(seen, 0) < 0 {
			break
		}
	}
	for code := 0; code < len(seen); code++ {
		if seen[code] == 0 {
			skip := bytes.IndexByte(seen[code:], 1)
			code += skip
			if skip < 0 {
				break
			}
		}
		s.distinct = append(s.distinct, uint32(code))
	}
	c.values.gather(c.entries, s.distinct)
}

func mark(seen []byte, codes []uint32) {
	for ; len(codes) >= 4; codes = codes[4:] {
		seen[codes[0]] = 1
		seen[codes[1]] = 1
		seen[codes[2]] = 1
		seen[codes[3]] = 1
	}
	for _, code := range codes {
		seen[code] = 1
	}
}

// finish ends the last page, makes the dictionary page and Bloom filter, and gives up
// the memory that it took to make them.
func (c *chunk) finish(s *scratch) error {
	if c.mode == sampling && c.values.len() == 0 {
		c.mode = direct
	} else if c.mode == sampling {
		c.choose(int64(c.values.len()), s)
	}
	c.storeWaiting(s)
	c.endPage(s)
	c.checkCategories()
	if n := c.entries.len(); c.pages[0].encoding == parquet.EncodingRLEDictionary {
		p := &page{kind: parquet.PageTypeDictionaryPage, encoding: parquet.EncodingPlain, values: n}
		c.pages = slices.Insert(c.pages, 0, p)
		s.page = c.entries.encode(s.page[:0], parquet.EncodingPlain, 0, n, s)
		p.err = c.compress(p, s)
	}
	if c.leaf.bloom {
		c.hashes = c.entries.hashes(c.hashes)
		c.filter = bloom.Build(c.hashes)
	}
	c.dictionary.reset()
	c.values.release()
	c.extremes = nil
	c.reps, c.defs = release(c.reps), release(c.defs)
	c.codes, c.hashes = release(c.codes), nil
	return nil
}
