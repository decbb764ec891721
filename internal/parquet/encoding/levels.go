package encoding

import (
	"math/bits"
	"slices"

	"github.com/colophon/colophon/internal/kernel/bitpack"
	"github.com/colophon/colophon/internal/kernel/le"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// Levels holds definition or repetition levels as bit planes: bit i of plane b is bit b
// of level i. A run is then stored, and any level tested, 64 levels at a time, and the one
// plane of a flat column is its validity.
//
// No level is above top. A plane's bits past the last level are zero.
type Levels struct {
	planes [][]uint64
	top    uint8
	n      int
}

// Reset empties l for levels up to top, and keeps its memory.
func (l *Levels) Reset(top uint8) {
	l.planes = vec.Resize(l.planes, bits.Len8(top))
	for b := range l.planes {
		l.planes[b] = l.planes[b][:0]
	}
	l.top = top
	l.n = 0
}

// Len returns the number of levels.
func (l *Levels) Len() int { return l.n }

// extend adds n levels of zero, and a spare word for orBits. It returns where they start.
func (l *Levels) extend(n int) (at int) {
	at = l.n
	l.n += n
	words := vec.Words(l.n) + 1
	for b, plane := range l.planes {
		l.planes[b] = slices.Grow(plane, words-len(plane))[:words]
		clear(l.planes[b][len(plane):])
	}
	return at
}

// lowBits returns a word whose lowest n bits are set, or all if n is over 63.
func lowBits(n int) uint64 { return 1<<uint(n) - 1 }

// orBits sets the bits of x in plane, from position at on.
func orBits(plane []uint64, at int, x uint64) {
	plane[at>>6] |= x << (at & 63)
	plane[at>>6+1] |= x >> 1 >> (^at & 63)
}

// bitsAt returns the 64 bits of plane from position at on.
func bitsAt(plane []uint64, at int) uint64 {
	return plane[at>>6]>>(at&63) | plane[at>>6+1]<<1<<(^at&63)
}

// AppendRange appends the levels of src from one position up to another.
func (l *Levels) AppendRange(src *Levels, from, to int) {
	at := l.extend(to - from)
	for b, plane := range l.planes {
		source := src.planes[b]
		for i := from; i < to; i += 64 {
			orBits(plane, at+i-from, bitsAt(source, i)&lowBits(to-i))
		}
	}
}

// AtLeast returns, in buf's memory, a bit for each level, which is set if that is at least level.
func (l *Levels) AtLeast(buf []uint64, level int) []uint64 {
	buf = vec.Resize(buf, vec.Words(l.n))
	switch {
	case level > int(l.top):
		clear(buf)
	case level == 0:
		vec.Fill(buf, l.n)
	default:
		// A comparison from the lowest bit up, in which each higher bit overrules.
		lowest := bits.TrailingZeros(uint(level))
		copy(buf, l.planes[lowest])
		for b := lowest + 1; b < len(l.planes); b++ {
			plane := l.planes[b][:len(buf)]
			if level>>b&1 == 0 {
				for i := range buf {
					buf[i] |= plane[i]
				}
			} else {
				for i := range buf {
					buf[i] &= plane[i]
				}
			}
		}
	}
	return buf
}

// CountTop returns how many levels are the highest.
func (l *Levels) CountTop() int {
	count, _ := l.survey(0)
	return count
}

// survey counts the levels from a position on that equal top, and looks for any above it.
func (l *Levels) survey(from int) (count int, above bool) {
	if l.top == 0 {
		return l.n - from, false
	}
	var greater uint64
	wanted := ^uint64(0) << (from & 63)
	for i := from >> 6; i < vec.Words(l.n); i++ {
		equal := wanted
		for b := len(l.planes) - 1; b >= 0; b-- {
			word := l.planes[b][i]
			if l.top>>b&1 == 0 {
				greater |= equal & word
				word = ^word
			}
			equal &= word
		}
		count += bits.OnesCount64(equal)
		wanted = ^uint64(0)
	}
	return count, greater != 0
}

// StartsRow reports whether repetition level i is zero.
func (l *Levels) StartsRow(i int) bool {
	_, rows := l.CutRows(i, i+1, 1)
	return rows == 1
}

// CutRows returns how many of the repetition levels from one position up to another come
// before the start of row number n among them, and how many rows those start.
func (l *Levels) CutRows(from, to int, n int64) (levels int, rows int64) {
	for at := from; at < to; at += 64 {
		starts := lowBits(to - at)
		for _, plane := range l.planes {
			starts &^= bitsAt(plane, at)
		}
		count := int64(bits.OnesCount64(starts))
		if rows+count > n {
			for range n - rows {
				starts &= starts - 1
			}
			return at - from + bits.TrailingZeros64(starts), n
		}
		rows += count
	}
	return to - from, rows
}

// Levels appends n levels to dst, and returns how many of them are the highest. h has the
// width of dst's levels, and is not read if that is 0.
func (h *Hybrid) Levels(dst *Levels, n int) (highest int, err error) {
	start := dst.extend(n)
	if dst.top == 0 {
		return n, nil
	}
	for at := start; at < dst.n; {
		if h.left == 0 && h.width == 1 {
			at = h.shortRuns(dst.planes[0], at, dst.n)
			if at == dst.n {
				break
			}
		}
		if err := h.next(); err != nil {
			return 0, err
		}
		k := min(dst.n-at, h.left)
		switch {
		case h.packed != nil:
			dst.setPacked(at, k, h.packed, h.at)
		case h.value > uint32(dst.top):
			return 0, fault.Corrupt("the level %d is above the column's highest, %d", h.value, dst.top)
		case k == n && h.value == uint32(dst.top): // no nulls, and so nothing to count
			dst.setRun(at, k, h.value)
			h.take(k)
			return n, nil
		default:
			dst.setRun(at, k, h.value)
		}
		h.take(k)
		at += k
	}
	highest, above := dst.survey(start)
	if above {
		return 0, fault.Corrupt("a level is above the column's highest, %d", dst.top)
	}
	return highest, nil
}

// shortRuns decodes whole runs of one-bit levels into plane, while they are short and end by
// the position end, and returns the position after them. Scattered nulls give runs whose kinds
// cannot be predicted, so it does not branch on the kind.
func (h *Hybrid) shortRuns(plane []uint64, at, end int) int {
	data := h.data
	read := 0
	for read+8 <= len(data) {
		x := le.Load64(data, read)
		half := int(x >> 1 & 127) // 64 or more if the header has a second byte
		packed := -int(x & 1)
		count := half + 7*half&packed
		if count > 56 || count > end-at || x&0xfe00&^uint64(packed) != 0 {
			break
		}
		levels := x>>8&uint64(packed) | -(x>>8&1)&^uint64(packed)
		orBits(plane, at, levels&(1<<(count&63)-1))
		at += count
		read += 2 + (half-1)&packed
	}
	h.data = data[read:]
	return at
}

// setRun gives n levels from position at on one value.
func (l *Levels) setRun(at, n int, level uint32) {
	for b, plane := range l.planes {
		if level>>b&1 == 0 {
			continue
		}
		if n <= 64 {
			orBits(plane, at, lowBits(n))
			continue
		}
		end := at + n
		plane[at>>6] |= ^uint64(0) << (at & 63)
		whole := plane[at>>6+1 : end>>6]
		for i := range whole {
			whole[i] = ^uint64(0)
		}
		plane[end>>6] = lowBits(end & 63)
	}
}

// setPacked gives n levels from position at on the values of packed from number first on.
func (l *Levels) setPacked(at, n int, packed []byte, first int) {
	width := len(l.planes)
	step := 56 / width // as many as one load holds at any shift
	if width > 2 {
		step = 8
	}
	bit := first * width
	for end := at + n; at < end; at += step {
		x := le.Load64(packed, bit>>3) >> (bit & 7)
		mask := lowBits(min(step, end-at))
		bit += step * width
		switch width {
		case 1:
			orBits(l.planes[0], at, x&mask)
		case 2:
			orBits(l.planes[0], at, bitpack.EvenBits(x)&mask)
			orBits(l.planes[1], at, bitpack.EvenBits(x>>1)&mask)
		default:
			x = bitpack.ToBytes(x, width)
			for b, plane := range l.planes {
				orBits(plane, at, bitpack.LowBitOfBytes(x>>(b&7))&mask)
			}
		}
	}
}
