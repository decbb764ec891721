package arrowio

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	_ "github.com/apache/arrow-go/v18/arrow/extensions" // registers arrow.uuid and arrow.json
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/table/metadata"
	"github.com/colophon/colophon/internal/vec"
	stored "github.com/colophon/colophon/internal/vec/arrow"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// fieldIDKey is where Arrow's Parquet readers and writers keep a field's id.
const fieldIDKey = "PARQUET:field_id"

// ArrowSchema is the opposite of [Schema]: it returns the schema of the records of one file
// that has those columns and that metadata, which may be nil. For a table of partitions or of
// unlike files, ask a reader of [NewReader], which starts no scan for that.
func ArrowSchema(s column.Schema, pairs map[string]string) (*arrow.Schema, error) {
	if err := vec.CheckSchema(s); err != nil {
		return nil, err
	}
	s = metadata.MarkDurations(s, pairs[stored.Key])
	given := map[string]string{stored.Key: pairs[stored.Key]}
	e, err := newExporter(s, hintsOf(metadata.NewMerger(metadata.Output{Schema: s, Given: given, Lossy: true})), pairs)
	if err != nil {
		return nil, err
	}
	return e.schema, nil
}

func newExporter(s column.Schema, hints *stored.Schema, footer map[string]string) (*exporter, error) {
	columns, err := newNodes(colpath.Root(s), hints.Fields)
	if err != nil {
		return nil, err
	}
	pairs := mapOf(hints.Metadata)
	maps.Copy(pairs, footer)
	delete(pairs, stored.Key)
	return &exporter{
		schema:  arrow.NewSchema(fieldsOf(columns), new(arrow.MetadataFrom(pairs))),
		columns: columns,
		leases:  make([]sync.Pool, len(columns)),
	}, nil
}

func mapOf(pairs []stored.Pair) map[string]string {
	m := map[string]string{}
	for _, p := range pairs {
		m[p.Key] = p.Value
	}
	return m
}

func fieldsOf(nodes []*node) []arrow.Field {
	fields := make([]arrow.Field, len(nodes))
	for i, n := range nodes {
		fields[i] = n.field
	}
	return fields
}

