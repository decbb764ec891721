package filter

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/big"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

// A domain is the ordered values of one column type, held as T.
type domain[T any] struct {
	typ      *column.Type
	float    bool // it has NaN too, outside the order
	greatest T    // of an integer domain

	compare func(a, b T) int
	next    func(T) (T, bool)                   // the least value above, if any
	ceil    func(literal) (T, placement, error) // the least value at or above a literal
	at      func(v *column.Vector, i int) T
	add     func(v *column.Vector, x T) // appends each form that x can be stored in
	match   func(s *set[T], out []uint64, v *column.Vector)
}

// A placement says where a literal lies among a domain's values.
type placement uint8

const (
	onValue placement = iota
	belowValue
	aboveAll
	unordered // NaN
)

// A builder turns a test into the set that passes it. On failure it returns the
// operand at fault.
type builder interface {
	build(s *syntax) (valueSet, operand, error)
}

func domainOf(t *column.Type) builder {
	switch vec.StorageOf(t) {
	case vec.Bool:
		return boolDomain(t)
	case vec.Int8:
		return integerDomain[int8](t, math.MinInt8, math.MaxInt8)
	case vec.Int16:
		return integerDomain[int16](t, math.MinInt16, math.MaxInt16)
	case vec.Int32:
		return integerDomain[int32](t, math.MinInt32, math.MaxInt32)
	case vec.Int64:
		return integerDomain[int64](t, math.MinInt64, math.MaxInt64)
	case vec.Uint8:
		return integerDomain[uint8](t, 0, math.MaxUint8)
	case vec.Uint16:
		return integerDomain[uint16](t, 0, math.MaxUint16)
	case vec.Uint32:
		return integerDomain[uint32](t, 0, math.MaxUint32)
	case vec.Uint64:
		return integerDomain[uint64](t, 0, math.MaxUint64)
	case vec.Float32:
		if t.Kind == column.Float16 {
			return floatDomain(t, math.Nextafter32, nearestHalf)
		}
		return floatDomain(t, math.Nextafter32, (*big.Rat).Float32)
	case vec.Float64:
		return floatDomain(t, math.Nextafter, (*big.Rat).Float64)
	}
	if vec.SignedBytes(t) {
		return signedDomain(t)
	}
	return bytesDomain(t)
}

func (d *domain[T]) build(s *syntax) (valueSet, operand, error) {
	if s.op == opIsNull {
		return &set[T]{domain: d, first: s.not, nan: s.not && d.float, null: !s.not}, operand{}, nil
	}
	all, unknown := &set[T]{domain: d}, false
	points := make([]T, 0, s.count())
	for v := range s.operands {
		if v.kind == nullLiteral {
			unknown = true
			continue
		}
		x, place, err := d.ceil(v.literal)
		switch {
		case err != nil:
			return nil, v, err
		case place == unordered && s.op != opEq:
			return nil, v, fault.Schema("NaN is neither below nor above any value")
		case place == unordered:
			all.nan = true
		case s.op != opEq:
			all = all.combine(opOr, d.comparison(s.op, x, place)).(*set[T])
		case place == onValue:
			points = append(points, x)
		}
	}
	if s.op == opEq {
		all.edges = d.edgesOf(points)
	}
	switch {
	case s.not && unknown: // a comparison with null is never false
		return &set[T]{domain: d}, operand{}, nil
	case s.not:
		all.first, all.nan = !all.first, d.float && !all.nan
	}
	return all, operand{}, nil
}

// edgesOf returns the edges of the set of those values, which it sorts.
func (d *domain[T]) edgesOf(points []T) []T {
	slices.SortFunc(points, d.compare)
	points = slices.CompactFunc(points, func(a, b T) bool { return d.compare(a, b) == 0 })
	edges := make([]T, 0, 2*len(points))
	for _, x := range points {
		if last := len(edges) - 1; last >= 0 && d.compare(edges[last], x) == 0 {
			edges = edges[:last]
		} else {
			edges = append(edges, x)
		}
		if next, ok := d.next(x); ok {
			edges = append(edges, next)
		}
	}
	return edges
}

// comparison returns the values that are below or above a literal, whose ceiling is x.
func (d *domain[T]) comparison(o op, x T, place placement) *set[T] {
	s := &set[T]{domain: d, first: o == opLess || o == opLessEq}
	switch {
	case place == aboveAll:
	case place == belowValue || o == opLess || o == opGreaterEq:
		s.edges = []T{x}
	default:
		if next, ok := d.next(x); ok {
			s.edges = []T{next}
		}
	}
	return s
}

func valueAt[T column.Value](v *column.Vector, i int) T { return column.Values[T](*v)[i] }

