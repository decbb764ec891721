package write

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/codes"
)

// A dictionaryBuilder numbers the distinct strings of one chunk as they appear.
type dictionaryBuilder struct {
	maxValues, maxBytes int

	entries  codes.Bytes
	lastPage []int // for null and then each entry: the last page that used it, plus one
}

// A codedPage is what it takes to write a page again without the dictionary.
type codedPage struct {
	codes []byte // in row order, under Snappy; nil if the page itself has them so
	rows  int
}

func newDictionaryBuilder(maxValues, maxBytes int) *dictionaryBuilder {
	d := &dictionaryBuilder{maxValues: maxValues, maxBytes: maxBytes}
	d.reset()
	return d
}

func (d *dictionaryBuilder) reset() {
	d.entries.Reset()
	d.lastPage = d.lastPage[:0]
}

// encode sets dst to the stored codes of v, the chunk's page-th page, and returns
// their span. It fails if the dictionary outgrows its limits.
func (d *dictionaryBuilder) encode(dst []uint32, v *column.Vector, page int) (s span, ok bool) {
	const step = 2048 // rows, after which a dictionary is seen to be too large
	for from := 0; from < len(dst); from += step {
		d.entries.EncodeVector(dst[from:min(from+step, len(dst))], v, from)
		if d.entries.Len() > d.maxValues || len(d.entries.Data) > d.maxBytes || d.entries.Longest() > maxStringBytes {
			return s, false
		}
	}
	d.lastPage = append(d.lastPage, make([]int, 1+d.entries.Len()-len(d.lastPage))...)
	for i, id := range dst {
		dst[i] = id + encoding.NullCode // and so the first entry has FirstCode
		if d.lastPage[id] == page+1 {
			continue
		}
		d.lastPage[id] = page + 1
		value := nullMarker
		if id > 0 {
			value = d.entries.At(id - 1)
		}
		s.merge(span{set: true, min: value, max: value}, v.Type)
	}
	return s.owned(false), true
}

func (d *dictionaryBuilder) hasNull() bool { return len(d.lastPage) > 0 && d.lastPage[0] > 0 }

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
	e.end(t, &h, s, vec.NullCount(v) > 0)
	if len(e.ids)+len(e.runs) > 0 {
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
				v.AppendBytes(d.entries.At(entry))
			}
		}
		e.encodeLeaf(t, &v)
	}
	return nil
}

// storedDictionary returns t's dictionary for the header of its chunk.
func (e *encoder) storedDictionary(t *target) *carbondata.LocalDictionaryChunk {
	d := t.dict
	role := byte(encoding.RoleDimension)
	width := 2
	if t.stored == carbondata.DataTypeVarchar {
		role, width = encoding.RoleVarchar, 4
	}
	used := make([]byte, (encoding.FirstCode+d.entries.Len()+7)/8)
	e.plain = e.plain[:0]
	add := func(code int, value []byte) {
		used[code>>3] |= 1 << (code & 7)
		e.plain = append(appendSigned(e.plain, int64(len(value)), width), value...)
	}
	if d.hasNull() || d.entries.Len() == 0 {
		add(encoding.NullCode, nullMarker)
	}
	for i := range d.entries.Len() {
		add(encoding.FirstCode+i, d.entries.At(uint32(i)))
	}
	return &carbondata.LocalDictionaryChunk{
		DictionaryMeta: carbondata.LocalDictionaryChunkMeta{
			Encoders:    []carbondata.Encoding{carbondata.EncodingDirectCompress},
			EncoderMeta: e.encoderMeta(t, encoding.Meta{Value: encoding.TypeBytes, Storage: encoding.TypeBytes, Role: role}, nil),
		},
		DictionaryData: e.compress(nil, e.plain), DictionaryValues: e.compress(nil, used),
	}
}
