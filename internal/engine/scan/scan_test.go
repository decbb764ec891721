package scan

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/filter"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/testkit/testmode"
)

func (m *memoryPart) table(concurrency int) *Table {
	return &Table{Schema: m.schema, Parts: []Part{m}, Concurrency: concurrency}
}

// counting returns n rows of two columns that both hold the row's number.
func counting(n, groups int) *memoryPart {
	number := column.Type{Kind: column.Int64}
	m := &memoryPart{schema: column.Schema{Fields: []column.Field{{Name: "a", Type: number}, {Name: "b", Type: number}}}, badRow: -1}
	m.data = column.NewBatch(m.schema)
	for i := range int64(n) {
		column.Append(&m.data.Columns[0], i)
		column.Append(&m.data.Columns[1], i)
	}
	for g := range groups + 1 {
		m.starts = append(m.starts, n*g/groups)
	}
	return m
}

func TestRowsEqualAModel(t *testing.T) {
	for seed := range uint64(300) {
		if testmode.Omits(seed) {
			continue
		}
		r := rand.New(rand.NewPCG(seed, 1))
		o, n := randtable.Options{Depth: 2}, 1+r.IntN(500)
		if seed%10 == 0 {
			o.Depth = 0
			o.Columns = 6
			n = 30_000 // enough to start the workers
		}
		m := &memoryPart{schema: randtable.Schema(r, o), starts: []int{0, r.IntN(n), r.IntN(n), r.IntN(n), n}, badRow: -1}
		m.data = randtable.Batch(r, m.schema, n, o)
		slices.Sort(m.starts)
		for range 4 {
			checkRandomQuery(t, r, m)
		}
		if t.Failed() {
			t.Fatalf("seed %d, schema:\n%v", seed, m.schema)
		}
	}
}

func checkRandomQuery(t *testing.T, r *rand.Rand, m *memoryPart) {
	q := Query{Columns: []string{}, BatchRows: []int{0, 1000, 7, 64}[r.IntN(4)]}
	chosen := r.Perm(len(m.schema.Fields))[:r.IntN(len(m.schema.Fields)+1)]
	for _, c := range chosen {
		q.Columns = append(q.Columns, m.schema.Fields[c].Name)
	}
	var want []int32
	f := randtable.NewFilter(r, m.schema, m.data)
	if r.IntN(4) > 0 {
		var err error
		q.Where, err = filter.Parse(f.Text, f.Args...)
		if err != nil {
			t.Fatal(err)
		}
		want = f.Rows(m.data.Len)
	} else {
		for i := range m.data.Len {
			want = append(want, int32(i))
		}
	}
	if r.IntN(3) == 0 {
		q.Offset, q.Limit = r.Int64N(int64(len(want)+2)), 1+r.Int64N(int64(len(want)+2))
		want = want[min(int(q.Offset), len(want)):min(int(q.Offset+q.Limit), len(want))]
	}
	var got []int32
	var mu sync.Mutex
	check := func(b *Batch) bool {
		mu.Lock()
		defer mu.Unlock()
		for i := range b.Len {
			_, row := b.Locate(i)
			got = append(got, int32(row))
			for k, c := range chosen {
				if i%17 > 0 && m.data.Len > 1000 {
					break
				}
				x, y := fmt.Sprint(randtable.Value(&b.Columns[k], i)), fmt.Sprint(randtable.Value(&m.data.Columns[c], int(row)))
				if x != y || b.Columns[k].Len != b.Len {
					t.Errorf("row %d, column %d is %s, want %s", row, c, x, y)
					return false
				}
			}
		}
		return true
	}
	var err error
	table := m.table(1 + r.IntN(1<<r.IntN(7)))
	q.Budget = memory.NewBudget(0)
	if r.IntN(3) > 0 {
		err = table.Run(t.Context(), q, new(Stats), check)
	} else {
		err = table.Each(t.Context(), q, new(Stats), func(_ int, b *Batch) error {
			check(b)
			return nil
		})
		slices.Sort(got)
	}
	if err != nil || !slices.Equal(got, want) || m.held.Load() != 0 || q.Budget.Used() != 0 {
		t.Errorf("%+v, %s %v: %d rows, want %d; error %v; %d things left open", q, f.Text, f.Args, len(got), len(want), err, m.held.Load())
	}
}

