package read

import (
	"errors"
	"io"

	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/crypt"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
)

// A window holds the bytes of a file that were read last.
type window struct {
	env   *format.Env
	buf   memory.Buffer
	start int64
}

// held returns what the window has from off on.
func (w *window) held(off int64) []byte {
	if off < w.start || off-w.start > int64(len(w.buf.B)) {
		return nil
	}
	return w.buf.B[off-w.start:]
}

// read returns the n bytes at off, with [memory.Slack], until the next call. If
// it has to read, it goes on to the offset upTo.
func (w *window) read(off, n, upTo int64) ([]byte, error) {
	kept := w.held(off)
	if kept != nil && n >= 0 && n <= int64(len(kept)) {
		return kept[:n], nil
	}
	if err := format.CheckExtent(off, n, w.env.Size()); err != nil {
		return nil, err
	}
	size, next := max(n, upTo-off), w.buf
	if size > int64(cap(next.B)-memory.Slack) {
		next = memory.Buffer{}
		if len(kept) == 0 {
			w.close()
		}
	}
	if err := w.env.Alloc(&next, size); err != nil {
		return nil, err
	}
	copy(next.B, kept)
	if cap(next.B) != cap(w.buf.B) {
		w.close()
	}
	w.buf, w.start = next, off
	if err := w.env.ReadAt(next.B[len(kept):], off+int64(len(kept))); err != nil {
		w.close()
		return nil, err
	}
	return next.B[:n], nil
}

// dropBefore gives back the memory of what lies before off, if that is most of it.
func (w *window) dropBefore(off int64) {
	kept := w.held(off)
	if len(kept) > cap(w.buf.B)/4 {
		return
	}
	var next memory.Buffer
	if len(kept) > 0 {
		if err := w.env.Alloc(&next, int64(len(kept))); err == nil { // or else they are read again
			copy(next.B, kept)
		}
	}
	w.close()
	w.buf, w.start = next, off
}

func (w *window) close() { w.env.Free(&w.buf) }

// decode reads the struct at off, which ends by limit, and returns its stored
// size. v borrows from the window.
func (w *window) decode(d *compact.Decoder, v compact.Struct, off, limit int64, c *crypt.Cipher, m crypt.Module, page int) (int64, error) {
	for size := max(headerGuess, int64(len(w.held(off)))); ; size *= 4 {
		size = min(size, limit-off)
		b, err := w.read(off, size, 0)
		if err != nil {
			return 0, err
		}
		if c != nil {
			return w.decodeSealed(d, v, b, off, limit, c, m, page)
		}
		n, err := d.Decode(b, v)
		if size == limit-off || !errors.Is(err, io.ErrUnexpectedEOF) {
			return int64(n), thriftError(err)
		}
	}
}

func (w *window) decodeSealed(d *compact.Decoder, v compact.Struct, b []byte, off, limit int64, c *crypt.Cipher, m crypt.Module, page int) (int64, error) {
	if len(b) < 4 || crypt.StoredSize(b) > limit-off {
		return 0, fault.Corrupt("an encrypted module runs past its place: the file was changed")
	}
	size := crypt.StoredSize(b)
	b, err := w.read(off, size, 0)
	if err == nil {
		b, err = c.Open(b, m, page)
	}
	if err != nil {
		return 0, err
	}
	_, err = d.Decode(b, v)
	return size, thriftError(err)
}
