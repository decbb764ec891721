package wire

import (
	"fmt"
)

// A Slab lends values of one type from a few large chunks. What it lends is not
// zeroed, and has no spare capacity. Has and Take serve the common case and
// inline; the Grow methods serve every case.
//
// chunk[:used] is lent and the rest is free. A slab that has a chunk is among its
// Reader's cursors, which is how Start takes the memory back.
type Slab[T any] struct {
	chunk []T // the one in use: chunks[begun-1]
	cursor
	chunks [][]T
}

// A usage is what the last message to be given away took from a slab.
type usage struct{ values, input int }

// guess returns the values that an input of n bytes needs if it is like the last.
// Only an input of about the same size is taken to be, which bounds the waste.
func (u usage) guess(n int) (values int64, ok bool) {
	if n > 2*u.input || n < u.input/2 || u.input == 0 {
		return 0, false
	}
	return (int64(u.values)*int64(n) + int64(u.input) - 1) / int64(u.input), true
}

// A cursor is the part of a slab that does not depend on its type. A Reader resets it,
// and its methods are compiled once, where a Slab's are compiled for each type.
type cursor struct {
	used, begun int
	before      int // elements in the chunks before this one
	first       int // the offset at which the first chunk was allocated
	input       int // the length of that input
	last        usage
	slab        interface {
		rewind()
		release()
	}
}

func (s *Slab[T]) rewind() {
	s.chunk = s.chunks[0]
	s.begun = 1
	s.before = 0
}

func (s *Slab[T]) release() {
	s.chunk, s.chunks = nil, nil
	s.cursor = cursor{last: usage{s.before + s.used, s.input}}
}

// Has reports whether n values are left in the chunk, where n is 1 or from [Input.ShortList].
func (s *Slab[T]) Has(n int) bool { return n < 15 && s.used+n < len(s.chunk) }

// Take lends n values that are left in the chunk.
func (s *Slab[T]) Take(n int) []T {
	s.used += n
	return window(s.chunk, s.used-n, n)
}

// HasOne reports whether a value is left in the chunk.
func (s *Slab[T]) HasOne() bool { return s.used < len(s.chunk) }

// TakeOne lends a value that is left in the chunk.
func (s *Slab[T]) TakeOne() *T {
	s.used++
	return element(s.chunk, s.used-1)
}

// GrowOne lends one value, and returns p or fails.
func (s *Slab[T]) GrowOne(r *Reader, b []byte, p int) (*T, int) {
	one, p := s.grow(r, b, p, 1)
	if p < 0 {
		return nil, p
	}
	return &one[0], p
}

// list is GrowList, with a short cut for a list of up to 127 values that are left in the chunk.
func (s *Slab[T]) list(in *Input, p int, elem byte) ([]T, int) {
	if uint(p) < in.End {
		b := in.Base()
		n, next := shortList(b, p, elem), p+1
		if n == 15 {
			n, next = b.Length(next)
			if n < 0x80 && uint(next) < in.End && s.used+n < len(s.chunk) {
				return s.Take(n), p + 2
			}
		} else if s.Has(n) {
			return s.Take(n), next
		}
	}
	return s.GrowList(in.Reader, in.Bytes, p, elem)
}

// GrowList reads the header of a list or set of elem, and lends its elements.
func (s *Slab[T]) GrowList(r *Reader, b []byte, p int, elem byte) ([]T, int) {
	n, p := r.listOf(b, p, elem)
	if p < 0 {
		return nil, p
	}
	return s.grow(r, b, p, n)
}

// GrowMap reads the header of a map from key to elem, and lends its entries.
func (s *Slab[T]) GrowMap(r *Reader, b []byte, p int, key, elem byte) ([]T, int) {
	n, p := r.mapOf(b, p, key, elem)
	if p < 0 {
		return nil, p
	}
	return s.grow(r, b, p, n)
}

func (r *Reader) listOf(b []byte, p int, elem byte) (n, next int) {
	got, n, next, err := ReadList(b, p)
	if err != nil {
		return 0, r.fail(next, err)
	}
	// fastparquet 0.8 calls every integer an i64. The varints are the same, and their range is checked.
	if n > 0 && got != elem && (got != I64 || elem != I32) {
		return 0, r.fail(p, fmt.Errorf("elements are %s, not %s", typeNames[got], typeNames[elem]))
	}
	return n, next
}

func (r *Reader) mapOf(b []byte, p int, key, elem byte) (n, next int) {
	gotKey, gotElem, n, next, err := ReadMap(b, p)
	if err != nil {
		return 0, r.fail(next, err)
	}
	if n > 0 && (gotKey != key || gotElem != elem) {
		return 0, r.fail(p, fmt.Errorf("entries are %s to %s, not %s to %s",
			typeNames[gotKey], typeNames[gotElem], typeNames[key], typeNames[elem]))
	}
	return n, next
}

// grow lends n values, from another chunk if need be.
func (s *Slab[T]) grow(r *Reader, b []byte, p, n int) ([]T, int) {
	if n == 0 {
		return []T{}, p
	}
	if n > len(s.chunk)-s.used {
		var chunk []T
		if s.begun < len(s.chunks) && n <= len(s.chunks[s.begun]) {
			chunk = s.chunks[s.begun]
		} else {
			chunk = s.allocate(r, b, p, n)
			if chunk == nil {
				return nil, ^p
			}
		}
		s.before += s.used
		s.chunk, s.used = chunk, 0
		s.begun++
	}
	s.used += n
	return s.chunk[s.used-n : s.used : s.used], p
}

// With no like message to go by, a first chunk has a value for each firstShare bytes of input left, but takes no
// more than half as much memory as they do, nor more than firstChunk bytes.
const firstShare, firstChunk = 32, 4096

// maxGrowth bounds a new chunk by the elements lent so far, since the input may
// be much longer than the part of the message that holds them.
const maxGrowth = 16

// allocate returns a new chunk of at least n values, or nil over the limit.
func (s *Slab[T]) allocate(r *Reader, b []byte, p, n int) []T {
	n = s.chunkLength(r, b, p, n, max(sizeOf[T](), 1))
	if n < 0 {
		return nil
	}
	s.slab = s
	chunk := make([]T, n)
	if s.begun < len(s.chunks) {
		s.chunks[s.begun] = chunk
	} else if !r.GiveAway {
		s.chunks = append(s.chunks, chunk)
	}
	return chunk
}

// chunkLength charges for a chunk of at least n values of size bytes, and returns
// its length, or -1 over the limit.
func (c *cursor) chunkLength(r *Reader, b []byte, p, n int, size int64) int {
	if r.Charge(b, p, int64(n)*size) < 0 {
		return -1
	}
	rest := int64(len(b) - p)
	var spare int64
	if c.slab == nil {
		c.first, c.input = p, len(b)
		r.cursors = append(r.cursors, c)
		expected, ok := c.last.guess(len(b))
		if !ok {
			expected = min(rest/firstShare, min(rest/2, firstChunk)/size)
		}
		spare = max(expected-int64(n), 0)
	} else {
		// Expect the rest of the input to be like the part read so far.
		lent := int64(c.before + c.used)
		expected := lent * rest / int64(max(p-c.first, 1))
		spare = max(min(expected+expected/64-int64(n), lent*maxGrowth), lent/16)
	}
	// A guess must leave the limit to what the message really needs.
	left := r.limit(b) - r.charged
	spare = min(spare, max((left-r.limit(b)/2)/2, left/64)/size)
	r.charged += spare * size
	return n + int(spare)
}
