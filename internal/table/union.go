package table

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// A Union is tables whose rows are to go into one output. See [Dataset.As].
type Union []*Dataset

// Schema returns all their columns, matched by name, and the error of the first whose
// types conflict.
func (u Union) Schema() (s column.Schema, conflict error) {
	var all union
	for _, d := range u {
		_, err := d.Project(nil)
		conflict = cmp.Or(conflict, err, all.add(d.Files[0].Name(), d.Timed()))
	}
	s, unreadable := all.result()
	if len(unreadable) > 0 {
		conflict = cmp.Or(conflict, unreadable[slices.Min(slices.Collect(maps.Keys(unreadable)))])
	}
	return s, conflict
}

// WithIndexColumns adds to s a column for each of [Dataset.IndexColumns] that it lacks.
func (u Union) WithIndexColumns(s column.Schema, notice func(string)) column.Schema {
	for _, d := range u {
		for _, name := range d.IndexColumns() {
			if s.Index(name) < 0 {
				s.Fields = append(slices.Clip(s.Fields), column.Field{Name: name, Type: column.Type{Kind: column.Int64}, Nullable: true})
				notice(fmt.Sprintf("the pandas index %q, which was only a range, is stored as a column", name))
			}
		}
	}
	return s
}

// Metadata returns the pairs that all the tables have.
func (u Union) Metadata() map[string]string {
	common := map[string]string{}
	for i, d := range u {
		pairs := d.Metadata()
		if i == 0 {
			common = pairs
		}
		maps.DeleteFunc(common, func(key, value string) bool {
			other, ok := pairs[key]
			return !ok || other != value
		})
	}
	return common
}

// CopyOrigins gives a schema that was read from text what text cannot say, such as
// a geometry's reference system.
func CopyOrigins(declared, stored column.Schema) {
	twins := colpath.Index(stored)
	for n := range colpath.Walk(declared) {
		if twin, ok := twins[n.Key]; ok && twin.Type.Kind == n.Type.Kind && n.Type.Origin == nil {
			n.Type.Origin = twin.Type.Origin
		}
	}
}
