package beamio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/jobopts"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/remote"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/storetest"
)

type sale struct {
	ID   int64  `column:"id"`
	Note string `column:"note"`
	City string `column:"city"`
}

func init() {
	Register[sale]()
	RegisterRemote(func(string) *remote.Options { return &remote.Options{Attempts: 1} }) // so that one fault fails a bundle
}

func TestMain(m *testing.M) {
	*jobopts.EnvironmentType = "loopback" // the workers are this process
	beam.Init()
	log.SetOutput(io.Discard)
	slog.SetDefault(slog.New(slog.DiscardHandler))
	m.Run()
}

var formats = []columnar.Format{columnar.Parquet, columnar.CarbonData}

func sales(n int) []sale {
	rows := make([]sale, n)
	for i := range rows {
		rows[i] = sale{int64(i), fmt.Sprint("note ", i*7919), []string{"Oslo", "São Paulo", "a/b"}[i%3]}
	}
	return rows
}

// A place is a table's path, on disk or on a server.
type place struct {
	path   string
	server *storetest.Server
}

func newPlace(t *testing.T, kind string) place {
	if kind == "disk" {
		return place{path: filepath.Join(t.TempDir(), "table")}
	}
	server := storetest.New(t, kind)
	return place{server.URL + "/table", server}
}

// eachLayout runs a test in both formats, with and without partitions, in each kind of place.
func eachLayout(t *testing.T, kinds []string, test func(*testing.T, place, columnar.WriterOptions)) {
	for _, kind := range kinds {
		for _, format := range formats {
			for _, keys := range [][]string{nil, {"city"}} {
				t.Run(fmt.Sprint(kind, " ", format, keys), func(t *testing.T) {
					test(t, newPlace(t, kind), columnar.WriterOptions{Format: format, PartitionBy: keys})
				})
			}
		}
	}
}

// fill writes a table with no pipeline, and ends a group after each 100 rows.
func (p place) fill(t *testing.T, rows []sale, o columnar.WriterOptions) {
	schema := must.Get(columnar.SchemaOf[sale]())
	var w *columnar.Writer
	if p.server == nil {
		w = must.Get(columnar.Create(p.path, schema, &o))
	} else {
		w = must.Get(columnar.CreateFS(t.Context(), must.Get(openStore(t.Context(), p.path)), ".", schema, &o))
	}
	for some := range slices.Chunk(rows, 100) {
		must.Succeed(t, columnar.Write(w, some...), w.Flush())
	}
	must.Succeed(t, w.Close())
}

// rows reads a table with no pipeline.
func (p place) rows(ctx context.Context) (rows []sale, err error) {
	table, _, err := openTable(ctx, p.path, nil)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	for row, err := range columnar.Rows[sale](ctx, table, columnar.Query{}) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, table.Verify(ctx)
}

// contents has every file, by its name in the table, and on disk every empty folder.
func (p place) contents() map[string]string {
	all := map[string]string{}
	if p.server != nil {
		for key, data := range p.server.Objects() {
			all[strings.TrimPrefix(key, "table/")] = string(data)
		}
		return all
	}
	_ = filepath.WalkDir(p.path, func(path string, e fs.DirEntry, err error) error {
		if err == nil && (!e.IsDir() || len(must.Get(os.ReadDir(path))) == 0) {
			data, _ := os.ReadFile(path)
			all[filepath.ToSlash(must.Get(filepath.Rel(p.path, path)))] = string(data)
		}
		return err
	})
	return all
}

// checkTable wants just those rows, in just the files that Write has named.
func (p place) checkTable(t *testing.T, want []sale, names []string, o columnar.WriterOptions) {
	t.Helper()
	got, err := p.rows(t.Context())
	must.Succeed(t, err)
	checkRows(t, got, want)
	if o.Format == columnar.Parquet {
		names = append(slices.Clip(names), "_SUCCESS")
	}
	contents := p.contents()
	for _, name := range names {
		if _, ok := contents[name]; !ok {
			t.Errorf("%s is missing", name)
		}
		delete(contents, name)
	}
	for name := range contents {
		t.Errorf("%s is left over", name)
	}
}

func (p place) checkUnreadable(t *testing.T) {
	t.Helper()
	if rows, err := p.rows(t.Context()); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrExist) {
		t.Errorf("an unfinished table gives %d rows and the error %v", len(rows), err)
	}
}

func checkRows(t *testing.T, got, want []sale) {
	t.Helper()
	slices.SortFunc(got, func(a, b sale) int { return cmp.Compare(a.ID, b.ID) })
	if !slices.Equal(got, want) {
		t.Errorf("got %d rows, which are not the %d that are wanted", len(got), len(want))
	}
}

func checkError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

// collected is what collect has seen in the current run. The workers are in this process.
var collected []beam.T

func collect(_ int, next func(*beam.T) bool) { collected = slices.Collect(values(next)) }

func init() { beam.RegisterFunction(collect) }

// run runs a pipeline on Prism, and returns its result after a shuffle, and its counters.
func run[T any](t *testing.T, build func(beam.Scope) beam.PCollection) (all []T, counters map[string]int64, err error) {
	p, s := beam.NewPipelineWithRoot()
	beam.ParDo0(s, collect, beam.GroupByKey(s, beam.AddFixedKey(s, build(s))))
	collected = nil
	result, err := prism.Execute(t.Context(), p)
	if err != nil {
		return nil, nil, err
	}
	for _, v := range collected {
		all = append(all, v.(T))
	}
	counters = map[string]int64{}
	for _, c := range result.Metrics().AllMetrics().Counters() {
		counters[c.Name()] += c.Result()
	}
	return all, counters, nil
}

func runRead[T any](t *testing.T, path string, q columnar.Query) ([]T, map[string]int64, error) {
	return run[T](t, func(s beam.Scope) beam.PCollection { return must.Get(Read[T](s, path, q)) })
}

func runWrite[T any](t *testing.T, path string, rows []T, o columnar.WriterOptions) (names []string, err error) {
	names, _, err = run[string](t, func(s beam.Scope) beam.PCollection {
		return must.Get(Write[T](s, path, beam.CreateList(s, rows), &WriteOptions{o, 3}))
	})
	return names, err
}

// iterate is the iterator that Beam would give for these values.
func iterate[T any](all []T) func(*T) bool {
	return func(v *T) bool {
		if len(all) == 0 {
			return false
		}
		*v, all = all[0], all[1:]
		return true
	}
}
