package beamio

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/mtime"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/storetest"
)

var everywhere = append([]string{"disk"}, storetest.Kinds...)

func TestWriteMakesATable(t *testing.T) {
	eachLayout(t, everywhere, func(t *testing.T, p place, o columnar.WriterOptions) {
		rows := slices.Insert(sales(300), 0, sales(1)...) // equal rows are both kept
		names := must.Get(runWrite(t, p.path, rows, o))
		p.checkTable(t, rows, names, o)
		if want := 3 * (1 + int(o.Format)) * (1 + 2*len(o.PartitionBy)); len(names) != want {
			t.Errorf("three shards made %d files, want %d", len(names), want)
		}
	})
}

func TestWriteOfNoRowsMakesAnEmptyTable(t *testing.T) {
	eachLayout(t, []string{"disk", "s3"}, func(t *testing.T, p place, o columnar.WriterOptions) {
		p.checkTable(t, nil, must.Get(runWrite(t, p.path, []sale{}, o)), o)
		got, _, err := runRead[sale](t, p.path, columnar.Query{})
		must.Succeed(t, err)
		checkRows(t, got, nil)
	})
}

func TestEmptyShardMakesNoFile(t *testing.T) {
	for _, row := range sales(3) {
		p := newPlace(t, "disk")
		if names := must.Get(runWrite(t, p.path, []sale{row}, columnar.WriterOptions{PartitionBy: []string{"city"}})); len(names) != 1 {
			t.Errorf("one row made %q", names)
		}
	}
}

func TestExistingOutputIsLeftWhole(t *testing.T) {
	eachLayout(t, []string{"disk", "s3", "webhdfs"}, func(t *testing.T, p place, o columnar.WriterOptions) {
		p.fill(t, sales(10), o)
		before := p.contents()
		_, err := runWrite(t, p.path, sales(20), o)
		checkError(t, err, "the output exists")
		if !maps.Equal(p.contents(), before) {
			t.Error("the output has changed")
		}
	})
}

func TestCreateCanReplaceTheTable(t *testing.T) {
	eachLayout(t, []string{"disk"}, func(t *testing.T, p place, o columnar.WriterOptions) {
		must.Get(runWrite(t, p.path, sales(20), o))
		o.FileBytes = 1 << 30
		p.fill(t, sales(5), o)
		checkRows(t, must.Get(p.rows(t.Context())), sales(5))
	})
}

var failures atomic.Int32

// failOnce fails the bundle that first has a certain row.
func failOnce(row sale) (sale, error) {
	if row.ID == 150 && failures.Add(1) == 1 {
		return row, errors.New("a passing fault")
	}
	return row, nil
}

func stamp(row sale) (beam.EventTime, sale) { return mtime.FromMilliseconds(row.ID * 1000), row }

func init() {
	beam.RegisterFunction(failOnce)
	beam.RegisterFunction(stamp)
}

// Prism does not retry a bundle, but fails the job. So here the job is run again, and retry_test.go
// does to the DoFns what other runners do.
func TestJobWithABundleThatFailsOnce(t *testing.T) {
	eachLayout(t, []string{"disk", "s3"}, func(t *testing.T, p place, o columnar.WriterOptions) {
		in := newPlace(t, "disk")
		in.fill(t, sales(300), o)
		failures.Store(0)
		build := func(s beam.Scope) beam.PCollection {
			rows := beam.ParDo(s, failOnce, must.Get(Read[sale](s, in.path, columnar.Query{})))
			return must.Get(Write[sale](s, p.path, rows, &WriteOptions{o, 3}))
		}
		_, _, err := run[string](t, build)
		checkError(t, err, "a passing fault")
		p.checkUnreadable(t)
		names, _, err := run[string](t, build)
		must.Succeed(t, err)
		p.checkTable(t, sales(300), names, o)
	})
}

