// Package carbon_test has Apache CarbonData's Java SDK read what Colophon writes.
package carbon_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/colophon/colophon/bench/internal/javasdk"
	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/carbontest"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/scalar"
)

// java is one JVM for all the tests, since starting it takes seconds.
var java struct {
	sync.Once
	*javasdk.Program
	work string
	err  error
}

func TestMain(m *testing.M) {
	status := m.Run()
	if java.Program != nil {
		java.Close()
	}
	os.RemoveAll(java.work)
	os.Exit(status)
}

// ask returns the rows that the SDK reads from a folder, as JSON Lines.
func ask(t *testing.T, args ...string) ([]byte, error) {
	t.Helper()
	source := sharedtest.Path(t, "carbondata", "java", "CarbonCat.java")
	java.Do(func() {
		java.work, java.err = os.MkdirTemp("", "colophon-java")
		if java.err == nil {
			java.Program, java.err = javasdk.Start(java.work, source, []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"}, "--batch")
		}
	})
	if errors.Is(java.err, javasdk.ErrMissing) {
		sharedtest.Missing(t, "Java and Maven")
	}
	must.Succeed(t, java.err)
	return java.Ask(args...)
}

func expect(t *testing.T, want []byte, args ...string) {
	t.Helper()
	got, err := ask(t, args...)
	if err == nil {
		err = rowtest.Compare(want, got)
	}
	if err != nil {
		t.Errorf("%q: %.600v", args[1:], err)
	}
}

func isFlat(s column.Schema) bool {
	return !slices.ContainsFunc(s.Fields, func(f column.Field) bool { return vec.Nested(&f.Type) })
}

func TestJavaReadsRewrittenCorpus(t *testing.T) {
	all, err := filepath.Glob(sharedtest.Path(t, "carbondata", "corpus", "*", "expected.jsonl.gz"))
	if err != nil || len(all) < 43 {
		t.Fatalf("found %d folders: %v", len(all), err)
	}
	for i, expected := range all {
		t.Run(filepath.Base(filepath.Dir(expected)), func(t *testing.T) {
			in, err := columnar.Open(t.Context(), filepath.Dir(expected), nil)
			must.Succeed(t, err)
			defer in.Close()
			dir, codec := filepath.Join(t.TempDir(), "table"), []columnar.Compression{columnar.Snappy, columnar.Zstd, columnar.Gzip}[i%3]
			w, err := columnar.Create(dir, in.Schema(), &columnar.WriterOptions{Format: columnar.CarbonData, Compression: codec})
			must.Succeed(t, err)
			must.Succeed(t, w.WriteTable(t.Context(), in))
			must.Succeed(t, w.Close())
			want := rowtest.Load(t, expected)
			if isFlat(in.Schema()) {
				expect(t, want, dir, "--vector")
			}
			if !strings.Contains(expected, "varchar_binary") { // the row reader takes empty bytes for null
				expect(t, want, dir)
			}
		})
	}
}

var seeds = flag.Uint64("seeds", 40, "random tables for Java to read")

func TestJavaReadsAndFiltersRandomTables(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 9))
			in, dir := carbontest.Random(r, []int{3, 100, 600}[r.IntN(3)], []int{0, 0, 1, 3}[r.IntN(4)]), t.TempDir()
			if in.Options.FileBytes > 0 {
				in.Options.FileBytes = max(in.Options.FileBytes, vec.Size(&column.Vector{Type: &column.Type{Kind: column.Struct}, Children: in.Rows.Columns})/3) // Java takes part-10 before part-2
			}
			must.Succeed(t, in.Write(dir))
			var columns []string
			for _, f := range in.Schema.Fields {
				if f.Type.Kind != column.Binary {
					columns = append(columns, f.Name)
				}
			}
			if isFlat(in.Schema) {
				expect(t, rowtest.Append(nil, in.Schema, in.Rows), dir, "--vector")
			}
			if len(columns) == 0 {
				return
			}
			table, err := columnar.Open(t.Context(), dir, nil)
			must.Succeed(t, err)
			defer table.Close()
			expect(t, rows(t, table, columnar.Query{Columns: columns}), dir, "--columns", strings.Join(columns, ","))
			for range 6 {
				filterOnce(t, r, &in, table, dir, columns)
			}
			if t.Failed() {
				t.Logf("%v%+v", in.Schema, in.Options)
			}
		})
	}
}

func rows(t *testing.T, table *columnar.Table, q columnar.Query) []byte {
	t.Helper()
	s, err := table.Select(q.Columns)
	must.Succeed(t, err)
	lines, err := rowtest.Render(s, table.Batches(t.Context(), q))
	must.Succeed(t, err)
	return lines
}

var operators = []struct {
	name  string
	holds func(order int) bool
}{
	{"eq", func(c int) bool { return c == 0 }}, {"ne", func(c int) bool { return c != 0 }},
	{"lt", func(c int) bool { return c < 0 }}, {"le", func(c int) bool { return c <= 0 }},
	{"gt", func(c int) bool { return c > 0 }}, {"ge", func(c int) bool { return c >= 0 }},
}

