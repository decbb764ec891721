package compress

import (
	"bytes"
	"compress/gzip"
	"sync"
)

type gzipWriter struct {
	*gzip.Writer
	dst bytes.Buffer
}

var gzipWriters [Tight + 1]sync.Pool

// encodeGzip meets no errors: its levels are valid and it writes to memory.
func encodeGzip(level Level, dst, src []byte) []byte {
	w, _ := gzipWriters[level].Get().(*gzipWriter)
	if w == nil {
		w = new(gzipWriter)
		w.Writer, _ = gzip.NewWriterLevel(nil, [...]int{Fast: gzip.BestSpeed, Tight: gzip.DefaultCompression}[level])
	}
	w.dst = *bytes.NewBuffer(dst)
	w.Reset(&w.dst)
	w.Write(src)
	w.Close()
	dst, w.dst = w.dst.Bytes(), bytes.Buffer{}
	gzipWriters[level].Put(w)
	return dst
}
