package read

import (
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/kernel/compress"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
)

var codecs = [...]compress.Codec{
	parquet.CompressionCodecUncompressed: compress.None, parquet.CompressionCodecSnappy: compress.Snappy,
	parquet.CompressionCodecGzip: compress.Gzip, parquet.CompressionCodecBrotli: compress.Brotli,
	parquet.CompressionCodecLZ4: compress.LZ4Legacy, parquet.CompressionCodecZstd: compress.Zstd,
	parquet.CompressionCodecLZ4Raw: compress.LZ4,
}

// A body is the compressed part of a page. It is decompressed only as far as it
// is asked for, since a lookup needs on average half.
type body struct {
	codec  compress.Codec
	stored []byte
	size   int
	plain  []byte // the first bytes, or all
	buf    memory.Buffer
}

func (b *body) start(c parquet.CompressionCodec, stored []byte, size int) error {
	if c < 0 || int(c) >= len(codecs) || c == parquet.CompressionCodecLZO {
		return fault.Unsupported("%v compression is not supported", c)
	}
	b.codec = codecs[c]
	b.stored = stored
	b.size = size
	b.plain = nil
	if size < 0 || int64(size) > compress.MaxDecodedLen(b.codec, len(stored)) || b.codec == compress.None && size != len(stored) {
		return fault.Corrupt("%d bytes of %v cannot hold %d", len(stored), c, size)
	}
	if b.codec == compress.None {
		b.plain = stored
	}
	return nil
}

func (b *body) isWhole() bool { return len(b.plain) == b.size }

// reach makes b.plain at least n bytes long, or whole. What it held stays in place.
func (b *body) reach(n int, budget *memory.Budget) error {
	n = min(n, b.size)
	if b.plain != nil && len(b.plain) >= n {
		return nil
	}
	if err := budget.Alloc(&b.buf, int64(b.size)); err != nil {
		return err
	}
	n, err := compress.DecodePrefix(b.codec, b.buf.B, b.stored, n)
	if err == nil {
		b.plain = b.buf.B[:n]
	}
	return err
}

// guess returns how far the first part of so many values probably goes, if they
// take up the body from offset on.
func (b *body) guess(offset, part, all int) int {
	if part >= all-all/8 {
		return b.size
	}
	size := int64(b.size - offset)
	return int(min(int64(b.size), int64(offset)+size*int64(part)/int64(all)+size/64+512))
}

func (b *body) close(budget *memory.Budget) {
	budget.Free(&b.buf)
	b.stored, b.plain = nil, nil
}
