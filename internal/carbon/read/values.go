package read

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/kernel/le"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
)

// pageValues is a decompressed page, and a position in it.
type pageValues struct {
	*page
	node *node
	dict *dictionary

	bytes   []byte // the values, with slack after them
	partial bool   // bytes is only the front of them
	nullSet []byte
	count   int // of values
	next    int // the value to read next
	at      int // where it starts, under formLengths
}

// fixed reports whether each value takes the same number of bytes.
func (p *page) fixed() bool { return p.form != formLengths && p.form != formRecords }

var errValuesShort = fault.Corrupt("the page has fewer values than rows, or a length runs past its end")

// cutValue splits off a value that a big-endian length of that width precedes.
func cutValue(b []byte, width int) (value, rest []byte, ok bool) {
	if width == 2 {
		return encoding.CutLV16(b)
	}
	if len(b) < 4 || int64(len(b)-4) < int64(binary.BigEndian.Uint32(b)) {
		return nil, nil, false
	}
	end := 4 + int(binary.BigEndian.Uint32(b))
	return b[4:end], b[end:], true
}

// skip passes over n values.
func (p *pageValues) skip(n int) error {
	if !p.fixed() {
		data := p.bytes
		at := p.at
		width := p.width
		shift := uint(32-8*width) & 31
		for range n {
			length := uint(bits.ReverseBytes32(le.Load32(data, at)) >> shift)
			if uint64(length)+uint64(width) > uint64(len(data)-at) {
				return errValuesShort
			}
			at += width + int(length)
		}
		p.at = at
	}
	p.next += n
	return nil
}

// read appends up to n values to v, and at least one. It stops early once v has
// maxBytes of strings.
func (p *pageValues) read(v *column.Vector, n, maxBytes int, b *memory.Budget) (err error) {
	first := v.Len
	switch k := v.Type.Kind; {
	case p.fixed():
		err = p.readSlots(v, p.bytes[p.next*p.width:], n)
	case k == column.String || k == column.Binary && !p.node.inner:
		err = p.readStrings(v, n, maxBytes, b)
	default:
		err = p.readLeafBytes(v, n)
	}
	if err != nil {
		return err
	}
	if p.next>>3 < len(p.nullSet) && p.form <= formDecimal {
		p.markNulls(v, first)
	}
	p.next += v.Len - first
	if p.next == p.count && !p.fixed() && !p.partial && p.at != len(p.bytes) {
		return fault.Corrupt("the page has more values than rows")
	}
	return nil
}

func (p *pageValues) readSlots(v *column.Vector, src []byte, n int) error {
	switch p.form {
	case formCodes:
		return p.dict.appendCodes(v, src, n)
	case formDate:
		first := v.Len
		if days := column.Extend[int32](v, n); encoding.UnpackDates(days, src) <= encoding.NullDate-encoding.DateOffset {
			for i, day := range days {
				if day == encoding.NullDate-encoding.DateOffset {
					days[i] = 0
					vec.SetNull(v, first+i)
				}
			}
		}
	case formDecimal:
		for i := range n {
			if hasBit(p.nullSet, p.next+i) {
				v.AppendBytes(nil)
			} else {
				v.AppendBytes(src[i*p.width:][:p.width])
			}
		}
	case formInteger:
		return p.readIntegers(v, src, n)
	default:
		if v.Type.Kind == column.Float32 {
			readFloats(p.page, column.Extend[float32](v, n), src)
		} else {
			readFloats(p.page, column.Extend[float64](v, n), src)
		}
	}
	return nil
}

func (p *pageValues) readIntegers(v *column.Vector, src []byte, n int) error {
	switch vec.StorageOf(v.Type) {
	case vec.Int64:
		encoding.Unpack64(column.Extend[int64](v, n), src, p.width, p.delta, p.base)
	case vec.Int32:
		encoding.Unpack32(column.Extend[int32](v, n), src, p.width, p.delta, p.base)
	case vec.Int16:
		encoding.UnpackPlain(column.Extend[int16](v, n), src, p.width, p.delta, p.base)
	case vec.Int8:
		encoding.UnpackPlain(column.Extend[int8](v, n), src, p.width, p.delta, p.base)
	default:
		dst := column.Extend[bool](v, n)
		for i, slot := range src[:n] {
			if p.delta {
				slot = byte(p.base) - slot
			}
			dst[i] = slot == 1
			if slot > 1 {
				return fault.Corrupt("a boolean is stored as %d", slot)
			}
		}
	}
	return nil
}

func readFloats[T float32 | float64](p *page, dst []T, src []byte) {
	switch {
	case p.form == formScaled:
		var block [256]int64
		for scale := encoding.PowersOfTen[p.digits]; len(dst) > 0; {
			n := min(len(dst), len(block))
			encoding.Unpack64(block[:n], src, p.width, p.delta, p.base)
			for i, x := range block[:n] {
				dst[i] = T(float64(x) / scale)
			}
			dst, src = dst[n:], src[n*p.width:]
		}
	case p.width == 4:
		for i := range dst {
			dst[i] = T(math.Float32frombits(binary.LittleEndian.Uint32(src[4*i:])))
		}
	default:
		for i := range dst {
			dst[i] = T(math.Float64frombits(binary.LittleEndian.Uint64(src[8*i:])))
		}
	}
}

