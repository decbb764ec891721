package write

import (
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/kernel/le"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
)

// A dictionaryBuilder numbers the distinct strings of one chunk as they appear.
type dictionaryBuilder struct {
	maxValues, maxBytes int

	data    []byte
	entries []dictionaryEntry
	table   []uint32 // open addressing: an entry's number plus one
	hasNull bool
}

type dictionaryEntry struct {
	head       uint64 // the first bytes, which settle most comparisons
	start, end int32
	page       int // the last page that used it, plus one
}

// A codedPage is what it takes to write a page again without the dictionary.
type codedPage struct {
	codes []byte // in row order, under Snappy; nil if the page itself has them so
	rows  int
}

var dictionarySeed = maphash.MakeSeed()

func (d *dictionaryBuilder) value(entry uint32) []byte {
	return d.data[d.entries[entry].start:d.entries[entry].end]
}

func (d *dictionaryBuilder) reset() {
	d.data, d.entries, d.hasNull = d.data[:0], d.entries[:0], false
	clear(d.table)
}

// hash returns the first 8 bytes of a value, and a hash of them all. There must
// be 8 bytes of capacity from its start.
func hash(value []byte) (head, sum uint64) {
	if head = le.Load64(value, 0); len(value) > 8 {
		return head, maphash.Bytes(dictionarySeed, value)
	}
	head &= 1<<(8*len(value)) - 1
	high, low := bits.Mul64(head+uint64(len(value)), 0x9e3779b97f4a7c15)
	return head, high ^ low>>32
}

// find returns the place in the table that has value, or else is free for it.
func (d *dictionaryBuilder) find(value []byte) (slot *uint32, head uint64) {
	head, sum := hash(value)
	for mask := uint64(len(d.table) - 1); ; sum++ {
		if slot = &d.table[sum&mask]; *slot == 0 {
			return slot, head
		}
		e := &d.entries[*slot-1]
		if e.head == head && int(e.end-e.start) == len(value) && (len(value) <= 8 || string(d.data[e.start:e.end]) == string(value)) {
			return slot, head
		}
	}
}

func (d *dictionaryBuilder) grow() {
	d.table, d.data = make([]uint32, max(64, 4*len(d.table))), slices.Grow(d.data, 8)
	for i := range uint32(len(d.entries)) {
		slot, _ := d.find(d.value(i))
		*slot = i + 1
	}
}

// encode sets codes to those of v, the chunk's page-th page, and returns their
// span. It fails if the dictionary would outgrow its limits.
func (d *dictionaryBuilder) encode(codes []uint32, v *column.Vector, page int) (s span, ok bool) {
	if v.Data = slices.Grow(v.Data, 8); d.table == nil {
		d.grow()
	}
	hasNull := false
	for i := range codes {
		if v.IsNull(i) {
			codes[i], hasNull = encoding.NullCode, true
			continue
		}
		value := v.Data[v.Offsets[i]:v.Offsets[i+1]]
		slot, head := d.find(value)
		entry := *slot
		if entry == 0 {
			if len(d.entries) == d.maxValues || len(d.data)+len(value) > d.maxBytes || len(value) > maxStringBytes {
				return s, false
			}
			d.entries = append(d.entries, dictionaryEntry{head: head, start: int32(len(d.data)), end: int32(len(d.data) + len(value))})
			d.data, entry = append(d.data, value...), uint32(len(d.entries))
			if *slot = entry; 4*len(d.entries) > len(d.table) {
				d.grow()
			}
		}
		if e := &d.entries[entry-1]; e.page != page+1 {
			e.page = page + 1
			s.merge(span{set: true, min: value, max: value}, v.Type)
		}
		codes[i] = entry - 1 + encoding.FirstCode
	}
	if hasNull {
		d.hasNull = true
		s.merge(span{set: true, min: nullMarker, max: nullMarker}, v.Type)
	}
	return s.owned(false), true
}

// encodeCoded encodes t's page with its dictionary, if the values fit that.
func (e *encoder) encodeCoded(t *target) error {
	v := &t.values
	e.codes = vec.Resize(e.codes, v.Len)
	s, ok := t.dict.encode(e.codes, v, len(t.coded))
	if !ok {
		err := e.dropDictionary(t)
		e.encodeLeaf(t, v)
		return err
	}
	h, page := e.begin(v.Len), codedPage{rows: v.Len}
	e.describeStrings(t, &h)
	e.encodeKeys(e.codes, encoding.CodeBytes, t.inverted, !t.inner())
	if e.end(t, &h, s, vec.NullCount(v) > 0); len(e.ids)+len(e.runs) > 0 {
		e.encodeKeys(e.codes, encoding.CodeBytes, false, false)
		page.codes = compress.Encode(compress.Snappy, compress.Fast, nil, e.plain)
	}
	t.coded, t.codedBytes = append(t.coded, page), t.codedBytes+int64(len(v.Data))
	return nil
}

// dropDictionary writes the chunk's earlier pages again, since a dictionary
// covers all of them or none. As in Java, the column then goes without for good.
func (e *encoder) dropDictionary(t *target) error {
	d, old := t.dict, t.chunkWriter
	t.chunkWriter = chunkWriter{}
	var v column.Vector
	for k, page := range old.coded {
		codec, stored := compress.Snappy, page.codes
		if stored == nil {
			codec, stored = e.codec, old.data[old.header.PageOffset[k]:][:old.header.PageLength[k]]
		}
		e.plain, e.codes = vec.Resize(e.plain, encoding.CodeBytes*page.rows+memory.Slack)[:encoding.CodeBytes*page.rows], vec.Resize(e.codes, page.rows)
		if err := compress.Decode(codec, e.plain, stored); err != nil {
			return err
		}
		encoding.UnpackCodes(e.codes, e.plain)
		v.Reset(&t.typ)
		for _, entry := range e.codes {
			if entry+encoding.FirstCode == encoding.NullCode {
				v.AppendNull()
			} else {
				v.AppendBytes(d.value(entry))
			}
		}
		e.encodeLeaf(t, &v)
	}
	return nil
}

// storedDictionary returns t's dictionary for the header of its chunk.
func (e *encoder) storedDictionary(t *target) *carbondata.LocalDictionaryChunk {
	d, role, width := t.dict, byte(encoding.RoleDimension), 2
	if t.stored == carbondata.DataTypeVarchar {
		role, width = encoding.RoleVarchar, 4
	}
	used := make([]byte, (encoding.FirstCode+len(d.entries)+7)/8)
	e.plain = e.plain[:0]
	add := func(code int, value []byte) {
		used[code>>3] |= 1 << (code & 7)
		e.plain = append(appendSigned(e.plain, int64(len(value)), width), value...)
	}
	if d.hasNull || len(d.entries) == 0 {
		add(encoding.NullCode, nullMarker)
	}
	for i := range d.entries {
		add(encoding.FirstCode+i, d.value(uint32(i)))
	}
	return &carbondata.LocalDictionaryChunk{
		DictionaryMeta: carbondata.LocalDictionaryChunkMeta{
			Encoders:    []carbondata.Encoding{carbondata.EncodingDirectCompress},
			EncoderMeta: e.encoderMeta(t, encoding.Meta{Value: encoding.TypeBytes, Storage: encoding.TypeBytes, Role: role}, nil),
		},
		DictionaryData: e.compress(nil, e.plain), DictionaryValues: e.compress(nil, used),
	}
}
