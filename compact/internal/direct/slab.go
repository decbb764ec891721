//go:build !purego

package direct

import (
	"reflect"
	"unsafe"
)

// A slab lends zeroed values of one type from a few large chunks. It is package
// wire's Slab for a type that is known only at run time.
type slab struct {
	data       unsafe.Pointer // of the chunk in use
	used, size int            // of that chunk, in values

	chunks []chunk // the first begun of them have been lent from; none if results are given away
	begun  int
	before int // values lent from earlier chunks
	first  int // the offset in the input at which the first was lent

	lastLent, lastLen int // values lent to the last message that was given away, and its bytes

	holder reflect.Value // an addressable slice of the type, through which to allocate and clear
	header *slice        // of holder
}

type chunk struct {
	data       unsafe.Pointer
	used, size int
}

// empty is what an empty slice points to, so that it is not nil.
var empty [1]uint64

// take lends n values for the container or pointer t, or gives up with nil. p is
// the offset in the input.
func (d *Decoder) take(t *value, n, p int) unsafe.Pointer {
	if t.slab < len(d.slabs) {
		if s := &d.slabs[t.slab]; n <= s.size-s.used && n > 0 {
			s.used += n
			return unsafe.Add(s.data, uintptr(s.used-n)*t.stride)
		}
	}
	return d.grow(t, n, p)
}

func (d *Decoder) grow(t *value, n, p int) unsafe.Pointer {
	if n == 0 || t.stride == 0 {
		return unsafe.Pointer(&empty)
	}
	if t.slab >= len(d.slabs) {
		d.slabs = append(d.slabs, make([]slab, t.slab+1-len(d.slabs))...)
	}
	s := &d.slabs[t.slab]
	if s.header == nil {
		holder := reflect.New(reflect.SliceOf(typeOf(t.slab)))
		s.holder, s.header = holder.Elem(), (*slice)(holder.UnsafePointer())
	}
	if s.begun == 0 {
		d.active = append(d.active, t)
		s.first = p
	}
	s.leave()
	var c chunk
	if s.begun < len(s.chunks) {
		c = s.chunks[s.begun]
	}
	s.begun++
	if c.size < n {
		size := n + s.spare(n, int(t.stride), p, len(d.b))
		if d.r.Charge(d.b, p, int64(size)*int64(t.stride)) < 0 {
			return nil
		}
		s.holder.Grow(size)
		c = chunk{data: s.header.data, size: s.header.cap}
		*s.header = slice{}
		if !d.r.GiveAway {
			s.chunks = append(s.chunks[:s.begun-1], c)
		}
	}
	s.data, s.size = c.data, c.size
	s.used = n
	return s.data
}

// leave notes how much of the chunk in use has been lent.
func (s *slab) leave() {
	if s.data != nil && s.begun <= len(s.chunks) {
		s.chunks[s.begun-1].used = s.used
	}
	s.before += s.used
	s.data = nil
	s.used, s.size = 0, 0
}

// spare guesses how many values will be needed after n that are needed now.
func (s *slab) spare(n, stride, p, end int) int {
	rest := int64(end - p)
	if s.before == 0 && max(end-s.lastLen, s.lastLen-end) < s.lastLen/8 {
		// A message of about the size of the last is most likely of its kind.
		return max(int(int64(s.lastLent)*int64(end)/int64(s.lastLen))-n, 0)
	}
	if s.before == 0 {
		const share, most = 4, 2048 // of the rest of the input; bytes
		return max(int(min(rest/share, most))/stride-n, 0)
	}
	// Expect the rest to be like the part read so far, but it may be other messages.
	const maxGrowth = 16
	lent := int64(s.before)
	expected := lent * rest / int64(max(p-s.first, 1))
	return int(max(min(expected+expected/64-int64(n), lent*maxGrowth, 1<<30/int64(stride)), lent/16))
}

// reclaim takes back what the slabs have lent, or leaves it to those who hold it.
func (d *Decoder) reclaim() {
	for _, t := range d.active {
		s := &d.slabs[t.slab]
		s.leave()
		// Lists of scalars and of strings are written in full, so need not be zero.
		if t.op != opList || t.elem.op > opBinary {
			for _, c := range s.chunks[:min(s.begun, len(s.chunks))] {
				*s.header = slice{c.data, c.used, c.used}
				s.holder.Clear()
			}
			*s.header = slice{}
		}
		s.lastLent, s.lastLen = s.before, len(d.b)
		s.begun, s.before = 0, 0
	}
	d.active = d.active[:0]
}