// markNulls applies the page's null bits to the slots of v from first on.
func (p *pageValues) markNulls(v *column.Vector, first int) {
	switch vec.StorageOf(v.Type) {
	case vec.Bool:
		markNullsIn(p, v, first, column.Values[bool](*v))
	case vec.Int8:
		markNullsIn(p, v, first, column.Values[int8](*v))
	case vec.Int16:
		markNullsIn(p, v, first, column.Values[int16](*v))
	case vec.Int32:
		markNullsIn(p, v, first, column.Values[int32](*v))
	case vec.Int64:
		markNullsIn(p, v, first, column.Values[int64](*v))
	case vec.Float32:
		markNullsIn(p, v, first, column.Values[float32](*v))
	case vec.Float64:
		markNullsIn(p, v, first, column.Values[float64](*v))
	default:
		markNullsIn[bool](p, v, first, nil)
	}
}

func markNullsIn[T column.Value](p *pageValues, v *column.Vector, first int, values []T) {
	var zero T
	for at, end := p.next&^63, min(p.next+v.Len-first, 8*len(p.nullSet)); at < end; at += 64 {
		for word := le.Load64(p.nullSet, at>>3); word != 0; word &= word - 1 {
			if i := at + bits.TrailingZeros64(word); i >= p.next && i < end {
				vec.SetNull(v, first+i-p.next)
				if values != nil {
					values[first+i-p.next] = zero
				}
			}
		}
	}
}

var nullMarkerWord = binary.LittleEndian.Uint64([]byte(encoding.NullMarker))

// readStrings copies values without their lengths.
func (p *pageValues) readStrings(v *column.Vector, n, maxBytes int, b *memory.Budget) error {
	// The first value is taken whatever its size, and the rest while they fit.
	value, _, ok := cutValue(p.bytes[p.at:], p.width)
	if !ok {
		return errValuesShort
	}
	room := max(len(value), min(len(p.bytes)-p.at, maxBytes-len(v.Data)))
	if len(v.Data)+room > maxBytes {
		if err := b.Fits(int64(len(v.Data)) + int64(room)); err != nil {
			return err
		}
	}
	first, start := v.Len, len(v.Data)
	data := slices.Grow(v.Data, room+memory.Slack)[:start+room]
	offsets := slices.Grow(v.Offsets, n)[:first+1+n]
	for done := 0; ; done++ {
		var copied int
		copied, p.at, start = copyStrings(offsets[first+1+done:], data, start, p.bytes, p.at, p.width)
		done += copied
		vec.AddSlots(v, copied)
		v.Data, v.Offsets = data[:start], offsets[:v.Len+1]
		if done == n {
			return nil
		}
		value, _, ok := cutValue(p.bytes[p.at:], p.width)
		if !ok {
			return errValuesShort
		}
		if string(value) != encoding.NullMarker {
			return nil
		}
		v.AppendNull()
		p.at += p.width + len(value)
	}
}

// copyStrings copies values from src[at:] to dst[end:], and notes where each ends.
// It stops at one that is null, or that does not fit src or dst. Both have slack.
func copyStrings(ends []int32, dst []byte, end int, src []byte, at, width int) (n, newAt, newEnd int) {
	shift := uint(32-8*width) & 31
	for n = range ends {
		length := int(bits.ReverseBytes32(le.Load32(src, at)) >> shift)
		from := at + width
		if length < 0 || length > len(src)-from || length > len(dst)-end || length == len(encoding.NullMarker) && le.Load64(src, from) == nullMarkerWord {
			return n, at, end
		}
		if length <= 48 {
			le.Copy16(dst, end, src, from)
			le.Copy16(dst, end+16, src, from+16)
			le.Copy16(dst, end+32, src, from+32)
		} else {
			copy(dst[end:], src[from:from+length])
		}
		at, end = from+length, end+length
		ends[n] = int32(end)
	}
	return len(ends), at, end
}

// readLeafBytes reads the binaries, dates and decimals of complex columns, where
// no bytes stand for null.
func (p *pageValues) readLeafBytes(v *column.Vector, n int) error {
	for range n {
		value, _, ok := cutValue(p.bytes[p.at:], p.width)
		if !ok {
			return errValuesShort
		}
		p.at += p.width + len(value)
		switch {
		case len(value) == 0:
			v.AppendNull()
		case v.Type.Kind == column.Binary:
			v.AppendBytes(value)
		case v.Type.Kind == column.Decimal:
			if err := encoding.AppendScaled(v, value); err != nil {
				return err
			}
		case len(value) != 4:
			return fault.Corrupt("a date of %d bytes", len(value))
		case binary.BigEndian.Uint32(value)^1<<31 == encoding.NullDate:
			v.AppendNull()
		default:
			column.Append(v, int32(binary.BigEndian.Uint32(value)^1<<31)-encoding.DateOffset)
		}
	}
	return nil
}
