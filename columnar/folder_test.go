package columnar_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/randtable"
	"github.com/colophon/colophon/internal/testkit/tabletest"
	"github.com/colophon/colophon/internal/testkit/testmode"
	"github.com/colophon/colophon/internal/vec"
)

func eachFormat(t *testing.T, test func(*testing.T, columnar.Format)) {
	for _, f := range []columnar.Format{columnar.Parquet, columnar.CarbonData} {
		t.Run(f.String(), func(t *testing.T) { test(t, f) })
	}
}

// filesIn returns the files below dir whose names end so, with their sizes.
func filesIn(t *testing.T, dir, suffix string) map[string]int64 {
	files := map[string]int64{}
	must.Succeed(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() && strings.HasSuffix(name, suffix) {
			files[name] = must.Get(e.Info()).Size()
		}
		return err
	}))
	return files
}

func extension(f columnar.Format) string { return "." + strings.ToLower(f.String()) }

type visit struct {
	ID   int64
	Note string
	Site string
}

func visits(first, n, sites int) []visit {
	rows := make([]visit, n)
	for i := range rows {
		r := rand.New(rand.NewPCG(uint64(first+i), 1))
		rows[i] = visit{int64(first + i), fmt.Sprintf("note %x", r.Uint64()), fmt.Sprint("s", r.IntN(sites))}
	}
	return rows
}

var visitSchema = must.Get(columnar.SchemaOf[visit]())

func readVisits(t *testing.T, dir string) []visit {
	t.Helper()
	rows, err := collect[visit](t, tabletest.Open(t, dir, nil), columnar.Query{})
	must.Succeed(t, err)
	return rows
}

func wantVisits(t *testing.T, dir string, want []visit) {
	t.Helper()
	got := readVisits(t, dir)
	slices.SortFunc(got, func(a, b visit) int { return int(a.ID - b.ID) })
	if !slices.Equal(got, want) {
		t.Errorf("%d rows, which are not the %d that were written", len(got), len(want))
	}
}

func writeVisits(t *testing.T, dir string, rows []visit, o *columnar.WriterOptions) {
	t.Helper()
	w, err := columnar.Create(dir, visitSchema, o)
	must.Succeed(t, err)
	must.Succeed(t, columnar.Write(w, rows...), w.Close())
}

func TestAFolderHasTheRowsOfOneFile(t *testing.T) {
	kinds := []column.Kind{column.Bool, column.Int8, column.Int32, column.Int64, column.Uint32, column.Float64, column.Decimal, column.Date, column.Timestamp, column.UUID}
	for seed := range uint64(40) {
		if testmode.Omits(seed) {
			continue
		}
		r := rand.New(rand.NewPCG(seed, 16))
		format := columnar.Format(seed % 2)
		shape := randtable.Options{Depth: 2, Tame: true}
		s := randtable.Schema(r, shape)
		n := []int{1, 60, 3000}[r.IntN(3)]
		b := randtable.Batch(r, s, n, shape)
		o := &columnar.WriterOptions{Format: format, Lossy: true, FileBytes: []int64{0, 20 << 10}[r.IntN(2)], RowGroupBytes: []int64{0, 8 << 10}[r.IntN(2)]}
		for i := range r.IntN(3) {
			shape := randtable.Options{Columns: 1, Kinds: kinds, Tame: true}
			key := randtable.Schema(r, shape)
			key.Fields[0].Name = fmt.Sprint("k", i)
			if format == columnar.CarbonData && key.Fields[0].Type.Kind == column.Timestamp {
				key.Fields[0].Type = column.Type{Kind: column.Timestamp, Unit: column.Millis, UTC: true} // as the one file has it
			}
			values := randtable.Batch(r, key, 4, shape)
			picked := column.NewBatch(key)
			for range n {
				k := r.IntN(4)
				vec.AppendRange(&picked.Columns[0], &values.Columns[0], k, k+1, vec.Own)
			}
			s.Fields = append(s.Fields, key.Fields[0])
			b.Columns = append(b.Columns, picked.Columns[0])
			o.PartitionBy = append(o.PartitionBy, key.Fields[0].Name)
		}
		dir := t.TempDir()
		tabletest.Write(t, filepath.Join(dir, "one"), s, b, &columnar.WriterOptions{Format: format, Lossy: true})
		tabletest.Write(t, filepath.Join(dir, "many"), s, b, o, r.IntN(n))
		many := tabletest.Open(t, filepath.Join(dir, "many"), nil)
		must.Succeed(t, many.Verify(t.Context()))
		got := slices.Collect(strings.Lines(tabletest.Rows(t, many, columnar.Query{})))
		want := slices.Collect(strings.Lines(tabletest.Rows(t, tabletest.Open(t, filepath.Join(dir, "one"), nil), columnar.Query{})))
		if len(o.PartitionBy) > 0 {
			slices.Sort(got)
			slices.Sort(want)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d, %+v:\n%.400s\nwant\n%.400s", seed, o, got, want)
		}
	}
}

