package table

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table/metadata"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/cast"
	"github.com/colophon/colophon/internal/vec/colpath"
	"github.com/colophon/colophon/internal/vec/variant"
)

// A union is the columns of several schemas. Where their types differ it has a wider
// one or, if there is none, the first with a *conflict for its Origin.
type union struct {
	byID    bool
	all     column.Type
	members []member
	differs bool
}

// A member is a schema that has been added, and what errors call it.
type member struct {
	name  string
	typ   column.Type
	nodes map[string]colpath.Node // made for the first conflict
}

type conflict struct{ error }

func asStruct(s column.Schema) column.Type { return column.Type{Kind: column.Struct, Fields: s.Fields} }

func (u *union) add(name string, s column.Schema) (err error) {
	own := asStruct(s)
	u.members = append(u.members, member{name: name, typ: own})
	switch {
	case len(u.members) == 1:
		u.all = own
	case !u.all.Equal(own) || !sameNotes(&u.all, &own):
		u.differs = true
		u.all, err = u.merge(u.all, colpath.Root(s))
	}
	return fault.InFile(err, name)
}

// result returns the schema, and the error of each leaf that lies in a conflict.
func (u *union) result() (column.Schema, map[int]error) {
	s := column.Schema{Fields: u.all.Fields}
	if !u.differs {
		return s, nil
	}
	s = settleIDs(s)
	unreadable, leaf := map[int]error{}, 0
	for n := range colpath.Walk(s) {
		if c, ok := n.Type.Origin.(*conflict); ok {
			n.Type.Origin = nil
			for i := range format.Leaves(&n.Type) {
				unreadable[leaf+i] = c.error
			}
		}
		leaf = max(leaf, n.Leaf+1)
	}
	return s, unreadable
}

// merge returns a type for the values of a and of the latest member's node n. It changes neither.
func (u *union) merge(a column.Type, n colpath.Node) (column.Type, error) {
	b := n.Type
	_, disputed := a.Origin.(*conflict)
	switch {
	case disputed || b.Kind == column.Null || a.Equal(b) && sameNotes(&a, &b):
		return a, nil
	case a.Kind == column.Null:
		return b, nil
	case a.IsVariant() && b.IsVariant() && !a.Equal(b):
		return variant.Type(), nil
	case a.Kind == b.Kind && vec.Nested(&a):
		// Groups whose annotations differ can still be read as the structs that store them.
		if metadata.CheckAnnotations(&b, &a) != nil {
			a.Origin = nil
		}
		return u.mergeFields(a, n)
	}
	wider, err := widen(a, b)
	if err != nil {
		a.Origin = &conflict{u.blame(n, err)}
		return a, nil
	}
	return wider, nil
}

// widen returns the type for two that are not nested alike.
func widen(a, b column.Type) (column.Type, error) {
	wider, ok := cast.Wider(a, b)
	if !ok {
		return a, fault.Schema("the type is %v here, but %v", describe(&b), describe(&a))
	}
	if a.Kind == b.Kind {
		return wider, metadata.CheckAnnotations(&b, &a)
	}
	return wider, nil
}

func describe(t *column.Type) fmt.Stringer {
	if d := vec.DurationOf(t); d != 0 {
		return d
	}
	return t
}

// blame gives the conflict at the latest member's node n its place, and the other member's name.
func (u *union) blame(n colpath.Node, cause error) error {
	other, last := "an earlier file", len(u.members)-1
	for i := range last {
		m := &u.members[i]
		if m.nodes == nil {
			m.nodes = colpath.Index(column.Schema{Fields: m.typ.Fields})
		}
		twin, ok := m.nodes[n.Key]
		if !ok || twin.Type.Kind == column.Null {
			continue
		}
		if _, err := widen(twin.Type, n.Type); err != nil {
			other, cause = m.name, err
			break
		}
	}
	return fault.InFile(fault.InColumn(fault.Schema("%w in %s", cause, other), n.Path), u.members[last].name)
}

func (u *union) mergeFields(a column.Type, n colpath.Node) (column.Type, error) {
	b := &n.Type
	match, err := matchFields(&a, b, u.byID)
	if err != nil {
		return a, fault.InColumn(err, n.Path)
	}
	fields, used := slices.Clone(a.Fields), make([]bool, len(b.Fields))
	for i, j := range match {
		f := &fields[i]
		if j < 0 {
			f.Nullable = true
			continue
		}
		f.Type, err = u.merge(f.Type, n.Child(j))
		if err != nil {
			return a, err
		}
		f.Name = b.Fields[j].Name
		f.Nullable = f.Nullable || b.Fields[j].Nullable
		mergeIDs(f, &b.Fields[j])
		used[j] = true
	}
	taken := make(map[string]bool, len(b.Fields))
	for j, field := range b.Fields {
		taken[field.Name] = true
		if !used[j] {
			field.Nullable = true
			fields = append(fields, field)
		}
	}
	// A column that was dropped gives way to a new one of its name.
	for i := 0; u.byID && i < len(match); i++ {
		for match[i] < 0 && taken[fields[i].Name] {
			fields[i].Name += fmt.Sprint("_", fields[i].ID)
		}
	}
	a.Fields = fields
	return a, nil
}

// sameNotes reports whether two equal types also agree in annotations, units and field ids.
func sameNotes(a, b *column.Type) bool {
	for i := range a.Fields {
		if x, y := &a.Fields[i], &b.Fields[i]; x.HasID != y.HasID || x.ID != y.ID || !sameNotes(&x.Type, &y.Type) {
			return false
		}
	}
	return vec.DurationOf(a) == vec.DurationOf(b) && metadata.CheckAnnotations(a, b) == nil
}

// hasIDs reports whether the file's field ids tell its columns apart at every depth.
func (f *File) hasIDs() bool {
	n, ok := f.Stored.(format.Numbered)
	return !(ok && n.HasPositionalIDs()) && membersHaveIDs(new(asStruct(f.stored)))
}

func membersHaveIDs(t *column.Type) bool {
	seen := map[int32]bool{}
	for i := range t.Fields {
		f := &t.Fields[i]
		if t.Kind == column.Struct && (!f.HasID || f.ID <= 0 || seen[f.ID]) || vec.Nested(&f.Type) && !membersHaveIDs(&f.Type) {
			return false
		}
		seen[f.ID] = true
	}
	return true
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

// settleIDs returns a copy of a merged schema without the ids that two fields share,
// since a reader that goes by ids would take one for the other.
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

// matchFields returns, for each field of a, the position of its twin in b, or -1. Under
// byID, two fields that have ids are twins by those alone.
func matchFields(a, b *column.Type, byID bool) ([]int, error) {
	match := make([]int, len(a.Fields))
	if a.Kind != column.Struct {
		for i := range match {
			match[i] = i
		}
		return match, nil
	}
	names, ids := make(map[string]int, len(b.Fields)), map[int32]int{} // positions, from 1
	for j, field := range b.Fields {
		names[field.Name] = j + 1
		if byID && field.HasID {
			ids[field.ID] = j + 1
		}
	}
	ours := make(map[string]bool, len(a.Fields))
	for i, field := range a.Fields {
		ours[field.Name] = true
		at := names[field.Name]
		if byID && field.HasID {
			if at > 0 && b.Fields[at-1].HasID {
				at = 0
			}
			at = cmp.Or(ids[field.ID], at)
		}
		match[i] = at - 1
	}
	if !byID && (len(ours) < len(a.Fields) || len(names) < len(b.Fields)) {
		return match, fault.Schema("a repeated name keeps the columns from being matched with those of another schema")
	}
	return match, nil
}
