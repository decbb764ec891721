package agg

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/engine/scan"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/vec"
)

// extremesOf returns the least and greatest values of each input in each group of the
// table, or nil unless the metadata has them exactly and the query needs nothing else.
func extremesOf(t *scan.Table, q scan.Query, p *plan) []column.Vector {
	needsRows := func(o output) bool { return o.input >= 0 && o.function != "min" && o.function != "max" }
	if len(p.keys) > 0 || q.Where != nil || q.Groups != nil || q.Offset != 0 || q.Limit != 0 || slices.ContainsFunc(p.outputs, needsRows) {
		return nil
	}
	all := make([]column.Vector, len(p.inputs))
	for i := range p.inputs {
		in := &p.inputs[i]
		if len(in.route) > 1 {
			return nil
		}
		leaf := format.Leaves(&column.Type{Kind: column.Struct, Fields: t.Schema.Fields[:t.Schema.Index(in.field.Name)]})
		all[i].Reset(&in.field.Type)
		for _, part := range t.Parts {
			b, _ := part.Bounds(leaf) // a scan meets the error again
			if b == nil || !b.Exact {
				return nil
			}
			for group := range part.Groups() {
				if part.Rows(group) > 0 && b.Nulls[group] != format.OnlyNulls {
					vec.AppendRange(&all[i], &b.Min, group, group+1, vec.Own)
					vec.AppendRange(&all[i], &b.Max, group, group+1, vec.Own)
				}
			}
		}
	}
	return all
}

// addExtremes gives a state that has only counted rows its minimums and maximums.
func (s *state) addExtremes(all []column.Vector) {
	for i := range all {
		for _, f := range s.inputs[i].folds {
			f.add(&all[i], make([]uint32, all[i].Len))
		}
		if all[i].Len == 0 {
			s.inputs[i].nulls = slices.Clone(s.rows)
		}
	}
}
