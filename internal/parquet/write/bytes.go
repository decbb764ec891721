package write

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/kernel/le"
	"github.com/colophon/colophon/internal/kernel/xxhash"
	"github.com/colophon/colophon/internal/parquet/encoding"
	"github.com/colophon/colophon/internal/vec"
)

// byteArrays holds BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY and INT96 values.
type byteArrays struct {
	leaf    *leaf
	data    []byte
	offsets []int32 // from 0, and one more than there are values
	ends    [4]byte // of the last bounds of half-precision floats
}

func newByteArrays(l *leaf) *byteArrays { return &byteArrays{leaf: l, offsets: []int32{0}} }

func (a *byteArrays) len() int                 { return len(a.offsets) - 1 }
func (a *byteArrays) at(i int) []byte          { return a.data[a.offsets[i]:a.offsets[i+1]] }
func (a *byteArrays) asDictionary() dictionary { return &bytesDictionary{entries: a} }
func (a *byteArrays) truncate(n int)           { a.data, a.offsets = a.data[:a.offsets[n]], a.offsets[:n+1] }

func (a *byteArrays) release() {
	release(a.offsets)
	a.data, a.offsets = release(a.data), []int32{0}
}

func (a *byteArrays) another() values {
	return &byteArrays{leaf: a.leaf, data: another(a.data), offsets: append(another(a.offsets), 0)}
}

func (a *byteArrays) push(b []byte) {
	if len(b) > cap(a.data)-len(a.data) {
		a.data = enlarge(a.data, len(a.data)+len(b))
	}
	a.data = append(a.data, b...)
	a.offsets = append(a.offsets, int32(len(a.data)))
}

// padded returns the data and n bytes of any contents after it, so that a short
// value can be loaded as whole words. The entries of a dictionary must not be padded,
// since their memory is its table's.
func (a *byteArrays) padded(n int) []byte {
	data, _ := extend(a.data, n)
	a.data = data[:len(data)-n]
	return data
}

func (a *byteArrays) size(from, to int) int {
	n := int(a.offsets[to] - a.offsets[from])
	if a.leaf.physical == parquet.TypeByteArray {
		n += 4 * (to - from)
	}
	return n
}

// total returns the sum of the lengths of the listed values.
func (a *byteArrays) total(codes []uint32) (n int64) {
	offsets := a.offsets
	for _, code := range codes {
		n += int64(offsets[code+1] - offsets[code])
	}
	return n
}

func (a *byteArrays) add(v *column.Vector, sel selection) error {
	switch {
	case a.leaf.convert != nil:
		return a.addConverted(v, sel)
	case !a.leaf.heldAsStored():
		var word [8]byte
		for i := range sel.len() {
			a.push(shortestDecimal(&word, v, sel.at(i)))
		}
	case sel.slots != nil || v.Dict != nil:
		for i := range sel.len() {
			a.push(v.Bytes(sel.at(i)))
		}
	default:
		start, end := v.Offsets[sel.from], v.Offsets[sel.to]
		shift := int32(len(a.data)) - start
		var data []byte
		var offsets []int32
		a.data, data = extend(a.data, int(end-start))
		a.offsets, offsets = extend(a.offsets, sel.len())
		copy(data, v.Data[start:end])
		for i, offset := range v.Offsets[sel.from+1:][:len(offsets)] {
			offsets[i] = offset + shift
		}
	}
	return nil
}

func (a *byteArrays) addConverted(v *column.Vector, sel selection) error {
	length, end := a.leaf.length, len(a.data)
	var data []byte
	var offsets []int32
	a.data, data = extend(a.data, sel.len()*length+convertSlack)
	a.offsets, offsets = extend(a.offsets, sel.len())
	for i := range offsets {
		end += length
		offsets[i] = int32(end)
	}
	a.data = a.data[:end]
	return a.leaf.convert(data, length, v, sel)
}

func (a *byteArrays) gather(src values, codes []uint32) {
	a.truncate(0)
	entries := src.(*byteArrays)
	for _, code := range codes {
		a.push(entries.at(int(code)))
	}
}

func (a *byteArrays) encode(dst []byte, e parquet.Encoding, from, to int, s *scratch) []byte {
	data := a.data[a.offsets[from]:a.offsets[to]]
	switch {
	case e == parquet.EncodingDeltaLengthByteArray:
		s.lengths = vec.Resize(s.lengths, to-from)
		lengths, previous := s.lengths, a.offsets[from]
		for i, offset := range a.offsets[from+1:][:len(lengths)] {
			lengths[i], previous = offset-previous, offset
		}
		return append(encoding.AppendDelta(dst, lengths), data...)
	case e == parquet.EncodingDeltaByteArray:
		return a.appendSuffixes(dst, from, to, s)
	case e == parquet.EncodingByteStreamSplit:
		for k := range a.leaf.length {
			for i := k; i < len(data); i += a.leaf.length {
				dst = append(dst, data[i])
			}
		}
	case a.leaf.physical == parquet.TypeByteArray:
		return appendWithLengths(dst, a.data, a.offsets[from:to+1])
	default:
		dst = append(dst, data...)
	}
	return dst
}

