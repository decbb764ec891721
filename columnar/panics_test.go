package columnar_test

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

var errThrown = errors.New("thrown")

// outcome runs f on a goroutine of its own, and tells how that ended.
func outcome(f func()) (returned bool, thrown error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() { thrown, _ = recover().(error) }()
		f()
		returned = true
	}()
	<-done
	return returned, thrown
}

func TestPanicsAndExitsReachTheCallerOfEach(t *testing.T) {
	defer func(was int64) { scan.TaskRows = was }(scan.TaskRows)
	scan.TaskRows = 1
	for _, groupBytes := range []int64{0, 32 << 10} {
		path, _ := writeLog(t, columnar.WriterOptions{RowGroupBytes: groupBytes})
		table := tabletest.Open(t, path, &columnar.Options{Concurrency: 2})
		for _, want := range []error{errThrown, nil} {
			for last := range int64(8) {
				synctest.Test(t, func(t *testing.T) {
					var calls atomic.Int64
					visit := func(int, *column.Batch) error {
						call := calls.Add(1)
						time.Sleep(time.Second) // so that the other worker has its turn
						switch {
						case call != last+1:
						case want == nil:
							runtime.Goexit()
						default:
							panic(want)
						}
						return nil
					}
					returned, got := outcome(func() { t.Log(table.Each(t.Context(), columnar.Query{}, visit)) })
					if returned || !errors.Is(got, want) || calls.Load() > last+4 {
						t.Errorf("call %d of %d: returned %v, panicked with %v, want %v", last+1, calls.Load(), returned, got, want)
					}
				})
			}
		}
	}
}

// A brittleID cannot parse one number.
type brittleID struct{}

func (*brittleID) UnmarshalText(text []byte) error {
	if string(text) == "150000" {
		panic(errThrown)
	}
	return nil
}

func TestAPanicInUnmarshalTextComesInItsTurn(t *testing.T) {
	rows := make([]struct{ ID string }, 200_000)
	for i := range rows {
		rows[i].ID = strconv.Itoa(i)
	}
	table := tableOf(t, rows)
	var want int
	for _, workers := range []int{1, 2, 8} {
		n := 0
		_, got := outcome(func() {
			for range columnar.Rows[struct{ ID brittleID }](t.Context(), table, columnar.Query{Concurrency: workers}) {
				n++
			}
		})
		want = cmp.Or(want, n)
		if got != errThrown || n != want {
			t.Errorf("%d workers: %v after %d rows, want %d", workers, got, n, want)
		}
	}
}

// A brittleFile is a Source, and the one file of an fs.FS. It is not known to be local, so a
// planner reads it, on goroutines of its own.
type brittleFile struct {
	*bytes.Reader
	fs.File
	reads atomic.Int64 // that are left, up to the one that panics
}

func (f *brittleFile) Read([]byte) (int, error)     { return 0, errors.ErrUnsupported }
func (f *brittleFile) Open(string) (fs.File, error) { return f, nil }

func (f *brittleFile) ReadAt(p []byte, off int64) (int, error) {
	if f.reads.Add(-1) == 0 {
		panic(errThrown)
	}
	return f.Reader.ReadAt(p, off)
}

func TestAPanicInASourceReachesTheCaller(t *testing.T) {
	path, _ := writeLog(t, columnar.WriterOptions{RowGroupBytes: 32 << 10})
	data := must.Get(os.ReadFile(path))
	file := &brittleFile{Reader: bytes.NewReader(data), File: must.Get(fstest.MapFS{"log": {Data: data}}.Open("log"))}
	for name, open := range map[string]func(*columnar.Options) (*columnar.Table, error){
		"Source": func(o *columnar.Options) (*columnar.Table, error) { return columnar.OpenSources(t.Context(), o, file) },
		"fs.FS": func(o *columnar.Options) (*columnar.Table, error) {
			return columnar.OpenFS(t.Context(), file, "log", o)
		},
	} {
		for _, workers := range []int{1, 4} {
			table := must.Get(open(&columnar.Options{Concurrency: workers}))
			each := func() {
				t.Log(table.Each(t.Context(), columnar.Query{}, func(int, *column.Batch) error { return nil }))
			}
			batches := func() {
				for range table.Batches(t.Context(), columnar.Query{}) {
				}
			}
			for i, read := range []func(){each, batches} {
				for last := range int64(3) {
					file.reads.Store(last + 1)
					if returned, got := outcome(read); returned || !errors.Is(got, errThrown) {
						t.Errorf("%s, %d workers, way %d, read %d: returned %v, panicked with %v", name, workers, i, last+1, returned, got)
					}
				}
			}
			must.Succeed(t, table.Verify(t.Context()), table.Close())
		}
	}
}
