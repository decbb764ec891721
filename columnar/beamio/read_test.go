package beamio

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/rtrackers/offsetrange"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/storetest"
)

func TestReadGivesEachRowOnce(t *testing.T) {
	eachLayout(t, []string{"disk", "s3"}, func(t *testing.T, p place, o columnar.WriterOptions) {
		p.fill(t, sales(1000), o)
		got, _, err := runRead[sale](t, p.path, columnar.Query{})
		must.Succeed(t, err)
		checkRows(t, got, sales(1000))
	})
}

func TestReadPushesColumnsAndFiltersDown(t *testing.T) {
	eachLayout(t, []string{"disk"}, func(t *testing.T, p place, o columnar.WriterOptions) {
		p.fill(t, sales(1000), o)
		where := columnar.Where("id between ? and ? and city = ?", 310, 316, "São Paulo")
		_, wide, err := runRead[sale](t, p.path, columnar.Query{Where: where})
		must.Succeed(t, err)
		got, narrow, err := runRead[sale](t, p.path, columnar.Query{Where: where, Columns: []string{"id"}})
		must.Succeed(t, err)
		checkRows(t, got, []sale{{ID: 310}, {ID: 313}, {ID: 316}})
		if narrow["groups_read"] != 1 || narrow["rows_returned"] != 3 || narrow["bytes_read"] >= wide["bytes_read"] {
			t.Errorf("the counters are %v for one column, and %v for all", narrow, wide)
		}
	})
}

func TestReadOfNoRows(t *testing.T) {
	p := newPlace(t, "disk")
	p.fill(t, sales(10), columnar.WriterOptions{PartitionBy: []string{"city"}})
	for _, where := range []string{"false", "city = 'Rome'", "id < 0"} {
		got, _, err := runRead[sale](t, p.path, columnar.Query{Where: columnar.Where(where)})
		if err != nil || len(got) > 0 {
			t.Errorf("%s: got %v and %v", where, got, err)
		}
	}
	_, _, err := runRead[sale](t, p.path, columnar.Query{Where: columnar.Where("town = 'Rome'")})
	checkError(t, err, `no column "town"`)
}

func plan[T any](t *testing.T, from source) (spans []span) {
	must.Succeed(t, (&planFn[T]{from}).ProcessElement(t.Context(), nil, func(s span) { spans = append(spans, s) }))
	return spans
}

func readRange(t *testing.T, from source, s span, r offsetrange.Restriction) (rows []sale, err error) {
	f := &readFn[sale]{from} // as new as Beam may make it
	err = f.ProcessElement(t.Context(), f.CreateTracker(r), s, func(row sale) { rows = append(rows, row) })
	return rows, err
}

func TestInitialSplitsAndSizes(t *testing.T) {
	var f readFn[sale]
	s := span{Rows: []int64{500_000, 60_000, 0, 60_000, 100_000, 7}}
	var got []string
	for _, r := range f.SplitRestriction(s, f.CreateInitialRestriction(s)) {
		got = append(got, fmt.Sprint(r.Start, r.End, f.RestrictionSize(s, r)))
	}
	if want := []string{"0 1 500000", "1 4 120000", "4 5 100000", "5 6 7"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDynamicSplitSharesTheRows(t *testing.T) {
	eachLayout(t, []string{"disk"}, func(t *testing.T, p place, o columnar.WriterOptions) {
		p.fill(t, sales(1000), o)
		f := &readFn[sale]{source{Path: p.path, Where: "true"}}
		s := plan[sale](t, f.Source)[0]
		var got []sale
		pieces := 0
		for left := []offsetrange.Restriction{f.CreateInitialRestriction(s)}; len(left) > 0; left = left[1:] {
			tracker := f.CreateTracker(left[0])
			first := len(got)
			must.Succeed(t, f.ProcessElement(t.Context(), tracker, s, func(row sale) {
				got = append(got, row)
				if len(got) != first+5 {
					return
				}
				if _, rest, _ := tracker.TrySplit(0.5); rest != nil {
					left = append(left, rest.(offsetrange.Restriction))
				}
			}))
			if !tracker.IsDone() {
				t.Errorf("%v is not done", tracker)
			}
			pieces++
		}
		checkRows(t, got, sales(1000))
		if pieces < 3 {
			t.Errorf("there were %d pieces", pieces)
		}
	})
}

// restrictionsBegun counts those of all the plans in the cache.
func restrictionsBegun() (n int) {
	cache.Lock()
	defer cache.Unlock()
	for _, c := range cache.entries {
		n += c.uses
	}
	return n
}

// stall holds up the first row until another restriction has begun.
func stall(row sale) (sale, error) {
	for start := time.Now(); row.ID == 0 && restrictionsBegun() < 2; time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			return row, errors.New("the read was not split")
		}
	}
	return row, nil
}

func init() { beam.RegisterFunction(stall) }

// So few rows start as one restriction. Prism splits a bundle that makes no progress.
func TestPrismSplitsAStalledRead(t *testing.T) {
	p := newPlace(t, "disk")
	p.fill(t, sales(1000), columnar.WriterOptions{})
	cache.Lock()
	clear(cache.entries)
	cache.Unlock()
	got, _, err := run[sale](t, func(s beam.Scope) beam.PCollection {
		return beam.ParDo(s, stall, must.Get(Read[sale](s, p.path, columnar.Query{})))
	})
	must.Succeed(t, err)
	checkRows(t, got, sales(1000))
}

