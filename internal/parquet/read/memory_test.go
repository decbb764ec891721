package read_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/testmode"
	"github.com/colophon/colophon/internal/vec"
)

// written returns the path of a file of n rows.
func written[T any](t *testing.T, o columnar.WriterOptions, n int, row func(i int) T) string {
	path := filepath.Join(t.TempDir(), "t.parquet")
	w := must.Get(columnar.Create(path, must.Get(columnar.SchemaOf[T]()), &o))
	for i := range n {
		columnar.Write(w, row(i))
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAWarmScanAllocatesNothingForABatch(t *testing.T) {
	testmode.NeedExactAllocations(t)
	type row struct {
		ID    int64
		Price *float64
		City  string
		Note  string
		Tags  []int32
	}
	r := rand.New(rand.NewPCG(1, 1))
	for _, codec := range []columnar.Compression{columnar.Uncompressed, columnar.Snappy, columnar.Zstd, columnar.LZ4} {
		path := written(t, columnar.WriterOptions{Compression: codec, PageBytes: 4096, DictionaryBytes: 1024}, 30000, func(i int) row {
			return row{int64(i), []*float64{nil, new(r.Float64())}[i%2], fmt.Sprint(i % 7), fmt.Sprintf("%09d", r.IntN(1e9)), make([]int32, i%4)}
		})
		d := mustOpen(t, must.Get(os.ReadFile(path)), table.Options{})
		allocations := func(rows int64) float64 {
			return testing.AllocsPerRun(3, func() {
				for _, err := range batches(t, d, scan.Query{BatchRows: 25, Limit: rows}) {
					must.Get(0, err)
				}
			})
		}
		// A collection empties pools, so the counts vary a little.
		if few, many := allocations(5000), allocations(30000); many-few > 100 {
			t.Errorf("%v: 1,000 more batches made %v more allocations", codec, many-few)
		}
	}
}

func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

// A small dictionary that took over a large one's memory would hold it unused.
func TestALongScanHoldsNoMoreThanItsStart(t *testing.T) {
	testmode.NeedExactAllocations(t)
	const groups, rows = 40, 1000
	type row struct{ A, B, C, D, E, F, G, H, I, J, K, Large string }
	o := columnar.WriterOptions{Encodings: map[string]columnar.Encoding{}}
	for _, name := range strings.Fields("A B C D E F G H I J K Large") {
		o.Encodings[name] = columnar.Dictionary
	}
	var file bytes.Buffer
	w := must.Get(columnar.NewWriter(&file, must.Get(columnar.SchemaOf[row]()), &o))
	for i := range groups * rows {
		must.Get(0, columnar.Write(w, row{"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", fmt.Sprintf("%0500d", i)}))
		if (i+1)%rows == 0 {
			must.Get(0, w.Flush())
		}
	}
	must.Get(0, w.Close())
	var held []int64
	n := 0
	for _, err := range batches(t, mustOpen(t, file.Bytes(), table.Options{Concurrency: 1}), scan.Query{BatchRows: rows}) {
		n++
		if must.Get(n, err) == 3 || n == groups-3 {
			held = append(held, liveHeap())
		}
	}
	if grown := held[1] - held[0]; grown > 2<<20 {
		t.Errorf("the scan came to hold %d bytes more", grown)
	}
}

func TestBatchesShrinkToTheMemoryLimit(t *testing.T) {
	if testing.Short() {
		t.Skip("it writes 100 MB")
	}
	const rows, limit = 400, 8 << 20
	type row struct {
		Text string
		List []string
	}
	for _, e := range []columnar.Encoding{columnar.Plain, columnar.Delta, columnar.Dictionary} {
		o := columnar.WriterOptions{Encodings: map[string]columnar.Encoding{"Text": e, "List": e}}
		path := written(t, o, rows, func(i int) row {
			s := strings.Repeat("x", 40<<10) + fmt.Sprint(i)
			return row{s, []string{s}}
		})
		scanned := func(limit int64) (n int, peak int64, err error) {
			table := must.Get(columnar.Open(t.Context(), path, &columnar.Options{MemoryLimit: limit, Concurrency: 2}))
			defer table.Close()
			before, turn := liveHeap(), 0
			for b, err := range table.Batches(t.Context(), columnar.Query{}) {
				if err != nil {
					return n, peak, err
				}
				n, turn = n+b.Len, turn+1
				if turn%16 == 2 {
					peak = max(peak, liveHeap()-before)
				}
			}
			return n, peak, nil
		}
		// The heap also has the footer, and what the other worker drops during a collection.
		if n, peak, err := scanned(limit); n != rows || peak > limit+limit/8 || err != nil {
			t.Errorf("encoding %v: %d rows, with %d bytes held: %v", e, n, peak, err)
		}
		if _, _, err := scanned(32 << 10); !errors.Is(err, fault.ErrLimit) {
			t.Errorf("encoding %v: values over the limit gave %v", e, err)
		}
	}
}

// wide returns a file whose n columns are all one page.
func wide(n int, chunks bool) []byte {
	return handmade{int32s, 8, []page{deltaPage}, func(m *parquet.FileMetaData) {
		m.Schema[0].NumChildren = compact.Some(int32(n))
		m.Schema = append(m.Schema[:1], slices.Repeat(m.Schema[1:], n)...)
		if !chunks {
			m.NumRows, m.RowGroups = 0, nil
			return
		}
		m.RowGroups[0].Columns = slices.Repeat(m.RowGroups[0].Columns, n)
		m.RowGroups, m.NumRows = slices.Repeat(m.RowGroups, 10), 80
		for i := range n {
			m.Schema[i+1].Name = fmt.Sprint("c", i)
		}
	}}.bytes()
}

func TestAWideFooterIsNotHeld(t *testing.T) {
	file, path := wide(10000, true), filepath.Join(t.TempDir(), "wide.parquet")
	must.Get(0, os.WriteFile(path, file, 0o600))
	before := liveHeap()
	table := must.Get(columnar.Open(t.Context(), path, nil))
	defer table.Close()
	if held := liveHeap() - before; held > int64(len(file)) {
		t.Errorf("the table holds %d bytes, for a footer of %d", held, len(file))
	}
	q := columnar.Query{Columns: []string{"c9999", "c0", "c5000"}, Offset: 78}
	got := must.Get(rowtest.Render(must.Get(table.Select(q.Columns)), table.Batches(t.Context(), q)))
	if want := `{"c9999":4,"c0":4,"c5000":4} {"c9999":5,"c0":5,"c5000":5} `; string(bytes.ReplaceAll(got, []byte("\n"), []byte(" "))) != want {
		t.Errorf("got %s", got)
	}
}

func TestTooManyColumns(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes a million columns")
	}
	if _, err := open(t, wide(vec.MaxLeaves+1, false), table.Options{}); !errors.Is(err, fault.ErrLimit) || !strings.Contains(err.Error(), "1000000 columns") {
		t.Errorf("got %v", err)
	}
}
