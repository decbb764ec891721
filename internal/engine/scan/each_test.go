package scan

import (
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/testkit/must"
)

// visitAll checks that Each gives every row of a counting part once, and keeps workers apart.
func visitAll(t *testing.T, m *memoryPart, table *Table) {
	t.Helper()
	seen, busy := make([]atomic.Int32, m.data.Columns[0].Len), make([]atomic.Bool, table.Concurrency)
	err := table.Each(t.Context(), Query{}, new(Stats), func(worker int, b *Batch) error {
		if busy[worker].Swap(true) {
			return errors.New("two calls have one worker")
		}
		defer busy[worker].Store(false)
		for _, row := range column.Values[int64](b.Columns[1]) {
			seen[row].Add(1)
		}
		return nil
	})
	must.Succeed(t, err)
	for row := range seen {
		if seen[row].Load() != 1 {
			t.Fatalf("%d workers: row %d came %d times", table.Concurrency, row, seen[row].Load())
		}
	}
}

// The last group takes nearly all the memory, and the first none, so the first misleads.
func TestSuccessDoesNotDependOnTheWorkers(t *testing.T) {
	defer func(was int64) { TaskRows = was }(TaskRows)
	TaskRows = 1
	const groups, limit = 16, 64 << 20
	m := counting(320_000, groups)
	m.groupBytes = limit / groups
	for _, workers := range []int{1, 2, 4, 64} {
		table := m.table(workers)
		table.MemoryLimit = limit
		visitAll(t, m, table)
		next := int64(0)
		must.Succeed(t, table.Run(t.Context(), Query{}, new(Stats), func(b *Batch) bool {
			if column.Values[int64](b.Columns[0])[0] == next {
				next += int64(b.Len)
			}
			return true
		}))
		if next != 320_000 {
			t.Errorf("%d workers: the rows are in order up to %d", workers, next)
		}
		table.MemoryLimit = limit / 2
		if err := table.Each(t.Context(), Query{}, new(Stats), func(int, *Batch) error { return nil }); !errors.Is(err, fault.ErrLimit) {
			t.Errorf("%d workers, over the limit: %v", workers, err)
		}
	}
}

func TestAJobThatIsShortOfMemoryGetsItAll(t *testing.T) {
	job := Job[struct{}]{Work: func(_ *struct{}, k Task) error {
		if k.workers > 1 {
			return fault.Limit("the others have read ahead")
		}
		return nil
	}}
	must.Succeed(t, EachTask(t.Context(), counting(1000, 1).table(8), Query{}, new(Stats), job))
}

func TestEachEndsAtTheFirstError(t *testing.T) {
	defer func(was int64) { TaskRows = was }(TaskRows)
	TaskRows = 1
	errMine := errors.New("mine")
	for _, groups := range []int{1, 40} {
		synctest.Test(t, func(t *testing.T) {
			m := counting(400_000, groups)
			var calls atomic.Int64
			err := m.table(4).Each(t.Context(), Query{BatchRows: 100}, new(Stats), func(int, *Batch) error {
				if calls.Add(1) == 1000 {
					return errMine
				}
				time.Sleep(time.Millisecond)
				return nil
			})
			if err != errMine || calls.Load() > 1004 || m.held.Load() != 0 {
				t.Errorf("%v after %d calls; %d things left open", err, calls.Load(), m.held.Load())
			}
			m.badRow = 300_000
			if err := m.table(4).Each(t.Context(), Query{}, new(Stats), func(int, *Batch) error { return nil }); !errors.Is(err, errBadRow) {
				t.Error(err)
			}
		})
	}
}
