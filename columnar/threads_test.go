package columnar_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

type logLine struct {
	ID   int64
	Text string
	Tags []int32
}

// writeLog writes one row group whose text is most of the work, in pages that workers share.
func writeLog(t *testing.T, o columnar.WriterOptions) (path string, rows []logLine) {
	r := rand.New(rand.NewPCG(4, 4))
	for i := range int64(40_000) {
		rows = append(rows, logLine{i, fmt.Sprintf("%050d", r.Int64()), make([]int32, i%3)})
	}
	path, o.PageBytes = filepath.Join(t.TempDir(), "t"), 64<<10
	w := must.Get(columnar.Create(path, must.Get(columnar.SchemaOf[logLine]()), &o))
	must.Succeed(t, columnar.Write(w, rows...), w.Close())
	return path, rows
}

func readLog(t *testing.T, path string, o columnar.Options, q columnar.Query) (rows []logLine, _ error) {
	for row, err := range columnar.Rows[logLine](t.Context(), tabletest.Open(t, path, &o), q) {
		if err != nil {
			return rows, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func TestRowsDoNotDependOnTheWorkers(t *testing.T) {
	keys := &columnar.Keys{Footer: make([]byte, 16)}
	for _, o := range []columnar.WriterOptions{{}, {PageV2: true, Compression: columnar.Zstd}, {Encryption: &columnar.Encryption{Keys: keys}}} {
		path, want := writeLog(t, o)
		options := columnar.Options{Keys: keys, AllowPlain: true}
		gaps := columnar.Query{Where: columnar.Where("Text like '%1' or ID < 20000")}
		some := slices.DeleteFunc(slices.Clone(want), func(l logLine) bool { return l.ID >= 20000 && !strings.HasSuffix(l.Text, "1") })
		for _, options.Concurrency = range []int{1, 2, 64} {
			if got, err := readLog(t, path, options, columnar.Query{}); !reflect.DeepEqual(got, want) {
				t.Errorf("%+v on %d workers: %d rows; %v", o, options.Concurrency, len(got), err)
			}
			if got, err := readLog(t, path, options, gaps); !reflect.DeepEqual(got, some) {
				t.Errorf("%+v on %d workers, filtered: %d rows; %v", o, options.Concurrency, len(got), err)
			}
		}
	}
}

func TestErrorsDoNotDependOnTheWorkers(t *testing.T) {
	path, _ := writeLog(t, columnar.WriterOptions{})
	type narrow struct{ ID int16 }
	rows := 0
	for _, err := range columnar.Rows[narrow](t.Context(), tabletest.Open(t, path, &columnar.Options{Concurrency: 8}), columnar.Query{}) {
		if err == nil {
			rows++
		} else if !strings.Contains(err.Error(), "row 32768") {
			t.Error(err)
		}
	}
	if rows != 32768 {
		t.Errorf("%d rows fit an int16", rows)
	}

	data := must.Get(os.ReadFile(path))
	data[len(data)*2/3] ^= 1
	must.Succeed(t, os.WriteFile(path, data, 0o666))
	want, wantErr := readLog(t, path, columnar.Options{Concurrency: 1}, columnar.Query{})
	got, err := readLog(t, path, columnar.Options{Concurrency: 8}, columnar.Query{})
	if !errors.Is(err, columnar.ErrCorrupt) || err.Error() != wantErr.Error() || len(got) != len(want) {
		t.Errorf("%d rows and %v; one worker gives %d and %v", len(got), err, len(want), wantErr)
	}
}

func tableOf[T any](t *testing.T, rows []T) *columnar.Table {
	path := filepath.Join(t.TempDir(), "t")
	w := must.Get(columnar.Create(path, must.Get(columnar.SchemaOf[T]()), nil))
	must.Succeed(t, columnar.Write(w, rows...), w.Close())
	return tabletest.Open(t, path, &columnar.Options{MemoryLimit: 16 << 20})
}

func TestRowsExpandFewDictionaryCodesAtOnce(t *testing.T) {
	type row struct {
		Image  []byte
		Images [][]byte
	}
	const small, large = 40_000, 600
	image := make([]byte, 100_000)
	rows := slices.Repeat([]row{{image[:1], [][]byte{image[:1]}}}, small) // which start the workers
	rows = append(rows, slices.Repeat([]row{{image, [][]byte{image}}}, large)...)
	table := tableOf(t, rows)
	for _, workers := range []int{1, 8} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for r, err := range columnar.Rows[row](t.Context(), table, columnar.Query{Concurrency: workers}) {
			must.Succeed(t, err)
			if len(r.Image) > 1 {
				break
			}
			runtime.Gosched()
		}
		runtime.ReadMemStats(&after)
		if n := after.TotalAlloc - before.TotalAlloc; n > 24<<20 {
			t.Errorf("%d workers allocated %d bytes", workers, n)
		}
	}
}

func TestExtremesOfASharedValueStopAtTheLimit(t *testing.T) {
	type row struct {
		ID   int
		Text string
	}
	rows, text := make([]row, 1000), strings.Repeat("x", 200_000)
	for i := range rows {
		rows[i] = row{i, text}
	}
	table := tableOf(t, rows)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := table.Aggregate(t.Context(), columnar.Query{}, []string{"ID"}, "min(Text)", "max(Text)")
	runtime.ReadMemStats(&after)
	if n := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, columnar.ErrLimit) || n > 48<<20 {
		t.Errorf("allocated %d bytes: %v", n, err)
	}
}

// A scarceFS has one descriptor.
type scarceFS struct {
	fstest.MapFS
	taken atomic.Bool
}

type scarceFile struct {
	fs.File
	io.ReaderAt
	taken *atomic.Bool
}

func (s *scarceFS) Open(name string) (fs.File, error) {
	if s.taken.Swap(true) {
		return nil, syscall.EMFILE
	}
	time.Sleep(time.Second) // so that another worker comes meanwhile
	f := must.Get(s.MapFS.Open(name))
	return scarceFile{f, f.(io.ReaderAt), &s.taken}, nil
}

func (f scarceFile) Close() error {
	f.taken.Store(false)
	return nil
}

func TestOpeningNeedsOnlyOneDescriptor(t *testing.T) {
	file := &fstest.MapFile{Data: must.Get(os.ReadFile("../testdata/trips.parquet"))}
	scarce := &scarceFS{MapFS: fstest.MapFS{}}
	for i := range 20 {
		scarce.MapFS[fmt.Sprint(i, ".parquet")] = file
	}
	synctest.Test(t, func(t *testing.T) {
		table, err := columnar.OpenFS(t.Context(), scarce, "*.parquet", &columnar.Options{Concurrency: 8})
		must.Succeed(t, err)
		must.Succeed(t, table.Close())
	})
}