func newNodes(parent colpath.Node, hints []hint) (nodes []*node, err error) {
	nodes = make([]*node, len(parent.Type.Fields))
	if len(hints) != len(nodes) {
		hints = make([]hint, len(nodes))
	}
	for i := range nodes {
		nodes[i], err = newNode(parent.Child(i), &hints[i])
		if err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

func newNode(f colpath.Node, h *hint) (n *node, err error) {
	n = &node{path: f.Path}
	below := h.Children
	if f.Type.Kind == column.Map && len(below) == 1 {
		below = below[0].Children
	}
	n.children, err = newNodes(f, below)
	if err != nil {
		return nil, err
	}
	if vec.Nested(&f.Type) {
		n.storage = nestedType(f.Type.Kind, fieldsOf(n.children), h.Type)
	} else {
		n.storage = leafType(&f.Type, h)
	}
	if n.storage == nil {
		return nil, fault.InColumn(fault.Unsupported("Arrow has no type for %v", f.Type), f.Path)
	}
	pairs := mapOf(h.Metadata)
	delete(pairs, fieldIDKey)
	if f.HasID {
		pairs[fieldIDKey] = strconv.Itoa(int(f.ID))
	}
	n.field = arrow.Field{Name: f.Name, Type: n.storage, Nullable: f.Nullable}
	if t := extensionOf(f.Type.Kind, n.storage, pairs); t != nil {
		n.field.Type = t
		delete(pairs, ipc.ExtensionTypeKeyName)
		delete(pairs, ipc.ExtensionMetadataKeyName)
	}
	if len(pairs) > 0 {
		n.field.Metadata = arrow.MetadataFrom(pairs)
	}
	return n, nil
}

var extensionNames = map[column.Kind]string{column.UUID: "arrow.uuid", column.JSON: "arrow.json"}

// extensionOf returns nil unless the program has registered the field's extension. The name of
// any other stays in the field's metadata, as it does in IPC.
func extensionOf(kind column.Kind, storage arrow.DataType, pairs map[string]string) arrow.DataType {
	registered := arrow.GetExtensionType(cmp.Or(pairs[ipc.ExtensionTypeKeyName], extensionNames[kind]))
	if registered == nil {
		return nil
	}
	t, err := registered.Deserialize(storage, pairs[ipc.ExtensionMetadataKeyName])
	if err != nil || !arrow.TypeEqual(t.StorageType(), storage) {
		return nil
	}
	return t
}

func nestedType(kind column.Kind, fields []arrow.Field, hinted stored.Type) arrow.DataType {
	switch {
	case kind == column.Struct:
		return arrow.StructOf(fields...)
	case kind == column.Map:
		fields[0].Nullable = false
		t := arrow.MapOfFields(fields[0], fields[1])
		t.KeysSorted = hinted.Kind == stored.Map && hinted.Flag != 0
		return t
	case hinted.Kind == stored.LargeList:
		return arrow.LargeListOfField(fields[0])
	case hinted.Kind == stored.ListView:
		return arrow.ListViewOfField(fields[0])
	case hinted.Kind == stored.LargeListView:
		return arrow.LargeListViewOfField(fields[0])
	case hinted.Kind == stored.FixedSizeList && hinted.Width > 0:
		return arrow.FixedSizeListOfField(hinted.Width, fields[0])
	}
	return arrow.ListOfField(fields[0])
}

// plainTypes has the kinds that take no parameter on either side.
var plainTypes = map[column.Kind]arrow.DataType{
	column.Null: arrow.Null, column.Bool: arrow.FixedWidthTypes.Boolean, column.Date: arrow.FixedWidthTypes.Date32,
	column.Int8: arrow.PrimitiveTypes.Int8, column.Int16: arrow.PrimitiveTypes.Int16,
	column.Int32: arrow.PrimitiveTypes.Int32, column.Int64: arrow.PrimitiveTypes.Int64,
	column.Uint8: arrow.PrimitiveTypes.Uint8, column.Uint16: arrow.PrimitiveTypes.Uint16,
	column.Uint32: arrow.PrimitiveTypes.Uint32, column.Uint64: arrow.PrimitiveTypes.Uint64,
	column.Float16: arrow.FixedWidthTypes.Float16, column.Float32: arrow.PrimitiveTypes.Float32, column.Float64: arrow.PrimitiveTypes.Float64,
}

var (
	timeUnits     = [...]arrow.TimeUnit{column.Millis: arrow.Millisecond, column.Micros: arrow.Microsecond, column.Nanos: arrow.Nanosecond}
	durationUnits = [...]vec.Duration{arrow.Second: 1, arrow.Millisecond: 1e3, arrow.Microsecond: 1e6, arrow.Nanosecond: 1e9}
)

// leafType returns nil if Arrow has no type for t.
func leafType(t *column.Type, h *hint) arrow.DataType {
	switch {
	case vec.DurationOf(t) != 0 && t.Kind == column.Int64:
		return &arrow.DurationType{Unit: arrow.TimeUnit(slices.Index(durationUnits[:], vec.DurationOf(t)))}
	case plainTypes[t.Kind] != nil:
		return plainTypes[t.Kind]
	case t.Kind == column.Decimal:
		return decimalType(int32(t.Precision), int32(t.Scale), h.Type)
	case t.Kind == column.Time && t.Unit == column.Millis:
		return arrow.FixedWidthTypes.Time32ms
	case t.Kind == column.Time:
		return &arrow.Time64Type{Unit: timeUnits[t.Unit]}
	case t.Kind == column.Timestamp && t.UTC:
		return &arrow.TimestampType{Unit: timeUnits[t.Unit], TimeZone: cmp.Or(h.Type.Zone, "UTC")}
	case t.Kind == column.Timestamp:
		return &arrow.TimestampType{Unit: timeUnits[t.Unit]}
	case t.Kind == column.WideTimestamp:
		return &arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: h.Type.Zone}
	case vec.FixedLength(t) >= 0:
		return &arrow.FixedSizeBinaryType{ByteWidth: vec.FixedLength(t)}
	}
	return bytesType(t, h)
}

func decimalType(precision, scale int32, hinted stored.Type) arrow.DataType {
	width := int32(0)
	if hinted.Kind == stored.Decimal {
		width = hinted.Width
	}
	switch {
	case width == 32 && precision <= 9:
		return &arrow.Decimal32Type{Precision: precision, Scale: scale}
	case width == 64 && precision <= 18:
		return &arrow.Decimal64Type{Precision: precision, Scale: scale}
	case width != 256 && precision <= 38:
		return &arrow.Decimal128Type{Precision: precision, Scale: scale}
	case precision <= 76:
		return &arrow.Decimal256Type{Precision: precision, Scale: scale}
	}
	return nil
}

func bytesType(t *column.Type, h *hint) arrow.DataType {
	types := arrow.BinaryTypes
	plain, large, view := types.Binary, types.LargeBinary, types.BinaryView
	if vec.IsText(t) {
		plain, large, view = types.String, types.LargeString, types.StringView
	}
	switch {
	case h.Dictionary != nil:
		return &arrow.DictionaryType{IndexType: indexType(h.Dictionary.Index), ValueType: plain, Ordered: h.Dictionary.Ordered}
	case h.Type.Kind == stored.LargeUtf8, h.Type.Kind == stored.LargeBinary:
		return large
	case h.Type.Kind == stored.Utf8View, h.Type.Kind == stored.BinaryView:
		return view
	}
	return plain
}

func indexType(hinted stored.Type) arrow.DataType {
	for kind, t := range plainTypes {
		if arrow.IsInteger(t.ID()) && stored.TypeOf(&column.Type{Kind: kind}) == hinted {
			return t
		}
	}
	return arrow.PrimitiveTypes.Int32
}
