package write

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/carbondata"
	"github.com/colophon/colophon/internal/carbon/encoding"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// maxStringBytes is the most that Java puts in a STRING. VARCHAR has no limit.
const maxStringBytes = 32000

// A first value of more than longStringBytes makes its column a VARCHAR.
const longStringBytes = maxStringBytes / 4

// A target is one entry of the schema being written. It gathers the values of
// the current page, and the encoded pages of the current blocklet.
type target struct {
	name, path string
	from       *column.Type // as the caller gives it
	typ        column.Type  // as it reads back; only the kind, if it is nested
	stored     carbondata.DataType
	children   []*target // a map has one: the struct of its key and value

	ordinal                  int // -1 below the top level
	sorted, inverted, varies bool
	group                    *targetGroup
	storedName               string

	values column.Vector // of a leaf
	counts []int32       // the length of each list or map
	count  int           // of structs

	chunkWriter
}

// A targetGroup is a column group being written.
type targetGroup struct {
	id      int32
	members []*target // in storage order
}

func (t *target) inner() bool { return t.ordinal < 0 }

func (t *target) isText() bool { return t.typ.Kind == column.String }

// rank returns the place of a top-level column's kind in storage order.
func (t *target) rank() int {
	switch {
	case t.sorted:
		return 0
	case t.stored == carbondata.DataTypeVarchar:
		return 2
	case t.children != nil:
		return 3
	case t.isText(), t.typ.Kind == column.Binary, t.typ.Kind == column.Date, t.typ.Kind == column.Timestamp:
		return 1
	}
	return 4
}

func (t *target) dimension() bool { return t.inner() || t.rank() < 4 }

// nearest returns the type that stores the leaf t, as the reader presents it.
func nearest(t *column.Type) column.Type {
	kind := t.Kind
	switch kind {
	case column.Uint8:
		kind = column.Int16
	case column.Uint16:
		kind = column.Int32
	case column.Uint32:
		kind = column.Int64
	case column.Uint64:
		return column.Type{Kind: column.Decimal, Precision: 20}
	case column.Float16:
		kind = column.Float32
	case column.Decimal:
		if t.Precision <= encoding.MaxPrecision {
			return column.Type{Kind: kind, Precision: t.Precision, Scale: t.Scale}
		}
		kind = column.String
	case column.Timestamp, column.WideTimestamp:
		return column.Type{Kind: column.Timestamp, Unit: column.Millis, UTC: true}
	case column.Null, column.Time, column.Enum, column.JSON, column.UUID:
		kind = column.String
	case column.FixedBinary, column.BSON, column.Interval, column.Geometry, column.Geography:
		kind = column.Binary
	}
	return column.Type{Kind: kind}
}

// StoredSchema implements [format.Substituter].
func (w *Writer) StoredSchema() column.Schema {
	s := column.Schema{Fields: vec.CloneFields(w.schema.Fields)}
	for n := range colpath.Walk(s) {
		if !vec.Nested(&n.Type) {
			n.Type = nearest(&n.Type)
		}
	}
	return s
}

func newTarget(name, path string, from *column.Type) *target {
	t := &target{name: name, path: path, from: from, typ: column.Type{Kind: from.Kind}, ordinal: -1}
	switch from.Kind {
	case column.List:
		t.stored, t.children = carbondata.DataTypeArray, []*target{newTarget("val", path, &from.Fields[0].Type)}
	case column.Map:
		key, value := from.Fields[0], from.Fields[1]
		key.Name, value.Name = "key", "value"
		entry := &column.Type{Kind: column.Struct, Fields: []column.Field{key, value}}
		t.stored, t.children = carbondata.DataTypeMap, []*target{newTarget("val", path, entry)}
	case column.Struct:
		t.stored = carbondata.DataTypeStruct
		for i, f := range from.Fields {
			t.children = append(t.children, newTarget(f.Name, path+"."+f.Name, &from.Fields[i].Type))
		}
	default:
		t.setType(nearest(from))
	}
	return t
}

func (t *target) setType(typ column.Type) {
	t.typ, t.values = typ, column.Vector{}
	t.values.Reset(&t.typ)
	for stored, kind := range encoding.LeafKinds {
		if kind == typ.Kind && stored != carbondata.DataTypeVarchar {
			t.stored = stored
		}
	}
}

func (t *target) walk(visit func(*target)) {
	visit(t)
	for _, child := range t.children {
		child.walk(visit)
	}
}

// plan makes a target of each column, and applies the options that name columns.
func (w *Writer) plan(s column.Schema) error {
	byName := make(map[string]*target, len(s.Fields))
	for i, f := range s.Fields {
		t := newTarget(f.Name, f.Name, &s.Fields[i].Type)
		byName[f.Name] = t
		t.ordinal, w.fields = i, append(w.fields, t)
	}
	each := func(option string, names []string, apply func(t *target) string) error {
		for _, name := range names {
			t := byName[name]
			if t == nil {
				return fault.Schema("%s names %q, which is not a top-level column", option, name)
			}
			if problem := apply(t); problem != "" {
				return fault.InColumn(fault.Schema("%s", problem), name)
			}
		}
		return nil
	}
	err := each("the sort order", w.SortBy, w.planSort)
	err = cmp.Or(err, each("the inverted index", w.Inverted, w.planInverted))
	err = cmp.Or(err, each("the list of long strings", w.LongStrings, planLongString))
	for i, names := range w.Groups {
		group := &targetGroup{id: int32(i)}
		err = cmp.Or(err, each("a column group", names, group.plan))
	}
	if err != nil {
		return err
	}
	w.name("", w.fields)
	for _, top := range w.fields {
		// The first page shows whether the other text columns need VARCHAR.
		top.varies = top.stored == carbondata.DataTypeString && !top.sorted
		if top.varies && top.from.Origin == carbondata.DataTypeVarchar {
			top.stored = carbondata.DataTypeVarchar
		}
		top.walk(func(t *target) {
			if t.children == nil && !t.from.Equal(t.typ) {
				w.notice("column %s: CarbonData stores %v as %v", t.path, t.from, t.typ)
			}
		})
	}
	return nil
}

