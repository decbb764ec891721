package columnar_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
)

type parcel struct {
	ID   int64
	Name string
	Tags []string
}

// parcels returns n rows whose names are in no order.
func parcels(n int) []parcel {
	rows := make([]parcel, n)
	for i := range rows {
		name := fmt.Sprintf("hush %d", i*7919%n)
		rows[i] = parcel{int64(i), name, []string{name, "x"}}
	}
	return rows
}

func parcelSchema(t *testing.T) column.Schema {
	s, err := columnar.SchemaOf[parcel]()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// eachWay runs test for both formats: unsorted, sorted in memory, and spilling.
func eachWay(t *testing.T, test func(*testing.T, columnar.WriterOptions)) {
	for format, name := range []string{"Parquet", "CarbonData"} {
		for way, o := range map[string]columnar.WriterOptions{
			"unsorted": {},
			"sorted":   {SortBy: []string{"Name"}},
			"spilling": {SortBy: []string{"Name"}, MemoryLimit: 512 << 10},
		} {
			t.Run(name+" "+way, func(t *testing.T) {
				o.Format, o.TempDir = columnar.Format(format), t.TempDir()
				o.RowGroupBytes = 96 << 10
				o.PageBytes = 48 << 10
				o.Concurrency = 3
				test(t, o)
			})
		}
	}
}

// openIn returns the process's descriptors of files below dir, where /proc shows them.
func openIn(dir string) (links []string) {
	all, _ := filepath.Glob("/proc/self/fd/*")
	for _, link := range all {
		if path, _ := os.Readlink(link); strings.HasPrefix(path, dir) {
			links = append(links, link)
		}
	}
	return links
}

// wantNothingLeft checks the goroutines, and that dir holds only so many entries, all closed.
func wantNothingLeft(t *testing.T, goroutines int, dir string, entries int) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); runtime.NumGoroutine() > goroutines; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d goroutines are left of %d", runtime.NumGoroutine(), goroutines)
		}
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) != entries || openIn(dir) != nil {
		t.Fatalf("the folder has %v, and %v are open: %v", left, openIn(dir), err)
	}
}

// A faultySink fails at one of its writes. Later ones would succeed.
type faultySink struct {
	writes, failAt int
	err            error // nil makes that write a short one
}

func (s *faultySink) Write(p []byte) (int, error) {
	s.writes++
	if s.writes == s.failAt {
		return len(p) / 2, s.err
	}
	return len(p), nil
}

func TestSinkFailsAtEveryWrite(t *testing.T) {
	s := parcelSchema(t)
	rows := parcels(6000)
	errFull := errors.New("the disk is full")
	eachWay(t, func(t *testing.T, o columnar.WriterOptions) {
		for failAt := 1; ; failAt++ {
			goroutines := runtime.NumGoroutine()
			sink := &faultySink{failAt: failAt}
			want := io.ErrShortWrite
			if failAt%3 != 0 {
				sink.err, want = errFull, errFull
			}
			w, first := columnar.NewWriter(sink, s, &o)
			if first == nil {
				for _, err := range []error{
					columnar.Write(w, rows[:3000]...), w.Flush(), columnar.Write(w, rows[3000:]...), w.WriteBatch(column.NewBatch(s)), w.Close(), w.Close(),
				} {
					if first != nil && err != first {
						t.Fatalf("write %d: %v, after %v", failAt, err, first)
					}
					first = err
				}
			}
			wantNothingLeft(t, goroutines, o.TempDir, 0)
			if sink.writes < failAt {
				if first != nil || failAt < 3 {
					t.Fatalf("%d writes, and %v", sink.writes, first)
				}
				return
			}
			if !errors.Is(first, want) || sink.writes > failAt {
				t.Fatalf("write %d of %d failed, and the error is %v", failAt, sink.writes, first)
			}
		}
	})
}

func TestCreateLeavesTheEarlierTableUntilClose(t *testing.T) {
	s, rows := parcelSchema(t), parcels(6000)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	eachWay(t, func(t *testing.T, o columnar.WriterOptions) {
		dir, goroutines := o.TempDir, runtime.NumGoroutine()
		path := filepath.Join(dir, "table")
		o.TempDir = ""
		wantCount := func(want int) {
			t.Helper()
			table, err := columnar.Open(t.Context(), path, nil)
			if err != nil {
				t.Fatal(err)
			}
			if err := errors.Join(table.Verify(t.Context()), table.Close()); err != nil || table.NumRows() != int64(want) {
				t.Fatalf("%d rows, not %d: %v", table.NumRows(), want, err)
			}
		}
		start := func(rows []parcel) *columnar.Writer {
			w, err := columnar.Create(path, s, &o)
			if err == nil {
				err = errors.Join(columnar.Write(w, rows...), w.Flush())
			}
			if err != nil {
				t.Fatal(err)
			}
			return w
		}
		if err := start(rows[:5]).Close(); err != nil {
			t.Fatal(err)
		}
		for want, spoil := range map[error]func(*columnar.Writer){
			fs.ErrClosed:     (*columnar.Writer).Abort,
			context.Canceled: func(w *columnar.Writer) { w.CloseContext(cancelled) },
		} {
			w := start(rows)
			wantCount(5)
			spoil(w)
			if !errors.Is(w.Close(), want) {
				t.Errorf("Close gives %v, not %v", w.Close(), want)
			}
			wantCount(5)
			wantNothingLeft(t, goroutines, dir, 1)
		}
		w := start(rows)
		if err := w.Close(); err != nil || !errors.Is(columnar.Write(w, rows[0]), fs.ErrClosed) {
			t.Errorf("Close gives %v, and a later Write %v", err, columnar.Write(w, rows[0]))
		}
		w.Abort()
		wantCount(len(rows))
		wantNothingLeft(t, goroutines, dir, 1)
	})
}

