package encoding

import (
	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/vec"
)

// ElementOf returns the type and annotations that store t: those of its Origin,
// if that still describes it.
func ElementOf(t *column.Type) parquet.SchemaElement {
	origin, _ := t.Origin.(*parquet.SchemaElement)
	switch {
	case origin == nil:
	case t.Kind == column.Struct:
		if l := origin.LogicalType; l != nil && l.List == nil && l.Map == nil && int(origin.NumChildren.Value) == len(t.Fields) {
			return groupElement(len(t.Fields), none, l.Clone())
		}
	case origin.Type.Valid && origin.NumChildren.Value == 0:
		if was, err := LeafType(origin); err == nil && was.Equal(*t) && holdsPrecision(origin, t.Precision) {
			e := *origin.Clone()
			e.NumChildren = compact.Optional[int32]{}
			return e
		}
	}
	return usualElement(t)
}

// OriginOf returns the Origin of the leaf type t, which is stored as e. That is nil if
// ElementOf would store it so without one, so that most types compare and print as
// those that a program has made.
func OriginOf(t *column.Type, e *parquet.SchemaElement) any {
	usual := usualElement(t)
	usual.RepetitionType = e.RepetitionType
	if usual.Equal(e) || t.Kind == column.Interval && e.LogicalType != nil {
		return nil
	}
	return e
}

func holdsPrecision(e *parquet.SchemaElement, precision int) bool {
	switch e.Type.Value {
	case parquet.TypeInt32:
		return precision <= maxInt32Precision
	case parquet.TypeInt64:
		return precision <= vec.MaxInt64Precision
	case parquet.TypeFixedLenByteArray:
		return DecimalBytes(precision) <= int(e.TypeLength.Value)
	}
	return true
}

// IsForeign reports whether e has an annotation that t does not reflect, so that
// the order of its values is unknown.
func IsForeign(t *column.Type, e *parquet.SchemaElement) bool {
	var known parquet.SchemaElement
	switch t.Kind {
	case column.Int32:
		known = integerElement(32, true, parquet.ConvertedTypeInt32)
	case column.Int64:
		known = integerElement(64, true, parquet.ConvertedTypeInt64)
	case column.Bool, column.Float32, column.Float64, column.Binary, column.FixedBinary:
	default:
		return false
	}
	return e.LogicalType != nil && !e.LogicalType.Equal(known.LogicalType) || e.ConvertedType.Valid && e.ConvertedType != known.ConvertedType
}

const maxInt32Precision = 9

// none stands for a physical or converted type that is absent.
const none = -1

func element(physical parquet.Type, converted parquet.ConvertedType, logical *parquet.LogicalType) (e parquet.SchemaElement) {
	if physical != none {
		e.Type = compact.Some(physical)
	}
	if converted != none {
		e.ConvertedType = compact.Some(converted)
	}
	e.LogicalType = logical
	return e
}

func fixedElement(length int, converted parquet.ConvertedType, logical *parquet.LogicalType) parquet.SchemaElement {
	e := element(parquet.TypeFixedLenByteArray, converted, logical)
	e.TypeLength = compact.Some(int32(length))
	return e
}

func groupElement(children int, converted parquet.ConvertedType, logical *parquet.LogicalType) parquet.SchemaElement {
	e := element(none, converted, logical)
	e.NumChildren = compact.Some(int32(children))
	return e
}

func integerElement(bits int8, signed bool, converted parquet.ConvertedType) parquet.SchemaElement {
	physical := parquet.TypeInt32
	if bits == 64 {
		physical = parquet.TypeInt64
	}
	return element(physical, converted, &parquet.LogicalType{Integer: &parquet.IntType{BitWidth: bits, IsSigned: signed}})
}

