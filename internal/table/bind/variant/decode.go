package variant

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// Decode returns the Go value of a variant. An object is a map[string]any and an array a []any.
// The primitives have the Go types that columns of their types have in an interface.
func Decode(metadata, value []byte) (any, error) {
	d := decoder{budget: len(value)}
	d.readKeys(metadata)
	x := d.value(value, 0)
	if d.isBad {
		return nil, fault.Corrupt("the variant is damaged, or of a later version")
	}
	return x, nil
}

// A decoder's methods return anything once isBad is set.
type decoder struct {
	keys []string
	// budget is the bytes of the value that have not been read. Offsets could make
	// values share bytes, and so stand for any number of them.
	budget int
	isBad  bool
}

// take cuts count things of some width from the front of b.
func (d *decoder) take(b *[]byte, count uint64, width int) []byte {
	size := count * uint64(width)
	if d.isBad || size > uint64(len(*b)) {
		d.isBad = true
		return nil
	}
	front := (*b)[:size]
	*b = (*b)[size:]
	return front
}

// number returns a little-endian number of up to 8 bytes.
func number(b []byte) uint64 {
	var padded [8]byte
	copy(padded[:], b)
	return binary.LittleEndian.Uint64(padded[:])
}

func (d *decoder) readKeys(b []byte) {
	header := number(d.take(&b, 1, 1))
	width := int(header>>6) + 1
	count := number(d.take(&b, 1, width))
	offsets := d.take(&b, count+1, width)
	d.isBad = d.isBad || header&15 != version
	all := string(b)
	for ; len(offsets) > width && !d.isBad; offsets = offsets[width:] {
		start, end := number(offsets[:width]), number(offsets[width:2*width])
		d.isBad = start > end || end > uint64(len(all))
		if !d.isBad {
			d.keys = append(d.keys, all[start:end])
		}
	}
}

// read is take for the bytes of the value.
func (d *decoder) read(b *[]byte, count uint64, width int) []byte {
	front := d.take(b, count, width)
	d.budget -= len(front)
	d.isBad = d.isBad || d.budget < 0
	return front
}

func (d *decoder) value(b []byte, depth int) any {
	first := int(number(d.read(&b, 1, 1)))
	basic, header := first&3, first>>2
	switch {
	case basic == shortString:
		return string(d.read(&b, uint64(header), 1))
	case basic == primitive && header < len(sizes):
		return d.primitive(header, b)
	case basic == primitive || depth > maxDepth:
		d.isBad = true
		return nil
	}
	offsetWidth, keyWidth, isLarge := header&3+1, 0, header>>2&1
	if basic == object {
		keyWidth, isLarge = header>>2&3+1, header>>4&1
	}
	count := number(d.read(&b, 1, 1+3*isLarge))
	keys, offsets := d.read(&b, count, keyWidth), d.read(&b, count+1, offsetWidth)
	elements, members := []any{}, map[string]any{}
	for i := 0; uint64(i) < count && !d.isBad; i++ {
		rest := b
		d.take(&rest, number(offsets[i*offsetWidth:][:offsetWidth]), 1)
		x := d.value(rest, depth+1)
		key := number(keys[i*keyWidth:][:keyWidth])
		switch {
		case basic == array:
			elements = append(elements, x)
		case key < uint64(len(d.keys)):
			members[d.keys[key]] = x
		default:
			d.isBad = true
		}
	}
	if basic == array {
		return elements
	}
	return members
}

func (d *decoder) primitive(typ int, b []byte) any {
	content := d.read(&b, 1, sizes[typ])
	if d.isBad {
		return nil
	}
	n := int64(number(content))
	switch typ {
	case typeTrue, typeFalse:
		return typ == typeTrue
	case typeInt8:
		return int8(n)
	case typeInt16:
		return int16(n)
	case typeInt32:
		return int32(n)
	case typeInt64:
		return n
	case typeFloat:
		return math.Float32frombits(uint32(n))
	case typeDouble:
		return math.Float64frombits(uint64(n))
	case typeDecimal4, typeDecimal8, typeDecimal16:
		unscaled := slices.Clone(content[1:])
		slices.Reverse(unscaled)
		return spell(column.Type{Kind: column.Decimal, Precision: vec.MaxPrecision, Scale: int(content[0])}, unscaled)
	case typeUUID:
		return spell(column.Type{Kind: column.UUID}, content)
	case typeDate:
		return time.Unix(int64(int32(n))*86400, 0).UTC()
	case typeTime:
		d.isBad = n < 0 || n > 86400e6
		return time.Duration(n) * time.Microsecond
	case typeMicros, typeLocalMicros:
		return time.UnixMicro(n).UTC()
	case typeNanos, typeLocalNanos:
		return time.Unix(0, n).UTC()
	case typeBinary:
		return bytes.Clone(d.read(&b, uint64(n), 1))
	case typeString:
		return string(d.read(&b, uint64(n), 1))
	}
	return nil
}

// spell returns the text of a value that a vector of t would hold as b.
func spell(t column.Type, b []byte) string {
	var v column.Vector
	v.Reset(&t)
	v.AppendBytes(b)
	return string(scalar.Format(&v)(nil, 0))
}
