package compress

import (
	"github.com/colophon/colophon/internal/kernel/compress/zstd"
	"github.com/colophon/colophon/internal/sys/fault"
)

// decodeZstd fills dst, or at least its first enough bytes, and returns how many.
func decodeZstd(dst, src []byte, enough int) (int, error) {
	n, err := zstd.DecodePrefix(dst, src, enough)
	if err == nil && n < min(len(dst), enough) {
		return 0, fault.Corrupt("zstd: data has %d bytes, not %d", n, len(dst))
	}
	return n, classify(err)
}
