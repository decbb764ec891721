// Package randtable makes seeded random schemas and rows for tests.
package randtable

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec"
)

// Options narrow what is made.
type Options struct {
	Columns int           // at the top level; 0 means from 1 to 6
	Depth   int           // of nesting, at most
	Kinds   []column.Kind // of the leaves; nil means all but Geometry and Geography
	// Tame keeps to what any program holds: years 1 to 9999 (1700 to 2200 in
	// nanoseconds), 38 digits, and no container whose only content is null.
	Tame bool
}

// Schema returns a random schema. Its columns are named c0, c1 and so on.
func Schema(r *rand.Rand, o Options) column.Schema {
	n := o.Columns
	if n == 0 {
		n = 1 + r.IntN(6)
	}
	return column.Schema{Fields: o.fields(r, "c", n, o.Depth)}
}

func (o *Options) fields(r *rand.Rand, prefix string, n, depth int) (fields []column.Field) {
	for i := range n {
		fields = append(fields, o.field(r, fmt.Sprint(prefix, i), depth))
	}
	return fields
}

func (o *Options) field(r *rand.Rand, name string, depth int) column.Field {
	f := column.Field{Name: name, Nullable: r.IntN(3) > 0}
	switch choice := r.IntN(8); {
	case depth == 0 || choice > 2:
		f.Type = o.leaf(r)
		f.Nullable = f.Nullable || f.Type.Kind == column.Null
	case choice == 0:
		f.Type = column.Type{Kind: column.List, Fields: []column.Field{o.field(r, "element", depth-1)}}
	case choice == 1:
		key := column.Field{Name: "key", Type: column.Type{Kind: pick(r, column.String, column.Int32)}}
		f.Type = column.Type{Kind: column.Map, Fields: []column.Field{key, o.field(r, "value", depth-1)}}
	default:
		f.Type = column.Type{Kind: column.Struct, Fields: o.fields(r, "m", 1+r.IntN(3), depth-1)}
	}
	return f
}

func (o *Options) leaf(r *rand.Rand) column.Type {
	t := column.Type{Kind: pick(r, leafKinds...)}
	if o.Kinds != nil {
		t.Kind = pick(r, o.Kinds...)
	}
	switch t.Kind {
	case column.Decimal:
		t.Precision = pick(r, 1, 4, 9, 10, 18, 19, 30, 38, 60)
		if o.Tame {
			t.Precision = min(t.Precision, 38)
		}
		t.Scale = r.IntN(t.Precision + 1)
	case column.Time, column.Timestamp:
		t.Unit, t.UTC = pick(r, column.Millis, column.Micros, column.Nanos), r.IntN(2) == 0
	case column.FixedBinary:
		t.Length = 1 + r.IntN(20)
	}
	return t
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// Batch returns n random rows. Each leaf has its own habits: how often it is
// null, and whether its values are few, in runs, ascending, extreme or any.
func Batch(r *rand.Rand, s column.Schema, n int, o Options) *column.Batch {
	b := column.NewBatch(s)
	for i := range s.Fields {
		m := newMaker(r, &s.Fields[i], o.Tame)
		for range n {
			m.add(&b.Columns[i], true)
		}
	}
	b.Len = n
	return b
}

type habit int

const (
	few habit = iota
	runs
	ascending
	extreme
	anything
)

// A maker adds values to one vector.
type maker struct {
	*rand.Rand
	tame     bool
	nulls    float64
	habit    habit
	state    int64
	children []*maker
}

func newMaker(r *rand.Rand, f *column.Field, tame bool) *maker {
	m := &maker{Rand: r, tame: tame, habit: habit(r.IntN(5)), state: r.Int64N(200) - 150}
	if f.Nullable {
		m.nulls = pick(r, 0, 0.01, 0.2, 0.2, 0.9, 1)
	}
	for i := range f.Type.Fields {
		m.children = append(m.children, newMaker(r, &f.Type.Fields[i], tame))
	}
	return m
}

func (m *maker) add(v *column.Vector, mayBeNull bool) {
	if v.Type.Kind == column.Null || mayBeNull && m.Float64() < m.nulls {
		v.AppendNull()
		return
	}
	switch v.Type.Kind {
	case column.Struct:
		for i, child := range m.children {
			child.add(&v.Children[i], !m.tame || i > 0)
		}
	case column.List:
		for i := range pick(m.Rand, 0, 1, 1, 2, 3, 7) {
			m.children[0].add(&v.Children[0], !m.tame || i > 0)
		}
	case column.Map:
		key := m.Int32N(10)
		for range m.IntN(4) {
			key += 1 + m.Int32N(5)
			if v.Children[0].Type.Kind == column.String {
				v.Children[0].AppendString(fmt.Sprint("k", key))
			} else {
				column.Append(&v.Children[0], key)
			}
			m.children[1].add(&v.Children[1], true)
		}
	default:
		m.addLeaf(v, m.next())
		return
	}
	v.AppendNested()
}

// next returns the number that the next value is made from.
func (m *maker) next() int64 {
	switch m.habit {
	case few:
		return m.Int64N(7) - 3
	case runs:
		if m.IntN(40) == 0 {
			m.state = m.Int64N(100) - 50
		}
	case ascending:
		m.state += m.Int64N(3)
	case extreme:
		return pick[int64](m.Rand, 0, -1, math.MinInt64, math.MaxInt64, math.MinInt32, math.MaxInt32, math.MinInt16, math.MaxInt16, -128, 127)
	default:
		return int64(m.Uint64()) >> m.IntN(64)
	}
	return m.state
}

func (m *maker) addLeaf(v *column.Vector, n int64) {
	switch t := v.Type; t.Kind {
	case column.Bool:
		column.Append(v, n > 0)
	case column.Int8:
		column.Append(v, int8(n))
	case column.Int16:
		column.Append(v, int16(n))
	case column.Int32:
		column.Append(v, int32(n))
	case column.Int64:
		column.Append(v, n)
	case column.Uint8:
		column.Append(v, uint8(n))
	case column.Uint16:
		column.Append(v, uint16(n))
	case column.Uint32:
		column.Append(v, uint32(n))
	case column.Uint64:
		column.Append(v, uint64(n))
	case column.Float16:
		h, _ := vec.ToFloat16(float32(m.float(n)))
		column.Append(v, vec.FromFloat16(h))
	case column.Float32:
		column.Append(v, float32(m.float(n)))
	case column.Float64:
		column.Append(v, m.float(n))
	case column.Decimal:
		m.addDecimal(v, n)
	case column.Date, column.Time, column.Timestamp, column.WideTimestamp:
		m.addTime(v, n)
	default:
		m.addBytes(v, n)
	}
}

func (m *maker) float(n int64) float64 {
	if m.habit == extreme {
		return pick(m.Rand, 0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 1, -1, math.MaxFloat32, 0x1p-149, 0.1)
	}
	return float64(n) / 100
}

func (m *maker) addDecimal(v *column.Vector, n int64) {
	limit, x := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(v.Type.Precision)), nil), big.NewInt(n)
	if m.habit >= extreme {
		x.Exp(x, big.NewInt(3), nil)
	}
	x.Rem(x, limit)
	if v.Type.Precision <= vec.MaxInt64Precision {
		column.Append(v, x.Int64())
	} else {
		v.AppendBytes(vec.AppendSigned(nil, x))
	}
}

