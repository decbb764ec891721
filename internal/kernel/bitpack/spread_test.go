package bitpack

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/colophon/colophon/internal/kernel/cpu"
)

// withEachTwin runs test with the assembly, if there is any, and without.
func withEachTwin(test func()) {
	defer func(had bool) { cpu.AVX2 = had }(cpu.AVX2)
	test()
	cpu.AVX2 = false
	test()
}

func TestSpread(t *testing.T) {
	withEachTwin(func() {
		testSpread[uint16](t)
		testSpread[int32](t)
		testSpread[float64](t)
	})
}

func testSpread[T uint16 | int32 | float64](t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{0, 1, 63, 64, 65, 128, 1000} {
		for _, percent := range []int{0, 5, 50, 99, 100} {
			valid := make([]uint64, (n+63)/64)
			got := slices.Repeat([]T{9999}, n+16)
			want := slices.Clone(got)
			values := 0
			for i := range n {
				want[i] = 0
				if r.IntN(100) < percent {
					valid[i/64] |= 1 << (i % 64)
					want[i] = T(i + 1)
					got[values] = want[i]
					values++
				}
			}
			Spread(got[:n], valid)
			if !slices.Equal(got, want) {
				t.Fatalf("%d of %T, %d%% valid: got %v, want %v", n, got, percent, got, want)
			}
		}
	}
}