// appendWithLengths appends the values between offsets as PLAIN byte arrays.
func appendWithLengths(dst, data []byte, offsets []int32) []byte {
	// A short value is copied as a block, which costs less than a call.
	const block = 64
	at, start := len(dst), int(offsets[0])
	size := int(offsets[len(offsets)-1]) - start + 4*(len(offsets)-1)
	dst = slices.Grow(dst, size+block)[:at+size+block]
	// If values are long on average, testing each for the half block would often be mispredicted.
	half := block / 2
	if size > len(offsets)*block*3/8 {
		half = -1
	}
	for _, end := range offsets[1:] {
		n := int(end) - start
		le.Store32(dst, at, uint32(n))
		at += 4
		if n <= block && start+block <= len(data) {
			le.Copy16(dst, at, data, start)
			le.Copy16(dst, at+16, data, start+16)
			if n > half {
				le.Copy16(dst, at+32, data, start+32)
				le.Copy16(dst, at+48, data, start+48)
			}
		} else {
			copy(dst[at:], data[start:end])
		}
		at, start = at+n, int(end)
	}
	return dst[:at]
}

// appendSuffixes appends a range as DELTA_BYTE_ARRAY.
func (a *byteArrays) appendSuffixes(dst []byte, from, to int, s *scratch) []byte {
	n := to - from
	s.lengths = vec.Resize(s.lengths, 2*n)
	prefixes, suffixes := s.lengths[:n], s.lengths[n:]
	var previous []byte
	for i := range prefixes {
		b := a.at(from + i)
		shared := commonPrefix(previous, b)
		prefixes[i] = int32(shared)
		suffixes[i] = int32(len(b) - shared)
		previous = b
	}
	dst = encoding.AppendDelta(encoding.AppendDelta(dst, prefixes), suffixes)
	for i, shared := range prefixes {
		dst = append(dst, a.at(from + i)[shared:]...)
	}
	return dst
}

func commonPrefix(a, b []byte) (n int) {
	limit := min(len(a), len(b))
	for ; n+8 <= limit; n += 8 {
		if x := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); x != 0 {
			return n + bits.TrailingZeros64(x)>>3
		}
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}

func (a *byteArrays) fingerprints(positions []uint64) {
	for k, i := range positions {
		positions[k] |= xxhash.Sum64(a.at(int(i))) << 32
	}
}

func (a *byteArrays) hashes(dst []uint64) []uint64 {
	for i := range a.len() {
		dst = append(dst, xxhash.Sum64(a.at(i)))
	}
	return dst
}

func (a *byteArrays) bounds(from, to int) bounds {
	switch a.leaf.order {
	case floating:
		return a.halfBounds(from, to)
	case signed:
		if length := a.leaf.length; length > 0 && length <= 16 {
			least, greatest := fixedExtremes(a.padded(8)[a.offsets[from]:], to-from, length)
			return bounds{min: a.at(from + least), max: a.at(from + greatest)}
		}
		b := bounds{min: a.at(from), max: a.at(from)}
		for i := from + 1; i < to; i++ {
			if v := a.at(i); vec.CompareSigned(v, b.min) < 0 {
				b.min = v
			} else if vec.CompareSigned(v, b.max) > 0 {
				b.max = v
			}
		}
		return b
	}
	// Most values are settled by their first 8 bytes.
	data, start := a.padded(8), a.offsets[from]
	b := bounds{min: a.at(from), max: a.at(from)}
	low := head(data, start, a.offsets[from+1])
	high := low
	for _, end := range a.offsets[from+1 : to+1] {
		if h := head(data, start, end); h <= low || h >= high {
			if v := data[start:end]; h <= low && bytes.Compare(v, b.min) < 0 {
				b.min, low = v, h
			} else if h >= high && bytes.Compare(v, b.max) > 0 {
				b.max, high = v, h
			}
		}
		start = end
	}
	return b
}

// head returns the first 8 bytes of data[start:end], padded with zeros, as a
// number that orders as they do.
func head(data []byte, start, end int32) uint64 {
	return binary.BigEndian.Uint64(data[start:]) & headMasks[min(end-start, 8)]
}

var headMasks = func() (masks [9]uint64) {
	for n := range masks {
		masks[n] = ^(math.MaxUint64 >> (8 * n))
	}
	return masks
}()

// halfBounds is bounds for half-precision floats, which it orders as the top
// halves of 32-bit words.
func (a *byteArrays) halfBounds(from, to int) bounds {
	words := make([]int32, to-from)
	for i := range words {
		words[i] = int32(binary.LittleEndian.Uint16(a.at(from+i))) << 16
	}
	low, high, nans := floatExtremes(words, -1<<31, 0x7c00<<16)
	if nans == len(words) {
		return bounds{nans: nans}
	}
	binary.LittleEndian.PutUint16(a.ends[:], uint16(low>>16))
	binary.LittleEndian.PutUint16(a.ends[2:], uint16(high>>16))
	return bounds{min: a.ends[:2], max: a.ends[2:], nans: nans}
}
