package write

import (
	"maps"
	"slices"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/format"
	"github.com/colophon/colophon/internal/parquet/crypt"
	"github.com/colophon/colophon/internal/parquet/encoding"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// A leaf is a column that holds values, and how it is stored.
type leaf struct {
	number, element int // among the leaves, and in the file's schema
	typ             *column.Type
	steps           []step
	names           []string // of the logical path
	path            []string // in the file's schema
	maxDef, maxRep  uint8

	physical parquet.Type
	length   int // of a FIXED_LEN_BYTE_ARRAY or INT96
	order    order
	convert  converter // nil unless the values have a fixed length, and a vector holds them otherwise

	encoding            format.Encoding
	bloom               bool
	categories          *categories // nil unless some input has it as categorical
	forms               forms
	hasNulls, hasDeltas bool // in some row group so far
	mayRefuse           bool // not every value that passes a vec.Checker can be stored

	key    *crypt.Key // nil for a plain column
	crypto *parquet.ColumnCryptoMetaData
}

func (l *leaf) name() string { return colpath.Join(l.names...) }

func (l *leaf) isBytes() bool { return l.physical == parquet.TypeByteArray || l.length > 0 }

// heldAsStored reports whether a vector's bytes are those that the leaf stores.
func (l *leaf) heldAsStored() bool { return l.convert == nil && l.typ.Kind != column.Decimal }

func (l *leaf) isInteger() bool {
	return l.physical == parquet.TypeInt32 || l.physical == parquet.TypeInt64
}

func (l *leaf) newValues() values {
	switch {
	case l.isBytes():
		return newByteArrays(l)
	case l.physical == parquet.TypeInt64 || l.physical == parquet.TypeDouble:
		return &numbers[int64]{leaf: l}
	}
	return &numbers[int32]{leaf: l}
}

// A layout is a schema as Parquet stores it.
type layout struct {
	schema   column.Schema
	elements []parquet.SchemaElement
	leaves   []*leaf
	ranges   map[string][2]int // of leaves, by the usual spelling of each path; made by the first find
}

func newLayout(s column.Schema) *layout {
	y := &layout{schema: s}
	y.elements = append(y.elements, parquet.SchemaElement{Name: "schema", NumChildren: compact.Some(int32(len(s.Fields)))})
	for i := range s.Fields {
		y.add(leaf{}, column.Struct, i, &s.Fields[i])
	}
	return y
}

// add lays out field i of a parent of some kind, to which l leads.
func (y *layout) add(l leaf, parent column.Kind, i int, f *column.Field) {
	t := &f.Type
	st := step{index: i, optional: f.Nullable, repeated: vec.StorageOf(t) == vec.List}
	e := encoding.ElementOf(t)
	e.Name = f.Name
	switch parent {
	case column.List:
		e.Name = "element"
	case column.Map:
		e.Name, st.optional = [...]string{"key", "value"}[i], st.optional && i > 0
	}
	l.mayRefuse = l.mayRefuse || st.optional != f.Nullable
	e.FieldID = compact.Optional[int32]{Value: f.ID, Valid: f.HasID}
	e.RepetitionType = compact.Some(parquet.FieldRepetitionTypeRequired)
	if st.optional {
		e.RepetitionType.Value = parquet.FieldRepetitionTypeOptional
		l.maxDef++
	}
	y.elements = append(y.elements, e)
	l.steps, l.path = append(slices.Clip(l.steps), st), append(slices.Clip(l.path), e.Name)
	if parent != column.List {
		l.names = append(slices.Clip(l.names), e.Name)
	}
	if parent != column.List && vec.IsRepeatedField(f) {
		y.addRepeated(l, &t.Fields[0])
		return
	}
	if st.repeated {
		group := parquet.SchemaElement{
			Name:           "list",
			RepetitionType: compact.Some(parquet.FieldRepetitionTypeRepeated),
			NumChildren:    compact.Some(int32(len(t.Fields))),
		}
		if t.Kind == column.Map {
			group.Name = "key_value"
		}
		y.elements, l.path = append(y.elements, group), append(l.path, group.Name)
		l.maxDef++
		l.maxRep++
	}
	y.addContent(l, t, &e)
}

// addRepeated turns the last element, a list's, into the list's own element, repeated. The
// levels are those of the usual layout, since neither is nullable.
func (y *layout) addRepeated(l leaf, element *column.Field) {
	list := &y.elements[len(y.elements)-1]
	e := encoding.ElementOf(&element.Type)
	e.Name, e.FieldID = list.Name, list.FieldID
	e.RepetitionType = compact.Some(parquet.FieldRepetitionTypeRepeated)
	*list = e
	l.steps = append(l.steps, step{})
	l.maxDef++
	l.maxRep++
	y.addContent(l, &element.Type, &e)
}

// addContent lays out the fields of t, or else t as a leaf. The last element for it is e.
func (y *layout) addContent(l leaf, t *column.Type, e *parquet.SchemaElement) {
	for k := range t.Fields {
		y.add(l, t.Kind, k, &t.Fields[k])
	}
	if !vec.Nested(t) {
		l.number, l.element = len(y.leaves), len(y.elements)-1
		l.store(t, e)
		y.leaves = append(y.leaves, &l)
	}
}

// store makes l keep values of type t as e describes.
func (l *leaf) store(t *column.Type, e *parquet.SchemaElement) {
	l.typ = t
	l.physical = e.Type.Value
	l.order = signed
	if l.physical == parquet.TypeFixedLenByteArray {
		l.length = int(e.TypeLength.Value)
	}
	switch t.Kind {
	case column.Null, column.Interval, column.Geometry, column.Geography:
		l.order = unordered
	case column.WideTimestamp:
		l.order = unordered
		l.length = 12
		l.convert = storeInt96
	case column.Float16:
		l.order, l.convert = floating, storeFloat16
	case column.Float32, column.Float64:
		l.order = floating
	case column.Decimal:
		if l.length > 0 && vec.StorageOf(t) == vec.Int64 {
			l.convert = storeSmallDecimals
		} else if l.length > 0 {
			l.convert = storeWideDecimals
		}
	case column.Uint8, column.Uint16, column.Uint32, column.Uint64:
		l.order = unsigned
	default:
		if l.isBytes() {
			l.order = unsigned
		}
	}
	if l.length > 0 && l.convert == nil && vec.FixedLength(t) < 0 {
		l.convert = storeChecked
	}
	if l.convert != nil && (t.Kind == column.WideTimestamp || t.Origin != nil) {
		l.mayRefuse = true
	}
	if encoding.IsForeign(t, e) {
		l.order = unordered
	}
}

// find returns the range of the leaves at or below a column path.
func (y *layout) find(path string) (from, to int, err error) {
	if y.ranges == nil {
		y.indexPaths()
	}
	if r, ok := y.ranges[path]; ok {
		return r[0], r[1], nil
	}
	route, err := colpath.Find(y.schema, path)
	if err != nil {
		return 0, 0, err
	}
	t := &column.Type{Fields: y.schema.Fields}
	for _, index := range route {
		for i := range index {
			from += format.Leaves(&t.Fields[i].Type)
		}
		t = &t.Fields[index].Type
	}
	return from, from + format.Leaves(t), nil
}

// indexPaths spares a search of the schema for each path, when the options name thousands.
func (y *layout) indexPaths() {
	y.ranges = make(map[string][2]int, len(y.leaves))
	top := make(map[string][2]int, len(y.schema.Fields))
	include := func(ranges map[string][2]int, path string, l *leaf) {
		r, ok := ranges[path]
		if !ok {
			r[0] = l.number
		}
		ranges[path] = [2]int{r[0], l.number + 1}
	}
	for _, l := range y.leaves {
		include(top, l.names[0], l)
		for n := range l.names {
			include(y.ranges, colpath.Join(l.names[:n+1]...), l)
		}
	}
	maps.Copy(y.ranges, top) // as in colpath.Find, a top-level name comes before a path that reads the same
}

// sortingColumns returns the record of an order of the rows.
func (y *layout) sortingColumns(o *format.WriteOptions) (sorting []parquet.SortingColumn, err error) {
	for _, path := range o.SortBy {
		from, to, err := y.find(path)
		if err != nil {
			return nil, err
		}
		l := y.leaves[from]
		if to-from > 1 || l.maxRep > 0 {
			return nil, fault.InColumn(fault.Schema("rows cannot be sorted by a list, map or struct"), path)
		}
		if l.order == unordered && l.typ.Kind != column.WideTimestamp {
			break // Parquet gives this type no order, so later keys say nothing
		}
		sorting = append(sorting, parquet.SortingColumn{ColumnIdx: int32(from), Descending: o.Descending[path]})
	}
	return sorting, nil
}
