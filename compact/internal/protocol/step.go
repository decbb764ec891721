package protocol

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/colophon/colophon/compact/wire"
)

// errShort says that a header has not arrived whole, and must be read again.
var errShort = errors.New("short header")

// A step is a field or an element, less the parts of what it opens.
type step struct {
	size  int64
	opens frame
	least int64 // the fewest bytes of what it opens
	stop  bool
}

// container returns the step for a header of the given size, and n parts that
// alternate between two of the protocol's own type codes.
func container(id ID, size int, n int64, key, elem byte) (step, error) {
	st := step{size: int64(size), opens: frame{left: n}}
	for i, own := range [2]byte{key, elem} {
		code, sizes := own, &wire.LeastSize
		if id == Binary {
			code, sizes = CompactCode[own], &BinarySize
		}
		if n > 0 && sizes[code] == 0 {
			return step{}, badType(own)
		}
		st.opens.codes[i] = code
		st.least += n / 2 * int64(sizes[code])
	}
	return st, nil
}

func binaryStep(b []byte, in frame) (st step, err error) {
	code, p := in.codes[in.left&1], 0
	if in.left < 0 {
		code, p = CompactCode[b[0]], 3
		if b[0] == wire.Stop {
			return step{size: 1, stop: true}, nil
		}
		if code == wire.Stop {
			return st, badType(b[0])
		}
	}
	end := p + int(BinarySize[code])
	switch {
	case code == wire.Struct:
		return step{size: int64(p), opens: frame{left: -1}}, nil
	case code != wire.Binary && !isNested(code):
		return step{size: int64(end)}, nil
	case end > len(b):
		return st, errShort
	}
	n := int32(binary.BigEndian.Uint32(b[end-4:]))
	switch {
	case n < 0:
		return st, negative(n)
	case code == wire.Binary:
		return step{size: int64(end) + int64(n)}, nil
	case code == wire.Map:
		return container(Binary, end, 2*int64(n), b[p], b[p+1])
	}
	return container(Binary, end, int64(n), b[p], b[p])
}

// uvarint reads a varint of at most limit, and returns the next offset.
func uvarint(b []byte, p int, limit uint64) (x uint64, next int, err error) {
	x, n := binary.Uvarint(b[p:])
	switch {
	case n == 0:
		return 0, 0, errShort
	case n < 0 || x > limit:
		return 0, 0, errors.New("integer out of range")
	}
	return x, p + n, nil
}

func compactStep(b []byte, in frame) (st step, err error) {
	code, p := in.codes[in.left&1], 0
	if in.left < 0 {
		code, p = b[0]&15, 1
		if code == wire.Stop {
			return step{size: 1, stop: true}, nil
		}
		if wire.LeastSize[code] == 0 {
			return st, badType(code)
		}
		if b[0] < 16 {
			_, p, err = uvarint(b, p, math.MaxUint16)
		}
		if err != nil || code <= wire.False {
			return step{size: int64(p)}, err
		}
	}
	var n uint64
	switch code {
	case wire.I16, wire.I32, wire.I64:
		_, p, err = uvarint(b, p, math.MaxUint64)
		return step{size: int64(p)}, err
	case wire.Binary:
		n, p, err = uvarint(b, p, math.MaxInt32)
		return step{size: int64(p) + int64(n)}, err
	case wire.Struct:
		return step{size: int64(p), opens: frame{left: -1}}, nil
	case wire.List, wire.Set:
		return compactList(b, p)
	case wire.Map:
		n, p, err = uvarint(b, p, math.MaxInt32)
		if n == 0 {
			return step{size: int64(p)}, err
		}
		if p == len(b) {
			return st, errShort
		}
		return container(Compact, p+1, 2*int64(n), b[p]>>4, b[p]&15)
	}
	return step{size: int64(p) + int64(wire.LeastSize[code])}, nil
}

func compactList(b []byte, p int) (st step, err error) {
	if p == len(b) {
		return st, errShort
	}
	n, elem := uint64(b[p]>>4), b[p]&15
	p++
	if n == 15 {
		n, p, err = uvarint(b, p, math.MaxInt32)
		if err != nil {
			return st, err
		}
	}
	return container(Compact, p, int64(n), elem, elem)
}
