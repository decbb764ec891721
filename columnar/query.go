package columnar

import (
	"context"
	"iter"
	"sync"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/fetch"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/table"
	"github.com/colophon/colophon/internal/vec"
)

// A Query chooses columns and rows. The zero value chooses everything.
type Query struct {
	// Columns are dotted paths, such as "fare.tip". A list adds no step, a map has
	// the steps key and value, and a step that contains a dot goes in double
	// quotes. Columns come in the order of first mention, and the members of a
	// struct in the table's order. Nil means all; empty means none, to count rows.
	Columns []string
	// Where keeps the rows that satisfy it. It may test columns that are not chosen.
	Where Filter
	// Offset and Limit count the rows that are kept. A Limit of 0 means no limit.
	Offset, Limit int64
	// Splits, if not nil, restricts the scan to those parts of the table. See [Query.Within].
	Splits []Split
	// Concurrency, if positive, replaces the table's for this scan. Callers that
	// scan splits on goroutines of their own set it to 1.
	Concurrency int
	// Stats, if not nil, has the scan's counts added to it when the scan ends.
	Stats *Stats
}

// Stats count the work of opening and scanning. Scans that run at the same time
// may share one, to be read after they have ended.
type Stats struct {
	Reads        int64 `json:"reads"`         // calls that reached a file or a source, or the requests of package remote
	BytesRead    int64 `json:"bytes_read"`    // by those calls
	GroupsRead   int64 `json:"groups_read"`   // row groups or blocklets that their bounds did not rule out
	RowsScanned  int64 `json:"rows_scanned"`  // rows that no index ruled out
	RowsReturned int64 `json:"rows_returned"` // rows delivered
}

var statsMu sync.Mutex

func (s *Stats) add(io *fetch.Counters, rows Stats) {
	if s == nil {
		return
	}
	statsMu.Lock()
	defer statsMu.Unlock()
	s.Reads += io.Reads.Load()
	s.BytesRead += io.Bytes.Load()
	s.GroupsRead += rows.GroupsRead
	s.RowsScanned += rows.RowsScanned
	s.RowsReturned += rows.RowsReturned
}

// Batches returns the query's rows in file order. A batch has at least one row,
// and is lent: it and all that it refers to must not be changed, and last only
// until the loop's next turn. An error is the last thing yielded, and the rows
// before it are right. Leaving the loop, or cancelling ctx, stops all work.
func (t *Table) Batches(ctx context.Context, q Query) iter.Seq2[*column.Batch, error] {
	return func(yield func(*column.Batch, error) bool) {
		if err := t.scan(ctx, q, func(b *scan.Batch) bool { return yield(&b.Batch, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

// Each calls f for the query's batches, in no order, on the goroutines that decode them. So
// f's own work is spread over the cores too. worker is below the query's concurrency, and
// calls that have the same one do not overlap, so it can index state that needs no lock.
//
// A batch is lent until f returns. The first error, from f or from the scan, stops the
// work and is returned. No call is running when Each returns. If f panics or calls
// runtime.Goexit, so does Each; a panic from another goroutine is an error with its stack.
func (t *Table) Each(ctx context.Context, q Query, f func(worker int, b *column.Batch) error) error {
	return t.run(ctx, q, func(table *scan.Table, q scan.Query, stats *scan.Stats) error {
		return table.Each(ctx, q, stats, func(worker int, b *scan.Batch) error { return f(worker, &b.Batch) })
	})
}

// Select returns the schema of the batches of a query with those Columns, as the caller's
// own copy. It fails if the files have types for one of them that do not go together.
func (t *Table) Select(columns []string) (column.Schema, error) {
	s, err := t.data().Project(columns)
	return column.Schema{Fields: vec.CloneFields(s.Fields)}, err
}

func (t *Table) scan(ctx context.Context, q Query, yield func(*scan.Batch) bool) error {
	return t.run(ctx, q, func(table *scan.Table, q scan.Query, stats *scan.Stats) error { return table.Run(ctx, q, stats, yield) })
}

func init() {
	table.Run = func(ctx context.Context, h *table.Handle, q any, work func(*scan.Table, scan.Query, *scan.Stats) error) error {
		return (*Table)(h).run(ctx, q.(Query), work)
	}
}

// run gives work the query in the engine's terms, and counts what it does.
func (t *Table) run(ctx context.Context, q Query, work func(*scan.Table, scan.Query, *scan.Stats) error) error {
	if q.Where.err != nil {
		return q.Where.err
	}
	if q.Where.keepsNone {
		q = q.Within(nil)
	}
	var stats scan.Stats
	defer func() {
		q.Stats.add(&stats.Counters, Stats{GroupsRead: stats.Groups.Load(), RowsScanned: stats.RowsScanned.Load(), RowsReturned: stats.RowsReturned.Load()})
	}()
	data, groups, err := t.partsFor(ctx, q, &stats.Counters)
	if err != nil {
		return err
	}
	engine := data.Table
	if q.Concurrency > 0 {
		engine.Concurrency = q.Concurrency
	}
	if q.Where.cond != nil && q.Where.cond.HasDuration() {
		engine.Schema = data.Timed()
	}
	return work(&engine, scan.Query{Columns: q.Columns, Where: q.Where.cond, Offset: q.Offset, Limit: q.Limit, Groups: groups}, &stats)
}
