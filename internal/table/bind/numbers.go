package bind

import (
	"math"
	"reflect"
	"strconv"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// plainTypes has the simplest type of each storage that is a Go type.
var plainTypes = [...]column.Type{
	vec.Bool: {Kind: column.Bool},
	vec.Int8: {Kind: column.Int8}, vec.Int16: {Kind: column.Int16}, vec.Int32: {Kind: column.Int32}, vec.Int64: {Kind: column.Int64},
	vec.Uint8: {Kind: column.Uint8}, vec.Uint16: {Kind: column.Uint16}, vec.Uint32: {Kind: column.Uint32}, vec.Uint64: {Kind: column.Uint64},
	vec.Float32: {Kind: column.Float32}, vec.Float64: {Kind: column.Float64},
}

// storageOf returns the storage that is laid out as t, or None.
func storageOf(t reflect.Type) vec.Storage {
	k := t.Kind()
	switch {
	case k == reflect.Int && t.Size() == 4:
		k = reflect.Int32
	case k == reflect.Int:
		k = reflect.Int64
	case k == reflect.Uint && t.Size() == 4:
		k = reflect.Uint32
	case k == reflect.Uint:
		k = reflect.Uint64
	}
	for s := vec.Bool; s <= vec.Float64; s++ {
		if s.GoKind() == k {
			return s
		}
	}
	return vec.None
}

func isInteger(s vec.Storage) bool { return s >= vec.Int8 && s <= vec.Uint64 }
func isFloat(s vec.Storage) bool   { return s == vec.Float32 || s == vec.Float64 }

// goesAsNumber reports whether the numbers or bools that a column stores are the
// values of t. An integer is a count of a time's units or of a decimal's last
// digit; for a decimal the tag must say so, and a tag must be true.
func goesAsNumber(t reflect.Type, s site) bool {
	mine := s.storageOf(t)
	stored := vec.StorageOf(&s.Type)
	d := s.declared
	switch k := s.Type.Kind; {
	case mine == vec.None || stored == vec.None || stored > vec.Float64:
		return false
	case mine == vec.Bool || stored == vec.Bool:
		return mine == stored
	case vec.IsPrimitive(&s.Type):
		return d == nil || d.Kind != column.Decimal || d.Scale == 0 || isFloat(mine)
	case !isInteger(mine) || t == durationType:
		return false
	case d != nil && !vec.IsPrimitive(d):
		return d.Kind == k && d.Unit == s.Type.Unit && d.Scale == s.Type.Scale
	}
	return s.Type.Scale == 0
}

// A number is a value of any numeric storage, on its way to another.
type number struct {
	class vec.Storage // Int64, Float64, or Uint64 for what is too large for Int64
	bits  uint64
}

func (n number) String() string {
	switch n.class {
	case vec.Int64:
		return strconv.FormatInt(int64(n.bits), 10)
	case vec.Uint64:
		return strconv.FormatUint(n.bits, 10)
	}
	return strconv.FormatFloat(math.Float64frombits(n.bits), 'g', -1, 64)
}

// whole returns n as an integer, or unchanged if it is not one.
func (n number) whole() number {
	switch f := math.Float64frombits(n.bits); {
	case n.class != vec.Float64 || f != math.Trunc(f) || f < -0x1p63 || f >= 0x1p64:
		return n
	case f < 0x1p63:
		return number{vec.Int64, uint64(int64(f))}
	default:
		return number{vec.Uint64, uint64(f)}
	}
}

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

func loadIntegers[T integer](dst []number, v *column.Vector, from int) {
	for i, x := range column.Values[T](*v)[from:][:len(dst)] {
		dst[i] = (number{vec.Int64, uint64(x)})
		if x > 0 && int64(x) < 0 {
			dst[i].class = vec.Uint64
		}
	}
}

func loadFloats[T float32 | float64](dst []number, v *column.Vector, from int) {
	for i, x := range column.Values[T](*v)[from:][:len(dst)] {
		dst[i] = number{vec.Float64, math.Float64bits(float64(x))}
	}
}

func storeIntegers[T integer](v *column.Vector, src []number, _ bool) int {
	dst := column.Extend[T](v, len(src))
	for i, n := range src {
		if n.class == vec.Float64 {
			n = n.whole()
		}
		x := T(n.bits)
		if n.class == vec.Float64 || uint64(x) != n.bits || x < 0 != (n.class == vec.Int64 && int64(n.bits) < 0) {
			return i
		}
		dst[i] = x
	}
	return len(src)
}

func storeFloats[T float32 | float64](v *column.Vector, src []number, round bool) int {
	dst := column.Extend[T](v, len(src))
	for i, n := range src {
		f := math.Float64frombits(n.bits)
		switch n.class {
		case vec.Int64:
			f = float64(int64(n.bits))
		case vec.Uint64:
			f = float64(n.bits)
		}
		dst[i] = T(f)
		if v.Type.Kind == column.Float16 {
			h, _ := vec.ToFloat16(float32(f))
			dst[i] = T(vec.FromFloat16(h))
		}
		got := float64(dst[i])
		exact := n.class == vec.Float64 && (got == f || math.IsNaN(f)) || number{vec.Float64, math.Float64bits(got)}.whole() == n
		if !exact && (!round || math.IsInf(got, 0)) {
			return i
		}
	}
	return len(src)
}

// A kernel is the loops over one Go type of number, or bool.
type kernel struct {
	typ     reflect.Type
	scatter func(dst cells, v *column.Vector, from int)
	gather  func(v *column.Vector, src cells)
	load    func(dst []number, v *column.Vector, from int)
	// store appends numbers to v, and returns how many came before one that does not fit.
	store func(v *column.Vector, src []number, round bool) int
}

func kernelOf[T column.Value](load func([]number, *column.Vector, int), store func(*column.Vector, []number, bool) int) kernel {
	return kernel{
		typ:     reflect.TypeFor[T](),
		scatter: func(dst cells, v *column.Vector, from int) { scatter(dst, column.Values[T](*v)[from:]) },
		gather:  func(v *column.Vector, src cells) { gather(column.Extend[T](v, src.n), src) },
		load:    load, store: store,
	}
}

func integerKernel[T integer]() kernel { return kernelOf[T](loadIntegers[T], storeIntegers[T]) }

var kernels = [...]kernel{
	vec.Bool:    kernelOf[bool](nil, nil),
	vec.Int8:    integerKernel[int8](),
	vec.Int16:   integerKernel[int16](),
	vec.Int32:   integerKernel[int32](),
	vec.Int64:   integerKernel[int64](),
	vec.Uint8:   integerKernel[uint8](),
	vec.Uint16:  integerKernel[uint16](),
	vec.Uint32:  integerKernel[uint32](),
	vec.Uint64:  integerKernel[uint64](),
	vec.Float32: kernelOf[float32](loadFloats[float32], storeFloats[float32]),
	vec.Float64: kernelOf[float64](loadFloats[float64], storeFloats[float64]),
}

// A converter moves numbers between vectors of different storages.
type converter struct {
	numbers []number
	round   bool // floats need not be exact
}

// convert appends n slots of src to dst. It returns how many came before one
// that does not fit, which is then in c.numbers.
func (c *converter) convert(dst, src *column.Vector, from, n int) int {
	c.numbers = vec.Resize(c.numbers, n)
	kernels[vec.StorageOf(src.Type)].load(c.numbers, src, from)
	return kernels[vec.StorageOf(dst.Type)].store(dst, c.numbers, c.round)
}
