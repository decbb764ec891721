package codes

import (
	"bytes"
	"hash/maphash"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/kernel/le"
	"github.com/colophon/colophon/internal/vec"
)

// A key is a value of up to keyBytes padded with zeros, or a longer one's hash.
type key struct{ a, b, c, length uint64 }

const keyBytes = 24

// keyMasks keeps the first so many bytes of three little-endian words.
var keyMasks = func() (masks [keyBytes + 1][4]uint64) {
	for n := range masks {
		for i := range n {
			masks[n][i/8] |= 0xff << (i % 8 * 8)
		}
	}
	return masks
}()

var keySeed = maphash.MakeSeed()

func keyOf(b []byte) key {
	if len(b) > keyBytes {
		return key{a: maphash.Bytes(keySeed, b), length: uint64(len(b))}
	}
	var padded [keyBytes]byte
	copy(padded[:], b)
	return key{le.Load64(padded[:], 0), le.Load64(padded[:], 8), le.Load64(padded[:], 16), uint64(len(b))}
}

// hashWords depends on the table's multiplier, so that a new one separates any values
// but those that differ only in trailing zeros.
func hashWords(a, b, c, multiplier uint64) uint64 {
	b = (b ^ b>>32 + c*multiplier + c>>32) * multiplier
	return a + b + b>>32
}

// Bytes gives codes to strings of bytes. Call Reset before its first use.
type Bytes struct {
	// Entry i is Data[Offsets[i]:Offsets[i+1]].
	Data    []byte
	Offsets []int32

	table
	keys    []key
	longest int
	letters [256]uint32 // for each value of one byte, its code plus 1
}

// Len returns the number of entries.
func (d *Bytes) Len() int { return len(d.keys) }

// At returns the entry that has a code.
func (d *Bytes) At(code uint32) []byte { return d.Data[d.Offsets[code]:d.Offsets[code+1]] }

// Longest returns the length of the longest entry.
func (d *Bytes) Longest() int { return d.longest }

// Size returns about the bytes that d holds.
func (d *Bytes) Size() int64 {
	const keySize = 32
	return int64(len(d.Data)) + 4*int64(len(d.Offsets)+len(d.slots)) + keySize*int64(len(d.keys))
}

func (d *Bytes) hash(code int) uint64 {
	k := &d.keys[code]
	return hashWords(k.a, k.b, k.c, d.multiplier)
}

// Reset forgets the entries, and keeps the memory.
func (d *Bytes) Reset() {
	d.forget()
	d.Data, d.Offsets = d.Data[:0], append(d.Offsets[:0], 0)
	d.keys = d.keys[:0]
	d.longest = 0
	d.letters = [256]uint32{}
	d.scattered, d.multiplier = true, golden
}

// Code returns the code of one value.
func (d *Bytes) Code(value []byte) uint32 {
	d.expect(1, len(d.keys), d.hash)
	return d.find(value)
}

// EncodeVector is Encode for the slots of v from a given one on. It gives a null 0, and
// a value its code plus 1. v has no Dict.
func (d *Bytes) EncodeVector(dst []uint32, v *column.Vector, from int) {
	hasNulls := vec.NullCount(v) > 0
	for start := 0; start < len(dst); {
		end := len(dst)
		if hasNulls {
			end = start
			for end < len(dst) && !v.IsNull(from+end) {
				end++
			}
		}
		run := dst[start:end]
		d.Encode(run, v.Data, v.Offsets[from+start:])
		for i := range run {
			run[i]++
		}
		for start = end; start < len(dst) && v.IsNull(from+start); start++ {
			dst[start] = 0
		}
	}
}

