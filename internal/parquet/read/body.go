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

	// A version 2 page's levels come before it. They are copied if they will outlast stored.
	levels   []byte
	levelBuf memory.Buffer
}

// startBody reads the current data page, and starts b on the compressed part.
func (p *pages) startBody(b *body) error {
	data, err := p.stored()
	if err != nil {
		return err
	}
	c, size := p.chunk, int(p.header.UncompressedPageSize)
	if p.header.Type == parquet.PageTypeDataPage {
		// The levels are compressed with the values (parquet.thrift, DataPageHeader).
		return b.start(c.codec, data, size)
	}
	// The levels are never compressed, and have no prefix of length (parquet.thrift, DataPageHeaderV2).
	h := p.header.DataPageHeaderV2
	reps, defs := int(h.RepetitionLevelsByteLength), int(h.DefinitionLevelsByteLength)
	if reps < 0 || defs < 0 || size < 0 || reps > min(len(data), size)-defs {
		return fault.Corrupt("levels of %d and %d bytes do not fit their page", reps, defs)
	}
	codec := c.codec
	if h.IsCompressed == some(false) && (len(data) == size || !c.file.has(v2Uncompressed, c.leaf)) {
		codec = parquet.CompressionCodecUncompressed
	}
	if err := b.start(codec, data[reps+defs:], size-reps-defs); err != nil {
		return err
	}
	b.levels = data[:reps+defs]
	if b.codec == compress.None || len(b.levels) == 0 {
		return nil
	}
	err = p.env.Alloc(&b.levelBuf, int64(len(b.levels)))
	copy(b.levelBuf.B, b.levels)
	b.levels = b.levelBuf.B
	return err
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

// decompress makes at least n bytes of b, the current page's body, plain. Once all are, it
// gives back those that were stored.
func (p *pages) decompress(b *body, n int) error {
	if err := b.reach(n, p.env.Budget); err != nil {
		return err
	}
	if b.codec != compress.None && b.isWhole() && b.stored != nil {
		b.stored = nil
		p.dropBefore(p.next)
	}
	return nil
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
	budget.Free(&b.levelBuf)
	*b = body{}
}
