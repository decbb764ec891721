package filter

import (
	"math"

	"github.com/colophon/colophon/columnar/column"
)

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// fewEdges is the most edges for which a pass over the values for each range
// beats a binary search for each value.
const fewEdges = 16

// matchIntegers tests a range with one subtraction and one comparison, which
// wrap in a way that also serves a range with no end.
func matchIntegers[T integer](s *set[T], out []uint64, v *column.Vector) {
	values := column.Values[T](*v)
	if len(s.edges) > fewEdges {
		matchBySearch(s, out, values)
		return
	}
	clear(out)
	for i := 0; i < len(s.edges); i += 2 {
		low, high := s.edges[i], s.greatest
		if i+1 < len(s.edges) {
			high = s.edges[i+1] - 1
		}
		orBetween(out, values, uint64(low), uint64(high)-uint64(low))
	}
	if s.first {
		invert(out)
	}
}

// orBetween sets the bits of the values from low to low+span.
func orBetween[T integer](out []uint64, values []T, low, span uint64) {
	for i := orBetweenFast(out, values, low, span); i < len(values)>>6; i++ {
		var w uint64
		block := (*[64]T)(values[i<<6:])
		for j := 60; j >= 0; j -= 4 {
			w = w<<4 | (bit(uint64(block[j+3])-low <= span)*2+bit(uint64(block[j+2])-low <= span))*4 +
				bit(uint64(block[j+1])-low <= span)*2 + bit(uint64(block[j])-low <= span)
		}
		out[i] |= w
	}
	for i := len(values) &^ 63; i < len(values); i++ {
		out[i>>6] |= bit(uint64(values[i])-low <= span) << (i & 63)
	}
}

func matchFloats[T float32 | float64](s *set[T], out []uint64, v *column.Vector) {
	values := column.Values[T](*v)
	if len(s.edges) > fewEdges {
		matchBySearch(s, out, values)
	} else {
		clear(out)
		for _, edge := range s.edges {
			xorAtLeast(out, values, edge)
		}
		if s.first {
			invert(out)
		}
	}
	if s.nan != s.first { // NaN is at or above no edge, so it has been given s.first
		invert(out)
		xorAtLeast(out, values, T(math.Inf(-1)))
	}
}

// xorAtLeast flips the bits of the values at or above edge.
func xorAtLeast[T float32 | float64](out []uint64, values []T, edge T) {
	for i := xorAtLeastFast(out, values, edge); i < len(values)>>6; i++ {
		var w uint64
		block := (*[64]T)(values[i<<6:])
		for j := 60; j >= 0; j -= 4 {
			w = w<<4 | (bit(block[j+3] >= edge)*2+bit(block[j+2] >= edge))*4 + bit(block[j+1] >= edge)*2 + bit(block[j] >= edge)
		}
		out[i] ^= w
	}
	for i := len(values) &^ 63; i < len(values); i++ {
		out[i>>6] ^= bit(values[i] >= edge) << (i & 63)
	}
}

func matchBySearch[T integer | float32 | float64](s *set[T], out []uint64, values []T) {
	clear(out)
	for i, x := range values {
		lo, hi := 0, len(s.edges)
		for lo < hi {
			if mid := int(uint(lo+hi) >> 1); s.edges[mid] <= x {
				lo = mid + 1
			} else {
				hi = mid
			}
		}
		out[i>>6] |= bit(s.inside(lo)) << (i & 63)
	}
}

func invert(b []uint64) {
	for i := range b {
		b[i] = ^b[i]
	}
}

// matchCodes sets the bits of the codes whose entry in table is 1.
func matchCodes(out []uint64, codes []uint32, table []uint8) {
	for i := range out {
		var w uint64
		block := codes[i<<6 : min(i<<6+64, len(codes))]
		for j := len(block) - 1; j >= 0; j-- {
			w = w<<1 + uint64(table[block[j]])
		}
		out[i] = w
	}
}
