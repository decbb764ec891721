package columnar_test

import (
	"bytes"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/testkit/must"
	"github.com/colophon/colophon/internal/testkit/tabletest"
)

// A distantSource counts its reads, each of which takes a second.
type distantSource struct {
	*bytes.Reader
	reads, bytes atomic.Int64
}

func (s *distantSource) ReadAt(p []byte, off int64) (int, error) {
	s.reads.Add(1)
	s.bytes.Add(int64(len(p)))
	time.Sleep(time.Second)
	return s.Reader.ReadAt(p, off)
}

// noiseFile returns ten columns: a counts the rows, and the rest do not compress.
func noiseFile(t *testing.T, f columnar.Format, groups, rows int) []byte {
	schema := tabletest.Schema(t, "a: int64, b: int64, c: int64, d: int64, e: int64, f: int64, g: int64, h: int64, i: int64, j: int64")
	var file bytes.Buffer
	w, err := columnar.NewWriter(&file, schema, &columnar.WriterOptions{Format: f})
	must.Succeed(t, err)
	r, b := rand.NewPCG(1, 9), column.NewBatch(schema)
	for group := range groups {
		b.Reset()
		for c := range b.Columns {
			values := column.Extend[int64](&b.Columns[c], rows)
			for i := range values {
				values[i] = int64(group*rows + i)
				if c > 0 {
					values[i] = int64(r.Uint64())
				}
			}
		}
		b.Len = rows
		must.Succeed(t, w.WriteBatch(b))
		must.Succeed(t, w.Flush())
	}
	must.Succeed(t, w.Close())
	return file.Bytes()
}

// A bill is the most that a query may cost.
type bill struct {
	name                 string
	query                columnar.Query
	rows, reads, seconds int64
	share                float64 // of the file's bytes
}

func (want bill) check(t *testing.T, file []byte, o *columnar.Options) {
	synctest.Test(t, func(t *testing.T) {
		src := &distantSource{Reader: bytes.NewReader(file)}
		table, err := columnar.OpenSources(t.Context(), o, src)
		if opening := src.reads.Swap(0); err != nil || opening > 2 {
			t.Fatalf("%d reads to open; %v", opening, err)
		}
		var stats columnar.Stats
		start, opened := time.Now(), src.bytes.Load()
		want.query.Stats = &stats
		for _, err := range table.Batches(t.Context(), want.query) {
			must.Succeed(t, err)
		}
		seconds, share := int64(time.Since(start).Seconds()), float64(src.bytes.Load())/float64(len(file))
		t.Logf("%s: %d reads in %d round trips, for %.3f of the file", want.name, stats.Reads, seconds, share)
		if stats.RowsReturned != want.rows || stats.Reads > want.reads || seconds > want.seconds || share > want.share ||
			stats.Reads != src.reads.Load() || stats.BytesRead != src.bytes.Load()-opened {
			t.Errorf("%s: %+v; the source saw %d reads", want.name, stats, src.reads.Load())
		}
	})
}

func TestASlowSourceGetsFewReads(t *testing.T) {
	for format, name := range []string{columnar.Parquet: "parquet", columnar.CarbonData: "carbondata"} {
		t.Run(name, func(t *testing.T) {
			bill{"small groups", columnar.Query{}, 64_000, 64, 12, 1.1}.check(t, noiseFile(t, columnar.Format(format), 64, 1000), &columnar.Options{Concurrency: 1})
			if testing.Short() {
				return
			}
			const rows = 4 * 140_000
			file := noiseFile(t, columnar.Format(format), 4, rows/4)
			for _, b := range []bill{
				{"everything", columnar.Query{}, rows, 8, 3, 1.01},
				{"two columns", columnar.Query{Columns: []string{"c", "d"}}, rows, 4, 3, 0.23},
				{"one key", columnar.Query{Where: columnar.Where("a = 300000")}, 1, 20, 4, 0.1},
				// How far the groups overlap depends on the scheduler. With none, each takes three round trips.
				{"a filter that prunes nothing", columnar.Query{Where: columnar.Where("b > 0 or b <= 0 and c != 0")}, rows, 60, 13, 1.02},
				{"a few rows", columnar.Query{Limit: 5}, 5, 20, 3, 0.1},
			} {
				b.check(t, file, &columnar.Options{Concurrency: 2})
			}
			bill{"little memory", columnar.Query{}, rows, 400, 200, 1.2}.check(t, file, &columnar.Options{MemoryLimit: 32 << 20})
			needle := columnar.Query{Where: columnar.Where("b = 1 or c = 1")}
			bill{"no index helps, and nothing matches", needle, 0, 200, 40, 0.4}.check(t, noiseFile(t, columnar.Format(format), 32, 20_000), nil)
		})
	}
}

// Each group has rows that pass, which the scan cannot know when it opens them.
func TestGroupsThatPassAFilterAreFetchedTogether(t *testing.T) {
	const groups = 24
	for rows, seconds := range map[int]int64{8000: 3, 100_000: 8} {
		schema := tabletest.Schema(t, "code: int64, unread: int64, noise: int64")
		var file bytes.Buffer
		w := must.Get(columnar.NewWriter(&file, schema, nil))
		r, b := rand.NewPCG(1, 9), column.NewBatch(schema)
		for ; b.Len < rows; b.Len++ {
			column.Append(&b.Columns[0], int64(b.Len%50)<<40)
			column.Append(&b.Columns[1], int64(r.Uint64()))
			column.Append(&b.Columns[2], int64(r.Uint64()))
		}
		for range groups {
			must.Succeed(t, w.WriteBatch(b), w.Flush())
		}
		must.Succeed(t, w.Close())
		q := columnar.Query{Columns: []string{"noise"}, Where: columnar.Where("code < ?", int64(25)<<40)}
		bill{"half of each group", q, int64(groups * rows / 2), 3 * groups, seconds, 1}.check(t, file.Bytes(), &columnar.Options{Concurrency: 2})
	}
}
