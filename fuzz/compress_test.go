package fuzz

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/kernel/cpu"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/testkit/sampledata"
)

// codecPortably runs f without the assembly.
func codecPortably(f func()) {
	defer func(was bool) { cpu.AVX2 = was }(cpu.AVX2)
	cpu.AVX2 = false
	f()
}

// codecDecode takes any bytes for a stream of size bytes. The result must be an
// error of the right kind or data, the same with and without assembly, whatever
// the buffer held, and nothing may be written past the buffer.
func codecDecode(t *testing.T, c compress.Codec, src []byte, size int) {
	decode := func(fill byte) ([]byte, error) {
		buf := bytes.Repeat([]byte{fill}, size+128)
		err := compress.Decode(c, buf[:size:size], src)
		if bytes.Count(buf[size:], []byte{fill}) != 128 {
			t.Fatal("wrote past the buffer")
		}
		needsDictionary := c == compress.Zstd && errors.Is(err, errors.ErrUnsupported)
		if err != nil && !errors.Is(err, fault.ErrCorrupt) && !needsDictionary {
			t.Fatalf("error of the wrong kind: %v", err)
		}
		return buf[:size], err
	}
	got, err := decode(0x11)
	codecPortably(func() {
		if want, wantErr := decode(0xee); (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
			t.Fatalf("two decodings differ: %v and %v", err, wantErr)
		}
	})
	if err == nil && int64(size) > compress.MaxDecodedLen(c, len(src)) {
		t.Fatalf("%d bytes decode to %d, over the stated bound", len(src), size)
	}
	if c == compress.Snappy || c == compress.LZ4 || c == compress.Zstd {
		prefix := make([]byte, size)
		n, prefixErr := compress.DecodePrefix(c, prefix, src, size/2)
		if err == nil && (prefixErr != nil || n < size/2 || !bytes.Equal(prefix[:n], got[:n])) {
			t.Fatalf("the prefix differs: %v", prefixErr)
		}
	}
}

func codecRoundTrip(t *testing.T, c compress.Codec, level compress.Level, data []byte) {
	src, got := compress.Encode(c, level, nil, data), make([]byte, len(data))
	if err := compress.Decode(c, got, src); err != nil || !bytes.Equal(got, data) {
		t.Fatalf("the data does not come back: %v", err)
	}
	codecPortably(func() {
		if !bytes.Equal(src, compress.Encode(c, level, nil, data)) {
			t.Fatal("the portable encoder writes other bytes")
		}
	})
}

func codecSeeds(f *testing.F, c compress.Codec) {
	for seed, n := range []int{0, 20, 300, 900, 2000} {
		f.Add(compress.Encode(c, compress.Fast, nil, sampledata.Data(uint64(seed), n)), uint16(n))
	}
}

func FuzzSnappy(f *testing.F) {
	codecSeeds(f, compress.Snappy)
	f.Fuzz(func(t *testing.T, input []byte, size uint16) {
		if n, ok := compress.DecodedLen(compress.Snappy, input); ok && n < 1<<16 {
			size = uint16(n)
		}
		codecDecode(t, compress.Snappy, input, int(size))
		codecRoundTrip(t, compress.Snappy, compress.Fast, input)
	})
}

func FuzzLZ4(f *testing.F) {
	codecSeeds(f, compress.LZ4)
	f.Add([]byte("\x00\x00\x00\x0d\x00\x00\x00\x0a\x13a\x01\x00\x50bcdef"), uint16(13))
	f.Fuzz(func(t *testing.T, input []byte, size uint16) {
		codecDecode(t, compress.LZ4, input, int(size))
		codecDecode(t, compress.LZ4Legacy, input, int(size))
		codecRoundTrip(t, compress.LZ4, compress.Fast, input)
	})
}

func FuzzZstd(f *testing.F) {
	codecSeeds(f, compress.Zstd)
	f.Add(compress.Encode(compress.Zstd, compress.Tight, nil, []byte(sampledata.Text)), uint16(len(sampledata.Text)))
	literals := make([]byte, 4200) // enough for the assembly to split their streams
	r := rand.New(rand.NewPCG(1, 2))
	for i := range literals {
		literals[i] = byte(8 * r.ExpFloat64())
	}
	f.Add(compress.Encode(compress.Zstd, compress.Fast, nil, literals), uint16(len(literals)))
	f.Fuzz(func(t *testing.T, input []byte, size uint16) {
		codecDecode(t, compress.Zstd, input, int(size))
		if n, ok := compress.DecodedLen(compress.Zstd, input); ok && n < 1<<18 && n != int64(size) {
			codecDecode(t, compress.Zstd, input, int(n))
		}
		codecRoundTrip(t, compress.Zstd, compress.Level(size%2), input)
	})
}

// gunzip is the standard library's reading of src, up to limit bytes.
func gunzip(src []byte, limit int) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(src))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, int64(limit)))
}

// FuzzGzip takes its input as members, as data, and as DEFLATE blocks. Those get the
// trailer that the standard library's reading calls for, which a fuzzer would not find.
func FuzzGzip(f *testing.F) {
	const header, limit = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff", 1 << 18
	codecSeeds(f, compress.Gzip)
	for seed, n := range []int{20, 900, 5000} {
		for _, level := range []compress.Level{compress.Fast, compress.Tight} {
			f.Add(compress.Encode(compress.Gzip, level, nil, sampledata.Data(uint64(seed), n))[len(header):], uint16(n))
		}
	}
	f.Fuzz(func(t *testing.T, input []byte, size uint16) {
		blocks := bytes.NewReader(input)
		data, _ := io.ReadAll(io.LimitReader(flate.NewReader(blocks), limit))
		member := append([]byte(header), input[:len(input)-blocks.Len()]...)
		member = binary.LittleEndian.AppendUint32(member, crc32.ChecksumIEEE(data))
		member = binary.LittleEndian.AppendUint32(member, uint32(len(data)))
		for _, src := range [][]byte{input, member} {
			want, wantErr := gunzip(src, limit)
			if len(want) == limit || len(src) == 0 {
				continue
			}
			got := make([]byte, len(want))
			err := compress.Decode(compress.Gzip, got, src)
			if wantErr == nil && (err != nil || !bytes.Equal(got, want)) {
				t.Fatalf("the standard library reads other data: %v", err)
			}
			// It also refuses a header with a long name.
			if err == nil && wantErr != nil && wantErr != gzip.ErrHeader {
				t.Fatalf("only the standard library refuses: %v", wantErr)
			}
			codecDecode(t, compress.Gzip, src, len(want))
		}
		codecDecode(t, compress.Gzip, append([]byte(header), input...), int(size))
		codecRoundTrip(t, compress.Gzip, compress.Fast, input)
		got, err := gunzip(compress.Encode(compress.Gzip, compress.Fast, nil, input), len(input)+1)
		if err != nil || !bytes.Equal(got, input) {
			t.Fatalf("the standard library does not read ours: %v", err)
		}
	})
}

func FuzzBrotli(f *testing.F) {
	f.Add([]byte("\x0b\x01\x80abc\x03"), uint16(3))
	f.Add([]byte("\x2c\x01xyz\x03"), uint16(0))
	f.Add([]byte(sampledata.Brotli), uint16(len(sampledata.Text)))
	f.Fuzz(func(t *testing.T, input []byte, size uint16) {
		codecDecode(t, compress.Brotli, input, int(size))
	})
}
