package bitpack

import "encoding/binary"

// groupReach is how far from its start the unpacking of a group of 8 values may read.
const groupReach = 40

// A constWidth is a number of bits as a type. The compiler makes a copy of a generic
// function for each, in which all shifts and offsets are constants.
type constWidth interface {
	[0]byte | [1]byte | [2]byte | [3]byte | [4]byte | [5]byte | [6]byte | [7]byte | [8]byte | [9]byte | [10]byte |
		[11]byte | [12]byte | [13]byte | [14]byte | [15]byte | [16]byte | [17]byte | [18]byte | [19]byte | [20]byte | [21]byte |
		[22]byte | [23]byte | [24]byte | [25]byte | [26]byte | [27]byte | [28]byte | [29]byte | [30]byte | [31]byte | [32]byte
}

// groupUnpackers has the portable unpackGroups of each width.
var groupUnpackers = [...]func(dst []uint32, src []byte) uint32{
	groupsOf[[0]byte], groupsOf[[1]byte], groupsOf[[2]byte], groupsOf[[3]byte], groupsOf[[4]byte], groupsOf[[5]byte],
	groupsOf[[6]byte], groupsOf[[7]byte], groupsOf[[8]byte], groupsOf[[9]byte], groupsOf[[10]byte], groupsOf[[11]byte],
	groupsOf[[12]byte], groupsOf[[13]byte], groupsOf[[14]byte], groupsOf[[15]byte], groupsOf[[16]byte], groupsOf[[17]byte],
	groupsOf[[18]byte], groupsOf[[19]byte], groupsOf[[20]byte], groupsOf[[21]byte], groupsOf[[22]byte], groupsOf[[23]byte],
	groupsOf[[24]byte], groupsOf[[25]byte], groupsOf[[26]byte], groupsOf[[27]byte], groupsOf[[28]byte], groupsOf[[29]byte],
	groupsOf[[30]byte], groupsOf[[31]byte], groupsOf[[32]byte],
}

// groupsOf fills dst with whole groups, and returns the largest value. src has the
// capacity for groupReach bytes at the last.
func groupsOf[W constWidth](dst []uint32, src []byte) (largest uint32) {
	var bits W
	w := len(bits)
	mask := uint64(1)<<w - 1
	for at := 0; len(dst) >= 8; at += w {
		in := (*[groupReach]byte)(src[at : at+groupReach])
		a := uint32(binary.LittleEndian.Uint64(in[:]) & mask)
		dst[0] = a
		b := uint32(binary.LittleEndian.Uint64(in[w/8:]) >> (w % 8) & mask)
		dst[1] = b
		c := uint32(binary.LittleEndian.Uint64(in[2*w/8:]) >> (2 * w % 8) & mask)
		dst[2] = c
		d := uint32(binary.LittleEndian.Uint64(in[3*w/8:]) >> (3 * w % 8) & mask)
		dst[3] = d
		e := uint32(binary.LittleEndian.Uint64(in[4*w/8:]) >> (4 * w % 8) & mask)
		dst[4] = e
		f := uint32(binary.LittleEndian.Uint64(in[5*w/8:]) >> (5 * w % 8) & mask)
		dst[5] = f
		g := uint32(binary.LittleEndian.Uint64(in[6*w/8:]) >> (6 * w % 8) & mask)
		dst[6] = g
		h := uint32(binary.LittleEndian.Uint64(in[7*w/8:]) >> (7 * w % 8) & mask)
		dst[7] = h
		largest = max(largest, max(max(a, b), max(c, d)), max(max(e, f), max(g, h)))
		dst = dst[8:]
	}
	return largest
}