func boolDomain(t *column.Type) *domain[bool] {
	return &domain[bool]{
		typ:     t,
		compare: func(a, b bool) int { return int(bit(a)) - int(bit(b)) },
		next:    func(x bool) (bool, bool) { return true, !x },
		ceil: func(l literal) (bool, placement, error) {
			if l.kind != boolLiteral {
				return false, 0, mismatch(t, l)
			}
			return l.truth, onValue, nil
		},
		at:  valueAt[bool],
		add: func(v *column.Vector, x bool) { column.Append(v, x) },
		match: func(s *set[bool], out []uint64, v *column.Vector) {
			pass := [2]uint64{bit(s.has(false)), bit(s.has(true))}
			clear(out)
			for i, x := range column.Values[bool](*v) {
				out[i>>6] |= pass[bit(x)] << (i & 63)
			}
		},
	}
}

func integerDomain[T integer](t *column.Type, least, greatest T) *domain[T] {
	return &domain[T]{
		typ: t, greatest: greatest, compare: cmp.Compare[T],
		next: func(x T) (T, bool) { return x + 1, x < greatest },
		ceil: func(l literal) (T, placement, error) {
			n, place, err := ceilInteger(t, l)
			switch {
			case err != nil:
				return 0, 0, err
			case n.Sign() >= 0 && n.IsUint64() && n.Uint64() <= uint64(greatest):
				return T(n.Uint64()), place, nil
			case n.Sign() >= 0:
				return 0, aboveAll, nil
			case n.IsInt64() && n.Int64() >= int64(least):
				return T(n.Int64()), place, nil
			}
			return least, belowValue, nil
		},
		at:    valueAt[T],
		add:   func(v *column.Vector, x T) { column.Append(v, x) },
		match: matchIntegers[T],
	}
}

// floatDomain takes a number to mean the float nearest to it, as reading that
// number into the column would, unless it overflows or underflows.
func floatDomain[T float32 | float64](t *column.Type, after func(x, toward T) T, nearest func(*big.Rat) (T, bool)) *domain[T] {
	inf := T(math.Inf(1))
	return &domain[T]{
		typ: t, float: true, compare: cmp.Compare[T],
		next: func(x T) (T, bool) { return after(x, inf), x < inf },
		ceil: func(l literal) (T, placement, error) {
			switch l, err := convert(t, l); {
			case err != nil:
				return 0, 0, err
			case l.kind == nonFiniteLiteral && math.IsNaN(l.float):
				return 0, unordered, nil
			case l.kind == nonFiniteLiteral:
				return T(l.float), onValue, nil
			default:
				switch x, exact := nearest(l.number); {
				case exact || x != 0 && x != inf && x != -inf:
					return x, onValue, nil
				case x == -inf || x == 0 && l.number.Sign() > 0:
					return after(x, inf), belowValue, nil
				default:
					return x, belowValue, nil
				}
			}
		},
		at: valueAt[T],
		add: func(v *column.Vector, x T) {
			column.Append(v, x)
			if x == 0 {
				column.Append(v, -x)
			}
		},
		match: matchFloats[T],
	}
}

func nearestHalf(r *big.Rat) (float32, bool) {
	f, exact := r.Float32()
	h, same := vec.ToFloat16(f)
	return vec.FromFloat16(h), exact && same
}

func bytesDomain(t *column.Type) *domain[[]byte] {
	return &domain[[]byte]{
		typ: t, compare: bytes.Compare,
		next: func(x []byte) ([]byte, bool) { return append(slices.Clip(x), 0), true },
		ceil: func(l literal) ([]byte, placement, error) {
			l, err := convert(t, l)
			return []byte(l.text), onValue, err
		},
		at: (*column.Vector).Bytes, add: (*column.Vector).AppendBytes, match: matchEach[[]byte],
	}
}

// signedDomain is that of wide decimals and wide timestamps. Both are ordered
// as big-endian integers, and both kinds of edge are written that way.
func signedDomain(t *column.Type) *domain[[]byte] {
	d := bytesDomain(t)
	d.compare = vec.CompareSigned
	d.next = func(x []byte) ([]byte, bool) {
		n := vec.SetSigned(new(big.Int), x)
		return vec.AppendSigned(nil, n.Add(n, big.NewInt(1))), true
	}
	d.ceil = func(l literal) ([]byte, placement, error) {
		n, place, err := ceilInteger(t, l)
		if err != nil || t.Kind == column.Decimal {
			return vec.AppendSigned(nil, cmp.Or(n, new(big.Int))), place, err
		}
		seconds, nanos := n.DivMod(n, big.NewInt(1e9), new(big.Int))
		return binary.BigEndian.AppendUint32(vec.AppendSigned(nil, seconds), uint32(nanos.Uint64())), place, nil
	}
	if t.Kind == column.WideTimestamp {
		d.add = func(v *column.Vector, x []byte) {
			v.AppendBytes(vec.AppendExtended(nil, x, max(12, len(x))))
		}
	}
	return d
}
