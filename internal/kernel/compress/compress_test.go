package compress

import (
	"bytes"
	"compress/gzip"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/colophon/colophon/internal/kernel/cpu"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/testkit/sampledata"
	"github.com/colophon/colophon/internal/testkit/testmode"
)

// bothWays runs test with the assembly, if there is any, and without.
func bothWays(t *testing.T, test func(*testing.T)) {
	t.Run("default", test)
	if cpu.AVX2 {
		cpu.AVX2 = false
		defer func() { cpu.AVX2 = true }()
		t.Run("portable", test)
	}
}

// fenced decodes n bytes into a buffer with no spare capacity, and checks that
// the memory on both sides of it is untouched.
func fenced(t *testing.T, n int, decode func(dst []byte) error) ([]byte, error) {
	t.Helper()
	fence := bytes.Repeat([]byte{0xa5}, 128)
	all := slices.Concat(fence, make([]byte, n), fence)
	dst := all[len(fence):][:n:n]
	err := decode(dst)
	if !bytes.HasPrefix(all, fence) || !bytes.HasSuffix(all, fence) {
		t.Fatalf("decoding %d bytes wrote outside them", n)
	}
	return dst, err
}

func TestKnownStreams(t *testing.T) {
	const (
		block  = "\x13a\x01\x00\x50bcdef" // LZ4 for aaaaaaaabcdef
		member = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03KLJ\x06\x00\xc2A$5\x03\x00\x00\x00"
	)
	for _, c := range []struct {
		name      string
		codec     Codec
		src, want string
	}{
		{"stored", None, "abc", "abc"},
		{"every copy", Snappy, "\x0d\x04ab\x01\x02\x0a\x01\x00\x0f\x09\x00\x00\x00", "abababbbbabab"},
		{"wide literal length", Snappy, "\x02\xfc\x01\x00\x00\x00ab", "ab"},
		{"empty", Snappy, "\x00", ""},
		{"block", LZ4, block, "aaaaaaaabcdef"},
		{"empty", LZ4, "\x00", ""},
		{"bare", LZ4Legacy, block, "aaaaaaaabcdef"},
		{"empty frame", LZ4Legacy, "\x00\x00\x00\x00", ""},
		{"empty block in a frame", LZ4Legacy, "\x00\x00\x00\x00\x00\x00\x00\x01\x00", ""},
		{"two frames", LZ4Legacy, "\x00\x00\x00\x0d\x00\x00\x00\x0a" + block + "\x00\x00\x00\x01\x00\x00\x00\x02\x10z", "aaaaaaaabcdefz"},
		{"two blocks in a frame", LZ4Legacy, "\x00\x00\x00\x0e\x00\x00\x00\x0a" + block + "\x00\x00\x00\x02\x10z", "aaaaaaaabcdefz"},
		{"two members", Gzip, member + member, "abcabc"},
		{"every header field", Gzip, "\x1f\x8b\x08\x1e\x00\x00\x00\x00\x02\x03\x02\x00xyname\x00comment\x00\xf0\x79" + member[10:], "abc"},
		{"stored", Brotli, "\x0b\x01\x80abc\x03", "abc"},
		{"dictionary words", Brotli, sampledata.Brotli, sampledata.Text},
	} {
		got := make([]byte, len(c.want))
		if err := Decode(c.codec, got, []byte(c.src)); err != nil || string(got) != c.want {
			t.Errorf("%v, %s: got %q, %v; want %q", c.codec, c.name, got, err, c.want)
		}
		for _, n := range []int{len(got) - 1, len(got) + 1} {
			if n >= 0 && !errors.Is(Decode(c.codec, make([]byte, n), []byte(c.src)), fault.ErrCorrupt) {
				t.Errorf("%v, %s: no error for %d bytes", c.codec, c.name, n)
			}
		}
		for n := range len(c.src) {
			if len(got) > 0 && !errors.Is(Decode(c.codec, got, []byte(c.src[:n])), fault.ErrCorrupt) {
				t.Errorf("%v, %s: no error when cut to %d bytes", c.codec, c.name, n)
			}
		}
	}
}

