package write

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/kernel/bitpack"
	"github.com/colophon/colophon/internal/kernel/xxhash"
	"github.com/colophon/colophon/internal/parquet/encoding"
	"github.com/colophon/colophon/internal/vec"
)

type integer interface{ int32 | int64 }

// widthOf returns the bytes in a T. It is a constant once inlined.
func widthOf[T integer]() int {
	if top := T(1) << 30; top<<1 < 0 {
		return 4
	}
	return 8
}

// numbers holds the bits of BOOLEAN, INT32 and FLOAT values as int32, and those
// of INT64 and DOUBLE values as int64.
type numbers[T integer] struct {
	leaf *leaf
	v    []T
	ends [16]byte // of the last bounds
}

func (n *numbers[T]) len() int                 { return len(n.v) }
func (n *numbers[T]) truncate(to int)          { n.v = n.v[:to] }
func (n *numbers[T]) release()                 { n.v = release(n.v) }
func (n *numbers[T]) another() values          { return &numbers[T]{leaf: n.leaf, v: another(n.v)} }
func (n *numbers[T]) size(from, to int) int    { return (to - from) * widthOf[T]() }
func (n *numbers[T]) asDictionary() dictionary { return &numberDictionary[T]{entries: n} }

func (n *numbers[T]) add(v *column.Vector, sel selection) error {
	var dst []T
	n.v, dst = extend(n.v, sel.len())
	switch vec.StorageOf(v.Type) {
	case vec.Bool:
		src := column.Values[bool](*v)
		for i := range dst {
			var bit T
			if src[sel.at(i)] {
				bit = 1
			}
			dst[i] = bit
		}
	case vec.Int8:
		convert[int8](dst, v, sel)
	case vec.Int16:
		convert[int16](dst, v, sel)
	case vec.Int32:
		convert[int32](dst, v, sel)
	case vec.Int64:
		convert[int64](dst, v, sel)
		return checkNarrowed(dst, v, sel)
	case vec.Uint8:
		convert[uint8](dst, v, sel)
	case vec.Uint16:
		convert[uint16](dst, v, sel)
	case vec.Uint32:
		convert[uint32](dst, v, sel)
	case vec.Uint64:
		convert[uint64](dst, v, sel)
	case vec.Float32:
		floatBits(dst, column.Values[float32](*v), sel)
	case vec.Float64:
		floatBits(dst, column.Values[float64](*v), sel)
	}
	return nil
}

func convert[S int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64, T integer](dst []T, v *column.Vector, sel selection) {
	src := column.Values[S](*v)
	if sel.slots != nil {
		for i, slot := range sel.slots[:len(dst)] {
			dst[i] = T(src[slot])
		}
	} else if same, ok := any(&src).(*[]T); ok {
		copy(dst, (*same)[sel.from:])
	} else {
		for i, x := range src[sel.from:][:len(dst)] {
			dst[i] = T(x)
		}
	}
}

// checkNarrowed reports a time or decimal that did not fit an INT32.
func checkNarrowed[T integer](narrowed []T, v *column.Vector, sel selection) error {
	if widthOf[T]() == 8 || len(narrowed) == 0 {
		return nil
	}
	// A slot between those selected may hold anything, so only a misfit calls for a closer look.
	src := column.Values[int64](*v)
	low, high := extremes(src[sel.at(0):sel.at(len(narrowed)-1)+1], 0)
	if low >= math.MinInt32 && high <= math.MaxInt32 {
		return nil
	}
	for i, x := range narrowed {
		if int64(x) != src[sel.at(i)] {
			return outOfRange(v.Type)
		}
	}
	return nil
}

func floatBits[T integer, F float32 | float64](dst []T, src []F, sel selection) {
	if sel.slots == nil {
		copyFloats(dst, src[sel.from:])
		return
	}
	for i, slot := range sel.slots[:len(dst)] {
		dst[i] = bitsOf[T](src[slot])
	}
}

func (n *numbers[T]) gather(src values, codes []uint32) {
	n.v, _ = extend(n.v[:0], len(codes))
	dst, entries := n.v, src.(*numbers[T]).v
	for i, code := range codes {
		dst[i] = entries[code]
	}
}

func (n *numbers[T]) encode(dst []byte, e parquet.Encoding, from, to int, s *scratch) []byte {
	v := n.v[from:to]
	switch {
	case n.leaf.physical == parquet.TypeBoolean:
		s.remap = vec.Resize(s.remap, len(v))
		for i, bit := range v {
			s.remap[i] = uint32(bit)
		}
		return bitpack.Pack(dst, s.remap, 1)
	case e == parquet.EncodingDeltaBinaryPacked:
		return encoding.AppendDelta(dst, v)
	case e == parquet.EncodingByteStreamSplit:
		dst, out := extend(dst, n.size(from, to))
		for k := range widthOf[T]() {
			stream := out[k*len(v):][:len(v)]
			for i, x := range v {
				stream[i] = byte(x >> (8 * k & 63))
			}
		}
		return dst
	}
	return appendPlain(dst, v)
}

func (n *numbers[T]) fingerprints(positions []uint64) {
	for k, i := range positions {
		high, low := bits.Mul64(uint64(n.v[i]), 0x9e3779b97f4a7c15)
		positions[k] |= (high ^ low) >> 32 << 32
	}
}

func (n *numbers[T]) hashes(dst []uint64) []uint64 {
	for _, x := range n.v {
		if widthOf[T]() == 4 {
			dst = append(dst, xxhash.Uint32(uint32(x)))
		} else {
			dst = append(dst, xxhash.Uint64(uint64(x)))
		}
	}
	return dst
}

// keepExtremes appends to dst the least and greatest of the values, and returns the number of NaNs.
func (n *numbers[T]) keepExtremes(dst values) (nans int) {
	b := n.bounds(0, len(n.v))
	if b.nans < len(n.v) {
		kept := dst.(*numbers[T])
		kept.v = append(kept.v, T(binary.LittleEndian.Uint64(n.ends[:])), T(binary.LittleEndian.Uint64(n.ends[8:])))
	}
	return b.nans
}

func (n *numbers[T]) bounds(from, to int) (b bounds) {
	v, width := n.v[from:to], widthOf[T]()
	sign := T(1) << (8*width - 1)
	var low, high T
	switch n.leaf.order {
	case signed:
		low, high = extremes(v, 0)
	case unsigned:
		low, high = extremes(v, sign)
	default:
		infinity := int64(0x7ff << 52)
		if width == 4 {
			infinity = 0xff << 23
		}
		low, high, b.nans = floatExtremes(v, sign, T(infinity))
		if b.nans == len(v) {
			return b
		}
	}
	if n.leaf.physical == parquet.TypeBoolean {
		width = 1
	}
	binary.LittleEndian.PutUint64(n.ends[:], uint64(low))
	binary.LittleEndian.PutUint64(n.ends[8:], uint64(high))
	b.min, b.max = n.ends[:width], n.ends[8:8+width]
	return b
}
