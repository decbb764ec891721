package encoding

import (
	"encoding/binary"
	"math"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/kernel/bitpack"
	"github.com/colophon/colophon/internal/sys/fault"
)

// deltaStep is how many deltas are unpacked at once.
const deltaStep = 128

// deltas reads DELTA_BINARY_PACKED integers. All arithmetic wraps.
type deltas[T integer] struct {
	data       []byte // after the current miniblock
	miniblocks int    // in a block
	size       int    // values in a miniblock
	total      int    // values not yet unpacked
	last       T      // the last one that was

	least  T      // the block's smallest delta
	widths []byte // of its later miniblocks
	packed []byte // the rest of the current one
	width  int
	left   int // values in packed

	at, n int // ready[at:n] are unpacked and not yet read
	ready [deltaStep]T
	raw   [deltaStep]uint32 // scratch space, which on the stack would be cleared for each step
}

func (d *deltas[T]) Start(data []byte) error {
	var header [4]uint64
	for i := range header {
		x, n := binary.Uvarint(data)
		if n <= 0 {
			return ErrShort
		}
		header[i], data = x, data[n:]
	}
	block := header[0]
	miniblocks := header[1]
	total := header[2]
	if block == 0 || block > 1<<24 || miniblocks == 0 || miniblocks > block || block%(8*miniblocks) != 0 || total > math.MaxInt32 {
		return fault.Corrupt("delta blocks of %d values in %d parts, %d values in all, are not valid", block, miniblocks, total)
	}
	d.data = data
	d.miniblocks = int(miniblocks)
	d.size = int(block / miniblocks)
	d.widths = nil
	d.left = 0
	d.last = T(header[3]>>1) ^ -T(header[3]&1)
	d.ready[0] = d.last
	d.at = 0
	d.n = int(min(total, 1))
	d.total = int(total) - d.n
	return nil
}

// remaining returns the number of values not yet read.
func (d *deltas[T]) remaining() int { return d.total + d.n - d.at }

func (d *deltas[T]) nextMiniblock() error {
	if len(d.widths) == 0 {
		least, n := binary.Varint(d.data)
		if n <= 0 || len(d.data)-n < d.miniblocks {
			return ErrShort
		}
		d.least = T(least)
		d.widths = d.data[n : n+d.miniblocks]
		d.data = d.data[n+d.miniblocks:]
	}
	d.width = int(d.widths[0])
	d.widths = d.widths[1:]
	d.left = min(d.size, d.total)
	if d.width > 64 {
		return fault.Corrupt("deltas cannot have %d bits", d.width)
	}
	size := min(d.size/8*d.width, len(d.data)) // the last may lack its padding
	if (d.left*d.width+7)/8 > size {
		return ErrShort
	}
	d.packed, d.data = d.data[:size], d.data[size:]
	return nil
}

// end returns what follows the values. It is called straight after Start.
func (d deltas[T]) end() ([]byte, error) {
	for ; d.total > 0; d.total -= d.left {
		if err := d.nextMiniblock(); err != nil {
			return nil, err
		}
	}
	return d.data, nil
}

// unpack decodes len(dst) values: a step, or the rest of the miniblock.
func (d *deltas[T]) unpack(dst []T) {
	if d.width <= 32 {
		bitpack.Unpack32(d.raw[:len(dst)], d.packed, d.width)
		d.last = accumulate(dst, d.raw[:len(dst)], d.last, d.least)
	} else {
		var raw [deltaStep]uint64
		bitpack.Unpack64(raw[:len(dst)], d.packed, d.width)
		d.last = accumulate(dst, raw[:len(dst)], d.last, d.least)
	}
	d.packed = d.packed[len(dst)/8*d.width:]
	d.left -= len(dst)
	d.total -= len(dst)
}

func accumulate[T integer, U uint32 | uint64](dst []T, raw []U, last, least T) T {
	for len(raw) >= 4 && len(dst) >= 4 {
		a := last + (T(raw[0]) + least)
		b := a + (T(raw[1]) + least)
		c := b + (T(raw[2]) + least)
		last = c + (T(raw[3]) + least)
		dst[0] = a
		dst[1] = b
		dst[2] = c
		dst[3] = last
		dst, raw = dst[4:], raw[4:]
	}
	for i, x := range raw {
		last += T(x) + least
		dst[i] = last
	}
	return last
}

// read fills dst with the next n values, or passes over them if dst is nil.
func (d *deltas[T]) read(dst []T, n int) error {
	if n > d.remaining() {
		return ErrShort
	}
	for done := 0; done < n; {
		if d.at < d.n {
			k := min(n-done, d.n-d.at)
			if dst != nil {
				copy(dst[done:], d.ready[d.at:d.at+k])
			}
			d.at, done = d.at+k, done+k
			continue
		}
		if d.left == 0 {
			if err := d.nextMiniblock(); err != nil {
				return err
			}
		}
		if k := min(d.left, deltaStep); dst != nil && k <= n-done {
			d.unpack(dst[done : done+k])
			done += k
		} else {
			d.unpack(d.ready[:k])
			d.at, d.n = 0, k
		}
	}
	return nil
}

type deltaNumbers[T integer] struct {
	small
	deltas[T]
}

func (d *deltaNumbers[T]) Read(v *column.Vector, n int) error {
	return d.read(column.Extend[T](v, n), n)
}

func (*deltaNumbers[T]) stateSize() int64 { return 12*deltaStep + 128 }

func (d *deltaNumbers[T]) Skip(n int) error { return d.read(nil, n) }