func TestPartitionValuesStayInsideAndComeBack(t *testing.T) {
	folders := map[string]string{
		"..": "..", "../../x": "..%2F..%2Fx", `a\b`: "a%5Cb", "a=b": "a%3Db", "5%": "5%25", "%41": "%2541", "12": "12", "007": "007",
		"x\ny\x00": "x%0Ay%00", "NULL": "%4EULL", "é+ü": "é+ü", "{a}[b]#?*": "%7Ba}%5Bb%5D%23%3F%2A", "f._COPYING_": "f._COPYING%5F",
	}
	eachFormat(t, func(t *testing.T, f columnar.Format) {
		for site, folder := range folders {
			parent := t.TempDir()
			dir := filepath.Join(parent, "table")
			rows := []visit{{1, "n", site}}
			writeVisits(t, dir, rows, &columnar.WriterOptions{Format: f, PartitionBy: []string{"Site"}})
			for name := range filesIn(t, parent, "") {
				if !strings.HasPrefix(name, "table/Site="+folder+"/") && runtime.GOOS != "windows" {
					t.Errorf("%q made %s", site, name)
				}
			}
			wantVisits(t, dir, rows)
		}
	})
}

func TestAFilterOnPartitionsUsesTheirWrittenType(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "table")
	writeVisits(t, dir, []visit{{1, "", "10"}, {2, "", "9"}, {3, "", "4"}}, &columnar.WriterOptions{PartitionBy: []string{"Site"}})
	where := columnar.Where("Site < '5'")
	table := tabletest.Open(t, dir, &columnar.Options{Partitions: where})
	if got := tabletest.Rows(t, table, columnar.Query{Columns: []string{"Site"}, Where: where}); got != `{"Site":"10"}`+"\n"+`{"Site":"4"}`+"\n" || len(table.Metadata()) > 0 {
		t.Errorf("rows %s, metadata %v", got, table.Metadata())
	}
}

func TestKeysThatAreRefused(t *testing.T) {
	s := tabletest.Schema(t, `a: int32, A: int32, b: binary, l: list<int32>, s: struct<x: int32>, _u: int32, "a/b": int32, k: int32`)
	for words, o := range map[string]columnar.WriterOptions{
		"another case": {PartitionBy: []string{"a"}}, "of type binary": {PartitionBy: []string{"b"}}, "a list": {PartitionBy: []string{"l"}},
		"a part of one": {PartitionBy: []string{"s.x"}}, "start with _": {PartitionBy: []string{"_u"}}, "escaping": {PartitionBy: []string{"a/b"}},
		"twice": {PartitionBy: []string{"k", "k"}}, "nowhere": {PartitionBy: []string{"nowhere"}},
		"only in the names": {PartitionBy: []string{"k"}, Bloom: []string{"k"}},
		"or encrypted":      {PartitionBy: []string{"k"}, Encryption: &columnar.Encryption{Keys: &columnar.Keys{Columns: map[string][]byte{"k": make([]byte, 16)}}}},
	} {
		dir := t.TempDir()
		_, err := columnar.Create(filepath.Join(dir, "t"), s, &o)
		if !errors.Is(err, columnar.ErrSchema) || !strings.Contains(err.Error(), words) || len(must.Get(os.ReadDir(dir))) > 0 {
			t.Errorf("want %q: %v", words, err)
		}
	}
	if _, err := columnar.Append(t.TempDir(), tabletest.Schema(t, "k: int32"), &columnar.WriterOptions{PartitionBy: []string{"k"}}); !errors.Is(err, columnar.ErrSchema) {
		t.Errorf("no column is left: %v", err)
	}
}

