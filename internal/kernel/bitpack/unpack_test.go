package bitpack

import (
	"math/rand/v2"
	"testing"
)

func TestUnpackEqualsABitByBitReading(t *testing.T) { withEachTwin(func() { testUnpack(t) }) }

func testUnpack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for width := range 65 {
		for _, n := range []int{0, 1, 7, 8, 9, 64, 203} {
			for _, spare := range []int{0, 3, 64} {
				src := make([]byte, (n*width+7)/8+spare)
				for i := range src {
					src[i] = byte(r.Uint32())
				}
				src = src[:len(src)-spare]
				got32 := make([]uint32, n)
				got64 := make([]uint64, n)
				var largest, wantLargest uint32
				Unpack64(got64, src, width)
				if width <= 32 {
					largest = Unpack32(got32, src, width)
				}
				for i := range n {
					var want uint64
					for b := range width {
						bit := i*width + b
						want |= uint64(src[bit/8]>>(bit%8)&1) << b
					}
					if got64[i] != want || width <= 32 && uint64(got32[i]) != want {
						t.Fatalf("width %d, value %d of %d: got %d and %d, want %d", width, i, n, got32[i], got64[i], want)
					}
					wantLargest = max(wantLargest, uint32(want))
				}
				if width <= 32 && largest != wantLargest {
					t.Fatalf("width %d, %d values: the largest is %d, want %d", width, n, largest, wantLargest)
				}
			}
		}
	}
}