func (w *Writer) notice(format string, args ...any) {
	if w.Notice != nil {
		w.Notice(fmt.Sprintf(format, args...))
	}
}

func (w *Writer) planSort(t *target) string {
	switch k := t.typ.Kind; {
	case t.sorted:
		return "the sort order names the column twice"
	case k == column.Int8:
		t.setType(column.Type{Kind: column.Int16}) // Java cannot filter a sorted BYTE
	case !vec.IsText(t.from) && !slices.Contains([]column.Kind{column.Bool, column.Int16, column.Int32, column.Int64, column.Date, column.Timestamp}, k):
		return fmt.Sprintf("CarbonData cannot sort by %v, only by text, dates, timestamps, booleans and integers that fit int64", t.from)
	}
	t.sorted, w.order.columns = true, append(w.order.columns, t)
	return ""
}

func (w *Writer) planInverted(t *target) string {
	if !t.sorted {
		return "only a sort column can have an inverted index"
	}
	t.inverted = t.isText() || t.typ.Kind == column.Date
	if !t.inverted {
		w.notice("column %s: no inverted index is written, since Apache CarbonData misreads one on %v", t.path, t.typ)
	}
	return ""
}

func planLongString(t *target) string {
	switch {
	case !t.isText():
		return fmt.Sprintf("a column of type %v cannot be one of long strings", t.from)
	case t.sorted:
		return "a column of long strings cannot be a sort column"
	}
	t.stored = carbondata.DataTypeVarchar
	return ""
}

func (g *targetGroup) plan(t *target) string {
	switch {
	case t.children != nil:
		return "a list, map or struct cannot be in a column group"
	case t.group != nil:
		return "the column groups name the column twice"
	case t.inverted:
		return "a column in a group cannot have an inverted index"
	}
	t.group = g
	return ""
}

// name gives some siblings and their descendants distinct names that Java takes.
func (w *Writer) name(prefix string, siblings []*target) {
	taken, clashes := map[string]bool{}, map[string]int{}
	for _, t := range siblings {
		taken[t.name] = true
	}
	for _, t := range siblings {
		base := encoding.JavaName(t.name)
		own := base
		for own != t.name && taken[own] {
			clashes[base]++
			own = base + "_"
			if clashes[base] > 1 {
				own += strconv.Itoa(clashes[base])
			}
		}
		taken[own] = true
		if own != strings.ToLower(t.name) {
			w.notice("column %s: Apache CarbonData will know it as %s", t.path, own)
		}
		t.storedName = prefix + own
		w.name(t.storedName+".", t.children)
	}
}

// settle fixes the stored schema, once the first page has been gathered.
func (w *Writer) settle() {
	for _, t := range w.fields {
		if t.varies && longest(&t.values) > longStringBytes {
			t.stored = carbondata.DataTypeVarchar
		}
		t.varies = false
	}
	rest := slices.DeleteFunc(slices.Clone(w.fields), func(t *target) bool { return t.sorted })
	slices.SortStableFunc(rest, func(a, b *target) int { return a.rank() - b.rank() })
	for _, top := range slices.Concat(w.order.columns, rest) {
		if top.group != nil {
			top.group.members = append(top.group.members, top)
		}
		top.walk(func(t *target) {
			w.targets, w.out.entries = append(w.targets, t), append(w.out.entries, t.entry())
			if t.isText() && t.group == nil && w.DictionaryLimit > 0 {
				t.dict = newDictionaryBuilder(w.DictionaryLimit, int(min(1<<20, w.MemoryLimit/int64(8*len(w.fields)))))
			}
		})
	}
}

func longest(v *column.Vector) (n int) {
	for i := range v.Len {
		n = max(n, int(v.Offsets[i+1]-v.Offsets[i]))
	}
	return n
}

func (t *target) entry() carbondata.ColumnSchema {
	none := compact.Some[int32](-1)
	e := carbondata.ColumnSchema{
		DataType: t.stored, ColumnName: t.storedName, ColumnID: t.storedName, ColumnReferenceID: compact.Some(t.storedName),
		Columnar: t.group == nil, Dimension: t.dimension(), ColumnGroupID: none, Scale: none, Precision: none,
		NumChild: compact.Some(int32(len(t.children))), SchemaOrdinal: compact.Some(int32(t.ordinal)),
	}
	if t.typ.Kind == column.Decimal {
		e.Precision.Value, e.Scale.Value = int32(t.typ.Precision), int32(t.typ.Scale)
	}
	if t.typ.Kind == column.Date && !t.inner() {
		e.Encoders = append(e.Encoders, carbondata.EncodingDirectDictionary, carbondata.EncodingDictionary)
	}
	if t.inverted {
		e.Encoders = append(e.Encoders, carbondata.EncodingInvertedIndex)
	}
	if t.group != nil {
		e.Encoders, e.ColumnGroupID.Value = append(e.Encoders, encoding.RowGroup), t.group.id
	}
	if t.sorted {
		e.ColumnProperties = append(e.ColumnProperties, compact.Entry[string, string]{Key: encoding.SortProperty, Value: "true"})
	}
	if t.storedName[strings.LastIndexByte(t.storedName, '.')+1:] != t.name {
		e.ColumnProperties = append(e.ColumnProperties, compact.Entry[string, string]{Key: encoding.NameProperty, Value: t.name})
	}
	return e
}