func TestARowThatTheOutputCannotHoldIsRefusedAlone(t *testing.T) {
	eachFormat(t, func(t *testing.T, f columnar.Format) {
		dir := filepath.Join(t.TempDir(), "table")
		w := must.Get(columnar.Create(dir, visitSchema, &columnar.WriterOptions{Format: f, PartitionBy: []string{"Site"}, SortBy: []string{"ID"}}))
		good := visits(0, 5, 2)
		must.Succeed(t, columnar.Write(w, good[:3]...))
		bad := []visit{{Site: ""}, {Site: "__HIVE_DEFAULT_PARTITION__"}, {Site: strings.Repeat("/", 90)}}
		if f == columnar.CarbonData {
			bad = append(bad, visit{Note: "@NU#LL$!", Site: "s"})
		}
		for _, row := range bad {
			var e *columnar.Error
			if err := columnar.Write(w, good[3], row); !errors.Is(err, columnar.ErrSchema) || !errors.As(err, &e) || e.Row != 4 || e.Column == "" {
				t.Errorf("%v: %v", row, err)
			}
		}
		must.Succeed(t, columnar.Write(w, good[3:]...), w.Close())
		wantVisits(t, dir, good)
	})
}

func TestTenThousandPartitionsInAnyOrder(t *testing.T) {
	sites, rows := 10_000, 400_000
	if testing.Short() {
		sites, rows = 300, 150_000
	}
	const limit = 16 << 20
	dir := filepath.Join(t.TempDir(), "table")
	before := liveHeap()
	w := must.Get(columnar.Create(dir, visitSchema, &columnar.WriterOptions{PartitionBy: []string{"Site"}, MemoryLimit: limit}))
	for first := 0; first < rows; first += 50_000 {
		must.Succeed(t, columnar.Write(w, visits(first, 50_000, sites)...))
		if held, open := liveHeap()-before, openIn(filepath.Dir(dir)); held > limit+limit/4 || len(open) > 1 {
			t.Fatalf("after %d rows it holds %d bytes and %d files", first, held, len(open))
		}
	}
	must.Succeed(t, w.Close())
	if files := filesIn(t, dir, ""); len(files) != sites {
		t.Errorf("%d files", len(files))
	}
	wantVisits(t, dir, visits(0, rows, sites))
}

func TestFlushOfManyPartitionsKeepsFewWriters(t *testing.T) {
	eachFormat(t, func(t *testing.T, f columnar.Format) {
		dir := filepath.Join(t.TempDir(), "table")
		before := liveHeap()
		w := must.Get(columnar.Create(dir, visitSchema, &columnar.WriterOptions{Format: f, PartitionBy: []string{"Site"}, MemoryLimit: 16 << 20}))
		for first := 0; first < 4000; first += 2000 {
			must.Succeed(t, columnar.Write(w, visits(first, 2000, 200)...), w.Flush())
		}
		if held, open := liveHeap()-before, openIn(filepath.Dir(dir)); held > 8<<20 || len(open) > 0 {
			t.Errorf("it holds %d bytes and %d files", held, len(open))
		}
		must.Succeed(t, w.Close())
		wantVisits(t, dir, visits(0, 4000, 200))
	})
}

func TestFilesRollAtAboutTheirSize(t *testing.T) {
	const size = 100 << 10
	rows := visits(0, 100_000, 3)
	for name, o := range map[string]columnar.WriterOptions{
		"plain": {}, "small groups": {RowGroupBytes: 30 << 10}, "partitioned": {PartitionBy: []string{"Site"}},
		"CarbonData": {Format: columnar.CarbonData, PartitionBy: []string{"Site"}},
	} {
		var first []int64
		for _, o.Concurrency = range []int{1, 4} {
			dir := filepath.Join(t.TempDir(), "table")
			o.FileBytes = size
			writeVisits(t, dir, rows, &o)
			files, short := filesIn(t, dir, extension(o.Format)), 0
			for file, bytes := range files {
				if bytes > size+size/8 {
					t.Errorf("%s: %s has %d bytes", name, file, bytes)
				}
				if bytes < size-size/6 {
					short++
				}
			}
			if short > 1+2*len(o.PartitionBy) || len(files) < 10 {
				t.Errorf("%s: %d of %d files are short", name, short, len(files))
			}
			sizes := slices.Sorted(maps.Values(files))
			if first != nil && o.Format == columnar.Parquet && !slices.Equal(first, sizes) {
				t.Errorf("%s: the files depend on the workers", name)
			}
			first = sizes
			if o.PartitionBy == nil && !slices.Equal(readVisits(t, dir), rows) {
				t.Errorf("%s: the rows have another order", name)
			}
			wantVisits(t, dir, rows)
		}
	}
}

