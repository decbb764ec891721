package codes

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar/column"
)

// A model numbers values with a map.
type model[T comparable] map[T]uint32

func (m model[T]) code(x T) uint32 {
	if _, ok := m[x]; !ok {
		m[x] = uint32(len(m))
	}
	return m[x]
}

func TestBytesEqualAModel(t *testing.T) {
	var d Bytes
	for seed, longest := range []int{1, 2, 8, 9, keyBytes, keyBytes + 1, 100} {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		m := model[string]{}
		d.Reset()
		for round := range 6 {
			var v column.Vector
			v.Reset(&column.Type{Kind: column.Binary})
			var want []uint32
			for range 500 {
				if round%2 == 1 && r.IntN(3) == 0 {
					v.AppendNull()
					want = append(want, 0)
					continue
				}
				// Values that differ only in trailing zeros have the same words.
				value := (strings.Repeat(string(rune(r.IntN(40))), r.IntN(longest+1)) + strings.Repeat("\x00", longest))[:r.IntN(longest+1)]
				v.AppendString(value)
				want = append(want, m.code(value)+1)
			}
			got := make([]uint32, v.Len)
			d.EncodeVector(got[:100], &v, 0)
			d.EncodeVector(got[100:], &v, 100)
			if !slices.Equal(got, want) {
				t.Fatalf("up to %d bytes: got %v, want %v", longest, got, want)
			}
		}
		for value, code := range m {
			if string(d.At(code)) != value || d.Code([]byte(value)) != code || d.Len() != len(m) {
				t.Fatalf("code %d of %d is %q, want %q", code, d.Len(), d.At(code), value)
			}
		}
	}
}

func TestIntegersEqualAModel(t *testing.T) {
	var d Integers[int64]
	for _, stride := range []int64{1, 1 << 12, 1 << 50, -7} {
		r := rand.New(rand.NewPCG(1, 2))
		m := model[int64]{}
		d.Reset()
		values, want := make([]int64, 5001), make([]uint32, 5001)
		for i := range values {
			values[i] = stride * r.Int64N(3000)
			want[i] = m.code(values[i])
		}
		got := make([]uint32, len(values))
		d.Encode(got, values)
		if !slices.Equal(got, want) || len(d.Entries) != len(m) {
			t.Errorf("a stride of %d gives %d entries of %d, or other codes", stride, len(d.Entries), len(m))
		}
	}
}
