package read

import (
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// A leaf is a column of the logical schema that has no children.
//
// Whatever layout a list has in the file, the levels follow from the logical
// schema: a nullable field adds a definition level, and a list or map adds one
// of each kind.
type leaf struct {
	element        *parquet.SchemaElement // nil for the values of a map that stores none
	typ            *column.Type
	column         int32 // the number of its chunk in a row group
	field          int32 // the top-level one that it lies in
	maxDef, maxRep uint8
}

// buildSchema reads the n elements of the flattened schema.
func (s *footerScanner) buildSchema(n int) error {
	const bytesPerElement = 128 // its field and its leaf
	s.keepList(0)
	if n == 0 || s.leaves != nil {
		return fault.Corrupt("the schema is empty, or given twice")
	}
	if err := s.env.Take(bytesPerElement * int64(n)); err != nil {
		return err
	}
	r := &elementReader{scanner: s, left: n, forms: map[formKey]*form{}}
	if err := r.readAhead(); err != nil {
		return err
	}
	root, err := r.next()
	if err == nil {
		s.schema.Fields, err = r.members(root, 0)
	}
	if err != nil {
		return err
	}
	if r.left > 0 {
		return fault.Corrupt("the schema has %d elements outside its root", r.left)
	}
	s.leaves = make([]leaf, 0, n-1)
	for i := range s.schema.Fields {
		s.addLeaves(s.schema.Fields[i:i+1], int32(i), 0, 0)
	}
	if len(s.leaves) > vec.MaxLeaves {
		return fault.Limit("more than %d columns", vec.MaxLeaves)
	}
	return nil
}

func (f *File) addLeaves(fields []column.Field, top int32, def, rep uint8) {
	for i := range fields {
		t, def := &fields[i].Type, def+level(fields[i].Nullable)
		if vec.Nested(t) {
			repeated := level(t.Kind != column.Struct)
			f.addLeaves(t.Fields, top, def+repeated, rep+repeated)
			continue
		}
		l := leaf{nil, t, int32(f.columns), top, def, rep}
		if stored, ok := t.Origin.(*form); ok {
			l.element, t.Origin = &stored.SchemaElement, stored.leaf.Origin
			f.columns++
		}
		f.leaves = append(f.leaves, l)
	}
}

func level(adds bool) uint8 {
	if adds {
		return 1
	}
	return 0
}

// members returns the children of a group, which lie depth types deep.
func (r *elementReader) members(group element, depth int) ([]column.Field, error) {
	room := group.children
	if depth > 0 { // each group of a deep chain may claim all the elements
		room = min(room, 64)
	}
	fields := make([]column.Field, 0, room)
	for i := range group.children {
		e, err := r.next()
		if err != nil {
			return nil, err
		}
		fields = slices.Grow(fields, 1)[:i+1]
		field := &fields[i]
		field.Name = e.name
		field.HasID = e.id.Valid
		field.ID = e.id.Value
		switch {
		case e.isRepeated():
			err = r.twoLevelList(&field.Type, e, depth)
		case e.is(parquet.FieldRepetitionTypeOptional):
			field.Nullable = true
			fallthrough
		case e.is(parquet.FieldRepetitionTypeRequired):
			err = r.typeOf(&field.Type, e, depth)
		default:
			err = fault.Corrupt("the repetition is %v", e.RepetitionType)
		}
		if err != nil {
			return nil, fault.InColumn(err, e.name)
		}
		if vec.Nested(&field.Type) && !slices.ContainsFunc(field.Type.Fields, isStored) {
			field.Type = column.Type{Kind: column.Null}
		}
		field.Nullable = field.Nullable || field.Type.Kind == column.Null
	}
	return fields, nil
}

// isStored reports whether a field that members has made has any chunk.
func isStored(f column.Field) bool { return vec.Nested(&f.Type) || f.Type.Origin != nil }

// twoLevelList sets t to the list whose elements are the repeated e itself.
func (r *elementReader) twoLevelList(t *column.Type, e element, depth int) error {
	t.Kind, t.Fields = column.List, []column.Field{{Name: "element"}}
	return r.typeOf(&t.Fields[0].Type, e, depth+1)
}

// typeOf sets t to the type of one occurrence of e.
func (r *elementReader) typeOf(t *column.Type, e element, depth int) (err error) {
	switch {
	case depth > vec.MaxDepth:
		return fault.Limit("types nest more than %d deep", vec.MaxDepth)
	case e.children == 0 && !e.Type.Valid:
		t.Kind = column.Null // a group with no members has no chunk
		return nil
	case e.children == 0:
		*t = e.leaf
		t.Origin = e.form // until addLeaves
		return e.leafErr
	}
	isList := e.ConvertedType == some(parquet.ConvertedTypeList) || e.LogicalType != nil && e.LogicalType.List != nil
	isMap := e.ConvertedType == some(parquet.ConvertedTypeMap) || e.ConvertedType == some(parquet.ConvertedTypeMapKeyValue) ||
		e.LogicalType != nil && e.LogicalType.Map != nil
	if (isList || isMap) && e.children == 1 && r.repeatsNext() {
		return r.collection(t, e.name, isMap, depth)
	}
	t.Kind = column.Struct
	if e.LogicalType != nil && !isList && !isMap {
		// The count tells a writer whether the annotation still has all its members.
		t.Origin = &parquet.SchemaElement{LogicalType: e.LogicalType, NumChildren: some(int32(e.children))}
	}
	t.Fields, err = r.members(e, depth+1)
	return err
}

// collection sets t to the list or map whose one child is next, and repeated.
func (r *elementReader) collection(t *column.Type, name string, isMap bool, depth int) error {
	e, err := r.next()
	switch n := e.children; {
	case err != nil:
	case isMap && (n == 1 || n == 2):
		t.Kind = column.Map
		t.Fields, err = r.members(e, depth+1)
		if err != nil {
			return err
		}
		if n == 1 {
			t.Fields = append(t.Fields, column.Field{Type: column.Type{Kind: column.Null}, Nullable: true})
		}
		t.Fields[0].Name, t.Fields[1].Name = "key", "value"
	case n != 1 || r.repeatsNext() || e.name == "array" || e.name == name+"_tuple":
		err = r.twoLevelList(t, e, depth)
		t.Fields[0].HasID, t.Fields[0].ID = e.id.Valid, e.id.Value
	default:
		t.Kind = column.List
		t.Fields, err = r.members(e, depth+1)
		if err == nil {
			t.Fields[0].Name = "element"
		}
	}
	return err
}

// steps returns the logical path of a leaf.
func (f *File) steps(leaf int) (steps []string) {
	for t := (&column.Type{Kind: column.Struct, Fields: f.schema.Fields}); vec.Nested(t); {
		for i := range t.Fields {
			field := &t.Fields[i]
			if n := format.Leaves(&field.Type); leaf >= n {
				leaf -= n
				continue
			}
			if t.Kind != column.List {
				steps = append(steps, field.Name)
			}
			t = &field.Type
			break
		}
	}
	return steps
}

func (f *File) path(leaf int) string { return colpath.Join(f.steps(leaf)...) }
