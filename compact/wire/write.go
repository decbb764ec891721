package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"sync"
)

// Reserve returns a buffer that starts with b[:p] and has n bytes after that.
// If b is too short the buffer is scratch space, to be given to [Recycle].
func Reserve(b []byte, p, n int) []byte {
	if uint(n) > uint(len(b)-p) {
		return grow(b, p, n)
	}
	return b
}

// Scratch buffers wait in boxes, and empty boxes wait too, so that neither
// taking a buffer nor giving it back allocates.
var scratch, boxes sync.Pool

func grow(b []byte, p, n int) []byte {
	var bigger []byte
	if box, ok := scratch.Get().(*[]byte); ok {
		bigger, *box = *box, nil
		boxes.Put(box)
	}
	if uint(n) > uint(max(len(bigger)-p, 0)) {
		bigger = make([]byte, max(uint(p)+uint(n), min(2*uint(p), math.MaxInt), 512))
	}
	copy(bigger, b[:p])
	return bigger
}

// Recycle takes back scratch space that [Reserve] returned.
func Recycle(b []byte) {
	box, ok := boxes.Get().(*[]byte)
	if !ok {
		box = new([]byte)
	}
	*box = b
	scratch.Put(box)
}

// PutByte writes one byte.
func PutByte(b []byte, p int, c byte) int {
	store(b, p, c)
	return p + 1
}

// BoolCode returns the byte of a bool element, which is also a bool field's type.
func BoolCode(v bool) byte {
	if v {
		return Bool
	}
	return False
}

//go:noinline
func putUvarint(b []byte, p int, x uint64) int {
	for ; x >= 1<<28; x >>= 28 {
		low := uint32(x) & 0xfffffff
		store32(b, p, low+low&^0x7f+low&^0x3fff*2+low&^0x1fffff*4|0x80808080)
		p += 4
	}
	for ; x >= 0x80; x >>= 7 {
		store(b, p, byte(x)|0x80)
		p++
	}
	store(b, p, byte(x))
	return p + 1
}

// These are like inlineInt.

func inlinePut(f func() int) int { return f() }

func inlineGrow(f func() ([]byte, int)) ([]byte, int) { return f() }

// PutInt writes an i16, i32 or i64, and needs room for 4, 5 or 10 bytes.
func PutInt(b []byte, p int, v int64) int {
	return inlinePut(func() int {
		// Adding a word's high bits to it opens a gap below them.
		switch x := uint32(v) * 2; {
		case uint64(v) < 1<<6:
			store(b, p, byte(x))
			return p + 1
		case uint64(v) < 1<<13:
			store32(b, p, x+x&^0x7f|0x80)
			return p + 2
		case uint64(v) < 1<<20:
			store32(b, p, x+x&^0x7f+x&^0x3fff*2|0x8080)
			return p + 3
		case uint64(v) < 1<<27:
			store32(b, p, x+x&^0x7f+x&^0x3fff*2+x&^0x1fffff*4|0x808080)
			return p + 4
		}
		return putUvarint(b, p, uint64(v<<1^v>>63))
	})
}

// PutEnum is [PutInt] for a value that is most likely small.
func PutEnum(b []byte, p int, v int32) int {
	return inlinePut(func() int {
		if uint32(v) < 1<<6 {
			return PutByte(b, p, byte(v)*2)
		}
		return putUvarint(b, p, uint64(uint32(v<<1^v>>31)))
	})
}

// PutDouble writes a double.
func PutDouble(b []byte, p int, v float64) int {
	binary.LittleEndian.PutUint64(b[p:], math.Float64bits(v))
	return p + 8
}

// PutUUID writes a uuid.
func PutUUID(b []byte, p int, v [16]byte) int { return p + copy(b[p:], v[:]) }

// PutBinary writes a binary or a string. It needs room for 17 and more bytes, reserves what
// else it needs, and leaves room for more.
func PutBinary[S string | []byte](b []byte, p int, v S, more int) ([]byte, int) {
	return inlineGrow(func() ([]byte, int) {
		n := len(v)
		switch {
		case uint(n-8) <= 8:
			copy8(b, p+1, v, 0)
			copy8(b, p+1, v, n-8)
		case uint(n-4) < 4:
			copy4(b, p+1, v, 0)
			copy4(b, p+1, v, n-4)
		default:
			return putBinary(b, p, v, more)
		}
		store(b, p, byte(n))
		return b, p + 1 + n
	})
}

func putBinary[S string | []byte](b []byte, p int, v S, more int) ([]byte, int) {
	b = Reserve(b, p, len(v)+10+more)
	if len(v) < 0x80 {
		p = PutByte(b, p, byte(len(v)))
	} else {
		p = putUvarint(b, p, uint64(len(v)))
	}
	return b, p + copy(b[p:], v)
}

// PutField writes the header of the field after the one numbered last, in at
// most 4 bytes ("Struct encoding").
func PutField(b []byte, p, last, id int, typ byte) int {
	if delta := id - last; 0 < delta && delta <= 15 {
		return PutByte(b, p, byte(delta)<<4|typ)
	}
	return PutEnum(b, PutByte(b, p, typ), int32(id))
}

// PutList writes the header of a list or set, in at most 11 bytes ("List and Set").
func PutList(b []byte, p, n int, elem byte) int {
	return inlinePut(func() int {
		if n < 15 {
			return PutByte(b, p, byte(n)<<4|elem)
		}
		return putUvarint(b, PutByte(b, p, 15<<4|elem), uint64(n))
	})
}

// PutMap writes the header of a map, in at most 11 bytes ("Map").
func PutMap(b []byte, p, n int, key, elem byte) int {
	p = putUvarint(b, p, uint64(n))
	if n == 0 {
		return p
	}
	return PutByte(b, p, key<<4|elem)
}

// ErrCycle is the error for a value that is nested beyond all reason.
var ErrCycle = fmt.Errorf("the value contains itself, or %w", ErrDepth)

// Within adds to err the name of the field that it arose in. A nil err stands
// for a required field that is nil.
func Within(field string, err error) error {
	if errors.Is(err, ErrCycle) {
		return err
	}
	if err == nil {
		err = errMissing
	}
	return fmt.Errorf("%s: %w", field, err)
}

// Members returns the error for a union that has n members.
func Members(l *Layout, n int) error {
	return fmt.Errorf("union %s has %d members, not one", l.Name, n)
}
