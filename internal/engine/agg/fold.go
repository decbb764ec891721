package agg

import (
	"math"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/order"
	"github.com/colophon/colophon/internal/vec"
)

// A fold holds one function's result so far for each slot.
type fold interface {
	resize(slots int)
	size() int64
	// add takes in value i of v for slots[i].
	add(v *column.Vector, slots []uint32)
	// merge takes in slot i of a fold of the same kind for slots[i].
	merge(other fold, slots []uint32)
	// resultType returns a type that holds the result of every slot.
	resultType() column.Type
	// appendTo appends the result of a slot that has had a value.
	appendTo(v *column.Vector, slot int32)
}

// A sum is a fold that also gives averages.
type sum interface {
	average(slot int32, count int64) float64
}

// newFold returns the sum, min, max or count of distinct values of a type, or nil if it has none.
func newFold(name string, t *column.Type) fold {
	storage := vec.StorageOf(t)
	switch {
	case vec.Nested(t):
	case name == countDistinct:
		return newDistinctCount(t)
	case name != "sum" && storage == vec.Bytes:
		return &bytesExtreme{typ: t, compare: order.Bytes(t), sign: map[string]int{"min": -1, "max": 1}[name]}
	case name != "sum":
		return &wordExtreme{typ: t, kernel: order.Kernels[storage], flip: map[string]uint64{"min": math.MaxUint64}[name]}
	case vec.IsFloat(t):
		return new(floatSum)
	case vec.IsNumber(t), t.Kind == column.Bool, t.Kind == column.Null:
		return &exactSum{typ: t}
	}
	return nil
}

// A wordExtreme keeps the greatest word. For a minimum the words are flipped.
type wordExtreme struct {
	typ     *column.Type
	kernel  order.Kernel
	flip    uint64
	best    []uint64
	scratch []uint64

	candidates column.Vector
}

func (e *wordExtreme) resize(slots int)        { e.best = resized(e.best, slots) }
func (e *wordExtreme) size() int64             { return 8 * int64(len(e.best)) }
func (e *wordExtreme) resultType() column.Type { return *e.typ }

func (e *wordExtreme) add(v *column.Vector, slots []uint32) {
	e.scratch = vec.Resize(e.scratch, v.Len)
	e.kernel.Widen(e.scratch, v, 0)
	forNulls(v, func(i int) { e.scratch[i] = e.flip })
	maxAt(e.best, e.scratch, slots, e.flip)
}

func (e *wordExtreme) merge(other fold, slots []uint32) {
	maxAt(e.best, other.(*wordExtreme).best, slots, 0)
}

func maxAt(best, words []uint64, slots []uint32, flip uint64) {
	words = words[:len(slots)]
	for i, slot := range slots {
		best[slot] = max(best[slot], words[i]^flip)
	}
}

func (e *wordExtreme) appendTo(v *column.Vector, slot int32) { e.kernel.Append(v, e.best[slot]^e.flip) }

// A bytesExtreme copies a value for each slot, even if all are one entry of a dictionary.
// So it stops once it is over the limit, and then [state.fit] fails.
type bytesExtreme struct {
	typ     *column.Type
	compare func(a, b []byte) int
	sign    int      // of a comparison that finds a better value
	best    [][]byte // nil where there is none
	bytes   int64
	limit   int64
}

func (e *bytesExtreme) size() int64             { return 24*int64(len(e.best)) + e.bytes }
func (e *bytesExtreme) resultType() column.Type { return *e.typ }

func (e *bytesExtreme) resize(slots int) {
	e.best = resized(e.best, slots)
	if slots == 0 {
		e.bytes = 0
	}
}

func (e *bytesExtreme) offer(slot uint32, value []byte) {
	if e.bytes > e.limit {
		return
	}
	old := e.best[slot]
	if old == nil {
		old = []byte{}
	} else if e.compare(value, old) != e.sign {
		return
	}
	e.best[slot] = append(old[:0], value...)
	e.bytes += int64(cap(e.best[slot]) - cap(old))
}

func (e *bytesExtreme) add(v *column.Vector, slots []uint32) {
	for i, slot := range slots {
		if !v.IsNull(i) {
			e.offer(slot, v.Bytes(i))
		}
	}
}

func (e *bytesExtreme) merge(other fold, slots []uint32) {
	for i, value := range other.(*bytesExtreme).best {
		if value != nil {
			e.offer(slots[i], value)
		}
	}
}

func (e *bytesExtreme) appendTo(v *column.Vector, slot int32) { v.AppendBytes(e.best[slot]) }