func (m *maker) addTime(v *column.Vector, n int64) {
	const days = 700_000 // stays after the year 1
	switch t := v.Type; {
	case t.Kind == column.Time:
		day := 86400 * vec.PerSecond(t.Unit)
		column.Append(v, (n%day+day)%day)
	case t.Kind == column.WideTimestamp:
		v.AppendBytes(vec.AppendWideTimestamp(nil, time.Unix(n%(80_000*86400), n%1e9)))
	case t.Kind == column.Date && m.tame:
		column.Append(v, int32(n%days))
	case t.Kind == column.Date:
		column.Append(v, int32(n))
	case m.tame && t.Unit == column.Nanos:
		column.Append(v, n%(80_000*86400*1e9))
	case m.tame:
		column.Append(v, n%(days*86400*vec.PerSecond(t.Unit)))
	default:
		column.Append(v, n)
	}
}

func (m *maker) addBytes(v *column.Vector, n int64) {
	s := fmt.Sprintf("v%06d", n+1000)
	switch k := v.Type.Kind; {
	case k == column.JSON:
		s = fmt.Sprintf(`{"n":%d}`, n)
	case m.habit == extreme && vec.IsText(v.Type):
		s = pick(m.Rand, "", "a", "é", "a\x00", `"q",`, "\U0010ffff", "line\nbreak", "a%b_", strings.Repeat("z", 300), strings.Repeat("é", 100))
	case m.habit == extreme:
		s = pick(m.Rand, "\x00", "\x7f", "\x80", "\xff", strings.Repeat("\xff", 100))
	}
	if length := vec.FixedLength(v.Type); length > 0 {
		s = strings.Repeat(s[:1], length) + s
		s = s[len(s)-length:]
	}
	v.AppendString(s)
}

// leafKinds lacks the geospatial kinds, whose bytes cannot be random.
var leafKinds = slices.DeleteFunc(slices.Clone(vec.Kinds), func(k column.Kind) bool {
	return vec.Nested(&column.Type{Kind: k}) || k == column.Geometry || k == column.Geography
})
