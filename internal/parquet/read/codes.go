package read

import (
	"slices"
	"sync"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/parquet/encoding"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
)

// This file reads the pages whose values are codes: indexes into the chunk's dictionary.

// codesAtOnce keeps dictionary codes in the first-level cache.
const codesAtOnce = 2048

var spareCodes = sync.Pool{New: func() any { return new([codesAtOnce]uint32) }}

// A dictionaryUse says whether a reader counts among its chunk's users.
type dictionaryUse uint8

const (
	unused dictionaryUse = iota
	inUse
	abandoned // it has met a page that is not coded, or the chunk's end
	// inUseAgain lasts until the group closes, so that pages which alternate cannot have a
	// large dictionary decoded for each.
	inUseAgain
)

// useDictionary keeps the chunk's dictionaries from being freed. It comes before loading one.
func (d *dataPage) useDictionary() {
	switch d.dictionaryUse {
	case unused:
		d.dictionaryUse = inUse
	case abandoned:
		d.dictionaryUse = inUseAgain
	default:
		return
	}
	d.chunk.mu.Lock()
	defer d.chunk.mu.Unlock()
	d.chunk.users++
}

// leaveDictionary frees the chunk's dictionaries if no other reader uses them. Those of
// bytes stay, since vectors point to them.
func (d *dataPage) leaveDictionary() {
	if d.dictionaryUse != inUse || d.storage == vec.Bytes {
		return
	}
	d.dictionaryUse = abandoned
	d.dict = nil
	d.chunk.mu.Lock()
	defer d.chunk.mu.Unlock()
	d.chunk.users--
	if d.chunk.users == 0 {
		d.chunk.freeDictionaries(d.env.Budget)
	}
}

func (d *dataPage) readCoded(v *column.Vector, n int) error {
	if d.storage == vec.Bytes && !d.mixes(v) {
		v.Offsets, v.Codes = v.Offsets[:0], slices.Grow(v.Codes, n)[:v.Len+n]
		if err := d.readCodes(v.Codes[v.Len:]); err != nil {
			return err
		}
		v.Dict, v.Len = &d.dict.Vector, v.Len+n
		return nil
	}
	some := spareCodes.Get().(*[codesAtOnce]uint32)
	defer spareCodes.Put(some)
	for n > 0 {
		codes := some[:min(n, codesAtOnce)]
		if err := d.readCodes(codes); err != nil {
			return err
		}
		n -= len(codes)
		if d.storage == vec.Bytes {
			if err := appendEntries(v, &d.dict.Vector, codes, d.env.Budget); err != nil {
				return err
			}
		} else {
			lookups[d.storage](v, &d.dict.Vector, codes)
		}
	}
	return nil
}

// readCodes fills codes, and makes sure that d.dict has their entries.
func (d *dataPage) readCodes(codes []uint32) error {
	const fewCodes = 256
	largest, err := d.codes.Codes(codes)
	if err != nil || d.dict != nil && int64(largest) < int64(d.dict.Len) {
		return err
	}
	want := int64(allEntries)
	if d.expected > 0 {
		// Entries are mostly in order of first use, so each later row adds at most one.
		want = int64(largest) + 1
		if len(codes) > fewCodes {
			want += int64(d.expected)
		}
	}
	d.useDictionary()
	d.dict, err = d.chunk.loadDictionary(d.env, d.dictionaryEnd, int(min(want, allEntries)))
	if err != nil {
		return err
	}
	if d.dict == nil {
		return fault.Corrupt("the page needs a dictionary, and the chunk has none")
	}
	if int64(largest) >= int64(d.dict.Len) {
		return fault.Corrupt("the index %d is outside a dictionary of %d entries", largest, d.dict.entries)
	}
	return nil
}

// A lookup appends to v the entries of dict that checked codes name.
type lookup func(v, dict *column.Vector, codes []uint32)

func lookUp[T column.Value](v, dict *column.Vector, codes []uint32) {
	encoding.Gather(column.Extend[T](v, len(codes)), column.Values[T](*dict), codes)
}

var lookups = [vec.Bytes]lookup{
	vec.Bool: lookUp[bool], vec.Int8: lookUp[int8], vec.Int16: lookUp[int16], vec.Int32: lookUp[int32], vec.Int64: lookUp[int64],
	vec.Uint8: lookUp[uint8], vec.Uint16: lookUp[uint16], vec.Uint32: lookUp[uint32], vec.Uint64: lookUp[uint64],
	vec.Float32: lookUp[float32], vec.Float64: lookUp[float64],
}

// appendEntries is a lookup for bytes, into a vector that is not coded.
func appendEntries(v, dict *column.Vector, codes []uint32, budget *memory.Budget) error {
	var size int64
	for _, code := range codes {
		size += int64(dict.Offsets[code+1] - dict.Offsets[code])
	}
	if err := encoding.Reserve(v, size, budget); err != nil {
		return err
	}
	for _, code := range codes {
		v.AppendBytes(dict.Bytes(int(code)))
	}
	return nil
}
