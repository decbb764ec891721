package variant

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// An encoder writes the binary values of one variant at a time.
type encoder struct {
	keys    [][]byte // the dictionary, sorted
	size    int64    // as a decoder counts it, and the bytes of strings
	offsets []int    // of the containers that are open
	front   []byte
}

// start sorts x's objects, and makes the dictionary of their keys.
func (e *encoder) start(x *Value) error {
	e.keys, e.size = e.keys[:0], 0
	if err := e.gather(x, 0); err != nil {
		return err
	}
	slices.SortFunc(e.keys, bytes.Compare)
	e.keys = slices.CompactFunc(e.keys, bytes.Equal)
	return nil
}

func (e *encoder) gather(x *Value, depth int) error {
	e.size += int64(valueSize + len(x.Key) + len(x.Bytes))
	switch {
	case e.size > maxSize:
		return errTooLarge()
	case x.Kind != column.Struct && x.Kind != column.List:
		return nil
	case depth >= MaxDepth:
		return errTooDeep()
	case x.Kind == column.Struct:
		if m := sortMembers(x.Items); m != nil {
			return fault.Schema("an object has the key %s twice", scalar.Quote(string(m.Key)))
		}
	}
	for i := range x.Items {
		if x.Kind == column.Struct {
			e.keys = append(e.keys, x.Items[i].Key)
		}
		if err := e.gather(&x.Items[i], depth+1); err != nil {
			return err
		}
	}
	return nil
}

func widthOf(n int) int { return max(1, (bits.Len(uint(n))+7)/8) }

func appendUnsigned(dst []byte, width int, n uint64) []byte {
	return binary.LittleEndian.AppendUint64(dst, n)[:len(dst)+width]
}

func (e *encoder) appendMetadata(dst []byte) []byte {
	const sortedStrings = 1 << 4
	size := 0
	for _, key := range e.keys {
		size += len(key)
	}
	width := widthOf(max(size, len(e.keys)))
	header := version | byte(width-1)<<6
	if len(e.keys) > 0 {
		header |= sortedStrings
	}
	dst = appendUnsigned(append(dst, header), width, uint64(len(e.keys)))
	dst = appendUnsigned(dst, width, 0)
	end := 0
	for _, key := range e.keys {
		end += len(key)
		dst = appendUnsigned(dst, width, uint64(end))
	}
	for _, key := range e.keys {
		dst = append(dst, key...)
	}
	return dst
}

func (e *encoder) appendValue(dst []byte, x *Value) []byte {
	switch {
	case x.Kind == column.Struct, x.Kind == column.List:
		return e.appendContainer(dst, x)
	case x.Kind == column.Decimal:
		return appendDecimal(dst, x)
	case x.Kind == column.Bool:
		return append(dst, byte(typeFalse-x.Bits)<<2)
	case x.Kind == column.String && len(x.Bytes) < 64:
		return append(append(dst, byte(len(x.Bytes)<<2|shortString)), x.Bytes...)
	}
	id := primitiveID(x.Kind, x.Unit, x.UTC)
	dst = append(dst, byte(id<<2))
	switch x.Kind {
	case column.UUID:
	case column.String, column.Binary:
		dst = appendUnsigned(dst, 4, uint64(len(x.Bytes)))
	default:
		dst = appendUnsigned(dst, primitiveTypes[id].size, uint64(x.Bits))
	}
	return append(dst, x.Bytes...)
}

// appendDecimal takes the width that the specification's "Decimal table" gives for the precision.
func appendDecimal(dst []byte, x *Value) []byte {
	id := typeDecimal16
	switch precision := max(x.digits(), int(x.Scale)); {
	case precision <= 9:
		id = typeDecimal4
	case precision <= 18:
		id = typeDecimal8
	}
	dst = append(dst, byte(id<<2), x.Scale)
	start := len(dst)
	dst = vec.AppendExtended(dst, vec.TrimSigned(x.Bytes), primitiveTypes[id].size-1)
	slices.Reverse(dst[start:])
	return dst
}

// appendContainer appends the items, and then puts in front of them what their size decides.
func (e *encoder) appendContainer(dst []byte, x *Value) []byte {
	start, first := len(dst), len(e.offsets)
	e.offsets = append(e.offsets, 0)
	for i := range x.Items {
		dst = e.appendValue(dst, &x.Items[i])
		e.offsets = append(e.offsets, len(dst)-start)
	}
	w := widths{count: 1, offset: widthOf(len(dst) - start)}
	isLarge := 0
	if len(x.Items) > math.MaxUint8 {
		w.count, isLarge = 4, 1
	}
	header := (isLarge<<2|(w.offset-1))<<2 | array
	if x.Kind == column.Struct {
		w.key = widthOf(len(e.keys))
		header = (isLarge<<4|(w.key-1)<<2|(w.offset-1))<<2 | object
	}
	e.front = appendUnsigned(append(e.front[:0], byte(header)), w.count, uint64(len(x.Items)))
	for i := 0; i < len(x.Items) && w.key > 0; i++ {
		id, _ := slices.BinarySearchFunc(e.keys, x.Items[i].Key, bytes.Compare)
		e.front = appendUnsigned(e.front, w.key, uint64(id))
	}
	for _, offset := range e.offsets[first:] {
		e.front = appendUnsigned(e.front, w.offset, uint64(offset))
	}
	e.offsets = e.offsets[:first]
	return slices.Insert(dst, start, e.front...)
}
