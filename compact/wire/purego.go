//go:build purego

package wire

import (
	"encoding/binary"
	"reflect"
)

// A Base is an input that, under the purego tag, is read with bounds checks.
type Base struct{ all []byte }

func baseOf(b []byte) Base { return Base{b[:len(b):len(b)]} }

// Peek returns the byte at p.
func (b Base) Peek(p int) int { return int(b.all[p]) }

// Binary returns the n bytes before end, which is within the input.
func (b Base) Binary(n, end int) []byte { return b.all[end-n : end : end] }

func asString(b []byte) string { return string(b) }

func sizeOf[T any]() int64 { return int64(reflect.TypeFor[T]().Size()) }

func store(b []byte, p int, c byte) { b[p] = c }

func store32(b []byte, p int, x uint32) { binary.LittleEndian.PutUint32(b[p:], x) }

func copy4[S string | []byte](b []byte, p int, s S, i int) { copy(b[p+i:p+i+4], s[i:]) }

func copy8[S string | []byte](b []byte, p int, s S, i int) { copy(b[p+i:p+i+8], s[i:]) }

func loadBools(s []bool) (w uint64) {
	for i, v := range s[:8] {
		w |= uint64(False-BoolCode(v)) << (8 * i)
	}
	return w
}

func storeBools(s []bool, w uint64) {
	for i := range 8 {
		s[i] = w>>(8*i)&1 != 0
	}
}

func element[T any](s []T, i int) *T { return &s[i] }

func window[T any](s []T, i, n int) []T { return s[i : i+n : i+n] }

func (t *Table) equalPointees(x, y reflect.Value) bool { return t.equal(x.Elem(), y.Elem()) }
