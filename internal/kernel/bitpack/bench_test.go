package bitpack

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

const benchValues = 8192

func eachWidth(b *testing.B, run func(b *testing.B, values []uint32, width int)) {
	for _, width := range []int{1, 7, 12, 20, 31} {
		r := rand.New(rand.NewPCG(1, 0))
		values := make([]uint32, benchValues)
		for i := range values {
			values[i] = r.Uint32() >> (32 - width)
		}
		b.Run(fmt.Sprint("width=", width), func(b *testing.B) {
			b.SetBytes(4 * benchValues)
			run(b, values, width)
		})
	}
}

func BenchmarkPack(b *testing.B) {
	eachWidth(b, func(b *testing.B, values []uint32, width int) {
		var packed []byte
		for b.Loop() {
			packed = Pack(packed[:0], values, width)
		}
	})
}

func BenchmarkUnpack32(b *testing.B) {
	eachWidth(b, func(b *testing.B, values []uint32, width int) {
		packed := Pack(make([]byte, 0, 5*benchValues), values, width)
		for b.Loop() {
			Unpack32(values, packed, width)
		}
	})
}
