package lz77

import (
	"math"
	"math/bits"
	"sync"

	"github.com/colophon/colophon/internal/kernel/le"
)

// A greedy search is one long chain of dependent loads, with a branch that
// cannot be predicted. So the input is taken a chunk at a time, in two passes
// that have neither. The first gives every position its candidate: the last place
// where the same bytes were seen. The second cuts the chunk into lanes, and the
// assembly takes one match in each lane by turns. Lanes do not affect each other,
// so the order of steps does not show.
const (
	chunkSize = 4096
	lanes     = 4
	group     = 32 // positions that are indexed, and bytes that are compared, at once

	maxTableBits = 16
	tagShift     = 14
	multiplier1  = 0x2545f491
	multiplier2  = 0x61c88647

	minMatch = 4
	behind   = 32                 // bytes before a candidate that a match may take in
	tail     = 8                  // at the input's end, where no match reaches
	margin   = tail + 2*group + 8 // and where no step starts

	// A match replaces the one before it if that leaves fewer than so many literals.
	// This gains most of what a lazy search would.
	spare = 3

	// Where there are next to no matches, chunks shrink to probes, ever further apart.
	probeSize = 256
	maxSkip   = 8192
)

// A Match is a stretch of the input that repeats the bytes Offset before it. It
// may start inside the match before it, but at least four of its bytes are new. It
// ends at least 8 bytes before the input does, and its new bytes start at least
// 32 before.
type Match struct{ Start, End, Offset uint32 }

// Options suit the search to a format.
type Options struct {
	MaxOffset uint32
	// Every position enters a table of 1<<TableBits, at most 1<<16, which so
	// remembers about that many bytes.
	TableBits int
}

// A lane is the search through one part of a chunk.
type lane struct {
	pos, limit int
	count      int
	first      Match // lies before the others, and is never replaced
	matches    [chunkSize/lanes/minMatch + 1]Match
}

// A finder finds the matches in an input.
type finder struct {
	// A position's hash covers four bytes, and those of the next four that mask
	// keeps. Shifted right, it is an index in table.
	mask, shift uint32
	maxOffset   uint32

	// By position in the chunk. Any offset leads at least behind bytes into
	// the input, and likely is 255 if its bytes had the same hash. The portable code
	// keeps gaps in offsets instead.
	offsets [chunkSize + group]uint32
	//lint:ignore U1000 only the assembly has a use for it
	likely [chunkSize + group]uint8

	lanes [lanes]lane
	// An entry is a position plus its hash<<tagShift. So two entries of one hash
	// differ by an offset, and others seldom by so little.
	table [1 << maxTableBits]uint32
}

var finders = sync.Pool{New: func() any { return new(finder) }}

// Find calls emit with the matches of src, of less than 4 GiB, in order and
// many at a time. They are lent for the call.
func Find(src []byte, o Options, emit func([]Match)) {
	stop := len(src) - margin
	if stop <= behind+1 {
		return
	}
	f := finders.Get().(*finder)
	f.reset(src, o)
	covered := 0 // the end of the last match
	lastHit := 0 // the end of the last chunk that had enough matches
	// A small input must give up sooner, or it would all be searched.
	patience := min(max(len(src)/8, 4*probeSize), 2*chunkSize)
	size := min(patience, chunkSize)
	skip := 0 // of the bytes before the chunk
	for start := behind + 1; start < stop; {
		end := start + min(size, stop-start)
		f.search(src, start, end)
		if skip > 0 && f.hasMatches() {
			// The repeats may have begun in the bytes that were skipped.
			start -= skip
			lastHit, size = end, chunkSize
			skip = 0
			continue
		}
		found := 0
		for i := range f.lanes {
			matches := f.lanes[i].matches[:f.lanes[i].count]
			for len(matches) > 0 && int(matches[0].End) < covered+minMatch {
				matches = matches[1:]
			}
			if len(matches) > 0 && covered <= len(src)-group {
				emit(matches)
				found, covered = found+len(matches), int(matches[len(matches)-1].End)
			}
		}
		if found > (end-start)>>11 || covered > end-group {
			lastHit, size = max(lastHit, end), chunkSize
		} else {
			size = max(size/2, probeSize)
		}
		skip = min(max(end-lastHit-patience, 0)/2, maxSkip, len(src)/16, stop-end)
		start = max(end+skip, covered)
	}
	finders.Put(f)
}

