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

var gzipWriters = sync.Pool{New: func() any { return &gzipWriter{Writer: gzip.NewWriter(nil)} }}

// encodeGzipTight has the standard library's slower search. It meets no errors,
// for it writes to memory.
func encodeGzipTight(dst, src []byte) []byte {
	w := gzipWriters.Get().(*gzipWriter)
	w.dst = *bytes.NewBuffer(dst)
	w.Reset(&w.dst)
	w.Write(src)
	w.Close()
	dst, w.dst = w.dst.Bytes(), bytes.Buffer{}
	gzipWriters.Put(w)
	return dst
}
