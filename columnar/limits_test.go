package columnar_test

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

func TestCarbonDataRefusesValuesOverItsLimits(t *testing.T) {
	type row struct{ S string }
	long := row{strings.Repeat("x", 32_001)}
	late := append(make([]row, 40_000), long)
	for _, c := range []struct {
		o    columnar.WriterOptions
		rows []row
		want string
	}{
		{columnar.WriterOptions{}, []row{long}, ""},
		{columnar.WriterOptions{}, late, "name the column in LongStrings"},
		{columnar.WriterOptions{LongStrings: []string{"S"}}, late, ""},
		{columnar.WriterOptions{SortBy: []string{"S"}}, []row{long}, "that a sort column holds"},
		{columnar.WriterOptions{MemoryLimit: 4 << 20}, []row{{strings.Repeat("x", 3<<20)}}, "the most under this memory limit"},
	} {
		c.o.Format = columnar.CarbonData
		w, err := columnar.NewWriter(io.Discard, tabletest.Schema(t, "S: string"), &c.o)
		must.Succeed(t, err)
		last := len(c.rows) - 1
		err = cmp.Or(columnar.Write(w, c.rows[:last]...), columnar.Write(w, c.rows[last]))
		must.Succeed(t, w.Close())
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: %v, want %q", c.o, err, c.want)
		}
	}
}

// A dictionary lets a small batch have a row of 1.6 GiB.
func TestParquetRefusesARowThatNoPageHolds(t *testing.T) {
	const copies = 1640
	schema := tabletest.Schema(t, "parts: list<binary>")
	b := column.NewBatch(schema)
	list, parts := &b.Columns[0], &b.Columns[0].Children[0]
	dictionary := new(column.Vector)
	dictionary.Reset(parts.Type)
	dictionary.AppendBytes(make([]byte, 1<<20))
	parts.Dict = dictionary
	parts.Codes = slices.Repeat([]uint32{0}, copies)
	parts.Offsets = nil
	parts.Len = copies
	list.Offsets = []int32{0, copies}
	list.Len = 1
	b.Len = 1

	w, err := columnar.NewWriter(io.Discard, schema, nil)
	must.Succeed(t, err)
	w.WriteBatch(b)
	if err := w.Close(); err == nil || !strings.Contains(err.Error(), "and the most is 1610612736") {
		t.Error(err)
	}
}

func TestARowThatExpandsPastTheLimit(t *testing.T) {
	type row struct{ L []string }
	path := filepath.Join(t.TempDir(), "t")
	w := must.Get(columnar.Create(path, must.Get(columnar.SchemaOf[row]()), &columnar.WriterOptions{Encodings: map[string]columnar.Encoding{"L": columnar.Dictionary}}))
	must.Succeed(t, columnar.Write(w, row{slices.Repeat([]string{strings.Repeat("x", 10_000)}, 1000)}), w.Close())
	for limit, want := range map[int64]error{4 << 20: columnar.ErrLimit, 16 << 20: nil} {
		table := tabletest.Open(t, path, &columnar.Options{MemoryLimit: limit})
		err := table.Each(t.Context(), columnar.Query{}, func(int, *column.Batch) error { return nil })
		if !errors.Is(err, want) || err != nil && !strings.Contains(err.Error(), "--memory-limit") {
			t.Errorf("under a limit of %d: %v", limit, err)
		}
	}
}
