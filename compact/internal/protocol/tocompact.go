package protocol

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/colophon/colophon/compact/wire"
)

// A source reads the values of one protocol. After a fault its results mean nothing.
type source interface {
	// expect reads JSON's punctuation, which the binary protocol does not have.
	expect(c byte)
	// field reads a field's header, or the end of the struct, whose code is Stop.
	field(first bool) (id int16, code byte)
	listHeader() (elem byte, n int)
	mapHeader() (key, elem byte, n int)
	boolean() bool
	integer(code byte) int64
	double() float64
	uuid() [16]byte
	// bytes lends a string or a binary until the next call.
	bytes(isBinary bool) []byte
}

// An input is the state that all sources have.
type input struct {
	b   []byte
	p   int
	err error // the first fault, which is at offset at
	at  int
}

func (in *input) fail(p int, err error) {
	if in.err == nil {
		in.err, in.at = err, p
	}
}

// A Reader translates structs into the compact protocol. The zero value is ready.
type Reader struct {
	in     input
	binary binarySource
	json   jsonSource
	src    source
	out    []byte
	path   []string // the steps to a fault, last first

	sought int // an offset in out
	origin int // the offset in the input that it came from
}

func (r *Reader) start(id ID, out, b []byte, p int) {
	r.in = input{b: b, p: p}
	r.out = out
	r.path = nil
	r.binary.input, r.json.input = &r.in, &r.in
	r.src = &r.binary
	if id == JSON {
		r.src = &r.json
	}
}

// finish returns the output, and the offset of the end or of the fault.
func (r *Reader) finish() ([]byte, int, error) {
	in, out := r.in, r.out
	r.in, r.out = input{}, nil
	if in.err != nil {
		return out, in.at, in.err
	}
	return out, in.p, nil
}

// Struct appends to out the compact form of the struct at the front of b, whose
// type is t. It returns the struct's length, with any white space after JSON, or
// the offset of the fault.
func (r *Reader) Struct(id ID, out, b []byte, t *wire.Type, maxDepth int) (_ []byte, n int, err error) {
	r.start(id, out, b, 0)
	r.value(wire.Struct, t, nesting(maxDepth))
	if id == JSON {
		r.json.skipSpace()
	}
	return r.finish()
}

// BinaryValue is Struct for the value of an unknown field, which is at b[p:]. It
// returns the offset of the value's end.
func (r *Reader) BinaryValue(out, b []byte, p int, code byte, maxDepth int) (_ []byte, end int, err error) {
	r.start(Binary, out, b, p)
	r.value(code, nil, nesting(maxDepth))
	return r.finish()
}

// Path returns the path to the field in which the last translation failed.
func (r *Reader) Path(t *wire.Type) string {
	if t.Table == nil {
		return ""
	}
	slices.Reverse(r.path)
	return t.Table.Name + strings.Join(r.path, "")
}

// Origin returns the offset in b of the field or value that Struct puts at the given
// offset of its output.
func (r *Reader) Origin(id ID, b []byte, t *wire.Type, maxDepth, offset int) int {
	r.sought = offset
	r.Struct(id, nil, b, t, maxDepth)
	return r.origin
}

func (r *Reader) mark() {
	if len(r.out) <= r.sought {
		r.origin = r.in.p
	}
}

// value translates an element of a container, or a field that is no bool.
func (r *Reader) value(code byte, t *wire.Type, depth int) {
	r.mark()
	if depth <= 0 && isNested(code) {
		r.in.fail(r.in.p, wire.ErrDepth)
		return
	}
	switch code {
	case wire.Bool:
		r.out = append(r.out, wire.BoolCode(r.src.boolean()))
	case wire.I8:
		r.out = append(r.out, byte(r.src.integer(code)))
	case wire.I16, wire.I32, wire.I64:
		r.out = binary.AppendVarint(r.out, r.src.integer(code))
	case wire.Double:
		r.out = binary.LittleEndian.AppendUint64(r.out, math.Float64bits(r.src.double()))
	case wire.UUID:
		id := r.src.uuid()
		r.out = append(r.out, id[:]...)
	case wire.Binary:
		s := r.src.bytes(t != nil && !t.Text)
		r.out = append(binary.AppendUvarint(r.out, uint64(len(s))), s...)
	case wire.Struct:
		r.fields(t, depth-1)
	case wire.Map:
		r.entries(t, depth-1)
	default:
		r.elements(t, depth-1)
	}
}

func (r *Reader) fields(t *wire.Type, depth int) {
	if r.src == &r.json {
		r.in.fail(r.in.p, checkJSON(t))
	}
	r.src.expect('{')
	last := 0
	for first := true; r.in.err == nil; first = false {
		r.mark()
		id, code := r.src.field(first)
		if code == wire.Stop || r.in.err != nil {
			break
		}
		name, typ := member(t, id, code)
		if code == wire.Bool {
			r.header(last, int(id), wire.BoolCode(r.src.boolean()))
		} else {
			r.header(last, int(id), code)
			r.value(code, typ, depth)
		}
		last = int(id)
		r.src.expect('}')
		if r.in.err != nil {
			r.path = append(r.path, "."+cmp.Or(name, strconv.Itoa(last)))
		}
	}
	r.out = append(r.out, wire.Stop)
}

func (r *Reader) header(last, id int, code byte) {
	p := len(r.out)
	r.out = slices.Grow(r.out, 4)
	r.out = r.out[:wire.PutField(r.out[:p+4], p, last, id, code)]
}

// failedIn reports whether there is a fault, which is then in element i.
func (r *Reader) failedIn(i int) bool {
	if r.in.err != nil {
		r.path = append(r.path, fmt.Sprintf("[%d]", i))
	}
	return r.in.err != nil
}

// maxHeader is the room that package wire needs for the header of a container.
const maxHeader = 11

func (r *Reader) elements(t *wire.Type, depth int) {
	code, n := r.src.listHeader()
	if r.in.err != nil {
		return
	}
	p := len(r.out)
	r.out = slices.Grow(r.out, maxHeader)
	r.out = r.out[:wire.PutList(r.out[:p+maxHeader], p, n, code)]
	_, elem := parts(t)
	elem = described(elem, code)
	for i := range n {
		r.src.expect(',')
		r.value(code, elem, depth)
		if r.failedIn(i) {
			return
		}
	}
	r.src.expect(']')
}

func (r *Reader) entries(t *wire.Type, depth int) {
	keyCode, elemCode, n := r.src.mapHeader()
	if r.in.err != nil {
		return
	}
	p := len(r.out)
	r.out = slices.Grow(r.out, maxHeader)
	r.out = r.out[:wire.PutMap(r.out[:p+maxHeader], p, n, keyCode, elemCode)]
	key, elem := parts(t)
	key, elem = described(key, keyCode), described(elem, elemCode)
	for i := range n {
		if i > 0 {
			r.src.expect(',')
		}
		r.value(keyCode, key, depth)
		r.src.expect(':')
		r.value(elemCode, elem, depth)
		if r.failedIn(i) {
			return
		}
	}
	r.src.expect('}')
	r.src.expect(']')
}
