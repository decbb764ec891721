package write

import (
	"encoding/binary"
	"math/bits"
)

// extremesGeneric returns the least and greatest of v, compared with flip's bits inverted.
func extremesGeneric[T integer](v []T, flip T) (low, high T) {
	low, high = v[0]^flip, v[0]^flip
	for v = v[len(v)&1:]; len(v) >= 2; v = v[2:] {
		a, b := v[0]^flip, v[1]^flip
		low, high = min(low, min(a, b)), max(high, max(a, b))
	}
	return low ^ flip, high ^ flip
}

// floatExtremes returns the bounds of the floats with these bits, leaving out
// NaN. A zero is -0 as a lower bound and +0 as an upper one.
func floatExtremes[T integer](v []T, sign, infinity T) (low, high T, nans int) {
	// As integers, floats of one sign are in the order of their magnitudes, with NaN last.
	low, high = extremes(v, 0)
	if low < 0 {
		if high < 0 {
			high = low
		}
		_, low = extremes(v, sign)
	}
	if low&^sign > infinity || high&^sign > infinity {
		low, high, nans = extremesWithoutNaN(v, sign, infinity)
	}
	if low == 0 {
		low = sign
	}
	if high == sign {
		high = 0
	}
	return low, high, nans
}

func extremesWithoutNaN[T integer](v []T, sign, infinity T) (low, high T, nans int) {
	// ordered turns bits into an integer that orders as the float does, and back.
	ordered := func(x T) T { return x ^ (x>>(8*widthOf[T]()-1))&^sign }
	low, high = infinity, ordered(infinity|sign)
	for _, x := range v {
		if x&^sign > infinity {
			nans++
			continue
		}
		low, high = min(low, ordered(x)), max(high, ordered(x))
	}
	return ordered(low), ordered(high), nans
}

// fixedExtremes finds the least and greatest of n big-endian signed integers, each of up
// to 16 bytes. data has 8 bytes more.
func fixedExtremes(data []byte, n, length int) (least, greatest int) {
	// A value is compared as two words, which overlap if it is shorter. The first has its
	// sign inverted, so that a subtraction's borrow gives the order with no branch.
	mask, second := headMasks[min(length, 8)], max(length-8, 0)
	words := func(i int) (uint64, uint64) {
		at := i * length
		return binary.BigEndian.Uint64(data[at:])&mask ^ 1<<63, binary.BigEndian.Uint64(data[at+second:]) & mask
	}
	low0, low1 := words(0)
	high0, high1 := low0, low1
	for i := range n {
		x0, x1 := words(i)
		if below(x0, x1, low0, low1) {
			least = i
			low0, low1 = x0, x1
		}
		if below(high0, high1, x0, x1) {
			greatest = i
			high0, high1 = x0, x1
		}
	}
	return least, greatest
}

// below compares two numbers of 128 bits, whose high words come first.
func below(a0, a1, b0, b1 uint64) bool {
	_, borrow := bits.Sub64(a1, b1, 0)
	_, borrow = bits.Sub64(a0, b0, borrow)
	return borrow != 0
}
