package columnar_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

var errSourceDown = errors.New("the source is down")

// A flakySource fails one read, counted from 1, after filling half of it with rubbish.
type flakySource struct {
	*bytes.Reader
	failAt int64
	reads  atomic.Int64
}

func (s *flakySource) ReadAt(p []byte, off int64) (int, error) {
	if s.reads.Add(1) == s.failAt {
		return copy(p, bytes.Repeat([]byte{0xa5}, len(p)/2)), errSourceDown
	}
	return s.Reader.ReadAt(p, off)
}

// writeIndexed writes three groups with every index that the format has.
func writeIndexed(t *testing.T, path string, f columnar.Format) []byte {
	const groupRows = 400
	r, groups := rand.New(rand.NewPCG(3, 9)), make([]string, 3)
	for g := range groups {
		var rows strings.Builder
		for i := range groupRows {
			noise := make([]byte, 100)
			for j := range noise {
				noise[j] = byte(r.Uint32())
			}
			fmt.Fprintf(&rows, `{"id":%d,"city":"c%d","token":%d,"stops":[%d,null],"noise":"%x"}`+"\n", g*groupRows+i, i%7, 7919*(g*groupRows+i)%10007, i, noise)
		}
		groups[g] = rows.String()
	}
	tabletest.WriteJSON(t, path, "id: int64, city: string, token: int64, stops: list<int32>, noise: string", groups...)
	table := tabletest.Open(t, path, nil)
	o := &columnar.WriterOptions{Format: f, PageBytes: 16 << 10, RowGroupBytes: 90 << 10, SortBy: []string{"id"}, Bloom: []string{"token"}}
	if f == columnar.CarbonData {
		o.Bloom = nil
		o.SortBy = []string{"id", "city"}
		o.Inverted = []string{"city"}
	}
	var file bytes.Buffer
	w, err := columnar.NewWriter(&file, table.Schema(), o)
	must.Succeed(t, err)
	must.Succeed(t, errors.Join(w.WriteBatch(tabletest.Load(t, table)), w.Close()))
	return file.Bytes()
}

var failureQueries = []columnar.Query{
	{},
	{Offset: 500, Limit: 400},
	{Where: columnar.Where("id = 777")},
	{Where: columnar.Where("token in (7919, 5831, 1)")},
	{Where: columnar.Where("city = 'c3' and id > 300 or token < 50"), Columns: []string{"stops", "noise"}},
}

// rowsUntilError returns the rows that a scan delivers, and the error that ends it.
func rowsUntilError(t *testing.T, table *columnar.Table, q columnar.Query) (rows []byte, last error) {
	schema, err := table.Select(q.Columns)
	must.Succeed(t, err)
	for b, err := range table.Batches(t.Context(), q) {
		if last != nil {
			t.Fatalf("the scan goes on after %v", last)
		}
		last = err
		if err == nil {
			rows = rowtest.Append(rows, schema, b)
		}
	}
	return rows, last
}

// failRead runs q on a source whose read n fails, and reports whether there was
// such a read. The bubble fails the test if a goroutine is left waiting.
func failRead(t *testing.T, file, want []byte, o *columnar.Options, q columnar.Query, n int64) (reached bool) {
	synctest.Test(t, func(t *testing.T) {
		src := &flakySource{Reader: bytes.NewReader(file), failAt: n}
		table, err := columnar.OpenSources(t.Context(), o, src)
		var got []byte
		if err == nil {
			got, err = rowsUntilError(t, table, q)
		}
		reads := src.reads.Load()
		synctest.Wait()
		if src.reads.Load() != reads {
			t.Errorf("read %d: the source is read after the scan has ended", n)
		}
		reached = reads >= n
		e, placed := errors.AsType[*columnar.Error](err)
		switch {
		case err == nil && !bytes.Equal(got, want): // a read made in case it is needed may fail unseen
			t.Fatalf("read %d: no error, and %d bytes of rows for %d", n, len(got), len(want))
		case err != nil && (!errors.Is(err, errSourceDown) || errors.Is(err, columnar.ErrCorrupt) || !placed || e.File == ""):
			t.Fatalf("read %d: %v", n, err)
		case !bytes.HasPrefix(want, got):
			t.Fatalf("read %d: wrong rows before %v", n, err)
		}
		src.failAt = 0
		if table != nil {
			if again, err := rowsUntilError(t, table, q); err != nil || !bytes.Equal(again, want) {
				t.Fatalf("read %d: the table remembers the failure: %v", n, err)
			}
		}
	})
	return reached
}