// filterOnce has Java compare a random column with one of its values.
func filterOnce(t *testing.T, r *rand.Rand, in *carbontest.Table, table *columnar.Table, dir string, columns []string) {
	name := columns[r.IntN(len(columns))]
	v := &in.Rows.Columns[in.Schema.Index(name)]
	row := r.IntN(in.Rows.Len)
	op := operators[r.IntN(len(operators))]
	// Java compares a null VARCHAR as text.
	if vec.Nested(v.Type) || slices.Contains(in.Options.LongStrings, name) && vec.NullCount(v) > 0 {
		return
	}
	literal := `\N`
	if v.IsNull(row) {
		op = operators[r.IntN(2)]
	} else if literal = string(scalar.Format(v)(nil, row)); strings.ContainsAny(literal, "\t\r\n") || op.name == "ne" && strings.HasSuffix(literal, "Infinity") {
		return
	}
	var want []byte
	for i, line := range slices.Collect(bytes.Lines(rows(t, table, columnar.Query{Columns: columns}))) {
		if v.IsNull(row) && v.IsNull(i) == (op.name == "eq") || !v.IsNull(row) && !v.IsNull(i) && op.holds(javaOrder(v, i, row)) {
			want = append(want, line...)
		}
	}
	expect(t, want, dir, "--columns", strings.Join(columns, ","), "--where", name, op.name, literal)
}

// javaOrder is our order, except that -0.0 is below 0.0.
func javaOrder(v *column.Vector, i, j int) int {
	order := vec.Comparer(v.Type)(v, i, v, j)
	if k := v.Type.Kind; order == 0 && (k == column.Float32 || k == column.Float64) {
		text := scalar.Format(v)
		return bytes.Compare(text(nil, i), text(nil, j))
	}
	return order
}

func TestJavaRefusesColumnGroups(t *testing.T) {
	for seed := range uint64(8) {
		r := rand.New(rand.NewPCG(seed, 3))
		in, dir := carbontest.Random(r, 50, 0), t.TempDir()
		first := in.Schema.Fields[0].Name
		in.Options.Inverted, in.Options.Groups = nil, [][]string{{first}}
		must.Succeed(t, in.Write(dir))
		// It must refuse even a query that leaves the group alone.
		last := in.Schema.Fields[len(in.Schema.Fields)-1].Name
		for _, args := range [][]string{{dir}, {dir, "--vector"}, {dir, "--columns", last}, {dir, "--where", first, "eq", `\N`}} {
			got, err := ask(t, args...)
			if refusal := javasdk.Refusal(""); !errors.As(err, &refusal) || !strings.Contains(err.Error(), "Encoding") {
				t.Errorf("seed %d, %q: %d bytes of rows, and %v", seed, args[1:], len(got), err)
			}
		}
	}
}

func TestJavaReadsMappedTypesAndNames(t *testing.T) {
	s := column.Schema{Fields: []column.Field{
		{Name: "Big", Type: column.Type{Kind: column.Uint64}},
		{Name: "a.b", Type: column.Type{Kind: column.Timestamp, Unit: column.Micros}},
		{Name: "id", Type: column.Type{Kind: column.UUID}},
		{Name: "BIG", Type: column.Type{Kind: column.String}},
	}}
	b, long := column.NewBatch(s), strings.Repeat("long ", 20_000)
	for i, text := range []string{"18446744073709551615", "1969-12-31T23:59:59.999", "00112233-4455-6677-8899-aabbccddeeff", long} {
		must.Succeed(t, scalar.Append(&b.Columns[i], text))
	}
	b.Len = 1
	dir := t.TempDir()
	must.Succeed(t, (&carbontest.Table{Schema: s, Rows: b}).Write(dir))
	expect(t, []byte(`{"big":"18446744073709551615","a_b":"1969-12-31T23:59:59.999Z","id":"00112233-4455-6677-8899-aabbccddeeff","big_":"`+long+"\"}\n"), dir)
}

func TestJavaReadsEachPartitionThatWasAppendedTo(t *testing.T) {
	type row struct {
		ID   int64  `column:"id"`
		Note string `column:"note"`
		Site string `column:"site"`
	}
	dir := t.TempDir()
	var want []string
	for id := range int64(6) {
		o := &columnar.WriterOptions{Format: columnar.CarbonData, PartitionBy: []string{"site"}, SortBy: []string{"note", "id:desc"}}
		w := must.Get(columnar.Append(dir, must.Get(columnar.SchemaOf[row]()), o))
		must.Succeed(t, columnar.Write(w, row{id, "n", "a"}, row{-id, "n", "b"}), w.Flush(), columnar.Write(w, row{id + 10, "m", "a"}), w.Close())
		want = append(want, fmt.Sprintf(`{"id":%d,"note":"n"}`, id), fmt.Sprintf(`{"id":%d,"note":"m"}`, id+10))
	}
	got, err := ask(t, filepath.Join(dir, "site=a"))
	must.Succeed(t, err)
	if !slices.Equal(slices.Sorted(slices.Values(strings.Fields(string(got)))), slices.Sorted(slices.Values(want))) {
		t.Errorf("Java reads\n%s", got)
	}
}
