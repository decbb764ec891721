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

func decodeAllZstd(buf, src []byte, limit int) ([]byte, error) {
	most, stated, err := zstd.DecodedLen(src)
	if err != nil {
		return nil, classify(err)
	}
	if stated && most > int64(limit) {
		return nil, tooLarge(Zstd, limit)
	}
	size := int(min(most, int64(limit)))
	if size > cap(buf) {
		buf = make([]byte, size)
	}
	n, err := zstd.Decode(buf[:size], src)
	if err == zstd.ErrTooLong && most > int64(limit) {
		return nil, tooLarge(Zstd, limit)
	}
	return buf[:n], classify(err)
}