func TestJobWithAShardThatFails(t *testing.T) {
	eachLayout(t, []string{"disk", "s3"}, func(t *testing.T, p place, o columnar.WriterOptions) {
		bad := sales(300)
		bad[299].Note = "\xff"
		_, err := runWrite(t, p.path, bad, o)
		checkError(t, err, "UTF-8")
		p.checkUnreadable(t)
		names := must.Get(runWrite(t, p.path, sales(300), o))
		p.checkTable(t, sales(300), names, o)
	})
}

func TestWindowsShareOneTable(t *testing.T) {
	p := newPlace(t, "disk")
	names, _, err := run[string](t, func(s beam.Scope) beam.PCollection {
		rows := beam.WindowInto(s, window.NewFixedWindows(10*time.Second), beam.ParDo(s, stamp, beam.CreateList(s, sales(100))))
		return must.Get(Write[sale](s, p.path, rows, nil))
	})
	must.Succeed(t, err)
	p.checkTable(t, sales(100), names, columnar.WriterOptions{})
}

func TestOptionsReachTheShards(t *testing.T) {
	p := newPlace(t, "disk")
	o := columnar.WriterOptions{SortBy: []string{"id:desc"}, Metadata: map[string]string{"owner": "me"}, Notice: func(string) {}}
	for _, name := range must.Get(runWrite(t, p.path, sales(100), o)) {
		rows := must.Get(columnar.ReadFile[sale](t.Context(), p.path+"/"+name))
		table := must.Get(columnar.Open(t.Context(), p.path+"/"+name, nil))
		if table.Metadata()["owner"] != "me" || !slices.IsSortedFunc(rows, func(a, b sale) int { return int(b.ID - a.ID) }) {
			t.Errorf("%s has %v and %v", name, table.Metadata(), rows)
		}
		table.Close()
	}
}

// Java refuses a table whose files disagree.
func TestShardsAgreeOnLongStrings(t *testing.T) {
	p := newPlace(t, "disk")
	rows := sales(100)
	rows[7].Note = strings.Repeat("x", 8001)
	rows[8].City = strings.Repeat("y", 8001) // a sort column cannot be long
	o := columnar.WriterOptions{Format: columnar.CarbonData, SortBy: []string{"city"}}
	names := must.Get(runWrite(t, p.path, rows, o))
	p.checkTable(t, rows, names, o)
	for _, name := range names[3:] { // after the indexes
		table := must.Get(columnar.OpenSources(t.Context(), nil, strings.NewReader(p.contents()[name])))
		if fields := table.Schema().Fields; fields[1].Type.Origin != carbondata.DataTypeVarchar || fields[2].Type.Origin == carbondata.DataTypeVarchar {
			t.Errorf("%s stores the texts as %v and %v", name, fields[1].Type.Origin, fields[2].Type.Origin)
		}
	}
}

func TestWriteRefusesWhatItCannotDo(t *testing.T) {
	_, s := beam.NewPipelineWithRoot()
	rows := beam.CreateList(s, sales(1))
	path := newPlace(t, "disk").path
	for want, o := range map[string]WriteOptions{
		"negative":       {Shards: -1},
		"cannot encrypt": {WriterOptions: columnar.WriterOptions{Encryption: new(columnar.Encryption)}},
		`"town"`:         {WriterOptions: columnar.WriterOptions{PartitionBy: []string{"town"}}},
		"Bloom":          {WriterOptions: columnar.WriterOptions{Format: columnar.CarbonData, Bloom: []string{"id"}}},
	} {
		_, err := Write[sale](s, path, rows, &o)
		checkError(t, err, want)
		if err != nil && strings.Contains(err.Error(), "trial") {
			t.Errorf("the error names a path that is not the user's: %v", err)
		}
	}
	_, err := Write[sale](s, path, beam.Create(s, 1), nil)
	checkError(t, err, "not of type beamio.sale")
	if _, err := os.Stat(path); err == nil {
		t.Error("building a pipeline has made the output")
	}
}
