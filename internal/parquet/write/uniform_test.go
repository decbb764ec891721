package write_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/write"
	"github.com/colophon/colophon/internal/testkit/must"
)

// dataEncodings returns those of the data pages of a file's first column.
func dataEncodings(t *testing.T, file []byte) (encodings []parquet.Encoding) {
	for _, g := range footerOf(t, file).RowGroups {
		for _, s := range g.Columns[0].MetaData.EncodingStats {
			if s.PageType != parquet.PageTypeDictionaryPage && !slices.Contains(encodings, s.Encoding) {
				encodings = append(encodings, s.Encoding)
			}
		}
	}
	return encodings
}

func TestAStringColumnKeepsOneForm(t *testing.T) {
	s, r := schemaOf(t, "s: string"), rand.New(rand.NewPCG(1, 2))
	const n = 40_000 // more than a page
	same := batchOf(s, n, func(c []column.Vector, _ int) { c[0].AppendString("the same") })
	nulls := batchOf(s, n, func(c []column.Vector, _ int) { c[0].AppendNull() })
	unique := batchOf(s, 2*n, func(c []column.Vector, _ int) { c[0].AppendString(fmt.Sprintf("%x%x", r.Uint64(), r.Uint64())) })
	const plain, coded = parquet.EncodingPlain, parquet.EncodingRLEDictionary
	for i, c := range []struct {
		want    parquet.Encoding
		batches []*column.Batch
	}{
		{coded, []*column.Batch{same, unique}}, {plain, []*column.Batch{unique, same, same, same}},
		{plain, []*column.Batch{nulls, unique}}, {coded, []*column.Batch{nulls, same}},
	} {
		file := writeFile(t, s, format.WriteOptions{RowGroupBytes: 3 << 20}, c.batches...)
		wantRows(t, file, nil, s, c.batches...)
		if got := dataEncodings(t, file); !slices.Equal(got, []parquet.Encoding{c.want}) {
			t.Errorf("case %d: %v", i, got)
		}
	}

	groups := footerOf(t, writeFile(t, s, format.WriteOptions{SortBy: []string{"s"}}, same, unique, unique, unique)).RowGroups
	for _, g := range groups {
		if m := g.Columns[0].MetaData; m.DataPageOffset-m.DictionaryPageOffset.Value > 5<<20 {
			t.Errorf("a dictionary of %d bytes, in one of %d row groups", m.DataPageOffset-m.DictionaryPageOffset.Value, len(groups))
		}
	}

	w, err := write.NewWriter(io.Discard, s, format.WriteOptions{})
	must.Succeed(t, err)
	defer w.Abort()
	for i, b := range []*column.Batch{same, nulls, same, unique} {
		if copied, err := w.CopyGroups(open(t, writeFile(t, s, format.WriteOptions{}, b), nil)); copied != (b != unique) || err != nil {
			t.Errorf("file %d: copied: %v, %v", i, copied, err)
		}
	}
	mixed := writeFile(t, s, format.WriteOptions{DictionaryBytes: 1000}, same, unique)
	if copied, err := copyOnce(t, mixed, s, format.WriteOptions{}); copied || err != nil {
		t.Errorf("a file that has both: copied: %v, %v", copied, err)
	}
}