// The bubble fails the test if a goroutine outlives it, or if all of them block.
func TestStoppingEndsAllWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, byCancel := range []bool{false, true} {
			m := counting(400_000, 8)
			ctx, cancel := context.WithCancel(t.Context())
			rows := 0
			table := m.table(4)
			table.MemoryLimit = 2 << 20 // or the window would hold the whole table
			err := table.Run(ctx, Query{BatchRows: 500}, new(Stats), func(b *Batch) bool {
				rows += b.Len
				if rows > 60_000 && byCancel {
					cancel()
				}
				return rows <= 60_000 || byCancel
			})
			cancel()
			if byCancel != errors.Is(err, context.Canceled) || rows > 60_500 || m.held.Load() != 0 || m.decoded.Load() > 400_000 {
				t.Errorf("error %v after %d rows; %d values decoded; %d things left open", err, rows, m.decoded.Load(), m.held.Load())
			}
		}
	})
}

func TestAnErrorFollowsTheRowsBeforeIt(t *testing.T) {
	m := counting(200_000, 8)
	m.badRow = 130_250
	next := int64(0)
	err := m.table(4).Run(t.Context(), Query{BatchRows: 500}, new(Stats), func(b *Batch) bool {
		for _, x := range column.Values[int64](b.Columns[1]) {
			if x != next {
				t.Fatalf("row %d is %d", next, x)
			}
			next++
		}
		return true
	})
	if !errors.Is(err, errBadRow) || err.Error() != "memory: column b: bad row" || next < 130_000 || next > 130_250 {
		t.Errorf("%d rows and then %v", next, err)
	}
}

func TestOtherColumnsAreDecodedOnlyNearMatches(t *testing.T) {
	m := counting(100_000, 2)
	cond, _ := filter.Parse("a in (10, 70000, 70001)")
	var stats Stats
	if err := m.table(2).Run(t.Context(), Query{Where: cond}, &stats, func(*Batch) bool { return true }); err != nil {
		t.Fatal(err)
	}
	if got := m.decoded.Load(); got != 2*50+3 || stats.RowsScanned.Load() != 100 || stats.RowsReturned.Load() != 3 {
		t.Errorf("%d values decoded, %d rows scanned, %d returned", got, stats.RowsScanned.Load(), stats.RowsReturned.Load())
	}
}

func TestBatchesAllocateNothing(t *testing.T) {
	allocs := func(n int) float64 {
		m := counting(n, 1)
		m.steady = true
		return testing.AllocsPerRun(3, func() {
			if err := m.table(1).Run(t.Context(), Query{BatchRows: 100}, new(Stats), func(*Batch) bool { return true }); err != nil {
				t.Fatal(err)
			}
		})
	}
	slack := 5.0
	if !testmode.ExactAllocations { // the race detector empties pools at random
		slack = 30
	}
	if few, many := allocs(1000), allocs(100_000); many > few+slack {
		t.Errorf("%v allocations for 10 batches, and %v for 1000", few, many)
	}
}

func TestNestedProjection(t *testing.T) {
	leaf := func(name string) column.Field {
		return column.Field{Name: name, Type: column.Type{Kind: column.Int8}, Nullable: true}
	}
	nest := func(name string, kind column.Kind, fields ...column.Field) column.Field {
		return column.Field{Name: name, Type: column.Type{Kind: kind, Fields: fields}, Nullable: true}
	}
	table := Table{Schema: column.Schema{Fields: []column.Field{
		leaf("a.b"),
		nest("a", column.Struct, leaf("b"), leaf("c.d")),
		nest("l", column.List, nest("element", column.Struct, leaf("x"), leaf("y"))),
		nest("m", column.Map, leaf("key"), nest("value", column.Struct, leaf("x"), leaf("y"))),
	}}}
	for want, paths := range map[string][]string{
		"\"a.b\": int8\n":                                 {"a.b"},
		"a: struct<b: int8>\n":                            {`"a".b`},
		"a: struct<b: int8, \"c.d\": int8>\n":             {`a."c.d"`, `"a"."b"`},
		"l: list<struct<y: int8>>\n\"a.b\": int8\n":       {"l.y", `"a.b"`, "l.y"},
		"m: map<int8, struct<y: int8>>\n":                 {"m.value.y"},
		"m: list<int8>\n":                                 {"m.key"},
		`no column "l.z"; the nearest name is "l.x"`:      {"l.z"},
		`no column "M"; the nearest name is "m"`:          {"M"},
		`no column "l.x.z": "l.x" has no members`:         {"l.x.z"},
		`the quotes in the column path "a do not pair up`: {`"a`},
	} {
		s, err := table.Project(paths)
		got := s.String()
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", paths, got, want)
		}
	}
}
