package table

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table/metadata"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// unify gives the dataset the union of its files' columns, matched by name, and
// makes each file present that schema.
func (d *Dataset) unify() error {
	types := partitionTypes(d.Files)
	all := asStruct(d.Files[0].schemaOf(types))
	alike := true
	for i, f := range d.Files[1:] {
		own := asStruct(f.schemaOf(types))
		if all.Equal(own) && sameNotes(&all, &own) {
			continue
		}
		alike = false
		merged, err := mergeTypes(all, own, "")
		if err != nil {
			return fault.InFile(conflict(d.Files[:i+1], types, own, err), f.name)
		}
		all = merged
	}
	d.Schema = column.Schema{Fields: all.Fields}
	if !alike {
		d.Schema = settleIDs(d.Schema)
	}
	for _, f := range d.Files {
		f.File = f.Stored
		mayDiffer := len(d.Files) > 1 || f.declared.Fields != nil
		if len(types) > 0 || mayDiffer && !d.Schema.Equal(f.Stored.Schema()) {
			f.File = conform(f, d.Schema)
		}
	}
	return nil
}

func asStruct(s column.Schema) column.Type { return column.Type{Kind: column.Struct, Fields: s.Fields} }

// conflict adds to err the name of the earlier file that own does not merge with.
func conflict(earlier []*File, types map[string]column.Type, own column.Type, err error) error {
	for _, f := range earlier {
		if _, cause := mergeTypes(asStruct(f.schemaOf(types)), own, ""); cause != nil {
			e := cause.(*fault.Error)
			return fault.InColumn(fault.Schema("%w in %s", e.Err, f.name), e.Column)
		}
	}
	return err
}

// mergeTypes returns a type that holds the values of both. It changes neither.
func mergeTypes(a, b column.Type, path string) (column.Type, error) {
	switch {
	case b.Kind == column.Null || a.Equal(b) && sameNotes(&a, &b):
		return a, nil
	case a.Kind == column.Null:
		return b, nil
	case a.Kind != b.Kind || !vec.Nested(&a) && !a.Equal(b):
		return a, fault.InColumn(fault.Schema("the type is %v here, but %v", b, a), path)
	}
	// Variants that differ can still be read as the structs that store them.
	if err := metadata.CheckAnnotations(&b, &a); err != nil && a.Kind == column.Struct {
		a.Origin = nil
	} else if err != nil {
		return a, fault.InColumn(err, path)
	}
	match, err := matchFields(&a, &b)
	if err != nil {
		return a, fault.InColumn(err, path)
	}
	fields, used := slices.Clone(a.Fields), make([]bool, len(b.Fields))
	for i, j := range match {
		if j < 0 {
			fields[i].Nullable = true
			continue
		}
		below := path
		if a.Kind != column.List {
			below = colpath.Append(path, fields[i].Name)
		}
		fields[i].Type, err = mergeTypes(fields[i].Type, b.Fields[j].Type, below)
		if err != nil {
			return a, err
		}
		fields[i].Nullable, used[j] = fields[i].Nullable || b.Fields[j].Nullable, true
		mergeIDs(&fields[i], &b.Fields[j])
	}
	for j, field := range b.Fields {
		field.Nullable = true
		if !used[j] {
			fields = append(fields, field)
		}
	}
	a.Fields = fields
	return a, nil
}

// sameNotes reports whether two equal types also agree in annotations and field ids.
func sameNotes(a, b *column.Type) bool {
	for i := range a.Fields {
		if x, y := &a.Fields[i], &b.Fields[i]; x.HasID != y.HasID || x.ID != y.ID || !sameNotes(&x.Type, &y.Type) {
			return false
		}
	}
	return metadata.CheckAnnotations(a, b) == nil
}

// disputedID marks a field that has lost its id, until settleIDs.
const disputedID = -1

// mergeIDs gives a the id of b if it has none, and takes it away if they differ.
func mergeIDs(a, b *column.Field) {
	switch {
	case !b.HasID:
	case a.HasID && a.ID != b.ID:
		a.HasID, a.ID = false, disputedID
	case a.ID != disputedID:
		a.HasID, a.ID = true, b.ID
	}
}

// settleIDs returns a merged schema without the ids that two fields share, since a
// reader that goes by ids would take one for the other.
func settleIDs(s column.Schema) column.Schema {
	s.Fields = vec.CloneFields(s.Fields)
	count := map[int32]int{}
	for n := range colpath.Walk(s) {
		if n.HasID {
			count[n.ID]++
		}
	}
	for n := range colpath.Walk(s) {
		if !n.HasID || count[n.ID] > 1 {
			n.HasID, n.ID = false, 0
		}
	}
	return s
}

// matchFields returns, for each field of a, the position of its twin in b, or -1.
func matchFields(a, b *column.Type) ([]int, error) {
	match, byName := make([]int, len(a.Fields)), make(map[string]int, len(b.Fields))
	for j, field := range b.Fields {
		byName[field.Name] = j + 1
	}
	names := make(map[string]bool, len(a.Fields))
	for i, field := range a.Fields {
		match[i], names[field.Name] = byName[field.Name]-1, true
		if a.Kind != column.Struct {
			match[i] = i
		}
	}
	if a.Kind == column.Struct && (len(names) < len(a.Fields) || len(byName) < len(b.Fields)) {
		return match, fault.Schema("a repeated name keeps the columns from being matched with those")
	}
	return match, nil
}