func TestWorkerOpensTheTableOnce(t *testing.T) {
	for _, format := range formats {
		p := newPlace(t, "s3")
		p.fill(t, sales(30_000), columnar.WriterOptions{Format: format, PartitionBy: []string{"city"}})
		from := source{Path: p.path, Where: "city != 'Oslo'"}
		p.server.SetHook(nil)
		spans := plan[sale](t, from)
		planning, _ := p.server.Requests()
		p.server.SetHook(nil)
		var got []sale
		for _, s := range spans {
			for i := range int64(len(s.Rows)) {
				got = append(got, must.Get(readRange(t, from, s, offsetrange.Restriction{Start: i, End: i + 1}))...)
			}
		}
		checkRows(t, got, slices.DeleteFunc(sales(30_000), func(s sale) bool { return s.City == "Oslo" }))
		reading, _ := p.server.Requests()
		listings := func(requests []string) int { return strings.Count(fmt.Sprint(requests), "list-type") }
		if len(spans) < 2 || listings(planning) == 0 || listings(reading) != listings(planning) {
			t.Errorf("%v: %d spans took %d listings, and planning took %d", format, len(spans), listings(reading), listings(planning))
		}
		if format == columnar.Parquet && strings.Contains(fmt.Sprint(planning, reading), "Oslo") {
			t.Error("a partition that the filter rules out was fetched")
		}
	}
}

func TestChangedTableIsAnError(t *testing.T) {
	eachLayout(t, []string{"disk", "s3", "az", "webhdfs"}, func(t *testing.T, p place, o columnar.WriterOptions) {
		p.fill(t, sales(300), o)
		from := source{Path: p.path, Where: "true"}
		s := plan[sale](t, from)[0]
		p.fill(t, sales(301)[1:], o)
		got, err := readRange(t, from, s, offsetrange.Restriction{End: 1})
		checkError(t, err, "the table has changed")
		checkRows(t, got, nil)
	})
}

// Two values change places, so the file has the same size and the same footer.
func TestChangeThatNoFooterShowsIsAnError(t *testing.T) {
	for _, kind := range []string{"disk", "s3", "az", "webhdfs"} {
		for _, isOpen := range []bool{false, true} {
			p := newPlace(t, kind)
			o := columnar.WriterOptions{Compression: columnar.Uncompressed}
			rows := make([]sale, 100)
			for i := range rows {
				rows[i] = sale{ID: int64(i), Note: fmt.Sprintf("%04d", i) + strings.Repeat("x", 4000)}
			}
			p.fill(t, rows, o)
			from := source{Path: p.path, Where: "true"}
			s := plan[sale](t, from)[0]
			before := must.Get(openSnapshot[sale](t.Context(), from))
			if isOpen {
				must.Get(readRange(t, from, s, offsetrange.Restriction{End: 1}))
			}
			rows[5].ID, rows[6].ID = 6, 5
			p.fill(t, rows, o)
			after := must.Get(openSnapshot[sale](t.Context(), from))
			if !reflect.DeepEqual(before.splits, after.splits) {
				t.Fatal("the footer shows the change")
			}
			must.Succeed(t, before.Close(), after.Close())
			got, err := readRange(t, from, s, offsetrange.Restriction{End: 1})
			if err == nil && (!isOpen || got[5].ID != 5) { // an open file may still give the planned rows
				t.Errorf("%s, open %v: there is no error", kind, isOpen)
			}
		}
	}
}

func TestFailedReadCanBeRetried(t *testing.T) {
	p := newPlace(t, "s3")
	p.fill(t, sales(200), columnar.WriterOptions{Format: columnar.CarbonData})
	from := source{Path: p.path, Where: "true"}
	s := plan[sale](t, from)[0]
	p.server.SetHook(func(w http.ResponseWriter, _ *http.Request, _ int, _ http.HandlerFunc) {
		storetest.Refuse(w, http.StatusInternalServerError, "InternalError")
	})
	_, err := readRange(t, from, s, offsetrange.Restriction{End: 2})
	checkError(t, err, "InternalError")
	p.server.SetHook(nil)
	checkRows(t, must.Get(readRange(t, from, s, offsetrange.Restriction{End: 2})), sales(200))
}

func TestColumnOfOnlyAnotherPartitionIsNull(t *testing.T) {
	type old struct{ ID int64 }
	type later struct {
		ID   int64
		Note *string
	}
	dir := t.TempDir()
	must.Succeed(t, os.Mkdir(filepath.Join(dir, "year=1"), 0o777), os.Mkdir(filepath.Join(dir, "year=2"), 0o777),
		columnar.WriteFile(filepath.Join(dir, "year=1/a.parquet"), []old{{1}}, nil),
		columnar.WriteFile(filepath.Join(dir, "year=2/a.parquet"), []later{{2, new("x")}}, nil))
	f := &readFn[later]{source{Path: dir, Where: "year = 1"}}
	s := plan[later](t, f.Source)[0]
	var got []later
	must.Succeed(t, f.ProcessElement(t.Context(), f.CreateTracker(f.CreateInitialRestriction(s)), s, func(row later) { got = append(got, row) }))
	if !slices.Equal(got, []later{{ID: 1}}) {
		t.Errorf("got %v", got)
	}
}

func TestReadRefusesWhatItCannotDo(t *testing.T) {
	_, s := beam.NewPipelineWithRoot()
	for _, q := range []columnar.Query{{Limit: 1}, {Offset: 1}, {Stats: new(columnar.Stats)}, columnar.Query{}.Within(nil)} {
		if _, err := Read[sale](s, "table", q); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%+v: %v", q, err)
		}
	}
	_, err := Read[sale](s, "table", columnar.Query{Where: columnar.Where("id >")})
	checkError(t, err, "position")
	_, err = Read[place](s, "table", columnar.Query{})
	checkError(t, err, "call beamio.Register[beamio.place]")
}