func TestAFolderAppearsWholeAndReplacesOnlyATable(t *testing.T) {
	eachFormat(t, func(t *testing.T, f columnar.Format) {
		parent := t.TempDir()
		dir := filepath.Join(parent, "table")
		o := &columnar.WriterOptions{Format: f, PartitionBy: []string{"Site"}, FileBytes: 4 << 10}
		writeVisits(t, dir, nil, o)
		if table := tabletest.Open(t, dir, nil); table.NumRows() != 0 || table.Schema().Fields[2].Type.Kind != column.String {
			t.Errorf("with no rows:\n%v", table.Schema())
		}
		old := visits(0, 50, 5)
		writeVisits(t, dir, old, o)
		before := filesIn(t, parent, extension(f))

		w := must.Get(columnar.Create(dir, visitSchema, o))
		must.Succeed(t, columnar.Write(w, visits(0, 2000, 3)...), w.Flush())
		if !maps.Equal(filesIn(t, parent, extension(f)), before) || w.Size() < 20_000 {
			t.Errorf("a glob finds files before Close, or Size is %d", w.Size())
		}
		w.Abort()
		wantVisits(t, dir, old)
		if entries := must.Get(os.ReadDir(parent)); len(entries) != 1 {
			t.Errorf("Abort left %v", entries)
		}
		must.Succeed(t, os.WriteFile(filepath.Join(dir, "Site=s1", "notes.txt"), nil, 0o666))
		if _, err := columnar.Create(dir, visitSchema, o); !errors.Is(err, fs.ErrExist) || !strings.Contains(err.Error(), "notes.txt") {
			t.Errorf("over other files: %v", err)
		}
	})
}

func TestAppendPublishesAsItGoes(t *testing.T) {
	eachFormat(t, func(t *testing.T, f columnar.Format) {
		for _, sortBy := range [][]string{nil, {"ID:desc"}} {
			dir := filepath.Join(t.TempDir(), "new", "table")
			o := &columnar.WriterOptions{Format: f, PartitionBy: []string{"Site"}, FileBytes: 64 << 10, SortBy: sortBy}
			w := must.Get(columnar.Append(dir, visitSchema, o))
			rows := visits(0, 40_000, 2)
			must.Succeed(t, columnar.Write(w, rows[:10]...))
			if files := filesIn(t, dir, extension(f)); len(files) > 0 || w.Size() < 10*20 {
				t.Errorf("%v are published, and Size is %d", files, w.Size())
			}
			must.Succeed(t, w.Flush())
			wantVisits(t, dir, rows[:10])
			if w.Size() != 0 {
				t.Errorf("Size is %d after Flush", w.Size())
			}
			must.Succeed(t, w.SetMetadata("late", "yes"))
			for _, row := range rows[10:] {
				must.Succeed(t, columnar.Write(w, row))
			}
			pending := w.Size()
			w.Abort()
			published := readVisits(t, dir)
			if lost := len(rows) - len(published); lost == 0 || lost > len(rows)/3 || pending < 8*int64(lost) {
				t.Errorf("%d rows are lost, and Size was %d", lost, pending)
			}
			must.Succeed(t, tabletest.Open(t, dir, nil).Verify(t.Context()))
			if left := filesIn(t, dir, ".tmp"); len(left) > 0 {
				t.Errorf("Abort left %v", left)
			}
			last := slices.Max(slices.Collect(maps.Keys(filesIn(t, dir, extension(f)))))
			if got := tabletest.Open(t, filepath.Join(dir, last), nil).Metadata(); got["late"] != "yes" {
				t.Errorf("the last file has the pairs %v", got)
			}
		}
	})
}

func TestWritersAndGoroutinesShareAFolder(t *testing.T) {
	eachFormat(t, func(t *testing.T, f columnar.Format) {
		dir := t.TempDir()
		must.Succeed(t, os.WriteFile(filepath.Join(dir, "_notes"), []byte("keep"), 0o666))
		rows := visits(0, 6000, 3)
		o := &columnar.WriterOptions{Format: f, PartitionBy: []string{"Site"}}
		writers := []*columnar.Writer{must.Get(columnar.Append(dir, visitSchema, o)), must.Get(columnar.Append(dir, visitSchema, o))}
		var running sync.WaitGroup
		for i, share := range slices.Collect(slices.Chunk(rows, 1000)) {
			running.Go(func() {
				w := writers[i%2]
				for k, row := range share {
					err := columnar.Write(w, row)
					if k%400 == 0 && err == nil && w.Size() > 0 {
						err = w.Flush()
					}
					if err != nil {
						t.Error(err)
					}
				}
			})
		}
		running.Wait()
		must.Succeed(t, writers[0].Close(), writers[1].Close())
		wantVisits(t, dir, rows)
		must.Get(os.Stat(filepath.Join(dir, "_notes")))
	})
}