func (f *finder) hasMatches() bool {
	for i := range f.lanes {
		if f.lanes[i].count > 0 {
			return true
		}
	}
	return false
}

func (f *finder) reset(src []byte, o Options) {
	hashed := 5 // bytes: the shortest match worth looking for
	if isText(src) {
		hashed = 6
	}
	tableBits := min(bits.Len(uint(len(src))), o.TableBits)
	f.mask = ^uint32(0) >> (64 - 8*hashed)
	f.shift = uint32(32 - tableBits)
	f.maxOffset = o.MaxOffset
	clear(f.table[:1<<tableBits])
}

// isText reports whether most of a sample of src is printable ASCII. There short
// matches abound and get in the way of long ones; among numbers they are all there is.
func isText(src []byte) bool {
	printable, all := 0, 0
	for i, step := 0, len(src)/64|1; i < len(src)-step; i += step {
		all++
		if src[i]-' ' <= '~'-' ' {
			printable++
		}
	}
	return 4*printable > 3*all
}

// search fills the lanes with the matches of the chunk src[start:end].
func (f *finder) search(src []byte, start, end int) {
	n := (end - start + group - 1) &^ (group - 1)
	for i := range f.lanes {
		l := &f.lanes[i]
		l.pos = min(start+i*n/lanes, end)
		l.limit = min(start+(i+1)*n/lanes, end)
		l.count = 0
		l.first = Match{Start: 1<<32 - spare}
	}
	f.fillLanes(src, start, n)
}

// farthest returns the greatest offset at pos.
func (f *finder) farthest(pos int) uint32 { return min(uint32(pos-behind), f.maxOffset) }

// fillLanesGeneric searches the n positions from start.
func (f *finder) fillLanesGeneric(src []byte, start, n int) {
	f.indexGeneric(src[start:], uint32(start), f.offsets[:n])
	for i := range group {
		f.offsets[n+i] = math.MaxUint32
	}
	f.parseGeneric(src, start)
}

// indexGeneric enters the positions of a chunk in the table. It leaves each one's gap, which
// is its offset less 1 if that is below farthest. Most are inside matches, and never judged.
func (f *finder) indexGeneric(chunk []byte, pos uint32, gaps []uint32) {
	mask, shift, table := f.mask, f.shift&31, &f.table
	chunk = chunk[:len(gaps)+8]
	for i := range gaps {
		v := le.Load64(chunk, i)
		h := (uint32(v)*multiplier1 + uint32(v>>32)&mask) * multiplier2
		slot, entry := &table[uint16(h>>shift)], h<<tagShift+pos
		gaps[i] = entry - *slot - 1
		*slot = entry
		pos++
	}
}

// parseGeneric runs each lane to its limit, in the chunk at start.
func (f *finder) parseGeneric(src []byte, start int) {
	for i := range f.lanes {
		l := &f.lanes[i]
		pos := l.pos
		for pos < l.limit {
			for _, gap := range f.offsets[pos-start:][:group] {
				if gap < f.maxOffset && gap < uint32(pos-behind) {
					break
				}
				pos++
			}
			offset := min(f.offsets[pos-start], f.farthest(pos)-1) + 1
			end := matchEnd(src, pos, int(offset))
			if end-pos < minMatch {
				pos++
				continue
			}
			from := uint32(matchStart(src, pos, int(offset)))
			if from < l.last().Start+spare {
				l.count--
			}
			l.matches[l.count] = Match{max(from, l.last().End), uint32(end), offset}
			l.count++
			pos = end
		}
	}
}

func (l *lane) last() *Match {
	if l.count == 0 {
		return &l.first
	}
	return &l.matches[l.count-1]
}

// matchStart compares up to behind bytes before pos.
func matchStart(src []byte, pos, offset int) int {
	for i := pos; i > pos-behind; i -= 8 {
		if x := le.Load64(src, i-8) ^ le.Load64(src, i-8-offset); x != 0 {
			return i - bits.LeadingZeros64(x)>>3
		}
	}
	return pos - behind
}

// matchEnd compares whole groups from pos on, until one differs or the next would
// reach the tail.
func matchEnd(src []byte, pos, offset int) int {
	for ; pos <= len(src)-tail-group; pos += group {
		for i := pos; i < pos+group; i += 8 {
			if x := le.Load64(src, i) ^ le.Load64(src, i-offset); x != 0 {
				return i + bits.TrailingZeros64(x)>>3
			}
		}
	}
	return pos
}
