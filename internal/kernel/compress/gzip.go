package compress

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
)

type gzipReader struct {
	gzip.Reader
	src bytes.Reader
	one [1]byte
}

var gzipReaders = sync.Pool{New: func() any { return new(gzipReader) }}

var errGzipSize = errors.New("gzip: data is not of the expected size")

// readGzip calls read with a reader of src's members.
func readGzip(src []byte, read func(*gzipReader) error) error {
	r := gzipReaders.Get().(*gzipReader)
	defer gzipReaders.Put(r)
	defer r.src.Reset(nil)
	r.src.Reset(src)
	err := r.Reset(&r.src)
	if err == nil {
		err = read(r)
	}
	if err != nil && !strings.HasPrefix(err.Error(), "gzip") {
		return fmt.Errorf("gzip: %w", err)
	}
	return err
}

// fill reads until dst is full or the data ends, with its checksum verified.
func (r *gzipReader) fill(dst []byte) (n int, err error) {
	for n < len(dst) && err == nil {
		var more int
		more, err = r.Read(dst[n:])
		n += more
	}
	if err == io.EOF {
		return n, nil
	}
	return n, err
}

// atEnd fails if there is more data.
func (r *gzipReader) atEnd() error {
	n, err := r.fill(r.one[:])
	if n > 0 {
		return errGzipSize
	}
	return err
}

func decodeGzip(dst, src []byte) error {
	return readGzip(src, func(r *gzipReader) error {
		switch n, err := r.fill(dst); {
		case err != nil:
			return err
		case n < len(dst):
			return errGzipSize
		}
		return r.atEnd()
	})
}

func gzipLen(src []byte) (int64, bool) {
	const headerAndTrailer = 18
	if len(src) < headerAndTrailer {
		return 0, false
	}
	return int64(binary.LittleEndian.Uint32(src[len(src)-4:])), true
}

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
