package diff_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/table/diff"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/testkit/tabletest"
	"github.com/colophon/colophon/internal/testkit/testmode"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/cast"
)

func tableOf(t *testing.T, schema, rows string) *columnar.Table {
	path := filepath.Join(t.TempDir(), "t")
	tabletest.WriteJSON(t, path, schema, rows)
	return tabletest.Open(t, path, nil)
}

func differences(t *testing.T, a, b *columnar.Table, q columnar.Query, text bool) (all []columnar.Difference) {
	t.Helper()
	for d, err := range columnar.Diff(t.Context(), a, b, q, &columnar.DiffOptions{Text: text}) {
		must.Succeed(t, err)
		all = append(all, d)
	}
	return all
}

func valuesOnly(all []columnar.Difference) []columnar.Difference {
	return slices.DeleteFunc(all, func(d columnar.Difference) bool { return d.Kind == "type" })
}

func TestValuesAcrossTypes(t *testing.T) {
	const never, always, asText, notAsText = "never", "always", "as text", "not as text"
	const shredded = "variant<metadata: binary not null, value: binary, typed_value: struct<a: struct<value: binary, typed_value: int64> not null>>"
	for _, c := range []struct{ a, x, b, y, equal string }{
		{"int32", "-7", "int64", "-7", always},
		{"int32", "5", "int64", "4294967301", never},
		{"int64", "-1", "uint64", "18446744073709551615", never},
		{"uint64", "18446744073709551615", "decimal(20, 0)", `"18446744073709551615"`, always},
		{"int64", "9007199254740993", "float64", "9007199254740992", never},
		{"uint64", "9223372036854775808", "float64", "9223372036854775808", always},
		{"uint64", "9223372036854776000", "float64", "9223372036854775808", never},
		{"decimal(4, 2)", `"1.50"`, "decimal(38, 9)", `"1.5"`, always},
		{"decimal(4, 2)", `"1.50"`, "decimal(4, 1)", `"15.0"`, never},
		{"decimal(4, 2)", `"1.50"`, "decimal(4, 1)", `"-1.5"`, never},
		{"decimal(4, 2)", `"1.50"`, "decimal(38, 2)", `"1.5"`, always},
		{"string", `"[\"�\"]"`, "list<string>", `["�"]`, always},
		{"decimal(4, 2)", `"0"`, "int8", "0", always},
		{"decimal(4, 2)", `"0.10"`, "float64", "0.1", always},
		{"decimal(38, 30)", `"0.10000000000000000001"`, "float64", "0.1", never},
		{"float32", "0.5", "float64", "0.5", always},
		{"float32", "0.1", "float64", "0.1", asText},
		{"float32", "0.1", "float64", "0.10000000149011612", notAsText},
		{"float32", "0.1", "float64", "0.1000000001", never},
		{"float32", `"NaN"`, "float64", `"NaN"`, always},
		{"float64", `"NaN"`, "float64", "null", never},
		{"float64", `"Infinity"`, "int64", "9223372036854775807", never},
		{"float64", "0", "float64", "-0.0", never},
		{"bool", "true", "int8", "1", never},
		{"timestamp(ms)", `"1969-12-31T23:59:59.5"`, "timestamp(ns, utc)", `"1969-12-31T23:59:59.5Z"`, always},
		{"timestamp(ms)", `"2025-01-01T00:00:00"`, "timestamp(ns)", `"2025-01-01T00:00:00.000000001"`, never},
		{"timestamp(us)", `"9999-01-01T00:00:00"`, "date", `"9999-01-01"`, always},
		{"timestamp(us)", `"1970-01-01T01:00:00"`, "time(us)", `"01:00"`, never},
		{"time(ms)", `"01:00"`, "time(us)", `"01:00"`, always},
		{"date", `"1970-01-02"`, "int32", "1", never},
		{"string", `"7"`, "int8", "7", always},
		{"string", `"007"`, "int8", "7", never},
		{"string", `""`, "string", "null", never},
		{"string", `"null"`, "null", "null", never},
		{"string", "null", "list<int8>", "null", always},
		{"string", `"a"`, "binary", `"YQ=="`, notAsText},
		{"string", `"YQ=="`, "binary", `"YQ=="`, asText},
		{"string", `"[1,null]"`, "list<int8>", "[1,null]", always},
		{"list<int8>", "[]", "list<int64>", "null", never},
		{"list<int8>", "[]", "list<int64>", "[null]", never},
		{"list<list<int8>>", "[[1],[2]]", "list<list<int8>>", "[[1,2],[]]", never},
		{"struct<a: int8>", "{}", "struct<a: int8>", "null", never},
		{"map<string, int8>", `{"a":1}`, "struct<a: int64>", `{"a":1}`, asText},
		{"variant", `{"a":1,"b":[2]}`, shredded, `{"b":[2],"a":1}`, always},
		{"variant", `{"a":1,"b":[2]}`, shredded, `{"a":1,"b":[3]}`, never},
		{"variant", `{"a":1}`, shredded, `{"a":"1"}`, never},
		{"variant", `{"a":null}`, shredded, `{}`, never},
		{"variant", `{"a":1}`, "struct<a: int64>", `{"a":1}`, asText},
		{"variant", `{"a":1}`, "string", `"{\"a\":1}"`, always},
		{"map<string, int8>", `{"a":1,"b":2}`, "map<string, int64>", `{"b":2,"a":1}`, always},
		{"map<string, int8>", `{"a":1,"b":2}`, "map<string, int8>", `{"b":1,"a":2}`, never},
		{"map<string, int8>", `{"a":1,"b":2}`, "map<string, int8>", `{"b":2,"c":1}`, never},
		{"map<string, int8>", `{"a":1,"a":2}`, "map<string, int8>", `{"a":2,"a":1}`, never},
		{"list<map<string, int8>>", `[{"a":1,"b":2},{"c":3}]`, "list<map<string, int8>>", `[{"b":2,"a":1},{"c":3}]`, always},
		{"list<map<string, int8>>", `[{"a":1,"b":2},{"c":3}]`, "list<map<string, int8>>", `[{"b":2,"a":1},{"c":4}]`, never},
		{"map<string, int8>", `{"a":1}`, "map<string, float64>", `{"a":1}`, always},
	} {
		a, b := tableOf(t, "x: "+c.a, `{"x":`+c.x+"}"), tableOf(t, "x: "+c.b, `{"x":`+c.y+"}")
		for _, text := range []bool{false, true} {
			want := c.equal == always || c.equal == asText && text || c.equal == notAsText && !text
			forth, back := valuesOnly(differences(t, a, b, columnar.Query{}, text)), valuesOnly(differences(t, b, a, columnar.Query{}, text))
			if (len(forth) == 0) != want || len(back) != len(forth) || !want && forth[0].A == forth[0].B {
				t.Errorf("%v, text %v: %v and %v", c, text, forth, back)
			}
		}
	}
}

