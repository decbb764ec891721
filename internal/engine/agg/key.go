package agg

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/order"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/codes"
)

// A key numbers the distinct values of one column from 1, in the order that they
// come. Null is 0.
type key interface {
	number(ids []uint32, v *column.Vector)
	// absorb numbers the values of another key of the column, by their ids there.
	absorb(ids []uint32, other key)
	// len counts the ids, null's included.
	len() int
	size() int64
	reset()
	// sorted returns the ids but null's, in the order of their values.
	sorted() []uint32
	// fill gives an empty vector the values that have those ids. It may share the key's memory.
	fill(v *column.Vector, ids []uint32)
}

func newKey(t *column.Type) key {
	if s := vec.StorageOf(t); s != vec.Bytes {
		return &wordKey{kernel: order.Kernels[s], float: s >= vec.Float32}
	}
	return &bytesKey{typ: t}
}

type wordKey struct {
	wordSet
	kernel  order.Kernel
	float   bool
	scratch []uint64
}

func (k *wordKey) len() int { return len(k.words) }

func (k *wordKey) number(ids []uint32, v *column.Vector) {
	k.scratch = vec.Resize(k.scratch, v.Len)
	words := k.scratch
	k.kernel.Widen(words, v, 0)
	if k.float {
		for i, word := range words {
			if word == order.NegativeZero {
				words[i]++
			}
		}
	}
	if vec.NullCount(v) == 0 {
		k.wordSet.number(ids, words)
		return
	}
	n := 0
	for i, word := range words {
		words[n] = word
		n += int(v.Valid[i>>6] >> (i & 63) & 1)
	}
	k.wordSet.number(ids, words[:n])
	for i := len(ids) - 1; i >= n; i-- { // spread the ids out again
		ids[i] = 0
		if !v.IsNull(i) {
			n--
			ids[i] = ids[n]
		}
	}
}

func (k *wordKey) absorb(ids []uint32, other key) {
	ids[0] = 0
	k.wordSet.number(ids[1:], other.(*wordKey).words[1:])
}

func (k *wordKey) fill(v *column.Vector, ids []uint32) {
	for _, id := range ids {
		if id == 0 {
			v.AppendNull()
		} else {
			k.kernel.Append(v, k.words[id])
		}
	}
}

type bytesKey struct {
	typ    *column.Type
	values codes.Bytes // an id is a code plus 1

	dict   *column.Vector // the latest
	byCode []uint32       // the ids of its entries; 0 until one is met
}

func (k *bytesKey) len() int { return k.values.Len() + 1 }

func (k *bytesKey) size() int64 { return k.values.Size() + 4*int64(len(k.byCode)) }

func (k *bytesKey) reset() {
	k.values.Reset()
	k.dict = nil
}

func (k *bytesKey) number(ids []uint32, v *column.Vector) {
	if v.Dict == nil && k.typ.Kind != column.Decimal {
		k.values.EncodeVector(ids, v, 0)
		return
	}
	if v.Dict != nil && v.Dict != k.dict {
		k.dict, k.byCode = v.Dict, resized(k.byCode[:0], v.Dict.Len)
	}
	if v.Dict != nil && vec.NullCount(v) == 0 {
		for left := v.Codes[:v.Len]; ; {
			n := translate(ids, left, k.byCode)
			ids, left = ids[n:], left[n:]
			if len(left) == 0 {
				return
			}
			k.byCode[left[0]] = k.id(v.Dict.Bytes(int(left[0])))
		}
	}
	for i := range ids {
		switch {
		case v.IsNull(i):
			ids[i] = 0
		case v.Dict == nil:
			ids[i] = k.id(v.Data[v.Offsets[i]:v.Offsets[i+1]])
		default:
			if k.byCode[v.Codes[i]] == 0 {
				k.byCode[v.Codes[i]] = k.id(v.Bytes(i))
			}
			ids[i] = k.byCode[v.Codes[i]]
		}
	}
}

// translate stops at a code whose id is 0, and returns how many it has done.
func translate(ids, codes, byCode []uint32) int {
	ids = ids[:len(codes)]
	for i, code := range codes {
		id := byCode[code]
		if id == 0 {
			return i
		}
		ids[i] = id
	}
	return len(codes)
}

func (k *bytesKey) id(value []byte) uint32 {
	if k.typ.Kind == column.Decimal {
		value = vec.TrimSigned(value)
	}
	return k.values.Code(value) + 1
}

func (k *bytesKey) absorb(ids []uint32, other key) {
	values := &other.(*bytesKey).values
	ids[0] = 0
	ids = ids[1:][:values.Len()]
	k.values.Encode(ids, values.Data, values.Offsets)
	for i := range ids {
		ids[i]++
	}
}

func (k *bytesKey) sorted() []uint32 {
	ids, compare := make([]uint32, k.values.Len()), order.Bytes(k.typ)
	for i := range ids {
		ids[i] = uint32(i + 1)
	}
	slices.SortFunc(ids, func(a, b uint32) int { return compare(k.values.At(a-1), k.values.At(b-1)) })
	return ids
}

// fill uses a dictionary, since under several keys a long value may be in many groups.
func (k *bytesKey) fill(v *column.Vector, ids []uint32) {
	if k.values.Len() == 0 {
		for range ids {
			v.AppendNull()
		}
		return
	}
	v.Dict = &column.Vector{Type: v.Type, Len: k.values.Len(), Offsets: k.values.Offsets, Data: k.values.Data}
	v.Len = len(ids)
	v.Offsets = nil
	v.Codes = make([]uint32, len(ids))
	v.Valid = make([]uint64, (len(ids)+63)/64)
	for i, id := range ids {
		if id != 0 {
			v.Codes[i] = id - 1
			v.Valid[i/64] |= 1 << (i % 64)
		}
	}
}
