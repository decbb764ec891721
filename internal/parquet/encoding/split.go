package encoding

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/kernel/le"
	"github.com/colophon/colophon/internal/sys/fault"
)

func (d *fixed) startSplit(data []byte) error {
	if len(data)%d.width != 0 {
		return fault.Corrupt("%d bytes do not split into %d streams", len(data), d.width)
	}
	return d.Start(data)
}

// join fills dst with plain values from the streams, starting with value first.
func (d *fixed) join(dst []byte, first int) {
	blocks := joinBlocks(dst, d.width, d.data[first:], d.count)
	dst = dst[blocks*d.width:]
	first += blocks
	if len(dst) == 0 {
		return
	}
	n, done := len(dst)/d.width, 0
	if d.width%4 == 0 {
		done = n &^ 7
		for stream := 0; stream < d.width; stream += 4 {
			joinFour(dst[stream:], d.width, d.data[stream*d.count+first:], d.count, done)
		}
	}
	for stream := range d.width {
		for i, b := range d.data[stream*d.count+first:][done:n] {
			dst[(done+i)*d.width+stream] = b
		}
	}
}

// joinFour weaves four streams into four bytes of each of n values, 8 at a time.
func joinFour(dst []byte, width int, src []byte, stride, n int) {
	const bytes, pairs = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff
	for i, p := 0, 0; i < n; i, p = i+8, p+8*width {
		a := le.Load64(src, i)
		b := le.Load64(src, stride+i)
		c := le.Load64(src, 2*stride+i)
		d := le.Load64(src, 3*stride+i)
		a, b = a&bytes|b&bytes<<8, a>>8&bytes|b&^bytes
		c, d = c&bytes|d&bytes<<8, c>>8&bytes|d&^bytes
		a, c = a&pairs|c&pairs<<16, a>>16&pairs|c&^pairs
		b, d = b&pairs|d&pairs<<16, b>>16&pairs|d&^pairs
		le.Store32(dst, p, uint32(a))
		le.Store32(dst, p+width, uint32(b))
		le.Store32(dst, p+2*width, uint32(c))
		le.Store32(dst, p+3*width, uint32(d))
		le.Store32(dst, p+4*width, uint32(a>>32))
		le.Store32(dst, p+5*width, uint32(b>>32))
		le.Store32(dst, p+6*width, uint32(c>>32))
		le.Store32(dst, p+7*width, uint32(d>>32))
	}
}

type splitNumbers[T number] struct {
	small
	fixed
}

func (d *splitNumbers[T]) Start(data []byte) error { return d.startSplit(data) }

func (d *splitNumbers[T]) Read(v *column.Vector, n int) error {
	if err := d.Skip(n); err != nil {
		return err
	}
	var plain [4096]byte
	for dst := column.Extend[T](v, n); len(dst) > 0; {
		k := min(len(dst), len(plain)/d.width)
		d.join(plain[:k*d.width], d.at-len(dst))
		fromLittleEndian(dst[:k], plain[:k*d.width])
		dst = dst[k:]
	}
	return nil
}
