package bind

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/colophon/colophon/columnar/column"
	"github.com/colophon/colophon/compact"
	"github.com/colophon/colophon/gen/parquet"
	"github.com/colophon/colophon/internal/vec"
	"github.com/colophon/colophon/internal/vec/variant"
)

// This file reads the tags of github.com/parquet-go/parquet-go, such as
// `parquet:"price,decimal(2:9),optional"`.

// storageOptions choose a codec or an encoding, which the writer's options do here.
var storageOptions = []string{"snappy", "gzip", "brotli", "lz4", "zstd", "uncompressed", "plain", "dict", "delta", "split"}

var parquetGoKinds = map[string]column.Kind{
	"string": column.String, "bytes": column.Binary, "enum": column.Enum, "json": column.JSON,
	"uuid": column.UUID, "date": column.Date, "interval": column.Interval,
	"int(8)": column.Int8, "int(16)": column.Int16, "int(32)": column.Int32, "int(64)": column.Int64,
	"uint(8)": column.Uint8, "uint(16)": column.Uint16, "uint(32)": column.Uint32, "uint(64)": column.Uint64,
}

func (f *field) parseParquetGo(tags reflect.StructTag) error {
	f.name, _, _ = strings.Cut(tags.Get("parquet"), ",")
	if err := f.parseOptions(f.typ, tags.Get("parquet")); err != nil {
		return err
	}
	part := func(i int, t reflect.Type, key string) error {
		f.parts[i] = new(tag)
		if err := f.parts[i].parseOptions(t, tags.Get(key)); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
		return nil
	}
	t := unwrap(f.typ)
	switch {
	case t.Kind() == reflect.Map:
		return cmp.Or(part(0, t.Key(), "parquet-key"), part(1, t.Elem(), "parquet-value"))
	case t.Kind() == reflect.Slice && f.list:
		return part(0, t.Elem(), "parquet-element")
	}
	return nil
}

// parseOptions reads what follows the name in the tag of a value of type t.
func (g *tag) parseOptions(t reflect.Type, text string) error {
	g.dialect = parquetGo
	t = unwrap(t)
	_, options, _ := strings.Cut(text, ",")
	for options != "" {
		var option string
		option, options = cutOption(options)
		if err := g.parseOption(t, option); err != nil {
			return fmt.Errorf("the option %q %w", option, err)
		}
	}
	return nil
}

func (g *tag) parseOption(t reflect.Type, option string) (err error) {
	word, args, hasArgs := strings.Cut(option, "(")
	args, isClosed := strings.CutSuffix(args, ")")
	var declared column.Type
	switch {
	case hasArgs && !isClosed:
		return errors.New("lacks a closing bracket")
	case option == "" || slices.Contains(storageOptions, option):
	case option == "optional":
		g.optional = true
	case option == "list" && t.Kind() != reflect.Slice && t.Kind() != reflect.Array:
		return fmt.Errorf("needs a slice, not %v", t)
	case option == "list":
		g.list = true
	case word == "id":
		if !g.setID(args) {
			return errors.New("needs a number, as in id(7)")
		}
		g.hasID = g.id != 0
	case parquetGoKinds[option] != 0:
		declared.Kind = parquetGoKinds[option]
		g.marshals = option == "json"
	case word == "decimal":
		declared, err = g.parseDecimal(t, args)
	case word == "time" && args == "" && t == durationType:
		declared = column.Type{Kind: column.Time, Unit: column.Nanos, UTC: true}
	case word == "time":
		declared, err = parseClock(column.Time, args)
	case word == "timestamp":
		declared, err = parseClock(column.Timestamp, args)
	case word == "geometry":
		declared = spatialType(column.Geometry, parquet.LogicalType{Geometry: &parquet.GeometryType{CRS: crs(args)}})
	case word == "geography":
		declared, err = parseGeography(args)
	case word == "int" || word == "uint":
		return errors.New("needs a width of 8, 16, 32 or 64")
	case option == "variant":
		declared = variant.Type()
	default:
		return errors.New("is unknown")
	}
	if err != nil || declared.Kind == 0 {
		return err
	}
	if g.declared != nil {
		return fmt.Errorf("gives a second type, after %v", g.declared)
	}
	g.declared = &declared
	return nil
}

