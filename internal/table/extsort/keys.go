package extsort

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// A key is a column to sort by. Each of its values is spelled as words, such
// that values are ordered as their words are, and the words of one value are
// never the start of another's. The word at depth 0 tells nulls from the rest.
type key struct {
	route     []int
	storage   vec.Storage
	signed    bool   // the bytes are an integer in two's complement
	nullWord  uint64 // that of a value is 1
	nullBytes []byte // if not nil, nulls are this value
	flip      uint64 // all ones if the key descends; the words of a value are XORed with it
}

// A keyColumn is a key's values in one chunk.
type keyColumn struct {
	v     *column.Vector
	valid []uint64 // counting the structs above v; empty if there is no null
	words []uint64 // of a Go type of value, each of which has one
}

func resolveKeys(s column.Schema, o *Options) ([]key, error) {
	var keys []key
	for _, path := range o.By {
		route, err := colpath.Find(s, path)
		if err != nil {
			return nil, err
		}
		t := &column.Type{Kind: column.Struct, Fields: s.Fields}
		for _, i := range route {
			if t.Kind == column.Struct {
				t = &t.Fields[i].Type
			}
		}
		if vec.Nested(t) {
			return nil, fault.InColumn(fault.Schema("rows cannot be sorted by a %v, or by what is in a list or a map", t.Kind), path)
		}
		if slices.ContainsFunc(keys, func(k key) bool { return slices.Equal(k.route, route) }) {
			return nil, fault.InColumn(fault.Schema("the sort names this column twice"), path)
		}
		k := key{route: route, storage: vec.StorageOf(t), signed: vec.SignedBytes(t), nullWord: 2}
		switch {
		case o.Descending[path]:
			k.flip = math.MaxUint64
		case vec.IsText(t) && o.NullText != "":
			k.nullBytes = []byte(o.NullText)
		case o.NullsFirst:
			k.nullWord = 0
		}
		keys = append(keys, k)
	}
	return keys, nil
}

// prepare sets c.keys from c's rows.
func (c *chunk) prepare(keys []key) {
	c.keys = vec.Resize(c.keys, len(keys))
	for i, k := range keys {
		kc, level := &c.keys[i], c.Columns
		kc.valid = kc.valid[:0]
		for _, step := range k.route {
			kc.v, level = &level[step], level[step].Children
			switch valid := kc.v.Valid; {
			case len(valid) == 0:
			case len(kc.valid) == 0:
				kc.valid = append(kc.valid, valid[:vec.Words(c.Len)]...)
			default:
				for w := range kc.valid {
					kc.valid[w] &= valid[w]
				}
			}
		}
		if k.storage != vec.Bytes {
			kc.words = vec.Resize(kc.words, c.Len)
			kernels[k.storage].words(kc.words, kc.v)
		}
	}
}

func (c *keyColumn) isNull(slot int32) bool {
	return len(c.valid) > 0 && c.valid[slot>>6]&(1<<(slot&63)) == 0
}

// Bytes are spelled 7 to a word. Its last byte is how many of them there are, or
// else this, if there are more words.
const moreBytes = 8

// word returns a slot's word at a depth that it has.
func (k *key) word(c *keyColumn, slot int32, depth int) uint64 {
	switch {
	case depth == 0 && k.nullBytes == nil && c.isNull(slot):
		return k.nullWord
	case depth == 0:
		return 1
	case k.storage != vec.Bytes:
		return c.words[slot] ^ k.flip
	}
	b := c.v.Data[c.v.Offsets[slot]:c.v.Offsets[slot+1]]
	if k.signed {
		var size uint64
		size, b = magnitude(b)
		if depth == 1 {
			return (size<<8 | moreBytes) ^ k.flip
		}
		depth--
	} else if c.isNull(slot) {
		b = k.nullBytes
	}
	b = b[7*(depth-1):]
	if len(b) > 7 {
		return (binary.BigEndian.Uint64(b)&^0xff | moreBytes) ^ k.flip
	}
	w := uint64(len(b))
	for i, x := range b {
		w |= uint64(x) << (56 - 8*i)
	}
	return w ^ k.flip
}

// last reports whether w, a word at that depth, is the last of its value.
func (k *key) last(w uint64, depth int) bool {
	if depth == 0 {
		return w != 1
	}
	return k.storage != vec.Bytes || (w^k.flip)&0xff != moreBytes
}

// magnitude strips the sign bytes from an integer. Integers are ordered by size,
// and then by the bytes that are left.
func magnitude(b []byte) (size uint64, rest []byte) {
	const zero = 1 << 40
	sign := vec.SignByte(b)
	for len(b) > 0 && b[0] == sign {
		b = b[1:]
	}
	if sign != 0 {
		return zero - 1 - uint64(len(b)), b
	}
	return zero + uint64(len(b)), b
}

func signedWords[T int8 | int16 | int32 | int64](dst []uint64, v *column.Vector) {
	for i, x := range column.Values[T](*v) {
		dst[i] = uint64(x) ^ 1<<63
	}
}

func unsignedWords[T uint8 | uint16 | uint32 | uint64](dst []uint64, v *column.Vector) {
	for i, x := range column.Values[T](*v) {
		dst[i] = uint64(x)
	}
}

func floatWords[T float32 | float64](dst []uint64, v *column.Vector) {
	for i, x := range column.Values[T](*v) {
		switch f := float64(x); {
		case f >= 0: // or -0
			dst[i] = math.Float64bits(f) | 1<<63
		case f < 0:
			dst[i] = ^math.Float64bits(f)
		default:
			dst[i] = math.MaxUint64
		}
	}
}

func boolWords(dst []uint64, v *column.Vector) {
	for i, x := range column.Values[bool](*v) {
		dst[i] = 0
		if x {
			dst[i] = 1
		}
	}
}
