package protocol

import (
	"cmp"
	"strconv"

	"github.com/colophon/colophon/compact/wire"
)

// A sink appends the values of one protocol to b.
type sink interface {
	field(b []byte, id int16, code byte, first bool) []byte
	stop(b []byte) []byte
	listHeader(b []byte, elem byte, n int) []byte
	mapHeader(b []byte, key, elem byte, n int) []byte
	// integer also writes a bool, as 0 or 1.
	integer(b []byte, code byte, v int64, isKey bool) []byte
	double(b []byte, v float64, isKey bool) []byte
	uuid(b []byte, v [16]byte) []byte
	// bytes writes a string or a binary, or either if t is nil.
	bytes(b, v []byte, t *wire.Type) ([]byte, error)
}

// A writer translates from the compact protocol. Its methods take an offset in b
// and return the next, which is negative after a fault.
type writer struct {
	dst  sink
	b    []byte
	out  []byte
	json bool
	err  error
}

// Append appends to out the compact struct b, whose type is t, in another protocol.
func Append(id ID, out, b []byte, t *wire.Type, maxDepth int) ([]byte, error) {
	w := writer{dst: binarySink{}, b: b, out: out, json: id == JSON}
	if w.json {
		w.dst = jsonSink{}
	}
	p := w.value(0, wire.Struct, t, nesting(maxDepth), false)
	if p < 0 {
		return out, cmp.Or(w.err, wire.Cause(b, p))
	}
	return w.out, nil
}

func (w *writer) fail(err error) int {
	w.err = err
	return -1
}

func (w *writer) punctuate(c byte) {
	if w.json {
		w.out = append(w.out, c)
	}
}

// value translates an element of a container, or a field that is no bool.
func (w *writer) value(p int, code byte, t *wire.Type, depth int, isKey bool) int {
	if depth <= 0 && isNested(code) {
		return w.fail(wire.ErrDepth)
	}
	switch code {
	case wire.Bool:
		v, p := wire.ReadBool(w.b, p)
		w.out = w.dst.integer(w.out, code, int64(wire.False-wire.BoolCode(v)), isKey)
		return p
	case wire.I8:
		v, p := wire.ReadI8(w.b, p)
		w.out = w.dst.integer(w.out, code, int64(v), isKey)
		return p
	case wire.I16, wire.I32, wire.I64:
		v, next := wire.ReadI64(w.b, p)
		if !fits(v, code) { // in an unknown field, which no decoder has checked
			return ^p
		}
		w.out = w.dst.integer(w.out, code, v, isKey)
		return next
	case wire.Double:
		v, p := wire.ReadDouble(w.b, p)
		w.out = w.dst.double(w.out, v, isKey)
		return p
	case wire.UUID:
		v, p := wire.ReadUUID(w.b, p)
		w.out = w.dst.uuid(w.out, v)
		return p
	case wire.Binary:
		v, p := wire.ReadBinary(w.b, p)
		w.out, w.err = w.dst.bytes(w.out, v, t)
		if w.err != nil {
			return -1
		}
		return p
	case wire.Struct:
		return w.fields(p, t, depth-1)
	case wire.Map:
		return w.entries(p, t, depth-1)
	}
	return w.elements(p, t, depth-1)
}

// fits reports whether v is in the range of the integer type code.
func fits(v int64, code byte) bool {
	unused := 64 - 8*BinarySize[code&15]
	return v<<unused>>unused == v
}

func (w *writer) fields(p int, t *wire.Type, depth int) int {
	if w.json {
		w.err = checkJSON(t)
		if w.err != nil {
			return -1
		}
	}
	w.punctuate('{')
	var last int16
	for first := true; ; first = false {
		id, code, next, err := wire.ReadField(w.b, p, last)
		if err != nil {
			return w.fail(err)
		}
		p, last = next, id
		switch code {
		case wire.Stop:
			w.out = w.dst.stop(w.out)
			return p
		case wire.Bool, wire.False:
			w.out = w.dst.field(w.out, id, wire.Bool, first)
			w.out = w.dst.integer(w.out, wire.Bool, int64(wire.False-code), false)
		default:
			name, typ := member(t, id, code)
			w.out = w.dst.field(w.out, id, code, first)
			p = w.value(p, code, typ, depth, false)
			if p < 0 {
				return w.fail(wire.Within(cmp.Or(name, strconv.Itoa(int(id))), cmp.Or(w.err, wire.Cause(w.b, p))))
			}
		}
		w.punctuate('}')
	}
}

// codeOf returns the code to write for the parts of a container. Those of an empty
// one may have none, so the table gives it, or else any will have to do.
func codeOf(code byte, t *wire.Type) byte {
	switch {
	case BinarySize[code] != 0:
		return code
	case t != nil:
		return t.Code
	}
	return wire.Binary
}

func (w *writer) elements(p int, t *wire.Type, depth int) int {
	code, n, p, err := wire.ReadList(w.b, p)
	if err != nil {
		return w.fail(err)
	}
	_, elem := parts(t)
	w.out = w.dst.listHeader(w.out, codeOf(code, elem), n)
	elem = described(elem, code)
	for ; n > 0 && p >= 0; n-- {
		w.punctuate(',')
		p = w.value(p, code, elem, depth, false)
	}
	w.punctuate(']')
	return p
}

func (w *writer) entries(p int, t *wire.Type, depth int) int {
	keyCode, elemCode, n, p, err := wire.ReadMap(w.b, p)
	if err != nil {
		return w.fail(err)
	}
	key, elem := parts(t)
	w.out = w.dst.mapHeader(w.out, codeOf(keyCode, key), codeOf(elemCode, elem), n)
	key, elem = described(key, keyCode), described(elem, elemCode)
	for i := 0; i < n && p >= 0; i++ {
		if i > 0 {
			w.punctuate(',')
		}
		p = w.value(p, keyCode, key, depth, true)
		w.punctuate(':')
		if p >= 0 {
			p = w.value(p, elemCode, elem, depth, false)
		}
	}
	w.punctuate('}')
	w.punctuate(']')
	return p
}
