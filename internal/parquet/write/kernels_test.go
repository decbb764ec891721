package write

import (
	"bytes"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/colophon/colophon/internal/testkit/testmode"
	"github.com/colophon/colophon/internal/vec"
)

func TestKernelsAgreeWithTheirTwins(t *testing.T) {
	compareTwins[int32, float32](t)
	compareTwins[int64, float64](t)
}

func compareTwins[T integer, F float32 | float64](t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for round := range 2000 {
		v, floats := make([]T, 1+round%70), make([]F, 1+round%70)
		for i := range v {
			v[i], floats[i] = T(r.Uint64()), F(r.NormFloat64())
		}
		for _, flip := range []T{0, T(1) << (8*widthOf[T]() - 1)} {
			low, high := extremes(v, flip)
			if wantLow, wantHigh := extremesGeneric(v, flip); low != wantLow || high != wantHigh {
				t.Fatalf("%v: got %d and %d, want %d and %d", v, low, high, wantLow, wantHigh)
			}
		}
		if !bytes.Equal(appendPlain([]byte{1}, v), appendPlainGeneric([]byte{1}, v)) {
			t.Fatalf("%v is encoded in two ways", v)
		}
		want := slices.Clone(v)
		copyFloats(v, floats)
		copyFloatsGeneric(want, floats)
		if !slices.Equal(v, want) {
			t.Fatalf("%v is copied in two ways", floats)
		}
	}
}

func TestFloatExtremes(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	negativeZero := math.Copysign(0, -1)
	some := []float64{math.Inf(-1), -2, -1, negativeZero, 0, 1, 2, math.Inf(1), math.NaN(), math.Copysign(math.NaN(), -1)}
	for range 5000 {
		var v []int64
		var numbers []float64
		for range 1 + r.IntN(4) {
			x := some[r.IntN(len(some))]
			v = append(v, slices.Repeat([]int64{bitsOf[int64](x)}, 3)...)
			if !math.IsNaN(x) {
				numbers = append(numbers, x, x, x)
			}
		}
		low, high, nans := floatExtremes(v, math.MinInt64, 0x7ff<<52)
		if nans != len(v)-len(numbers) {
			t.Fatalf("%x: %d NaNs", v, nans)
		}
		if len(numbers) == 0 {
			continue
		}
		least, most := slices.Min(numbers), slices.Max(numbers)
		if least == 0 {
			least = negativeZero
		}
		if most == 0 {
			most = 0
		}
		if low != bitsOf[int64](least) || high != bitsOf[int64](most) {
			t.Fatalf("%x: got %x and %x", v, low, high)
		}
	}
}

func TestFixedExtremes(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for round := range 3000 {
		n, length := 1+r.IntN(9), 1+round%16
		data := make([]byte, n*length+8)
		alike := r.IntN(length)
		for i := range data {
			if i%length >= alike {
				data[i] = []byte{0, 1, 0x7f, 0x80, 0xff}[r.IntN(5)]
			}
		}
		all := slices.Collect(slices.Chunk(data[:n*length], length))
		least, greatest := fixedExtremes(data, n, length)
		if !bytes.Equal(all[least], slices.MinFunc(all, vec.CompareSigned)) || !bytes.Equal(all[greatest], slices.MaxFunc(all, vec.CompareSigned)) {
			t.Fatalf("%x: got %d and %d", all, least, greatest)
		}
	}
}

// A buffer in a pool that is not asked for its size would be held, and never used.
func TestLargeValuesReuseTheirBuffers(t *testing.T) {
	testmode.NeedExactAllocations(t)
	value := make([]byte, 3<<20)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range 20 {
		a := newByteArrays(nil)
		a.push(value)
		a.release()
	}
	runtime.ReadMemStats(&after)
	if n := after.TotalAlloc - before.TotalAlloc; n > 30<<20 {
		t.Errorf("20 pages of 3 MiB, one after another, took %d bytes", n)
	}
}