func TestRoundTripAndSameBytesEverywhere(t *testing.T) {
	inputs := append(sampledata.Set(), sampledata.Data(1, 2<<20+17), skewed(200000))
	bothWays(t, func(t *testing.T) {
		for c, want := range map[Codec]uint32{Snappy: 0x890e5204, LZ4: 0xdd1a6b0f, Gzip: 0x3198e3ce, Zstd: 0x096b3130} {
			sum := crc32.NewIEEE()
			for _, data := range inputs {
				src, ok := bytes.CutPrefix(Encode(c, Fast, []byte("kept"), data), []byte("kept"))
				got, err := fenced(t, len(data), func(dst []byte) error { return Decode(c, dst, src) })
				if !ok || err != nil || !bytes.Equal(got, data) || MaxDecodedLen(c, len(src)) < int64(len(data)) {
					t.Fatalf("%v: %d bytes do not come back: %v", c, len(data), err)
				}
				sum.Write(src)
			}
			if sum.Sum32() != want {
				t.Errorf("%v: the encodings have CRC %#x, want %#x", c, sum.Sum32(), want)
			}
		}
	})
}

// Deflate's rare paths need codes of every length, and the standard library's
// levels bring out all three kinds of block.
func TestGzipAgreesWithStandardLibrary(t *testing.T) {
	inputs := append(sampledata.Set(), skewed(200000))
	bothWays(t, func(t *testing.T) {
		for i, data := range inputs {
			var theirs bytes.Buffer
			for _, level := range []int{gzip.HuffmanOnly, i % 10} {
				w, _ := gzip.NewWriterLevel(&theirs, level)
				w.Write(data)
				w.Close()
			}
			got, err := fenced(t, 2*len(data), func(dst []byte) error { return Decode(Gzip, dst, theirs.Bytes()) })
			if err != nil || !bytes.Equal(got, bytes.Repeat(data, 2)) {
				t.Fatalf("level %d, %d bytes: we decode other data, error %v", i%10, len(data), err)
			}
			r, err := gzip.NewReader(bytes.NewReader(Encode(Gzip, Fast, nil, data)))
			if err == nil {
				got, err = io.ReadAll(r)
			}
			if err != nil || !bytes.Equal(got, data) {
				t.Fatalf("%d bytes: the library decodes other data, error %v", len(data), err)
			}
		}
	})
}

// skewed returns n bytes whose literals, lengths and distances range from very
// common to very rare.
func skewed(n int) []byte {
	r := rand.New(rand.NewPCG(3, 4))
	var b []byte
	for len(b) < n {
		for range r.IntN(8) {
			b = append(b, byte(16*r.ExpFloat64()))
		}
		distance := 1 + r.IntN(1<<max(15-int(2*r.ExpFloat64()), 0))
		for length := 3 + int(math.Exp(r.ExpFloat64()))%600; length > 0 && distance <= len(b); length-- {
			b = append(b, b[len(b)-distance])
		}
	}
	return b
}

// Zstandard estimates the counts of nearly random literals from a sample. Here
// the sampled pieces are unlike the rest.
func TestMisleadingSample(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for _, n := range []int{9000, 16383, 300000} {
		data := make([]byte, n)
		step := 128 * min(n/4096, 8)
		for i := range data {
			data[i] = byte(r.IntN(160))
			if i%step >= 128 {
				data[i] = byte(160 + r.IntN(96))
			}
		}
		src := Encode(Zstd, Fast, nil, data)
		got := make([]byte, n)
		if err := Decode(Zstd, got, src); err != nil || !bytes.Equal(got, data) || len(src) > n+32 {
			t.Errorf("%d bytes take %d, error %v", n, len(src), err)
		}
	}
}