func TestWhatIsReported(t *testing.T) {
	a := tableOf(t, "id: int32 not null, old: bool, l: list<struct<p: int8, q: string>>",
		`{"id":1,"l":[{"p":1},{"q":"x"}]} {"id":2,"l":[]}`)
	b := tableOf(t, "l: list<struct<p: int8, q: string, r: bool>>, id: int64",
		`{"id":1,"l":[{"p":1},{"q":"y"}]} {"id":3,"l":[{}]} {"id":4}`)
	const id = "{type -1 id int32 not null int64} "
	for _, c := range []struct {
		q    columnar.Query
		want string
	}{
		{columnar.Query{}, id + `{column -1 old bool } {column -1 l[].r  bool} {order -1  id, l l, id} {rows -1  2 3} {value 0 l[1].q "x" "y"} ` +
			`{value 1 id 2 3} {value 1 l [] [{"p":null,"q":null,"r":null}]} {row 2   {"l":null,"id":4}}`},
		{columnar.Query{Columns: []string{"id", "old"}, Where: columnar.Where("id > 1")}, id + `{column -1 old bool } {rows -1  1 2} {value 0 id 2 3} {row 1   {"id":4}}`},
		{columnar.Query{Columns: []string{"l.p"}, Limit: 1}, ""},
	} {
		if got := fmt.Sprint(differences(t, a, b, c.q, false)); got != "["+c.want+"]" {
			t.Errorf("got  %s\nwant [%s]", got, c.want)
		}
	}
	var last error
	for _, last = range columnar.Diff(t.Context(), a, b, columnar.Query{Columns: []string{"none"}}, nil) {
	}
	if !errors.Is(last, columnar.ErrSchema) {
		t.Errorf("a column that neither has: %v", last)
	}
}

