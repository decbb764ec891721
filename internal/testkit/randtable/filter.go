package randtable

import (
	"bytes"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// A Filter is a random condition, with a plain model of what it means.
type Filter struct {
	Text string
	Args []any
	test func(row int) truth
}

// truth is SQL's logic of three values: "and" is min, "or" is max.
type truth int

const (
	no truth = iota - 1
	unknown
	yes
)

// Rows returns those of the first n rows for which the condition is true.
func (f Filter) Rows(n int) (rows []int32) {
	for i := range n {
		if f.test(i) == yes {
			rows = append(rows, int32(i))
		}
	}
	return rows
}

type namedVector struct {
	path string
	*column.Vector
}

// NewFilter returns a condition on b, whose literals are values that b holds.
// b has at least one row.
func NewFilter(r *rand.Rand, s column.Schema, b *column.Batch) Filter {
	return newFilter(r, testable(nil, "", s.Fields, b.Columns), r.IntN(3))
}

func testable(all []namedVector, prefix string, fields []column.Field, vectors []column.Vector) []namedVector {
	for i, f := range fields {
		path := prefix + `"` + strings.ReplaceAll(f.Name, `"`, `""`) + `"`
		all = append(all, namedVector{path, &vectors[i]})
		if f.Type.Kind == column.Struct {
			all = testable(all, path+".", f.Type.Fields, vectors[i].Children)
		}
	}
	return all
}

func newFilter(r *rand.Rand, columns []namedVector, depth int) Filter {
	if r.IntN(6) == 0 {
		f := newFilter(r, columns, depth)
		return Filter{"not (" + f.Text + ")", f.Args, func(i int) truth { return -f.test(i) }}
	}
	if depth == 0 {
		return newTest(r, pick(r, columns...))
	}
	a, b := newFilter(r, columns, depth-1), newFilter(r, columns, depth-1)
	args := slices.Concat(a.Args, b.Args)
	if r.IntN(2) == 0 {
		return Filter{"(" + a.Text + " and " + b.Text + ")", args, func(i int) truth { return min(a.test(i), b.test(i)) }}
	}
	return Filter{"(" + a.Text + " or " + b.Text + ")", args, func(i int) truth { return max(a.test(i), b.test(i)) }}
}

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

func newTest(r *rand.Rand, c namedVector) Filter {
	x, y := r.IntN(c.Len), r.IntN(c.Len)
	if vec.Nested(c.Type) || c.Type.Kind == column.Null || vec.IsNaN(c.Vector, x) || vec.IsNaN(c.Vector, y) || r.IntN(10) == 0 {
		return Filter{c.path + " is null", nil, func(i int) truth { return truthOf(c.IsNull(i)) }}
	}
	order := vec.Comparer(c.Type)
	is := func(i, literal int, signs ...int) truth {
		if c.IsNull(i) || c.IsNull(literal) {
			return unknown
		}
		return truthOf(!vec.IsNaN(c.Vector, i) && slices.Contains(signs, order(c.Vector, i, c.Vector, literal)))
	}
	one, two := []any{argument(c.Vector, x)}, []any{argument(c.Vector, x), argument(c.Vector, y)}
	switch r.IntN(10) {
	case 0:
		return Filter{c.path + " != ?", one, func(i int) truth { return -is(i, x, 0) }}
	case 1:
		return Filter{c.path + " < ?", one, func(i int) truth { return is(i, x, -1) }}
	case 2:
		return Filter{c.path + " <= ?", one, func(i int) truth { return is(i, x, -1, 0) }}
	case 3:
		return Filter{"? < " + c.path, one, func(i int) truth { return is(i, x, 1) }}
	case 4:
		return Filter{c.path + " >= ?", one, func(i int) truth { return is(i, x, 0, 1) }}
	case 5:
		return Filter{c.path + " between ? and ?", two, func(i int) truth { return min(is(i, x, 0, 1), is(i, y, -1, 0)) }}
	case 6:
		return Filter{c.path + " in ?", []any{two}, func(i int) truth { return max(is(i, x, 0), is(i, y, 0)) }}
	case 7:
		if c.Type.Kind == column.String {
			prefix := c.Bytes(x)[:r.IntN(1+len(c.Bytes(x)))]
			pattern := strings.NewReplacer("%", "!%", "_", "!_", "!", "!!").Replace(string(prefix)) + "%"
			return Filter{c.path + " like ? escape '!'", []any{pattern}, func(i int) truth {
				if c.IsNull(i) {
					return unknown
				}
				return truthOf(bytes.HasPrefix(c.Bytes(i), prefix))
			}}
		}
	}
	return Filter{c.path + " = ?", one, func(i int) truth { return is(i, x, 0) }}
}

// argument returns slot i as the Go value that a caller would pass for a ?.
func argument(v *column.Vector, i int) any {
	if v.IsNull(i) {
		return nil
	}
	switch t := v.Type; t.Kind {
	case column.Date, column.Timestamp, column.WideTimestamp:
		return v.Time(i)
	case column.Time:
		return v.Time(i).Sub(time.Unix(0, 0))
	case column.Decimal:
		n := new(big.Int)
		if vec.StorageOf(t) == vec.Int64 {
			n.SetInt64(column.Values[int64](*v)[i])
		} else {
			vec.SetSigned(n, v.Bytes(i))
		}
		return new(big.Rat).SetFrac(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.Scale)), nil))
	}
	if vec.StorageOf(v.Type) == vec.Bytes && !vec.IsText(v.Type) {
		return append([]byte{}, v.Bytes(i)...)
	}
	return Value(v, i)
}

// Value returns slot i as it is held: a number, a bool, bytes as a string, nil
// for null, or a slice of the values that a list, map or struct is made of.
func Value(v *column.Vector, i int) any {
	if v.IsNull(i) {
		return nil
	}
	parts := []any{}
	switch vec.StorageOf(v.Type) {
	case vec.Bool:
		return column.Values[bool](*v)[i]
	case vec.Int8:
		return column.Values[int8](*v)[i]
	case vec.Int16:
		return column.Values[int16](*v)[i]
	case vec.Int32:
		return column.Values[int32](*v)[i]
	case vec.Int64:
		return column.Values[int64](*v)[i]
	case vec.Uint8:
		return column.Values[uint8](*v)[i]
	case vec.Uint16:
		return column.Values[uint16](*v)[i]
	case vec.Uint32:
		return column.Values[uint32](*v)[i]
	case vec.Uint64:
		return column.Values[uint64](*v)[i]
	case vec.Float32:
		return column.Values[float32](*v)[i]
	case vec.Float64:
		return column.Values[float64](*v)[i]
	case vec.Bytes:
		return string(v.Bytes(i))
	case vec.List:
		for j := v.Offsets[i]; j < v.Offsets[i+1]; j++ {
			for c := range v.Children {
				parts = append(parts, Value(&v.Children[c], int(j)))
			}
		}
	case vec.Struct:
		for c := range v.Children {
			parts = append(parts, Value(&v.Children[c], i))
		}
	}
	return parts
}
