package stats

import (
	"encoding/binary"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/kernel/xxhash"
)

// valuesOf returns the values of the n slots that are not null. A dictionary's entry
// comes once, with the number of its slots as its weight.
func valuesOf(v *column.Vector, from, to int, s *scratch) (values [][]byte, weights []int64, n int) {
	if v.Dict == nil {
		for i := from; i < to; i++ {
			if !v.IsNull(i) {
				s.values[n] = v.Data[v.Offsets[i]:v.Offsets[i+1]]
				n++
			}
		}
		return s.values[:n], ones[:n], n
	}
	codes := v.Codes[from:to]
	if len(v.Valid) > 0 {
		codes = dropNulls(append(s.codes[:0], codes...), v, from)
	}
	counts := s.zeros(v.Dict.Len)
	distinct := 0
	for _, code := range codes {
		s.codes[distinct] = code
		count := counts[code]
		counts[code] = count + 1
		distinct += int(uint32(count-1) >> 31)
	}
	for i, code := range s.codes[:distinct] {
		s.values[i] = v.Dict.Bytes(int(code))
		s.weights[i] = int64(counts[code])
		counts[code] = 0
	}
	return s.values[:distinct], s.weights[:distinct], len(codes)
}

// hashOf returns a key for the sketch, which mixes it further.
func hashOf(value []byte) uint64 {
	n := len(value)
	switch {
	case n > 16:
		return xxhash.Sum64(value)
	case n < 8:
		return prefix(value) | uint64(n)
	}
	head := (binary.LittleEndian.Uint64(value) + uint64(n)) * 0x9e3779b97f4a7c15
	return (head^head>>29)*0xd6e8feb86659fd93 ^ binary.LittleEndian.Uint64(value[n-8:])
}

// prefix returns the first eight bytes as a number, with zeros after a shorter value.
func prefix(value []byte) (word uint64) {
	if len(value) >= 8 {
		return binary.BigEndian.Uint64(value)
	}
	for i, c := range value {
		word |= uint64(c) << (56 - 8*i)
	}
	return word
}