// parseDecimal reads "scale:precision". The Go type chooses the physical one.
func (g *tag) parseDecimal(t reflect.Type, args string) (column.Type, error) {
	before, after, _ := strings.Cut(args, ":")
	scale, err := strconv.Atoi(before)
	precision, _ := strconv.Atoi(after)
	if err != nil || !isDecimal(precision, scale) {
		return column.Type{}, errors.New("needs a scale and then a precision, as in decimal(2:9)")
	}
	switch {
	case isBytes(t):
		g.raw = true
		g.rawLength = int(math.Ceil((float64(precision) + math.Log10(2)) / math.Log10(256)))
		if t.Kind() == reflect.Array {
			g.rawLength = t.Len()
		}
		return decimalType(precision, scale, parquet.TypeFixedLenByteArray, g.rawLength), nil
	case t.Kind() == reflect.Int64:
		return decimalType(precision, scale, parquet.TypeInt64, 0), nil
	}
	return column.Type{Kind: column.Decimal, Precision: precision, Scale: scale}, nil
}

func isDecimal(precision, scale int) bool {
	return precision >= 1 && precision <= vec.MaxPrecision && scale >= 0 && scale <= precision
}

// decimalType returns a decimal that Parquet stores as that physical type, if it can. The
// other libraries choose that by the Go type, and read no other into it.
func decimalType(precision, scale int, physical parquet.Type, length int) column.Type {
	p, s := int32(precision), int32(scale)
	return column.Type{Kind: column.Decimal, Precision: precision, Scale: scale, Origin: &parquet.SchemaElement{
		Type:          compact.Some(physical),
		TypeLength:    compact.Optional[int32]{Value: int32(length), Valid: length > 0},
		ConvertedType: compact.Some(parquet.ConvertedTypeDecimal),
		Precision:     compact.Some(p),
		Scale:         compact.Some(s),
		LogicalType:   &parquet.LogicalType{Decimal: &parquet.DecimalType{Precision: p, Scale: s}},
	}}
}

// parseClock reads "unit:zone", "unit" or nothing.
func parseClock(kind column.Kind, args string) (column.Type, error) {
	name, zone, hasZone := strings.Cut(cmp.Or(args, "millisecond"), ":")
	unit := map[string]column.Unit{"millisecond": column.Millis, "microsecond": column.Micros, "nanosecond": column.Nanos}[name]
	if unit == 0 || hasZone && zone != "utc" && zone != "local" {
		return column.Type{}, errors.New("needs millisecond, microsecond or nanosecond, and then perhaps :utc or :local")
	}
	return column.Type{Kind: kind, Unit: unit, UTC: zone != "local"}, nil
}

// parseGeography reads "crs:algorithm". A reference system may have a colon of its own.
func parseGeography(args string) (column.Type, error) {
	algorithms := []string{"spherical", "vincenty", "thomas", "andoyer", "karney"} // by their numbers
	geography := &parquet.GeographyType{CRS: crs(args)}
	if colon := strings.LastIndexByte(args, ':'); colon >= 0 {
		algorithm := slices.Index(algorithms, strings.ToLower(args[colon+1:]))
		if algorithm < 0 {
			return column.Type{}, fmt.Errorf("needs one of the algorithms %v after its last colon", algorithms)
		}
		geography.CRS = crs(args[:colon])
		geography.Algorithm = compact.Some(parquet.EdgeInterpolationAlgorithm(algorithm))
	}
	return spatialType(column.Geography, parquet.LogicalType{Geography: geography}), nil
}

func crs(name string) compact.Optional[string] {
	return compact.Optional[string]{Value: name, Valid: name != ""}
}

func spatialType(kind column.Kind, logical parquet.LogicalType) column.Type {
	return column.Type{Kind: kind, Origin: &parquet.SchemaElement{Type: compact.Some(parquet.TypeByteArray), LogicalType: &logical}}
}
