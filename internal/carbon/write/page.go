package write

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/kernel/le"
	"github.com/colophon/colophon/internal/vec"
)

// An encoder is the memory that one goroutine encodes pages in.
type encoder struct {
	compressor string
	codec      compress.Codec
	noNulls    *carbondata.PresenceMeta

	plain, ids, runs []byte // the parts of the page in hand
	numbers          []int64
	order            []int32
	codes, sorted    []uint32
}

func newEncoder(codec compress.Codec) *encoder {
	e := &encoder{compressor: codec.String(), codec: codec}
	e.noNulls = &carbondata.PresenceMeta{PresentBitStream: e.compress(nil, nil)}
	return e
}

func (e *encoder) compress(dst, src []byte) []byte {
	return compress.Encode(e.codec, compress.Fast, dst, src)
}

// A chunkWriter holds the encoded pages of one column of the current blocklet.
type chunkWriter struct {
	header carbondata.DataChunk3
	data   []byte
	span   span

	dict       *dictionaryBuilder // nil once it has been outgrown
	coded      []codedPage
	codedBytes int64 // of the values of those pages
}

// pageHeaderBytes is about what a page's header takes in memory.
const pageHeaderBytes = 400

// encodePage encodes the gathered values of t, and of the rest of its group if it
// is the first, and empties it.
func (e *encoder) encodePage(t *target) error {
	switch {
	case t.group != nil && t.group.members[0] != t:
		return nil
	case t.group != nil:
		e.encodeRecords(t)
		return nil
	case t.children != nil:
		e.encodeContainers(t)
	case t.dict != nil:
		if err := e.encodeCoded(t); err != nil {
			return err
		}
	default:
		e.encodeLeaf(t, &t.values)
	}
	t.counts, t.count = t.counts[:0], 0
	if t.children == nil {
		t.values.Reset(&t.typ)
	}
	return nil
}

// begin starts a page, and returns its header.
func (e *encoder) begin(rows int) carbondata.DataChunk2 {
	e.plain = e.plain[:0]
	e.ids = e.ids[:0]
	e.runs = e.runs[:0]
	return carbondata.DataChunk2{
		ChunkMeta: carbondata.ChunkCompressionMeta{CompressionCodec: carbondata.CompressionCodecDeprecated, CompressorName: compact.Some(e.compressor)},
		Presence:  e.noNulls, Encoders: []carbondata.Encoding{}, MinMax: new(carbondata.BlockletMinMaxIndex), NumberOfRowsInpage: compact.Some(int32(rows)),
	}
}

// end adds the page in hand, whose values have that span, to t's chunk.
func (e *encoder) end(t *target, h *carbondata.DataChunk2, s span, hasNulls bool) {
	t.span.merge(s, &t.typ)
	t.addBounds(h.MinMax, s)
	if hasNulls && t.dimension() && t.typ.Kind != column.Date {
		h.MinMax.MinValues[0] = nil // or Java's > would take the nulls
	}
	e.store(t, h)
}

// store compresses the page in hand into t's chunk.
func (e *encoder) store(t *target, h *carbondata.DataChunk2) {
	if len(e.ids) > 0 {
		h.Encoders = append(h.Encoders, carbondata.EncodingInvertedIndex)
		h.RowidPageLength, h.SortState = compact.Some(int32(len(e.ids))), compact.Some(carbondata.SortStateSortExplicit)
	}
	if len(e.runs) > 0 {
		h.RLEPageLength = compact.Some(int32(len(e.runs)))
		if !slices.Contains(h.Encoders, carbondata.EncodingRLE) {
			h.Encoders = append(h.Encoders, carbondata.EncodingRLE)
		}
	}
	if t.inner() || t.children != nil {
		h.Encoders = append(h.Encoders, carbondata.EncodingIntLengthComplexChildByteArray)
	}
	start := len(t.data)
	t.data = e.compress(t.data, e.plain)
	h.DataPageLength = int32(len(t.data) - start)
	t.data = append(append(t.data, e.ids...), e.runs...)
	h.CRC = compact.Some(encoding.Checksum(t.data[start:]))
	t.header.DataChunkList = append(t.header.DataChunkList, *h)
	t.header.PageOffset, t.header.PageLength = append(t.header.PageOffset, int32(start)), append(t.header.PageLength, int32(len(t.data)-start))
}

