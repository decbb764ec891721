package wire

import (
	"bytes"
	"errors"
	"iter"
)

// Unknown holds fields that a struct's IDL does not have, in wire order.
type Unknown struct {
	last *rawField // of a ring, so that the first follows it
}

type rawField struct {
	next  *rawField
	value []byte
	id    int16
	typ   byte
	json  bool // it was read from the JSON protocol
}

func (u *Unknown) add(f *rawField) {
	f.next = f
	if u.last != nil {
		f.next, u.last.next = u.last.next, f
	}
	u.last = f
}

func (u Unknown) all() iter.Seq[*rawField] {
	return func(yield func(*rawField) bool) {
		for f := u.last; f != nil && yield(f.next) && f.next != u.last; {
			f = f.next
		}
	}
}

// Len returns the number of fields.
func (u Unknown) Len() (n int) {
	for range u.all() {
		n++
	}
	return n
}

// Clone returns a copy that shares no memory with u.
func (u Unknown) Clone() (c Unknown) {
	for f := range u.all() {
		c.add(&rawField{value: bytes.Clone(f.value), id: f.id, typ: f.typ, json: f.json})
	}
	return c
}

// Equal reports whether u and o hold the same bytes under the same headers.
func (u Unknown) Equal(o Unknown) bool {
	if u.Len() != o.Len() {
		return false
	}
	g := o.last
	for f := range u.all() {
		g = g.next
		if f.id != g.id || f.typ != g.typ || !bytes.Equal(f.value, g.value) {
			return false
		}
	}
	return true
}

// JSON has a binary in base64 and a string as it is, and only the IDL tells them apart. So
// an unknown field that has either cannot pass between JSON and the other protocols.
// Generated code has no way to ask for the protocol or to fail there. These two bytes,
// which start no struct, do that from the front of the output.
const (
	ForJSON   = 0x0f // what follows will be translated to JSON
	Ambiguous = 0xff // what follows is to be refused with ErrAmbiguous
)

// ErrAmbiguous is the error for output that starts with [Ambiguous].
var ErrAmbiguous = errors.New("an unknown field has strings or binaries, which cannot pass between JSON and another protocol without their IDL")

// holdsText reports whether the valid value at b[p:] has a string or a binary that is not empty.
func holdsText(b []byte, p int, typ byte) bool {
	var parts []byte
	n := 0
	switch typ {
	case Binary:
		return b[p] != 0
	case Struct:
		for {
			_, typ, next, err := ReadField(b, p, 0)
			if err != nil || typ == Stop {
				return false
			}
			if holdsText(b, next, typ) {
				return true
			}
			p, _ = skipField(b, next, typ, anyDepth)
		}
	case List, Set:
		typ, n, p, _ = ReadList(b, p)
		parts = []byte{typ}
	case Map:
		var key byte
		key, typ, n, p, _ = ReadMap(b, p)
		parts = []byte{key, typ}
	}
	for i := range n * len(parts) {
		typ := parts[i%len(parts)]
		if holdsText(b, p, typ) {
			return true
		}
		p, _ = skipElements(b, p, typ, 1, anyDepth)
	}
	return false
}

// Put writes the fields after the one numbered last, and leaves room for the
// stop byte. It overwrites b[0] with [Ambiguous] if a field would change.
func (u Unknown) Put(b []byte, p, last int) ([]byte, int) {
	for f := range u.all() {
		forJSON := p > 0 && b[0] == ForJSON
		b = Reserve(b, p, len(f.value)+5)
		p = PutField(b, p, last, int(f.id), f.typ)
		p += copy(b[p:], f.value)
		last = int(f.id)
		if f.json != forJSON && holdsText(f.value, 0, f.typ) {
			b[0] = Ambiguous
		}
	}
	return b, p
}
