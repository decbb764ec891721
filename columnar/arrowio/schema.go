package arrowio

import (
	"bytes"
	"encoding/base64"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
	stored "github.com/colophon/colophon/internal/vec/arrow"
	"github.com/colophon/colophon/internal/vec/colpath"
)

// Schema returns the columns that hold records of s, and the pairs to give as
// [columnar.WriterOptions].Metadata. Those are s's own and ARROW:schema, by which Arrow's
// readers restore time zones, durations, dictionaries, large types and extension types.
func Schema(s *arrow.Schema) (column.Schema, map[string]string, error) {
	fields, err := columnFields(s.Fields(), "", column.Struct)
	if err != nil {
		return column.Schema{}, nil, err
	}
	columns := column.Schema{Fields: fields}
	if err := vec.CheckSchema(columns); err != nil {
		return column.Schema{}, nil, err
	}
	payload := ipc.GetSchemaPayload(s, memory.DefaultAllocator)
	defer payload.Release()
	var message bytes.Buffer
	if _, err := payload.WritePayload(&message); err != nil {
		return column.Schema{}, nil, err
	}
	pairs := s.Metadata().ToMap()
	pairs[stored.Key] = base64.StdEncoding.EncodeToString(message.Bytes())
	return columns, pairs, nil
}

func columnFields(fields []arrow.Field, parentPath string, parent column.Kind) ([]column.Field, error) {
	out := make([]column.Field, len(fields))
	for i, f := range fields {
		path := parentPath
		switch parent {
		case column.List:
			f.Name = "element"
		case column.Map:
			f.Name = [...]string{"key", "value"}[i]
			fallthrough
		default:
			path = colpath.Append(parentPath, f.Name)
		}
		t, err := columnType(f.Type, path)
		if err != nil {
			return nil, fault.InColumn(err, path)
		}
		out[i] = column.Field{Name: f.Name, Type: t, Nullable: f.Nullable || t.Kind == column.Null}
		text, _ := f.Metadata.GetValue(fieldIDKey)
		if id, err := strconv.ParseInt(text, 10, 32); err == nil && id >= 0 {
			out[i].HasID, out[i].ID = true, int32(id)
		}
	}
	return out, nil
}

func columnType(t arrow.DataType, path string) (out column.Type, err error) {
	var fields []arrow.Field
	switch storage := storageOf(t).(type) {
	case *arrow.DictionaryType:
		return columnType(storage.ValueType, path)
	case *arrow.RunEndEncodedType:
		return columnType(storage.Encoded(), path)
	case *arrow.StructType:
		out.Kind, fields = column.Struct, storage.Fields()
	case *arrow.MapType:
		out.Kind, fields = column.Map, []arrow.Field{storage.KeyField(), storage.ItemField()}
	case arrow.ListLikeType:
		out.Kind, fields = column.List, []arrow.Field{storage.ElemField()}
	default:
		return columnLeafType(t)
	}
	out.Fields, err = columnFields(fields, path, out.Kind)
	return out, err
}

func storageOf(t arrow.DataType) arrow.DataType {
	if extension, ok := t.(arrow.ExtensionType); ok {
		return storageOf(extension.StorageType())
	}
	return t
}

// Parquet has no unit of seconds.
var columnUnits = [...]column.Unit{arrow.Second: column.Millis, arrow.Millisecond: column.Millis, arrow.Microsecond: column.Micros, arrow.Nanosecond: column.Nanos}

func columnLeafType(t arrow.DataType) (column.Type, error) {
	if extension, ok := t.(arrow.ExtensionType); ok {
		for kind, name := range extensionNames {
			if extension.ExtensionName() == name {
				return column.Type{Kind: kind}, nil
			}
		}
	}
	switch t := storageOf(t).(type) {
	case *arrow.StringType, *arrow.LargeStringType, *arrow.StringViewType:
		return column.Type{Kind: column.String}, nil
	case *arrow.BinaryType, *arrow.LargeBinaryType, *arrow.BinaryViewType:
		return column.Type{Kind: column.Binary}, nil
	case *arrow.FixedSizeBinaryType:
		return column.Type{Kind: column.FixedBinary, Length: t.ByteWidth}, nil
	case *arrow.Date64Type:
		return column.Type{Kind: column.Date}, nil
	case *arrow.Time32Type:
		return column.Type{Kind: column.Time, Unit: columnUnits[t.Unit]}, nil
	case *arrow.Time64Type:
		return column.Type{Kind: column.Time, Unit: columnUnits[t.Unit]}, nil
	case *arrow.TimestampType:
		return column.Type{Kind: column.Timestamp, Unit: columnUnits[t.Unit], UTC: t.TimeZone != ""}, nil
	case *arrow.DurationType:
		return column.Type{Kind: column.Int64, Origin: durationUnits[t.Unit]}, nil
	case arrow.DecimalType:
		precision, scale := int(t.GetPrecision()), int(t.GetScale())
		if 0 <= scale && scale <= precision && precision <= 76 {
			return column.Type{Kind: column.Decimal, Precision: precision, Scale: scale}, nil
		}
	default:
		for kind, plain := range plainTypes {
			if t.ID() == plain.ID() {
				return column.Type{Kind: kind}, nil
			}
		}
	}
	return column.Type{}, fault.Unsupported("no column holds Arrow's %v", t)
}