// encoderMeta returns a page's metadata. limits is its maximum and what follows.
// The column's name is left out, since no reader needs it.
func (e *encoder) encoderMeta(t *target, m encoding.Meta, limits []byte) [][]byte {
	scale, precision := int64(-1), int64(-1)
	if m.Value == encoding.TypeDecimal {
		scale, precision = int64(t.typ.Scale), int64(t.typ.Precision)
	}
	b := append(make([]byte, 0, 2+encoding.MetaMaxAt+len(limits)+2+len(e.compressor)), 0, 0, byte(m.Value), m.Role)
	b = append(appendSigned(appendSigned(b, scale, 4), precision, 4), byte(m.Storage))
	b = append(append(appendSigned(b, int64(m.Digits), 4), 0), limits...)
	return [][]byte{append(appendSigned(b, int64(len(e.compressor)), 2), e.compressor...)}
}

// asByteArray makes h that of a page of bytes in a complex column.
func (e *encoder) asByteArray(t *target, h *carbondata.DataChunk2, role byte) {
	h.Encoders = append(h.Encoders, carbondata.EncodingDirectCompress)
	h.EncoderMeta = e.encoderMeta(t, encoding.Meta{Value: encoding.TypeBytes, Storage: encoding.TypeBytes, Role: role}, nil)
}

func (e *encoder) encodeContainers(t *target) {
	h, role := e.begin(t.count+len(t.counts)), byte(encoding.RoleArray)
	if t.stored == carbondata.DataTypeStruct {
		role = encoding.RoleStruct
	}
	for range t.count {
		e.plain = binary.BigEndian.AppendUint16(e.plain, uint16(len(t.children)))
	}
	next := int32(0)
	for _, n := range t.counts {
		e.plain = binary.BigEndian.AppendUint64(e.plain, uint64(n)<<32|uint64(next*min(n, 1)))
		next += n
	}
	e.asByteArray(t, &h, role)
	e.end(t, &h, span{}, false)
}

// encodeLeaf encodes v as a page of t, with no dictionary.
func (e *encoder) encodeLeaf(t *target, v *column.Vector) {
	h, hasNulls := e.begin(v.Len), vec.NullCount(v) > 0
	var s span
	switch k := t.typ.Kind; {
	case t.inner() && (k == column.Binary || k == column.Date || k == column.Decimal):
		e.encodeLeafBytes(t, v)
		e.asByteArray(t, &h, encoding.RoleLeaf)
	case k == column.String || k == column.Binary:
		e.encodeStrings(t, v, hasNulls)
		e.describeStrings(t, &h)
		if !t.inner() {
			s = bytesSpan(v)
		}
	case k == column.Date:
		s = e.encodeDates(t, v, hasNulls)
		h.Encoders = append(h.Encoders, carbondata.EncodingDictionary, carbondata.EncodingRLE)
	default:
		s = e.encodeNumbers(t, v, &h)
		if hasNulls {
			h.Presence = &carbondata.PresenceMeta{PresentBitStream: e.compress(nil, nullBits(v))}
		}
	}
	e.end(t, &h, s, hasNulls)
}

func nullBits(v *column.Vector) []byte {
	set := make([]byte, 0, 8*vec.Words(v.Len))
	for _, word := range v.Valid[:vec.Words(v.Len)] {
		set = binary.LittleEndian.AppendUint64(set, ^word)
	}
	set = set[:(v.Len+7)/8]
	if v.Len%8 != 0 {
		set[len(set)-1] &= 1<<(v.Len%8) - 1
	}
	return bytes.TrimRight(set, "\x00")
}

func (e *encoder) describeStrings(t *target, h *carbondata.DataChunk2) {
	if t.inner() {
		e.asByteArray(t, h, encoding.RoleLeaf)
	} else if t.stored != carbondata.DataTypeString {
		h.Encoders = append(h.Encoders, carbondata.EncodingDirectCompressVarchar)
	}
}

func (e *encoder) encodeStrings(t *target, v *column.Vector, hasNulls bool) {
	inverted := t.inverted && !hasNulls // with nulls, Java's filters go wrong
	if inverted {
		e.invert(v.Len, func(i, j int32) int { return bytes.Compare(v.Bytes(int(i)), v.Bytes(int(j))) })
	}
	plain, short := slices.Grow(e.plain, len(v.Data)+4*v.Len), t.stored == carbondata.DataTypeString && !t.inner()
	for i := range v.Len {
		if inverted {
			i = int(e.order[i])
		}
		value := storedBytes(v, i)
		if short {
			plain = binary.BigEndian.AppendUint16(plain, uint16(len(value)))
		} else {
			plain = binary.BigEndian.AppendUint32(plain, uint32(len(value)))
		}
		plain = append(plain, value...)
	}
	e.plain = plain
}

