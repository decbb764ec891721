package codec

import (
	"bytes"
	"io"
	"os"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/testkit/sampledata"
)

// A peer is the usual Go library for a codec.
type peer struct {
	codec compress.Codec
	// encode has variants for each of the library's levels.
	encode func(src []byte, variant int) []byte
	// decode reads at most limit bytes.
	decode func(src []byte, limit int) ([]byte, error)
}

var peers = []peer{
	{
		compress.Snappy,
		func(src []byte, variant int) []byte {
			return []func(dst, src []byte) []byte{s2.EncodeSnappy, s2.EncodeSnappyBetter, s2.EncodeSnappyBest}[variant%3](nil, src)
		},
		func(src []byte, limit int) ([]byte, error) {
			if n, err := snappy.DecodedLen(src); err != nil || n > limit {
				return nil, snappy.ErrCorrupt
			}
			return snappy.DecodeStrict(nil, src)
		},
	},
	{
		compress.LZ4,
		func(src []byte, variant int) []byte {
			dst := make([]byte, lz4.CompressBlockBound(len(src)))
			n, _ := []func(src, dst []byte) (int, error){
				new(lz4.Compressor).CompressBlock, (&lz4.CompressorHC{Level: lz4.Level1}).CompressBlock,
			}[variant%2](src, dst)
			return dst[:n]
		},
		func(src []byte, limit int) ([]byte, error) {
			dst := make([]byte, limit)
			n, err := lz4.UncompressBlock(src, dst)
			return dst[:max(n, 0)], err
		},
	},
	{
		compress.Gzip,
		func(src []byte, variant int) []byte {
			var b bytes.Buffer
			w, _ := gzip.NewWriterLevel(&b, variant%10)
			w.Write(src)
			w.Close()
			return b.Bytes()
		},
		func(src []byte, limit int) ([]byte, error) {
			r, err := gzip.NewReader(bytes.NewReader(src))
			if err != nil {
				return nil, err
			}
			return io.ReadAll(io.LimitReader(r, int64(limit)+1))
		},
	},
	{
		compress.Brotli,
		func(src []byte, variant int) []byte {
			quality := variant % 12
			if len(src) > 30000 {
				quality %= 10 // the two best are slow
			}
			var b bytes.Buffer
			w := brotli.NewWriterOptions(&b, brotli.WriterOptions{Quality: quality, LGWin: 10 + variant%11})
			w.Write(src[:len(src)/3])
			if variant%5 == 0 {
				w.Flush()
			}
			w.Write(src[len(src)/3:])
			w.Close()
			return b.Bytes()
		},
		func(src []byte, limit int) ([]byte, error) {
			return io.ReadAll(io.LimitReader(brotli.NewReader(bytes.NewReader(src)), int64(limit)+1))
		},
	},
	{
		compress.Zstd,
		func(src []byte, variant int) []byte { return zstdWriters[variant%len(zstdWriters)].EncodeAll(src, nil) },
		func(src []byte, limit int) ([]byte, error) { return zstdReader.DecodeAll(src, make([]byte, 0, limit)) },
	},
}

var zstdReader, _ = zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true))

var zstdWriters = func() (all []*zstd.Encoder) {
	for level := zstd.SpeedFastest; level <= zstd.SpeedBestCompression; level++ {
		w, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithEncoderConcurrency(1),
			zstd.WithEncoderCRC(level%2 == 0), zstd.WithAllLitEntropyCompression(true))
		all = append(all, w)
	}
	return all
}()

func (p peer) checkWeRead(t *testing.T, data []byte, variant int) {
	t.Helper()
	got := make([]byte, len(data))
	if err := compress.Decode(p.codec, got, p.encode(data, variant)); err != nil || !bytes.Equal(got, data) {
		t.Fatalf("%v, variant %d, %d bytes: we decode other data, error %v", p.codec, variant, len(data), err)
	}
}

func (p peer) checkTheyRead(t *testing.T, data []byte) {
	t.Helper()
	if p.codec == compress.Brotli {
		return
	}
	for _, level := range []compress.Level{compress.Fast, compress.Tight} {
		got, err := p.decode(compress.Encode(p.codec, level, nil, data), len(data))
		if err != nil || !bytes.Equal(got, data) {
			t.Fatalf("%v, level %d, %d bytes: the peer decodes other data, error %v", p.codec, level, len(data), err)
		}
	}
}

func TestPeersBothWays(t *testing.T) {
	for i, data := range sampledata.Set() {
		for _, p := range peers {
			p.checkWeRead(t, data, i)
			p.checkTheyRead(t, data)
		}
	}
}

// The dictionary's own words, cut and in other cases, bring out its transforms.
func TestBrotliDictionary(t *testing.T) {
	words, err := os.ReadFile("../../../internal/kernel/compress/brotli/dictionary.bin")
	if err != nil {
		t.Fatal(err)
	}
	for at := 0; at+2000 < len(words); at += 6000 {
		part := words[at : at+2000]
		for _, data := range [][]byte{part, bytes.ToUpper(part), bytes.ReplaceAll(part, []byte("e"), []byte("e the "))} {
			peers[3].checkWeRead(t, data, 11)
		}
	}
}

// FuzzPeers takes its input as data, for both sides to encode, and as a stream:
// if both sides accept that, they must agree on it.
func FuzzPeers(f *testing.F) {
	for i, p := range peers {
		f.Add(uint8(i), uint8(11), p.encode(sampledata.Data(uint64(i), 700), 11))
		f.Add(uint8(i), uint8(5), sampledata.Data(7, 700))
	}
	f.Fuzz(func(t *testing.T, which, variant uint8, input []byte) {
		p := peers[int(which)%len(peers)]
		p.checkWeRead(t, input, int(variant))
		p.checkTheyRead(t, input)
		want, err := p.decode(input, 1<<16)
		got := make([]byte, len(want))
		if err == nil && compress.Decode(p.codec, got, input) == nil && !bytes.Equal(got, want) {
			t.Fatalf("%v: we decode %x, the peer %x", p.codec, got, want)
		}
	})
}
