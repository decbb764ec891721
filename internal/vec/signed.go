package vec

import (
	"bytes"
	"cmp"
	"math/big"
)

// This file works on big-endian two's complement integers of any length, in which
// wide decimals and timestamps are held. No bytes is zero.

// SignByte returns the byte that extends b: 0xff if it is negative, and else 0.
func SignByte(b []byte) byte {
	if len(b) == 0 {
		return 0
	}
	return byte(int8(b[0]) >> 7)
}

// TrimSigned returns b in the fewest bytes, which is at least one.
func TrimSigned(b []byte) []byte {
	if len(b) == 0 {
		return signedZero
	}
	for len(b) > 1 && b[0] == SignByte(b[1:]) {
		b = b[1:]
	}
	return b
}

var signedZero = []byte{0}

// AppendExtended appends b as exactly width bytes. The value must fit them.
func AppendExtended(dst, b []byte, width int) []byte {
	sign := SignByte(b)
	for range width - len(b) {
		dst = append(dst, sign)
	}
	return append(dst, b[max(0, len(b)-width):]...)
}

// SignedInt64 returns the value of b, which must fit an int64.
func SignedInt64(b []byte) int64 {
	x := int64(int8(SignByte(b)))
	for _, c := range b {
		x = x<<8 | int64(c)
	}
	return x
}

// SetSigned sets z to the big-endian two's complement integer b, and returns z.
func SetSigned(z *big.Int, b []byte) *big.Int {
	z.SetBytes(b)
	if SignByte(b) != 0 {
		z.Sub(z, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	return z
}

// AppendSigned appends x as big-endian two's complement, in the fewest bytes.
func AppendSigned(dst []byte, x *big.Int) []byte {
	negative := x.Sign() < 0
	if negative {
		x = new(big.Int).Not(x)
	}
	start := len(dst)
	dst = append(dst, make([]byte, x.BitLen()/8+1)...)
	for i, c := range x.FillBytes(dst[start:]) {
		if negative {
			dst[start+i] = ^c
		}
	}
	return dst
}

// CompareSigned orders big-endian two's complement integers of any lengths.
// No bytes is zero.
func CompareSigned(a, b []byte) int {
	sign := SignByte(a)
	if other := SignByte(b); other != sign {
		return cmp.Compare(other, sign)
	}
	for ; len(a) > len(b); a = a[1:] {
		if a[0] != sign {
			return cmp.Compare(a[0], sign)
		}
	}
	for ; len(b) > len(a); b = b[1:] {
		if b[0] != sign {
			return cmp.Compare(sign, b[0])
		}
	}
	return bytes.Compare(a, b)
}