// copyChanged appends slot i of src to dst, with one change at some depth. other has random
// values of the same type. The change may happen to change nothing.
func copyChanged(r *rand.Rand, dst, src *column.Vector, i int, other *column.Vector, nullable bool) {
	child := r.IntN(max(1, len(src.Children)))
	from, to := i, i+1
	if vec.StorageOf(src.Type) == vec.List {
		from, to = int(src.Offsets[i]), int(src.Offsets[i+1])
	}
	if len(src.Children) == 0 || src.IsNull(i) || from == to || other.Children[child].Len == 0 || r.IntN(5) == 0 {
		if k := r.IntN(other.Len); nullable || !other.IsNull(k) {
			src, i = other, k
		}
		vec.AppendRange(dst, src, i, i+1, vec.Own)
		return
	}
	changed := from + r.IntN(to-from)
	for c := range src.Children {
		for k := from; k < to; k++ {
			if c == child && k == changed {
				copyChanged(r, &dst.Children[c], &src.Children[c], k, &other.Children[c], src.Type.Fields[c].Nullable)
			} else {
				vec.AppendRange(&dst.Children[c], &src.Children[c], k, k+1, vec.Own)
			}
		}
	}
	dst.AppendNested()
}

// widen casts the leaves of v to other types that hold them, where it finds one.
func widen(r *rand.Rand, t *column.Type, v *column.Vector) {
	for i := range v.Children {
		widen(r, &t.Fields[i].Type, &v.Children[i])
	}
	wider := []column.Type{
		{Kind: column.Int64}, {Kind: column.Float64}, {Kind: column.Decimal, Precision: 38, Scale: 9},
		{Kind: column.Timestamp, Unit: column.Nanos, UTC: t.UTC}, {Kind: column.Time, Unit: column.Nanos},
	}
	to := wider[r.IntN(len(wider))]
	inexact := vec.IsFloat(t) && to.Kind != column.Float64 || t.Kind == column.Decimal && to.Kind == column.Float64
	if convert := cast.New(t, &to); convert != nil && !vec.IsText(t) && !inexact {
		var cast column.Vector
		cast.Reset(&to)
		if convert(&cast, v) == nil {
			*t = to
			*v = cast
		}
	}
	v.Type = t
}