// Encode sets dst to the codes of the values of data that lie between offsets.
func (d *Bytes) Encode(dst []uint32, data []byte, offsets []int32) {
	d.expect(len(dst), len(d.keys), d.hash)
	// The quick loops load whole keys, so they stop short of the end of data.
	safe := len(dst)
	for safe > 0 && int(offsets[safe-1]) > len(data)-keyBytes {
		safe--
	}
	for i := 0; i < len(dst); i++ {
		switch {
		case i >= safe:
		case d.longest <= 1:
			i += d.codeLetters(dst[i:safe], data, offsets[i:])
		case d.longest <= 8:
			i += d.codeWords(dst[i:safe], data, offsets[i:])
		default:
			i += d.codeKeys(dst[i:safe], data, offsets[i:])
		}
		if i == len(dst) {
			return
		}
		value := data[offsets[i]:offsets[i+1]]
		dst[i] = d.find(value)
		// Comparing a long value with the one before costs far less than hashing it.
		for len(value) > keyBytes && i+1 < len(dst) && string(value) == string(data[offsets[i+1]:offsets[i+2]]) {
			dst[i+1] = dst[i]
			i++
		}
	}
}

// codeLetters codes values until one is new or is not one byte, and returns how many.
func (d *Bytes) codeLetters(dst []uint32, data []byte, offsets []int32) int {
	start := int(offsets[0])
	for i, end := range offsets[1:][:len(dst)] {
		code := d.letters[le.Load8(data, start)]
		start++
		if int(end) != start || code == 0 {
			return i
		}
		dst[i] = code - 1
	}
	return len(dst)
}

// codeWords codes values until one is new or over 8 bytes, and returns how many.
func (d *Bytes) codeWords(dst []uint32, data []byte, offsets []int32) int {
	slots := d.slots
	keys := d.keys
	multiplier := d.multiplier
	shift := d.shift & 63
	start := int(offsets[0])
	for i, end := range offsets[1:][:len(dst)] {
		length := uint(int(end) - start)
		if length > 8 {
			return i
		}
		a := le.Load64(data, start) & keyMasks[length][0]
		var code uint32
		for at := int(a * multiplier >> shift); ; at = (at + 1) & (len(slots) - 1) {
			code = slots[at] - 1
			if uint(code) >= uint(len(keys)) {
				return i
			}
			if keys[code].a == a && keys[code].length == uint64(length) {
				break
			}
		}
		dst[i], start = code, int(end)
	}
	return len(dst)
}

// codeKeys is codeWords for values of up to keyBytes.
func (d *Bytes) codeKeys(dst []uint32, data []byte, offsets []int32) int {
	start := int(offsets[0])
	for i, end := range offsets[1:][:len(dst)] {
		length := uint(int(end) - start)
		if length > keyBytes {
			return i
		}
		mask := &keyMasks[length]
		a := le.Load64(data, start) & mask[0]
		b := le.Load64(data, start+8) & mask[1]
		c := le.Load64(data, start+16) & mask[2]
		var code uint32
		for at := d.home(hashWords(a, b, c, d.multiplier)); ; at = (at + 1) & (len(d.slots) - 1) {
			code = d.slots[at] - 1
			if uint(code) >= uint(len(d.keys)) {
				return i
			}
			if k := &d.keys[code]; (k.a^a)|(k.b^b)|(k.c^c)|(k.length^uint64(length)) == 0 {
				break
			}
		}
		dst[i], start = code, int(end)
	}
	return len(dst)
}

func (d *Bytes) find(b []byte) uint32 {
	k := keyOf(b)
	i, probes := d.home(hashWords(k.a, k.b, k.c, d.multiplier)), 0
	for ; d.slots[i] != 0; i, probes = (i+1)&(len(d.slots)-1), probes+1 {
		code := d.slots[i] - 1
		if d.keys[code] == k && (len(b) <= keyBytes || bytes.Equal(d.At(code), b)) {
			return code
		}
	}
	d.keys, d.longest = append(d.keys, k), max(d.longest, len(b))
	d.Data = append(d.Data, b...)
	d.Offsets = append(d.Offsets, int32(len(d.Data)))
	if len(b) == 1 {
		d.letters[b[0]] = uint32(len(d.keys))
	}
	d.enter(i, probes, len(d.keys), d.hash)
	return uint32(len(d.keys) - 1)
}
