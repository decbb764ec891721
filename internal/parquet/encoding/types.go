package encoding

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/sys/fault"
	"github.com/colophon/colophon/internal/vec"
)

var physicalKinds = [...]column.Kind{
	parquet.TypeBoolean: column.Bool, parquet.TypeInt32: column.Int32, parquet.TypeInt64: column.Int64,
	parquet.TypeInt96: column.WideTimestamp, parquet.TypeFloat: column.Float32, parquet.TypeDouble: column.Float64,
	parquet.TypeByteArray: column.Binary, parquet.TypeFixedLenByteArray: column.FixedBinary,
}

var convertedTypes = [...]column.Type{
	parquet.ConvertedTypeUTF8: {Kind: column.String}, parquet.ConvertedTypeEnum: {Kind: column.Enum},
	parquet.ConvertedTypeJSON: {Kind: column.JSON}, parquet.ConvertedTypeBSON: {Kind: column.BSON},
	parquet.ConvertedTypeDecimal: {Kind: column.Decimal}, parquet.ConvertedTypeDate: {Kind: column.Date},
	parquet.ConvertedTypeTimeMillis:      {Kind: column.Time, Unit: column.Millis, UTC: true},
	parquet.ConvertedTypeTimeMicros:      {Kind: column.Time, Unit: column.Micros, UTC: true},
	parquet.ConvertedTypeTimestampMillis: {Kind: column.Timestamp, Unit: column.Millis, UTC: true},
	parquet.ConvertedTypeTimestampMicros: {Kind: column.Timestamp, Unit: column.Micros, UTC: true},
	parquet.ConvertedTypeUint8:           {Kind: column.Uint8}, parquet.ConvertedTypeUint16: {Kind: column.Uint16},
	parquet.ConvertedTypeUint32: {Kind: column.Uint32}, parquet.ConvertedTypeUint64: {Kind: column.Uint64},
	parquet.ConvertedTypeInt8: {Kind: column.Int8}, parquet.ConvertedTypeInt16: {Kind: column.Int16},
	parquet.ConvertedTypeInt32: {Kind: column.Int32}, parquet.ConvertedTypeInt64: {Kind: column.Int64},
	parquet.ConvertedTypeInterval: {Kind: column.Interval},
}

// LeafType returns the type of e: its annotation if that is known and suits the
// physical type, and else the physical type (LogicalTypes.md).
func LeafType(e *parquet.SchemaElement) (t column.Type, err error) {
	physical := e.Type.Value
	if physical < 0 || int(physical) >= len(physicalKinds) {
		return t, fault.Unsupported("the physical type %v", physical)
	}
	length := int(e.TypeLength.Value)
	if physical == parquet.TypeFixedLenByteArray && (length < 1 || length > 1<<30) {
		return t, fault.Corrupt("a fixed length of %d bytes", length)
	}
	Annotate(&t, e)
	if !suits(&t, e) {
		t = column.Type{Kind: physicalKinds[physical]}
		if t.Kind == column.FixedBinary {
			t.Length = length
		}
	}
	if t.Kind == column.Decimal {
		if t.Precision < 1 || t.Scale < 0 || t.Scale > t.Precision {
			return t, fault.Corrupt("%v is not a type", t)
		}
		if t.Precision > vec.MaxPrecision {
			return t, fault.Limit("%v has more than %d digits", t, vec.MaxPrecision)
		}
	}
	return t, nil
}

// Annotate sets t, which is zero, to what e's annotations say, if they are known.
func Annotate(t *column.Type, e *parquet.SchemaElement) {
	if e.LogicalType != nil {
		fromLogical(t, e.LogicalType)
	}
	if e.ConvertedType.Valid && e.ConvertedType.Value == parquet.ConvertedTypeInterval {
		*t = column.Type{} // there is no such logical type, so parquet-java gives UNKNOWN
	}
	if c := e.ConvertedType; t.Kind == 0 && c.Valid && c.Value >= 0 && int(c.Value) < len(convertedTypes) {
		*t = convertedTypes[c.Value]
		if t.Kind == column.Decimal {
			t.Precision, t.Scale = int(e.Precision.Value), int(e.Scale.Value)
		}
	}
}

func fromLogical(t *column.Type, l *parquet.LogicalType) {
	switch {
	case l.String != nil:
		t.Kind = column.String
	case l.Enum != nil:
		t.Kind = column.Enum
	case l.JSON != nil:
		t.Kind = column.JSON
	case l.BSON != nil:
		t.Kind = column.BSON
	case l.UUID != nil:
		t.Kind = column.UUID
	case l.Float16 != nil:
		t.Kind = column.Float16
	case l.Geometry != nil:
		t.Kind = column.Geometry
	case l.Geography != nil:
		t.Kind = column.Geography
	case l.Date != nil:
		t.Kind = column.Date
	case l.Unknown != nil:
		t.Kind = column.Null
	case l.Decimal != nil:
		t.Kind = column.Decimal
		t.Precision = int(l.Decimal.Precision)
		t.Scale = int(l.Decimal.Scale)
	case l.Time != nil:
		setClock(t, column.Time, &l.Time.Unit, l.Time.IsAdjustedToUTC)
	case l.Timestamp != nil:
		setClock(t, column.Timestamp, &l.Timestamp.Unit, l.Timestamp.IsAdjustedToUTC)
	case l.Integer != nil:
		if kind, ok := integerKinds[*l.Integer]; ok {
			t.Kind = kind
		}
	}
}

var integerKinds = map[parquet.IntType]column.Kind{
	{BitWidth: 8, IsSigned: true}: column.Int8, {BitWidth: 8}: column.Uint8,
	{BitWidth: 16, IsSigned: true}: column.Int16, {BitWidth: 16}: column.Uint16,
	{BitWidth: 32, IsSigned: true}: column.Int32, {BitWidth: 32}: column.Uint32,
	{BitWidth: 64, IsSigned: true}: column.Int64, {BitWidth: 64}: column.Uint64,
}

func setClock(t *column.Type, kind column.Kind, unit *parquet.TimeUnit, utc bool) {
	switch {
	case unit.Millis != nil:
		t.Unit = column.Millis
	case unit.Micros != nil:
		t.Unit = column.Micros
	case unit.Nanos != nil:
		t.Unit = column.Nanos
	default:
		return
	}
	t.Kind, t.UTC = kind, utc
}

// suits reports whether e's physical type can hold t.
func suits(t *column.Type, e *parquet.SchemaElement) bool {
	physical := e.Type.Value
	fixed := func(n int32) bool { return physical == parquet.TypeFixedLenByteArray && e.TypeLength.Value == n }
	isBytes := physical == parquet.TypeByteArray || physical == parquet.TypeFixedLenByteArray
	switch t.Kind {
	case column.Null:
		return e.RepetitionType.Value == parquet.FieldRepetitionTypeOptional
	case column.Int8, column.Int16, column.Int32, column.Uint8, column.Uint16, column.Uint32, column.Date:
		return physical == parquet.TypeInt32
	case column.Int64, column.Uint64, column.Timestamp:
		return physical == parquet.TypeInt64
	case column.Time:
		return physical == parquet.TypeInt64 || physical == parquet.TypeInt32 && t.Unit == column.Millis
	case column.Decimal:
		return physical == parquet.TypeInt32 || physical == parquet.TypeInt64 || isBytes
	case column.Float16:
		return fixed(2)
	case column.UUID:
		return fixed(16)
	case column.Interval:
		return fixed(12)
	}
	return t.Kind != 0 && isBytes
}

// JulianEpoch is the Julian day of 1970-01-01. An INT96 counts its days so.
const JulianEpoch = 2440588
