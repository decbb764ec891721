package encoding

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/kernel/le"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
)

// lengthsAhead is how many values' lengths are decoded before their bytes.
const lengthsAhead = 512

// deltaBytes reads DELTA_LENGTH_BYTE_ARRAY and, if prefixed, DELTA_BYTE_ARRAY.
type deltaBytes struct {
	prefixed bool
	length   int // of every value, or 0
	budget   *memory.Budget

	prefixes, suffixes deltas[int32]
	data               []byte // the suffixes not yet read
	previous           []byte // the last value, if prefixed

	at, n          int // the lengths from at up to n are checked and not yet used
	prefix, suffix [lengthsAhead]int32
	err            error // which follows them
	size           int64 // of all the values up to n
}

func (d *deltaBytes) Start(data []byte) (err error) {
	d.at = 0
	d.n = 0
	d.err = nil
	if d.prefixed {
		err = d.prefixes.Start(data)
		if err == nil {
			data, err = d.prefixes.end()
		}
	}
	if err == nil {
		err = d.suffixes.Start(data)
	}
	if err == nil {
		d.data, err = d.suffixes.end()
	}
	d.previous = d.previous[:0]
	return err
}

func (*deltaBytes) stateSize() int64 { return 2*4*(lengthsAhead+2*deltaStep) + 512 }

// ahead returns the lengths of up to n values, and at least one.
func (d *deltaBytes) ahead(n int) (prefix, suffix []int32, err error) {
	if d.at == d.n && d.err == nil {
		d.err = d.refill()
	}
	if d.at == d.n {
		return nil, nil, d.err
	}
	end := d.at + min(n, d.n-d.at)
	return d.prefix[d.at:end], d.suffix[d.at:end], nil
}

func (d *deltaBytes) refill() error {
	n := max(1, min(lengthsAhead, d.suffixes.remaining()))
	if err := d.suffixes.read(d.suffix[:n], n); err != nil {
		return err
	}
	if d.prefixed {
		if err := d.prefixes.read(d.prefix[:n], n); err != nil {
			return err
		}
	}
	d.at, d.n = 0, n
	d.size = 0
	if !d.prefixed && d.length == 0 {
		var size int64
		for _, length := range d.suffix[:n] {
			size += int64(uint32(length)) // a negative one is then too long
		}
		if size <= int64(len(d.data)) {
			d.size = size
			return nil
		}
	}
	left, previous := len(d.data), len(d.previous)
	for i, length := range d.suffix[:n] {
		if uint(length) > uint(left) {
			d.n = i
			return ErrShort
		}
		if uint(d.prefix[i]) > uint(previous) {
			d.n = i
			return fault.Corrupt("a prefix of %d bytes follows a value of %d", d.prefix[i], previous)
		}
		left, previous = left-int(length), int(d.prefix[i]+length)
		d.size += int64(previous)
		if d.length > 0 && previous != d.length {
			d.n = i
			return fault.Corrupt("a value has %d bytes, not %d", previous, d.length)
		}
	}
	return nil
}

func (d *deltaBytes) Fit(n, room int) int {
	prefix, suffix, err := d.ahead(n)
	if err != nil {
		return n // the rest are nulls, or Read will fail
	}
	if d.size <= int64(room) {
		return len(suffix)
	}
	for i := range suffix {
		room -= int(prefix[i] + suffix[i])
		if room < 0 {
			return i + 1
		}
	}
	return len(suffix)
}

func (d *deltaBytes) Skip(n int) error {
	for n > 0 {
		prefix, suffix, err := d.ahead(n)
		if err != nil {
			return err
		}
		for i, length := range suffix {
			if d.prefixed {
				d.previous = append(d.previous[:prefix[i]], d.data[:length]...)
			}
			d.data = d.data[length:]
		}
		d.at, n = d.at+len(suffix), n-len(suffix)
	}
	return nil
}

func (d *deltaBytes) Read(v *column.Vector, n int) error {
	for n > 0 {
		prefix, suffix, err := d.ahead(n)
		if err != nil {
			return err
		}
		ends := extendOffsets(v, len(suffix))
		start := len(v.Data)
		size := int64(0)
		prefix = prefix[:len(suffix)]
		ends = ends[:len(suffix)]
		for i, length := range suffix {
			size += int64(prefix[i] + length)
			ends[i] = int32(int64(start) + size)
		}
		if err := Reserve(v, size, d.budget); err != nil {
			return err
		}
		v.Data = v.Data[:start+int(size)]
		if d.prefixed {
			d.expand(v.Data[start:], prefix, suffix)
		} else {
			d.data = d.data[copy(v.Data[start:], d.data):]
		}
		d.at, n = d.at+len(suffix), n-len(suffix)
	}
	return nil
}

// expand fills dst, which has [memory.Slack], with values that share prefixes.
func (d *deltaBytes) expand(dst []byte, prefix, suffix []int32) {
	data := d.data
	last := 0
	end := 0
	for i, length := range suffix {
		shared, length := int(prefix[i]), int(length)
		switch {
		case i == 0:
			copy(dst, d.previous[:shared])
		case shared <= 16:
			le.Copy16(dst, end, dst, last)
		default:
			copy(dst[end:], dst[last:last+shared])
		}
		if length <= 32 {
			le.Copy16(dst, end+shared, data, 0)
			le.Copy16(dst, end+shared+16, data, 16)
		} else {
			copy(dst[end+shared:], data[:length])
		}
		data = data[length:]
		last = end
		end = end + shared + length
	}
	d.data, d.previous = data, append(d.previous[:0], dst[last:]...)
}
