package agg

import (
	"math/bits"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/sys/memory"
	"github.com/colophon/colophon/internal/vec"
)

// Adding to one word over and over waits for each sum in turn. So in a task the
// first few groups have several slots each, which rows take by their number.
const (
	lanes       = 8
	lanedGroups = 32
	extraSlots  = lanedGroups * (lanes - 1)
)

// A state is the aggregates of some rows, in slots.
type state struct {
	plan   *plan
	groups *grouper
	laned  bool // otherwise slot i is group i

	rows   []int64
	inputs []inputState
	seen   uint32 // rows, for choosing lanes

	budget  *memory.Budget
	charged int64
	keys    []*column.Vector
	slots   []uint32
}

type inputState struct {
	nulls []int64 // empty until there is one
	folds []fold
}

func newState(p *plan, budget *memory.Budget, laned bool) *state {
	s := &state{plan: p, groups: newGrouper(p.keys), laned: laned, budget: budget, keys: make([]*column.Vector, len(p.keys))}
	s.inputs = make([]inputState, len(p.inputs))
	for i := range p.inputs {
		for _, name := range p.inputs[i].folds {
			f := newFold(name, &p.inputs[i].field.Type)
			if e, ok := f.(*bytesExtreme); ok {
				e.limit = min(budget.Limit(), maxStateBytes)
			}
			s.inputs[i].folds = append(s.inputs[i].folds, f)
		}
	}
	return s
}

// resize sets the number of slots. Those that are added are empty.
func (s *state) resize(n int) {
	s.rows = resized(s.rows, n)
	for i := range s.inputs {
		in := &s.inputs[i]
		if len(in.nulls) > 0 {
			in.nulls = resized(in.nulls, n)
		}
		for _, f := range in.folds {
			f.resize(n)
		}
	}
}

// resized returns s cut to n elements, or filled up to n with zeros.
func resized[T any](s []T, n int) []T {
	if n > cap(s) {
		return append(make([]T, 0, 2*n), s...)[:n]
	}
	clear(s[min(len(s), n):n])
	return s[:n]
}

// reset empties s, and keeps its memory.
func (s *state) reset() {
	s.groups.reset()
	s.resize(0)
	s.seen = 0
}

// fit gives each group its slots, and counts their memory.
func (s *state) fit() error {
	n := s.groups.len()
	if s.laned {
		n = min(n*lanes, n+extraSlots)
	}
	s.resize(n)
	size := s.groups.size() + 8*int64(n)
	for i := range s.inputs {
		size += 8 * int64(len(s.inputs[i].nulls))
		for _, f := range s.inputs[i].folds {
			size += f.size()
		}
	}
	if size > s.charged {
		if size > maxStateBytes || s.budget.Take(size-s.charged) != nil {
			return s.tooLarge()
		}
		s.charged = size
	}
	return nil
}

func (s *state) tooLarge() error {
	what := "groups"
	if slices.ContainsFunc(s.plan.outputs, func(o output) bool { return o.function == countDistinct }) {
		what = "groups and distinct values"
	}
	return fault.Limit("the %s need more than the memory limit of %d bytes, which MemoryLimit (--memory-limit) sets", what, min(s.budget.Limit(), maxStateBytes))
}

// maxStateBytes keeps ids within 32 bits, and keys within a vector.
const maxStateBytes = 2<<30 - 64<<20

// add aggregates a batch.
func (s *state) add(b *column.Batch) error {
	if len(s.keys) == 0 {
		s.addUngrouped(b)
		return s.fit()
	}
	for i := range s.keys {
		s.keys[i] = s.plan.keys[i].in(b)
	}
	slots := s.groups.group(s.keys, b.Len)
	if err := s.fit(); err != nil {
		return err
	}
	countRows(s.rows, slots, s.seen)
	s.seen += uint32(b.Len)
	for i := range s.inputs {
		in, v := &s.inputs[i], s.plan.inputs[i].in(b)
		if vec.NullCount(v) > 0 {
			in.nulls = resized(in.nulls, len(s.rows))
			forNulls(v, func(row int) { in.nulls[slots[row]]++ })
		}
		for _, f := range in.folds {
			before := f.size()
			f.add(v, slots)
			if f.size() == before {
				continue
			}
			if err := s.fit(); err != nil {
				return err
			}
		}
	}
	return nil
}

// countRows turns groups into slots, and counts a row in each.
func countRows(rows []int64, ids []uint32, seen uint32) {
	for i, id := range ids {
		slot := id + extraSlots
		if laned := id*lanes + (seen+uint32(i))%lanes; id < lanedGroups {
			slot = laned
		}
		ids[i] = slot
		rows[slot]++
	}
}

// forNulls calls do for each null slot of v.
func forNulls(v *column.Vector, do func(i int)) {
	for i, w := range v.Valid[:min(len(v.Valid), vec.Words(v.Len))] {
		for w = ^w; w != 0; w &= w - 1 {
			if at := i<<6 + bits.TrailingZeros64(w); at < v.Len {
				do(at)
			}
		}
	}
}

// merge adds the aggregates of a task to s.
func (s *state) merge(task *state) error {
	ids := s.groups.absorb(task.groups)
	if err := s.fit(); err != nil {
		return err
	}
	if s.distinctBytes()+task.distinctBytes() > maxStateBytes {
		return s.tooLarge()
	}
	s.slots = vec.Resize(s.slots, len(task.rows))
	for slot := range s.slots {
		s.slots[slot] = ids[max(slot/lanes, slot-extraSlots)]
	}
	addAt(s.rows, task.rows, s.slots)
	for i := range s.inputs {
		in, from := &s.inputs[i], &task.inputs[i]
		if len(from.nulls) > 0 {
			in.nulls = resized(in.nulls, len(s.rows))
			addAt(in.nulls, from.nulls, s.slots)
		}
		for j, f := range in.folds {
			f.merge(from.folds[j], s.slots)
		}
	}
	return nil
}

// addAt adds each value to the sum in its slot.
func addAt[S, T vec.Number](sums []S, values []T, slots []uint32) {
	values = values[:len(slots)]
	for i, slot := range slots {
		sums[slot] += S(values[i])
	}
}

// count returns how many values of an input, or rows for -1, a slot has had.
func (s *state) count(input int, slot int32) int64 {
	if input < 0 || len(s.inputs[input].nulls) == 0 {
		return s.rows[slot]
	}
	return s.rows[slot] - s.inputs[input].nulls[slot]
}