func TestEachReadOfASourceFailsInTurn(t *testing.T) {
	for format, name := range []string{columnar.Parquet: "parquet", columnar.CarbonData: "carbondata"} {
		file := writeIndexed(t, filepath.Join(t.TempDir(), "t"), columnar.Format(format))
		sound, err := columnar.OpenSources(t.Context(), nil, bytes.NewReader(file))
		must.Succeed(t, err)
		for i, q := range failureQueries {
			t.Run(fmt.Sprint(name, i), func(t *testing.T) {
				want := []byte(tabletest.Rows(t, sound, q))
				// With little memory, reads are many and small.
				for _, o := range []*columnar.Options{{Concurrency: 3}, {Concurrency: 1, MemoryLimit: []int64{columnar.Parquet: 600 << 10, columnar.CarbonData: 2 << 20}[format]}} {
					n := int64(1)
					for failRead(t, file, want, o, q, n) {
						n++
					}
					t.Logf("%d reads", n-1)
					if n < 3 || len(want) == 0 {
						t.Errorf("only %d reads, for %d bytes of rows", n-1, len(want))
					}
				}
			})
		}
		t.Run(name+" verify", func(t *testing.T) {
			for n := int64(1); ; n++ {
				src := &flakySource{Reader: bytes.NewReader(file), failAt: n}
				table, err := columnar.OpenSources(t.Context(), nil, src)
				if err == nil {
					err = table.Verify(t.Context())
				}
				if src.reads.Load() < n {
					must.Succeed(t, err)
					break
				}
				if !errors.Is(err, errSourceDown) {
					t.Fatalf("read %d: %v", n, err)
				}
			}
		})
	}
}

// A file on disk is read a page at a time, and cutting it short fails those reads.
func TestAFileThatShrinksLeaksNothing(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("descriptors are counted in /proc")
	}
	descriptors := func() int {
		open, err := os.ReadDir("/proc/self/fd")
		must.Succeed(t, err)
		return len(open)
	}
	for _, format := range []columnar.Format{columnar.Parquet, columnar.CarbonData} {
		dir := t.TempDir()
		file, path := writeIndexed(t, filepath.Join(t.TempDir(), "t"), format), filepath.Join(dir, "b")
		must.Succeed(t, errors.Join(os.WriteFile(filepath.Join(dir, "a"), file, 0o666), os.WriteFile(path, file, 0o666)))
		sound := tabletest.Open(t, dir, nil)
		var wants [][]byte
		for _, q := range failureQueries {
			wants = append(wants, []byte(tabletest.Rows(t, sound, q)))
		}
		before, failures := descriptors(), 0
		for size := 0; size < len(file); size += len(file) / 12 {
			must.Succeed(t, os.WriteFile(path, file, 0o666))
			synctest.Test(t, func(t *testing.T) {
				table := tabletest.Open(t, dir, &columnar.Options{Concurrency: 3})
				must.Succeed(t, os.Truncate(path, int64(size)))
				for i, q := range failureQueries {
					got, err := rowsUntilError(t, table, q)
					if err != nil {
						failures++
					}
					if !bytes.HasPrefix(wants[i], got) || err == nil && len(got) < len(wants[i]) || err != nil && !strings.Contains(err.Error(), "has changed") {
						t.Errorf("query %d of %d bytes: %d bytes of rows, and %v", i, size, len(got), err)
					}
				}
			})
			if table, err := columnar.Open(t.Context(), dir, nil); err == nil && size > 0 { // Spark skips an empty file
				t.Errorf("%d bytes open as %d rows", size, table.NumRows())
			}
		}
		if after := descriptors(); after > before || failures < 12 {
			t.Errorf("%d descriptors became %d, in %d failures", before, after, failures)
		}
	}
}