// Steady Huffman streams are also read from their middles. Those readers must
// fall in step with the first ones, or be ignored.
func TestHuffmanOnlyBlocks(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for name, next := range map[string]func(i int) byte{
		"codes of one length":  func(int) byte { return byte(r.IntN(128)) },
		"nearly one length":    func(int) byte { return byte(r.IntN(129)) },
		"codes of all lengths": func(int) byte { return byte(24 * r.ExpFloat64()) },
		"uneven halves":        func(i int) byte { return byte(r.IntN(24 + i/1000%2*200)) },
	} {
		for _, n := range []int{4093, 4096, 8000, 8001, 131072} {
			data := make([]byte, n)
			for i := range data {
				data[i] = next(i)
			}
			src := Encode(Zstd, Fast, nil, data)
			decode := func(dst []byte) error { return Decode(Zstd, dst, src) }
			got, err := fenced(t, n, decode)
			if err != nil || !bytes.Equal(got, data) {
				t.Fatalf("%s: %d bytes do not come back: %v", name, n, err)
			}
			for range 50 {
				at, bit := r.IntN(len(src)), byte(1)<<r.IntN(8)
				src[at] ^= bit
				got, err := fenced(t, n, decode)
				was := cpu.AVX2
				cpu.AVX2 = false
				want, wantErr := fenced(t, n, decode)
				cpu.AVX2 = was
				if (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
					t.Fatalf("%s, %d bytes: the kernels disagree on damage: %v and %v", name, n, err, wantErr)
				}
				src[at] ^= bit
			}
		}
	}
}

// The search skips ahead through noise, as in the low bytes of split floats.
func TestRepeatsAfterNoiseAreFound(t *testing.T) {
	for n := 4096; n <= 1<<20; n *= 2 {
		data := make([]byte, n)
		rand.NewChaCha8([32]byte{}).Read(data[:n-n/8])
		if got := len(Encode(LZ4, Fast, nil, data)); got > n*9/10 {
			t.Errorf("%d bytes, the last eighth of them zeros, take %d", n, got)
		}
	}
}

func TestDecodePrefix(t *testing.T) {
	data := sampledata.Data(3, 2000)
	for _, c := range []Codec{Snappy, LZ4, Gzip} {
		src := Encode(c, Fast, nil, data)
		for n := range len(data) + 1 {
			got := make([]byte, len(data))
			filled, err := DecodePrefix(c, got, src, n)
			if err != nil || filled < n || c != Gzip && filled > n || !bytes.Equal(got[:filled], data[:filled]) {
				t.Fatalf("%v: asked for %d bytes, got %d, %v", c, n, filled, err)
			}
		}
	}
}

// Damage must stay inside the buffer, and mean the same to every kernel.
func TestDamagedBlocks(t *testing.T) {
	verdicts := map[[2]int]uint32{}
	bothWays(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		for i := range 4000 {
			if testmode.Omits(i) {
				continue
			}
			data := sampledata.Data(uint64(i), 300+r.IntN(1500))
			for _, c := range []Codec{Snappy, LZ4, Gzip, Zstd} {
				src := Encode(c, Fast, nil, data)
				src[r.IntN(len(src))] = byte(r.Uint32() >> r.IntN(32))
				got, err := fenced(t, len(data), func(dst []byte) error { return Decode(c, dst, src) })
				if err != nil {
					got = []byte(err.Error())
				}
				key, verdict := [2]int{i, int(c)}, crc32.ChecksumIEEE(got)
				if other, ok := verdicts[key]; ok && other != verdict {
					t.Fatalf("%v: the kernels disagree on %x", c, src)
				}
				verdicts[key] = verdict
			}
		}
	})
}

func TestNoAllocationOnceWarm(t *testing.T) {
	testmode.NeedExactAllocations(t)
	data := sampledata.Data(5, 300000)
	var src []byte
	got := make([]byte, len(data))
	for _, c := range []Codec{Snappy, LZ4, Gzip, Zstd} {
		if n := testing.AllocsPerRun(10, func() {
			src = Encode(c, Fast, src[:0], data)
			if err := Decode(c, got, src); err != nil {
				t.Fatal(err)
			}
		}); n != 0 {
			t.Errorf("%v: %v allocations, want 0", c, n)
		}
	}
}