func TestSameBytesAtAnyConcurrency(t *testing.T) {
	rows := parcels(20000)
	for _, o := range []columnar.WriterOptions{
		{Compression: columnar.Zstd, Bloom: []string{"Name"}},
		{Compression: columnar.LZ4, SortBy: []string{"Name"}, MemoryLimit: 1 << 20},
	} {
		o.Concurrency = 1
		want := store("", &o, rows...)
		for _, o.Concurrency = range []int{2, 7} {
			if got := store("", &o, rows...); got.err != nil || !bytes.Equal(got.data, want.data) {
				t.Errorf("%+v: other bytes than on one goroutine, error %v", o, got.err)
			}
		}
	}
}

func TestSortOfAnEncryptedFileSpillsNothingInTheClear(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc to read a file that has no name")
	}
	for _, e := range []*columnar.Encryption{nil, {Keys: &columnar.Keys{Footer: make([]byte, 16)}}} {
		o := columnar.WriterOptions{SortBy: []string{"Name"}, MemoryLimit: 256 << 10, TempDir: t.TempDir(), Encryption: e}
		w, err := columnar.NewWriter(io.Discard, parcelSchema(t), &o)
		if err != nil {
			t.Fatal(err)
		}
		defer w.Abort()
		if err := columnar.Write(w, parcels(20000)...); err != nil || len(openIn(o.TempDir)) != 1 {
			t.Fatalf("%v are open: %v", openIn(o.TempDir), err)
		}
		spilled, err := os.ReadFile(openIn(o.TempDir)[0])
		if clear := bytes.Contains(spilled, []byte("hush ")); err != nil || len(spilled) == 0 || clear != (e == nil) {
			t.Errorf("encrypted %t: %d bytes, in the clear %t: %v", e != nil, len(spilled), clear, err)
		}
	}
}

func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // empties the pools
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

// mostHeld writes some rows again and again, and returns the most that the writer
// held at twenty moments of it.
func mostHeld[T any](t *testing.T, o *columnar.WriterOptions, rows []T, times int) (most int64) {
	s, err := columnar.SchemaOf[T]()
	before := liveHeap()
	w, err2 := columnar.NewWriter(io.Discard, s, o)
	if err := errors.Join(err, err2); err != nil {
		t.Fatal(err)
	}
	for i := range times {
		columnar.Write(w, rows...)
		if i%(times/20) == 0 {
			most = max(most, liveHeap()-before)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return most
}

func TestWriterHoldsAboutOneRowGroup(t *testing.T) {
	if testing.Short() {
		t.Skip("writes 2 GB")
	}
	rows, random := make([]cell[[]byte], 100), rand.NewChaCha8([32]byte{})
	for i := range rows {
		rows[i].V = make([]byte, 40_000)
		random.Read(rows[i].V) // so that no codec makes them small
	}
	const rowGroup = 64 << 20
	held := mostHeld(t, nil, rows, 500)
	t.Logf("50,000 rows of 40 KB: %d MiB", held>>20)
	if held < rowGroup/2 || held > 3*rowGroup/2 {
		t.Fail()
	}
}

func TestWriterHoldsNoMoreForTenTimesTheRows(t *testing.T) {
	if testing.Short() {
		t.Skip("writes a million rows twice")
	}
	rows := parcels(5000)
	for _, o := range []*columnar.WriterOptions{{RowGroupBytes: 2 << 20}, {SortBy: []string{"Name"}, MemoryLimit: 8 << 20}} {
		// A short run has few groups, and so few chances to be seen while one is being written.
		few := max(mostHeld(t, o, rows, 20), mostHeld(t, o, rows, 20), mostHeld(t, o, rows, 20))
		many := mostHeld(t, o, rows, 200)
		t.Logf("sorted by %v: %d KiB, and then %d KiB", o.SortBy, few>>10, many>>10)
		if many > few+few/4 {
			t.Fail()
		}
	}
}

func TestOptionsHaveNames(t *testing.T) {
	got := fmt.Sprint(columnar.CarbonData, columnar.Format(9), columnar.Zstd, columnar.Uncompressed, columnar.Compression(0), columnar.Compression(9), columnar.DeltaLength, columnar.Encoding(9))
	if got != "CarbonData Format(9) zstd none default Compression(9) delta length Encoding(9)" {
		t.Error(got)
	}
}
