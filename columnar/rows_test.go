package columnar_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
	"github.com/colophon/colophon/internal/testkit/testmode"
)

func TestFieldsChooseColumns(t *testing.T) {
	type wide struct {
		ID    int
		Big   string
		Stops []struct {
			At  point
			Big string
		}
		Dotted int `column:"a.b"`
		A      struct {
			B int `column:"b"`
		} `column:"a"`
	}
	rows := make([]wide, 100)
	r := rand.New(rand.NewPCG(1, 1))
	for i := range rows {
		big := fmt.Sprint(r.Perm(500))
		rows[i].ID = i
		rows[i].Big = big
		rows[i].Dotted = 1
		rows[i].A.B = 2
		rows[i].Stops = append(rows[i].Stops, struct {
			At  point
			Big string
		}{point{i, -i}, big})
	}
	file := store("", nil, rows...)
	type narrow struct {
		Stops []struct{ At struct{ Y int } }
		A     struct{ B int }
		Later string `column:",allowmissing"`
	}
	var stats columnar.Stats
	got, err := collect[*narrow](t, file.open(t), columnar.Query{Where: columnar.Where("ID >= 98"), Stats: &stats})
	if err != nil || len(got) != 2 || fmt.Sprint(*got[0], *got[1]) != "{[{{-98}}] {2} } {[{{-99}}] {2} }" {
		t.Errorf("got %v, %v", got, err)
	}
	if stats.BytesRead > int64(len(file.data))/10 {
		t.Errorf("read %d bytes of %d", stats.BytesRead, len(file.data))
	}
	some, err := collect[wide](t, file.open(t), columnar.Query{Columns: []string{"ID", "Stops.At.X"}, Offset: 5, Limit: 1})
	if err != nil || fmt.Sprint(some) != "[{5  [{{5 0} }] 0 {0}}]" {
		t.Errorf("got %v, %v", some, err)
	}
	if none, err := collect[struct{}](t, file.open(t), columnar.Query{}); err != nil || len(none) != 100 {
		t.Errorf("got %d rows with no fields, %v", len(none), err)
	}
}

func TestKeptRowsNeverChange(t *testing.T) {
	type row struct {
		S    *string
		Few  string
		B    []byte
		L    []int
		M    map[int]string
		Same any `column:",binary"`
	}
	rows := make([]row, 10000)
	for i := range rows {
		s := fmt.Sprint("row ", i)
		rows[i] = row{&s, fmt.Sprint(i / 7 % 600), []byte(s), []int{i, -i}, map[int]string{i: s}, []byte("same")}
	}
	table := store("", &columnar.WriterOptions{RowGroupBytes: 300 << 10, PageBytes: 4 << 10}, rows...).open(t)
	wantRows(t, table, rows...)

	// Nor does a change to one row reach another.
	i := 0
	for r, err := range columnar.Rows[row](t.Context(), table, columnar.Query{}) {
		if err != nil || !bytes.Equal(r.B, rows[i].B) || !slices.Equal(r.L, rows[i].L) || string(r.Same.([]byte)) != "same" {
			t.Fatalf("row %d is %v, %v", i, r, err)
		}
		clear(r.Same.([]byte))
		_, _, i = append(r.B, "overrun"...), append(r.L, 0, 0), i+1
	}
}

func TestWriteIsDoneWithItsRows(t *testing.T) {
	s, _ := columnar.ParseSchema("v: binary")
	var out bytes.Buffer
	w, err := columnar.NewWriter(&out, s, nil)
	if err != nil {
		t.Fatal(err)
	}
	b, text := []byte("aaa"), []cell[string]{{"bbb"}}
	_ = columnar.Write(w, cell[[]byte]{b})
	copy(b, "zzz")
	_ = columnar.Write(w, cell[[]byte]{b})
	_ = columnar.Write(w, text...)
	text[0].V = "ccc"
	batch := column.NewBatch(s)
	batch.Columns[0].AppendString("ddd")
	batch.Len = 1
	_ = w.WriteBatch(batch)
	_ = columnar.Write(w, text...)
	if n := w.NumRows(); n != 5 {
		t.Errorf("NumRows is %d", n)
	}
	err = w.Close()
	wantRows(t, stored{out.Bytes(), err}.open(t), cellsOf("aaa", "zzz", "bbb", "ddd", "ccc")...)
}

