package protocol

import (
	"encoding/binary"

	"github.com/colophon/colophon/compact/wire"
)

// plainSize is the size of the binary protocol's types whose values are all valid,
// by that protocol's code.
var plainSize = [256]uint8{3: 1, 4: 8, 6: 2, 8: 4, 10: 8, 16: 16}

// SkipBinary returns the offset after the value at b[p:], which has the compact type
// code. It returns -1 if the value is cut or invalid, or opens more than depth structs
// and containers.
func SkipBinary(b []byte, p int, code byte, depth int) int {
	end := p + int(BinarySize[code&15])
	if end == p || end > len(b) || depth <= 0 && isNested(code) {
		return -1
	}
	switch code {
	case wire.Bool:
		if b[p] > 1 {
			return -1
		}
	case wire.Struct:
		return skipFields(b, p, depth-1)
	case wire.Binary, wire.List, wire.Set, wire.Map:
		n := binary.BigEndian.Uint32(b[end-4:])
		if uint(n) > uint(len(b)-end) || int32(n) < 0 {
			return -1
		}
		if code == wire.Binary {
			return end + int(n)
		}
		return skipParts(b, end, int(n), b[p:end-4], depth-1)
	}
	return end
}

func skipFields(b []byte, p, depth int) int {
	for uint(p) < uint(len(b)) {
		code := b[p]
		switch {
		case plainSize[code] != 0:
			p += 3 + int(plainSize[code])
		case code == wire.Stop:
			return p + 1
		default:
			p = SkipBinary(b, p+3, CompactCode[code], depth)
		}
	}
	return -1
}

// skipParts skips n elements of a list, or n keys and values, by their codes.
func skipParts(b []byte, p, n int, codes []byte, depth int) int {
	if size := plainSize[codes[0]]; len(codes) == 1 && size != 0 {
		end := int64(p) + int64(n)*int64(size)
		if end > int64(len(b)) {
			return -1
		}
		return int(end)
	}
	for range n {
		for _, code := range codes {
			p = SkipBinary(b, p, CompactCode[code], depth)
			if p < 0 {
				return -1
			}
		}
	}
	return p
}
