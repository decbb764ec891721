package wire

import "encoding/binary"

// A Skipper skips many structs of few shapes, such as the elements of a long list,
// several times as fast as [Skip]. The zero value is ready.
//
// Two structs have one shape if their headers are equal and their integers are of
// equal lengths; binaries below 128 bytes may differ. A Skipper learns the shapes
// that it meets, and then compares 16 bytes at a time in place of parsing them.
type Skipper struct {
	first  *step // of a trie of shapes
	spare  []step
	steps  int // allocated so far
	credit int // earned by every struct, and spent on learning
}

// A step matches the next few bytes of a shape.
type step struct {
	mask, want [2]uint64
	next       *step // nil after the last
	other      *step // to try if this one does not match
	size       uint8
	length     uint8 // 0x7f if the last byte is a binary's length, and otherwise 0
}

// These bound the time and the memory spent on input that has many shapes.
const (
	learningCost = 16   // structs
	firstCredit  = 1024 // structs
	maxSteps     = 4096
	maxOthers    = 16
	maxShape     = 1024 // bytes
)

// Struct returns what Skip(b, p, Struct) returns.
func (s *Skipper) Struct(b []byte, p int) (int, error) {
	s.credit++
	in := baseOf(b)
	end := uint(max(len(b)-margin, 0))
	q := p
	for at := s.first; at != nil && uint(q) < end; {
		if (in.word(q)&at.mask[0]^at.want[0])|(in.word(q+8)&at.mask[1]^at.want[1]) != 0 {
			at = at.other
			continue
		}
		q += int(at.size)
		if at.next == nil {
			return q, nil
		}
		q, at = q+in.Peek(q-1)&int(at.length), at.next
	}
	q, err := skipStructs(b, p, 1, MaxDepth)
	if err == nil && q-p <= maxShape && uint(q) < end && s.credit+firstCredit >= learningCost {
		s.credit = min(s.credit, 0) - learningCost
		s.learn(b[p:], q-p)
	}
	return q, err
}

// learn adds the shape of the valid struct b[:n], after which b has a margin.
func (s *Skipper) learn(b []byte, n int) {
	var mask [maxShape + margin]byte
	if (shape{b, mask[:]}).value(0, Struct) < 0 {
		return
	}
	if s.steps > maxSteps {
		*s = Skipper{credit: s.credit}
	}
	for link, p := &s.first, 0; p < n; {
		var st step
		var bits [16]byte
		for i := 0; i < len(bits) && p+i < n && st.length == 0; i++ {
			st.size++
			bits[i] = mask[p+i]
			if bits[i] == lengthMark {
				bits[i], st.length = 0x80, 0x7f
			}
		}
		for i := range st.mask {
			st.mask[i] = binary.LittleEndian.Uint64(bits[8*i:])
			st.want[i] = binary.LittleEndian.Uint64(b[p+8*i:]) & st.mask[i]
		}
		link = &s.add(link, st).next
		p += int(st.size)
		p += int(b[p-1] & st.length)
	}
}

// add returns the step like st among the alternatives at link. A new one goes
// first, and the oldest may make way for it.
func (s *Skipper) add(link **step, st step) *step {
	for at, n := *link, 1; at != nil; at, n = at.other, n+1 {
		if at.mask == st.mask && at.want == st.want {
			return at
		}
		if n == maxOthers {
			at.other = nil
		}
	}
	if len(s.spare) == 0 {
		s.spare = make([]step, 64)
		s.steps += len(s.spare)
	}
	st.other = *link
	*link = &s.spare[0]
	s.spare = s.spare[1:]
	**link = st
	return *link
}

// A shape marks, for each byte of a valid value, the bits that decide its structure.
type shape struct{ b, mask []byte }

// lengthMark stands for the one-byte length of a binary.
const lengthMark = 1

// exact marks b[p:end] as all structure.
func (s shape) exact(p, end int) int {
	for ; p < end; p++ {
		s.mask[p] = 0xff
	}
	return end
}

// value marks an element of a container, and returns the next offset, or -1 for
// what a step cannot match.
func (s shape) value(p int, typ byte) int {
	switch typ {
	case I16, I32, I64:
		for last := p + 9; p < last; p++ {
			s.mask[p] = 0x80
			if s.b[p] < 0x80 {
				return p + 1
			}
		}
		return s.exact(p, p+1)
	case Binary:
		s.mask[p] = lengthMark
		if s.b[p] >= 0x80 {
			return -1
		}
		return p + 1 + int(s.b[p])
	case List, Set:
		elem, n, next, _ := ReadList(s.b, p)
		for p = s.exact(p, next); n > 0 && p >= 0; n-- {
			p = s.value(p, elem)
		}
		return p
	case Map:
		key, elem, n, next, _ := ReadMap(s.b, p)
		for p = s.exact(p, next); n > 0 && p >= 0; n-- {
			p = s.value(p, key)
			if p >= 0 {
				p = s.value(p, elem)
			}
		}
		return p
	case Struct:
		return s.fields(p)
	}
	return p + int(LeastSize[typ])
}

func (s shape) fields(p int) int {
	for p >= 0 {
		_, typ, next, _ := ReadField(s.b, p, 0)
		p = s.exact(p, next)
		switch typ {
		case Stop:
			return p
		case Bool, False:
		default:
			p = s.value(p, typ)
		}
	}
	return p
}