func TestEveryChangeIsFound(t *testing.T) {
	found := 0
	for seed := range uint64(200) {
		if testmode.Omits(seed) {
			continue
		}
		r := rand.New(rand.NewPCG(seed, 19))
		o := randtable.Options{Depth: 3, Columns: 3}
		s := randtable.Schema(r, o)
		a, other := randtable.Batch(r, s, 2+r.IntN(300), o), randtable.Batch(r, s, 50, o)
		wide := column.Schema{Fields: vec.CloneFields(s.Fields)}
		b := column.NewBatch(wide)
		b.Len = a.Len
		var want []string
		for i := range a.Len {
			for c := range a.Columns {
				x, y := &a.Columns[c], &b.Columns[c]
				if r.IntN(a.Len) > 0 {
					vec.AppendRange(y, x, i, i+1, vec.Own)
					continue
				}
				copyChanged(r, y, x, i, &other.Columns[c], s.Fields[c].Nullable)
				if fmt.Sprintf("%#v", randtable.Value(x, i)) != fmt.Sprintf("%#v", randtable.Value(y, i)) {
					want = append(want, fmt.Sprint(i, " c", c))
				}
			}
		}
		for c := range b.Columns {
			widen(r, &wide.Fields[c].Type, &b.Columns[c])
		}
		write := func(s column.Schema, b *column.Batch) *columnar.Table {
			path := filepath.Join(t.TempDir(), "t")
			o := tabletest.RandomOptions(r, s, columnar.Parquet)
			o.SortBy = nil
			tabletest.Write(t, path, s, b, o, r.IntN(b.Len))
			return tabletest.Open(t, path, nil)
		}
		var got []string
		for _, d := range valuesOnly(differences(t, write(s, a), write(wide, b), columnar.Query{}, false)) {
			got = append(got, fmt.Sprint(d.Row, " ", d.Column[:strings.IndexAny(d.Column+".", ".[")]))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %v, want %v, of\n%v and\n%v", seed, got, want, s, wide)
		}
		found += len(got)
	}
	if found < 200 && !testing.Short() {
		t.Errorf("only %d changes were made", found)
	}
}

func TestEveryPairOfTypes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 19))
	types := []string{"decimal(9, 0)", "decimal(38, 0)", "decimal(9, 2)", "decimal(38, 2)"}
	for _, kind := range vec.Kinds {
		if o := (column.Type{Kind: kind}); !vec.Nested(&o) && kind != column.Geometry && kind != column.Geography {
			types = append(types, randtable.Schema(r, randtable.Options{Columns: 1, Kinds: []column.Kind{kind}}).Fields[0].Type.String())
		}
	}
	types = append(types, "list<int8>", "map<int32, int8>", "struct<a: int8>")
	var sides [2]*columnar.Table
	for side := range sides {
		var fields []string
		for i := range len(types) * len(types) {
			fields = append(fields, fmt.Sprintf("c%d: %s", i, types[[]int{i / len(types), i % len(types)}[side]]))
		}
		s := tabletest.Schema(t, strings.Join(fields, ","))
		path := filepath.Join(t.TempDir(), "t")
		tabletest.Write(t, path, s, randtable.Batch(r, s, 8, randtable.Options{}), nil)
		sides[side] = tabletest.Open(t, path, nil)
	}
	for _, text := range []bool{false, true} {
		forth, back := differences(t, sides[0], sides[1], columnar.Query{}, text), differences(t, sides[1], sides[0], columnar.Query{}, text)
		mirrored := func(x, y columnar.Difference) bool {
			y.A, y.B = y.B, y.A
			return x == y && x.A != x.B
		}
		if len(valuesOnly(slices.Clone(forth))) < 4*len(types)*len(types) || !slices.EqualFunc(forth, back, mirrored) {
			t.Errorf("text %v: the %d and %d differences do not mirror each other", text, len(forth), len(back))
		}
	}
}

func TestDurationsAreComparedInTheirUnits(t *testing.T) {
	side := func(perSecond vec.Duration, values ...int64) diff.Side {
		b := column.NewBatch(tabletest.Schema(t, "d: int64"))
		column.Append(&b.Columns[0], values...)
		b.Len = len(values)
		s := tabletest.Schema(t, "d: int64")
		s.Fields[0].Type.Origin = perSecond
		return diff.Side{Schema: s, Batches: func(yield func(*column.Batch, error) bool) { yield(b, nil) }}
	}
	var got []diff.Difference
	must.Succeed(t, diff.Run(side(1e3, 5000, 5, 0), side(1, 5, 5, 0), false, func(d diff.Difference) bool {
		got = append(got, d)
		return true
	}))
	if fmt.Sprint(got) != "[{type -1 d duration(ms) duration(s)} {value 1 d 5 duration(ms) 5 duration(s)}]" {
		t.Error(got)
	}
}
