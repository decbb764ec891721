package xxhash

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"testing"
)

// The expected values come from github.com/cespare/xxhash.
func TestSum64(t *testing.T) {
	b := make([]byte, 1000)
	for i := range b {
		b[i] = byte(i*131 + 7)
	}
	for n, want := range map[int]uint64{
		0:    0xef46db3751d8e999,
		1:    0xa96c7f0ce858bbb7,
		3:    0xbed43740ee6332bb,
		4:    0xfa212ae44b3bb23d,
		7:    0x2744460dd675d2c0,
		8:    0x994b676b71ce94dd,
		15:   0x09e6451ed2ff8b1d,
		31:   0x6711d55e306b5d8f,
		32:   0x07f7b8e3bc5d6e25,
		33:   0x09f85eeb4e1cbe9f,
		63:   0xb7c9968c066cb6a5,
		64:   0x50d4159a0411632e,
		111:  0x35d295fca9660018,
		1000: 0x0bf0bdbcc82eb373,
	} {
		if got := Sum64(b[:n]); got != want {
			t.Errorf("%d bytes: %#x, want %#x", n, got, want)
		}
	}
}

func TestFixedWidths(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		v := rng.Uint64()
		b := binary.LittleEndian.AppendUint64(nil, v)
		if Uint64(v) != Sum64(b) || Uint32(uint32(v)) != Sum64(b[:4]) {
			t.Fatalf("%#x hashes differently from its bytes", v)
		}
	}
}

func BenchmarkSum64(b *testing.B) {
	for _, n := range []int{12, 64 << 10} {
		data := make([]byte, n)
		b.Run(fmt.Sprint("bytes=", n), func(b *testing.B) {
			b.SetBytes(int64(n))
			for b.Loop() {
				Sum64(data)
			}
		})
	}
}