func TestAppendRefusesAFolderThatWouldHideItsRows(t *testing.T) {
	o := &columnar.WriterOptions{PartitionBy: []string{"Site"}}
	for _, entry := range []string{"_delta_log/0.json", "day=1/a.parquet", "a.parquet", "Site=1/hour=2/a.parquet"} {
		dir := t.TempDir()
		must.Succeed(t, os.CopyFS(dir, fstest.MapFS{entry: {}}))
		if _, err := columnar.Append(dir, visitSchema, o); err == nil {
			t.Errorf("it appends beside %s", entry)
		}
	}
}

func TestCompactionKeepsWhatIsPublishedMeanwhile(t *testing.T) {
	eachFormat(t, func(t *testing.T, f columnar.Format) {
		dir := t.TempDir()
		service := must.Get(columnar.Append(dir, visitSchema, &columnar.WriterOptions{Format: f, PartitionBy: []string{"Site"}}))
		defer service.Abort()
		var rows []visit
		publish := func() {
			rows = append(rows, visit{int64(len(rows)), "n", "12"})
			must.Succeed(t, columnar.Write(service, rows[len(rows)-1]), service.Flush())
		}
		compact := func(meanwhile func()) error {
			site := filepath.Join(dir, "Site=12")
			table := tabletest.Open(t, site, nil)
			w := must.Get(columnar.Create(site, table.Schema(), &columnar.WriterOptions{Format: f, FileBytes: 1 << 30}))
			must.Succeed(t, w.WriteTable(t.Context(), table))
			meanwhile()
			return w.Close()
		}
		publish()
		publish()
		if err := compact(publish); !errors.Is(err, fs.ErrExist) {
			t.Errorf("with a new file: %v", err)
		}
		wantVisits(t, dir, rows)
		err := compact(func() {
			if entries := must.Get(os.ReadDir(dir)); len(entries) != 1 {
				t.Errorf("readers of the table find %v", entries)
			}
			publish()
			must.Succeed(t, compact(func() {}))
		})
		if !errors.Is(err, fs.ErrExist) {
			t.Errorf("after another compaction: %v", err)
		}
		before := filesIn(t, dir, extension(f))
		must.Succeed(t, compact(func() {}))
		if maps.Equal(filesIn(t, dir, extension(f)), before) || len(must.Get(os.ReadDir(filepath.Dir(dir)))) != 1 {
			t.Errorf("the new file has the old one's name, or something is left beside the table")
		}
		wantVisits(t, dir, rows)
		if files := filesIn(t, dir, extension(f)); len(files) != 1 {
			t.Errorf("compacted to %v", files)
		}
		publish()
		wantVisits(t, dir, rows)
	})
}

func TestAKeyOfAnEncryptedTableIsNotShownUnasked(t *testing.T) {
	keys := &columnar.Keys{Footer: make([]byte, 16)}
	path := filepath.Join(t.TempDir(), "secret.parquet")
	rows := visits(0, 10, 2)
	writeVisits(t, path, rows, &columnar.WriterOptions{Encryption: &columnar.Encryption{Keys: keys}})
	table := tabletest.Open(t, path, &columnar.Options{Keys: keys})
	for _, decrypt := range []bool{false, true} {
		o := &columnar.WriterOptions{Encryption: &columnar.Encryption{Keys: keys}, PartitionBy: []string{"Site"}, Decrypt: decrypt}
		w := must.Get(columnar.Create(path+".d", visitSchema, o))
		w.WriteTable(t.Context(), table)
		if err := w.Close(); errors.Is(err, fs.ErrPermission) == decrypt {
			t.Errorf("Decrypt is %v: %v", decrypt, err)
		}
	}
	if got := tabletest.Open(t, path+".d", &columnar.Options{Keys: keys}); got.NumRows() != 10 || !got.Encrypted() {
		t.Errorf("%d rows, and Encrypted is %v", got.NumRows(), got.Encrypted())
	}
}

func TestCreateWantsTheFormatThatTheNameHas(t *testing.T) {
	if _, err := columnar.Create(filepath.Join(t.TempDir(), "x.carbondata"), visitSchema, nil); err == nil || !strings.Contains(err.Error(), "Format") {
		t.Errorf("got %v", err)
	}
}