// usualElement is ElementOf for a type that has no Origin.
func usualElement(t *column.Type) parquet.SchemaElement {
	type logical = parquet.LogicalType
	switch t.Kind {
	case column.Null:
		return element(parquet.TypeInt32, none, &logical{Unknown: &parquet.NullType{}})
	case column.Bool:
		return element(parquet.TypeBoolean, none, nil)
	case column.Int8:
		return integerElement(8, true, parquet.ConvertedTypeInt8)
	case column.Int16:
		return integerElement(16, true, parquet.ConvertedTypeInt16)
	case column.Int32:
		return element(parquet.TypeInt32, none, nil)
	case column.Int64:
		return element(parquet.TypeInt64, none, nil)
	case column.Uint8:
		return integerElement(8, false, parquet.ConvertedTypeUint8)
	case column.Uint16:
		return integerElement(16, false, parquet.ConvertedTypeUint16)
	case column.Uint32:
		return integerElement(32, false, parquet.ConvertedTypeUint32)
	case column.Uint64:
		return integerElement(64, false, parquet.ConvertedTypeUint64)
	case column.Float16:
		return fixedElement(2, none, &logical{Float16: &parquet.Float16Type{}})
	case column.Float32:
		return element(parquet.TypeFloat, none, nil)
	case column.Float64:
		return element(parquet.TypeDouble, none, nil)
	case column.Decimal:
		return decimalElement(t)
	case column.Date:
		return element(parquet.TypeInt32, parquet.ConvertedTypeDate, &logical{Date: &parquet.DateType{}})
	case column.Time, column.Timestamp:
		return timeElement(t)
	case column.WideTimestamp:
		return element(parquet.TypeInt96, none, nil)
	case column.String:
		return element(parquet.TypeByteArray, parquet.ConvertedTypeUTF8, &logical{String: &parquet.StringType{}})
	case column.Enum:
		return element(parquet.TypeByteArray, parquet.ConvertedTypeEnum, &logical{Enum: &parquet.EnumType{}})
	case column.JSON:
		return element(parquet.TypeByteArray, parquet.ConvertedTypeJSON, &logical{JSON: &parquet.JSONType{}})
	case column.BSON:
		return element(parquet.TypeByteArray, none, &logical{BSON: &parquet.BSONType{}}) // DuckDB refuses a file with the converted type
	case column.Geometry:
		return element(parquet.TypeByteArray, none, &logical{Geometry: &parquet.GeometryType{}})
	case column.Geography:
		return element(parquet.TypeByteArray, none, &logical{Geography: &parquet.GeographyType{}})
	case column.FixedBinary:
		return fixedElement(t.Length, none, nil)
	case column.UUID:
		return fixedElement(16, none, &logical{UUID: &parquet.UUIDType{}})
	case column.Interval:
		return fixedElement(12, parquet.ConvertedTypeInterval, nil)
	case column.List:
		return groupElement(1, parquet.ConvertedTypeList, &logical{List: &parquet.ListType{}})
	case column.Map:
		return groupElement(1, parquet.ConvertedTypeMap, &logical{Map: &parquet.MapType{}})
	case column.Struct:
		return groupElement(len(t.Fields), none, nil)
	}
	return element(parquet.TypeByteArray, none, nil)
}

func decimalElement(t *column.Type) (e parquet.SchemaElement) {
	precision, scale := int32(t.Precision), int32(t.Scale)
	logical := &parquet.LogicalType{Decimal: &parquet.DecimalType{Precision: precision, Scale: scale}}
	switch {
	case precision <= maxInt32Precision:
		e = element(parquet.TypeInt32, parquet.ConvertedTypeDecimal, logical)
	case precision <= vec.MaxInt64Precision:
		e = element(parquet.TypeInt64, parquet.ConvertedTypeDecimal, logical)
	default:
		e = fixedElement(DecimalBytes(t.Precision), parquet.ConvertedTypeDecimal, logical)
	}
	e.Precision, e.Scale = compact.Some(precision), compact.Some(scale)
	return e
}

// timeElement gives local times a converted type too, as the format asks.
func timeElement(t *column.Type) parquet.SchemaElement {
	var unit parquet.TimeUnit
	var time, timestamp parquet.ConvertedType = none, none
	physical := parquet.TypeInt64
	switch t.Unit {
	case column.Millis:
		unit.Millis, physical = &parquet.MilliSeconds{}, parquet.TypeInt32
		time, timestamp = parquet.ConvertedTypeTimeMillis, parquet.ConvertedTypeTimestampMillis
	case column.Micros:
		unit.Micros = &parquet.MicroSeconds{}
		time, timestamp = parquet.ConvertedTypeTimeMicros, parquet.ConvertedTypeTimestampMicros
	default:
		unit.Nanos = &parquet.NanoSeconds{}
	}
	if t.Kind == column.Time {
		return element(physical, time, &parquet.LogicalType{Time: &parquet.TimeType{IsAdjustedToUTC: t.UTC, Unit: unit}})
	}
	return element(parquet.TypeInt64, timestamp, &parquet.LogicalType{Timestamp: &parquet.TimestampType{IsAdjustedToUTC: t.UTC, Unit: unit}})
}

// DecimalBytes returns the fewest bytes that hold every decimal of a precision.
func DecimalBytes(precision int) int {
	const bitsPerBillionDigits = 3_321_928_095
	return int((int64(precision)*bitsPerBillionDigits/1e9 + 2 + 7) / 8)
}
