// Package arrowio joins Colophon to Apache Arrow, and so to IPC, Flight and the engines that
// take Arrow. [NewReader] gives a query as records, and [Write] gives records to a writer whose
// columns [Schema] has chosen. Buffers are shared where the two layouts agree.
//
// It is a module of its own, so that programs that do not use it do not depend on arrow-go.
package arrowio

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/colophon/colophon/columnar"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/sys/parallel"
	"github.com/colophon/colophon/internal/table"
)

// NewReader returns the query's rows in file order, with the types that pyarrow reads. The
// scan starts at the first call of Next. It stops when ctx ends or the reader is released, and
// one of those must happen unless Next has returned false. After that, Err says why.
//
// A record lasts until the next call of Next, or for as long as it or an array of it is
// retained: on any goroutine, and after the reader and the table are gone. Then its buffers
// are used again, except the bytes of strings and binaries, which may be kept.
func NewReader(ctx context.Context, t *columnar.Table, q columnar.Query) (array.RecordReader, error) {
	data := (*table.Handle)(t).Dataset()
	if err := q.Where.Check(data.Schema); err != nil {
		return nil, err
	}
	q.Columns = slices.Clone(q.Columns)
	q.Splits = slices.Clone(q.Splits)
	e, err := exporterOf(data, q.Columns)
	if err != nil {
		return nil, err
	}
	e.rowRoom = memory.NewBudget(data.MemoryLimit).Limit()
	r := &reader{table: t, query: q, exporter: e}
	r.ctx, r.cancel = context.WithCancel(ctx)
	r.refs.Store(1)
	return r, nil
}

// A reader scans on a goroutine of its own. A coroutine would not do: Arrow's C interface
// calls Next from whichever thread it likes, and iter.Pull forbids that.
type reader struct {
	table    *columnar.Table
	query    columnar.Query
	exporter *exporter
	ctx      context.Context
	cancel   context.CancelFunc
	refs     atomic.Int64

	running parallel.Group
	records chan arrow.RecordBatch // nil until the scan starts, and closed when it ends
	scanErr error                  // may be read once records is closed

	current arrow.RecordBatch
	ended   bool
	err     error
}

func (r *reader) Schema() *arrow.Schema          { return r.exporter.schema }
func (r *reader) RecordBatch() arrow.RecordBatch { return r.current }
func (r *reader) Record() arrow.RecordBatch      { return r.current }
func (r *reader) Err() error                     { return r.err }
func (r *reader) Retain()                        { r.refs.Add(1) }

func (r *reader) Release() {
	if r.refs.Add(-1) == 0 {
		r.releaseCurrent()
		r.stop()
	}
}

func (r *reader) Next() bool {
	r.releaseCurrent()
	if r.ended {
		return false
	}
	r.err = r.ctx.Err()
	if r.err != nil {
		r.stop()
		return false
	}
	if r.records == nil {
		r.records = make(chan arrow.RecordBatch)
		r.running.Go(r.scan, r.cancel)
	}
	r.current = <-r.records
	if r.current == nil {
		r.err = r.scanErr
		r.stop()
	}
	return !r.ended
}

func (r *reader) releaseCurrent() {
	if r.current != nil {
		r.current.Release()
		r.current = nil
	}
}

// stop waits for the scan to end, and passes on its panic, if it had one.
func (r *reader) stop() {
	if !r.ended {
		r.ended = true
		r.cancel()
		r.running.Wait()
	}
}

func (r *reader) scan() {
	defer close(r.records)
	r.scanErr = table.Run(r.ctx, (*table.Handle)(r.table), r.query, func(engine *scan.Table, q scan.Query, stats *scan.Stats) error {
		q.Prepare = r.exporter.prepare
		var failure error
		err := engine.Run(r.ctx, q, stats, func(b *scan.Batch) bool {
			failure = r.exporter.deliver(b, r.send)
			return failure == nil
		})
		if failure != nil {
			return failure
		}
		return err
	})
}

func (r *reader) send(rec arrow.RecordBatch) error {
	select {
	case r.records <- rec:
		return nil
	case <-r.ctx.Done():
		rec.Release()
		return r.ctx.Err()
	}
}
