package wire

// The functions here read a whole list or set into memory from a slab. Each has
// a loop without bounds checks, which leaves the end of the input and any fault to the general function.

// ReadI32s reads a list of i32 or of an enum.
func ReadI32s[T ~int32](in *Input, slab *Slab[T], p int) ([]T, int) {
	s, p := slab.list(in, p, I32)
	i, p := ints(in, s, p)
	if i < len(s) {
		p = finish(in, s, i, p, func(b []byte, p int) (T, int) {
			x, p := ReadI32(b, p)
			return T(x), p
		})
	}
	return s, p
}

// ReadI64s reads a list of i64.
func ReadI64s(in *Input, slab *Slab[int64], p int) ([]int64, int) {
	s, p := slab.list(in, p, I64)
	i, p := ints(in, s, p)
	if i < len(s) {
		p = finish(in, s, i, p, ReadI64)
	}
	return s, p
}

// ints reads integers into s, and returns how many and the next offset.
func ints[T ~int32 | int64](in *Input, s []T, p int) (int, int) {
	b, end := in.Base(), in.End
	i := 0
	// Four values of one or two bytes need no branch to tell their lengths.
	for ; i+4 <= len(s) && uint(p) < end; i += 4 {
		w, four := b.word(p), window(s, i, 4)
		if uint32(w)&0x81818181 == 0 {
			w >>= 1
			four[0] = T(w & 63)
			four[1] = T(w >> 8 & 63)
			four[2] = T(w >> 16 & 63)
			four[3] = T(w >> 24 & 63)
			p += 4
			continue
		}
		at := &shortRuns[w&0x8080808080808080*0x0002040810204081>>56]
		if at.size == 0 || w&at.signs != 0 {
			break
		}
		four[0], four[1] = T(at.value(b, p, 0)), T(at.value(b, p, 1))
		four[2], four[3] = T(at.value(b, p, 2)), T(at.value(b, p, 3))
		p += int(at.size)
	}
	if uint(p) < end {
		n, q := manyInts(in.Bytes, s[i:], p)
		i, p = i+n, q
	}
	for ; i < len(s) && uint(p) < end; i++ {
		x, q := b.varint(p, 64)
		if q < 0 || int64(T(x)) != x {
			break
		}
		s[i], p = T(x), q
	}
	return i, p
}

// A shortRun says where four varints of one or two bytes lie in a word.
type shortRun struct {
	signs uint64 // the lowest bit of each
	masks [4]uint16
	at    [4]uint8
	size  uint8 // of all four, or 0 if one is longer
}

// shortRuns is indexed by the high bits of a word's bytes.
var shortRuns = func() (runs [256]shortRun) {
	for high := range runs {
		var run shortRun
		for i := range run.at {
			more := uint8(high>>run.size) & 1
			if more&uint8(high>>(run.size+1)) != 0 {
				run = shortRun{}
				break
			}
			run.signs |= 1 << (8 * run.size)
			run.at[i], run.masks[i] = run.size, 0x7f|0x7f00*uint16(more)
			run.size += 1 + more
		}
		runs[high] = run
	}
	return runs
}()

// value returns value i of the run at p, none of which is negative.
func (run *shortRun) value(b Base, p, i int) uint32 {
	x := uint32(uint16(b.word(p+int(run.at[i]))) & run.masks[i])
	return (x + x&0x7f) >> 2
}

// ReadBools reads a list of bool.
func ReadBools(in *Input, slab *Slab[bool], p int) ([]bool, int) {
	s, p := slab.list(in, p, Bool)
	b, end := in.Base(), in.End
	i := 0
	for ; i+8 <= len(s) && uint(p) < end; i, p = i+8, p+8 {
		const ones = 0x0101010101010101
		w := b.word(p)
		if (w|(w+ones))&^(3*ones) != 0 { // some byte is above 2
			break
		}
		storeBools(window(s, i, 8), w&ones)
	}
	for ; i < len(s); i++ {
		s[i], p = ReadBool(in.Bytes, p)
		if p < 0 {
			return nil, in.In(i, p)
		}
	}
	return s, p
}

// ReadBinaries reads a list of binary.
func ReadBinaries(in *Input, slab *Slab[[]byte], p int) ([][]byte, int) {
	s, p := slab.list(in, p, Binary)
	b, end := in.Base(), in.End
	i := 0
	if uint(p) < end {
		// While the lengths are equal, no element waits for the one before to load.
		if n := b.Peek(p); n < 0x80 {
			for ; i < len(s) && uint(p+1+n) < end && b.Peek(p) == n; i++ {
				p += 1 + n
				s[i] = b.Binary(n, p)
			}
		}
	}
	for ; i < len(s) && uint(p) < end; i++ {
		n, q := b.Length(p)
		if n >= 0x80 || uint(q) >= end {
			break
		}
		s[i], p = b.Binary(n, q), q
	}
	if i < len(s) {
		p = finish(in, s, i, p, ReadBinary)
	}
	return s, p
}

// ReadStrings reads a list of string.
func ReadStrings(in *Input, slab *Slab[string], p int) ([]string, int) {
	s, p := slab.list(in, p, Binary)
	b, end := in.Base(), in.End
	i := 0
	for ; i < len(s) && uint(p) < end; i++ {
		n, q := b.Length(p)
		if n >= 0x80 || uint(q) >= end {
			break
		}
		s[i], p = b.String(n, q), q
	}
	if i < len(s) {
		p = finish(in, s, i, p, ReadString)
	}
	return s, p
}

// finish reads s[i:] the general way.
func finish[T any](in *Input, s []T, i, p int, read func([]byte, int) (T, int)) int {
	for ; i < len(s); i++ {
		s[i], p = read(in.Bytes, p)
		if p < 0 {
			return in.In(i, p)
		}
	}
	return p
}
