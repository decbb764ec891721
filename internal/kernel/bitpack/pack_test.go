package bitpack

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestPackAgreesWithSettingEachBit(t *testing.T) {
	testPack[uint8](t, 8)
	testPack[uint32](t, 32)
	testPack[uint64](t, 64)
}

func testPack[T uint8 | uint32 | uint64](t *testing.T, widest int) {
	r := rand.New(rand.NewPCG(1, 2))
	for width := range widest + 1 {
		for n := range 110 {
			values, want := make([]T, n), make([]byte, 1+(n+7)/8*width)
			for i := range values {
				values[i] = T(r.Uint64() >> (64 - width))
				for b := range width {
					at := i*width + b
					want[1+at/8] |= byte(values[i]>>b&1) << (at % 8)
				}
			}
			dirty := append([]byte{0}, bytes.Repeat([]byte{0xff}, 1000)...)
			if got := Pack(dirty[:1], values, width); !bytes.Equal(got, want) {
				t.Fatalf("%T: %d values of %d bits: got %x, want %x", values, n, width, got, want)
			}
		}
	}
}
