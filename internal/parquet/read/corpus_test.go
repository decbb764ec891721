package read_test

import (
	"bytes"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table"
	"github.com/colophon/colophon/internal/testkit/rowtest"
	"github.com/colophon/colophon/internal/testkit/sharedtest"
)

// A sample is a file of the corpus.
type sample struct {
	name, path, expect string
	rows               int64
	keys               *format.Keys
}

func corpus(t testing.TB) (all []sample) {
	dir, keys := sharedtest.Path(t, "parquet", "corpus"), sharedtest.ParquetKeys(t)
	for _, line := range sharedtest.ParquetList(t, "manifest.tsv") {
		rows, _ := strconv.ParseInt(line[2], 10, 64)
		all = append(all, sample{line[0], filepath.Join(dir, line[0]), line[1], rows, keys[line[0]]})
	}
	return all
}

func (s sample) expected(t testing.TB) []byte {
	base, _, _ := strings.Cut(s.path, ".parquet")
	return rowtest.Load(t, base+".jsonl.gz")
}

func (s sample) bytes(t testing.TB) []byte {
	b, err := os.ReadFile(s.path)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func open(t testing.TB, file []byte, o table.Options) (*table.Dataset, error) {
	o.Counters, o.Concurrency = new(fetch.Counters), max(o.Concurrency, 1)
	return table.OpenSources(t.Context(), o, []fetch.Source{bytes.NewReader(file)})
}

func mustOpen(t testing.TB, file []byte, o table.Options) *table.Dataset {
	t.Helper()
	d, err := open(t, file, o)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func batches(t testing.TB, d *table.Dataset, q scan.Query) iter.Seq2[*column.Batch, error] {
	return func(yield func(*column.Batch, error) bool) {
		if err := d.Run(t.Context(), q, new(scan.Stats), func(b *scan.Batch) bool { return yield(&b.Batch, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

func render(t testing.TB, d *table.Dataset, q scan.Query) ([]byte, error) {
	s, err := d.Project(q.Columns)
	if err != nil {
		return nil, err
	}
	return rowtest.Render(s, batches(t, d, q))
}

func TestCorpusGivesItsRows(t *testing.T) {
	for _, s := range corpus(t) {
		if testing.Short() && s.rows > 5000 {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			d := mustOpen(t, s.bytes(t), table.Options{Keys: s.keys, Concurrency: 2})
			if d.Rows != s.rows {
				t.Errorf("%d rows, want %d", d.Rows, s.rows)
			}
			got, err := render(t, d, scan.Query{})
			switch s.expect {
			case "metadata-only":
				if !errors.Is(err, fault.ErrLimit) {
					t.Errorf("values of 1 GiB gave %v, want the memory limit", err)
				}
				return
			case "error:checksum":
				if !errors.Is(err, fault.ErrCorrupt) || !strings.Contains(err.Error(), "checksum") {
					t.Errorf("got %v, want a checksum error", err)
				}
				return
			}
			if err == nil {
				err = rowtest.Compare(s.expected(t), got)
			}
			if err != nil {
				t.Fatal(err)
			}
			for _, size := range []int{1, 7, 1000} {
				if s.rows/int64(size) > 1000 { // more batches show nothing more
					continue
				}
				if again, err := render(t, d, scan.Query{BatchRows: size}); err != nil || !bytes.Equal(again, got) {
					t.Errorf("in batches of %d: %v, %v", size, err, rowtest.Compare(got, again))
				}
			}
			lines := bytes.SplitAfter(got, []byte("\n"))
			for _, offset := range []int64{1, s.rows / 3, s.rows / 2, s.rows - 1} {
				offset = max(offset, 0)
				if offset < s.rows {
					want := bytes.Join(lines[offset:min(offset+40, s.rows)], nil)
					if part, err := render(t, d, scan.Query{Offset: offset, Limit: 40, BatchRows: 9}); err != nil || !bytes.Equal(part, want) {
						t.Errorf("from row %d: %v, %v", offset, err, rowtest.Compare(want, part))
					}
				}
			}
			if err := d.Verify(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
}
