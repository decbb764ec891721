package agg

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// Sums need not look at nulls, because a scan puts zeros in their slots.

type floatSum struct{ sums []float64 }

func (s *floatSum) resize(slots int)        { s.sums = resized(s.sums, slots) }
func (s *floatSum) size() int64             { return 8 * int64(len(s.sums)) }
func (s *floatSum) resultType() column.Type { return column.Type{Kind: column.Float64} }

func (s *floatSum) add(v *column.Vector, slots []uint32) {
	if v.Type.Kind == column.Float64 {
		addAt(s.sums, column.Values[float64](*v), slots)
	} else {
		addAt(s.sums, column.Values[float32](*v), slots)
	}
}

func (s *floatSum) merge(other fold, slots []uint32) { addAt(s.sums, other.(*floatSum).sums, slots) }

func (s *floatSum) appendTo(v *column.Vector, slot int32) {
	column.Extend[float64](v, 1)[0] = s.sums[slot]
}

func (s *floatSum) average(slot int32, count int64) float64 { return s.sums[slot] / float64(count) }

// An int128 holds the sum of any number of rows of 64 bits that an int64 can count.
type int128 struct{ lo, hi uint64 }

func (x int128) plus(y int128) int128 {
	lo, carry := bits.Add64(x.lo, y.lo, 0)
	hi, _ := bits.Add64(x.hi, y.hi, carry)
	return int128{lo, hi}
}

func (x int128) isInt64() bool { return int64(x.hi) == int64(x.lo)>>63 }

func (x int128) appendBytes(dst []byte) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, x.hi), x.lo)
}

// An exactSum adds booleans, integers and decimals.
type exactSum struct {
	typ   *column.Type
	sums  []int128
	large map[uint32]*big.Int // to add to sums: the values that have over 64 bits
	term  big.Int
}

func (s *exactSum) size() int64 {
	return 16*int64(len(s.sums)) + int64(len(s.large))*int64(80+s.typ.Precision/2)
}

func (s *exactSum) resize(slots int) {
	s.sums = resized(s.sums, slots)
	if slots == 0 {
		s.large = nil
	}
}

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

func addIntegers[T integer](sums []int128, v *column.Vector, slots []uint32) {
	values := column.Values[T](*v)[:len(slots)]
	signed := uint64(min(^T(0), 0)) // all ones, if T is
	for i, slot := range slots {
		x := int64(values[i])
		sums[slot] = sums[slot].plus(int128{uint64(x), uint64(x>>63) & signed})
	}
}

var integerAdders = [...]func(sums []int128, v *column.Vector, slots []uint32){
	vec.None: func([]int128, *column.Vector, []uint32) {},
	vec.Bool: addBools,
	vec.Int8: addIntegers[int8], vec.Int16: addIntegers[int16], vec.Int32: addIntegers[int32], vec.Int64: addIntegers[int64],
	vec.Uint8: addIntegers[uint8], vec.Uint16: addIntegers[uint16], vec.Uint32: addIntegers[uint32], vec.Uint64: addIntegers[uint64],
}

func addBools(sums []int128, v *column.Vector, slots []uint32) {
	for i, x := range column.Values[bool](*v) {
		if x {
			sums[slots[i]].lo++
		}
	}
}

func (s *exactSum) add(v *column.Vector, slots []uint32) {
	if storage := vec.StorageOf(s.typ); storage != vec.Bytes {
		integerAdders[storage](s.sums, v, slots)
		return
	}
	for i, slot := range slots {
		b := vec.TrimSigned(v.Bytes(i))
		if len(b) > 8 {
			s.addLarge(slot, vec.SetSigned(&s.term, b))
			continue
		}
		x := vec.SignedInt64(b)
		s.sums[slot] = s.sums[slot].plus(int128{uint64(x), uint64(x >> 63)})
	}
}

func (s *exactSum) addLarge(slot uint32, x *big.Int) {
	if s.large == nil {
		s.large = map[uint32]*big.Int{}
	}
	if total := s.large[slot]; total != nil {
		total.Add(total, x)
	} else {
		s.large[slot] = new(big.Int).Set(x)
	}
}

func (s *exactSum) merge(other fold, slots []uint32) {
	from := other.(*exactSum)
	for i, x := range from.sums {
		s.sums[slots[i]] = s.sums[slots[i]].plus(x)
	}
	for i, x := range from.large {
		s.addLarge(slots[i], x)
	}
}

// resultType is int64 for integers unless a sum is too large for it.
func (s *exactSum) resultType() column.Type {
	const rowDigits, usual = 19, 38
	if s.typ.Kind == column.Decimal {
		return column.Type{Kind: column.Decimal, Precision: max(usual, s.typ.Precision+rowDigits), Scale: s.typ.Scale}
	}
	signed, unsigned := true, true
	for _, x := range s.sums {
		signed, unsigned = signed && x.isInt64(), unsigned && x.hi == 0
	}
	switch {
	case signed:
		return column.Type{Kind: column.Int64}
	case unsigned:
		return column.Type{Kind: column.Uint64}
	}
	return column.Type{Kind: column.Decimal, Precision: usual + 1}
}

func (s *exactSum) total(slot int32) *big.Int {
	x := vec.SetSigned(new(big.Int), s.sums[slot].appendBytes(nil))
	if large := s.large[uint32(slot)]; large != nil {
		x.Add(x, large)
	}
	return x
}

func (s *exactSum) appendTo(v *column.Vector, slot int32) {
	switch {
	case v.Type.Kind == column.Int64:
		column.Extend[int64](v, 1)[0] = int64(s.sums[slot].lo)
	case v.Type.Kind == column.Uint64:
		column.Extend[uint64](v, 1)[0] = s.sums[slot].lo
	case s.large == nil:
		v.AppendBytes(s.sums[slot].appendBytes(make([]byte, 0, 16)))
	default:
		v.AppendBytes(vec.AppendSigned(nil, s.total(slot)))
	}
}

// average returns the float nearest to the exact quotient.
func (s *exactSum) average(slot int32, count int64) float64 {
	const exact = 1 << 53 // floats hold the integers below it, and their division rounds right
	x := s.sums[slot]
	sum, divisor := float64(int64(x.lo)), float64(count)*math.Pow10(s.typ.Scale)
	if s.large == nil && x.isInt64() && math.Abs(sum) < exact && divisor < exact {
		return sum / divisor
	}
	d := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(s.typ.Scale)), nil)
	f, _ := new(big.Rat).SetFrac(s.total(slot), d.Mul(d, big.NewInt(count))).Float64()
	return f
}
