package read

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
)

// What dictionary.entries has for a code that is not an entry's.
const (
	nullEntry = 1 << 30
	noEntry   = 1 << 31
)

// A dictionary is the distinct strings of one chunk.
type dictionary struct {
	values  column.Vector // has at least one entry, and none for null
	entries []uint32      // for each code
	dense   uint32        // the codes from firstCode that are entries 0, 1, 2...
}

func (d *dictionary) size() int64 { return vec.Size(&d.values) + 4*int64(len(d.entries)) }

func readDictionary(stored *carbondata.LocalDictionaryChunk, t *column.Type, codec compress.Codec, b *memory.Budget) (*dictionary, error) {
	m, err := encoding.ParseMeta(stored.DictionaryMeta.EncoderMeta)
	if err != nil {
		return nil, err
	}
	var codes, values memory.Buffer
	defer b.Free(&codes)
	defer b.Free(&values)
	if err := inflate(b, &codes, codec, stored.DictionaryValues); err != nil {
		return nil, err
	}
	if len(codes.B) > 1<<(8*encoding.CodeBytes-3) {
		return nil, fault.Corrupt("the dictionary has codes of more than %d bytes", encoding.CodeBytes)
	}
	if err := inflate(b, &values, codec, stored.DictionaryData); err != nil {
		return nil, err
	}
	if err := b.Fits(32*int64(len(codes.B)) + 3*int64(len(values.B))); err != nil {
		return nil, err
	}
	d := &dictionary{entries: make([]uint32, max(8*len(codes.B), encoding.FirstCode))}
	rest := values.B
	width := 2
	if m.Role == encoding.RoleVarchar {
		width = 4
	}
	d.values.Data = make([]byte, 0, len(rest))
	d.values.Reset(t)
	for code := range d.entries {
		d.entries[code] = noEntry
		if !hasBit(codes.B, code) {
			continue
		}
		var value []byte
		var ok bool
		value, rest, ok = cutValue(rest, width)
		if !ok {
			return nil, fault.Corrupt("the dictionary has fewer values than codes")
		}
		d.entries[code] = nullEntry
		if code >= encoding.FirstCode && string(value) != encoding.NullMarker {
			d.entries[code] = uint32(d.values.Len)
			if code == encoding.FirstCode+d.values.Len {
				d.dense++
			}
			d.values.AppendBytes(value)
		}
	}
	if len(rest) > 0 {
		return nil, fault.Corrupt("the dictionary has more values than codes")
	}
	d.entries[encoding.NullCode] = nullEntry
	if d.values.Len == 0 {
		d.values.AppendBytes(nil)
	}
	return d, nil
}

// hasBit tests a bit set that has dropped its trailing zero bytes.
func hasBit(set []byte, i int) bool { return i>>3 < len(set) && set[i>>3]&(1<<(i&7)) != 0 }

// appendCodes appends n stored codes to v. data has slack after it.
func (d *dictionary) appendCodes(v *column.Vector, data []byte, n int) error {
	first := v.Len
	v.Dict, v.Codes = &d.values, slices.Grow(v.Codes, n)[:first+n]
	vec.AddSlots(v, n)
	codes := v.Codes[first:]
	if encoding.UnpackCodes(codes, data) < d.dense {
		return nil
	}
	for i, code := range codes {
		entry := uint32(noEntry)
		code += encoding.FirstCode
		if code < uint32(len(d.entries)) {
			entry = d.entries[code]
		}
		codes[i] = entry
		switch entry {
		case noEntry:
			return fault.Corrupt("the code %d is not in the dictionary", code)
		case nullEntry:
			codes[i] = 0
			vec.SetNull(v, first+i)
		}
	}
	return nil
}
