// Package compress chooses among the codecs of Parquet and CarbonData. Every
// function works on whole buffers, which must not overlap, and is safe for
// concurrent use.
package compress

import (
	"errors"
	"fmt"
	"math"

	"github.com/colophon/colophon/internal/kernel/compress/brotli"
	"github.com/colophon/colophon/internal/kernel/compress/gzip"
	"github.com/colophon/colophon/internal/kernel/compress/lz4"
	"github.com/colophon/colophon/internal/kernel/compress/snappy"
	"github.com/colophon/colophon/internal/kernel/compress/zstd"
	"github.com/colophon/colophon/internal/sys/fault"
)

// A Codec is a compression format.
type Codec uint8

// The codecs.
const (
	None Codec = iota
	Snappy
	Gzip
	Zstd
	LZ4       // a raw block
	LZ4Legacy // Hadoop's framing or a raw block; decoding only
	Brotli    // decoding only
)

func (c Codec) String() string {
	return [...]string{"none", "snappy", "gzip", "zstd", "lz4", "legacy lz4", "brotli"}[c]
}

// A Level trades speed for size. Snappy and LZ4 have only one.
type Level uint8

// The levels.
const (
	Fast Level = iota
	Tight
)

// Slack is how much of dst's spare capacity decoding may overwrite. Having it
// is never required, and may be faster.
const Slack = 64

// Decode fills dst with the data of src; any other decoded size is an error.
// Errors match [fault.ErrCorrupt] or [errors.ErrUnsupported].
func Decode(c Codec, dst, src []byte) error {
	if len(dst) == 0 && len(src) == 0 {
		return nil // some writers do not compress nothing
	}
	switch c {
	case None:
		if len(src) != len(dst) {
			return fault.Corrupt("uncompressed data has %d bytes, not %d", len(src), len(dst))
		}
		copy(dst, src)
		return nil
	case Snappy:
		return classify(snappy.Decode(dst, src))
	case Gzip:
		return classify(gzip.Decode(dst, src))
	case Zstd:
		_, err := decodeZstd(dst, src, math.MaxInt)
		return err
	case LZ4:
		return classify(lz4.Decode(dst, src))
	case LZ4Legacy:
		return classify(lz4.DecodeLegacy(dst, src))
	case Brotli:
		return classify(brotli.Decode(dst, src))
	}
	return fault.Unsupported("%v compression", c)
}

// DecodePrefix makes dst[:n] what [Decode] would, and returns how much of dst
// it filled: n under Snappy and LZ4, whole blocks under Zstandard, or else all.
func DecodePrefix(c Codec, dst, src []byte, n int) (int, error) {
	switch {
	case c == Snappy && n < len(dst):
		return n, classify(snappy.DecodePrefix(dst[:n], src))
	case c == LZ4 && n < len(dst):
		return n, classify(lz4.DecodePrefix(dst[:n], src))
	case c == Zstd && n < len(dst):
		return decodeZstd(dst, src, n)
	}
	return len(dst), Decode(c, dst, src)
}

// DecodedLen returns the decoded size that src states, unchecked. Under Gzip it
// is only a hint: the size of the last member, modulo 4 GiB.
func DecodedLen(c Codec, src []byte) (n int64, ok bool) {
	switch c {
	case None:
		return int64(len(src)), true
	case Snappy:
		return snappy.DecodedLen(src)
	case Gzip:
		return gzip.DecodedLen(src)
	case Zstd:
		n, ok, _ = zstd.DecodedLen(src)
		return n, ok
	}
	return 0, false
}

// MaxDecodedLen returns a size that no srcLen bytes can decode to more than.
func MaxDecodedLen(c Codec, srcLen int) int64 {
	ratio := [...]int64{
		None:      1,
		Snappy:    22,   // a copy of 64 bytes in 3
		Gzip:      1032, // a match of 258 bytes in 2 bits
		Zstd:      128 << 10 / 4,
		LZ4:       255,
		LZ4Legacy: 255,
		Brotli:    16 << 20 / 8, // a meta-block's header takes over 8 bytes
	}[c]
	return min(int64(srcLen), math.MaxInt64/ratio) * ratio
}

// Encode appends the encoding of src, of less than 4 GiB, to dst, and may
// overwrite dst's spare capacity. The bytes are the same on every machine. It
// panics for a codec that is only decoded.
func Encode(c Codec, level Level, dst, src []byte) []byte {
	switch c {
	case None:
		return append(dst, src...)
	case Snappy:
		return snappy.Encode(dst, src)
	case Gzip:
		if level == Tight {
			return encodeGzipTight(dst, src)
		}
		return gzip.Encode(dst, src)
	case Zstd:
		if level == Tight {
			return zstd.EncodeTight(dst, src)
		}
		return zstd.Encode(dst, src)
	case LZ4:
		return lz4.Encode(dst, src)
	}
	panic(fmt.Sprintf("compress: no encoder for %v", c))
}

// classify gives a codec's error its sentinel. It hides io.EOF and the like,
// which would pass for the source's.
func classify(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errors.ErrUnsupported):
		return fault.Unsupported("%v", err)
	}
	return fault.Corrupt("%v", err)
}