// encodeLeafBytes encodes the binaries, dates and decimals of a complex column.
func (e *encoder) encodeLeafBytes(t *target, v *column.Vector) {
	for i := range v.Len {
		start := len(e.plain) + 4
		e.plain = append(e.plain, 0, 0, 0, 0)
		switch {
		case v.IsNull(i):
		case t.typ.Kind == column.Binary:
			e.plain = append(e.plain, v.Bytes(i)...)
		case t.typ.Kind == column.Date:
			e.plain = binary.BigEndian.AppendUint32(e.plain, uint32(column.Values[int32](*v)[i]+encoding.DateOffset)^1<<31)
		case t.typ.Precision > vec.MaxInt64Precision:
			e.plain = t.appendDecimal(e.plain, 0, v.Bytes(i))
		default:
			e.plain = t.appendDecimal(e.plain, column.Values[int64](*v)[i], nil)
		}
		binary.BigEndian.PutUint32(e.plain[start-4:], uint32(len(e.plain)-start))
	}
}

func (e *encoder) encodeDates(t *target, v *column.Vector, hasNulls bool) span {
	s := e.dateKeys(v)
	e.encodeKeys(e.codes, 4, t.inverted && !hasNulls, true)
	return s
}

// dateKeys fills e.codes with the keys of v, and returns their span.
func (e *encoder) dateKeys(v *column.Vector) span {
	e.codes = vec.Resize(e.codes, v.Len)
	keys := e.codes
	low := uint32(math.MaxUint32)
	high := uint32(0)
	for i, day := range column.Values[int32](*v) {
		key := uint32(day + encoding.DateOffset)
		if v.IsNull(i) {
			key = encoding.NullDate
		}
		keys[i] = key
		low = min(low, key)
		high = max(high, key)
	}
	return span{set: true, low: int64(low), high: int64(high)}
}

// minRun is the least mean length of runs that beats compressing the repeats.
const minRun = 16

// encodeKeys stores dictionary codes or date keys at a width of 3 or 4 bytes.
func (e *encoder) encodeKeys(keys []uint32, width int, invert, mayRun bool) {
	if invert {
		e.invert(len(keys), func(i, j int32) int { return cmp.Compare(keys[i], keys[j]) })
		e.sorted = vec.Resize(e.sorted, len(keys))
		for i, row := range e.order {
			e.sorted[i] = keys[row]
		}
		keys = e.sorted
	}
	runs := 1
	for i := 1; i < len(keys) && runs*minRun <= len(keys); i++ {
		if keys[i] != keys[i-1] {
			runs++
		}
	}
	plain, shift := vec.Resize(e.plain, width*len(keys)+1), uint(32-8*width)&31
	if !mayRun || runs*minRun > len(keys) {
		for i, key := range keys {
			le.Store32(plain, width*i, bits.ReverseBytes32(key<<shift))
		}
		e.plain = plain[:width*len(keys)]
		return
	}
	for run, start := 0, 0; start < len(keys); run++ {
		end := start + 1
		for end < len(keys) && keys[end] == keys[start] {
			end++
		}
		le.Store32(plain, width*run, bits.ReverseBytes32(keys[start]<<shift))
		e.runs, start = binary.BigEndian.AppendUint32(e.runs, uint32(start<<16|(end-start))), end
	}
	e.plain = plain[:width*runs]
}

// invert puts the page's rows into e.order, sorted, and their ids into e.ids.
func (e *encoder) invert(rows int, compare func(i, j int32) int) {
	e.order = vec.Resize(e.order, rows)
	for i := range e.order {
		e.order[i] = int32(i)
	}
	slices.SortFunc(e.order, func(i, j int32) int { return cmp.Or(compare(i, j), int(i-j)) })
	var starts []byte
	e.ids = append(e.ids, 0, 0, 0, 0)
	for i := 0; i < rows; {
		end := i + 1
		for end < rows && e.order[end] == e.order[end-1]+1 {
			end++
		}
		if end-i > 3 { // a range takes three numbers
			starts = binary.BigEndian.AppendUint16(starts, uint16((len(e.ids)-4)/2))
			e.ids = binary.BigEndian.AppendUint16(e.ids, uint16(e.order[i]))
			i = end - 1
		}
		for ; i < end; i++ {
			e.ids = binary.BigEndian.AppendUint16(e.ids, uint16(e.order[i]))
		}
	}
	binary.BigEndian.PutUint32(e.ids, uint32(len(e.ids)-4))
	e.ids = append(e.ids, starts...)
}
