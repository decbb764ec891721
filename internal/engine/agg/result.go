package agg

import "github.com/colophon/colophon/columnar/column"

// result returns a row for each group, in the order of the keys, with nulls last.
// With no keys it is one row.
func (s *state) result() *column.Batch {
	groups := make([]int32, 0, len(s.rows))
	for group, rows := range s.rows {
		if rows > 0 || len(s.plan.keys) == 0 {
			groups = append(groups, int32(group))
		}
	}
	keyIDs := s.groups.keyIDs()
	groups = s.groups.sort(groups, keyIDs)

	b := column.NewBatch(s.resultSchema())
	b.Len = len(groups)
	ids := make([]uint32, len(groups))
	for k, key := range s.groups.keys {
		for i, group := range groups {
			ids[i] = keyIDs[k][group]
		}
		key.fill(&b.Columns[k], ids)
	}
	for i, o := range s.plan.outputs {
		s.appendAggregates(&b.Columns[len(keyIDs)+i], o, groups)
	}
	return b
}

func (s *state) resultSchema() (schema column.Schema) {
	for _, key := range s.plan.keys {
		schema.Fields = append(schema.Fields, key.field)
	}
	for _, o := range s.plan.outputs {
		var t column.Type
		switch o.function {
		case "count":
			t.Kind = column.Int64
		case "avg":
			t.Kind = column.Float64
		default:
			t = s.inputs[o.input].folds[o.fold].resultType()
		}
		schema.Fields = append(schema.Fields, column.Field{Type: t})
	}
	return schema
}

func (s *state) appendAggregates(v *column.Vector, o output, groups []int32) {
	if o.function == "count" {
		counts := column.Extend[int64](v, len(groups))
		for i, group := range groups {
			counts[i] = s.count(o.input, group)
		}
		return
	}
	f, average := s.inputs[o.input].folds[o.fold], o.function == "avg"
	for _, group := range groups {
		switch count := s.count(o.input, group); {
		case count == 0 && o.function != countDistinct:
			v.AppendNull()
		case average:
			column.Append(v, f.(sum).average(group, count))
		default:
			f.appendTo(v, group)
		}
	}
}
