package write

import (
	"bytes"
	"hash/maphash"

	"github.com/colophon/colophon/internal/kernel/le"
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

// hashWords depends on the table's multiplier, so that a new one parts any values
// but those that differ only in trailing zeros.
func hashWords(a, b, c, multiplier uint64) uint64 {
	b = (b ^ b>>32 + c*multiplier + c>>32) * multiplier
	return a + b + b>>32
}

type bytesDictionary struct {
	table
	entries *byteArrays
	keys    []key
	longest int
	letters [256]uint32 // for each value of one byte, its code plus 1
}

func (d *bytesDictionary) hash(code int) uint64 {
	k := &d.keys[code]
	return hashWords(k.a, k.b, k.c, d.multiplier)
}

func (d *bytesDictionary) reset() {
	d.forget()
	d.entries.truncate(0)
	d.keys, d.longest, d.letters = d.keys[:0], 0, [256]uint32{}
	d.scattered, d.multiplier = true, golden
}

func (d *bytesDictionary) code(dst []uint32, src values) {
	a := src.(*byteArrays)
	d.codeRange(dst, a.data, a.offsets)
}

// codeRange codes the values of data that lie between offsets.
func (d *bytesDictionary) codeRange(dst []uint32, data []byte, offsets []int32) {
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
		if i < len(dst) {
			dst[i] = d.find(data[offsets[i]:offsets[i+1]])
		}
	}
}

// codeLetters codes values until one is new or is not one byte, and returns how many.
func (d *bytesDictionary) codeLetters(dst []uint32, data []byte, offsets []int32) int {
	start := int(offsets[0])
	for i, end := range offsets[1:][:len(dst)] {
		code := d.letters[le.Load8(data, start)]
		if start++; int(end) != start || code == 0 {
			return i
		}
		dst[i] = code - 1
	}
	return len(dst)
}

// codeWords codes values until one is over 8 bytes or not in its home slot, and
// returns how many.
func (d *bytesDictionary) codeWords(dst []uint32, data []byte, offsets []int32) int {
	slots, keys, multiplier, shift := d.slots, d.keys, d.multiplier, d.shift&63
	start := int(offsets[0])
	for i, end := range offsets[1:][:len(dst)] {
		length := uint(int(end) - start)
		if length > 8 {
			return i
		}
		a := le.Load64(data, start) & keyMasks[length][0]
		code := slots[a*multiplier>>shift] - 1
		if uint(code) >= uint(len(keys)) || keys[code].a != a || keys[code].length != uint64(length) {
			return i
		}
		dst[i], start = code, int(end)
	}
	return len(dst)
}

// codeKeys is codeWords for values of up to keyBytes.
func (d *bytesDictionary) codeKeys(dst []uint32, data []byte, offsets []int32) int {
	start := int(offsets[0])
	for i, end := range offsets[1:][:len(dst)] {
		length := uint(int(end) - start)
		if length > keyBytes {
			return i
		}
		mask := &keyMasks[length]
		a, b, c := le.Load64(data, start)&mask[0], le.Load64(data, start+8)&mask[1], le.Load64(data, start+16)&mask[2]
		code := d.slots[d.home(hashWords(a, b, c, d.multiplier))] - 1
		if uint(code) >= uint(len(d.keys)) {
			return i
		}
		if k := &d.keys[code]; k.a != a || k.b != b || k.c != c || k.length != uint64(length) {
			return i
		}
		dst[i], start = code, int(end)
	}
	return len(dst)
}

func (d *bytesDictionary) find(b []byte) uint32 {
	k := keyOf(b)
	i, probes := d.home(hashWords(k.a, k.b, k.c, d.multiplier)), 0
	for ; d.slots[i] != 0; i, probes = (i+1)&(len(d.slots)-1), probes+1 {
		code := d.slots[i] - 1
		if d.keys[code] == k && (len(b) <= keyBytes || bytes.Equal(d.entries.at(int(code)), b)) {
			return code
		}
	}
	d.keys, d.longest = append(d.keys, k), max(d.longest, len(b))
	if d.entries.push(b); len(b) == 1 {
		d.letters[b[0]] = uint32(len(d.keys))
	}
	d.enter(i, probes, len(d.keys), d.hash)
	return uint32(len(d.keys) - 1)
}
