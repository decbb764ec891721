package codes

// Integers gives codes to integers. The zero value is empty.
type Integers[T int32 | int64] struct {
	Entries []T // by code
	table
}

func (d *Integers[T]) hash(code int) uint64 { return uint64(d.Entries[code]) }

// Reset forgets the entries.
func (d *Integers[T]) Reset() {
	d.forget()
	d.Entries = d.Entries[:0]
}

// Encode sets each of dst to the code of that value of v.
func (d *Integers[T]) Encode(dst []uint32, v []T) {
	d.expect(len(v), len(d.Entries), d.hash)
	for i := 0; ; i++ {
		i += d.codeKnown(dst[i:], v[i:])
		if i == len(v) {
			return
		}
		dst[i] = d.find(v[i])
	}
}

// codeKnown codes values until one is not in its home slot, and returns how many.
// Inlined, its loop runs out of registers.
//
//go:noinline
func (d *Integers[T]) codeKnown(dst []uint32, v []T) (i int) {
	slots := d.slots
	entries := d.Entries
	multiplier := d.multiplier
	shift := d.shift & 63
	for dst = dst[:len(v)]; i < len(v)-1; i += 2 {
		x, y := v[i], v[i+1]
		a, b := uint(slots[uint64(x)*multiplier>>shift])-1, uint(slots[uint64(y)*multiplier>>shift])-1
		if a >= uint(len(entries)) || entries[a] != x {
			return i
		}
		dst[i] = uint32(a)
		if b >= uint(len(entries)) || entries[b] != y {
			return i + 1
		}
		dst[i+1] = uint32(b)
	}
	return i
}

func (d *Integers[T]) find(x T) uint32 {
	i, probes := d.home(uint64(x)), 0
	for ; d.slots[i] != 0; i, probes = (i+1)&(len(d.slots)-1), probes+1 {
		if code := d.slots[i] - 1; d.Entries[code] == x {
			return code
		}
	}
	d.Entries = append(d.Entries, x)
	d.enter(i, probes, len(d.Entries), d.hash)
	return uint32(len(d.Entries) - 1)
}
