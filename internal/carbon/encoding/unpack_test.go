package encoding

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// eachTail gives random slots of a width, in every count up to several vectors.
func eachTail(width int, check func(src []byte, n int)) {
	noise := rand.NewChaCha8([32]byte{byte(width)})
	for n := range 70 {
		src := make([]byte, n*width+32)
		noise.Read(src)
		check(src[:n*width], n)
	}
}

func checkNumbers[T Integer](t *testing.T, unpack func([]T, []byte, int, bool, int64), widths ...int) {
	for _, width := range widths {
		eachTail(width, func(src []byte, n int) {
			for _, base := range []int64{0, 1000, -1 << 40, 1<<63 - 1} {
				got, want := make([]T, n), make([]T, n)
				unpack(got, src, width, base != 0, base)
				UnpackPlain(want, src, width, base != 0, base)
				if !slices.Equal(got, want) {
					t.Fatalf("%d slots of %d bytes, base %d:\n got %v\nwant %v", n, width, base, got, want)
				}
			}
		})
	}
}

func checkKeys[T int32 | uint32](t *testing.T, width int, unpack, twin func([]T, []byte) T) {
	eachTail(width, func(src []byte, n int) {
		got, want := make([]T, n), make([]T, n)
		if unpack(got, src) != twin(want, src) || !slices.Equal(got, want) {
			t.Fatalf("%d slots of %d bytes, or their extreme, differ:\n got %v\nwant %v", n, width, got, want)
		}
	})
}

func TestAssemblyUnpacksAsItsTwinDoes(t *testing.T) {
	checkNumbers(t, Unpack32, 1, 2, 3, 4)
	checkNumbers(t, Unpack64, 1, 2, 3, 4, 8)
	checkKeys(t, CodeBytes, UnpackCodes, unpackCodesPlain)
	checkKeys(t, 4, UnpackDates, unpackDatesPlain)
}

// Slots are little-endian, except those of three bytes.
func TestUnpackReadsSignedSlots(t *testing.T) {
	for _, c := range []struct {
		slot string
		want int64
	}{
		{"\xfe", -2},
		{"\x01\x80", -0x7fff},
		{"\x01\x02\x03", 0x010203},
		{"\xff\xff\xfd", -3},
		{"\x01\x02\x03\x04", 0x04030201},
	} {
		src := slices.Grow(slices.Repeat([]byte(c.slot), 9), 32)
		got := make([]int64, 9)
		Unpack64(got, src, len(c.slot), true, 10)
		if want := slices.Repeat([]int64{10 - c.want}, 9); !slices.Equal(got, want) {
			t.Errorf("10 less % x: got %v, want %v", c.slot, got, want)
		}
	}
}

func BenchmarkUnpack64(b *testing.B) {
	dst := make([]int64, 8192)
	src := make([]byte, 3*len(dst)+32)
	b.SetBytes(8 * int64(len(dst)))
	for b.Loop() {
		Unpack64(dst, src, 3, true, 1000)
	}
}