func TestRewritingAFolderInPlaceDeletesNoUnreadRows(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "table")
	o := &columnar.WriterOptions{PartitionBy: []string{"Site"}}
	rows := visits(0, 30, 3)
	writeVisits(t, dir, rows, o)
	for _, where := range []string{"Site = 's1'", "Site = 'none'"} {
		w := must.Get(columnar.Create(dir, visitSchema, o))
		table := tabletest.Open(t, dir, &columnar.Options{Partitions: columnar.Where(where), Schema: visitSchema})
		must.Succeed(t, w.WriteTable(t.Context(), table))
		if err := w.Close(); !errors.Is(err, fs.ErrExist) {
			t.Errorf("%s: %v", where, err)
		}
	}
	wantVisits(t, dir, rows)
}

func TestCompactionWaitsForTheIndexOfAFile(t *testing.T) {
	dir := t.TempDir()
	o := &columnar.WriterOptions{Format: columnar.CarbonData}
	service := must.Get(columnar.Append(dir, visitSchema, o))
	must.Succeed(t, columnar.Write(service, visit{}), service.Close())
	must.Succeed(t, os.Remove(must.Get(filepath.Glob(filepath.Join(dir, "*.carbonindex")))[0]))
	for _, age := range []time.Duration{0, time.Hour} {
		must.Succeed(t, os.Chtimes(must.Get(filepath.Glob(filepath.Join(dir, "*")))[0], time.Time{}, time.Now().Add(-age)))
		w := must.Get(columnar.Create(dir, visitSchema, o))
		must.Succeed(t, w.WriteTable(t.Context(), tabletest.Open(t, dir, nil)))
		if err := w.Close(); (err == nil) != (age > 0) {
			t.Errorf("after %v: %v", age, err)
		}
	}
}

func TestAppendRefusesTypesThatConflict(t *testing.T) {
	eachFormat(t, func(t *testing.T, f columnar.Format) {
		dir := t.TempDir()
		o := &columnar.WriterOptions{Format: f, PartitionBy: []string{"Site"}}
		writeVisits(t, dir, visits(0, 3, 2), o)
		if _, err := columnar.Append(dir, tabletest.Schema(t, "ID: string, Site: string"), o); !errors.Is(err, columnar.ErrSchema) {
			t.Errorf("got %v", err)
		}
		must.Succeed(t, must.Get(columnar.Append(dir, tabletest.Schema(t, "ID: int32, More: bool, Site: string"), o)).Close())
	})
}

func TestAppendTakesItsOwnSchemaAgain(t *testing.T) {
	schema := tabletest.Schema(t, "u: uuid, t: time(us), at: timestamp(ns), n: uint64, l: list<json>, m: map<enum, fixed(2)>, s: struct<f: float16>")
	eachFormat(t, func(t *testing.T, f columnar.Format) {
		dir := t.TempDir()
		for range 2 {
			w, err := columnar.Append(dir, schema, &columnar.WriterOptions{Format: f})
			must.Succeed(t, err)
			must.Succeed(t, columnar.Write(w, map[string]any{"n": 1}))
			must.Succeed(t, w.Close())
		}
		if rows := tabletest.Open(t, dir, nil).NumRows(); rows != 2 {
			t.Errorf("%d rows", rows)
		}
	})
}

func TestKeysThatShareAFolderAreSortedTogether(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "table")
	rows := []visit{{5, "", ""}, {1, "", "__HIVE_DEFAULT_PARTITION__"}}
	writeVisits(t, dir, rows, &columnar.WriterOptions{PartitionBy: []string{"Site"}, SortBy: []string{"Site", "ID"}, Lossy: true})
	if got := tabletest.Rows(t, tabletest.Open(t, dir, nil), columnar.Query{Columns: []string{"ID", "Site"}}); got != `{"ID":1,"Site":null}`+"\n"+`{"ID":5,"Site":null}`+"\n" {
		t.Errorf("got %s", got)
	}
}

func TestAppendPublishesAFileThatIsSmallerThanABatch(t *testing.T) {
	dir := t.TempDir()
	w := must.Get(columnar.Append(dir, visitSchema, &columnar.WriterOptions{FileBytes: 8 << 10}))
	defer w.Abort()
	for _, row := range visits(0, 1000, 2) {
		must.Succeed(t, columnar.Write(w, row))
	}
	if published := len(readVisits(t, dir)); published < 500 {
		t.Errorf("%d rows are published", published)
	}
}
