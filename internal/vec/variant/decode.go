package variant

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// A decoder reads the binary values of one variant at a time.
type decoder struct {
	keyWidth   int
	keyOffsets []byte
	keys       []byte

	// unread is the bytes of the binary value that have not been read. Offsets could
	// make values share bytes, and so stand for any number of them.
	unread int
	room   int // what is left of maxSize

	// What the values of this variant point into.
	items  []Value
	digits []byte
}

func errCutShort() error { return fault.Corrupt("the variant's value is cut short") }

// start forgets the last variant, and takes the metadata of the next.
func (d *decoder) start(metadata []byte) error {
	d.items = d.items[:0]
	d.digits = d.digits[:0]
	d.room = maxSize
	if len(metadata) == 0 {
		return fault.Corrupt("the variant has no metadata")
	}
	if v := metadata[0] & 15; v != version {
		return fault.Corrupt("the variant's metadata has the version %d, and only %d is known", v, version)
	}
	d.keyWidth = int(metadata[0]>>6) + 1
	rest := metadata[1:]
	if len(rest) >= d.keyWidth {
		count := unsigned(rest[:d.keyWidth])
		rest = rest[d.keyWidth:]
		size := (count + 1) * uint64(d.keyWidth)
		if count == 0 { // the examples in VariantShredding.md leave out the one offset
			size = 0
		}
		if size <= uint64(len(rest)) {
			d.keyOffsets, d.keys = rest[:size], rest[size:]
			return nil
		}
	}
	return fault.Corrupt("the variant's metadata is cut short")
}

func (d *decoder) key(id uint64) ([]byte, error) {
	w := d.keyWidth
	if (id+2)*uint64(w) > uint64(len(d.keyOffsets)) {
		return nil, fault.Corrupt("the variant's metadata has no key %d", id)
	}
	offsets := d.keyOffsets[int(id)*w:]
	start, end := unsigned(offsets[:w]), unsigned(offsets[w:2*w])
	if start > end || end > uint64(len(d.keys)) {
		return nil, fault.Corrupt("the variant's key %d lies outside its metadata", id)
	}
	return d.keys[start:end], d.spend(int(end-start), 1)
}

// spend uses up room for n things of that size.
func (d *decoder) spend(n, size int) error {
	if int64(n)*int64(size) > int64(d.room) {
		return errTooLarge()
	}
	d.room -= n * size
	return nil
}

// newItems returns n zero values.
func (d *decoder) newItems(n int) ([]Value, error) {
	if err := d.spend(n, valueSize); err != nil {
		return nil, err
	}
	if n > cap(d.items)-len(d.items) {
		d.items = make([]Value, 0, max(n, 2*cap(d.items))) // earlier items stay where they are
	}
	start := len(d.items)
	d.items = d.items[:start+n]
	clear(d.items[start:])
	return d.items[start : start+n : start+n], nil
}

// decode sets all of x but its key from a whole binary value.
func (d *decoder) decode(x *Value, b []byte, depth int) error {
	d.unread = len(b)
	return d.value(x, b, depth)
}

// consume counts the first n bytes of b as read.
func (d *decoder) consume(b []byte, n uint64) error {
	if n > uint64(len(b)) {
		return errCutShort()
	}
	d.unread -= int(n)
	if d.unread < 0 {
		return fault.Corrupt("the variant's values overlap")
	}
	return nil
}

func (d *decoder) value(x *Value, b []byte, depth int) error {
	if err := d.consume(b, 1); err != nil {
		return err
	}
	basic, header := b[0]&3, int(b[0]>>2)
	switch basic {
	case primitive:
		return d.primitive(x, header, b[1:])
	case shortString:
		x.Kind = column.String
		return d.bytes(x, b[1:], uint64(header))
	case object:
		x.Kind = column.Struct
		return d.container(x, b[1:], widths{count: 1 + 3*(header>>4&1), key: header>>2&3 + 1, offset: header&3 + 1}, depth)
	}
	x.Kind = column.List
	return d.container(x, b[1:], widths{count: 1 + 3*(header>>2&1), offset: header&3 + 1}, depth)
}

func (d *decoder) bytes(x *Value, b []byte, n uint64) error {
	err := d.consume(b, n)
	if err == nil {
		x.Bytes = b[:n:n]
	}
	return err
}

func (d *decoder) primitive(x *Value, id int, b []byte) error {
	if id >= len(primitiveTypes) {
		return fault.Corrupt("the variant has a value of the unknown type %d", id)
	}
	p := &primitiveTypes[id]
	if err := d.consume(b, uint64(p.size)); err != nil {
		return err
	}
	x.Kind = p.kind
	x.Unit, x.UTC = p.unit, p.utc
	content := b[:p.size]
	switch p.kind {
	case column.Null:
	case column.Bool:
		x.Bits = int64(typeFalse - id)
	case column.Binary, column.String:
		return d.bytes(x, b[p.size:], unsigned(content))
	case column.UUID:
		x.Bytes = content
	case column.Decimal:
		x.Scale = content[0]
		if x.Scale > MaxDigits {
			return fault.Corrupt("the variant has a decimal of the scale %d", x.Scale)
		}
		start := len(d.digits)
		d.digits = append(d.digits, content[1:]...)
		x.Bytes = d.digits[start:]
		slices.Reverse(x.Bytes)
	default:
		spare := 64 - 8*p.size
		x.Bits = int64(unsigned(content)) << spare >> spare
	}
	return checkTime(x)
}

func checkTime(x *Value) error {
	if x.Kind == column.Time && (x.Bits < 0 || x.Bits > 86400e6) {
		return fault.Corrupt("the variant has a time of day of %d microseconds", x.Bits)
	}
	return nil
}

// widths are the bytes of each number in an object or an array.
type widths struct{ count, key, offset int }

func (d *decoder) container(x *Value, b []byte, w widths, depth int) (err error) {
	if depth >= MaxDepth {
		return errTooDeep()
	}
	count := unsigned(b[:min(w.count, len(b))])
	front := uint64(w.count) + count*uint64(w.key) + (count+1)*uint64(w.offset)
	if err := d.consume(b, front); err != nil {
		return err
	}
	n := int(count)
	ids := b[w.count:]
	offsets := ids[n*w.key:]
	values := b[front:]
	end := unsigned(offsets[n*w.offset:][:w.offset])
	if end > uint64(len(values)) {
		return errCutShort()
	}
	x.Items, err = d.newItems(n)
	for i := 0; i < n && err == nil; i++ {
		start := min(unsigned(offsets[i*w.offset:][:w.offset]), end)
		err = d.value(&x.Items[i], values[start:end], depth+1)
		if err == nil && w.key > 0 {
			x.Items[i].Key, err = d.key(unsigned(ids[i*w.key:][:w.key]))
		}
	}
	if err != nil || w.key == 0 {
		return err
	}
	return settleObject(x)
}

// settleObject sorts an object that has been read. Not every writer has.
func settleObject(x *Value) error {
	if m := sortMembers(x.Items); m != nil {
		return fault.Corrupt("an object in the variant has the key %s twice", scalar.Quote(string(m.Key)))
	}
	return nil
}
