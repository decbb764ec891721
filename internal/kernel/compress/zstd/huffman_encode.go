package zstd

import (
	"slices"

	"github.com/colophon/colophon/internal/kernel/compress/entropy"
	"github.com/colophon/colophon/internal/kernel/le"
)

// A huffmanEncoder is a prefix code for literals.
type huffmanEncoder struct {
	codes   [256]uint64 // in the highest bits
	lengths [256]uint8  // 0 for a symbol without a code
}

// build makes a code for the counts, of which at least two are not zero.
func (h *huffmanEncoder) build(counts *[256]uint32) {
	entropy.CodeLengths(h.lengths[:], counts[:], maxCodeBits)
	var next [maxCodeBits + 1]uint64
	var perLength [maxCodeBits + 1]uint64
	for _, length := range &h.lengths {
		perLength[length]++
	}
	for length := maxCodeBits; length > 1; length-- {
		next[length-1] = next[length] + perLength[length]<<(64-length)
	}
	for s, length := range &h.lengths {
		h.codes[s] = next[length]
		next[length] += 1 << (64 - length)
	}
}

// cost returns how many bits the counted symbols would take.
func (h *huffmanEncoder) cost(counts *[256]uint32) int {
	sum := 0
	for s, c := range counts {
		if c > 0 && h.lengths[s] == 0 {
			return impossible
		}
		sum += int(c) * int(h.lengths[s])
	}
	return sum
}

// writeTable writes the tree description at b[at:] (4.2.1) and returns the offset
// after it. It fails if the format has no room for it.
func (h *huffmanEncoder) writeTable(b []byte, at int) (end int, ok bool) {
	var weights [256]uint8
	n, longest := 0, uint8(0)
	for s, length := range &h.lengths {
		if length != 0 {
			n, longest = s, max(longest, length)
		}
	}
	for s, length := range h.lengths[:n] {
		if length != 0 {
			weights[s] = longest + 1 - length
		}
	}
	if n > 2 {
		end = writeWeights(b, at+1, weights[:n])
		if size := end - at - 1; size < 128 && (n > 128 || size < n/2) {
			b[at] = byte(size)
			return end, true
		}
	}
	if n > 128 {
		return 0, false
	}
	b[at] = byte(127 + n)
	for i := 0; i < n; i += 2 {
		b[at+1+i/2] = weights[i]<<4 | weights[i+1]
	}
	return at + 1 + (n+1)/2, true
}

// writeWeights writes them in FSE's form (4.2.1.2), and returns the offset after that.
func writeWeights(b []byte, at int, weights []uint8) int {
	var counts histogram
	for _, w := range weights {
		counts[w]++
	}
	total := len(weights)
	if int(counts[weights[0]]) == total {
		// A lone symbol would take no bits, and the stream's end would not show.
		counts[max(1-int(weights[0]), 0)]++
		total++
	}
	var d distribution
	var e fseEncoder
	d.fit(&counts, total, maxWeightLog)
	e.build(&d)
	w := bitWriter{b: b, at: d.write(b, at)}
	var state [2]uint32
	for i, weight := range slices.Backward(weights) {
		if i >= len(weights)-2 {
			state[i&1] = e.start(weight)
		} else {
			state[i&1] = e.encode(&w, state[i&1], weight)
			w.flush()
		}
	}
	e.finish(&w, state[1])
	e.finish(&w, state[0])
	return w.close()
}

// encode1 writes src as one stream at b[at:] and returns the offset after it.
func (h *huffmanEncoder) encode1(b []byte, at int, src []byte) int {
	w := bitWriter{b: b, at: at}
	whole := len(src) - len(src)%perLoad
	for _, s := range slices.Backward(src[whole:]) {
		length := uint(h.lengths[s])
		w.add(h.codes[s]>>(64-length), length)
	}
	w.flush()
	if whole > 0 {
		writeCodes(&w, h, src[:whole])
	}
	return w.close()
}

// encode4 writes src as a jump table and four streams (3.1.1.3.1.6).
func (h *huffmanEncoder) encode4(b []byte, at int, src []byte) int {
	quarter, end := (len(src)+3)/4, at+6
	for i := range 3 {
		start := end
		end = h.encode1(b, start, src[i*quarter:][:quarter])
		le.Store16(b, at+2*i, uint16(end-start))
	}
	return h.encode1(b, end, src[3*quarter:])
}

// writeCodesGeneric writes the codes of src, last first. Its length is a multiple of perLoad.
func writeCodesGeneric(w *bitWriter, h *huffmanEncoder, src []byte) {
	b, at := w.b, w.at
	top, n := w.acc<<(64-w.n), w.n // codes enter top from above
	add := func(s byte) {
		top = top>>(h.lengths[s]&63) | h.codes[s]
		n += uint(h.lengths[s])
	}
	for i := len(src); i >= perLoad; i -= perLoad {
		s := (*[perLoad]byte)(src[i-perLoad:])
		add(s[4])
		add(s[3])
		add(s[2])
		add(s[1])
		add(s[0])
		le.Store64(b, at, top>>(-n&63))
		at += int(n >> 3)
		n &= 7
	}
	w.at = at
	w.acc, w.n = top>>(64-n), n
}
