package wire

import "encoding/binary"

// The functions here write the elements of a whole list or set.

// PutInts writes the elements of a list of integers, and needs the room of
// [PutInt] for each.
func PutInts[T ~int16 | ~int32 | int64](b []byte, p int, s []T) int {
	for ; len(s) >= 4 && uint64(s[0]|s[1]|s[2]|s[3]) < 1<<6; s = s[4:] {
		store32(b, p, (uint32(s[0])|uint32(s[1])<<8|uint32(s[2])<<16|uint32(s[3])<<24)*2)
		p += 4
	}
	n, p := putManyInts(b, p, s)
	s = s[n:]
	for _, v := range s {
		p = PutInt(b, p, int64(v))
	}
	return p
}

// PutBinaries writes the elements of a list of binary or of string, and leaves room for more bytes.
func PutBinaries[S string | []byte](b []byte, p int, s []S, more int) ([]byte, int) {
	for len(s) > 0 {
		s, p = putShortBinaries(b, p, s)
		if len(s) > 0 {
			b, p = putBinary(b, p, s[0], 0)
			s = s[1:]
		}
	}
	return Reserve(b, p, more), p
}

// putShortBinaries writes while there is room and lengths are from 4 to 32, and returns the rest.
// It makes no call, so that its variables stay in registers.
func putShortBinaries[S string | []byte](b []byte, p int, s []S) ([]S, int) {
	last := len(b) - 33
	for i, v := range s {
		n := len(v)
		switch {
		case p > last:
			return s[i:], p
		case uint(n-8) <= 8:
			copy8(b, p+1, v, 0)
			copy8(b, p+1, v, n-8)
		case uint(n-4) < 4:
			copy4(b, p+1, v, 0)
			copy4(b, p+1, v, n-4)
		case uint(n-16) <= 16:
			copy8(b, p+1, v, 0)
			copy8(b, p+1, v, 8)
			copy8(b, p+1, v, n-16)
			copy8(b, p+1, v, n-8)
		default:
			return s[i:], p
		}
		store(b, p, byte(n))
		p += 1 + n
	}
	return nil, p
}

// PutBools writes the elements of a list of bool.
func PutBools(b []byte, p int, s []bool) int {
	for ; len(s) >= 8; s, p = s[8:], p+8 {
		binary.LittleEndian.PutUint64(b[p:], False*0x0101010101010101-loadBools(s))
	}
	for _, v := range s {
		p = PutByte(b, p, BoolCode(v))
	}
	return p
}
