package encoding

import (
	"encoding/binary"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/kernel/bitpack"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// alp reads floats that are stored as scaled integers, a vector at a time.
type alp[T float32 | float64] struct {
	small
	width     int
	data      []byte // from the offsets of the vectors on
	shift     int    // log2 of the values in a vector
	at, count int

	loaded int // the vector that values holds, or -1
	values []T
	raw    []uint64
}

func (d *alp[T]) Start(data []byte) error {
	if len(data) < 7 {
		return ErrShort
	}
	if data[0] != 0 || data[1] != 0 {
		return fault.Unsupported("ALP mode %d with integer encoding %d", data[0], data[1])
	}
	d.shift, d.count = int(data[2]), int(int32(binary.LittleEndian.Uint32(data[3:])))
	d.data = data[7:]
	d.at = 0
	d.loaded = -1
	if d.shift < 3 || d.shift > 15 || d.count < 0 || (d.count-1)>>d.shift >= len(d.data)/4 {
		return fault.Corrupt("ALP vectors of 2^%d values, %d in all, are not valid", d.shift, d.count)
	}
	return nil
}

func (d *alp[T]) stateSize() int64 { return int64(8+d.width) * int64(min(d.count, 1<<d.shift)) }

func (d *alp[T]) Skip(n int) error {
	if n > d.count-d.at {
		return ErrShort
	}
	d.at += n
	return nil
}

func (d *alp[T]) Read(v *column.Vector, n int) error {
	if err := d.Skip(n); err != nil {
		return err
	}
	for dst := column.Extend[T](v, n); len(dst) > 0; {
		at := d.at - len(dst)
		if vector := at >> d.shift; vector != d.loaded {
			if err := d.load(vector); err != nil {
				return err
			}
		}
		dst = dst[copy(dst, d.values[at&(1<<d.shift-1):]):]
	}
	return nil
}

// powers returns 10^up and 10^-down, each rounded once to T.
func powers[T float32 | float64](up, down int) (T, T) {
	return [...]T{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}[up],
		[...]T{1, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15, 1e-16, 1e-17, 1e-18}[down]
}

func (d *alp[T]) load(vector int) error {
	offset, header := int64(binary.LittleEndian.Uint32(d.data[4*vector:])), 5+d.width
	if offset+int64(header) > int64(len(d.data)) {
		return ErrShort
	}
	b, n := d.data[offset:], min(1<<d.shift, d.count-vector<<d.shift)
	exponent := int(b[0])
	factor := int(b[1])
	exceptions := int(binary.LittleEndian.Uint16(b[2:]))
	frame, bits := bitpack.At(b[4:], 0, 8*d.width), int(b[header-1])
	if exponent > 2+2*d.width || factor > exponent || bits > 8*d.width || exceptions > n {
		return fault.Corrupt("an ALP vector has exponent %d, factor %d, %d bits and %d exceptions", exponent, factor, bits, exceptions)
	}
	packed := (n*bits + 7) / 8
	b = b[header:]
	if packed+exceptions*(2+d.width) > len(b) {
		return ErrShort
	}
	d.raw = vec.Resize(d.raw, n)
	d.values = vec.Resize(d.values, n)
	d.loaded = -1
	bitpack.Unpack64(d.raw, b, bits)
	up, down := powers[T](factor, exponent)
	unused := uint(64 - 8*d.width)
	for i, x := range d.raw {
		d.values[i] = T(T(int64(x+frame)<<unused>>unused)*up) * down
	}
	for i := range exceptions {
		at := int(binary.LittleEndian.Uint16(b[packed+2*i:]))
		if at >= n {
			return fault.Corrupt("an ALP exception lies at %d of %d values", at, n)
		}
		fromLittleEndian(d.values[at:at+1], b[packed+2*exceptions+i*d.width:][:d.width])
	}
	d.loaded = vector
	return nil
}
