package wire

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
)

// A Reader is the state of decoding, other than the input and the offset: the
// memory that results are carved from, and what went wrong.
type Reader struct {
	// GiveAway promises a call of Release after each message.
	GiveAway bool
	// FromJSON says that the input is a translation of the JSON protocol.
	FromJSON bool
	// Whole tells why b does not start with a whole struct. Nil means of the compact protocol.
	Whole func(b []byte) error

	files   []any     // each generated file's slabs, by Key
	cursors []*cursor // of every slab that holds memory
	unknown Slab[rawField]

	memory  int64 // the limit that the caller set, or 0
	sparse  bool  // the message is known to be whole, and has SparseMemory
	charged int64 // bytes allocated for this message
	fresh   bool  // no slab held memory at its start

	cause error
	root  string   // the outermost struct that the failure has passed
	path  []string // the steps from there to the fault, last first
}

// Start readies r for a message, and takes back the memory lent to the last.
// The message may allocate memory bytes; 0 means the default limit.
func (r *Reader) Start(memory int64) {
	r.memory = memory
	r.sparse = false
	r.charged = 0
	r.fresh = len(r.cursors) == 0
	for _, c := range r.cursors {
		c.used = 0
		if c.begun > 1 {
			c.slab.rewind()
		}
	}
}

// Release leaves the memory lent so far to those who hold it.
func (r *Reader) Release() {
	for _, c := range r.cursors {
		c.slab.release()
	}
	r.cursors = r.cursors[:0]
	for _, slabs := range r.files {
		if in, ok := slabs.(interface{ close() }); ok {
			in.close()
		}
	}
}

// Failure describes the fault for which decoding b returned the offset p, and
// forgets it.
func (r *Reader) Failure(b []byte, p int) (offset int, path string, cause error) {
	slices.Reverse(r.path)
	path, cause = r.root+strings.Join(r.path, ""), cmp.Or(r.cause, Cause(b, p))
	r.root = ""
	r.path = nil
	r.cause = nil
	return ^p, path, cause
}

// A Key finds the slabs of one generated file in any [Reader].
type Key int

var keys atomic.Int32

// NewKey returns a Key unlike all others.
func NewKey() Key { return Key(keys.Add(1) - 1) }

// Use returns the T that r keeps under k: a generated file's slabs.
func Use[T any](r *Reader, k Key) *T {
	if uint(k) < uint(len(r.files)) {
		if slabs, ok := r.files[k].(*T); ok {
			return slabs
		}
	}
	slabs := new(T)
	r.keep(k, slabs)
	return slabs
}

//go:noinline
func (r *Reader) keep(k Key, slabs any) {
	r.files = append(r.files, make([]any, max(int(k)+1-len(r.files), 0))...)
	r.files[k] = slabs
}

func (r *Reader) fail(p int, cause error) int {
	r.cause = cause
	return ^p
}

// TooDeep fails at p because the limit on nesting is reached.
//
//go:noinline
func (r *Reader) TooDeep(p int) int { return r.fail(p, ErrDepth) }

// Nil fails at p because there is no struct to decode into.
//
//go:noinline
func (r *Reader) Nil(p int) int { return r.fail(p, ErrNil) }

// badHeader is the tag of a field whose header is at fault.
const badHeader = -1

// Fail passes a failure up through the field whose tag is t. A tag is a
// field's id shifted left by 4, plus its type. If p is not negative no field
// is at fault: the depth is used up.
func (r *Reader) Fail(l *Layout, t, p int) int {
	r.root = l.Name
	switch f := l.field(t); {
	case p >= 0:
		return r.TooDeep(p)
	case f != nil:
		r.path = append(r.path, "."+f.Name)
	case t != badHeader:
		r.path = append(r.path, "."+strconv.Itoa(t>>4))
	}
	return p
}

// In passes the failure p up through element i of a container.
//
//go:noinline
func (r *Reader) In(i, p int) int {
	r.path = append(r.path, "["+strconv.Itoa(i)+"]")
	return p
}

// Missing fails for a required field of the struct that ends before p. Bit i
// of absent stands for l.Fields[first+i].
func (r *Reader) Missing(l *Layout, first int, absent uint64, p int) int {
	r.root = l.Name
	r.path = append(r.path, "."+l.Fields[first+bits.TrailingZeros64(absent)].Name)
	return r.fail(p-1, errMissing)
}

// Members fails for the union that ends before p, which has n members.
func (r *Reader) Members(l *Layout, n, p int) int {
	r.root = l.Name
	return r.fail(p-1, Members(l, n))
}

// field returns the field with tag t, or nil.
func (l *Layout) field(t int) *Field {
	i, ok := slices.BinarySearchFunc(l.Fields, t>>4, func(f Field, id int) int { return int(f.ID) - id })
	if !ok || l.Fields[i].Type != canonical(byte(t&15)) {
		return nil
	}
	return &l.Fields[i]
}

// Passed sets the bits of the fields from id 1 up to the one tagged t.
func (l *Layout) Passed(t int, has []uint64) {
	for i, f := range l.Fields {
		if f.ID <= 0 || int(f.ID) > t>>4 {
			break
		}
		has[i/64] |= 1 << (i % 64)
	}
}

// Next reads the header of the field after the one tagged t. It returns the new
// tag, which is [Stop] at the end of the struct, and the offset of the value.
func (r *Reader) Next(b []byte, p, t int) (tag, next int) {
	if uint(p) < uint(len(b)) {
		c := int(b[p])
		if c == Stop {
			return Stop, p + 1
		}
		tag = t&^15 + c
		if c > 15 && uint(c&15-1) < UUID && tag>>4 <= math.MaxInt16 {
			return tag, p + 1
		}
	}
	id, typ, next, err := ReadField(b, p, int16(t>>4))
	if err != nil {
		return badHeader, r.fail(next, err)
	}
	return int(id)<<4 | int(typ), next
}

// Other skips the value of a field that is unknown or of another type, and adds
// it to keep if that is not nil. It passes on a failure of [Reader.Next].
func (r *Reader) Other(b []byte, p, t, depth int, keep *Unknown) int {
	if p < 0 {
		return p
	}
	typ := byte(t & 15)
	end, err := skipField(b, p, typ, depth-1)
	if err != nil {
		return r.fail(end, err)
	}
	if keep != nil {
		var f *rawField
		f, end = r.unknown.GrowOne(r, b, end)
		if end >= 0 {
			*f = rawField{id: int16(t >> 4), typ: typ, json: r.FromJSON, value: b[p:end:end]}
			keep.add(f)
		}
	}
	return end
}
