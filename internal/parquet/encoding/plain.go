package encoding

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/kernel/le"
	"github.com/colophon/colophon/internal/sys/memory"
)

// fixed is the position in a page of values that have one width.
type fixed struct {
	data      []byte
	width     int
	at, count int
}

func (d *fixed) Start(data []byte) error {
	d.data = data
	d.at = 0
	d.count = len(data) / d.width
	return nil
}

func (d *fixed) Skip(n int) error {
	if n > d.count-d.at {
		return ErrShort
	}
	d.at += n
	return nil
}

// last returns the n plain values before the position.
func (d *fixed) last(n int) []byte { return d.data[(d.at-n)*d.width : d.at*d.width] }

type plainNumbers[T number] struct {
	small
	fixed
}

func (d *plainNumbers[T]) Read(v *column.Vector, n int) error {
	err := d.Skip(n)
	if err == nil {
		fromLittleEndian(column.Extend[T](v, n), d.last(n))
	}
	return err
}

// fixedBytes reads bytes of one length, plain or split into streams.
type fixedBytes struct {
	fixed
	split  bool
	budget *memory.Budget
}

func (d *fixedBytes) Start(data []byte) error {
	if d.split {
		return d.startSplit(data)
	}
	return d.fixed.Start(data)
}

func (d *fixedBytes) Fit(n, room int) int { return max(1, min(n, room/d.width)) }

func (d *fixedBytes) Read(v *column.Vector, n int) error {
	if err := d.Skip(n); err != nil {
		return err
	}
	if err := Reserve(v, int64(n*d.width), d.budget); err != nil {
		return err
	}
	dst := ExtendFixed(v, n, d.width)
	if d.split {
		d.join(dst, d.at-n)
	} else {
		copy(dst, d.last(n))
	}
	return nil
}

// ExtendFixed adds n slots of one length to a vector of bytes that has no nulls, and returns
// their bytes to be set.
func ExtendFixed(v *column.Vector, n, length int) []byte {
	start := len(v.Data)
	v.Data = slices.Grow(v.Data, n*length)[:start+n*length]
	ends := extendOffsets(v, n)
	end := int32(start)
	step := int32(length)
	for ; len(ends) >= 4; ends = ends[4:] {
		ends[0] = end + step
		ends[1] = end + 2*step
		ends[2] = end + 3*step
		end += 4 * step
		ends[3] = end
	}
	for i := range ends {
		end += step
		ends[i] = end
	}
	return v.Data[start:]
}

// PlainInPlace gives the empty v the n plain values of bytes that data starts with, in data's
// memory, which it changes. length is as in a [Shape], and data has [memory.Slack].
func PlainInPlace(v *column.Vector, data []byte, n, length int) error {
	if n > len(data)/cmp.Or(length, 4) {
		return ErrShort
	}
	if length > 0 {
		v.Data = data[:0]
		ExtendFixed(v, n, length)
		return nil
	}
	// copyValues writes past a value, so the first go one by one, until their lengths have left room.
	ends := extendOffsets(v, n)
	read, end := 0, 0
	for ; len(ends) > 0 && read-end < memory.Slack; ends = ends[1:] {
		value, _, err := CutPrefixed(data[read:])
		if err != nil {
			return err
		}
		read += 4 + len(value)
		end += copy(data[end:], value)
		ends[0] = int32(end)
	}
	done, _, end := copyValues(ends, data, end, data[read:])
	if done < len(ends) {
		return ErrShort
	}
	v.Data = data[:end]
	return nil
}

// plainBytes reads values that each follow their length.
type plainBytes struct {
	data   []byte
	budget *memory.Budget
}

func (d *plainBytes) Start(data []byte) error {
	d.data = data
	return nil
}

// walk returns the number and the size, lengths included, of up to n whole
// values. It stops once the size is above room.
func (d *plainBytes) walk(n, room int) (count, size int) {
	for data := d.data; count < n && size <= room && len(data)-size >= 4; count++ {
		length := le.Load32(data, size)
		if uint64(length) > uint64(len(data)-size-4) {
			break
		}
		size += 4 + int(length)
	}
	return count, size
}

func (d *plainBytes) Fit(n, room int) int {
	// Where memory is plentiful, a few times the room is near enough, and it saves a pass.
	const plentiful = 768 << 10
	if len(d.data) <= room || room >= plentiful && len(d.data)/4 <= room {
		return n
	}
	if count, size := d.walk(n, room); size > room {
		return count
	}
	return n
}

func (d *plainBytes) Skip(n int) error {
	count, size := d.walk(n, len(d.data))
	d.data = d.data[size:]
	if count < n {
		return ErrShort
	}
	return nil
}

func (d *plainBytes) Read(v *column.Vector, n int) error {
	if n > len(d.data)/4 {
		return ErrShort
	}
	ends := extendOffsets(v, n)
	for count, size := n, 0; count == len(ends); count, size = d.walk(len(ends), len(d.data)) {
		if err := Reserve(v, int64(size), d.budget); err != nil {
			return err
		}
		done, read, end := copyValues(ends, v.Data[:min(cap(v.Data)-memory.Slack, math.MaxInt32)], len(v.Data), d.data)
		ends = ends[done:]
		d.data = d.data[read:]
		v.Data = v.Data[:end]
		if len(ends) == 0 {
			return nil
		}
	}
	return ErrShort
}

// copyValuesGeneric copies values from src to dst[end:] and stores where each ends,
// until one does not fit either. Both have [memory.Slack].
func copyValuesGeneric(ends []int32, dst []byte, end int, src []byte) (count, read, newEnd int) {
	for i := range ends {
		n := int(le.Load32(src, read))
		if uint(n) > uint(len(dst)-end) || n > len(src)-read-4 {
			return i, read, end
		}
		read += 4
		if n <= 48 {
			le.Copy16(dst, end, src, read)
			le.Copy16(dst, end+16, src, read+16)
			le.Copy16(dst, end+32, src, read+32)
		} else {
			copy(dst[end:], src[read:read+n])
		}
		read, end = read+n, end+n
		ends[i] = int32(end)
	}
	return len(ends), read, end
}

// bools reads booleans that are bit-packed, or in runs.
type bools struct {
	small
	Hybrid
	runs bool
	bits Levels
}

func (d *bools) Start(data []byte) error {
	if !d.runs {
		d.StartPacked(data, 1)
		return nil
	}
	runs, _, err := CutPrefixed(data)
	d.Hybrid.Start(runs, 1)
	return err
}

// boolsOf has the bits of each byte.
var boolsOf = func() (all [256][8]bool) {
	for x := range all {
		for i := range 8 {
			all[x][i] = x>>i&1 != 0
		}
	}
	return all
}()

func (d *bools) Read(v *column.Vector, n int) error {
	d.bits.Reset(1)
	if _, err := d.Levels(&d.bits, n); err != nil {
		return err
	}
	dst := column.Extend[bool](v, n)
	plane := d.bits.planes[0]
	i := 0
	for ; i+8 <= n; i += 8 {
		*(*[8]bool)(dst[i:]) = boolsOf[byte(plane[i>>6]>>(i&63))]
	}
	copy(dst[i:], boolsOf[byte(plane[i>>6]>>(i&63))][:])
	return nil
}

// CutPrefixed splits data after a section that starts with its 4-byte length.
func CutPrefixed(data []byte) (section, rest []byte, err error) {
	if len(data) < 4 || uint64(binary.LittleEndian.Uint32(data)) > uint64(len(data)-4) {
		return nil, nil, ErrShort
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}
