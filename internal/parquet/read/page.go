package read

import (
	"math"
	"math/bits"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/encoding"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// A dataPage decodes the levels and values of a chunk's current data page.
//
// Levels and values advance apart. The page has a level for each slot, and a value only
// where the definition level is the leaf's highest (README.md, "Nulls"). Levels are
// decoded as they are taken. A value that is passed over is only counted in skipped, so
// the values of a page that gives no row are never decompressed.
type dataPage struct {
	pages
	conversion
	storage       vec.Storage
	dict          *dictionary
	dictionaryEnd int64 // in the file, if an index leads past it
	dictionaryUse dictionaryUse

	// expected is about how many rows of the chunk will be read, if they are few
	// and an index finds them; else 0. Pages and dictionaries are then decoded in part.
	expected int

	lookahead lookahead

	left       int // levels not yet taken
	defs, reps encoding.Hybrid

	body     body
	offset   int // of the values in the body
	encoding parquet.Encoding
	taken    int // values read or passed over
	skipped  int // values to pass over before the next are read
	ready    int // values that the decoder can reach, or -1 before it starts
	codes    encoding.Hybrid

	decoder     encoding.Decoder // of the last page that was not coded
	decoderFor  parquet.Encoding
	decoderSize int64 // that is taken from the budget
}

func (d *dataPage) open(c *chunk, env *format.Env) {
	d.pages.open(c, env)
	d.conversion = c.file.conversion(c.leaf)
	d.storage = vec.StorageOf(c.typ)
	d.left = 0
	d.expected = 0
	d.dictionaryUse = unused
	d.dictionaryEnd = c.end
}

// release gives back what the pages so far have needed.
func (d *dataPage) release() {
	d.lookahead.stop()
	d.pages.close()
	d.body.close(d.env.Budget)
	d.env.Release(d.decoderSize)
	d.decoderSize = 0
	d.decoder = nil
	d.defs = encoding.Hybrid{}
	d.reps = encoding.Hybrid{}
	d.codes = encoding.Hybrid{}
	d.leaveDictionary()
}

func (d *dataPage) close() {
	d.release()
	d.env = nil
	d.chunk = nil
	d.dict = nil
}

// load begins the data page whose header has just been read. Values wait until
// they are needed.
func (d *dataPage) load() error {
	d.keepHeader()
	if err := d.loadBody(); err != nil {
		return err
	}
	c := d.chunk
	d.left = d.values()
	d.offset = 0
	d.taken = 0
	d.skipped = 0
	d.ready = -1
	d.encoding = d.valueEncoding()
	if !isCoded(d.encoding) {
		d.leaveDictionary()
	}
	if d.header.Type == parquet.PageTypeDataPage {
		h := d.header.DataPageHeader
		if err := d.startLevels(&d.reps, c.maxRep, h.RepetitionLevelEncoding); err != nil {
			return err
		}
		return d.startLevels(&d.defs, c.maxDef, h.DefinitionLevelEncoding)
	}
	reps := d.header.DataPageHeaderV2.RepetitionLevelsByteLength
	d.reps.Start(d.body.levels[:reps], bits.Len8(c.maxRep))
	d.defs.Start(d.body.levels[reps:], bits.Len8(c.maxDef))
	return nil
}

// startLevels begins the levels at d.offset in a version 1 page, and moves past them.
func (d *dataPage) startLevels(h *encoding.Hybrid, top uint8, e parquet.Encoding) error {
	const usualLevels = 256 // bytes
	if top == 0 {
		return nil
	}
	b := &d.body
	width := bits.Len8(top)
	reach := d.body.size
	if d.expected > 0 && e == parquet.EncodingRLE {
		reach = d.offset + usualLevels
	}
	if err := d.decompress(b, reach); err != nil {
		return err
	}
	data := b.plain[d.offset:]
	switch e {
	case parquet.EncodingRLE:
		levels, _, err := encoding.CutPrefixed(data)
		if err != nil && !b.isWhole() {
			err = d.decompress(b, b.size)
			if err == nil {
				levels, _, err = encoding.CutPrefixed(b.plain[d.offset:])
			}
		}
		h.Start(levels, width)
		d.offset += 4 + len(levels)
		return err
	case parquet.EncodingBitPacked:
		size := (int64(d.left)*int64(width) + 7) / 8
		if size > int64(len(data)) {
			return encoding.ErrShort
		}
		lowBitsFirst(data[:size], width)
		h.StartPacked(data[:size], width)
		d.offset += int(size)
		return nil
	}
	return fault.Corrupt("levels cannot have the encoding %v", e)
}

// lowBitsFirst repacks, in place, values whose high bits come first.
func lowBitsFirst(data []byte, width int) {
	for group := range slices.Chunk(data, width) {
		var in, out uint64
		for i, b := range group {
			in |= uint64(b) << (56 - 8*i)
		}
		for i := range 8 {
			out |= in << (i * width) >> (64 - width) << (i * width)
		}
		for i := range group {
			group[i] = byte(out >> (8 * i))
		}
	}
}

// A cursor is the part of a decoder that codes have too.
type cursor interface {
	Start(data []byte) error
	Skip(n int) error
}

// A codeCursor starts on the codes of a page, which follow their width.
type codeCursor struct{ *encoding.Hybrid }

func (c codeCursor) Start(data []byte) error {
	if len(data) == 0 {
		return encoding.ErrShort
	}
	if data[0] > 32 {
		return fault.Corrupt("dictionary indexes cannot have %d bits", data[0])
	}
	c.Hybrid.Start(data[1:], int(data[0]))
	return nil
}

func (d *dataPage) cursor() (_ cursor, err error) {
	e := d.encoding
	if isCoded(e) {
		return codeCursor{&d.codes}, nil
	}
	if d.decoder == nil || d.decoderFor != e {
		d.decoderFor = e
		d.decoder, err = encoding.New(e, d.shape, d.env.Budget)
	}
	return d.decoder, err
}

// chargeDecoder counts the most memory that a started decoder has needed against the budget.
func (d *dataPage) chargeDecoder() error {
	more := encoding.StateSize(d.decoder) - d.decoderSize
	if more <= 0 {
		return nil
	}
	if err := d.env.Take(more); err != nil {
		return err
	}
	d.decoderSize += more
	return nil
}

// prepare brings the page's decoder to the next value, with n more in its reach.
func (d *dataPage) prepare(n int) error {
	if d.skipped == 0 && n <= d.ready-d.taken {
		return nil
	}
	c, err := d.cursor()
	if err != nil {
		return err
	}
	skip := d.skipped
	if end := d.taken + d.skipped + n; end > d.ready {
		skip = end - n
		if !d.startPart(c, end, n) {
			if err := d.decompress(&d.body, d.body.size); err != nil {
				return err
			}
			if err := c.Start(d.body.plain[d.offset:]); err != nil {
				return err
			}
			d.ready = math.MaxInt
		}
		if err := d.chargeDecoder(); err != nil {
			return err
		}
	}
	d.taken, d.skipped = d.taken+d.skipped, 0
	return c.Skip(skip)
}

// startPart starts c on a part of the page that has the first end values, if only
// the last n of them are wanted and that is likely to save time.
func (d *dataPage) startPart(c cursor, end, n int) bool {
	b := &d.body
	if d.ready >= 0 { // the rows are not so few after all
		d.expected = 0
	}
	inOrder := isCoded(d.encoding) || d.encoding == parquet.EncodingPlain || d.encoding == parquet.EncodingDeltaBinaryPacked
	if d.expected == 0 || !inOrder || n > d.values()/8 || b.isWhole() || d.decompress(b, b.guess(d.offset, end, d.values())) != nil {
		return false
	}
	data := b.plain[d.offset:]
	if b.isWhole() || c.Start(data) != nil || c.Skip(end) != nil || c.Start(data) != nil {
		return false
	}
	d.ready = end
	return true
}

// mixes reports whether v has bytes in one form, coded or not, and the page the other.
func (d *dataPage) mixes(v *column.Vector) bool {
	return d.storage == vec.Bytes && v.Len > 0 && (v.Dict != nil) != isCoded(d.encoding)
}

// fit returns how many of the next n values, at least one, take about room bytes.
func (d *dataPage) fit(n, room int) (int, error) {
	if d.shape.Storage != vec.Bytes || isCoded(d.encoding) {
		return n, nil
	}
	switch err := d.prepare(n); {
	case err == nil:
		return d.decoder.Fit(n, room), nil
	case d.ready >= 0:
		return 0, err
	}
	return n, nil // a page of nulls may have no values to start, or else read fails too
}

// read appends the next n values to v, which has no nulls.
func (d *dataPage) read(v *column.Vector, n int) error {
	if n == 0 {
		return nil
	}
	if err := d.prepare(n); err != nil {
		return err
	}
	d.taken += n
	if isCoded(d.encoding) {
		return d.readCoded(v, n)
	}
	if v.Dict != nil { // a row goes on past the last coded page
		dict, codes := v.Dict, v.Codes
		v.Reset(v.Type)
		if err := appendEntries(v, dict, codes, d.env.Budget); err != nil {
			return err
		}
	}
	return d.conversion.read(v, d.decoder, n)
}
