package protocol

import (
	"fmt"
	"math"

	"github.com/colophon/colophon/compact/wire"
)

// A Scanner finds the end of a struct that is still arriving, in time that is linear
// in its length however it is cut. It checks no more than it must to find the end.
type Scanner struct {
	id       ID
	maxDepth int // of structs and containers alike
	started  bool

	p     int64   // all before it has been passed; it may be beyond the input
	stack []frame // what is open at p, outermost first
	need  int64   // the input is at least this long

	depth    int  // of JSON's brackets
	inString bool // of JSON
}

// A frame is an open struct or container.
type frame struct {
	left  int64   // elements, or keys and values; -1 for a struct
	codes [2]byte // of the next of them, by the lowest bit of left
}

// Reset readies s for another struct, which a decoder with the given MaxDepth will
// read. 0 means the default.
func (s *Scanner) Reset(id ID, maxDepth int) {
	if maxDepth == 0 {
		maxDepth = wire.MaxDepth
	}
	*s = Scanner{id: id, maxDepth: nesting(maxDepth), stack: s.stack[:0]}
}

// Scan looks at b, which starts where the struct does and holds at least what the
// last call was given. If done, the struct is b[:n]. Otherwise it has at least n
// bytes, which is more than len(b), or with an error n is the offset of the fault.
//
// In the JSON protocol the struct may follow white space, and an array, such as a
// whole message, may take its place.
func (s *Scanner) Scan(b []byte) (n int, done bool, err error) {
	switch {
	case s.id == JSON:
		done, err = s.scanJSON(b)
	case len(b) == 0:
	case !s.started:
		// Most structs have arrived whole, and skipping those needs no state.
		if n = s.skipWhole(b); n >= 0 {
			return n, true, nil
		}
		s.started = true
		s.stack = append(s.stack, frame{left: -1})
		fallthrough
	default:
		done, err = s.scanValues(b)
	}
	if done || err != nil {
		return int(s.p), done, err
	}
	return int(min(max(s.need, s.p+1, int64(len(b))+1), math.MaxInt)), false, nil
}

func (s *Scanner) skipWhole(b []byte) int {
	if s.id == Binary {
		return SkipBinary(b, 0, wire.Struct, wire.MaxDepth)
	}
	n, err := wire.Skip(b, 0, wire.Struct)
	if err != nil {
		return -1
	}
	return n
}

// scanValues takes one field or element at a time. No step changes s until it has
// seen all of its headers.
func (s *Scanner) scanValues(b []byte) (done bool, err error) {
	for len(s.stack) > 0 {
		top := &s.stack[len(s.stack)-1]
		if top.left == 0 {
			s.stack = s.stack[:len(s.stack)-1]
			continue
		}
		if s.p >= int64(len(b)) {
			return false, nil
		}
		var st step
		if s.id == Binary {
			st, err = binaryStep(b[s.p:], *top)
		} else {
			st, err = compactStep(b[s.p:], *top)
		}
		if err == errShort {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		if st.opens.left != 0 && len(s.stack) >= s.maxDepth {
			return false, wire.ErrDepth
		}
		s.p += st.size
		if st.stop {
			top.left = 0
		} else if top.left > 0 {
			top.left--
		}
		if st.opens.left != 0 {
			s.need = max(s.need, s.p+st.least)
			s.stack = append(s.stack, st.opens)
		}
	}
	return true, nil
}

// scanJSON matches brackets.
func (s *Scanner) scanJSON(b []byte) (done bool, err error) {
	for ; s.p < int64(len(b)); s.p++ {
		switch c := b[s.p]; {
		case s.inString:
			s.inString = c != '"'
			if c == '\\' {
				s.p++
			}
		case c == '{' || c == '[':
			s.depth++
			// A struct and its field take a bracket each, as a map does two; a message adds one.
			if s.depth/2 > s.maxDepth {
				return false, wire.ErrDepth
			}
		case s.depth == 0 && !IsSpace(c):
			return false, fmt.Errorf("found %q in place of '{'", b[s.p:s.p+1])
		case c == '"':
			s.inString = true
		case c == '}' || c == ']':
			s.depth--
			if s.depth == 0 {
				s.p++
				return true, nil
			}
		}
	}
	return false, nil
}
