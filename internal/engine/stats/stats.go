// Package stats summarizes each column of a table in one pass.
//
// A column's distinct values are counted exactly, in a tally, until there are too many.
// Then the tally is spilled into a HyperLogLog sketch and fine bins. All three end the
// same in whatever order the values come, so no result depends on the workers.
package stats

import (
	"context"
	"sync"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// A Summary is columnar's, which describes the fields.
type Summary struct {
	Path              string
	Type              column.Type
	Values, Nulls     int64
	NaNs, Infinities  int64
	Bounds            column.Vector
	Distinct          int64
	Histogram         []int64
	Shortest, Longest int64
	Estimated         bool
}

// A tally holds up to mostExact values. A wide table shares exactBudget among its
// columns, down to leastExact each.
const (
	mostExact   = 4096
	leastExact  = 256
	exactBudget = 1 << 20
)

// copiesBytes is the memory within which workers get their own copies of the columns' state.
const copiesBytes = 64 << 20

// An accumulator summarizes the values of one field.
type accumulator interface {
	// add takes in the slots of v from one up to another, and returns how many are not null.
	add(v *column.Vector, from, to int, s *scratch) int
	// merge takes in another accumulator of the field, and may spoil it.
	merge(other accumulator)
	size() int64
	report(*Summary)
}

// A field is the state of a column or of a part of one.
type field struct {
	accumulator
	slots, values int64
	children      []field
}

func newField(t *column.Type, limit int) field {
	f := field{accumulator: newAccumulator(t, limit)}
	if t.IsVariant() {
		return f // its parts are how it is stored
	}
	for i := range t.Fields {
		f.children = append(f.children, newField(&t.Fields[i].Type, limit))
	}
	return f
}

// countFields returns how many summaries the fields have.
func countFields(fields []column.Field) int {
	n := len(fields)
	for i := range fields {
		if t := &fields[i].Type; !t.IsVariant() {
			n += countFields(t.Fields)
		}
	}
	return n
}

func newAccumulator(t *column.Type, limit int) accumulator {
	switch vec.StorageOf(t) {
	case vec.None, vec.Struct:
		return presence{}
	case vec.List:
		return &lengths{numbers{distribution: distribution{limit: limit}}}
	case vec.Bytes:
		return newBlobs(t, limit)
	}
	return newNumbers(t, limit)
}

// add takes in some slots of v, and returns the memory of f.
func (f *field) add(v *column.Vector, from, to int, s *scratch) int64 {
	for at := from; at < to; at += blockSlots {
		f.values += int64(f.accumulator.add(v, at, min(to, at+blockSlots), s))
	}
	f.slots += int64(to - from)
	if vec.StorageOf(v.Type) == vec.List && from < to {
		from, to = int(v.Offsets[from]), int(v.Offsets[to])
	}
	size := f.size()
	for i := range f.children {
		size += f.children[i].add(&v.Children[i], from, to, s)
	}
	return size
}

func (f *field) merge(other *field) {
	f.accumulator.merge(other.accumulator)
	f.slots += other.slots
	f.values += other.values
	for i := range f.children {
		f.children[i].merge(&other.children[i])
	}
}

// appendTo appends the summary of f, and then those of its children.
func (f *field) appendTo(all []Summary, path string, t *column.Type) []Summary {
	s := Summary{Path: path, Type: *t, Values: f.values, Nulls: f.slots - f.values}
	s.Bounds.Reset(t)
	f.report(&s)
	all = append(all, s)
	for i := range f.children {
		all = f.children[i].appendTo(all, path+step(t, i), &t.Fields[i].Type)
	}
	return all
}

func step(parent *column.Type, child int) string {
	switch parent.Kind {
	case column.List:
		return "[]"
	case column.Map:
		return [...]string{".key", ".value"}[child]
	}
	return "." + colpath.Join(parent.Fields[child].Name)
}

// A shard is a copy of one column's state, which several workers may share.
type shard struct {
	sync.Mutex
	field
	charged int64
}

// Run is columnar's Table.Summarize. The state has a MemoryLimit of its own, beside the scan's.
func Run(ctx context.Context, t *scan.Table, q scan.Query, stats *scan.Stats) ([]Summary, error) {
	schema, err := t.Project(q.Columns)
	if err != nil {
		return nil, err
	}
	schema.Fields = vec.CloneFields(schema.Fields)
	fields := max(countFields(schema.Fields), 1)
	limit := max(leastExact, min(mostExact, exactBudget/fields))
	budget := memory.NewBudget(t.MemoryLimit)
	usual := int64(fields) * int64(max(64*limit, sketchBytes))
	copies := make([][]shard, max(1, min(int64(t.Concurrency), min(copiesBytes, budget.Limit()/4)/usual)))
	for k := range copies {
		copies[k] = make([]shard, len(schema.Fields))
		for c := range copies[k] {
			copies[k][c].field = newField(&schema.Fields[c].Type, limit)
		}
	}

	pool := sync.Pool{New: func() any { return new(scratch) }}
	err = t.Each(ctx, q, stats, func(worker int, b *scan.Batch) error {
		s := pool.Get().(*scratch)
		defer pool.Put(s)
		for c := range b.Columns {
			if copies[worker%len(copies)][c].add(&b.Columns[c], s, budget) != nil {
				return fault.Limit("the summaries need more than the memory limit of %d bytes, which MemoryLimit (--memory-limit) sets", budget.Limit())
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	all := make([]Summary, 0, fields)
	for c := range schema.Fields {
		total := &copies[0][c].field
		for _, other := range copies[1:] {
			total.merge(&other[c].field)
		}
		all = total.appendTo(all, colpath.Join(schema.Fields[c].Name), &schema.Fields[c].Type)
	}
	return all, nil
}

func (h *shard) add(v *column.Vector, s *scratch, budget *memory.Budget) error {
	h.Lock()
	defer h.Unlock()
	more := h.field.add(v, 0, v.Len, s) - h.charged
	h.charged += more
	if more > 0 {
		return budget.Take(more)
	} else if more < 0 {
		budget.Release(-more)
	}
	return nil
}

// blockSlots is how many slots are taken in at once.
const blockSlots = 4096

// A scratch is a worker's memory for one block.
type scratch struct {
	words   [blockSlots]uint64
	weights [blockSlots]int64
	values  [blockSlots][]byte
	codes   [blockSlots]uint32
	counts  []int32 // all zero between uses
}

// zeros returns n counts, which the caller sets to zero again.
func (s *scratch) zeros(n int) []int32 {
	if len(s.counts) < n {
		s.counts = make([]int32, max(n, 2*len(s.counts)))
	}
	return s.counts[:n]
}

// ones are the weights of values that stand for one slot each.
var ones = func() (all [blockSlots]int64) {
	for i := range all {
		all[i] = 1
	}
	return all
}()
