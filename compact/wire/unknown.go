package wire

import (
	"bytes"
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
		c.add(&rawField{value: bytes.Clone(f.value), id: f.id, typ: f.typ})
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

// Put writes the fields after the one numbered last, and leaves room for the
// stop byte.
func (u Unknown) Put(b []byte, p, last int) ([]byte, int) {
	for f := range u.all() {
		b = Reserve(b, p, len(f.value)+5)
		p = PutField(b, p, last, int(f.id), f.typ)
		p += copy(b[p:], f.value)
		last = int(f.id)
	}
	return b, p
}