func TestRowsOfEverySize(t *testing.T) {
	type row struct {
		N int
		L []string
		S *string
	}
	var rows []row
	for i, size := range slices.Concat(slices.Repeat([]int{1}, 300), []int{5 << 20, 0, 3 << 20, 3 << 20}, slices.Repeat([]int{30 << 10}, 300)) {
		r := row{N: i, L: []string{"x", strings.Repeat("y", size/2)}}
		if i%3 > 0 {
			r.S = new(strings.Repeat("z", size))
		}
		rows = append(rows, r)
	}
	wantRows(t, store("", nil, rows...).open(t), rows...)
}

func TestEveryListLayoutFillsASlice(t *testing.T) {
	open := func(name string) *columnar.Table {
		data, err := os.ReadFile(sharedtest.Path(t, "parquet", "corpus", name))
		return stored{data, err}.open(t)
	}
	type twoLevel struct{ A [][]int64 }
	wantRows(t, open("old_list_structure.parquet"), twoLevel{[][]int64{{1, 2}, {3, 4}}})
	type text struct{ Str string }
	type legacy struct {
		Rule1 []int64
		Rule2 []text
		Rule3 [][]int64
	}
	rows, err := collect[legacy](t, open("arrow-go_legacy_lists.parquet"), columnar.Query{Offset: 1, Limit: 2})
	if got := fmt.Sprint(rows, err); got != "[{[] [{fjord24} {fjord25} {of27}] [[28 29 30]]} {[43 44 45] [{harbor46} {kestrel48}] [[50 51] [52 53 54]]}] <nil>" {
		t.Errorf("got %s", got)
	}
	type bare struct {
		Numbers []int64 `column:"Int32_list"`
	}
	wantRows(t, open("repeated_primitive_no_list.parquet"), bare{[]int64{0, 1, 2, 3}}, bare{[]int64{}}, bare{[]int64{4}}, bare{[]int64{5, 6, 7, 8}})
}

// hasMap reports whether writing Go values could reorder or merge some entries.
func hasMap(fields []column.Field) bool {
	return slices.ContainsFunc(fields, func(f column.Field) bool { return f.Type.Kind == column.Map || hasMap(f.Type.Fields) })
}

func storeBatch(s column.Schema, o *columnar.WriterOptions, batches ...*column.Batch) stored {
	var out bytes.Buffer
	w, err := columnar.NewWriter(&out, s, o)
	if err != nil {
		return stored{err: err}
	}
	for _, b := range batches {
		_ = w.WriteBatch(b)
	}
	err = w.Close()
	return stored{out.Bytes(), err}
}

func TestAnyTableSurvivesAsMaps(t *testing.T) {
	for seed := range uint64(150) {
		if testmode.Omits(seed) {
			continue
		}
		r := rand.New(rand.NewPCG(seed, 2))
		s := randtable.Schema(r, randtable.Options{Depth: 3})
		table := storeBatch(s, nil, randtable.Batch(r, s, 1+r.IntN(400), randtable.Options{})).open(t)
		again := func(table *columnar.Table) *columnar.Table {
			rows, err := collect[map[string]any](t, table, columnar.Query{})
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			return store(s.String(), nil, rows...).open(t)
		}
		if hasMap(s.Fields) {
			table = again(table)
		}
		if jsonLines(t, table) != jsonLines(t, again(table)) {
			t.Fatalf("seed %d: the rows have changed under\n%v", seed, s)
		}
	}
}

type reading struct {
	ID     int64
	Value  float64
	Sensor string
}

func readings(n int) []reading {
	rows := make([]reading, n)
	for i := range rows {
		rows[i] = reading{int64(i), float64(i % 100), []string{"north", "south"}[i%2]}
	}
	return rows
}

func TestGoValuesDoNotAllocateByTheRow(t *testing.T) {
	testmode.NeedExactAllocations(t)
	rows := readings(100_000)
	table := store("", nil, rows...).open(t)
	read := testing.AllocsPerRun(2, func() {
		for _, err := range columnar.Rows[reading](t.Context(), table, columnar.Query{}) {
			if err != nil {
				t.Fatal(err)
			}
		}
	})
	w, err := columnar.NewWriter(io.Discard, table.Schema(), nil)
	if err != nil {
		t.Fatal(err)
	}
	written := testing.AllocsPerRun(2, func() {
		for _, r := range rows {
			err = errors.Join(err, columnar.Write(w, r))
		}
	})
	err = errors.Join(err, w.Close())
	if err != nil || max(read, written) > 1000 {
		t.Errorf("%v allocations to read, %v to write; %v", read, written, err)
	}
}
