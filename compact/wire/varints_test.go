package wire

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
)

// randomInts returns runs of values, each run of up to some number of bits.
func randomInts[T int32 | int64](r *rand.Rand) (s []T) {
	for range 1 + r.IntN(3) {
		bits := []int{6, 7, 13, 14, 32, 64}[r.IntN(6)]
		signed := r.IntN(3) == 0
		for range r.IntN(90) {
			v := T(r.Uint64() >> (63 - r.IntN(bits)))
			if signed && r.IntN(2) == 0 {
				v = ^v
			}
			s = append(s, v)
		}
	}
	return s
}

func checkIntLists[T int32 | int64](t *testing.T, elem byte, room int, read func(*Input, *Slab[T], int) ([]T, int), readOne func([]byte, int) (T, int)) {
	r := rand.New(rand.NewPCG(1, uint64(elem)))
	for range 3000 {
		values := randomInts[T](r)
		var want []byte
		for _, v := range values {
			want = binary.AppendVarint(want, int64(v))
		}
		guarded := make([]byte, len(values)*room+16)
		got := guarded[:PutInts(guarded[:len(values)*room], 0, values)]
		if !bytes.Equal(got, want) || !bytes.Equal(guarded[len(values)*room:], make([]byte, 16)) {
			t.Fatalf("%v is written as %x, not %x", values, guarded, want)
		}

		list := binary.AppendUvarint([]byte{15<<4 | elem}, uint64(len(values)))
		start := len(list)
		list = append(append(list, want...), make([]byte, r.IntN(100))...)
		if len(want) > 0 && r.IntN(2) == 0 { // damage it with a run of continuation bytes
			at := start + r.IntN(len(want))
			copy(list[at:], bytes.Repeat([]byte{byte(0x80 | r.IntN(2)*0x7f)}, 1+r.IntN(12)*r.IntN(8)))
		}
		end := start
		for i := 0; i < len(values) && end >= 0; i++ {
			values[i], end = readOne(list, end)
		}
		var in Input
		in.Open(new(Reader), list)
		s, p := read(&in, new(Slab[T]), 0)
		if p != end || p >= 0 && !slices.Equal(s, values) {
			t.Fatalf("%x is read as %v up to %d, not %v up to %d", list, s, p, values, end)
		}
	}
}

func TestListsOfIntegersAreTheirValuesOneByOne(t *testing.T) {
	checkIntLists(t, I32, 5, ReadI32s[int32], ReadI32)
	checkIntLists(t, I64, 10, ReadI64s, ReadI64)
}

func TestListsOfStringsOfEveryLengthFitAnyBuffer(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		var s []string
		var want []byte
		for range r.IntN(20) {
			v := make([]byte, r.IntN(1+r.IntN(200)))
			for i := range v {
				v[i] = byte(r.Uint32())
			}
			s = append(s, string(v))
			want = append(binary.AppendUvarint(want, uint64(len(v))), v...)
		}
		size := r.IntN(len(want) + 50)
		guarded := make([]byte, size+40)
		b, p := PutBinaries(guarded[:size], 0, s, 7)
		if !bytes.Equal(b[:p], want) || len(b)-p < 7 || !bytes.Equal(guarded[size:], make([]byte, 40)) {
			t.Fatalf("%q into %d bytes is %x, with %d to spare", s, size, b[:p], len(b)-p)
		}
	}
}
