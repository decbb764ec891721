package read

import (
	"slices"
	"sync/atomic"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// A chunk is the parsed header of one column in one blocklet. It never changes,
// so scans share it.
type chunk struct {
	pages []page
	ends  []int64     // the row after each page of a top-level column
	dict  *dictionary // nil if the values are stored in the pages
	size  int64       // about the memory that it holds

	bounds []atomic.Pointer[format.Bounds] // of the pages, for each member of a group
}

// A form is a way to lay out a page's values.
type form uint8

const (
	formInteger  form = iota // the value is the slot, or base less the slot
	formScaled               // the same, divided by ten to the digits
	formFloat                // IEEE 754
	formDecimal              // big-endian digits
	formDate                 // keys
	formCodes                // of the local dictionary
	formLengths              // each value follows its length
	formChildren             // of a list, map or struct
	formRecords              // of a column group
)

// A page is where some rows of a chunk lie, and how they are encoded.
type page struct {
	offset          int64
	data, ids, runs int32 // the lengths of its three parts
	crc             compact.Optional[int32]
	codec           compress.Codec
	form            form
	delta           bool
	digits          uint8
	width           int // of a slot, or of a length under formLengths
	base            int64
	nulls           []byte // a compressed bit set; nil if it is empty
}

func (p *page) length() int64 { return int64(p.data) + int64(p.ids) + int64(p.runs) }

// start returns the first row of page k.
func (c *chunk) start(k int) int64 {
	if k == 0 {
		return 0
	}
	return c.ends[k-1]
}

// pageOf returns the page that holds a row.
func (c *chunk) pageOf(row int64) int {
	k, _ := slices.BinarySearch(c.ends, row+1)
	return k
}

// parseChunk checks the header of n's chunk, and keeps no reference to it.
func (g *group) parseChunk(n *node, header *carbondata.DataChunk3) (c *chunk, err error) {
	where, length := g.extent(n.chunk), int64(g.info.ColumnDataChunksLength[n.chunk])
	count := len(header.DataChunkList)
	const bytesPerChunk, bytesPerPage = 128, 88
	c = &chunk{pages: make([]page, count), bounds: make([]atomic.Pointer[format.Bounds], n.members()), size: bytesPerChunk + int64(count)*bytesPerPage}
	coded, end := header.LocalDictionary != nil, int64(0)
	for k := range c.pages {
		p, offset := &c.pages[k], int64(header.PageOffset[k])
		err := p.parse(&header.DataChunkList[k], n, coded)
		if err == nil && (offset < end || p.length() != int64(header.PageLength[k]) || offset+p.length() > where.Length-length) {
			err = fault.Corrupt("its %d bytes, %d into the chunk, are out of place", p.length(), offset)
		}
		if err != nil {
			return nil, g.inPage(err, k)
		}
		p.offset, end = where.Offset+length+offset, offset+p.length()
		c.size += int64(len(p.nulls))
	}
	if !n.inner {
		c.ends, err = g.pageEnds(header.DataChunkList)
		if err != nil {
			return nil, err
		}
	}
	if coded && count > 0 {
		c.dict, err = readDictionary(header.LocalDictionary, n.typ, c.pages[0].codec, g.env.Budget)
		if err != nil {
			return nil, err
		}
		c.size += c.dict.size()
	}
	return c, nil
}

// pageEnds checks the rows of a top-level column's pages against the blocklet's.
func (g *group) pageEnds(pages []carbondata.DataChunk2) ([]int64, error) {
	ends, end := make([]int64, len(pages)), int64(0)
	for k := range pages {
		rows := pages[k].NumberOfRowsInpage.Value
		if rows < 0 || rows > encoding.MaxPageRows || len(g.info.RowCountInPage) > 0 && rows != g.info.RowCountInPage[k] {
			return nil, g.inPage(fault.Corrupt("its count of %d rows is not the blocklet's, or is over %d", rows, encoding.MaxPageRows), k)
		}
		end += int64(rows)
		ends[k] = end
	}
	if end != int64(g.info.NumRows) {
		return nil, fault.Corrupt("the pages have %d rows, and the blocklet has %d", end, g.info.NumRows)
	}
	return ends, nil
}

// parse fills p from a page's header. coded says that the chunk has a dictionary.
func (p *page) parse(h *carbondata.DataChunk2, n *node, coded bool) error {
	var known bool
	p.codec, known = codecOf(h.ChunkMeta.CompressorName.Value)
	if !known {
		return fault.Unsupported("the compressor %q", h.ChunkMeta.CompressorName.Value)
	}
	p.data = h.DataPageLength
	p.ids = h.RowidPageLength.Value
	p.runs = h.RLEPageLength.Value
	p.crc = h.CRC
	if p.data <= 0 || p.ids < 0 || p.runs < 0 || (p.ids > 0) != slices.Contains(h.Encoders, carbondata.EncodingInvertedIndex) {
		return fault.Corrupt("%d bytes of data, %d of row ids and %d of runs, under the encodings %v", p.data, p.ids, p.runs, h.Encoders)
	}
	if h.Presence != nil && !isEmpty(p.codec, h.Presence.PresentBitStream) {
		p.nulls = slices.Clone(h.Presence.PresentBitStream)
	}
	if grouped := n.group != nil; h.RowMajor != grouped || slices.Contains(h.Encoders, encoding.RowGroup) != grouped {
		return fault.Unsupported("a page whose row-major flag is %v and whose encodings are %v, against the schema", h.RowMajor, h.Encoders)
	}
	if coded && (n.typ.Kind != column.String || n.group != nil) {
		return fault.Corrupt("a local dictionary on a column of type %v", n.typ)
	}
	if err := p.chooseForm(h, n, coded); err != nil {
		return err
	}
	if p.runs > 0 && p.form != formCodes && p.form != formDate || p.ids > 0 && (n.inner || p.form >= formChildren) {
		return fault.Corrupt("runs or row ids on a page that cannot have them")
	}
	return nil
}

// isEmpty reports whether compressed data is surely that of no bytes.
func isEmpty(codec compress.Codec, data []byte) bool {
	const twoGzipMembers = 40 // where only the last one's size is stated
	n, ok := compress.DecodedLen(codec, data)
	return len(data) == 0 || ok && n == 0 && len(data) < twoGzipMembers
}

func (p *page) chooseForm(h *carbondata.DataChunk2, n *node, coded bool) error {
	for _, e := range h.Encoders {
		switch e {
		case carbondata.EncodingDelta:
			return fault.Unsupported("the DELTA encoding of CarbonData 1.1")
		case carbondata.EncodingBitPacked, carbondata.EncodingRLEIntegral, carbondata.EncodingDirectString, carbondata.EncodingBoolByte:
			return fault.Unsupported("the encoding %v", e)
		}
		if !isKnown(e) {
			return fault.Unsupported("the encoding %v", e)
		}
	}
	switch k := n.typ.Kind; {
	case n.group != nil:
		p.form = formRecords
	case k == column.Struct:
		p.form, p.width = formChildren, 2
	case k == column.List || k == column.Map:
		p.form, p.width = formChildren, 8
	case coded:
		p.form, p.width = formCodes, encoding.CodeBytes
	case n.inner && (k == column.String || k == column.Binary || k == column.Date || k == column.Decimal):
		p.form, p.width = formLengths, 2
		if slices.Contains(h.Encoders, carbondata.EncodingIntLengthComplexChildByteArray) {
			p.width = 4
		}
	case n.stored == carbondata.DataTypeString:
		p.form, p.width = formLengths, 2
	case k == column.String || k == column.Binary:
		p.form, p.width = formLengths, 4
	case k == column.Date:
		p.form, p.width = formDate, 4
	default:
		return p.chooseNumberForm(h, n.typ)
	}
	return nil
}

func (p *page) chooseNumberForm(h *carbondata.DataChunk2, t *column.Type) error {
	if len(h.Encoders) == 0 || h.Encoders[0] < carbondata.EncodingDirectCompress {
		return fault.Unsupported("numbers stored as bytes, as before CarbonData 1.5")
	}
	m, err := encoding.ParseMeta(h.EncoderMeta)
	if err != nil {
		return err
	}
	kind, storage := h.Encoders[0], vec.StorageOf(t)
	p.width = m.Storage.Width()
	p.delta = kind == carbondata.EncodingAdaptiveDeltaIntegral || kind == carbondata.EncodingAdaptiveDeltaFloating
	floating := kind == carbondata.EncodingAdaptiveFloating || kind == carbondata.EncodingAdaptiveDeltaFloating
	integral := kind == carbondata.EncodingAdaptiveIntegral || kind == carbondata.EncodingAdaptiveDeltaIntegral
	direct, isFloat := kind == carbondata.EncodingDirectCompress, storage == vec.Float32 || storage == vec.Float64
	fits := p.width > 0 && !m.Storage.IsFloat() && !(p.delta && p.width == 8)
	switch {
	case storage == vec.Bytes:
		p.form = formDecimal
		p.width = encoding.DecimalWidth(t.Precision)
		fits = direct && m.Storage == encoding.TypeDecimal
	case isFloat && direct:
		p.form, fits = formFloat, m.Storage.IsFloat() && p.width == storage.Width()
	case isFloat:
		p.form, fits = formScaled, fits && (integral || floating && m.Digits >= 0 && int(m.Digits) < len(encoding.PowersOfTen))
		if floating {
			p.digits = uint8(m.Digits)
		}
	default:
		p.form, fits = formInteger, fits && (direct || integral) && p.width <= storage.Width()
	}
	if !fits || p.delta && isFloat != m.Value.IsFloat() {
		return fault.Corrupt("the encoding %v, with storage type %d and %d digits, does not suit %v", kind, m.Storage, m.Digits, t)
	}
	if p.delta {
		p.base, err = m.Top(t, p.digits)
	}
	return err
}

func codecOf(compressor string) (c compress.Codec, known bool) {
	switch compressor {
	case "", "snappy":
		return compress.Snappy, true
	case "zstd":
		return compress.Zstd, true
	}
	return compress.Gzip, compressor == "gzip"
}
