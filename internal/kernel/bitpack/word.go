package bitpack

// ToBytes gives a byte to each of the 8 values of up to 8 bits that x starts with.
func ToBytes(x uint64, width int) uint64 {
	w := uint(width)
	four := uint64(1)<<(4*w&63) - 1
	two := (uint64(1)<<(2*w&63) - 1) * (1<<32 + 1)
	one := (uint64(1)<<(w&63) - 1) * 0x0001000100010001
	x = x&four | x>>(4*w&63)&four<<32
	x = x&two | x>>(2*w&63)&two<<16
	return x&one | x>>(w&63)&one<<8
}

// LowBitOfBytes returns the lowest bit of each byte of x, packed.
func LowBitOfBytes(x uint64) uint64 { return x & 0x0101010101010101 * 0x0102040810204080 >> 56 }

// EvenBits returns bits 0, 2, 4 and so on of x, packed.
func EvenBits(x uint64) uint64 {
	x &= 0x5555555555555555
	x = (x | x>>1) & 0x3333333333333333
	x = (x | x>>2) & 0x0f0f0f0f0f0f0f0f
	x = (x | x>>4) & 0x00ff00ff00ff00ff
	x = (x | x>>8) & 0x0000ffff0000ffff
	return (x | x>>16) & 0xffffffff
}
