package agg

import (
	"iter"
	"slices"

	"github.com/colophon/colophon/columnar/column"
)

// A Result is a row for each group, in the order of the keys, with nulls last.
// With no keys it is one row.
type Result struct {
	// Schema has the keys, named by their paths, and then the totals.
	Schema column.Schema

	state  *state
	groups []int32
	keyIDs [][]uint32
}

func newResult(s *state) *Result {
	r := &Result{state: s, keyIDs: s.groups.keyIDs(), groups: make([]int32, 0, len(s.rows))}
	for group, rows := range s.rows {
		if rows > 0 || len(s.plan.keys) == 0 {
			r.groups = append(r.groups, int32(group))
		}
	}
	r.groups = s.groups.sort(r.groups, r.keyIDs)
	for _, key := range s.plan.keys {
		r.Schema.Fields = append(r.Schema.Fields, key.field)
	}
	for _, o := range s.plan.outputs {
		field := column.Field{Name: o.name, Type: column.Type{Kind: column.Float64}, Nullable: true}
		if o.function == "count" {
			field.Type.Kind, field.Nullable = column.Int64, false
		} else if o.function != "avg" {
			field.Type = s.inputs[o.input].folds[o.fold].resultType()
		}
		r.Schema.Fields = append(r.Schema.Fields, field)
	}
	return r
}

// Batches returns the rows, lent as a scan lends them. It never gives an error.
func (r *Result) Batches() iter.Seq2[*column.Batch, error] {
	const batchRows = 4096
	return func(yield func(*column.Batch, error) bool) {
		b := column.NewBatch(r.Schema)
		for groups := range slices.Chunk(r.groups, batchRows) {
			b.Reset()
			for k := range r.keyIDs {
				r.appendKeys(&b.Columns[k], k, groups)
			}
			for i, o := range r.state.plan.outputs {
				r.appendTotals(&b.Columns[len(r.keyIDs)+i], o, groups)
			}
			b.Len = len(groups)
			if !yield(b, nil) {
				return
			}
		}
	}
}

func (r *Result) appendKeys(v *column.Vector, k int, groups []int32) {
	key := r.state.groups.keys[k]
	for _, group := range groups {
		if id := r.keyIDs[k][group]; id == 0 {
			v.AppendNull()
		} else {
			key.appendTo(v, id)
		}
	}
}

func (r *Result) appendTotals(v *column.Vector, o output, groups []int32) {
	if o.function == "count" {
		counts := column.Extend[int64](v, len(groups))
		for i, group := range groups {
			counts[i] = r.state.count(o.input, group)
		}
		return
	}
	f, average := r.state.inputs[o.input].folds[o.fold], o.function == "avg"
	for _, group := range groups {
		switch count := r.state.count(o.input, group); {
		case count == 0:
			v.AppendNull()
		case average:
			column.Append(v, f.(sum).average(group, count))
		default:
			f.appendTo(v, group)
		}
	}
}
